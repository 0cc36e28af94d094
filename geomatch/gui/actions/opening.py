"""Opening and closing layers."""

from functools import partial
from pathlib import Path
from typing import Unpack, cast

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog

from geomatch.api.loading import load
from geomatch.api.opening import reading_of
from geomatch.api.options import Options
from geomatch.core.errors import NeedsChoice, options_in
from geomatch.core.folders import SAMPLES
from geomatch.core.progress import Progress
from geomatch.core.records import fields_of
from geomatch.document.document import Document
from geomatch.gui import prompts, settings
from geomatch.gui.action import Action, Need, Section, action
from geomatch.gui.actions.boundaries import LAYERS, overlay_with
from geomatch.gui.actions.saving import when_safe
from geomatch.gui.dialogs.base import ask_for
from geomatch.gui.dialogs.join import JoinDialog
from geomatch.gui.dialogs.reading import ReadingDialog
from geomatch.gui.needs import LAYER
from geomatch.gui.widgets import Choice
from geomatch.gui.window import Window
from geomatch.gui.workspace import Workspace
from geomatch.io.layer import Layer
from geomatch.io.reading import Reading
from geomatch.io.widening import repeated_shapes

_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".csv.gz", ".tsv.gz")
_PATTERNS = f"Layers and tables (*{' *'.join([*LAYERS, '.dbf', *_TABLES])})"
SOURCE = Need(lambda window: window.session.document.layer.path, "This layer was not read from a file.", LAYER)
_READING = {choice.name for choice in fields_of(Reading)}


def open_data(window: Window, file: str | Path | None, **options: Unpack[Options]) -> None:
    """Open a file, or a sample. The layer that is open stays until the new one has been read."""
    notes: list[str] = []
    time_column: str | None = None

    def work_done() -> object:
        return window.is_open and (
            window.session,
            window.session.workspace.undo_steps.copy(),
            window.session.unfinished(),
        )

    before = work_done()

    def work(progress: Progress) -> Document:
        nonlocal time_column
        listening: Options = {**options, "notify": notes.append, "progress": progress.part(0, 0.7)}
        document = load(file, tell_subset=False, **listening).document  # it has its banner
        if document.has_geometry:
            notes.extend(note for note in document.shapes(progress.part(0.7, 1)).notes if note not in notes)
        if notes and (repeated := repeated_shapes(document.layer)):  # repeated shapes always have a note
            time_column = repeated.time
        return document

    def widen() -> None:
        when_safe(window, lambda: open_data(window, file, **cast(Options, {**options, "widen": time_column})))

    def show(document: Document) -> None:
        window.adopt(Workspace(document))
        window.notice.say(" ".join(notes))
        if time_column:
            window.notice.offer(f"Widen by {time_column:.40}", widen)
        if document.layer.path:
            settings.add_recent(document.layer.path)

    def done(document: Document) -> None:
        def try_again() -> None:
            QTimer.singleShot(0, window, lambda: done(document))

        if isinstance(dialog := QApplication.activeModalWidget(), QDialog):
            # The user is in the middle of something on the old layer.
            dialog.destroyed.connect(try_again)
        elif window.saving:
            window.jobs.changed.connect(try_again, Qt.ConnectionType.SingleShotConnection)
        elif work_done() != before:
            when_safe(window, lambda: show(document))
        else:
            show(document)

    def failed(error: BaseException) -> None:
        if isinstance(error, NeedsChoice) and error.option in Options.__annotations__ and error.option != "partial":
            _ask(window, file, options, error)
        elif file and options_in(error) & _READING:
            dialog = _ask_how_to_read(window, Path(file), options, None)
            dialog.text.offer_for(error)
            dialog.complain(str(error))
        else:
            window.complain(error)

    window.opening.run(work, done, failed)


def _ask(window: Window, file: str | Path | None, options: Options, need: NeedsChoice) -> None:
    """Let the user settle how a file is read, and open it again."""
    choice = Choice(need.candidates, characters=24)
    what = need.option.replace("_", " ").capitalize()
    choice.setEditable(need.option == "encoding" or not need.candidates)

    def again() -> None:
        open_data(window, file, **cast(Options, {**options, need.option: choice.currentText()}))

    ask_for(window, f"Open {Path(file or '').name}", need.fact[:600], {f"&{what}": choice}, again).ok.setText("Open")


def _ask_how_to_read(window: Window, path: Path, options: Options, layer: Layer | None) -> ReadingDialog:
    def again(reading: Reading) -> None:
        chosen = {**options, **vars(reading)}
        open_data(window, path, **cast(Options, {name: value for name, value in chosen.items() if value is not None}))

    dialog = ReadingDialog(window, path, reading_of(options), layer, again)
    dialog.open()
    return dialog


@action(Section.OPEN, "Open…", "Open a shapefile, zip, GeoPackage or table", shortcut="Ctrl+O", icon="open")
def open_file(window: Window) -> None:
    prompts.choose_file(window, "Open", _PATTERNS, lambda path: open_path(window, path))


def open_path(window: Window, path: str | Path) -> None:
    """Open a file, once nothing can be lost."""
    when_safe(window, lambda: open_data(window, path))


def _open_sample(name: str, window: Window) -> None:
    when_safe(window, lambda: open_data(window, None, sample=name))


SAMPLE_CHOICES = [
    Action(f"sample_{name}", partial(_open_sample, name), Section.SAMPLES, title, "Open this sample")
    for name, title in SAMPLES.items()
]


def drop(window: Window, paths: list[str]) -> None:
    """Of a shapefile's parts, the .shp opens. A table that is dropped on a map is added, and a layer can be."""
    path = Path(min(paths, key=lambda path: not path.lower().endswith(".shp")))
    if window.grid and path.name.lower().endswith(_TABLES):
        _join(window, path)
    elif window.grid and path.suffix.lower() in LAYERS:
        answers = {
            "Open It": partial(open_path, window, path),
            "Add Its Zones": partial(_join, window, path),
            "Compare by Overlay": partial(overlay_with, window, path),
        }
        prompts.ask(window, f"Open {path.name} in place of this layer, or use it with this one?", answers)
    else:
        open_path(window, path)


@action(
    Section.ADD_DATA,
    "Reopen with Options…",
    "Choose the encoding, header line, points or CRS, or widen long data",
    SOURCE,
)
def reopen(window: Window) -> None:
    document = window.session.document
    layer = document.layer
    named = document.state.crs
    options = cast(Options, {**vars(layer.reading), "crs": named and named.named})
    when_safe(window, lambda: _ask_how_to_read(window, Path(layer.path or ""), options, layer))


@action(
    Section.ADD_DATA,
    "Add Clusterings…",
    "Join labels from a table by a key, or from another layer by location",
    LAYER,
    shortcut="Ctrl+J",
    icon="join",
    rank=-1,
)
def join(window: Window) -> None:
    prompts.choose_file(window, "Add Clusterings", _PATTERNS, lambda path: _join(window, path))


def _join(window: Window, path: Path) -> None:
    JoinDialog(window, window.session, path, overlay=partial(overlay_with, window, path)).open()


@action(Section.LEAVE, "Close", "Close the layer", LAYER, shortcut="Ctrl+Shift+W")
def close(window: Window) -> None:
    when_safe(window, lambda: window.adopt(None))


@action(Section.LEAVE, "Quit", "Leave geomatch", shortcut="Ctrl+Q")
def leave(window: Window) -> None:
    window.close()
