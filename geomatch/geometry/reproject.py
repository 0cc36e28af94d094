"""Laying two layers in one plane, so that they can be cut.

That is the plane of the first, where the second maps smoothly onto it. Around a pole, at the edge of a map and across
much of the world it does not, and both layers go down to the first one's longitudes and latitudes.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import shapely

from geomatch.core.progress import SILENT, Progress, chunks, in_parallel
from geomatch.geometry import repair
from geomatch.geometry.bending import TOLERANCE, Bend, bent
from geomatch.geometry.crs import metres_per_unit
from geomatch.geometry.date_line import Outlines, side_by_side, turn_of, wrapped
from geomatch.geometry.folding import folded, points_and_lines_of, polygons_of
from geomatch.geometry.globe import Globe, globe_of, grid_over, off_the_map
from geomatch.geometry.route import Box, Route, datum_notes, route
from geomatch.geometry.shapes import Shapes, outlines_of, shapes_from_wkb
from geomatch.geometry.wkb_kernels import POLYGON

if TYPE_CHECKING:
    from pyproj import CRS

_MARGIN_SHARE = 0.05
_MARGIN_METRES = 1000
_AT_THE_POLE = 0.2499  # of a turn


@dataclass(frozen=True, eq=False)
class CommonPlane:
    """The first layer's `shapes` and the second's polygons as `zones`, in one CRS.

    That is the first's own, or else the base of its `globe`. The `trimmed` zones lack ground that is far from the first
    layer. `lost` has each layer's rows that lie off its map, and `notes` are for the user.
    """

    shapes: Shapes
    zones: repair.Valid
    trimmed: np.ndarray
    lost: tuple[np.ndarray, np.ndarray]
    globe: Globe | None = None
    notes: tuple[str, ...] = ()


def common_plane(first: Shapes, second: Shapes, zones: repair.Valid, progress: Progress) -> CommonPlane:
    """`zones` are the valid polygons of `second`."""
    plane = CommonPlane(first, zones, np.zeros(len(second), bool), (off_the_map(first), off_the_map(second)))
    if first.crs is None or second.crs is None or first.crs.equals(second.crs, ignore_axis_order=True):
        return plane
    way = route(second.crs, first.crs)
    our_globe = globe_of(first.crs)
    their_globe = globe_of(second.crs)
    if window := _smooth_window(first.extent, way, first.crs):
        near, trimmed = _within(zones, window, second.turn, plane.lost[1])
        bend = Bend(way.forward, metres_per_unit(second.crs), metres_per_unit(first.crs))
        placed = _valid(polygons_of(bent(outlines_of(near.wkb), bend, progress.part(0, 0.6))), progress.part(0.6, 1))
        plane = replace(plane, zones=placed, trimmed=trimmed)
    else:
        our_base = our_globe.base if our_globe else first.crs
        their_base = their_globe.base if their_globe else second.crs
        way = route(their_base, our_base)
        outlines = outlines_of(_without(zones, plane.lost[1]).wkb)
        if their_globe:
            outlines = their_globe.lowered(outlines, progress.part(0, 0.3))
        outlines = _shifted(outlines, their_base, our_base, progress.part(0.3, 0.4))
        plane = replace(plane, zones=_valid(folded(outlines, turn_of(our_base)), progress.part(0.4, 0.6)))
        if our_globe:
            plane = replace(plane, shapes=lowered(first, our_globe, progress.part(0.6, 1)), globe=our_globe)
    return replace(plane, notes=datum_notes(first.crs, second.crs, way))


def raised(polygons: np.ndarray, globe: Globe) -> np.ndarray:
    """Polygons on the globe, as valid ones on its map."""
    return _valid(polygons_of(globe.raised(outlines_of(repair.to_wkb(polygons))))).geometries


def _valid(polygons: np.ndarray, progress: Progress = SILENT) -> repair.Valid:
    def mend(rows: slice) -> repair.Valid:
        return repair.mended(polygons[rows], math.inf)

    return repair.joined(in_parallel(mend, chunks(len(polygons), min(2048, len(polygons) // 8 + 1)), progress))


def _without(valid: repair.Valid, rows: np.ndarray) -> repair.Valid:
    return repair.replaced(valid, rows, np.full(len(rows), None))


def _smooth_window(extent: Box, way: Route, target: CRS) -> Box | None:
    """A box of the source that holds all of the target's `extent`. None unless both map smoothly onto each other."""
    x0, y0, x1, y1 = extent
    metres = metres_per_unit(target)
    margin = _MARGIN_SHARE * max(x1 - x0, y1 - y0) + _MARGIN_METRES / metres
    grid = grid_over((x0 - margin, y0 - margin, x1 + margin, y1 + margin))
    there = way.inverse(grid)
    if not _is_smooth(there) or not np.abs(way.forward(there) - grid).max() < margin / 10:
        return None
    window = (there[..., 0].min(), there[..., 1].min(), there[..., 0].max(), there[..., 1].max())
    return window if _is_smooth(way.forward(grid_over(window))) else None


