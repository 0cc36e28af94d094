"""Opening and closing layers."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from geomatch.api.source import load
from geomatch.gui import prompts, settings
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.widgets import Choice
from geomatch.io.layer import SeveralLayers
from geomatch.io.text import COMMON_ENCODINGS, WrongEncoding
from geomatch.progress import Progress
from geomatch.workspace.document import Document
from geomatch.workspace.workspace import Workspace

if TYPE_CHECKING:
    from geomatch.gui.window import MainWindow

_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
_LAYERS = (".shp", ".zip", ".gpkg", ".geojson", ".json", ".fgb", ".parquet", ".geoparquet", ".gml", ".kml", ".dbf")
_PATTERNS = f"Layers and tables (*{' *'.join(_LAYERS + _TABLES)})"


def open_data(window: MainWindow, file: str | Path | None, **options: Any) -> None:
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
        window.when_safe(lambda: show(document)) if edited or window.saving else show(document)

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
    window: MainWindow,
    title: str,
    caption: str,
    values: Any,
    file: str | Path | None,
    options: dict[str, Any],
    key: str,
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


def choose(window: MainWindow) -> None:
    prompts.choose_file(window, "Open", _PATTERNS, lambda path: open_path(window, path))


def open_path(window: MainWindow, path: str | Path) -> None:
    window.when_safe(lambda: open_data(window, path))


def open_sample(window: MainWindow, name: str) -> None:
    window.when_safe(lambda: open_data(window, None, sample=name))


def drop(window: MainWindow, paths: list[str]) -> None:
    """Of a shapefile's parts, the .shp opens. A table that is dropped on a map is added to it."""
    path = Path(min(paths, key=lambda path: not path.lower().endswith(".shp")))
    _join(window, path) if window.grid and path.suffix.lower() in _TABLES else open_path(window, path)


def reopen(window: MainWindow) -> None:
    layer = window.session.document.layer
    values = dict.fromkeys([layer.encoding, *COMMON_ENCODINGS]).keys()
    window.when_safe(
        lambda: _pick(
            window, "Reopen with Encoding", "&Encoding", values, layer.path, {"layer": layer.name}, "encoding"
        )
    )


def add_table(window: MainWindow) -> None:
    prompts.choose_file(window, "Add Clusterings", _PATTERNS, lambda path: _join(window, path))


def _join(window: MainWindow, path: Path) -> None:
    from geomatch.gui.dialogs.join import JoinDialog

    JoinDialog(window, window.session, path).open()


def close(window: MainWindow) -> None:
    window.when_safe(lambda: window.adopt(None))


def leave(window: MainWindow) -> None:
    window.close()
