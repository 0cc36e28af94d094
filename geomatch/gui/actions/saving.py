"""Saving the document, and exporting copies."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from pathlib import Path

import numpy as np

from geomatch.core.errors import GeomatchError, for_window, listed
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.gui import prompts, settings
from geomatch.gui.action import Section, action
from geomatch.gui.dialogs.columns import ColumnsDialog
from geomatch.gui.needs import LAYER, SELECTION
from geomatch.gui.window import Window
from geomatch.gui.workspace import Workspace
from geomatch.io import files, geopackage
from geomatch.io.files import NeedsConsent
from geomatch.io.geopackage import ProtectedLayer
from geomatch.io.read import read_layer
from geomatch.io.reading import Reading
from geomatch.replay.script import script_bytes, steps_to_replay
from geomatch.steps.apply import apply
from geomatch.storage.exporting import export_rows, is_table
from geomatch.storage.saving import Saved, write

_Then = Callable[[], object] | None
_GEOPACKAGE = {"gpkg": "GeoPackage"}
_TABLES = {
    ".xlsx": "A workbook is for people. It has the columns' labels and the clusters' names.",
    ".csv": "A CSV file is for programs. It has the columns' names and their values as they are stored.",
}


def when_safe(window: Window, then: Callable[[], object]) -> None:
    """Go on once nothing can be lost, asking first if something would be."""
    if window.saving:
        prompts.tell(window, "A file is being written. Wait for it, or cancel it in the status bar.")
    elif window.is_open and window.session.workspace.unsaved:
        names = window.session.workspace.unsaved_variables()
        what = f"These variables are not saved: {listed(names)}." if names else "Your changes are not saved."
        prompts.ask(window, f"{what} Save them first?", {"Save": lambda: _save(window, then), "Discard": then})
    elif window.is_open and (running := window.session.unfinished()):
        prompts.ask(window, f"This is still running: {listed(running)}.", {"Wait": lambda: None, "Discard": then})
    else:
        then()


@action(
    Section.SAVE,
    "Save",
    "Save the layer, its variables and its maps in a GeoPackage",
    LAYER,
    shortcut="Ctrl+S",
    icon="save",
)
def save(window: Window) -> None:
    _save(window, None)


@action(Section.SAVE, "Save As…", "Save in another GeoPackage", LAYER, shortcut="Ctrl+Shift+S")
def save_as(window: Window) -> None:
    _save_as(window, None)


@action(Section.EXPORT, "Export…", "Write a copy as a GeoPackage, a workbook or CSV", LAYER, shortcut="Ctrl+E", rank=-1)
def export(window: Window) -> None:
    _export(window, _Request(window.session.workspace, False))


@action(Section.EXPORT, "Export Selected Rows…", "Write only the selected rows", SELECTION, rank=-1)
def export_selected(window: Window) -> None:
    _export(window, _Request(window.session.workspace, False, window.session.selection.mask))


@action(Section.PUBLISH, "Save as Python Script…", "A script that does the whole history again", LAYER, rank=1)
def script(window: Window) -> None:
    document = window.session.document

    def chosen(path: Path) -> None:
        def done(written: Path) -> None:
            window.status.showMessage(f"Saved {written}", 8000)

        content = script_bytes(steps_to_replay(document), path)
        window.jobs.run(window, lambda _: files.publish(content, path, True, document.input_paths), done, writes=True)

    prompts.choose_destination(window, "Save as Python Script", document.layer.name, {"py": "Python script"}, chosen)


@dataclass(frozen=True)
class _Request:
    """What to write, and `then` what to do. With `adopt`, the file becomes the one that Save goes to.

    It keeps its own workspace, as another layer may be open by the time that the user has answered.
    """

    workspace: Workspace
    adopt: bool
    rows: np.ndarray | None = None
    then: _Then = None
    name: str | None = None
    overwrite: bool = False
    columns: list[ColumnId] | None = None


def _save(window: Window, then: _Then) -> None:
    layer = window.session.document.layer
    if layer.in_geopackage and layer.path:
        _write(window, layer.path, _Request(window.session.workspace, True, then=then))
    else:
        _save_as(window, then)


def _save_as(window: Window, then: _Then) -> None:
    request = _Request(window.session.workspace, True, then=then)

    def chosen(path: Path) -> None:
        if path.suffix.lower() == ".gpkg":
            _write(window, path, request)
        else:
            window.complain(GeomatchError(f"{path.name} must end in .gpkg. File > Export also writes tables."))

    prompts.choose_destination(window, "Save as GeoPackage", window.session.document.layer.name, _GEOPACKAGE, chosen)


def export_document(window: Window, document: Document) -> None:
    """Ask where to write a document other than the open one."""
    _export(window, _Request(Workspace(document), False))


def _export(window: Window, request: _Request) -> None:
    document = request.workspace.document
    session = window.session

    def chosen(path: Path) -> None:
        def with_columns(columns: list[ColumnId]) -> None:
            _write(window, path, replace(request, columns=columns))

        if about := _TABLES.get(path.suffix.lower()):
            dialog = ColumnsDialog(window, session, document, "Export", about, with_columns)
            dialog.setObjectName("")  # as a layer's dialog, it would close when another layer has opened
            dialog.open()
        else:
            _write(window, path, request)

    stem = document.layer.name + ("" if request.rows is None else "_selection")
    kinds = _GEOPACKAGE | {"xlsx": "Excel workbook", "csv": "CSV table"}
    prompts.choose_destination(window, "Export", stem, kinds, chosen)


def _write(window: Window, path: Path, request: _Request) -> None:
    if window.saving:
        prompts.tell(window, "A file is still being written. Try again when it is done.")
        return
    document = request.workspace.document
    rows = request.rows
    name = request.name
    whole = rows is None and path.suffix.lower() == ".gpkg"
    is_own = request.adopt or (whole and name is None and geopackage.is_source(document.layer, path.resolve()))

    def work(progress: Progress) -> Saved:
        if is_table(path):
            return export_rows(document, path, request.columns, rows, request.overwrite, progress)
        saved = write(document, path, rows=rows, name=name, overwrite=request.overwrite, progress=progress)
        if is_own and saved.layer is None:
            reading = Reading(saved.name, decimal=document.layer.reading.decimal)
            return replace(saved, layer=replace(read_layer(path, reading), crs=document.layer.crs))
        return saved

    def done(saved: Saved) -> None:
        workspace = request.workspace
        state = document.state
        # After other edits, the renaming waits for the next save, which finds the same clash.
        if saved.renames and workspace.state.history == state.history:
            workspace.adopt(reduce(apply, saved.renames, workspace.document), "Rename")
            state = replace(state, columns=workspace.state.columns, history=workspace.state.history)
        if is_own or saved.layer is not None:
            workspace.mark_saved(state, saved.layer)
        if saved.is_merged:
            prompts.tell(window, " ".join([*saved.notes, "Open the file again to see it all."]))
        elif saved.notes:
            window.notice.say(" ".join(saved.notes))
        if whole:
            settings.add_recent(path)
        window.status.showMessage(f"Saved {path}", 8000)
        if request.then:
            when_safe(window, request.then)

    def failed(error: BaseException) -> None:
        overwrite = partial(_write, window, path, replace(request, overwrite=True))
        if not isinstance(error, NeedsConsent | ProtectedLayer):
            window.complain(error)
        elif path.suffix.lower() == ".gpkg":
            free = geopackage.free_layer_name(path.resolve(), document.layer.name)
            add = partial(_write, window, path, replace(request, name=free))
            if isinstance(error, NeedsConsent):
                prompts.ask(window, error.fact, {f"Add as “{free}”": add, "Replace Layer": overwrite})
            elif request.adopt:
                elsewhere = partial(_save_as, window, request.then)
                prompts.ask(window, for_window(error), {"Save As…": elsewhere, f"Add as “{free}”": add})
            else:
                elsewhere = partial(_export, window, request)
                prompts.ask(window, for_window(error), {"Choose Another Name": elsewhere, f"Add as “{free}”": add})
        elif isinstance(error, NeedsConsent):
            prompts.ask(
                window, error.fact, {"Choose Another Name": partial(_export, window, request), "Replace": overwrite}
            )

    window.jobs.run(window, work, done, failed, writes=True)
