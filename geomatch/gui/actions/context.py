"""Context layers, labels, tooltips, the projection and the basemap."""

from dataclasses import replace
from pathlib import Path

from geomatch.core.errors import NeedsChoice
from geomatch.core.records import ColumnId, record_from_plain
from geomatch.gui import prompts
from geomatch.gui.action import Need, Section, action
from geomatch.gui.dialogs.base import ask_for
from geomatch.gui.dialogs.context import BasemapDialog, ContextDialog, ProjectionDialog
from geomatch.gui.dialogs.ticks import TicksDialog
from geomatch.gui.maps.tooltips import tooltip_columns
from geomatch.gui.needs import MAP
from geomatch.gui.widgets import Choice
from geomatch.gui.window import Window
from geomatch.io.layer import Layer
from geomatch.io.reading import Reading
from geomatch.steps.context import RemoveContext, context_source

_PATTERNS = "Layers (*.shp *.zip *.gpkg *.geojson *.json *.parquet *.fgb *.kml *.gml *.csv)"
_PLACED = Need(lambda window: window.session.document.layer.crs, "The layer has no CRS, so its place is unknown.", MAP)
_CONTEXT = Need(lambda window: window.session.document.state.display.context, "There is no context layer.", MAP)


@action(Section.CONTEXT, "Add Context Layer…", "Draw another file's outlines or points over the maps, with names", MAP)
def add_context(window: Window) -> None:
    prompts.choose_file(window, "Add Context Layer", _PATTERNS, lambda path: _read(window, path, {}))


def _read(window: Window, path: Path, choices: dict[str, object]) -> None:
    session = window.session
    reading = record_from_plain(Reading, choices, session.document.find)

    def offer(layer: Layer) -> None:
        ContextDialog(window, session, layer, reading).open()

    def fail(error: BaseException) -> None:
        if isinstance(error, NeedsChoice) and error.candidates:
            choice = Choice(error.candidates)
            option = error.option
            fields = {option.capitalize(): choice}
            ask_for(
                window, path.name, error.fact, fields, lambda: _read(window, path, choices | {option: choice.value})
            )
        else:
            window.complain(error)

    window.jobs.run(session, lambda progress: context_source(path, reading, progress), offer, fail)


@action(Section.CONTEXT, "Remove Context Layer…", "Take a context layer off the maps", _CONTEXT)
def remove_context(window: Window) -> None:
    session = window.session
    choice = Choice([layer.name for layer in reversed(session.document.state.display.context)])
    ask_for(window, "Remove Context Layer", "", {"&Layer": choice}, lambda: session.apply(RemoveContext(choice.chosen)))


@action(
    Section.CONTEXT,
    "Label Clusters",
    "Write each cluster's number and name on the maps",
    MAP,
    checked=lambda window: window.session.document.state.display.cluster_labels,
    on_map=True,
)
def label_clusters(window: Window) -> None:
    display = window.session.document.state.display
    title = "Hide Cluster Labels" if display.cluster_labels else "Label Clusters"
    window.session.workspace.change(title, display=replace(display, cluster_labels=not display.cluster_labels))


@action(Section.CONTEXT, "Tooltip Fields…", "Choose the columns that a shape's tooltip shows", MAP, on_map=True)
def tooltip_fields(window: Window) -> None:
    session = window.session

    def use(columns: list[ColumnId]) -> None:
        display = replace(session.document.state.display, tooltip=tuple(columns))
        session.workspace.change("Choose Tooltip Fields", display=display)

    about = "The tooltip shows these, and then a shape's clusters."
    options = session.named(session.document.columns)
    ticked = tooltip_columns(session.document)
    TicksDialog(window, "Tooltip Fields", about, options, ticked, use).open()


@action(Section.CONTEXT, "Projection…", "Show maps and figures in another projection (CRS)", _PLACED)
def projection(window: Window) -> None:
    ProjectionDialog(window, window.session).open()


@action(
    Section.CONTEXT,
    "Basemap…",
    "Show streets and places from a tile server under the maps, or hide them",
    _PLACED,
    checked=lambda window: window.session.basemap is not None,
)
def basemap(window: Window) -> None:
    if window.session.basemap is None:
        BasemapDialog(window, window.session).open()
    else:
        window.session.use_basemap(None)
