"""From the record of a figure to its panels and its file. Every figure of the three fronts comes this way."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from geomatch.analysis import scoring
from geomatch.analysis.scatter import scatter_of
from geomatch.core.errors import GeomatchError
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId, columns_in
from geomatch.core.tables import Table
from geomatch.document import charts
from geomatch.document.document import Document
from geomatch.document.figures import FigureSpec, PanelSpec
from geomatch.document.recipe import Recipe
from geomatch.document.state import MapSpec
from geomatch.io.table_files import as_text
from geomatch.maps.base import PlainMap, theme
from geomatch.maps.clusters import ClusterMap
from geomatch.maps.colours import side_by_side
from geomatch.render import figures
from geomatch.render.charts.specs import chart_of
from geomatch.render.extents import viewport_for
from geomatch.render.figures import Panel, chart_panel
from geomatch.render.map_figure import document_panels
from geomatch.render.scatter import WHOLE
from geomatch.render.scatter_figure import scatter_panel
from geomatch.results.legends import legend_tables, scatter_tables

# Beside a map, a chart gives way: it wraps its labels, or turns on its side.
_NARROWEST_BESIDE_MAP = 330
_WIDEST_BESIDE_MAP = 500
_MAP_BESIDE_CHART = 430


class _Shown(NamedTuple):
    panel: Panel
    tables: Callable[[], list[Table]]


@dataclass(frozen=True)
class Contents:
    """A figure's panels, the titles that they have of themselves, and its numbers."""

    panels: list[Panel]
    own_titles: list[str]
    tables: Callable[[], list[Table]]


def figure_bytes(document: Document, figure: FigureSpec, suffix: str, progress: Progress = SILENT) -> bytes:
    """The figure as a file with this ending."""
    return figures.to_bytes(figures.figure_of(contents_of(document, figure, progress).panels, figure), suffix)


def contents_of(document: Document, figure: FigureSpec, progress: Progress = SILENT) -> Contents:
    """Do the costly part of a figure. One that needs a deleted column is refused."""
    if figure.can_be_kept:
        for column in columns_in(figure):
            document.column(column)
    document = _as_set_by(figure, document)
    selected = figure.selected.among(len(document)) if figure.selected else None
    maps = iter(_maps(document, figure, selected, progress.part(0, 0.5)))
    shown = []
    for i, spec in enumerate(figure.panels):
        if isinstance(spec.content, MapSpec):
            shown.append(next(maps))
        else:
            part = progress.part(0.5, 1).step(i, len(figure.panels))
            shown.append(_chart(document, figure, spec.content, selected, part))
    panels = [
        each.panel if spec.title is None else replace(each.panel, title=spec.title)
        for spec, each in zip(figure.panels, shown, strict=True)
    ]
    return Contents(panels, [each.panel.title for each in shown], partial(_tables_of, shown))


def _as_set_by(figure: FigureSpec, document: Document) -> Document:
    if figure.reference:
        document = side_by_side(document, coloured_in(figure.panels)).having(reference=figure.reference)
    if figure.matched is not None:
        document = document.having(matched=figure.matched)
    if figure.palette:
        document = document.having(palette=figure.palette)
    if figure.label_clusters is not None:
        document = document.having(display=replace(document.state.display, cluster_labels=figure.label_clusters))
    return document


def coloured_in(panels: Iterable[PanelSpec]) -> list[ColumnId]:
    """The indicators whose colours are seen together."""
    columns: list[ColumnId] = []
    for panel in panels:
        if isinstance(panel.content, ClusterMap):
            columns.append(panel.content.indicator)
        elif isinstance(panel.content, charts.CrosstabChart | charts.FlowChart):
            columns += columns_in(panel.content)
    return list(dict.fromkeys(columns))


def _maps(document: Document, figure: FigureSpec, selected: np.ndarray | None, progress: Progress) -> list[_Shown]:
    specs = [panel.content for panel in figure.panels if isinstance(panel.content, MapSpec)]
    if not specs:
        return []
    extents = [panel.extent or figure.extent for panel in figure.panels if panel.is_map]
    viewports = {extent: viewport_for(document, extent, progress) for extent in set(extents)}
    panels = document_panels(document, specs, [viewports[extent] for extent in extents], selected, progress, figure)
    if len(specs) < len(figure.panels):
        panels = [replace(panel, width=_MAP_BESIDE_CHART) for panel in panels]
    tables = partial(legend_tables, document, specs, progress)
    return [_Shown(panel, tables) for panel in panels]


def _chart(
    document: Document, figure: FigureSpec, spec: charts.ChartSpec, selected: np.ndarray | None, progress: Progress
) -> _Shown:
    if isinstance(spec, charts.ScatterChart):
        panel, tables = _scatter(document, spec, selected, progress)
    else:
        weighting = None if figure.weight_by == "none" else figure.weight_by or document.state.weight_by
        chart = chart_of(document, spec, weighting, _named_elsewhere(figure), progress)
        panel = chart_panel(chart, selected)
        tables = chart.tables
    if figure.has_map:
        narrowest = min(panel.narrowest, _NARROWEST_BESIDE_MAP)
        panel = replace(panel, width=min(panel.width, _WIDEST_BESIDE_MAP), narrowest=narrowest)
    return _Shown(panel, tables)


def _named_elsewhere(figure: FigureSpec) -> set[ColumnId]:
    """The indicators whose clusters a panel lists in full, so that a profile needs no key of its own."""
    named = set()
    for panel in figure.panels:
        content = panel.content
        if isinstance(content, ClusterMap) and not (panel.extent or figure.extent):
            named.add(content.indicator)
        if isinstance(content, charts.ProfileChart) and content.show == "descriptions":
            named.add(content.indicator)
    return named


def _scatter(document: Document, spec: charts.ScatterChart, selected: np.ndarray | None, progress: Progress) -> _Shown:
    if any(isinstance(axis, int) and axis not in (1, 2) for axis in (spec.x, spec.y)):
        raise GeomatchError("An axis of a scatter plot is a column, or the principal component 1 or 2.")
    recipe = Recipe(spec.variables) if spec.variables else None
    if recipe is None and spec.indicator:
        recipe = scoring.usable_recipe(document, spec.indicator)
    points = scatter_of(document, (spec.x, spec.y), recipe, progress)
    colouring = theme(document, ClusterMap(spec.indicator) if spec.indicator else PlainMap(), progress)
    panel = scatter_panel(points, colouring, selected, spec.zoom or WHOLE)
    return _Shown(panel, partial(scatter_tables, points, colouring))


def _tables_of(shown: Iterable[_Shown]) -> list[Table]:
    """A table that several panels have is given once. Different ones of one name are numbered."""
    tables: list[Table] = []
    seen: list[tuple[str, str]] = []
    for make in dict.fromkeys(each.tables for each in shown):
        for table in make():
            key = table.name, as_text(table)
            if key not in seen:
                namesakes = sum(name == table.name for name, _ in seen)
                seen.append(key)
                tables.append(table.under(str(namesakes + 1)) if namesakes else table)
    return tables
