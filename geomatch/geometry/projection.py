"""A layer's shapes as a map shows them in another CRS. They serve drawing and pointing, never a number or a file."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from geomatch.errors import GeomatchError
from geomatch.geometry import projection_kernels
from geomatch.geometry.seams import cut_for
from geomatch.geometry.shapes import Shapes, shapes_from_wkb
from geomatch.kernels import Kernels
from geomatch.progress import SILENT, Progress, chunks, in_parallel

if TYPE_CHECKING:
    from pyproj import CRS, Transformer

Box = tuple[float, float, float, float]
Move = Callable[[np.ndarray, np.ndarray], None]
KERNELS = Kernels(projection_kernels)
_MANY, _CHUNK, _NODES = 200_000, 200_000, 64
_TOLERANCE = 5e-7
_MERIDIAN_CODES = ("8802", "8812", "8822", "8833")
_MERCATOR_LIMIT = 85.06


def checked_crs(text: str) -> CRS:
    """The CRS of a code, a name, a PROJ string or WKT, if a map can be drawn in it."""
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    try:
        crs = CRS.from_user_input(text.strip())
    except CRSError:
        raise GeomatchError(f"“{text:.60}” is no coordinate system. Give a code such as EPSG:5070, or WKT.") from None
    if not (crs.is_projected or crs.is_geographic):
        raise GeomatchError(f"{crs.name} is no system for maps. Give a projected or a geographic one.")
    return crs


def carried(box: Box, source: CRS, target: CRS) -> Box | None:
    """The box in `target` around one in `source`. Across 180°, its east lies past that. None if it has none there."""
    transformer = Projection(source, target).transformer
    west, south, east, north = transformer.transform_bounds(*box)
    if east < west and target.is_geographic:
        east += 360
    return (west, south, east, north) if math.isfinite(west + south + east + north) else None


class Projection:
    """From one CRS to another, with x east and y north in both. What cannot be projected becomes infinite.

    A `target` of longitudes gets those within 180° of `middle`.
    """

    def __init__(self, source: CRS, target: CRS, middle: float = 0.0) -> None:
        self.source, self.target = source, target
        operation = (target.source_crs if target.is_bound and target.source_crs else target).coordinate_operation
        angles = [one for one in operation.params if one.code in _MERIDIAN_CODES] if operation else []
        self.meridian = math.degrees(float(angles[0].value) * angles[0].unit_conversion_factor) if angles else 0.0
        self._wraps = target.is_geographic
        if self._wraps:
            self.meridian = middle
        mercator = operation is not None and operation.method_name.startswith(("Mercator", "Popular"))
        self._pole = math.inf
        if source.is_geographic:
            quarter = math.pi / 2 / source.axis_info[0].unit_conversion_factor
            self._pole = quarter * (_MERCATOR_LIMIT / 90 if mercator else 1)

    @cached_property
    def transformer(self) -> Transformer:
        from pyproj import Transformer
        from pyproj.exceptions import ProjError

        try:
            return Transformer.from_crs(self.source, self.target, always_xy=True)
        except ProjError:
            raise GeomatchError(f"{self.source.name} cannot be converted to {self.target.name}.") from None

    def forward(self, xy: np.ndarray) -> np.ndarray:
        """Points of the source, with x and y along the last axis, on the map."""
        x, y = self.transformer.transform(xy[..., 0], xy[..., 1].clip(-self._pole, self._pole))
        if self._wraps:
            x = x - 360 * np.round((np.nan_to_num(x, posinf=0, neginf=0) - self.meridian) / 360)
        return np.stack([x, y], axis=-1)

    def inverse(self, xy: np.ndarray) -> np.ndarray:
        """Points of the map in the source."""
        return np.stack(self.transformer.transform(xy[..., 0], xy[..., 1], direction="INVERSE"), axis=-1)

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
    ready = _ready(shapes, projection)
    route = projection if ready.crs is shapes.crs else Projection(ready.crs or shapes.crs, crs, middle)
    move = _mover(ready, route)
    xy = _moved(ready.xy, move, progress.part(0, 0.8))
    bounds = np.full((len(shapes), 4), np.nan)
    enclose = KERNELS.get("enclose", shapes.small)
    in_parallel(
        lambda rows: enclose(
            xy, ready.ring_start, ready.part_start, ready.row_start[rows.start : rows.stop + 1], bounds[rows]
        ),
        chunks(len(shapes), _CHUNK // 10),
        progress.part(0.8, 1),
    )
    centres = _moved(ready.centres, move, SILENT)
    lost = ~np.isfinite(centres[:, 0])
    centres[lost] = (bounds[lost, :2] + bounds[lost, 2:]) / 2
    return Projected(xy, *ready.arrays[1:], bounds, centres, centres, shapes.wkb, crs, projection=projection)


def _ready(shapes: Shapes, projection: Projection) -> Shapes:
    """Cut at the map's edge. For that, a projected layer that reaches it goes back to longitude and latitude."""
    if shapes.geographic:
        return cut_for(shapes, projection.meridian)
    base = projection.source.geodetic_crs
    if base is None:
        return shapes
    back, (x0, y0, x1, y1) = Projection(projection.source, base), shapes.extent
    longitudes = back.forward(np.stack(np.meshgrid(np.linspace(x0, x1, 21), np.linspace(y0, y1, 21)), axis=-1))[..., 0]
    if np.isfinite(longitudes).all() and np.ptp((longitudes - projection.meridian + 180) % 360) < 180:
        return shapes
    import pyarrow as pa
    import shapely

    geometries = shapely.transform(shapes.geometries(np.arange(len(shapes))), back.forward)
    return cut_for(shapes_from_wkb(pa.array(shapely.to_wkb(geometries), pa.large_binary()), base), projection.meridian)


