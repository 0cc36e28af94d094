"""Saving a layer to a new or an existing GeoPackage, all or nothing."""

import re
import sqlite3
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from geomatch.core.errors import GeomatchError
from geomatch.core.names import free_name
from geomatch.core.progress import SILENT, Progress
from geomatch.io import copy_layer, database, files, qgis, wiping
from geomatch.io.aliases import write_aliases
from geomatch.io.files import NeedsConsent
from geomatch.io.layer import Layer
from geomatch.io.read import read_layer
from geomatch.io.reading import Reading
from geomatch.io.scratch import clear_abandoned, scratch_folder
from geomatch.io.staging import stage, stored_names

_ATTEMPTS = 5


class ProtectedLayer(GeomatchError):
    """That layer of the file is never written, but another can be added beside it."""


class Content(NamedTuple):
    """A layer as it is to be saved, and its QGIS styles."""

    layer: Layer
    styles: Sequence[qgis.QgisStyle]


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


def check_in_place(name: str, path: Path) -> None:
    """Refuse to update a layer that is a view."""
    with database.connect(path) as db:
        if database.is_view(db, name):
            raise ProtectedLayer(
                f"“{name}” in {path.name} is a view of other tables, so nothing can be saved in it. "
                "Use Save As, with another file or layer. Name a layer with `output_layer=`."
            )


def built_on(path: Path, name: str) -> list[str]:
    """What the file has built on the layer, and would lose with it, in words."""
    made = "SELECT type, name FROM sqlite_master WHERE type IN ('index', 'trigger') AND sql NOT NULL AND tbl_name = ?"
    with database.connect(path) as db:
        parts = db.execute(f"{made} COLLATE NOCASE", [name]).fetchall()
    return [f"the {kind} {part}" for kind, part in parts if not re.match("rtree_|trigger_.*_feature_count_", part)]


def ids_matter(path: Path, name: str) -> bool:
    """Whether the layer's feature ids are more than a count, or the file has a table that may refer to them."""
    with database.connect(path) as db:
        has_gaps = f"SELECT min(rowid) != 1 OR max(rowid) != count(*) FROM {database.quoted(name)}"
        tables = "SELECT 1 FROM gpkg_contents WHERE data_type = 'attributes' AND table_name NOT IN (?, 'layer_styles')"
        keys = 'SELECT 1 FROM sqlite_master, pragma_foreign_key_list(name) WHERE "table" = ? COLLATE NOCASE'
        is_related = db.execute(f"{tables} UNION {keys}", [name, name]).fetchone()
        return bool(is_related or db.execute(has_gaps).fetchone()[0])


def save(
    layer: Layer,
    path: str | PathLike[str],
    styles: Sequence[qgis.QgisStyle] = (),
    *,
    overwrite: bool = False,
    progress: Progress = SILENT,
) -> list[str]:
    """Write the layer to a new file, or add it to one, under its `layer_name`. Returns notes on what stays behind."""
    path = check_destination(path, layer.name, overwrite)
    layer = replace(layer, name=layer_name(layer.name))
    with _staging_for(path) as staged:
        progress.update(0, f"Saving {path.name}")
        names = stored_names(layer.table.column_names)
        aliases = {names[name]: label for name, label in layer.labels.items()}
        stage(layer, staged, names, database.format_version(path), progress.part(0, 0.9))
        if not path.exists():
            with database.connect(staged) as db:
                db.execute("PRAGMA synchronous = OFF")
                write_aliases(db, layer.name, aliases)
                qgis.write_styles(db, layer.name, styles)
            progress.update(0.95)
            files.publish(staged, path)
            return []
        with _transaction(path, staged, progress) as db:
            _check_free(db, path, layer.name, overwrite)
            replaced = database.columns(db, layer.name)
            must_wipe = bool(replaced) or wiping.may_hold_leftovers(db)
            copy_layer.replace_layer(db, layer.name)
            write_aliases(db, layer.name, aliases)
            qgis.write_styles(db, layer.name, styles)
            notes = _styles_left(db, layer.name, replaced.keys() - names.values())
    return notes + (wiping.wipe(path) if must_wipe else [])


