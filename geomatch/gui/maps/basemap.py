"""XYZ tiles under the maps. Only those in sight are fetched, and only while the user has the basemap on."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QByteArray, QObject, QTimer, Signal
from PySide6.QtNetwork import QNetworkAccessManager, QNetworkReply, QNetworkRequest

from geomatch.gui import tile_source
from geomatch.gui.jobs import Jobs
from geomatch.gui.maps.sheets import MapSheet
from geomatch.gui.tile_cache import TileCache
from geomatch.gui.tile_manners import expiry, pause_of
from geomatch.gui.tile_source import TileSource
from geomatch.render.ink import Ink
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.tiles import Tile, Tiling, backdrop, decoded, tiling
from geomatch.version import VERSION

if TYPE_CHECKING:
    from PIL.Image import Image
    from pyproj import CRS

_REST_MS = 120
_PATIENCE_MS = 15_000
_LARGEST = 4 * 2**20
_AT_ONCE = 6  # as many as Qt has connections to a server


class _Answer(NamedTuple):
    body: bytes
    expires: float


@dataclass(frozen=True, eq=False)
class _Drawn:
    plans: dict[Camera, Tiling]
    pictures: dict[Tile, Image]
    sheets: dict[Camera, MapSheet]
    missing: list[Tile]


class Basemap(QObject):
    """`sheets` has a picture for each view that was followed. `trouble` says once that tiles do not come."""

    changed = Signal()
    trouble = Signal(str)

    def __init__(self, parent: QObject, jobs: Jobs, source: TileSource, ink: Ink) -> None:
        super().__init__(parent)
        self.source = source
        self._jobs = jobs
        self._ink = ink
        self.credit = source.attribution
        self._cache = TileCache(tile_source.cache_folder())
        self._pause = pause_of(source.address)
        self._network = QNetworkAccessManager(self)
        self._network.setTransferTimeout(_PATIENCE_MS)
        self._agent = f"geomatch/{VERSION} (desktop GIS)"
        self._crs: CRS | None = None
        self._cameras: set[Camera] = set()
        self._drawn = _Drawn({}, {}, {}, [])
        self._replies: dict[Tile, QNetworkReply] = {}
        self._arrived: dict[Tile, _Answer] = {}
        self._waiting: list[Tile] = []
        self._asked: set[Tile] = set()
        self._busy = self._told = self._stopped = False
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._draw)
        self._resume = QTimer(self, singleShot=True)
        self._resume.timeout.connect(self._fetch_waiting)
        jobs.run(self, lambda _: self._cache.make_private(), lambda _: None).unseen = True

    @property
    def sheets(self) -> Mapping[Camera, MapSheet]:
        return self._drawn.sheets

    @property
    def settled(self) -> bool:
        """Whether every tile in sight has been drawn, has failed, or waits for the server's leave."""
        return not (self._busy or self._replies or self._rest.isActive())

    def follow(self, crs: CRS, cameras: Sequence[Camera]) -> None:
        """Views that the user only passes through fetch nothing."""
        if crs is not self._crs:
            self._drawn = _Drawn({}, self._drawn.pictures, {}, [])
        if crs is not self._crs or set(cameras) != self._cameras:
            self._crs, self._cameras, self._asked = crs, set(cameras), set(self._replies)
            self._waiting = []
            self._rest.start()

    def stop(self) -> None:
        """Fetch nothing more."""
        self._stopped = True
        self._rest.stop()
        self._resume.stop()
        self._abort(set(self._replies))
        self.deleteLater()

    def _draw(self) -> None:
        if self._busy or self._crs is None:
            self._rest.start()
            return
        crs = self._crs
        cameras = self._cameras
        before = self._drawn
        arrived = self._arrived
        ink = self._ink
        self._busy = True
        self._arrived = {}

        def draw(_: object) -> _Drawn:
            return _drawn(crs, cameras, before, lambda tile: self._picture(tile, arrived.get(tile)), set(arrived), ink)

        job = self._jobs.run(self, draw, lambda drawn: self._show(crs, drawn), self._fail)
        job.unseen = True

    def _picture(self, tile: Tile, answer: _Answer | None) -> Image | None:
        """From the server's answer, which is kept only if it is a picture, or else from the disk."""
        address = self.source.url(*tile).toString()
        if answer is None:
            body = self._cache.get(address)
            return decoded(body) if body else None
        picture = decoded(answer.body)
        if picture:
            self._cache.put(address, answer.body, answer.expires)
        return picture

    def _show(self, crs: CRS, drawn: _Drawn) -> None:
        self._busy = False
        if self._stopped or crs is not self._crs:
            return
        self._drawn = drawn
        if set(drawn.plans) == self._cameras:
            self._abort(set(self._replies) - set(drawn.missing))
            self._waiting += [tile for tile in drawn.missing if tile not in self._asked and tile not in self._waiting]
            if set(drawn.missing).difference(self._waiting, self._replies, self._arrived):
                self._tell("the server sent no picture")
            self._fetch_waiting()
        self.changed.emit()

    def _fail(self, error: BaseException) -> None:
        self._busy = False
        self._tell(str(error))

    def _abort(self, tiles: set[Tile]) -> None:
        for tile in tiles:
            self._replies.pop(tile).abort()

    def _fetch_waiting(self) -> None:
        """A few at a time, so that a server which refuses is not asked for all the rest."""
        if self._waiting and (seconds := self._pause.seconds_left):
            self._tell(f"the server answered {self._pause.status}")
            self._resume.start(int(1000 * min(seconds, 3600)) + 1)
            return
        while self._waiting and len(self._replies) < _AT_ONCE:
            self._fetch(self._waiting.pop(0))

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
        status = reply.attribute(QNetworkRequest.Attribute.HttpStatusCodeAttribute)
        headers = {_text(name).lower(): _text(value) for name, value in reply.rawHeaderPairs()}
        if status and self._pause.follow(status, headers):
            self._waiting.append(tile)
        if reply.error() == QNetworkReply.NetworkError.NoError:
            self._arrived[tile] = _Answer(bytes(reply.readAll().data()), expiry(headers))
        elif status:
            self._tell(f"the server answered {status}")
        else:
            self._tell(f"{reply.url().host()} cannot be reached")
        self._fetch_waiting()
        if not self._rest.isActive():
            self._rest.start()

    def _tell(self, cause: str) -> None:
        if not self._told:
            self._told = True
            self.trouble.emit(f"Basemap tiles are missing: {cause}.")


def _text(header: QByteArray) -> str:
    return bytes(header.data()).decode("latin-1")


def _drawn(
    crs: CRS, cameras: set[Camera], before: _Drawn, load: Callable[[Tile], Image | None], arrived: Set[Tile], ink: Ink
) -> _Drawn:
    """Only the pictures in sight stay in memory. The others are on disk."""
    plans = {camera: before.plans.get(camera) or tiling(crs, camera) for camera in cameras}
    wanted = list(dict.fromkeys(tile for plan in plans.values() for tile in plan.tiles()))
    needed = arrived | (set(wanted) - before.pictures.keys())
    known = before.pictures | {tile: picture for tile in needed if (picture := load(tile))}
    pictures = {tile: known[tile] for tile in wanted if tile in known}
    sheets = {camera: MapSheet(camera, backdrop(plan, pictures, ink)) for camera, plan in plans.items()}
    return _Drawn(plans, pictures, sheets, [tile for tile in wanted if tile not in pictures])
