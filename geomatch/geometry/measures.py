"""True lengths and areas: on the ellipsoid for longitude and latitude, else in the plane of the CRS."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from geomatch.core.jit import jit
from geomatch.core.progress import SILENT, Progress, chunks, in_parallel
from geomatch.geometry.globe import globe_of
from geomatch.geometry.shapes import Shapes
from geomatch.geometry.wkb_kernels import POLYGON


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
    """The ellipsoid of a layer in longitude and latitude, or else the plane."""
    crs = shapes.crs
    if crs is None or crs.ellipsoid is None or not shapes.geographic:
        return Earth()
    a, b = crs.ellipsoid.semi_major_metre, crs.ellipsoid.semi_minor_metre
    return Earth(crs.axis_info[0].unit_conversion_factor, a, 1 - (b / a) ** 2)


def tolerance(shapes: Shapes) -> float:
    """About a millimetre. With no CRS, the share of the extent that a millimetre is of 1,000 km."""
    if shapes.crs is None or not shapes.crs.axis_info:
        x0, y0, x1, y1 = shapes.extent
        return 1e-9 * max(x1 - x0, y1 - y0)
    return 1e-8 if shapes.geographic else 1e-3 / shapes.crs.axis_info[0].unit_conversion_factor


def in_space(shapes: Shapes) -> np.ndarray:
    """The centroids, for distances. Longitude and latitude become metres in three dimensions, on the ellipsoid."""
    earth = earth_of(shapes)
    if earth.radians:
        lon, lat = shapes.centroids.T * earth.radians
        normal = earth.radius / np.sqrt(1 - earth.e2 * np.sin(lat) ** 2)
        ring = normal * np.cos(lat)
        return np.column_stack([ring * np.cos(lon), ring * np.sin(lon), normal * (1 - earth.e2) * np.sin(lat)])
    if shapes.turn and shapes.extent[2] - shapes.extent[0] > shapes.turn / 2:
        # A cylindrical projection, rolled up again so that its edges meet.
        radius = shapes.turn / (2 * np.pi)
        x, y = shapes.centroids.T
        return np.column_stack([radius * np.cos(x / radius), radius * np.sin(x / radius), y])
    return shapes.centroids


def measures(shapes: Shapes) -> Measures:
    """The area and perimeter of each row: in metres for longitude and latitude, else in the layer's units."""
    sizes = Measures(np.zeros(len(shapes)), np.zeros(len(shapes)), np.zeros(len(shapes.ring_start) - 1, np.int8))
    earth = earth_of(shapes)
    in_parallel(lambda rows: _measure(*shapes.arrays, earth, rows.start, rows.stop, *sizes), chunks(len(shapes), 4096))
    return sizes


def true_area(shapes: Shapes, progress: Progress = SILENT) -> np.ndarray:
    """True square metres, also where the projection distorts them, as Web Mercator does.

    What lies off the map has none.
    """
    globe = globe_of(shapes.crs)
    if globe is None:
        return measures(shapes).area
    lost = globe.lost(shapes)
    if len(lost) == np.count_nonzero(np.diff(shapes.row_start)):  # the CRS cannot be the true one
        return measures(shapes).area
    lowered = globe.lowered(shapes.arrays, progress)
    area = measures(replace(shapes, xy=lowered.xy, ring_start=lowered.ring_start, crs=globe.base)).area
    area[lost] = 0
    return area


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
    sine = math.sin(y * earth.radians)
    e = math.sqrt(earth.e2)
    q = (1 - earth.e2) * (sine / (1 - earth.e2 * sine * sine) + math.atanh(e * sine) / e) if e else 2 * sine
    return earth.radians * earth.radius**2 * q / 2


@jit
def _mean_height(start: float, end: float, earth: Earth) -> float:
    """Along an edge between two latitudes, by Simpson's rule on stretches of a few degrees."""
    stretches = int(abs(end - start) * earth.radians / 0.1) + 1
    step = (end - start) / stretches
    total = _height(end, earth) - _height(start, earth)
    for i in range(stretches):
        total += 2 * _height(start + i * step, earth) + 4 * _height(start + (i + 0.5) * step, earth)
    return float(total / (6 * stretches))


@jit
def _measure(
    xy: np.ndarray,
    ring_start: np.ndarray,
    part_start: np.ndarray,
    part_kind: np.ndarray,
    row_start: np.ndarray,
    earth: Earth,
    first: int,
    stop: int,
    area: np.ndarray,
    perimeter: np.ndarray,
    side: np.ndarray,
) -> None:
    for row in range(first, stop):
        for part in range(row_start[row], row_start[row + 1]):
            if part_kind[part] != POLYGON:
                continue
            for ring in range(part_start[part], part_start[part + 1]):
                j = ring_start[ring + 1] - 1
                base = _height(xy[j, 1], earth)
                before = 0.0
                signed = 0.0
                for i in range(ring_start[ring], ring_start[ring + 1]):
                    dx = xy[i, 0] - xy[j, 0]
                    height = _height(xy[i, 1], earth) - base
                    dy = xy[i, 1] - xy[j, 1]
                    middle = (xy[i, 1] + xy[j, 1]) / 2
                    mean = (height + before) / 2
                    if abs(dy) * earth.radians > 1e-4:  # so that cutting a long edge changes nothing
                        mean = _mean_height(xy[j, 1], xy[i, 1], earth) - base
                    signed -= dx * mean
                    perimeter[row] += length(dx, dy, middle, earth)
                    j = i
                    before = height
                shell = ring == part_start[part]
                area[row] += abs(signed) if shell else -abs(signed)
                side[ring] = 1 if (signed > 0) == shell else -1
        area[row] = max(area[row], 0.0)
