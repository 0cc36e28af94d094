"""Handing a file to the one GDAL driver that its suffix names.

Left to itself, GDAL picks a driver by a file's content, and some drivers take that content as orders: to read other
files, to call servers, or to write. So each format reaches GDAL in a way that no other driver can claim.
"""

import os
import re
from pathlib import Path

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import SILENT
from geomatch.core.worker import in_process
from geomatch.geometry.crs import check_no_file
from geomatch.io import database
from geomatch.io.layer import Layer
from geomatch.io.reading import Reading, Request
from geomatch.io.sidecars import link, sidecars
from geomatch.io.wholeness import check_whole

_JSON = (".geojson", ".json", ".topojson", ".geojsonl", ".geojsons", ".jsonl", ".ndjson")
_DATABASES = (".gpkg", ".sqlite", ".sqlite3", ".db")
# For each suffix, its drivers and its sidecars.
_OTHERS = {
    ".gml": (("GML",), (".xsd", ".gfs")),
    ".xml": (("GML",), (".xsd", ".gfs")),
    ".kml": (("LIBKML", "KML"), ()),
    ".kmz": (("LIBKML",), ()),
    ".gpx": (("GPX",), ()),
    ".dxf": (("DXF",), ()),
    ".tab": (("MapInfo File",), (".dat", ".dbf", ".map", ".id", ".ind")),
    ".mif": (("MapInfo File",), (".mid",)),
    ".gdb": (("OpenFileGDB",), ()),
}
# What GDAL and SpatiaLite add to SQL for reaching other files and servers.
_REACHES_OUT = re.compile(
    r"\b(?:virtual(?:ogr|shape|dbf|text|xl|geojson|postgres)|ogr_geocode\w*|ogr_datasource\w*|gdal_get_\w+)\b", re.I
)
_JOURNAL_MARK = bytes.fromhex("d9d505f920a163d7")


def read(path: Path, request: Request) -> Layer:
    """Read a vector file that is no shapefile."""
    suffix = path.suffix.lower()
    if suffix in _OTHERS:
        return _read_apart(path, request)
    with path.open("rb") as file:
        header = file.read(20)
    # GDAL's search for orders stops at a zero byte, which these two headers hold.
    if header.startswith(b"SQLite format 3\0"):
        return _read_database(path, request, in_wal_mode=header[18:19] == b"\2")
    if suffix == ".fgb" and header.startswith(b"fgb") and b"\0" in header[:12]:
        from geomatch.io import gdal

        return gdal.read_any(link(path, request.scratch / "layer.fgb"), path, request)
    if suffix in _JSON:
        from geomatch.io import geojson

        return geojson.read(path, request)
    if suffix in (*_DATABASES, ".fgb"):
        raise GeomatchError(f"{path.name} cannot be read: it is damaged, or is not what its name says.")
    raise GeomatchError(
        f"{path.name} is not in a format that geomatch opens, such as a shapefile, GeoPackage, GeoJSON or CSV."
    )


def _read_database(path: Path, request: Request, in_wal_mode: bool) -> Layer:
    from geomatch.io import gdal

    real = path.resolve()
    _check_journal(real)
    # In WAL mode even a reader makes a -wal and a -shm file. Where there is none, no one has the file open.
    at_rest = in_wal_mode and not any(Path(f"{real}-{log}").exists() for log in ("wal", "journal"))
    with database.connect(path, at_rest) as db:  # the first query plays back a killed save, which GDAL cannot
        db.text_factory = lambda text: text.decode(errors="replace")
        schema = " ".join(str(sql) for (sql,) in db.execute("SELECT sql FROM sqlite_master"))
        in_geopackage = database.has_table(db, "gpkg_contents")
        if in_geopackage and database.has_table(db, "gpkg_spatial_ref_sys"):
            in_use = "SELECT * FROM gpkg_spatial_ref_sys WHERE srs_id IN (SELECT srs_id FROM gpkg_contents)"
            for system in db.execute(in_use):
                check_no_file(" ".join(map(str, system)))  # GDAL would open a grid that it names
    if outside_reference := _REACHES_OUT.search(schema):
        raise _points_elsewhere(path, f"it uses {outside_reference[0]}")
    source = path
    if gdal.is_misread(path) or path.suffix.lower() not in _DATABASES:
        source = link(path, request.scratch / ("layer.gpkg" if in_geopackage else "layer.sqlite"))
    if not in_geopackage:
        return gdal.read_sqlite(source, path, request, at_rest)
    return gdal.read_geopackage(source, path, request, at_rest)


def _check_journal(path: Path) -> None:
    """A journal can end with the name of a super-journal, a file that SQLite deletes after playing it back."""
    journal = Path(f"{path}-journal")
    if journal.is_file():
        with journal.open("rb") as file:
            file.seek(max(journal.stat().st_size - len(_JOURNAL_MARK), 0))
            if file.read() == _JOURNAL_MARK:
                raise GeomatchError(
                    f"{path.name} is not opened, because playing {journal.name} back would delete another file. "
                    "If the journal is yours, open the file once in the program that left it."
                )


def _read_apart(path: Path, request: Request) -> Layer:
    """In a process that has no other driver. GDAL chooses its drivers once, so this one cannot be narrowed."""
    import pyogrio

    suffix = path.suffix.lower()
    drivers, others = _OTHERS[suffix]
    if suffix == ".tab" and re.search(rb"(?i)create\s+view|isseamless", path.read_bytes()):
        raise _points_elsewhere(path, "it is a view of other tables")
    source = link(path, request.scratch / f"layer{suffix}")
    for other, part in sidecars(path, others).items():
        if other != ".xsd" or not re.search(rb"(?i)<[^<>\s]*include\b", part.read_bytes()):
            link(part, source.with_suffix(other))
    skipped = [name for name in pyogrio.list_drivers() if name not in drivers]
    arguments = (source, path, request.reading, request.geometry, skipped)
    return in_process(_read_without, arguments, request.progress)


def _read_without(source: Path, path: Path, reading: Reading, geometry: bool, skipped: list[str]) -> Layer:
    os.environ.update(GDAL_SKIP=",".join(skipped), GML_DOWNLOAD_SCHEMA="NO", GML_DOWNLOAD_WFS_SCHEMA="NO")
    from geomatch.io import gdal

    if left := set(skipped) & gdal.driver_names():
        raise GeomatchError(f"{path.name} cannot be read safely: GDAL's {min(left)} driver cannot be turned off.")
    layer = gdal.read_any(source, path, Request(reading, geometry, source.parent, SILENT))
    check_whole(layer, source, path)
    return layer


def _points_elsewhere(path: Path, how: str) -> GeomatchError:
    return GeomatchError(
        f"{path.name} is not opened, because it reaches outside itself: {how}. Open the file that holds the data."
    )
