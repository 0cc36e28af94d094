"""Which Web Mercator tiles a view needs, and their picture bent to the map's projection. Nothing here fetches one."""

from __future__ import annotations

import io
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from geomatch.geometry.projection import Projection
from geomatch.render.ink import DARK, Ink
from geomatch.render.maps.camera import Camera

if TYPE_CHECKING:
    from PIL.Image import Image
    from pyproj import CRS

SIDE, MAX_ZOOM = 256, 19
_CELL, _MOST_TILES, _LARGEST = 16, 256, 1024


class Tile(NamedTuple):
    z: int
    x: int
    y: int


@dataclass(frozen=True, eq=False)
class Tiling:
    """A view cut into square cells. `corners` has the four of each, in tiles at `zoom`, where x may go round the world.

    `cells` has their top left pixels.
    """

    camera: Camera
    zoom: int
    cells: np.ndarray
    corners: np.ndarray

    def places(self) -> list[tuple[int, int]]:
        """The column and line of each tile in sight, from the middle outwards."""
        low = np.floor(self.corners.min(axis=1)).astype(int)
        high = np.floor(self.corners.max(axis=1) - 1e-9).astype(int)
        spans = np.unique(np.hstack([low, high]), axis=0).tolist()
        found = {(x, y) for x0, y0, x1, y1 in spans for x in range(x0, x1 + 1) for y in range(y0, y1 + 1)}
        middle = low.mean(axis=0).tolist() if len(low) else [0, 0]
        inside = [place for place in found if 0 <= place[1] < 2**self.zoom]
        return sorted(inside, key=lambda place: (math.dist(place, middle), place))

    def tile(self, x: int, y: int) -> Tile:
        """The tile at one of `places`."""
        return Tile(self.zoom, x % 2**self.zoom, y)

    def tiles(self) -> list[Tile]:
        """Those in sight, and no others."""
        return list(dict.fromkeys(self.tile(*place) for place in self.places()))


@lru_cache(maxsize=4)
def _from_wgs84(crs: CRS) -> Projection:
    from pyproj import CRS

    return Projection(CRS.from_epsg(4326), crs)


def tiling(crs: CRS, camera: Camera) -> Tiling:
    """For a view of a map in `crs`, at the zoom whose pixels are nearest to logical ones."""
    xs, ys = (np.arange(0, side + _CELL, _CELL) for side in (camera.width, camera.height))
    pixels = np.stack(np.meshgrid(xs, ys), axis=-1)
    nodes = pixels / (camera.scale_x, -camera.scale_y) + (camera.left, camera.top)
    projection = _from_wgs84(crs)
    degrees = projection.inverse(nodes)
    with np.errstate(invalid="ignore"):
        # Beyond the globe's edge many projections give a place that lies elsewhere on the map.
        drift = np.abs(projection.forward(degrees) - nodes).max(axis=-1) * camera.scale_x
        on_globe = (crs.is_geographic | (drift < _CELL)) & (np.abs(degrees[..., 1]) < 89.9)
        degrees[~on_globe] = np.nan
    if np.isnan(degrees).all():
        return Tiling(camera, 0, np.zeros((0, 2), int), np.zeros((0, 4, 2)))
    longitudes = np.radians(degrees[..., 0])
    middle = math.atan2(np.nansum(np.sin(longitudes)), np.nansum(np.cos(longitudes)))
    longitudes = (longitudes - middle + math.pi) % math.tau - math.pi + middle
    world = np.stack([longitudes, -np.arcsinh(np.tan(np.radians(degrees[..., 1])))], axis=-1) / math.tau + 0.5
    corners = np.stack([world[:-1, :-1], world[1:, :-1], world[1:, 1:], world[:-1, 1:]], axis=2).reshape(-1, 4, 2)
    corners[..., 0] -= np.round(corners[..., 0] - corners[:, :1, 0])
    whole = np.isfinite(corners).all(axis=(1, 2))
    cells, corners = pixels[:-1, :-1].reshape(-1, 2)[whole], corners[whole]
    if not len(cells):
        return Tiling(camera, 0, cells, corners)
    per_pixel = float(np.median(np.hypot(*(corners[:, 2] - corners[:, 0]).T))) / math.sqrt(2) / _CELL * camera.ratio
    zoom = min(max(round(-math.log2(max(SIDE * per_pixel, 1e-12))), 0), MAX_ZOOM)
    while zoom and np.prod(np.ptp(corners, axis=(0, 1)) * 2**zoom + 2) > _MOST_TILES:
        zoom -= 1
    return Tiling(camera, zoom, cells, corners * 2**zoom)


def decoded(data: bytes) -> Image | None:
    """A tile's picture, or None if the bytes are no PNG, JPEG or WebP of a tile's size."""
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP"))
        return image.convert("RGBA").resize((SIDE, SIDE)) if max(image.size) <= _LARGEST else None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None


def backdrop(plan: Tiling, pictures: Mapping[Tile, Image], ink: Ink) -> np.ndarray:
    """The tiles as premultiplied ARGB, clear where one is missing. They are muted, to leave the map's colours true."""
    from PIL import Image, ImageEnhance

    size, places = (plan.camera.width, plan.camera.height), plan.places()
    if not places:
        return np.zeros(size[::-1], np.uint32)
    first, last = np.min(places, axis=0), np.max(places, axis=0)
    mosaic = Image.new("RGBA", tuple(((last - first + 1) * SIDE).tolist()))
    for place in places:
        if (picture := pictures.get(plan.tile(*place))) is not None:
            mosaic.paste(picture, tuple(((place - first) * SIDE).tolist()))
    boxes = np.hstack([plan.cells, plan.cells + _CELL]).tolist()
    quads = ((plan.corners - first) * SIDE).reshape(-1, 8).tolist()
    bent = mosaic.transform(size, Image.Transform.MESH, list(zip(boxes, quads, strict=True)), Image.Resampling.BILINEAR)
    bent = ImageEnhance.Color(bent).enhance(0.35)
    if ink == DARK:
        bent = ImageEnhance.Brightness(bent).enhance(0.45)
    return np.frombuffer(bent.convert("RGBa").tobytes("raw", "BGRa"), np.uint32).reshape(size[::-1]).copy()
