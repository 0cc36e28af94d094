"""Removing from a GeoPackage's bytes what has been deleted from its tables.

SQLite's `secure_delete` is not enough: it misses the copies that moving a row between pages has left, and all that was
deleted before it was turned on.
"""

import sqlite3
from contextlib import suppress
from pathlib import Path

from geomatch.core.errors import GeomatchError
from geomatch.io import database
from geomatch.io.layer import WORKSPACE_KEY


def may_hold_leftovers(db: sqlite3.Connection) -> bool:
    """Whether geomatch 0.1 or 0.2, which wiped nothing, has saved in the file, and no later version has."""
    if not database.has_table(db, "gpkg_metadata"):
        return False
    start = f'*"{WORKSPACE_KEY}">'
    query = "SELECT min(metadata GLOB ?) FROM main.gpkg_metadata WHERE metadata GLOB ?"
    return bool(db.execute(query, [start + '{"version": [12],*', start + "*"]).fetchone()[0])


def wipe(path: Path) -> list[str]:
    """Write the file anew from its live rows, all or nothing. Returns a note if that cannot be done now."""
    with suppress(GeomatchError), database.connect(path) as db:
        db.execute("PRAGMA secure_delete = ON")
        database.enlarge_cache(db)
        db.execute("VACUUM")
        is_busy = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        if not is_busy:
            return []
    return [
        f"{path.name} is saved, but another program is using it or the disk is full, so deleted values may still be in "
        "its bytes. To pass it on without them, save it as a new file."
    ]
