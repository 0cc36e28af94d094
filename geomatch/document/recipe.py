"""The numbers that a clustering is made from, and judged on."""

from dataclasses import dataclass, replace
from typing import Literal

from geomatch.core.records import ColumnId, NameOf
from geomatch.document.families import stems_of
from geomatch.stats.space import Transform

Scaling = Literal["z", "mad", "range", "none"]
ScaleOver = Literal["each", "all"]
_SCALED = {"z": "as z-scores", "mad": "by mean absolute deviation", "range": "scaled from 0 to 1", "none": "unscaled"}


@dataclass(frozen=True)
class Recipe:
    """`components` is a number of principal components, or a share of the variance such as `90%`.

    With `whiten`, the components are standardised again. With `times`, the `variables` are those of one time after
    those of another. `fitted` is the scaling of a clustering that saw more than these rows and variables.
    """

    variables: tuple[ColumnId, ...]
    standardize: Scaling = "z"
    components: str | None = None
    whiten: bool = False
    times: tuple[str, ...] | None = None
    scale_over: ScaleOver | None = None
    fitted: Transform | None = None

    @property
    def families(self) -> list[tuple[ColumnId, ...]]:
        """For each variable, its column at each time."""
        count = len(self.variables) // (len(self.times) if self.times else 1)
        return [self.variables[i::count] for i in range(count)]

    def names(self, name_of: NameOf) -> list[str]:
        """Of the variables, with one for each family."""
        if self.times:
            return stems_of([list(map(name_of, family)) for family in self.families], self.times)
        return list(map(name_of, self.variables))

    def at(self, position: int, fitted: Transform) -> "Recipe":
        """That of one of its times, which was scaled so."""
        variables = tuple(family[position] for family in self.families)
        return replace(self, variables=variables, times=None, scale_over=None, fitted=fitted)

    @property
    def space(self) -> object:
        """Equal for two recipes whose scores can be ranked against each other."""
        return frozenset(self.variables), self.standardize, self.components, self.whiten, self.times, self.fitted

    def describe(self, name_of: NameOf) -> str:
        """In words, such as `PctPov, PctBach, as z-scores`."""
        text = ", ".join([*self.names(name_of), _SCALED[self.standardize]])
        if self.times:
            which = "over all" if self.scale_over == "all" else "within each"
            text += f" {'at' if self.standardize == 'none' else f'{which} of'} the times {', '.join(self.times)}"
        if self.fitted and self.standardize != "none":
            text += " as in its fit"
        if self.components is not None:
            which = "principal components for " if self.components.endswith("%") else "principal components: "
            text += f"; {which}{self.components}"
        return text + (", standardised again" if self.whiten else "")
