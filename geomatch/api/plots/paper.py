"""What all functions of `geomatch.plot` share: the way from their options to a figure's record, file and tables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from geomatch.analysis.chance import chances
from geomatch.api.call import Call
from geomatch.api.declaring import is_given
from geomatch.api.options import Output, PaperOptions, names_in
from geomatch.api.plots.options import MapPanelOptions
from geomatch.api.source import Data, Named, as_mask
from geomatch.core.errors import GeomatchError, counted
from geomatch.core.names import find_name
from geomatch.core.records import ColumnId, from_plain, no_column, record_from_plain
from geomatch.core.tables import FileResult
from geomatch.document.charts import ChartSpec, OutcomesChart
from geomatch.document.extent import Extent
from geomatch.document.figures import FigureSpec, PanelSpec
from geomatch.document.layout import MM_PER_INCH, Layout
from geomatch.document.packed import Rows
from geomatch.document.state import MapSpec
from geomatch.maps.colours import PALETTES, side_by_side
from geomatch.render.extents import viewport_around
from geomatch.render.figures import figure_of, format_of, to_bytes
from geomatch.render.panels import contents_of
from geomatch.steps.figures import KeepFigure, check_file_name

_OWN = names_in(PaperOptions, MapPanelOptions) | {"editable_text"}


class Plot(Call):
    """A call whose outcome is a figure, so that `output` is the figure's file, and `keep` the document's."""

    def __init__(
        self,
        data: Data | None,
        options: Mapping[str, Any],
        *,
        named: Named = (),
        geometry: bool = True,
        weight_by: str | None = None,
    ) -> None:
        paper = {name: value for name, value in options.items() if name in _OWN and value is not None}
        self._of_maps = [name for name in MapPanelOptions.__annotations__ if is_given(paper.get(name))]
        self._file: Output | None = paper.pop("output", None)
        self._selected = paper.pop("selected", None)
        self._extent = paper.pop("extent", None)
        self._places = paper.pop("places", None)
        self._titles = None if isinstance(paper.get("title", ""), str) else paper.pop("title")
        self.axes = paper.pop("ax", None)
        self._check(paper, options)
        self._layout = _layout(paper)
        super().__init__(
            data,
            {**options, "output": options.get("keep")},
            named=named,
            geometry=geometry,
            weight_by=weight_by,
            makes="variables",
        )
        self._settings: dict[str, Any] = {} if weight_by is None else {"weight_by": self.weighting or "none"}
        if self._file is not None:
            format_of(self.check_file(self._file).suffix)
        if self.output is not None:
            check_file_name(Path(str(self._file)).name)

    def _check(self, paper: Mapping[str, object], options: Mapping[str, Any]) -> None:
        if self.axes is not None and not isinstance(self.axes, Axes):
            raise GeomatchError(f"`ax=` takes one matplotlib Axes, not {type(self.axes).__name__}.")
        if self.axes is not None and paper.keys() & {"figsize", "width", "height"}:
            raise GeomatchError("The axes have a size of their own, so give either `ax=` or a size.")
        if self.axes is not None and paper.get("editable_text"):
            raise GeomatchError("On `ax=`, matplotlib's own svg.fonttype says whether text stays text.")
        if self._extent is not None and self._places is not None:
            raise GeomatchError("Give either `extent=` or `places=`, not both.")
        if options.get("keep") is None:
            return
        if Path(options["keep"]).suffix.lower() != ".gpkg":
            raise GeomatchError("A figure is kept in a GeoPackage, so `keep=` must end in .gpkg.")
        if options.get("where") is not None:
            raise GeomatchError(
                "`where=` holds for this call only, so the kept figure would show other rows. "
                "Zoom with `extent=`, or give the document a subset first."
            )
        if self.axes is not None:
            raise GeomatchError("A figure on `ax=` cannot be kept. Give it a `width=` instead.")

    def colour_together(
        self,
        indicators: Sequence[ColumnId],
        reference: str | None = None,
        matched: bool | None = None,
        palette: str | None = None,
    ) -> None:
        """Have these indicators' colours follow `reference`, or else the first, unless the document's is among them."""
        together = side_by_side(self.document, indicators)
        if reference:
            self._settings["reference"] = self.document.find(reference)
        elif together is not self.document:
            self._settings["reference"] = together.state.reference
        self._settings["matched"] = True if matched is None and reference else matched
        if palette:
            self._settings["palette"] = find_name(palette, PALETTES, "geomatch", "palette")

    def draw(self, *contents: MapSpec | ChartSpec | PanelSpec) -> Figure:
        """The figure of these maps and charts. Under a subset, they show its rows alone."""
        if not contents:
            raise GeomatchError("Name at least one column to map.")
        spec = self._spec([each if isinstance(each, PanelSpec) else PanelSpec(each) for each in contents])
        if self.output is not None:
            self.do(KeepFigure(Path(str(self._file)).name, spec))
        shown = contents_of(self.document, spec, self.progress)
        figure = figure_of(shown.panels, spec, self.axes)
        if self._file is not None:
            self.write(to_bytes(figure, Path(self._file).suffix), self._file)
        self._advise(spec)
        self.finish(FileResult(shown.tables))
        return figure

    def _advise(self, spec: FigureSpec) -> None:
        """Tell the author what readers of the figure need not see."""
        contents = (panel.content for panel in spec.panels)
        tested = [chart.indicator for chart in contents if isinstance(chart, OutcomesChart) and chart.show is None]
        if tested and (hint := chances(self.document, tested[:1], self.weighting).hint):
            self.source.notify(hint)

    def _spec(self, panels: list[PanelSpec]) -> FigureSpec:
        if self._of_maps and not any(panel.is_map for panel in panels):
            raise GeomatchError(f"This figure has no map, so `{self._of_maps[0]}=` has no effect.")
        if self._titles is not None:
            titles = from_plain(tuple[str, ...], self._titles, no_column, "title")
            if len(titles) != len(panels):
                given = counted(len(titles), "title")
                raise GeomatchError(f"The figure has {counted(len(panels), 'panel')}, and was given {given}.")
            panels = [replace(panel, title=title) for panel, title in zip(panels, titles, strict=True)]
        selected = None if self._selected is None else Rows.of(as_mask(self._selected, self.source.index))
        extent = self._extent_with(selected)
        return FigureSpec(
            **vars(self._layout), **self._settings, panels=tuple(panels), extent=extent, selected=selected
        )

    def _extent_with(self, selected: Rows | None) -> Extent | None:
        if isinstance(self._extent, str) and self._extent == "selected" and selected:
            return Extent(viewport_around(self.document, selected.mask))
        given = self._extent if self._places is None else {"places": self._places}
        return None if given is None else Extent.from_plain(given, self.document.find)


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
    return record_from_plain(Layout, paper, no_column)
