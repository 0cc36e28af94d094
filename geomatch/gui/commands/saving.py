"""Saving the document, and exporting copies."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from geomatch.api.save import write
from geomatch.errors import GeomatchError
from geomatch.gui import prompts, settings
from geomatch.io import geopackage
from geomatch.io.files import NeedsConsent
from geomatch.io.layer import Layer
from geomatch.io.read import read_layer
from geomatch.progress import Progress

if TYPE_CHECKING:
    from geomatch.gui.window import MainWindow

_Then = Callable[[], object] | None
_GEOPACKAGE = {"gpkg": "GeoPackage"}


def save(window: MainWindow, then: _Then = None) -> None:
    layer = window.session.document.layer
    _write(window, layer.path, adopt=True, then=then) if layer.in_geopackage and layer.path else save_as(window, then)


def save_as(window: MainWindow, then: _Then = None) -> None:
    def chosen(path: Path) -> None:
        if path.suffix.lower() == ".gpkg":
            _write(window, path, adopt=True, then=then)
        else:
            window.complain(GeomatchError(f"{path.name} must end in .gpkg. File > Export also writes CSV."))

    prompts.choose_destination(window, "Save as GeoPackage", window.session.document.layer.name, _GEOPACKAGE, chosen)


def export(window: MainWindow, rows: np.ndarray | None = None) -> None:
    stem = window.session.document.layer.name + ("" if rows is None else "_selection")
    prompts.choose_destination(
        window, "Export", stem, _GEOPACKAGE | {"csv": "CSV table"}, lambda path: _write(window, path, rows=rows)
    )


def export_selected(window: MainWindow) -> None:
    export(window, window.session.selection.mask)


def _write(
    window: MainWindow,
    path: Path,
    *,
    adopt: bool = False,
    rows: np.ndarray | None = None,
    name: str | None = None,
    overwrite: bool = False,
    then: _Then = None,
) -> None:
    """With `document`, the file becomes the one that Save goes to."""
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
            window.when_safe(then)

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
                window, error.fact, {"Choose Another Name": lambda: export(window, rows), "Replace": again(name, True)}
            )

    window.jobs.run(session, work, done, failed, writes=True)
