"""What all functions of `geomatch.plot` share: the way from a document to a figure, and to its file and tables."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from geomatch.api.call import Call
from geomatch.api.options import Output, PaperOptions, names_in
from geomatch.api.source import Data, Named, as_mask
from geomatch.core.errors import GeomatchError
from geomatch.core.records import no_column, record_from_plain
from geomatch.core.tables import FileResult, Table
from geomatch.document.state import MapSpec
from geomatch.render.charts.drawing import Chart
from geomatch.render.figures import Panel, chart_panel, figure_of, format_of, to_bytes
from geomatch.render.layout import MM_PER_INCH, Layout
from geomatch.render.map_figure import document_panels
from geomatch.results.legends import legend_tables


class Plot(Call):
    """A call whose outcome is a figure, so that `output` is the figure's file."""

    def __init__(
        self,
        data: Data | None,
        options: Mapping[str, Any],
        *,
        named: Named = (),
        geometry: bool = True,
        weight_by: str | None = None,
    ) -> None:
        paper = {name: value for name, value in options.items() if name in names_in(PaperOptions) and value is not None}
        self._file: Output | None = paper.pop("output", None)
        self._selected = paper.pop("selected", None)
        self.axes = paper.pop("ax", None)
        if self.axes is not None and not isinstance(self.axes, Axes):
            raise GeomatchError(f"`ax=` takes one matplotlib Axes, not {type(self.axes).__name__}.")
        if self.axes is not None and paper.keys() & {"figsize", "width", "height"}:
            raise GeomatchError("The axes have a size of their own, so give either `ax=` or a size.")
        self._layout = _layout(paper)
        super().__init__(data, {**options, "output": None}, named=named, geometry=geometry, weight_by=weight_by)
        if self._file is not None:
            format_of(self.check_file(self._file).suffix)

    @property
    def selected(self) -> np.ndarray | None:
        """The mask of the selected rows, where any were given."""
        return None if self._selected is None else as_mask(self._selected, self.source.index)

    def draw(self, panels: Sequence[Panel], tables: Callable[[], list[Table]]) -> Figure:
        """The figure of these panels, which show those `tables`."""
        figure = figure_of(panels, self._layout, self.axes)
        if self._file is not None:
            self.write(to_bytes(figure, Path(self._file).suffix), self._file)
        self.finish(FileResult(tables))
        return figure

    def charts(self, *charts: Chart) -> Figure:
        """The figure of these charts."""
        return self.draw([chart_panel(chart, self.selected) for chart in charts], partial(_tables_of, charts))

    def maps(self, specs: Sequence[MapSpec]) -> Figure:
        """The figure of these maps. Under a subset, they show its rows alone."""
        if not specs:
            raise GeomatchError("Name at least one column to map.")
        panels = document_panels(self.document, specs, (), self.selected, self.progress)
        return self.draw(panels, partial(legend_tables, self.document, specs, self.progress))


def _tables_of(charts: Sequence[Chart]) -> list[Table]:
    """The charts of a figure show one result, so a table that several have is given once."""
    return list({table.name: table for chart in charts for table in chart.tables()}.values())


def _layout(paper: dict[str, object]) -> Layout:
    if (size := paper.pop("figsize", None)) is not None:
        if paper.keys() & {"width", "height"}:
            raise GeomatchError("Give either `figsize=` in inches, or `width=` and `height=` in mm.")
        try:
            width, height = cast(tuple[float, float | None], size)
            paper["width"] = width * MM_PER_INCH
            paper["height"] = None if height is None else height * MM_PER_INCH
        except (TypeError, ValueError):
            raise GeomatchError(f"`figsize=` is a width and a height in inches, not {size!r}.") from None
    if not isinstance(paper.get("title", ""), str):
        paper["titles"] = paper.pop("title")
    paper["columns"] = paper.pop("ncols", None)
    return record_from_plain(Layout, paper, no_column)
