"""XYZ tiles under the maps. Only those in sight are fetched, and only while the user has the basemap on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QDateTime, QIODevice, QObject, QTimer, Signal
from PySide6.QtNetwork import (
    QNetworkAccessManager,
    QNetworkCacheMetaData,
    QNetworkDiskCache,
    QNetworkReply,
    QNetworkRequest,
)

from geomatch.gui import tile_source
from geomatch.gui.jobs import Jobs
from geomatch.gui.maps.sheets import Sheet
from geomatch.gui.tile_source import TileSource
from geomatch.render.ink import Ink
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.tiles import Tile, Tiling, backdrop, decoded, tiling
from geomatch.version import VERSION

if TYPE_CHECKING:
    from PIL.Image import Image
    from pyproj import CRS

_REST_MS, _PATIENCE_MS, _DAYS = 120, 15_000, 7
_LARGEST, _DISK_BYTES = 4 * 2**20, 200 * 2**20


class _Cache(QNetworkDiskCache):
    def prepare(self, about: QNetworkCacheMetaData) -> QIODevice:
        if not about.expirationDate().isValid():
            about.setExpirationDate(QDateTime.currentDateTimeUtc().addDays(_DAYS))
        return super().prepare(about)


@dataclass(frozen=True, eq=False)
class _Drawn:
    plans: dict[Camera, Tiling]
    pictures: dict[Tile, Image]
    sheets: dict[Camera, Sheet]
    missing: list[Tile]


class Basemap(QObject):
    """`sheets` has a picture for each view that was followed. `trouble` says once that tiles do not come."""

    changed = Signal()
    trouble = Signal(str)

    def __init__(self, parent: QObject, jobs: Jobs, source: TileSource, ink: Ink) -> None:
        super().__init__(parent)
        self.source, self._jobs, self._ink = source, jobs, ink
        self.credit = source.attribution
        self._network, cache = QNetworkAccessManager(self), _Cache(self)
        cache.setCacheDirectory(str(tile_source.cache_folder()))
        cache.setMaximumCacheSize(_DISK_BYTES)
        self._network.setCache(cache)
        self._network.setTransferTimeout(_PATIENCE_MS)
        self._agent = f"geomatch/{VERSION} (desktop GIS)"
        self._crs: CRS | None = None
        self._cameras: set[Camera] = set()
        self._drawn = _Drawn({}, {}, {}, [])
        self._replies: dict[Tile, QNetworkReply] = {}
        self._arrived: dict[Tile, bytes] = {}
        self._asked: set[Tile] = set()
        self._busy = self._told = self._stopped = False
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._draw)

    @property
    def sheets(self) -> Mapping[Camera, Sheet]:
        return self._drawn.sheets

    @property
    def settled(self) -> bool:
        """Whether every tile in sight has been drawn, or has failed."""
        return not (self._busy or self._replies or self._rest.isActive())

    def follow(self, crs: CRS, cameras: Sequence[Camera]) -> None:
        """Views that the user only passes through fetch nothing."""
        if crs is not self._crs:
            self._drawn = _Drawn({}, self._drawn.pictures, {}, [])
        if crs is not self._crs or set(cameras) != self._cameras:
            self._crs, self._cameras, self._asked = crs, set(cameras), set(self._replies)
            self._rest.start()

    def stop(self) -> None:
        """Fetch nothing more."""
        self._stopped = True
        self._rest.stop()
        self._abort(set(self._replies))
        self.deleteLater()

    def _draw(self) -> None:
        if self._busy or self._crs is None:
            self._rest.start()
            return
        crs, cameras, before, arrived, ink = self._crs, self._cameras, self._drawn, self._arrived, self._ink
        self._busy, self._arrived = True, {}
        job = self._jobs.run(
            self, lambda _: _drawn(crs, cameras, before, arrived, ink), lambda drawn: self._show(crs, drawn), self._fail
        )
        job.unseen = True

    def _show(self, crs: CRS, drawn: _Drawn) -> None:
        self._busy = False
        if self._stopped or crs is not self._crs:
            return
        self._drawn = drawn
        if set(drawn.plans) == self._cameras:
            self._abort(set(self._replies) - set(drawn.missing))
            for tile in drawn.missing:
                if tile not in self._asked:
                    self._fetch(tile)
                elif tile not in self._replies and tile not in self._arrived:
                    self._tell("the server sent no picture")
        self.changed.emit()

    def _fail(self, error: BaseException) -> None:
        self._busy = False
        self._tell(str(error))

    def _abort(self, tiles: set[Tile]) -> None:
        for tile in tiles:
            self._replies.pop(tile).abort()

    def _fetch(self, tile: Tile) -> None:
        request = QNetworkRequest(self.source.url(*tile))
        request.setHeader(QNetworkRequest.KnownHeaders.UserAgentHeader, self._agent)
        self._asked.add(tile)
        reply = self._replies[tile] = self._network.get(request)
        reply.downloadProgress.connect(lambda size, _: reply.abort() if size > _LARGEST else None)
        reply.finished.connect(lambda: self._receive(tile, reply))

    def _receive(self, tile: Tile, reply: QNetworkReply) -> None:
        reply.deleteLater()
        if self._replies.pop(tile, None) is None:
            return
        if reply.error() == QNetworkReply.NetworkError.NoError:
            self._arrived[tile] = bytes(reply.readAll().data())
        elif status := reply.attribute(QNetworkRequest.Attribute.HttpStatusCodeAttribute):
            self._tell(f"the server answered {status}")
        else:
            self._tell(f"{reply.url().host()} cannot be reached")
        if not self._rest.isActive():
            self._rest.start()

    def _tell(self, cause: str) -> None:
        if not self._told:
            self._told = True
            self.trouble.emit(f"Basemap tiles are missing: {cause}.")


def _drawn(crs: CRS, cameras: set[Camera], before: _Drawn, arrived: dict[Tile, bytes], ink: Ink) -> _Drawn:
    """Only the pictures in sight stay in memory. The others are on disk."""
    plans = {camera: before.plans.get(camera) or tiling(crs, camera) for camera in cameras}
    wanted = list(dict.fromkeys(tile for plan in plans.values() for tile in plan.tiles()))
    known = before.pictures | {tile: picture for tile, data in arrived.items() if (picture := decoded(data))}
    pictures = {tile: known[tile] for tile in wanted if tile in known}
    sheets = {camera: Sheet(camera, backdrop(plan, pictures, ink)) for camera, plan in plans.items()}
    return _Drawn(plans, pictures, sheets, [tile for tile in wanted if tile not in pictures])
