"""Copying a staged layer, attached as `staged`, into an existing GeoPackage, inside the caller's transaction."""

import re
import sqlite3
import struct
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from geomatch.core.errors import GeomatchError
from geomatch.io.database import columns, has_table, quoted

_ABOUT_LAYERS = ("gpkg_contents", "gpkg_geometry_columns", "gpkg_ogr_contents", "gpkg_data_columns", "gpkg_extensions")
_SYNONYMS = {"INT": "INTEGER", "DOUBLE": "REAL"}
_GDAL_METADATA = "md_standard_uri = 'http://gdal.org' AND mime_type = 'text/xml'"


def replace_layer(db: sqlite3.Connection, name: str) -> None:
    """Put the staged layer, with its index and metadata, in the place of any of this name."""
    _drop_layer(db, name)
    geometry, staged_srs = db.execute("SELECT column_name, srs_id FROM staged.gpkg_geometry_columns").fetchone() or (
        None,
        None,
    )
    srs = None if staged_srs is None else _adopt_srs(db, staged_srs)
    _create(db, name)
    values = "*"
    if srs != staged_srs:  # every geometry's header repeats the id
        db.create_function("with_srs", 1, lambda g: g and g[:4] + struct.pack("<i" if g[3] & 1 else ">i", srs) + g[8:])
        values = ", ".join(f"with_srs({quoted(c)})" if c == geometry else quoted(c) for c in columns(db, name))
    db.execute(f"INSERT INTO main.{quoted(name)} SELECT {values} FROM staged.{quoted(name)}")
    rtree = f"rtree_{name}_{geometry}"
    if has_table(db, rtree, "staged"):
        _copy_index(db, rtree)
    taken = "identifier IN (SELECT identifier FROM main.gpkg_contents)"
    db.execute(f"UPDATE staged.gpkg_contents SET identifier = NULL WHERE {taken}")
    for table in _ABOUT_LAYERS:
        _copy_rows(db, table, "table_name = ?", name)
    for table in ("gpkg_contents", "gpkg_geometry_columns") if srs != staged_srs else ():
        db.execute(f"UPDATE main.{table} SET srs_id = ? WHERE table_name = ?", [srs, name])
    triggers = "SELECT sql FROM staged.sqlite_master WHERE type = 'trigger' AND tbl_name = ?"
    for (sql,) in db.execute(triggers, [name]).fetchall():
        db.execute(sql)
    if has_table(db, "gpkg_data_columns", "staged"):
        _adopt_extension(db, "gpkg_schema", ("gpkg_data_columns", "gpkg_data_column_constraints"))
    _replace_metadata(db, name)


def update_layer(db: sqlite3.Connection, name: str, fid: str, dropped: Collection[str]) -> None:
    """Write only the staged columns, so that the layer keeps its indexes, constraints, triggers and relations."""
    table = quoted(name)
    (staged_fid, _), *written = columns(db, name, "staged").items()
    present = columns(db, name)
    dropped = [column for column in dropped if column in present]
    retyped = [column for column, kind in written if column in present and not _holds(db, name, column, kind)]
    indexes = _drop_indexes(db, name, [*dropped, *retyped])
    for column in [*dropped, *retyped]:
        _drop_column(db, name, column)
        del present[column]
    for column, kind in written:
        if column not in present:
            db.execute(f"ALTER TABLE main.{table} ADD COLUMN {quoted(column)} {kind}")
    if written:
        names = ", ".join(quoted(column) for column, _ in written)
        same_row = f"source.{quoted(staged_fid)} = target.{quoted(fid)}"
        with _without_triggers(db, name):
            db.execute(
                f"UPDATE main.{table} AS target SET ({names}) = "
                f"(SELECT {names} FROM staged.{table} AS source WHERE {same_row})"
            )
    for sql, indexed in indexes.items():
        if indexed.isdisjoint(dropped):
            db.execute(sql)
    now = "strftime('%Y-%m-%dT%H:%M:%fZ', 'now')"
    with _without_triggers(db, "gpkg_contents"):
        db.execute(f"UPDATE main.gpkg_contents SET last_change = {now} WHERE table_name = ?", [name])
    _replace_metadata(db, name)


def _holds(db: sqlite3.Connection, name: str, column: str, kind: str) -> bool:
    """Whether the file's column takes the staged values, of the type `kind`, as it is declared."""
    declared = columns(db, name)[column].upper()
    if kind == "TEXT" and (width := re.fullmatch(r"TEXT\((\d+)\)", declared)):
        longer = f"SELECT 1 FROM staged.{quoted(name)} WHERE length({quoted(column)}) > ?"
        return db.execute(longer, [int(width[1])]).fetchone() is None
    return _SYNONYMS.get(declared, declared) == kind


