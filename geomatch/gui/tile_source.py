"""Where a basemap's tiles come from, and where they are kept."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QStandardPaths, QUrl

from geomatch.core.errors import GeomatchError

DEFAULT_ADDRESS = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"


@dataclass(frozen=True)
class TileSource:
    """An http or https address with {z}, {x} and {y} in it, and the credit that its maker asks for."""

    address: str
    credit: str = ""

    def __post_init__(self) -> None:
        url = self.url(0, 0, 0)
        if url.scheme() not in ("http", "https") or not url.isValid() or not url.host():
            raise GeomatchError("The address must begin with https:// or http://, and name one server.")
        if not all(mark in self.address for mark in ("{z}", "{x}", "{y}")):
            raise GeomatchError("The address must hold {z}, {x} and {y}, which stand for a tile's zoom and place.")

    def url(self, z: int, x: int, y: int) -> QUrl:
        """Where one tile is."""
        return QUrl(self.address.replace("{z}", str(z)).replace("{x}", str(x)).replace("{y}", str(y)))

    @property
    def attribution(self) -> str:
        """What every map says while these tiles lie under it."""
        host = self.url(0, 0, 0).host()
        if f".{host}".endswith(".openstreetmap.org"):
            return "© OpenStreetMap contributors"
        return self.credit or f"Tiles: {host}"


def cache_folder() -> Path:
    """Where tiles are kept between runs."""
    shared = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericCacheLocation)
    return Path(shared, "geomatch", "tiles")
