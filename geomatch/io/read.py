"""Opening any supported file as a layer."""

import tempfile
import zipfile
import zlib
from dataclasses import replace
from os import PathLike
from pathlib import Path, PurePosixPath

from geomatch import limits
from geomatch.errors import GeomatchError
from geomatch.io import delimited, gdal, parquet, shapefile, spreadsheet
from geomatch.io.layer import Layer, SeveralLayers
from geomatch.names import find_name
from geomatch.progress import SILENT, Progress

_TEXT = (".csv", ".tsv", ".txt", ".tab")
_SHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
_PARQUET = (".parquet", ".geoparquet")
_MAPS = (".shp", ".gpkg", ".geojson", ".json", ".fgb", ".gml", ".kml", ".tab", ".mif", ".gdb", *_PARQUET)


def read_layer(
    path: str | PathLike[str],
    layer: str | None = None,
    encoding: str | None = None,
    *,
    geometry: bool = True,
    progress: Progress = SILENT,
) -> Layer:
    """Read one layer. A file with several raises `SeveralLayers` unless one is named."""
    path = Path(path).expanduser().absolute()
    try:
        if not path.exists():
            raise GeomatchError(f"There is no file {path}.")
        if path.is_file() and not path.stat().st_size:
            raise GeomatchError(f"{path.name} is empty.")
        progress.update(0, f"Reading {path.name}")
        with tempfile.TemporaryDirectory(prefix="geomatch-") as scratch:
            request = gdal.Request(layer, encoding, geometry, Path(scratch), progress)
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
        return spreadsheet.read(path, request.layer)
    if suffix in _PARQUET:
        return parquet.read(path)
    return gdal.read_any(path, request)


def _start(path: Path) -> str:
    with path.open("rb") as file:
        return file.read(16).decode("latin-1").lower()


def _read_zip(path: Path, request: gdal.Request) -> Layer:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [m for m in archive.infolist() if not m.is_dir() and not _hidden(m.filename)]
            size = sum(member.file_size for member in members)
            if size > limits.MAX_UNZIPPED_BYTES:
                most = limits.MAX_UNZIPPED_BYTES >> 30
                raise GeomatchError(f"{path.name} unpacks to {size / 2**30:,.0f} GiB; the limit is {most} GiB.")
            chosen, layer = _choose(path, [_dataset(m.filename) for m in members], request.layer)
            stem = str(chosen.with_suffix("")).lower() + "."
            wanted = [member for member in members if member.filename.lower().startswith(stem)]
            for i, member in enumerate(wanted):
                request.progress.update(0.3 * i / len(wanted))
                unpacked = Path(archive.extract(member, request.scratch / "zip"))
                if _dataset(member.filename) == chosen:
                    inner = unpacked.parent if chosen.suffix.lower() == ".gdb" else unpacked
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise GeomatchError(f"{path.name} cannot be unzipped: {error}.") from error
    found = _read(inner, replace(request, layer=layer, progress=request.progress.part(0.3, 1)))
    return replace(found, in_geopackage=False)


def _hidden(name: str) -> bool:
    return "__MACOSX" in name or PurePosixPath(name).name.startswith(".")


def _dataset(name: str) -> PurePosixPath:
    member = PurePosixPath(name)
    return member.parent if member.parent.suffix.lower() == ".gdb" else member


def _choose(path: Path, members: list[PurePosixPath], layer: str | None) -> tuple[PurePosixPath, str | None]:
    """The member to open, and the layer to ask of it: `member/layer` names one in a zip that holds several files."""
    files = sorted({m for m in members if m.suffix.lower() in _MAPS})
    if any(m.suffix.lower() != ".json" for m in files):  # beside a map, .json is its metadata
        files = [m for m in files if m.suffix.lower() != ".json"]
    files = files or [m for m in members if m.suffix.lower() in (".dbf", ".csv", ".tsv", *_SHEETS)]
    if not files:
        raise GeomatchError(f"{path.name} holds no shapefile or other layer.")
    if len(files) == 1:
        return files[0], layer
    unique = len({m.stem for m in files}) == len(files)
    named = {m.stem if unique else str(m): m for m in files}
    if layer is None:
        raise SeveralLayers(path, list(named))
    outer, _, inner = layer.rpartition("/")
    if outer in named:
        return named[outer], inner
    member = named[find_name(layer, named, path.name, "layer")]
    return member, None