def _drop_indexes(db: sqlite3.Connection, name: str, leaving: Collection[str]) -> dict[str, set[str]]:
    """Drop the indexes on these columns. Returns the SQL and the columns of each."""
    query = "SELECT name, sql FROM main.sqlite_master WHERE type = 'index' AND sql NOT NULL AND tbl_name = ?"
    indexes = {}
    for index, sql in db.execute(f"{query} COLLATE NOCASE", [name]).fetchall():
        indexed = {column for (column,) in db.execute("SELECT name FROM pragma_index_info(?, 'main')", [index])}
        if not indexed.isdisjoint(leaving):
            db.execute(f"DROP INDEX main.{quoted(index)}")
            indexes[sql] = indexed
    return indexes


def _drop_column(db: sqlite3.Connection, name: str, column: str) -> None:
    try:
        db.execute(f"ALTER TABLE main.{quoted(name)} DROP COLUMN {quoted(column)}")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
            raise
        raise GeomatchError(
            f"The column {column} cannot be deleted from “{name}”, or change its type, because the file depends on it "
            f"({error}). Nothing was saved. Keep the column, or save under another name."
        ) from error
    if has_table(db, "gpkg_data_columns"):
        db.execute("DELETE FROM main.gpkg_data_columns WHERE table_name = ? AND column_name = ?", [name, column])


@contextmanager
def _without_triggers(db: sqlite3.Connection, table: str) -> Iterator[None]:
    """A user's trigger would take a new column for an edit of every row. After a failure, the rollback restores it."""
    query = "SELECT name, sql FROM main.sqlite_master WHERE type = 'trigger' AND tbl_name = ? COLLATE NOCASE"
    triggers = db.execute(f"{query} ORDER BY rowid", [table]).fetchall()
    for name, _ in triggers:
        db.execute(f"DROP TRIGGER main.{quoted(name)}")
    yield
    for _, sql in triggers:
        db.execute(sql)


def _copy_index(db: sqlite3.Connection, rtree: str) -> None:
    """Copying the R-tree's nodes is faster than inserting its boxes, but Apple's SQLite forbids it."""
    _create(db, rtree)
    try:
        for part in (quoted(f"{rtree}_{suffix}") for suffix in ("node", "rowid", "parent")):
            db.execute(f"INSERT OR REPLACE INTO main.{part} SELECT * FROM staged.{part}")
    except sqlite3.OperationalError as error:
        if "may not be modified" not in str(error):
            raise
        db.execute(f"INSERT INTO main.{quoted(rtree)} SELECT * FROM staged.{quoted(rtree)}")


def _drop_layer(db: sqlite3.Connection, name: str) -> None:
    object_type = db.execute("SELECT type FROM main.sqlite_master WHERE name = ? COLLATE NOCASE", [name]).fetchone()
    if object_type is None:
        return
    kind = db.execute("SELECT data_type FROM main.gpkg_contents WHERE table_name = ? COLLATE NOCASE", [name]).fetchone()
    if object_type != ("table",) or kind not in (("features",), ("attributes",)):
        raise GeomatchError(f"“{name}” in that file is not a plain vector layer, so it cannot be replaced.")
    this = "table_name = ? COLLATE NOCASE"
    if has_table(db, "gpkg_geometry_columns"):
        for (column,) in db.execute(
            f"SELECT column_name FROM main.gpkg_geometry_columns WHERE {this}", [name]
        ).fetchall():
            db.execute(f"DROP TABLE IF EXISTS main.{quoted(f'rtree_{name}_{column}')}")
    db.execute(f"DROP TABLE main.{quoted(name)}")
    _drop_metadata(db, name, "1")
    for table in reversed(_ABOUT_LAYERS):
        if has_table(db, table):
            db.execute(f"DELETE FROM main.{table} WHERE {this}", [name])


def _create(db: sqlite3.Connection, table: str) -> None:
    if not has_table(db, table):
        db.execute(db.execute("SELECT sql FROM staged.sqlite_master WHERE name = ?", [table]).fetchone()[0])


def _copy_rows(db: sqlite3.Connection, table: str, where: str, value: object) -> None:
    if has_table(db, table, "staged"):
        _create(db, table)
        names = ", ".join(quoted(column) for column in columns(db, table, "staged") if column in columns(db, table))
        db.execute(f"INSERT INTO main.{table} ({names}) SELECT {names} FROM staged.{table} WHERE {where}", [value])


