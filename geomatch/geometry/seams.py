"""Longitudes and latitudes made ready for a projection: cut where the map's edge runs, with long edges divided."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from geomatch.geometry.shapes import Shapes, shapes_from_wkb

if TYPE_CHECKING:
    from shapely import Geometry

_LONGEST = 2.0
_HAIR = 1e-7


def cut_for(shapes: Shapes, meridian: float) -> Shapes:
    """The same rows, none of which crosses the far side from `meridian` or has an edge long enough to bend."""
    west, south, east, north = shapes.bounds.T
    first, last = (np.floor((side - meridian + 180) / 360) for side in (west - _HAIR, east + _HAIR))
    awkward = (first < last) & (west < east)
    for row in np.flatnonzero(np.hypot(east - west, north - south) > _LONGEST).tolist():
        rings = shapes.ring_start[
            shapes.part_start[shapes.row_start[row]] : shapes.part_start[shapes.row_start[row + 1]] + 1
        ]
        lengths = np.hypot(*np.diff(shapes.xy[rings[0] : rings[-1]], axis=0).T)
        lengths[rings[1:-1] - rings[0] - 1] = 0
        awkward[row] |= (lengths > _LONGEST).any()
    if not awkward.any():
        return shapes
    import pyarrow.compute as pc
    import shapely

    pieces = shapely.to_wkb([_cut(shape, meridian) for shape in shapes.geometries(np.flatnonzero(awkward))])
    wkb = shapes.wkb.cast(pa.large_binary()).combine_chunks()
    return shapes_from_wkb(pc.replace_with_mask(wkb, pa.array(awkward), pa.array(pieces, wkb.type)), shapes.crs)


def _cut(shape: Geometry, meridian: float) -> Geometry:
    import shapely

    pieces = []
    for part in shapely.get_parts(shapely.get_parts(shape)):
        if part.is_empty:
            continue
        whole = _unwrapped(part)
        turns = np.floor((np.array(whole.bounds[::2]) - meridian + 180 + [-_HAIR, _HAIR]) / 360).astype(int)
        if turns[0] == turns[1] or whole.geom_type == "Point":
            pieces.append(whole)
            continue
        for middle in meridian + 360 * np.arange(turns[0], turns[1] + 1):
            side = shapely.box(middle - 180 + _HAIR, -90, middle + 180 - _HAIR, 90)
            pieces.append(shapely.make_valid(whole, method="structure") & side)
    return shapely.geometrycollections([shapely.segmentize(piece, _LONGEST) for piece in pieces])


def _unwrapped(part: Geometry) -> Geometry:
    """With each edge taking the short way round. One from -180 to 180 goes all the way, as Antarctica's does."""
    import shapely

    def unwrap(line: Geometry) -> np.ndarray:
        xy: np.ndarray = shapely.get_coordinates(line)
        steps = np.diff(xy[:, 0])
        xy[1:, 0] -= 360 * np.cumsum(np.sign(steps) * ((abs(steps) > 180) & (abs(steps) < 360 - _HAIR)))
        return xy

    if part.geom_type == "LineString":
        return shapely.LineString(unwrap(part))
    if part.geom_type != "Polygon":
        return part
    shell, *holes = map(unwrap, shapely.get_rings(part))
    if abs(shell[-1, 0] - shell[0, 0]) > 180:  # it goes round a pole
        pole = np.copysign(90, shell[:, 1].mean())
        shell = np.vstack([shell, [shell[-1, 0], pole], [shell[0, 0], pole]])
    for hole in holes:
        hole[:, 0] -= 360 * np.floor((hole[0, 0] - shell[:, 0].min()) / 360)
    return shapely.Polygon(shell, holes)
