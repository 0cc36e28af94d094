"""An equal-area projection that suits a layer of longitudes and latitudes."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from geomatch.geometry.crs import bound_like
from geomatch.geometry.shapes import Shapes

if TYPE_CHECKING:
    from pyproj import CRS

_SAMPLE = 20_000
_DEGREE = f'ANGLEUNIT["degree",{math.pi / 180}]'


def equal_area_crs(shapes: Shapes) -> CRS:
    """Equal Earth for the world, Albers for a wide land at middle latitudes, and Lambert's azimuthal for the rest.

    The choice follows Šavrič, Jenny and Jenny (2016), Projection Wizard. It keeps the layer's datum.
    """
    assert shapes.crs is not None
    degrees = math.degrees(shapes.crs.axis_info[0].unit_conversion_factor)
    west, south, east, north = (side * degrees for side in shapes.extent)
    centres = _sample(shapes.centres[:, 0]) * degrees
    if east - west > 180:
        west, east = _shortest_arc(np.concatenate([centres, _sample(shapes.xy[:, 0]) * degrees]))
    latitude = (south + north) / 2
    if east - west >= 180:
        if south > 40 or north < -40:
            return _azimuthal(shapes.crs, 0, math.copysign(90, latitude))
        fits_about_greenwich = math.floor((west + 181) / 360) == math.floor((east + 179) / 360)
        middle = 0 if east - west > 270 or fits_about_greenwich else _wrapped((west + east) / 2)
        return _crs(shapes.crs, "Equal Earth", 1078, {8802: round(middle)})
    # A few outlying shapes, such as Alaska's, should not tilt the rest.
    bulk = np.percentile((centres - west) % 360 + west, [5, 95]) if len(centres) else (west, east)
    longitude = _wrapped(float(sum(bulk)) / 2)
    if 20 <= abs(latitude) <= 70 and (east - west) * math.cos(math.radians(latitude)) > max(north - south, 10):
        sixth = (north - south) / 6
        angles = {8821: latitude, 8822: longitude, 8823: south + sixth, 8824: north - sixth}
        return _crs(shapes.crs, "Albers Equal Area", 9822, angles)
    return _azimuthal(shapes.crs, longitude, latitude)


def _sample(values: np.ndarray) -> np.ndarray:
    some = values[:: len(values) // _SAMPLE + 1]
    return np.asarray(some[np.isfinite(some)])


def _shortest_arc(longitudes: np.ndarray) -> tuple[float, float]:
    """The western and eastern end of the shortest stretch that holds them all. The eastern may lie past 180."""
    around = np.sort((longitudes + 180) % 360 - 180)
    gaps = np.diff(around, prepend=around[-1] - 360)
    west = float(around[gaps.argmax()])
    return west, west + 360 - float(gaps.max())


def _wrapped(longitude: float) -> float:
    return (longitude + 180) % 360 - 180


def _azimuthal(base: CRS, longitude: float, latitude: float) -> CRS:
    return _crs(base, "Lambert Azimuthal Equal Area", 9820, {8801: latitude, 8802: longitude})


def _crs(base: CRS, method: str, code: int, angles: dict[int, float]) -> CRS:
    """`code` and the keys of `angles` are EPSG's numbers for the method and its parameters."""
    from pyproj import CRS

    parameters = "".join(f',PARAMETER["",{value:.3f},{_DEGREE},ID["EPSG",{key}]]' for key, value in angles.items())
    conversion = f'CONVERSION["{method}",METHOD["{method}",ID["EPSG",{code}]]{parameters}]'
    axes = 'CS[Cartesian,2],AXIS["(E)",east],AXIS["(N)",north],LENGTHUNIT["metre",1]'
    # As text, since pyproj's classes for this take as long as drawing the map.
    projected = CRS(f'PROJCRS["{method}",BASE{(base.geodetic_crs or base).to_2d().to_wkt()},{conversion},{axes}]')
    return bound_like(projected, base)
