"""Saving a layer to a new or an existing GeoPackage, all or nothing."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path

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


def layer_name(name: str) -> str:
    """The format reserves some names, and GDAL refuses one that starts with punctuation."""
    return f"layer_{name}" if re.match(r"(?i)gpkg|rtree_|sqlite_|layer_styles$|\W|$", name) else name


def is_source(layer: Layer, path: Path) -> bool:
    return layer.in_geopackage and layer.path is not None and files.same_file(layer.path, path)


def free_layer_name(path: Path, name: str) -> str:
    with database.connect(path) as db:
        return free_name(layer_name(name), [row[0] for row in db.execute("SELECT name FROM sqlite_master")])


def check_destination(path: str | PathLike[str], name: str, overwrite: bool) -> Path:
    """Raise what saving this layer there would, as far as can be told beforehand."""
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


def save(
    layer: Layer,
    path: str | PathLike[str],
    styles: Sequence[qgis.Style] = (),
    *,
    overwrite: bool = False,
    opened: Layer | None = None,
    progress: Progress = SILENT,
) -> str:
    """Returns the layer's name in the file.

    `opened` is the layer as it was read. Where the file still holds just that, only the changes are written.
    """
    path = files.destination(path)
    names = stored_names(layer.table.column_names)
    with files.writing(path), scratch_folder() as scratch:
        staged = scratch / "staged.gpkg"
        clear_abandoned(path.parent)
        if opened is not None and is_source(opened, path) and database.is_geopackage(path):
            if _update(layer, opened, path, staged, styles, progress):
                return layer.name
            if not overwrite:
                raise NeedsConsent(f"Another program has changed the layer “{layer.name}” in {path.name}.")
        check_destination(path, layer.name, overwrite)
        layer = replace(layer, name=layer_name(layer.name))
        progress.update(0, f"Saving {path.name}")
        stage(layer, staged, names, progress.part(0, 0.9))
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


def _check_free(db: sqlite3.Connection, path: Path, name: str, overwrite: bool) -> None:
    if database.has_table(db, name) and not overwrite:
        raise NeedsConsent(f"{path.name} already has a layer “{name}”.")


def _update(
    layer: Layer, opened: Layer, path: Path, staged: Path, styles: Sequence[qgis.Style], progress: Progress
) -> bool:
    """False if the file no longer holds the layer as it was opened."""
    with database.connect(path) as db:
        if not database.has_table(db, opened.name):
            return False
        stored = [c for c in database.columns(db, opened.name) if c not in (opened.fid_name, opened.geometry_name)]
    before = database.stamp(path)
    document = read_layer(path, opened.name, geometry=opened.geometry is not None, progress=progress.part(0, 0.4))
    if not _same(document, opened):
        return False
    old, new = opened.table, layer.table
    changed = [c for c in new.column_names if c not in old.column_names or not old[c].equals(new[c])]
    dropped = [c for c in old.column_names if c not in new.column_names and c in stored]
    progress.update(0.4, f"Saving {path.name}")
    changes = replace(layer, table=new.select(changed), geometry=None, fids=opened.fids)
    stage(changes, staged, stored_names(new.column_names), progress.part(0.4, 0.8))
    with _transaction(path, staged, progress) as db:
        if database.stamp(path) != before:
            raise GeomatchError(f"Another program wrote to {path.name} just now, so nothing was saved. Save again.")
        transplant.update_layer(db, opened.name, opened.fid_name, dropped)
        qgis.write_styles(db, opened.name, styles)
    return True


def _same(a: Layer, b: Layer) -> bool:
    geometry = a.geometry is b.geometry or (None not in (a.geometry, b.geometry) and a.geometry == b.geometry)
    ids = a.fids is not None and b.fids is not None and np.array_equal(a.fids, b.fids)
    return geometry and ids and a.table.equals(b.table) and (a.crs, a.metadata) == (b.crs, b.metadata)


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
