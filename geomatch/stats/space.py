"""The space in which rows are clustered: scaled variables, or their principal components."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from geomatch.core.errors import GeomatchError
from geomatch.stats.components import Components, principal_components
from geomatch.stats.fit import standardised


@dataclass(frozen=True, eq=False)
class Points:
    """`scaled` are the standardised variables, and `components` theirs where they were asked for."""

    scaled: np.ndarray
    components: Components | None = None

    @property
    def x(self) -> np.ndarray:
        """What distances are measured on."""
        return self.scaled if self.components is None else self.components.scores

    def of(self, rows: np.ndarray) -> "Points":
        """Some of the points, which stay where they are."""
        components = self.components and replace(self.components, scores=self.components.scores[rows])
        return Points(self.scaled[rows], components)


@dataclass(frozen=True, eq=False)
class Space:
    """Variables by name, with NaN where a value is missing, and what is done to them before clustering."""

    variables: Mapping[str, np.ndarray]
    standardize: str = "z"
    components: str | None = None
    whiten: bool = False

    def points(self, rows: np.ndarray) -> Points:
        """The coordinates of these rows, which have no missing value. They are scaled among themselves."""
        scaled = standardised(self.variables, rows, self.standardize)
        if self.components is not None:
            return Points(scaled, principal_components(scaled, self.components, self.whiten))
        if self.whiten:
            raise GeomatchError("Only principal components can be standardised again. Ask for them with `components=`.")
        return Points(scaled)
