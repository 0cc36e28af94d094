"""Saving the document, and exporting copies."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from geomatch.api.save import write
from geomatch.errors import GeomatchError, listed
from geomatch.gui import prompts, settings
from geomatch.gui.action import Section, action
from geomatch.gui.needs import LAYER, SELECTION
from geomatch.gui.window import Window
from geomatch.io import geopackage
from geomatch.io.files import NeedsConsent
from geomatch.io.layer import Layer
from geomatch.io.read import read_layer
from geomatch.progress import Progress

_Then = Callable[[], object] | None
_GEOPACKAGE = {"gpkg": "GeoPackage"}


def when_safe(window: Window, then: Callable[[], object]) -> None:
    """Go on once nothing can be lost, asking first if something would be."""
    if window.saving:
        prompts.tell(window, "A file is being written. Wait for it, or cancel it in the status bar.")
    elif window.is_open and window.session.workspace.unsaved:
        names = window.session.workspace.unsaved_variables()
        what = f"These variables are not saved: {listed(names)}." if names else "Your changes are not saved."
        prompts.ask(window, f"{what} Save them first?", {"Save": lambda: _save(window, then), "Discard": then})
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


@action(Section.EXPORT, "Export…", "Write a copy as GeoPackage or CSV", LAYER, shortcut="Ctrl+E")
def export(window: Window) -> None:
    _export(window, None)


@action(Section.EXPORT, "Export Selected Rows…", "Write only the selected rows", SELECTION)
def export_selected(window: Window) -> None:
    _export(window, window.session.selection.mask)


def _save(window: Window, then: _Then) -> None:
    layer = window.session.document.layer
    if layer.in_geopackage and layer.path:
        _write(window, layer.path, adopt=True, then=then)
    else:
        _save_as(window, then)


def _save_as(window: Window, then: _Then) -> None:
    def chosen(path: Path) -> None:
        if path.suffix.lower() == ".gpkg":
            _write(window, path, adopt=True, then=then)
        else:
            window.complain(GeomatchError(f"{path.name} must end in .gpkg. File > Export also writes CSV."))

    prompts.choose_destination(window, "Save as GeoPackage", window.session.document.layer.name, _GEOPACKAGE, chosen)


def _export(window: Window, rows: np.ndarray | None) -> None:
    stem = window.session.document.layer.name + ("" if rows is None else "_selection")
    prompts.choose_destination(
        window, "Export", stem, _GEOPACKAGE | {"csv": "CSV table"}, lambda path: _write(window, path, rows=rows)
    )


def _write(
    window: Window,
    path: Path,
    *,
    adopt: bool = False,
    rows: np.ndarray | None = None,
    name: str | None = None,
    overwrite: bool = False,
    then: _Then = None,
) -> None:
    """With `adopt`, the file becomes the one that Save goes to."""
    if window.saving:
        prompts.tell(window, "A file is still being written. Try again when it is done.")
        return
    session, document = window.session, window.session.document
    whole = rows is None and path.suffix.lower() == ".gpkg"
    follows = adopt or (whole and name is None and geopackage.is_source(document.layer, path.resolve()))

    def work(progress: Progress) -> Layer | None:
        saved = write(document, path, rows=rows, name=name, overwrite=overwrite, progress=progress)
        return read_layer(path, saved) if follows else None

    def done(layer: Layer | None) -> None:
        if whole:
            session.workspace.mark_saved(document.state, layer)
            settings.add_recent(path)
        window.status.showMessage(f"Saved {path}", 8000)
        if then:
            when_safe(window, then)

    def again(name: str | None, overwrite: bool) -> Callable[[], None]:
        return lambda: _write(window, path, adopt=adopt, rows=rows, name=name, overwrite=overwrite, then=then)

    def failed(error: BaseException) -> None:
        if not isinstance(error, NeedsConsent):
            window.complain(error)
        elif path.suffix.lower() == ".gpkg":
            free = geopackage.free_layer_name(path.resolve(), document.layer.name)
            prompts.ask(
                window, error.fact, {f"Add as “{free}”": again(free, False), "Replace Layer": again(name, True)}
            )
        else:
            prompts.ask(
                window, error.fact, {"Choose Another Name": lambda: _export(window, rows), "Replace": again(name, True)}
            )

    window.jobs.run(session, work, done, failed, writes=True)