def _moved(xy: np.ndarray, move: Move, progress: Progress) -> np.ndarray:
    out = np.empty_like(xy)
    in_parallel(lambda some: move(xy[some], out[some]), chunks(len(xy), _CHUNK), progress)
    return out


def _mover(shapes: Shapes, projection: Projection) -> Move:
    """Many vertices are interpolated between projected nodes, which is far faster, where that is seen to be as good."""

    def exactly(xy: np.ndarray, out: np.ndarray) -> None:
        out[:] = projection.forward(xy)

    x0, y0, x1, y1 = shapes.extent
    if len(shapes.xy) < _MANY or not (x0 < x1 and y0 < y1):
        return exactly
    steps = np.arange(-1, _NODES + 2) / _NODES
    nodes = np.stack(np.meshgrid(x0 + (x1 - x0) * steps, y0 + (y1 - y0) * steps), axis=-1)
    values = projection.forward(nodes)
    if not np.isfinite(values).all():
        return exactly
    grid, terms = (x0, y0, _NODES / (x1 - x0), _NODES / (y1 - y0)), _taylor_terms(values)

    def nearly(xy: np.ndarray, out: np.ndarray) -> None:
        KERNELS.get("interpolate", False)(xy, grid, terms, out)

    farthest = ((nodes[1:-2, 1:-2] + nodes[2:-1, 2:-1]) / 2).reshape(-1, 2)
    error = np.abs(_moved(farthest, nearly, SILENT) - projection.forward(farthest)).max()
    return nearly if error < _TOLERANCE * np.ptp(values, axis=(0, 1)).max() else exactly


def _taylor_terms(values: np.ndarray) -> np.ndarray:
    """At each inner node, by central differences: the factors of 1, u, v, u², uv and v²."""
    here, left, right = values[1:-1, 1:-1], values[1:-1, :-2], values[1:-1, 2:]
    below, above = values[:-2, 1:-1], values[2:, 1:-1]
    twist = (values[2:, 2:] - values[2:, :-2] - values[:-2, 2:] + values[:-2, :-2]) / 4
    terms = here, (right - left) / 2, (above - below) / 2, (right + left) / 2 - here, twist, (above + below) / 2 - here
    return np.stack(terms, axis=-1)
