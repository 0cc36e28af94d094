"""The scale bar."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from geomatch.geometry.projection import Projected, Projection
from geomatch.geometry.shapes import Shapes
from geomatch.render.maps.camera import Camera

if TYPE_CHECKING:
    from pyproj import CRS


def metres_per_pixel(shapes: Shapes, camera: Camera) -> float | None:
    """On the ground, across the middle of the view. None without a CRS, and off the globe."""
    if isinstance(shapes, Projected) and shapes.projection.source.is_geographic:
        projection: Projection | None = shapes.projection
    else:
        projection = None if shapes.crs is None else _from_globe(shapes.crs)
    if projection is None or (geod := projection.source.get_geod()) is None:
        return None
    ends = np.array([camera.to_world(camera.width / 2 + step, camera.height / 2) for step in (-0.5, 0.5)])
    degrees = projection.inverse(ends) * math.degrees(projection.source.axis_info[0].unit_conversion_factor)
    distance = float(geod.inv(*degrees.ravel())[2])
    return distance if 0 < distance < math.inf else None


@lru_cache(maxsize=4)
def _from_globe(crs: CRS) -> Projection | None:
    base = crs.geodetic_crs
    return Projection(base, crs) if base is not None and base.is_geographic else None


def scale_bar(shapes: Shapes, camera: Camera, longest: float = 120) -> tuple[float, str]:
    """A round length of at most `longest` logical pixels: its own number of them, and its text."""
    metres = metres_per_pixel(shapes, camera)
    per_pixel = (metres or 1 / camera.scale_x) * camera.ratio
    power = 10.0 ** math.floor(math.log10(longest * per_pixel))
    length = max(step * power for step in (1, 2, 5) if step * power <= 1.00001 * longest * per_pixel)
    if metres is None:
        return length / per_pixel, f"{length:,.9g} map unit{'s' if length != 1 else ''}"
    return length / per_pixel, f"{length / 1000:,g} km" if length >= 1000 else f"{length:g} m"