def update(
    path: Path, reading: Reading, geometry: bool, revise: Callable[[Layer], Content | None], progress: Progress = SILENT
) -> list[str] | None:
    """Change the columns of the layer that `reading` names, and write nothing else of it. Returns notes.

    `revise` gets the layer as the file has it now, with or without its `geometry`, and says what it is to be. Where it
    says None, or the layer is gone, nothing is written and None is returned.
    """
    name = str(reading.layer)
    check_in_place(name, path)
    for _ in range(_ATTEMPTS):
        with _staging_for(path) as staged:
            before = database.stamp(path)
            with database.connect(path) as db:
                if not database.has_table(db, name):
                    return None
            current = read_layer(path, reading, geometry=geometry, progress=progress.part(0, 0.4))
            content = revise(current)
            if content is None:
                return None
            layer, styles = content
            old = current.table
            new = layer.table
            reserved = (current.fid_name, current.geometry_name)
            in_file = stored_names(old.column_names, reserved)
            names = stored_names(new.column_names, reserved)
            changed = [column for column in names if column not in in_file or not old[column].equals(new[column])]
            dropped = [stored for column, stored in in_file.items() if column not in names]
            deletes = bool(dropped) or any(column in in_file for column in changed)
            progress.update(0.4, f"Saving {path.name}")
            changes = replace(layer, table=new.select(changed), geometry=None, fids=current.fids)
            labels = layer.labels
            old_labels = current.labels
            # A column that changes its type is made anew, and so needs its alias again.
            relabelled = {*changed, *(column for column in names if labels.get(column) != old_labels.get(column))}
            stage(changes, staged, names, database.format_version(path), progress.part(0.4, 0.8))
            with _transaction(path, staged, progress) as db:
                if database.stamp(path) != before:
                    continue
                must_wipe = deletes or wiping.may_hold_leftovers(db)
                copy_layer.update_layer(db, name, current.fid_name, dropped)
                write_aliases(db, name, {names[column]: labels.get(column) for column in sorted(relabelled)})
                qgis.write_styles(db, name, styles)
                notes = _styles_left(db, name, dropped)
        return notes + (wiping.wipe(path) if must_wipe else [])
    raise GeomatchError(f"Another program keeps writing to {path.name}, so nothing was saved. Save again.")


def has_same_rows(opened: Layer, current: Layer) -> bool:
    """Whether a layer that was read again still has the same rows and shapes."""
    if current.fids is None or opened.fids is None or not np.array_equal(current.fids, opened.fids):
        return False
    return opened.geometry is None or bool(opened.geometry == current.geometry)


def _styles_left(db: sqlite3.Connection, name: str, deleted: Collection[str]) -> list[str]:
    """geomatch's own styles go with their columns, but it deletes no one else's."""
    return [
        f"The QGIS style “{style}” still lists the values of a column that is gone. It was made or edited in another "
        "program, so it is kept. Delete it there to remove them."
        for style in qgis.styles_by(db, name, deleted)
    ]


@contextmanager
def _staging_for(path: Path) -> Iterator[Path]:
    clear_abandoned(path.parent)
    with files.writing(path), scratch_folder() as scratch:
        yield scratch / "staged.gpkg"


def _check_free(db: sqlite3.Connection, path: Path, name: str, overwrite: bool) -> None:
    if database.has_table(db, name) and not overwrite:
        raise NeedsConsent(f"{path.name} already has a layer “{name}”.")


@contextmanager
def _transaction(path: Path, staged: Path, progress: Progress) -> Iterator[sqlite3.Connection]:
    with database.connect(path) as db:
        db.execute("ATTACH ? AS staged", [str(staged)])
        db.execute("PRAGMA staged.journal_mode = OFF")
        db.execute("PRAGMA foreign_keys = OFF")  # where they are on, replacing a layer deletes rows that refer to it
        db.execute("PRAGMA main.secure_delete = ON")
        database.enlarge_cache(db)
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
