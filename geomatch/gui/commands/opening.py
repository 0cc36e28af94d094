"""Opening and closing layers."""

from functools import partial
from pathlib import Path
from typing import Any

from geomatch.api.source import load
from geomatch.folders import SAMPLES
from geomatch.gui import prompts, settings
from geomatch.gui.action import Action, Need, Section, action
from geomatch.gui.commands.saving import when_safe
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.needs import LAYER
from geomatch.gui.widgets import Choice
from geomatch.gui.window import Window
from geomatch.io.layer import SeveralLayers
from geomatch.io.text import COMMON_ENCODINGS, WrongEncoding
from geomatch.progress import Progress
from geomatch.workspace.document import Document
from geomatch.workspace.workspace import Workspace

_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
_LAYERS = (".shp", ".zip", ".gpkg", ".geojson", ".json", ".fgb", ".parquet", ".geoparquet", ".gml", ".kml", ".dbf")
_PATTERNS = f"Layers and tables (*{' *'.join(_LAYERS + _TABLES)})"
SOURCE = Need(
    lambda window: window.session.document.layer.encoding and window.session.document.layer.path,
    "This layer's text needs no encoding.",
    LAYER,
)


def open_data(window: Window, file: str | Path | None, **options: Any) -> None:
    """The layer that is open stays until the new one has been read."""
    notes: list[str] = []
    before = window.session.document.state if window.is_open else None

    def work(progress: Progress) -> Document:
        document = load(file, **options, notify=notes.append, progress=progress.part(0, 0.7)).document
        if document.has_geometry:
            document.shapes(progress.part(0.7, 1))
        return document

    def show(document: Document) -> None:
        window.adopt(Workspace(document))
        window.notice.say(" ".join(notes))
        if document.layer.path:
            settings.add_recent(document.layer.path)

    def done(document: Document) -> None:
        edited = window.is_open and (before is None or window.session.document.state.variables != before.variables)
        when_safe(window, lambda: show(document)) if edited or window.saving else show(document)

    def failed(error: BaseException) -> None:
        if isinstance(error, SeveralLayers) and "layer" not in options:
            _pick(window, "Choose a Layer", "&Layer", error.layers, file, options, "layer")
        elif isinstance(error, WrongEncoding):
            _pick(window, "Choose an Encoding", "&Encoding", COMMON_ENCODINGS, file, options, "encoding").complain(
                error.fact
            )
        else:
            window.complain(error)

    window.opening.run(work, done, failed)


def _pick(
    window: Window, title: str, caption: str, values: Any, file: str | Path | None, options: dict[str, Any], key: str
) -> Dialog:
    choice = Choice(values, characters=24)
    choice.setEditable(key == "encoding")
    dialog = Dialog(
        window,
        title,
        "Open",
        Path(file or "").name,
        lambda: open_data(window, file, **options | {key: choice.currentText()}),
    )
    dialog.form.addRow(caption, choice)
    choice.setFocus()
    dialog.open()
    return dialog


@action(Section.OPEN, "Open…", "Open a shapefile, zip, GeoPackage or table", shortcut="Ctrl+O", icon="open")
def open_file(window: Window) -> None:
    prompts.choose_file(window, "Open", _PATTERNS, lambda path: open_path(window, path))


def open_path(window: Window, path: str | Path) -> None:
    when_safe(window, lambda: open_data(window, path))


def _open_sample(name: str, window: Window) -> None:
    when_safe(window, lambda: open_data(window, None, sample=name))


SAMPLE_CHOICES = [
    Action(f"sample_{name}", partial(_open_sample, name), Section.SAMPLES, title, "Open this sample")
    for name, title in SAMPLES.items()
]


def drop(window: Window, paths: list[str]) -> None:
    """Of a shapefile's parts, the .shp opens. A table that is dropped on a map is added to it."""
    path = Path(min(paths, key=lambda path: not path.lower().endswith(".shp")))
    _join(window, path) if window.grid and path.suffix.lower() in _TABLES else open_path(window, path)


@action(Section.ADD_DATA, "Reopen with Encoding…", "Read the text again in another encoding", SOURCE)
def reopen(window: Window) -> None:
    layer = window.session.document.layer
    values = dict.fromkeys([layer.encoding, *COMMON_ENCODINGS]).keys()
    when_safe(
        window,
        lambda: _pick(
            window, "Reopen with Encoding", "&Encoding", values, layer.path, {"layer": layer.name}, "encoding"
        ),
    )


@action(
    Section.ADD_DATA,
    "Add Clusterings…",
    "Join labels from a CSV, spreadsheet, DBF or layer",
    LAYER,
    shortcut="Ctrl+J",
    icon="join",
)
def join(window: Window) -> None:
    prompts.choose_file(window, "Add Clusterings", _PATTERNS, lambda path: _join(window, path))


def _join(window: Window, path: Path) -> None:
    from geomatch.gui.dialogs.join import JoinDialog

    JoinDialog(window, window.session, path).open()


@action(Section.LEAVE, "Close", "Close the layer", LAYER, shortcut="Ctrl+Shift+W")
def close(window: Window) -> None:
    when_safe(window, lambda: window.adopt(None))


@action(Section.LEAVE, "Quit", "Leave geomatch", shortcut="Ctrl+Q")
def leave(window: Window) -> None:
    window.close()
