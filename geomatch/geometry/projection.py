"""A layer's shapes as a map shows them in another CRS. They serve drawing and pointing, never a number or a file."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from geomatch.core.errors import GeomatchError
from geomatch.core.jit import plain_if_small
from geomatch.core.progress import SILENT, Progress, chunks, in_parallel
from geomatch.geometry import projection_kernels
from geomatch.geometry.bending import TOLERANCE, Bend, bent, moved
from geomatch.geometry.crs import MERIDIAN, angle_of, metres_per_unit, parsed_crs, unbound
from geomatch.geometry.globe import globe_of, grid_over
from geomatch.geometry.route import Box, route
from geomatch.geometry.seams import cut_for
from geomatch.geometry.shapes import Shapes

if TYPE_CHECKING:
    from pyproj import CRS

_CHUNK_ROWS = 20_000
_STRAY_SHARE = 1e-5  # of the layer's width
_MERCATOR_LIMIT = 85.06


def checked_crs(text: str) -> CRS:
    """The CRS of a code, a name, a PROJ string or WKT, if a map can be drawn in it."""
    crs = parsed_crs(text)
    if not (crs.is_projected or crs.is_geographic):
        raise GeomatchError(f"{crs.name} is no system for maps. Give a projected or a geographic one.")
    return crs


def carried(box: Box, source: CRS, target: CRS) -> Box | None:
    """The box in `target` around one in `source`. Across 180°, its east lies past that. None if it has none there."""
    west, south, east, north = route(source, target).around(box)
    if east < west and target.is_geographic:
        east += 360
    return (west, south, east, north) if math.isfinite(west + south + east + north) else None


class Projection:
    """From one CRS to another, with x east and y north in both. What cannot be projected becomes infinite.

    A `target` of longitudes gets those within 180° of `middle`.
    """

    def __init__(self, source: CRS, target: CRS, middle: float = 0.0) -> None:
        self.source, self.target = source, target
        operation = unbound(target).coordinate_operation
        self._wraps = target.is_geographic
        self.meridian = middle if self._wraps else angle_of(target, MERIDIAN)
        mercator = operation is not None and operation.method_name.startswith(("Mercator", "Popular"))
        self._pole = math.inf
        if source.is_geographic:
            quarter = math.pi / 2 / source.axis_info[0].unit_conversion_factor
            self._pole = quarter * (_MERCATOR_LIMIT / 90 if mercator else 1)

    def forward(self, xy: np.ndarray) -> np.ndarray:
        """Points of the source, with x and y along the last axis, on the map."""
        shown = route(self.source, self.target).forward(xy.clip((-math.inf, -self._pole), (math.inf, self._pole)))
        if self._wraps:
            shown[..., 0] -= 360 * np.round((np.nan_to_num(shown[..., 0], posinf=0, neginf=0) - self.meridian) / 360)
        return shown

    def inverse(self, xy: np.ndarray) -> np.ndarray:
        """Points of the map in the source."""
        return route(self.source, self.target).inverse(xy)

    def shown(self, box: Box) -> Box | None:
        """A box of the source on the map: about the same middle, with sides as long as its own are there."""
        middle, half = _middle_and_half(box)
        return _box(self.forward(middle[None])[0], half * self._stretch(middle))

    def stored(self, box: Box) -> Box | None:
        """The inverse of `shown`. None if the box's middle is off the globe."""
        middle, half = _middle_and_half(box)
        place = self.inverse(middle[None])
        if not np.abs(self.forward(place) - middle).max() < 0.01 * half.max() + 1:
            return None
        return _box(place[0], half / self._stretch(place[0]))

    def _stretch(self, place: np.ndarray) -> np.ndarray:
        """The map's units to one of the source, along x and y. Of two sides, one may lie over the map's edge."""
        step = 1e-4 if self.source.is_geographic else 10.0
        inland = np.array([place[0], np.clip(place[1], 10 * step - self._pole, self._pole - 10 * step)])
        around = self.forward(inland + step * np.array([[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1]]))
        with np.errstate(invalid="ignore"):
            return np.asarray(np.hypot(*(around[1:] - around[0]).T).reshape(2, 2).min(axis=0) / step)


def _middle_and_half(box: Box) -> tuple[np.ndarray, np.ndarray]:
    low, high = np.array(box[:2], float), np.array(box[2:], float)
    return (low + high) / 2, (high - low) / 2


def _box(middle: np.ndarray, half: np.ndarray) -> Box | None:
    if not np.isfinite([middle, half]).all():
        return None
    (x0, y0), (x1, y1) = (middle - half).tolist(), (middle + half).tolist()
    return (x0, y0, x1, y1) if x0 < x1 and y0 < y1 else None


@dataclass(frozen=True, eq=False, kw_only=True)
class Projected(Shapes):
    """The arrays and `crs` are the map's, while `wkb` is not. A row that the map cannot show has NaN for its bounds."""

    projection: Projection


def project(shapes: Shapes, crs: CRS, progress: Progress = SILENT, middle: float = 0.0) -> Projected:
    """The same rows in another CRS. `shapes` must have one. `middle` is as for `Projection`."""
    assert shapes.crs is not None
    projection = Projection(shapes.crs, crs, middle)
    x0, y0, x1, y1 = shapes.extent
    tolerance = max(TOLERANCE, _STRAY_SHARE * max(x1 - x0, y1 - y0) * metres_per_unit(shapes.crs))
    ready = _ready(shapes, projection, tolerance)
    source = ready.crs or shapes.crs
    move = Projection(source, crs, middle).forward
    bend = Bend(move, metres_per_unit(source), metres_per_unit(crs), tolerance=tolerance)
    xy, ring_start, part_start, _, row_start = outlines = bent(ready.arrays, bend, progress.part(0, 0.8))
    bounds = np.full((len(shapes), 4), np.nan)
    enclose = plain_if_small(projection_kernels.enclose, shapes.small)
    in_parallel(
        lambda rows: enclose(xy, ring_start, part_start, row_start[rows.start : rows.stop + 1], bounds[rows]),
        chunks(len(shapes), _CHUNK_ROWS),
        progress.part(0.8, 1),
    )
    centres = moved(ready.centres, move)
    lost = ~np.isfinite(centres[:, 0])
    centres[lost] = (bounds[lost, :2] + bounds[lost, 2:]) / 2
    return Projected(*outlines, bounds, centres, centres, shapes.wkb, crs, projection=projection)


def _ready(shapes: Shapes, projection: Projection, tolerance: float) -> Shapes:
    """Cut at the map's edge. For that, a projected layer that reaches it goes back to longitude and latitude."""
    if shapes.geographic:
        return cut_for(shapes, projection.meridian)
    globe = globe_of(shapes.crs)
    if globe is None or projection.source == projection.target:
        return shapes
    longitudes = route(globe.crs, globe.base).forward(grid_over(shapes.extent))[..., 0]
    if globe.holds(shapes.extent) and np.ptp((longitudes - projection.meridian + 180) % 360) < 180:
        return shapes
    from geomatch.geometry.reproject import lowered

    return cut_for(lowered(shapes, globe, tolerance=tolerance), projection.meridian)
