"""Opening any supported file as a layer."""

import re
from dataclasses import replace
from os import PathLike
from pathlib import Path

from geomatch.core.errors import GeomatchError
from geomatch.core.folders import expanded
from geomatch.core.names import find_name
from geomatch.core.progress import SILENT, Progress
from geomatch.geometry.crs import check_no_file
from geomatch.io import delimited, drivers, parquet, shapefile, spreadsheet
from geomatch.io.archives import gunzip, unpack_layer
from geomatch.io.layer import Layer, check_size
from geomatch.io.placing import placed
from geomatch.io.reading import Reading, Request
from geomatch.io.remarks import with_remarks
from geomatch.io.scratch import scratch_folder
from geomatch.io.widening import widened

_TEXT = (".csv", ".tsv", ".txt", ".tab", ".dat")
_SHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
_PARQUET = (".parquet", ".geoparquet")
# What GDAL makes of a GeoPackage's srs_id 0 and -1, and passes on to the files that it converts one to.
_UNDEFINED_CRS = re.compile(r'(?i)\w+\["(?:GCS_)?Undefined[ _](?:geographic|Cartesian)[ _]SRS"')


def read_layer(
    path: str | PathLike[str], reading: Reading | None = None, *, geometry: bool = True, progress: Progress = SILENT
) -> Layer:
    """Read one layer, from that file and its sidecars alone. What `reading` must settle raises `NeedsChoice`."""
    reading = reading or Reading()
    geometry = geometry or reading.widen is not None  # a place is known by its shape
    path = expanded(path)
    try:
        if not path.exists():
            raise GeomatchError(f"There is no file {path}.")
        if not path.is_file() and not (path.is_dir() and path.suffix.lower() == ".gdb"):
            raise GeomatchError(f"{path} is {'a folder' if path.is_dir() else 'no ordinary file'}. Choose a file.")
        if path.is_file() and not path.stat().st_size:
            raise GeomatchError(f"{path.name} is empty.")
        progress.update(0, f"Reading {path.name}")
        with scratch_folder() as scratch:
            request = Request(reading, geometry, scratch, progress)
            layer = _UNPACKING.get(path.suffix.lower(), _read)(path, request)
    except OSError as error:
        raise GeomatchError(f"{path.name} cannot be read: {error.strerror or error}.") from error
    check_size(path.name, len(layer))
    check_no_file(layer.crs or "")
    crs = None if _UNDEFINED_CRS.match(layer.crs or "") else layer.crs
    layer = with_remarks(replace(layer, path=path, reading=reading, crs=crs, declared_crs=layer.crs), reading.decimal)
    return widened(placed(layer, reading), reading) if geometry else layer


def is_table_of_cells(path: Path) -> bool:
    """Whether the file is delimited text or a spreadsheet, which has a header line."""
    return path.name.lower().removesuffix(".gz").endswith(_TEXT + _SHEETS)


def _read(path: Path, request: Request) -> Layer:
    suffix = path.suffix.lower()
    if suffix in shapefile.PARTS:
        if request.reading.layer:
            find_name(request.reading.layer, [path.stem], path.name, "layer")
        return shapefile.read(path, request)
    if suffix in _TEXT and not (suffix == ".tab" and "!table" in _start(path)):  # MapInfo also uses .tab
        return delimited.read(path, request.reading)
    if suffix in _SHEETS:
        return spreadsheet.read(path, request.reading, request.progress)
    if suffix in _PARQUET:
        return parquet.read(path)
    return drivers.read(path, request)


def _start(path: Path) -> str:
    with path.open("rb") as file:
        return file.read(16).decode("latin-1").lower()


def _read_zip(path: Path, request: Request) -> Layer:
    inner, layer_name = unpack_layer(
        path, request.reading.layer, request.scratch / "zip", request.progress.part(0, 0.3)
    )
    reading = replace(request.reading, layer=layer_name)
    layer = _read(inner, replace(request, reading=reading, progress=request.progress.part(0.3, 1)))
    return replace(layer, in_geopackage=False)


def _read_gzip(path: Path, request: Request) -> Layer:
    inner = gunzip(path, request.scratch / "gzip", request.progress.part(0, 0.3))
    return replace(_read(inner, replace(request, progress=request.progress.part(0.3, 1))), in_geopackage=False)


_UNPACKING = {".zip": _read_zip, ".gz": _read_gzip}
