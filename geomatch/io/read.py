"""Opening any supported file as a layer."""

import tempfile
from dataclasses import replace
from os import PathLike
from pathlib import Path

from geomatch.errors import GeomatchError
from geomatch.io import delimited, gdal, parquet, shapefile, spreadsheet
from geomatch.io.archives import unpack_layer
from geomatch.io.layer import Layer
from geomatch.io.reading import Reading
from geomatch.names import find_name
from geomatch.progress import SILENT, Progress

_TEXT = (".csv", ".tsv", ".txt", ".tab")
_SHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
_PARQUET = (".parquet", ".geoparquet")


def read_layer(
    path: str | PathLike[str],
    reading: Reading | str | None = None,
    encoding: str | None = None,
    *,
    geometry: bool = True,
    progress: Progress = SILENT,
) -> Layer:
    """Read one layer. A file with several raises `SeveralLayers` unless one is named."""
    reading = reading if isinstance(reading, Reading) else Reading(reading, encoding)
    path = Path(path).expanduser().absolute()
    try:
        if not path.exists():
            raise GeomatchError(f"There is no file {path}.")
        if path.is_file() and not path.stat().st_size:
            raise GeomatchError(f"{path.name} is empty.")
        progress.update(0, f"Reading {path.name}")
        with tempfile.TemporaryDirectory(prefix="geomatch-") as scratch:
            request = gdal.Request(reading.layer, reading.encoding, geometry, Path(scratch), progress)
            found = _read_zip(path, request) if path.suffix.lower() == ".zip" else _read(path, request)
    except OSError as error:
        raise GeomatchError(f"{path.name} cannot be read: {error.strerror or error}.") from error
    return replace(found, path=path)


def _read(path: Path, request: gdal.Request) -> Layer:
    suffix = path.suffix.lower()
    if suffix in shapefile.PARTS:
        if request.layer:
            find_name(request.layer, [path.stem], path.name, "layer")
        return shapefile.read(path, request)
    if suffix in _TEXT and not (suffix == ".tab" and "!table" in _start(path)):  # MapInfo also uses .tab
        return delimited.read(path, request.encoding)
    if suffix in _SHEETS:
        return spreadsheet.read(path, request.layer, request.progress)
    if suffix in _PARQUET:
        return parquet.read(path)
    return gdal.read_any(path, request)


def _start(path: Path) -> str:
    with path.open("rb") as file:
        return file.read(16).decode("latin-1").lower()


def _read_zip(path: Path, request: gdal.Request) -> Layer:
    inner, layer = unpack_layer(path, request.layer, request.scratch / "zip", request.progress.part(0, 0.3))
    found = _read(inner, replace(request, layer=layer, progress=request.progress.part(0.3, 1)))
    return replace(found, in_geopackage=False)
