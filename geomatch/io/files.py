"""The guard that every writer passes, and putting a file in place so that a failure or a kill leaves what was there."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path

from geomatch.core.errors import GeomatchError
from geomatch.core.folders import expanded
from geomatch.io import database
from geomatch.io.scratch import scratch_folder

_FILES_OF_ONE_LAYER = (
    {".shp", ".shx", ".dbf", ".prj", ".cpg", ".qix", ".sbn", ".sbx"},
    {".tab", ".dat", ".map", ".id", ".ind"},
    {".mif", ".mid"},
    {".gml", ".xsd", ".gfs"},
)


class NeedsConsent(GeomatchError):
    """Going on would replace something."""

    def __init__(self, fact: str) -> None:
        super().__init__(f"{fact} Replace it with `overwrite=True`, or choose another name.")
        self.fact = fact


def check_output(path: str | PathLike[str], inputs: Iterable[Path], overwrite: bool = False) -> Path:
    """Raise what `publish` would, before long work starts. Returns the full path.

    Whatever `overwrite` says, no file among `inputs`, no part of one, and no GeoPackage is ever replaced.
    """
    path = destination(path)
    with writing(path):
        if source := input_at(path, inputs):
            what = "an input" if same_file(path, source) else f"part of the input {source.name}"
            raise GeomatchError(f"{path.name} is {what}, so it is never written over. Choose another name.")
        if database.is_geopackage(path):
            raise GeomatchError(f"{path.name} is a GeoPackage, and all its layers would be lost. Choose another name.")
        check_free(path, overwrite)
    return path


def publish(
    content: bytes | Path, path: str | PathLike[str], overwrite: bool = False, inputs: Iterable[Path] = ()
) -> Path:
    """Write bytes, or move a staged file, to `path`, whole or not at all. `inputs` are the files that the work read."""
    path = check_output(path, inputs, overwrite)
    with writing(path), scratch_folder(path.parent) as folder:
        partial = folder / "new"
        partial.touch()
        if path.exists():
            with suppress(OSError):  # some drives keep no permissions
                _copy_permissions(path, partial)
        if isinstance(content, bytes):
            partial.write_bytes(content)
        else:
            _move(content, partial)
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        check_free(path, overwrite)
        partial.replace(path)
    return path


def destination(path: str | PathLike[str]) -> Path:
    """The full path, with links followed, of a file that can be written."""
    try:
        path = expanded(path).resolve()
    except RuntimeError:  # `~old.gpkg` names no user's home
        path = Path(os.path.realpath(path))
    with writing(path):
        if not path.parent.is_dir():
            raise GeomatchError(f"{path.name} cannot be written: there is no folder {path.parent}.")
        if path.is_dir():
            raise GeomatchError(f"{path} is a folder. Give the name of a file.")
        if path.exists() and not path.is_file():
            raise GeomatchError(f"{path} is a device or a pipe. Give the name of a file.")
        if path.exists() and not os.access(path, os.W_OK):
            raise GeomatchError(f"{path.name} cannot be written: it is read-only.")
    if not os.access(path.parent, os.W_OK):
        raise GeomatchError(f"{path.name} cannot be written: the folder {path.parent} is read-only.")
    return path


def same_file(a: Path, b: Path) -> bool:
    """Whether two paths lead to one file or folder, by any link or spelling."""
    try:
        return a.samefile(b)
    except OSError:
        return False


def input_at(path: Path, inputs: Iterable[Path]) -> Path | None:
    """The input that `path` is, or is a part of."""
    for source in inputs:
        in_geodatabase = source.suffix.lower() == ".gdb" and same_file(path.parent, source)
        if same_file(path, source) or in_geodatabase or _is_sidecar(path, source):
            return source
    return None


def _is_sidecar(path: Path, source: Path) -> bool:
    names = {source.name + ending for ending in ("-wal", "-shm", "-journal")}
    for suffixes in _FILES_OF_ONE_LAYER:
        if source.suffix.lower() in suffixes:
            names |= {source.stem + suffix for suffix in suffixes}
    if same_file(path.parent, source.parent) and path.name.casefold() in {name.casefold() for name in names}:
        return True
    return any(same_file(path, source.parent / name) for name in names)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's errors into a message about `path`."""
    try:
        yield
    except OSError as error:
        raise GeomatchError(f"{path} cannot be written: {error.strerror or error}.") from error


def check_free(path: Path, overwrite: bool) -> None:
    """Ask for consent before a file is replaced."""
    if path.exists() and not overwrite:
        raise NeedsConsent(f"{path.name} already exists.")


def _copy_permissions(model: Path, file: Path) -> None:
    shutil.copystat(model, file)
    if sys.platform != "win32":
        owner = model.stat()
        os.chown(file, owner.st_uid if os.geteuid() == 0 else -1, owner.st_gid)


def _move(staged: Path, onto: Path) -> None:
    """Give `onto` the staged content, and leave it its permissions. On Windows, only a copy does that."""
    if sys.platform != "win32":
        with suppress(OSError):
            _copy_permissions(onto, staged)
            staged.replace(onto)
            return
    shutil.copyfile(staged, onto)
