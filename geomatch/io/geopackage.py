"""Saving a layer to a new or an existing GeoPackage, all or nothing."""

import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from geomatch.errors import GeomatchError
from geomatch.io import database, files, qgis, transplant
from geomatch.io.files import NeedsConsent
from geomatch.io.layer import Layer
from geomatch.io.read import read_layer
from geomatch.io.scratch import clear_abandoned, scratch_folder
from geomatch.io.staging import stage, stored_names
from geomatch.names import free_name
from geomatch.progress import SILENT, Progress

_ATTEMPTS = 5


class ProtectedLayer(GeomatchError):
    """That layer of the file is never written, but another can be added beside it."""


class Content(NamedTuple):
    """A layer as it is to be saved, and its QGIS styles."""

    layer: Layer
    styles: Sequence[qgis.Style]


def layer_name(name: str) -> str:
    """The format reserves some names, and GDAL refuses one that starts with punctuation."""
    name = "".join(character if character.isprintable() else "_" for character in name)
    return f"layer_{name}" if re.match(r"(?i)gpkg|rtree_|sqlite_|layer_styles$|\W|$", name) else name


def is_source(layer: Layer, path: Path) -> bool:
    """Whether the layer was read from the GeoPackage at `path`."""
    return layer.in_geopackage and layer.path is not None and files.same_file(layer.path, path)


def free_layer_name(path: Path, name: str) -> str:
    """`name`, with a number if the file has a layer of that name."""
    with database.connect(path) as db:
        return free_name(layer_name(name), [row[0] for row in db.execute("SELECT name FROM sqlite_master")])


def attributes(path: Path) -> dict[str, list[str]]:
    """The names of each layer's attributes. Empty where there is no GeoPackage."""
    with files.writing(path):
        if not database.is_geopackage(path):
            return {}
    with database.connect(path) as db:
        names = db.execute("SELECT table_name FROM gpkg_contents WHERE table_name != 'layer_styles'").fetchall()
        query = "SELECT name FROM pragma_table_info(?) WHERE NOT pk"
        if database.has_table(db, "gpkg_geometry_columns"):
            query += " AND name NOT IN (SELECT column_name FROM gpkg_geometry_columns)"
        return {name: [column for (column,) in db.execute(query, [name])] for (name,) in names}


def check_destination(path: str | PathLike[str], name: str, overwrite: bool) -> Path:
    """Raise what saving a layer of this name there would, as far as can be told beforehand."""
    path = files.destination(path)
    with files.writing(path):
        if not path.exists():
            for leftover in (Path(f"{path}{suffix}") for suffix in ("-wal", "-journal")):
                if leftover.exists():
                    raise GeomatchError(f"{leftover.name} would corrupt a new {path.name}. Choose another name.")
        elif not database.is_geopackage(path):
            raise GeomatchError(
                f"{path.name} exists and is not a GeoPackage, so it is left alone. Choose another name."
            )
        else:
            with database.connect(path) as db:
                _check_free(db, path, layer_name(name), overwrite)
    return path


def check_in_place(opened: Layer, path: Path) -> None:
    """Refuse to update a layer that is a view."""
    with database.connect(path) as db:
        if database.is_view(db, opened.name):
            raise ProtectedLayer(
                f"“{opened.name}” in {path.name} is a view of other tables, so nothing can be saved in it. "
                "Use Save As, with another file or layer. Name a layer with `output_layer=`."
            )


def save(
    layer: Layer,
    path: str | PathLike[str],
    styles: Sequence[qgis.Style] = (),
    *,
    overwrite: bool = False,
    progress: Progress = SILENT,
) -> str:
    """Write the layer to a new file, or add it to one. Returns its name there."""
    path = check_destination(path, layer.name, overwrite)
    layer = replace(layer, name=layer_name(layer.name))
    with _staging_for(path) as staged:
        progress.update(0, f"Saving {path.name}")
        stage(layer, staged, stored_names(layer.table.column_names), progress.part(0, 0.9))
        if path.exists():
            with _transaction(path, staged, progress) as db:
                _check_free(db, path, layer.name, overwrite)
                transplant.replace_layer(db, layer.name)
                qgis.write_styles(db, layer.name, styles)
        else:
            with database.connect(staged) as db:
                db.execute("PRAGMA synchronous = OFF")
                qgis.write_styles(db, layer.name, styles)
            progress.update(0.95)
            files.publish(staged, path)
    return layer.name