def _is_smooth(grid: np.ndarray) -> bool:
    """Whether each step between the moved nodes of a grid is much like the one before it."""
    if not np.isfinite(grid).all():
        return False
    for nodes in (grid, grid.swapaxes(0, 1)):
        steps = np.diff(nodes, axis=0)
        if (np.linalg.norm(np.diff(steps, axis=0), axis=-1) > 0.25 * np.linalg.norm(steps[1:], axis=-1)).any():
            return False
    return True


def _within(zones: repair.Valid, window: Box, turn: float, lost: np.ndarray) -> tuple[repair.Valid, np.ndarray]:
    """Only the ground in the window, and which rows had more: a regional projection tears the rest of the world."""
    x0, y0, x1, y1 = window
    shifts = np.array([-turn, 0, turn] if turn else [0])[:, None]
    west, south, east, north = shapely.bounds(zones.geometries).T
    is_inside = ((west >= x0 + shifts) & (east <= x1 + shifts) & (south >= y0) & (north <= y1)).any(axis=0)
    is_inside[lost] = False
    rows = np.flatnonzero(~is_inside)
    boxes = shapely.union_all(shapely.box(x0 + shifts[:, 0], y0, x1 + shifts[:, 0], y1))
    near = repair.only_polygons(shapely.intersection(zones.geometries[rows], boxes))
    near[np.isin(rows, lost)] = None
    return repair.replaced(zones, rows, near), ~is_inside


def _shifted(outlines: Outlines, source: CRS, target: CRS, progress: Progress) -> Outlines:
    """From one system of longitudes and latitudes to another, with no new jump, and with the poles in place."""
    if source.equals(target, ignore_axis_order=True):
        return outlines
    way = route(source, target)
    turn = turn_of(target)
    scale = turn / turn_of(source)
    offset = np.array([_prime_meridian(source) - _prime_meridian(target), 0]) * turn

    def shift(xy: np.ndarray) -> np.ndarray:
        unshifted = xy * scale + offset
        steps = way.forward(xy) - unshifted
        steps[:, 0] = wrapped(steps[:, 0], turn)
        steps[np.abs(unshifted[:, 1]) > _AT_THE_POLE * turn] = 0
        return np.asarray(unshifted + steps)

    return bent(outlines, Bend(shift, metres_per_unit(source), metres_per_unit(target), turn), progress)


def _prime_meridian(crs: CRS) -> float:
    """In turns east of Greenwich."""
    meridian = crs.prime_meridian
    return meridian.longitude * float(meridian.unit_conversion_factor) / math.tau if meridian else 0.0


def lowered(shapes: Shapes, globe: Globe, progress: Progress = SILENT, tolerance: float = TOLERANCE) -> Shapes:
    """The same rows on their globe, with valid polygons. Those that lie off the map have no geometry there."""
    lost = globe.lost(shapes)
    geometries = np.full(len(shapes), None)
    if (shapes.part_kind != POLYGON).any():
        outlines = globe.lowered(shapes.arrays, progress.part(0, 0.2), tolerance)
        geometries = points_and_lines_of(side_by_side(outlines, globe.turn, globe.meridian))
    if shapes.kind == POLYGON:
        valid = _without(repair.valid_polygons(shapes, progress.part(0.2, 0.4)), lost)
        outlines = globe.lowered(outlines_of(valid.wkb), progress.part(0.4, 0.7), tolerance)
        polygons = _valid(folded(outlines, globe.turn, globe.meridian), progress.part(0.7, 1)).geometries
        geometries = np.where(shapely.is_geometry(polygons), polygons, geometries)
    geometries[lost] = None
    return shapes_from_wkb(repair.to_wkb(geometries), globe.base)
