"""Tiles on disk. An address may hold a key, so only its hash is kept, with the picture and none of the headers."""

import hashlib
import os
import re
import tempfile
import time
from contextlib import suppress
from pathlib import Path

MOST_BYTES = 200 * 2**20

_OWN_FILE = re.compile(r"[0-9a-f]{64}\.tile|tile-\w{8}\.part")
_MARK_OF_QT = b"\0\0\0\xe8"


class TileCache:
    """A private folder. A file's time of change is when it expires. A tile that cannot be kept is fetched again."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._room = 0

    def get(self, address: str) -> bytes | None:
        """The picture, unless it has expired."""
        with suppress(OSError):
            path = self._path(address)
            if path.stat().st_mtime > time.time():
                return path.read_bytes()
        return None

    def put(self, address: str, picture: bytes, expires: float) -> None:
        """Keep a picture until a time."""
        if expires <= time.time():
            return
        with suppress(OSError):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            if self._room < len(picture):
                self._make_room()
            handle, partial = tempfile.mkstemp(".part", "tile-", self._folder)
            try:
                with open(handle, "wb") as file:
                    file.write(picture)
                os.utime(partial, (expires, expires))
                os.replace(partial, self._path(address))
            finally:
                Path(partial).unlink(missing_ok=True)
            self._room -= len(picture)

    def make_private(self) -> None:
        """geomatch 0.2 left Qt's cache here, open to all, with the whole address in each file."""
        with suppress(OSError):
            self._folder.chmod(0o700)
            for path in self._folder.glob("data8/?/*.d"):
                with path.open("rb") as file:
                    is_qts = file.read(len(_MARK_OF_QT)) == _MARK_OF_QT
                if is_qts and path.resolve().is_relative_to(self._folder.resolve()):
                    path.unlink()

    def _path(self, address: str) -> Path:
        return self._folder / f"{hashlib.sha256(address.encode()).hexdigest()}.tile"

    def _make_room(self) -> None:
        """Those that expire first go, until a tenth of the room is free."""
        tiles = {path: path.lstat() for path in self._folder.iterdir() if _OWN_FILE.fullmatch(path.name)}
        self._room = MOST_BYTES - sum(stat.st_size for stat in tiles.values())
        for path in sorted(tiles, key=lambda path: tiles[path].st_mtime):
            if self._room >= MOST_BYTES // 10 and tiles[path].st_mtime > time.time():
                break
            path.unlink(missing_ok=True)
            self._room += tiles[path].st_size