def update(opened: Layer, path: Path, revise: Callable[[Layer], Content], progress: Progress = SILENT) -> bool:
    """Change the columns of the layer that was `opened` from `path`, and write nothing else of it.

    `revise` gets the layer as the file has it now, and says what it is to be. Returns False, with nothing written,
    if the file no longer has the same rows and shapes.
    """
    check_in_place(opened, path)
    for _ in range(_ATTEMPTS):
        with _staging_for(path) as staged:
            before = database.stamp(path)
            current = _read_again(opened, path, progress.part(0, 0.4))
            if current is None:
                return False
            layer, styles = revise(current)
            old, new, own = current.table, layer.table, (current.fid_name, current.geometry_name)
            changed = [c for c in new.column_names if c not in old.column_names or not old[c].equals(new[c])]
            in_file = stored_names(old.column_names, own)
            dropped = [in_file[c] for c in old.column_names if c not in new.column_names]
            progress.update(0.4, f"Saving {path.name}")
            changes = replace(layer, table=new.select(changed), geometry=None, fids=current.fids)
            stage(changes, staged, stored_names(new.column_names, own), progress.part(0.4, 0.8))
            with _transaction(path, staged, progress) as db:
                if database.stamp(path) == before:
                    transplant.update_layer(db, opened.name, opened.fid_name, dropped)
                    qgis.write_styles(db, opened.name, styles)
                    return True
    raise GeomatchError(f"Another program keeps writing to {path.name}, so nothing was saved. Save again.")


@contextmanager
def _staging_for(path: Path) -> Iterator[Path]:
    clear_abandoned(path.parent)
    with files.writing(path), scratch_folder() as scratch:
        yield scratch / "staged.gpkg"


def _check_free(db: sqlite3.Connection, path: Path, name: str, overwrite: bool) -> None:
    if database.has_table(db, name) and not overwrite:
        raise NeedsConsent(f"{path.name} already has a layer “{name}”.")


def _read_again(opened: Layer, path: Path, progress: Progress) -> Layer | None:
    """None unless the file still has the layer, with the same rows and shapes."""
    with database.connect(path) as db:
        if not database.has_table(db, opened.name):
            return None
    reading = replace(opened.reading, layer=opened.name)
    current = read_layer(path, reading, geometry=opened.geometry is not None, progress=progress)
    if current.fids is None or opened.fids is None or not np.array_equal(current.fids, opened.fids):
        return None
    return current if opened.geometry is None or opened.geometry == current.geometry else None


@contextmanager
def _transaction(path: Path, staged: Path, progress: Progress) -> Iterator[sqlite3.Connection]:
    with database.connect(path) as db:
        db.execute("ATTACH ? AS staged", [str(staged)])
        db.execute("PRAGMA staged.journal_mode = OFF")
        db.execute("PRAGMA foreign_keys = OFF")  # where they are on, replacing a layer deletes rows that refer to it
        db.execute("PRAGMA secure_delete = OFF")  # some builds would write a replaced layer twice more, to wipe it
        db.execute("PRAGMA main.cache_size = -200000")  # KiB. Each time it spills, the journal is synced
        db.execute("PRAGMA staged.mmap_size = 2000000000")
        db.execute("BEGIN IMMEDIATE")
        db.set_progress_handler(progress.stop.is_set, 100_000)
        try:
            yield db
        except sqlite3.Error as error:
            progress.check()
            if (
                getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT
            ):  # sqlite3 swallows a Ctrl-C in the handler
                raise KeyboardInterrupt from None
            raise
        db.set_progress_handler(None, 0)
        db.execute("COMMIT")  # closing the connection before this rolls everything back