def _adopt_srs(db: sqlite3.Connection, srs: int) -> int:
    """The id of the staged CRS in the destination. Custom ones get the same ids in every file, so they can clash."""
    query = "SELECT srs_id, upper(organization), organization_coordsys_id, definition FROM {}.gpkg_spatial_ref_sys"
    wanted = db.execute(query.format("staged") + " WHERE srs_id = ?", [srs]).fetchone()
    known = db.execute(query.format("main")).fetchall()
    wkt2 = "definition_12_063"
    for row in sorted(known, key=lambda row: row[0] != srs):
        by_code = wanted[1] != "NONE" and row[1:3] == wanted[1:3]
        if by_code or (row[3] == wanted[3] != "undefined") or (srs <= 0 and row[0] == srs):
            return int(row[0])
    free = srs if all(row[0] != srs for row in known) else max(100_000, *(row[0] + 1 for row in known))
    there, here = (wkt2 in columns(db, "gpkg_spatial_ref_sys", schema) for schema in ("staged", "main"))
    if there and not here:
        _adopt_wkt2(db)
    elif here and not there:
        db.execute(f"ALTER TABLE staged.gpkg_spatial_ref_sys ADD COLUMN {wkt2} TEXT DEFAULT 'undefined'")
    db.execute("DELETE FROM staged.gpkg_spatial_ref_sys WHERE srs_id != ?", [srs])
    db.execute("UPDATE staged.gpkg_spatial_ref_sys SET srs_id = ?", [free])
    _copy_rows(db, "gpkg_spatial_ref_sys", "srs_id = ?", free)
    return free


def _adopt_wkt2(db: sqlite3.Connection) -> None:
    """Make the table of CRSs anew. Its column for WKT 2 allows neither null nor a default, so it cannot be added."""
    table = "gpkg_spatial_ref_sys"
    before = columns(db, table)
    names = ", ".join(map(quoted, before))
    rows = db.execute(f"SELECT {names}, srs_id FROM main.{table}").fetchall()
    with _without_triggers(db, table):
        db.execute(f"DROP TABLE main.{table}")
        _create(db, table)
        for column, kind in before.items():
            if column not in columns(db, table):
                db.execute(f"ALTER TABLE main.{table} ADD COLUMN {quoted(column)} {kind}")
        wkt2 = (
            f"coalesce((SELECT definition_12_063 FROM staged.{table} WHERE srs_id = ? AND srs_id = 4326), 'undefined')"
        )
        values = "?, " * len(before) + wkt2
        db.executemany(f"INSERT INTO main.{table} ({names}, definition_12_063) VALUES ({values})", rows)
    _copy_rows(db, "gpkg_extensions", "table_name = ?", table)


def _adopt_extension(db: sqlite3.Connection, extension: str, tables: Collection[str]) -> None:
    for table in ("gpkg_extensions", *tables):
        if has_table(db, table, "staged"):
            _create(db, table)
    if not db.execute("SELECT 1 FROM main.gpkg_extensions WHERE extension_name = ?", [extension]).fetchone():
        _copy_rows(db, "gpkg_extensions", "extension_name = ?", extension)


def _drop_metadata(db: sqlite3.Connection, name: str, kind: str) -> None:
    if not has_table(db, "gpkg_metadata_reference"):
        return
    ours = f"table_name = ? COLLATE NOCASE AND md_file_id IN (SELECT id FROM main.gpkg_metadata WHERE {kind})"
    ids = db.execute(f"SELECT md_file_id FROM main.gpkg_metadata_reference WHERE {ours}", [name]).fetchall()
    db.execute(f"DELETE FROM main.gpkg_metadata_reference WHERE {ours}", [name])
    unused = "id NOT IN (SELECT md_file_id FROM main.gpkg_metadata_reference)"
    db.executemany(f"DELETE FROM main.gpkg_metadata WHERE id = ? AND {unused}", ids)


def _keep_other_domains(db: sqlite3.Connection, name: str) -> None:
    """pyogrio reads only the default domain of GDAL's record."""
    of_layer = "id IN (SELECT md_file_id FROM main.gpkg_metadata_reference WHERE table_name = ?)"
    for (old,) in db.execute(
        f"SELECT metadata FROM main.gpkg_metadata WHERE {_GDAL_METADATA} AND {of_layer}", [name]
    ).fetchall():
        others = re.findall(r"<Metadata domain=[^>]*[^/]>.*?</Metadata>", old, re.S)
        end = "</GDALMultiDomainMetadata>"
        db.execute("UPDATE staged.gpkg_metadata SET metadata = replace(metadata, ?, ?)", [end, "".join(others) + end])


def _replace_metadata(db: sqlite3.Connection, name: str) -> None:
    """Only GDAL's own record, which holds the workspace. QGIS and others keep theirs in other rows."""
    if not has_table(db, "gpkg_metadata", "staged"):
        return
    _adopt_extension(db, "gpkg_metadata", ("gpkg_metadata", "gpkg_metadata_reference"))
    _keep_other_domains(db, name)
    _drop_metadata(db, name, _GDAL_METADATA)
    first = db.execute("SELECT coalesce(max(id), 0) FROM main.gpkg_metadata").fetchone()[0]
    db.execute("UPDATE staged.gpkg_metadata SET id = id + ?", [first])
    db.execute("UPDATE staged.gpkg_metadata_reference SET md_file_id = md_file_id + ?", [first])
    _copy_rows(db, "gpkg_metadata", "id > ?", first)
    _copy_rows(db, "gpkg_metadata_reference", "table_name = ?", name)
