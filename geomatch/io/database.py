"""A GeoPackage as the SQLite database that it is."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath

from geomatch.core.errors import GeomatchError

LOCK_WAIT_SECONDS = 2.0


def quoted(name: str) -> str:
    """A name as an identifier of SQL."""
    return '"' + name.replace('"', '""') + '"'


def uri(path: PurePath) -> str:
    """The path as SQLite takes it. It allows no host, so a network drive's server goes into the path."""
    address = path.as_uri()
    return address if address.startswith("file:///") else address.replace("file://", "file:////", 1)


@contextmanager
def connect(path: Path, at_rest: bool = False) -> Iterator[sqlite3.Connection]:
    """Never creates the file. Nothing else in the process may open it meanwhile: closing it would drop the locks.

    A file that is `at_rest` is only read, with no lock and no file made beside it.
    """
    address = f"{uri(path)}?{'immutable=1' if at_rest else 'mode=rw'}"
    try:
        db = sqlite3.connect(address, LOCK_WAIT_SECONDS, uri=True, isolation_level=None, check_same_thread=False)
        with closing(db):
            yield db
    except sqlite3.Error as error:
        cause = f"cannot be used: {error}"
        # Windows deletes no journal that another program keeps open.
        if "locked" in str(error) or getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_IOERR_DELETE:
            cause = "is locked by another program. Finish editing it there, and try again"
        elif "readonly" in str(error) or "unable to open" in str(error):
            cause = "or its folder is read-only"
        raise GeomatchError(f"{path.name} {cause}. It is unchanged.") from error


def enlarge_cache(db: sqlite3.Connection) -> None:
    """For writing much. Each time that the cache spills, the journal is synced."""
    db.execute("PRAGMA main.cache_size = -200000")  # KiB


def is_geopackage(path: Path) -> bool:
    """Whether the file's content is a GeoPackage, whatever its name."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.read(72)
    if header[:16] != b"SQLite format 3\0":
        return False
    if header[68:70] == b"GP" and not Path(f"{path}-journal").exists():
        return True
    with connect(path) as db:  # the first query plays back the journal of a killed save, which GDAL cannot
        return has_table(db, "gpkg_contents")


def has_table(db: sqlite3.Connection, name: str, schema: str = "main") -> bool:
    """Whether a table, a view or an index has that name, in any letter case."""
    query = f"SELECT 1 FROM {schema}.sqlite_master WHERE name = ? COLLATE NOCASE"
    return db.execute(query, [name]).fetchone() is not None


def is_view(db: sqlite3.Connection, name: str) -> bool:
    """Whether the layer is a stored query, which has no rows of its own."""
    query = "SELECT 1 FROM main.sqlite_master WHERE name = ? COLLATE NOCASE AND type = 'view'"
    return db.execute(query, [name]).fetchone() is not None


def sources(path: Path, layer: str) -> set[str]:
    """The layer and, if it is a view, all the tables and views that its query names, directly or not."""
    with connect(path) as db:
        queries = dict(db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'view'"))
        names = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")]
    reached = [layer]
    for view in reached:
        for name in names:
            if name not in reached and re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", queries.get(view, "")):
                reached.append(name)
    return set(reached)


def columns(db: sqlite3.Connection, table: str, schema: str = "main") -> dict[str, str]:
    """Names and declared types."""
    return dict(db.execute("SELECT name, type FROM pragma_table_info(?, ?)", [table, schema]))


def count_rows(path: Path, table: str) -> int:
    """The rows that a table really has."""
    with connect(path) as db:
        return int(db.execute(f"SELECT count(*) FROM {quoted(table)}").fetchone()[0])


def format_version(path: Path) -> str:
    """The version for a layer that goes into this file. 1.4 has other triggers, and QGIS 3.22 warns of it."""
    if not path.exists():
        return "1.3"
    with connect(path) as db:
        return "1.4" if db.execute("PRAGMA user_version").fetchone()[0] >= 10400 else "1.3"


def stamp(path: Path) -> list[tuple[int, int]]:
    """Changes with any commit to the file."""
    stats = [file.stat() for file in (path, Path(f"{path}-wal")) if file.exists()]
    return [(stat.st_size, stat.st_mtime_ns) for stat in stats if stat.st_size]
