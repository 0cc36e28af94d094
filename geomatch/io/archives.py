"""Layers inside zip and gzip files."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from geomatch.core import limits
from geomatch.core.errors import GeomatchError
from geomatch.core.names import find_name
from geomatch.core.progress import Progress
from geomatch.io.layer import several_layers

_MAPS = (".shp", ".gpkg", ".geojson", ".json", ".fgb", ".gml", ".kml", ".kmz", ".tab", ".mif", ".gdb", ".parquet")
_TABLES = (".dbf", ".csv", ".tsv", ".xlsx", ".xls", ".ods")


@contextmanager
def unzipping(path: Path) -> Iterator[zipfile.ZipFile]:
    """The open archive. One that is damaged, or would unpack past the limit, is refused."""
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            most = limits.MAX_UNZIPPED_BYTES
            if size > most:
                raise GeomatchError(f"{path.name} unpacks to {size / 2**30:,.0f} GiB; the limit is {most >> 30} GiB.")
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise GeomatchError(f"{path.name} cannot be unzipped: {error}.") from error


def unpack_layer(path: Path, layer: str | None, folder: Path, progress: Progress) -> tuple[Path, str | None]:
    """Unpack only the files of one layer. Returns the one to open, and the layer to ask of it."""
    with unzipping(path) as archive:
        members = [m for m in archive.infolist() if not m.is_dir() and not _hidden(m.filename)]
        chosen, layer = _choose(path, [_dataset(m.filename) for m in members], layer)
        stem = str(chosen.with_suffix("")).lower() + "."
        wanted = [member for member in members if str(PurePosixPath(member.filename)).lower().startswith(stem)]
        for i, member in enumerate(wanted):
            progress.update(i / len(wanted))
            unpacked = Path(archive.extract(member, folder))
            if _dataset(member.filename) == chosen:
                inner = unpacked.parent if chosen.suffix.lower() == ".gdb" else unpacked
    return inner, layer


def gunzip(path: Path, folder: Path, progress: Progress) -> Path:
    """Unpack a file such as `table.csv.gz` into the folder, under its name less the `.gz`."""
    folder.mkdir()
    inner = folder / path.stem
    try:
        with path.open("rb") as packed, gzip.open(packed) as source, inner.open("wb") as target:
            while block := source.read(2**22):
                progress.update(packed.tell() / path.stat().st_size)
                target.write(block)
                if target.tell() > limits.MAX_UNZIPPED_BYTES:
                    raise GeomatchError(
                        f"{path.name} unpacks to more than {limits.MAX_UNZIPPED_BYTES >> 30} GiB, the limit."
                    )
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise GeomatchError(f"{path.name} cannot be unzipped: {error}.") from error
    return inner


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
    files = files or [m for m in members if m.suffix.lower() in _TABLES]
    if not files:
        raise GeomatchError(f"{path.name} holds no shapefile or other layer.")
    if len(files) == 1:
        return files[0], layer
    unique = len({m.stem for m in files}) == len(files)
    named = {m.stem if unique else str(m): m for m in files}
    if layer is None:
        raise several_layers(path, list(named))
    outer, _, inner = layer.rpartition("/")
    if outer in named:
        return named[outer], inner
    member = named[find_name(layer, named, path.name, "layer")]
    return member, None
