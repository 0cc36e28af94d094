"""Outlines as GEOS geometries. Those in longitude and latitude are folded into one turn of the world."""

import numpy as np
import shapely
from shapely import GeometryType, affinity

from geomatch.geometry.date_line import Outlines, side_by_side
from geomatch.geometry.wkb_kernels import LINE, POLYGON

_HAIR = 1e-9


def polygons_of(outlines: Outlines) -> np.ndarray:
    """A multipolygon for each row, from outlines of polygons alone. It may be invalid or empty."""
    starts = (outlines.ring_start, outlines.part_start, outlines.row_start)
    return np.asarray(shapely.from_ragged_array(GeometryType.MULTIPOLYGON, outlines.xy, starts))


def points_and_lines_of(outlines: Outlines) -> np.ndarray:
    """A collection of each row's points and lines, or None."""
    sizes = np.diff(outlines.ring_start)
    kinds = np.repeat(outlines.part_kind, np.diff(outlines.part_start))
    parts = shapely.points(outlines.xy[outlines.ring_start[:-1]])
    parts[kinds == POLYGON] = None
    in_line = np.repeat((kinds == LINE) & (sizes > 1), sizes)
    shapely.linestrings(outlines.xy[in_line], indices=np.repeat(np.arange(len(sizes)), sizes)[in_line], out=parts)
    rows = np.full(len(outlines.row_start) - 1, None)
    owners = np.repeat(np.arange(len(rows)), np.diff(outlines.part_start[outlines.row_start]))
    shapely.geometrycollections(parts, indices=owners, out=rows)
    return rows


def folded(outlines: Outlines, turn: float, meridian: float = 0.0) -> np.ndarray:
    """Each row's polygons within half a turn of the meridian. What reaches farther comes in on the other side."""
    polygons = polygons_of(side_by_side(outlines, turn, meridian) if len(outlines.xy) else outlines)
    west, _, east, _ = shapely.bounds(polygons).T
    # Bounds pass over holes, and those of a polygon round a pole may lie outside its shell.
    reaching_out = (np.maximum(meridian - west, east - meridian) > turn / 2 + _HAIR) | (east - west > turn - _HAIR)
    for row in np.flatnonzero(reaching_out):
        parts = []
        for part in polygons[row].geoms:
            shell, *holes = (_folded_ring(ring, turn, meridian) for ring in shapely.get_rings(part))
            parts.append(shell - shapely.union_all(holes) if holes else shell)
        polygons[row] = shapely.union_all(parts)
    return without_long_steps(polygons, turn)


def without_long_steps(geometries: np.ndarray, turn: float) -> np.ndarray:
    """With no edge so long that it would be taken to go the other way round the world."""
    west, _, east, _ = shapely.bounds(geometries).T
    is_wide = east - west > turn / 2
    divided = geometries.copy()
    divided[is_wide] = shapely.segmentize(geometries[is_wide], turn / 2)
    return divided


def _folded_ring(ring: shapely.LinearRing, turn: float, meridian: float) -> shapely.Geometry:
    inside = shapely.make_valid(shapely.Polygon(ring), method="structure", keep_collapsed=False)
    world = shapely.box(meridian - turn / 2, -turn, meridian + turn / 2, turn)
    copies = [affinity.translate(inside, shift) for shift in (-turn, 0, turn)]
    parts = shapely.get_parts(shapely.intersection(copies, world))
    # On a grid, so that the two ends of a ring round a pole meet in spite of rounding.
    return shapely.union_all(parts[shapely.area(parts) > 0], grid_size=_HAIR / 10)
