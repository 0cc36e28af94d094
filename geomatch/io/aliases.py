"""Columns' labels in a GeoPackage, where they are the aliases that QGIS and ArcGIS show."""

import sqlite3
from collections.abc import Mapping

from geomatch.io.database import has_table

_TABLES = {
    "gpkg_extensions": """
        table_name TEXT, column_name TEXT, extension_name TEXT NOT NULL, definition TEXT NOT NULL, scope TEXT NOT NULL,
        CONSTRAINT ge_tce UNIQUE (table_name, column_name, extension_name)""",
    "gpkg_data_columns": """
        table_name TEXT NOT NULL, column_name TEXT NOT NULL, name TEXT, title TEXT, description TEXT, mime_type TEXT,
        constraint_name TEXT,
        CONSTRAINT pk_gdc PRIMARY KEY (table_name, column_name), CONSTRAINT gdc_tn UNIQUE (table_name, name)""",
    "gpkg_data_column_constraints": """
        constraint_name TEXT NOT NULL, constraint_type TEXT NOT NULL, value TEXT, min NUMERIC, min_is_inclusive BOOLEAN,
        max NUMERIC, max_is_inclusive BOOLEAN, description TEXT,
        CONSTRAINT gdcc_ntv UNIQUE (constraint_name, constraint_type, value)""",
}
_SCHEMA_EXTENSION = "http://www.geopackage.org/spec/#extension_schema"


def write_aliases(db: sqlite3.Connection, layer: str, aliases: Mapping[str, str | None]) -> None:
    """Set these columns' aliases, or with None remove them. Their descriptions and constraints stay.

    A file from before version 1.3 allows an alias in only one of its layers, so there it may be left out.
    """
    if any(aliases.values()):
        _add_schema_extension(db)
    if not has_table(db, "gpkg_data_columns"):
        return
    this_column = "table_name = ? AND column_name = ?"
    rows = [(alias, layer, column) for column, alias in aliases.items() if alias]
    # All are cleared first, since two columns may have exchanged their aliases.
    db.executemany(f"UPDATE main.gpkg_data_columns SET name = NULL WHERE {this_column}", [(layer, c) for c in aliases])
    db.executemany("INSERT OR IGNORE INTO main.gpkg_data_columns (name, table_name, column_name) VALUES (?,?,?)", rows)
    db.executemany(f"UPDATE OR IGNORE main.gpkg_data_columns SET name = ? WHERE {this_column}", rows)


def _add_schema_extension(db: sqlite3.Connection) -> None:
    for table, columns in _TABLES.items():
        db.execute(f"CREATE TABLE IF NOT EXISTS main.{table} ({columns})")
    for table in ("gpkg_data_columns", "gpkg_data_column_constraints"):
        db.execute(
            "INSERT INTO main.gpkg_extensions (table_name, extension_name, definition, scope) "
            "SELECT ?1, 'gpkg_schema', ?2, 'read-write' "
            "WHERE NOT EXISTS (SELECT 1 FROM main.gpkg_extensions WHERE table_name = ?1)",
            [table, _SCHEMA_EXTENSION],
        )
