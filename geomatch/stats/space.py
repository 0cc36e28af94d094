"""The space in which rows are clustered: scaled variables, or their principal components."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import SILENT, Progress, chunks
from geomatch.stats.components import Components, Rotation, principal_components
from geomatch.stats.fit import Scale, scale_of

_BLOCK_VALUES = 1_000_000


@dataclass(frozen=True)
class Transform:
    """What was done to the variables of some rows, as numbers, so that the same can be done to other rows."""

    scale: Scale
    rotation: Rotation | None = None

    def points(self, values: np.ndarray) -> "Points":
        """Where rows lie that have these values, with a column for each variable."""
        scaled = self.scale.applied_to(values)
        return Points(scaled, self.rotation.applied_to(scaled) if self.rotation else None, (self,))


@dataclass(frozen=True, eq=False)
class Points:
    """`scaled` are the standardised variables, and `components` theirs where they were asked for.

    The `transforms` gave them: one for each time, or a single one.
    """

    scaled: np.ndarray
    components: Components | None = None
    transforms: tuple[Transform, ...] = ()

    @property
    def x(self) -> np.ndarray:
        """What distances are measured on."""
        return self.scaled if self.components is None else self.components.scores

    def of(self, rows: np.ndarray) -> "Points":
        """Some of the points, which stay where they are."""
        components = self.components and replace(self.components, scores=self.components.scores[rows])
        return Points(self.scaled[rows], components, self.transforms)


@dataclass(frozen=True, eq=False)
class Space:
    """Variables by name, with NaN where a value is missing, and what is done to them before clustering.

    With `times`, a variable holds all the rows of one time after those of another. `fitted` replaces the scaling and
    the components that the rows would get among themselves.
    """

    variables: Mapping[str, np.ndarray]
    standardize: str = "z"
    components: str | None = None
    whiten: bool = False
    times: tuple[str, ...] = ()
    scale_over: str = "each"
    fitted: Transform | None = None

    @classmethod
    def as_it_is(cls, variables: Mapping[str, np.ndarray]) -> "Space":
        """Of coordinates that are ready, and of which some may be constant."""
        return cls(variables, fitted=Transform(Scale((0.0,) * len(variables), (1.0,) * len(variables))))

    def values(self, rows: np.ndarray) -> np.ndarray:
        """Of these rows, with a column for each variable."""
        return np.column_stack([values[rows] for values in self.variables.values()])

    def points(self, rows: np.ndarray, progress: Progress = SILENT) -> Points:
        """The coordinates of these rows, which have no missing value."""
        if self.fitted:
            return self.fitted.points(self.values(rows))
        scaled, scales = self._scaled(rows, progress)
        if self.components is not None:
            components = principal_components(scaled, self.components, self.whiten)
            return Points(scaled, components, tuple(Transform(scale, components.rotation) for scale in scales))
        if self.whiten:
            raise GeomatchError("Only principal components can be standardised again. Ask for them with `components=`.")
        return Points(scaled, None, tuple(map(Transform, scales)))

    def _in_scale(self, rows: np.ndarray, scale: Scale, progress: Progress) -> np.ndarray:
        """Block by block, so that Cancel is heard and no second copy of the whole is made."""
        scaled = np.empty((len(rows), len(self.variables)))
        for block in chunks(len(rows), 1 + _BLOCK_VALUES // len(self.variables)):
            progress.check()
            scaled[block] = scale.applied_to(self.values(rows[block]))
        return scaled

    def _scaled(self, rows: np.ndarray, progress: Progress) -> tuple[np.ndarray, list[Scale]]:
        if not self.times or self.scale_over == "all" or self.standardize == "none":
            scale = scale_of(self.variables, rows, self.standardize, progress)
            return self._in_scale(rows, scale, progress), [scale] * max(len(self.times), 1)
        scaled = self.values(rows)
        places = len(next(iter(self.variables.values()))) // len(self.times)
        scales = []
        for position, time in enumerate(self.times):
            at_time = rows // places == position
            variables = {f"{name} at time {time}": values for name, values in self.variables.items()}
            scales.append(scale_of(variables, rows[at_time], self.standardize, progress))
            scaled[at_time] = scales[-1].applied_to(scaled[at_time])
        return scaled, scales
