"""What all functions of `geomatch.plot` share: their options, and the way from a document to a figure."""

from collections.abc import Iterable, Mapping, Sequence
from typing import cast

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from geomatch.api.given import Data, Names, Options, as_mask
from geomatch.api.source import load
from geomatch.clustering.methods.fcm import FuzzyCMeans
from geomatch.clustering.registry import method_named
from geomatch.errors import GeomatchError
from geomatch.records import ColumnId, record_from_plain
from geomatch.render.charts.drawing import Chart
from geomatch.render.figures import Panel, chart_panel, figure_of
from geomatch.render.layout import MM_PER_INCH, Layout
from geomatch.render.map_figure import document_panels
from geomatch.workspace.curves import Curves, Point, Series
from geomatch.workspace.document import Document
from geomatch.workspace.state import MapSpec


class PlotOptions(Options, total=False):
    """What every figure takes beside the options of a verb. `docs/figures.md` describes them."""

    selected: object
    figsize: tuple[float, float | None] | None
    width: float | None
    height: float | None
    dpi: float
    text_size: float
    title: str | Sequence[str] | None
    letters: bool
    legend: bool
    notes: bool
    ncols: int | None
    ax: Axes | None


_OWN = PlotOptions.__annotations__.keys() - Options.__annotations__.keys()


class Paper:
    """Where and how a figure is to be drawn. `rest` are the options that do not concern that."""

    def __init__(self, options: Mapping[str, object]) -> None:
        self.rest = cast(Options, {key: value for key, value in options.items() if key not in _OWN})
        given = {key: value for key, value in options.items() if key in _OWN and value is not None}
        self.selected, axes = given.pop("selected", None), given.pop("ax", None)
        if axes is not None and not isinstance(axes, Axes):
            raise GeomatchError(f"`ax=` takes one matplotlib Axes, not {type(axes).__name__}.")
        if axes is not None and given.keys() & {"figsize", "width", "height"}:
            raise GeomatchError("The axes have a size of their own, so give either `ax=` or a size.")
        self.axes, self.layout = axes, _layout(given)

    def draw(self, panels: Sequence[Panel]) -> Figure:
        """The figure of these panels."""
        return figure_of(panels, self.layout, self.axes)


def _layout(given: dict[str, object]) -> Layout:
    if (size := given.pop("figsize", None)) is not None:
        if given.keys() & {"width", "height"}:
            raise GeomatchError("Give either `figsize=` in inches, or `width=` and `height=` in mm.")
        try:
            width, height = cast(tuple[float, float | None], size)
            given["width"], given["height"] = width * MM_PER_INCH, None if height is None else height * MM_PER_INCH
        except (TypeError, ValueError):
            raise GeomatchError(f"`figsize=` is a width and a height in inches, not {size!r}.") from None
    if not isinstance(given.get("title", ""), str):
        given["titles"] = given.pop("title")
    given["columns"] = given.pop("ncols", None)
    return record_from_plain(Layout, given, lambda _: ColumnId())


class Plot(Paper):
    """A figure of some data. `geometry` and `named` are those of `load`."""

    def __init__(
        self, data: Data | None, options: PlotOptions, geometry: bool = True, named: Iterable[Names | None] = ()
    ) -> None:
        super().__init__(options)
        self.source = load(data, geometry=geometry, named=named, **self.rest)
        self.progress = self.source.progress

    @property
    def document(self) -> Document:
        return self.source.document

    @property
    def mask(self) -> np.ndarray | None:
        """The selected rows, where any were given."""
        return None if self.selected is None else as_mask(self.selected, self.source.index)

    def charts(self, *charts: Chart) -> Figure:
        """The figure of these charts."""
        return self.draw([chart_panel(chart, self.mask) for chart in charts])

    def maps(self, specs: Sequence[MapSpec]) -> Figure:
        """The figure of these maps. Under a subset, they show its rows alone."""
        if not specs:
            raise GeomatchError("Name at least one column to map.")
        return self.draw(document_panels(self.document, specs, (), self.mask, self.progress))


def curves_of(result: pd.DataFrame) -> Curves:
    """The curves in what `geomatch.sweep` returned, or in some of its rows."""
    if "method" not in result.attrs or "k" not in result.index.names or result.empty:
        raise GeomatchError("That frame is no result of a sweep. To run one on it, give `method=` and `variables=`.")

    def points(rows: pd.DataFrame) -> tuple[Point, ...]:
        ks = rows.index.get_level_values("k")
        return tuple(Point(k, values, {}, {}) for k, values in zip(ks, rows.to_dict("records"), strict=True))

    result = result.sort_index()
    if "fuzzifier" not in result.index.names:
        return Curves((Series(method_named(result.attrs["method"])(), points(result)),))
    groups = result.groupby(level="fuzzifier")
    return Curves(tuple(Series(FuzzyCMeans(fuzzifier=fuzzifier), points(rows)) for fuzzifier, rows in groups))
