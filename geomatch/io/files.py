"""Putting a finished file in place, so that a failure or a kill leaves what was there."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from geomatch.errors import GeomatchError


class NeedsConsent(GeomatchError):
    """Going on would replace something."""

    def __init__(self, fact: str) -> None:
        super().__init__(f"{fact} Add --overwrite to replace it, or choose another name.")
        self.fact = fact


def destination(path: str | PathLike[str]) -> Path:
    """Checked before long work starts."""
    path = Path(path).expanduser().resolve()
    with writing(path):
        if not path.parent.is_dir():
            raise GeomatchError(f"{path.name} cannot be written: there is no folder {path.parent}.")
        if path.is_dir():
            raise GeomatchError(f"{path} is a folder. Give the name of a file.")
    if not os.access(path.parent, os.W_OK):
        raise GeomatchError(f"{path.name} cannot be written: the folder {path.parent} is read-only.")
    return path


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GeomatchError(f"{path} cannot be written: {error.strerror or error}.") from error


def check_free(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise NeedsConsent(f"{path.name} already exists.")


def publish(content: bytes | Path, path: str | PathLike[str], overwrite: bool = False) -> Path:
    """Write bytes, or move a staged file, beside the destination, and then rename it."""
    path = destination(path)
    check_free(path, overwrite)
    partial = path.with_name(f".geomatch-{secrets.token_hex(6)}.part")
    with writing(path):
        try:
            if isinstance(content, bytes):
                partial.write_bytes(content)
            else:
                shutil.move(content, partial)
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
            check_free(path, overwrite)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    return path
