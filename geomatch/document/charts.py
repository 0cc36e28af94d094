"""Charts as data, for the panels of a figure. `render/panels.py` draws them.

Where a chart names no variables or indicators, it takes those that the document has when it is drawn.
"""

from dataclasses import dataclass
from typing import ClassVar, Literal

from geomatch.core.errors import GeomatchError
from geomatch.core.records import ColumnId, Tagged
from geomatch.document.recipe import Recipe
from geomatch.document.state import Box


class ChartSpec(Tagged):
    """One that `can_be_kept` says all that is needed to draw it again."""

    can_be_kept: ClassVar[bool] = True


@dataclass(frozen=True)
class ProfileChart(ChartSpec):
    kind = "profile"

    indicator: ColumnId
    variables: tuple[ColumnId, ...] = ()
    show: str = "means"


@dataclass(frozen=True)
class OutcomesChart(ChartSpec):
    """How much the clusters explain of each outcome or, with `show`, their profile on the outcomes."""

    kind = "outcomes"

    indicator: ColumnId
    outcomes: tuple[ColumnId, ...] = ()
    show: str | None = None


@dataclass(frozen=True)
class ScatterChart(ChartSpec):
    """A number for an axis is that principal component. `zoom` is the part of the unit square that is shown."""

    kind = "scatter"

    indicator: ColumnId | None = None
    x: ColumnId | int = 1
    y: ColumnId | int = 2
    variables: tuple[ColumnId, ...] = ()
    zoom: Box | None = None

    def __post_init__(self) -> None:
        if self.zoom and not (self.zoom[0] < self.zoom[2] and self.zoom[1] < self.zoom[3]):
            raise GeomatchError("The zoom of a scatter plot is its left, bottom, right and top.")


@dataclass(frozen=True)
class AgreementChart(ChartSpec):
    """It shows one `index`, by default the first of the `indices` that are computed."""

    kind = "agreement"

    indicators: tuple[ColumnId, ...] = ()
    index: str | None = None
    indices: tuple[str, ...] = ()
    reference: ColumnId | None = None
    by_similarity: bool = False
    chance: bool = False
    draws: int | None = None


@dataclass(frozen=True)
class ChanceChart(ChartSpec):
    kind = "chance"

    a: ColumnId
    b: ColumnId
    index: str = "ari"


@dataclass(frozen=True)
class CrosstabChart(ChartSpec):
    kind = "crosstab"

    origin: ColumnId
    target: ColumnId
    values: str = "counts"


@dataclass(frozen=True)
class FlowChart(ChartSpec):
    kind = "flow"

    indicators: tuple[ColumnId, ...] = ()


@dataclass(frozen=True)
class ValidityChart(ChartSpec):
    kind = "validity"

    indicators: tuple[ColumnId, ...] = ()


@dataclass(frozen=True)
class SilhouetteChart(ChartSpec):
    kind = "silhouette_chart"

    indicator: ColumnId
    measure: Literal["sil", "gsil"] = "sil"
    recipe: Recipe | None = None


@dataclass(frozen=True)
class RobustnessChart(ChartSpec):
    """Of the last robustness step on the indicator."""

    kind = "robustness_chart"

    indicator: ColumnId


@dataclass(frozen=True)
class SweepChart(ChartSpec):
    """Of the document's last sweep."""

    kind = "sweep"
