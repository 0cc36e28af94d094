"""The numbers that a clustering is made from, and judged on."""

from dataclasses import dataclass
from typing import Literal

from geomatch.core.records import ColumnId, NameOf

Scaling = Literal["z", "mad", "range", "none"]
_SCALED = {"z": "as z-scores", "mad": "by mean absolute deviation", "range": "scaled from 0 to 1", "none": "unscaled"}


@dataclass(frozen=True)
class Recipe:
    """`components` is a number of principal components, or a share of the variance such as `90%`.

    With `whiten`, the components are standardised again.
    """

    variables: tuple[ColumnId, ...]
    standardize: Scaling = "z"
    components: str | None = None
    whiten: bool = False

    @property
    def space(self) -> object:
        """Equal for two recipes whose scores can be ranked against each other."""
        return frozenset(self.variables), self.standardize, self.components, self.whiten

    def describe(self, name_of: NameOf) -> str:
        """In words, such as `PctPov, PctBach, as z-scores`."""
        text = ", ".join([*map(name_of, self.variables), _SCALED[self.standardize]])
        if self.components is not None:
            which = "principal components for " if self.components.endswith("%") else "principal components: "
            text += f"; {which}{self.components}"
        return text + (", standardised again" if self.whiten else "")
