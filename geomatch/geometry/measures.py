"""True lengths and areas: on the ellipsoid for longitude and latitude, else in the plane of the CRS."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from geomatch.geometry.shapes import Shapes
from geomatch.geometry.wkb_kernels import POLYGON
from geomatch.jit import jit
from geomatch.progress import SILENT, Progress, chunks, in_parallel


class Earth(NamedTuple):
    """`radians` is the size of a coordinate unit, or 0 in the plane."""

    radians: float = 0.0
    radius: float = 0.0
    e2: float = 0.0


class Measures(NamedTuple):
    """`side` is 1 for a ring that has its polygon on its left, -1 on its right, and 0 for lines and points."""

    area: np.ndarray
    perimeter: np.ndarray
    side: np.ndarray


def earth_of(shapes: Shapes) -> Earth:
    crs = shapes.crs
    if crs is None or crs.ellipsoid is None or not shapes.geographic:
        return Earth()
    a, b = crs.ellipsoid.semi_major_metre, crs.ellipsoid.semi_minor_metre
    return Earth(crs.axis_info[0].unit_conversion_factor, a, 1 - (b / a) ** 2)


def measures(shapes: Shapes) -> Measures:
    return Measures(*_measure(*shapes.arrays, earth_of(shapes)))


def true_area(shapes: Shapes, progress: Progress = SILENT) -> np.ndarray:
    """Square metres on the ground, also where the projection distorts them, as Web Mercator does."""
    from pyproj import Transformer

    if shapes.crs is not None and shapes.crs.is_projected and (ground := shapes.crs.geodetic_crs) is not None:
        unproject, flat = Transformer.from_crs(shapes.crs, ground, always_xy=True).transform, shapes.xy
        pieces = in_parallel(lambda at: np.column_stack(unproject(*flat[at].T)), chunks(len(flat), 250_000), progress)
        xy = np.concatenate(pieces)
        if np.isfinite(xy).all():
            shapes = replace(shapes, xy=xy, crs=ground)
    return measures(shapes).area


@jit
def length(dx: float, dy: float, y: float, earth: Earth) -> float:
    """Of a step whose middle is at height y."""
    if earth.radians:
        sine = math.sin(y * earth.radians)
        w = 1 - earth.e2 * sine * sine
        across = earth.radians * earth.radius / math.sqrt(w)
        dx, dy = dx * across * math.sqrt(1 - sine * sine), dy * across * (1 - earth.e2) / w
    return math.sqrt(dx * dx + dy * dy)


@jit
def _height(y: float, earth: Earth) -> float:
    """The ordinate of the cylindrical equal-area projection (Snyder 1987, eq. 3-12), in square metres a unit of x."""
    if not earth.radians:
        return y
    sine, e = math.sin(y * earth.radians), math.sqrt(earth.e2)
    q = (1 - earth.e2) * (sine / (1 - earth.e2 * sine * sine) + math.atanh(e * sine) / e) if e else 2 * sine
    return earth.radians * earth.radius**2 * q / 2


@jit
def _measure(
    xy: np.ndarray,
    ring_start: np.ndarray,
    part_start: np.ndarray,
    part_kind: np.ndarray,
    row_start: np.ndarray,
    earth: Earth,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    area, perimeter = np.zeros(len(row_start) - 1), np.zeros(len(row_start) - 1)
    side = np.zeros(len(ring_start) - 1, np.int8)
    turn = 2 * math.pi / earth.radians if earth.radians else np.inf
    for row in range(len(area)):
        for part in range(row_start[row], row_start[row + 1]):
            if part_kind[part] != POLYGON:
                continue
            for ring in range(part_start[part], part_start[part + 1]):
                j = ring_start[ring + 1] - 1
                base, before, signed = _height(xy[j, 1], earth), 0.0, 0.0
                for i in range(ring_start[ring], ring_start[ring + 1]):
                    dx, height = xy[i, 0] - xy[j, 0], _height(xy[i, 1], earth) - base
                    if 0.75 * turn < abs(dx) < 0.9999999 * turn:  # a step across 180°
                        dx -= math.copysign(turn, dx)
                    signed -= dx * (height + before) / 2
                    perimeter[row] += length(dx, xy[i, 1] - xy[j, 1], (xy[i, 1] + xy[j, 1]) / 2, earth)
                    j, before = i, height
                shell = ring == part_start[part]
                area[row] += abs(signed) if shell else -abs(signed)
                side[ring] = 1 if (signed > 0) == shell else -1
        area[row] = max(area[row], 0.0)
    return area, perimeter, side
