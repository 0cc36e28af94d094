"""Folders for work in progress. One that a killed run left behind is cleared by a later run."""

import os
import re
import secrets
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

if sys.platform != "win32":
    import fcntl

_NAME = re.compile(r"\.?geomatch-[0-9a-f]{12}\.part")
_LOCK = "in use"
_TAKEN = b"1"
_SECONDS_TO_LOCK = 60


@contextmanager
def scratch_folder(inside: Path | None = None) -> Iterator[Path]:
    """A private temporary folder or, `inside` a user's folder, a hidden one that passes on its group and ACL."""
    parent = inside or Path(tempfile.gettempdir())
    clear_abandoned(parent)
    name = f"geomatch-{secrets.token_hex(6)}.part"
    folder = parent / (f".{name}" if inside else name)
    folder.mkdir(0o777 if inside else 0o700)
    try:
        with (folder / _LOCK).open("wb", buffering=0) as lock:
            if sys.platform != "win32":
                with suppress(OSError):  # where a drive has no locks, no other run can take this one either
                    fcntl.flock(lock, fcntl.LOCK_EX)
            lock.write(_TAKEN)
            yield folder
    finally:
        with suppress(OSError):
            _remove(folder)


def clear_abandoned(parent: Path) -> None:
    """Delete the scratch folders in `parent` whose process has ended."""
    with suppress(OSError):
        for name in filter(_NAME.fullmatch, os.listdir(parent)):
            with suppress(OSError):
                _clear_unless_held(parent / name)


def _clear_unless_held(folder: Path) -> None:
    """Raises OSError while the folder's process lives: the system ends its lock with it."""
    lock = folder / _LOCK
    if folder.is_symlink() or lock.is_symlink():
        return
    if lock.is_file() and lock.read_bytes() == _TAKEN:
        if sys.platform == "win32":
            lock.unlink()  # Windows deletes no open file
            lock.write_bytes(_TAKEN)
        else:
            with lock.open("rb+") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        _remove(folder)
    elif time.time() - folder.stat().st_mtime >= _SECONDS_TO_LOCK and set(os.listdir(folder)) <= {_LOCK}:
        if lock.is_file() and not lock.stat().st_size:
            lock.unlink()
        folder.rmdir()  # its run was killed before it took the lock


def _remove(folder: Path) -> None:
    """The lock goes last, since it is what shows a later run that geomatch made the folder."""
    for path in list(folder.iterdir()):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif path.name != _LOCK:
            path.unlink()
    (folder / _LOCK).unlink(missing_ok=True)
    folder.rmdir()
