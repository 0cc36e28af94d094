"""Longitudes and latitudes made ready for a projection: cut where the map's edge runs."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from geomatch.geometry.shapes import Shapes, shapes_from_wkb
from geomatch.geometry.wkb_kernels import POLYGON

if TYPE_CHECKING:
    from shapely import Geometry

_HAIR = 1e-7


def cut_for(shapes: Shapes, meridian: float) -> Shapes:
    """The same rows, none of which crosses the far side from `meridian`."""
    west, _, east, _ = shapes.bounds.T
    awkward = (_turn(west - _HAIR, meridian) < _turn(east + _HAIR, meridian)) & (west < east)
    if not awkward.any():
        return shapes
    import pyarrow.compute as pc
    import shapely

    pieces = shapely.to_wkb([_cut(shapes, row, meridian) for row in np.flatnonzero(awkward).tolist()])
    wkb = shapes.wkb.cast(pa.large_binary()).combine_chunks()
    return shapes_from_wkb(pc.replace_with_mask(wkb, pa.array(awkward), pa.array(pieces, wkb.type)), shapes.crs)


def _cut(shapes: Shapes, row: int, meridian: float) -> Geometry:
    import shapely

    pieces = []
    for part in range(shapes.row_start[row], shapes.row_start[row + 1]):
        whole = _part(shapes, part)
        west, _, east, _ = whole.bounds
        first, last = _turn(np.array([west - _HAIR, east + _HAIR]), meridian).tolist()
        if first == last or west == east:
            pieces.append(whole)
            continue
        for middle in meridian + 360 * np.arange(first, last + 1):
            side = shapely.box(middle - 180 + _HAIR, -90, middle + 180 - _HAIR, 90)
            pieces.append(shapely.make_valid(whole) & side)
    return shapely.geometrycollections(shapely.segmentize(pieces, 90))  # a longer step could be taken for a jump


def _turn(longitude: np.ndarray, meridian: float) -> np.ndarray:
    """How many times round the world from the map's own stretch of longitudes."""
    return np.asarray(np.floor((longitude - meridian + 180) / 360))


def _part(shapes: Shapes, part: int) -> Geometry:
    """From the arrays, where no ring jumps at 180° and one round a pole is closed through it."""
    import shapely

    starts = shapes.ring_start[shapes.part_start[part] : shapes.part_start[part + 1] + 1]
    shell, *holes = (shapes.xy[start:stop] for start, stop in pairwise(starts))
    if shapes.part_kind[part] == POLYGON and len(shell) > 2:
        return shapely.Polygon(shell, [hole for hole in holes if len(hole) > 2])
    return shapely.LineString(shell) if len(shell) > 1 else shapely.Point(shell[0])
