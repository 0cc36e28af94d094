"""Shapes that lie inside others, which their outlines do not show."""

from typing import NamedTuple

import numpy as np

from geomatch.core.jit import jit
from geomatch.core.progress import Progress, chunks
from geomatch.geometry.boxtree import pack
from geomatch.geometry.runs import signed_area
from geomatch.geometry.shapes import Shapes
from geomatch.geometry.wkb_kernels import POLYGON, measure


class Nested(NamedTuple):
    """Pairs of rows where a part of the first lies in the box of a part of the second.

    `by_centre` have its centre on the second, so they overlap. `by_vertex` have a vertex of it there, which finds a
    part that covers a hole. One that just fills the hole may be among those, so they overlap only if their
    outlines do not touch.
    """

    by_centre: np.ndarray
    by_vertex: np.ndarray


def nested_pairs(shapes: Shapes, keep: np.ndarray, progress: Progress) -> Nested:
    """Among the rows that the mask `keep` holds."""
    by_centre = [np.zeros((0, 2), np.int64)]
    by_vertex = [np.zeros((0, 2), np.int64)]
    if not keep.any() or shapes.kind != POLYGON:
        return Nested(by_centre[0], by_vertex[0])
    row_of = np.repeat(np.arange(len(shapes)), np.diff(shapes.row_start))
    bounds, centres = _measured_parts(shapes, row_of)
    parts = np.flatnonzero(keep[row_of] & np.isfinite(bounds[:, 0]))
    tree = pack(bounds[parts])
    parts = parts[tree.order]
    for shift in (0.0, -shapes.turn, shapes.turn) if shapes.wraps else (0.0,):
        moved = np.array([shift, 0.0])
        for pairs in tree.batches(np.tile(centres[parts] + moved, 2), 0.0):
            pairs = parts[pairs]
            pairs = pairs[row_of[pairs[:, 0]] != row_of[pairs[:, 1]]]
            inner, outer = bounds[pairs[:, 0]] + np.tile(moved, 2), bounds[pairs[:, 1]]
            pairs = pairs[(inner[:, :2] >= outer[:, :2]).all(axis=1) & (inner[:, 2:] <= outer[:, 2:]).all(axis=1)]
            is_held = _holds(shapes, pairs[:, 1], centres[pairs[:, 0]] + moved, progress)
            by_centre.append(row_of[pairs[is_held]])
            has_holes = shapes.part_start[pairs[:, 1] + 1] - shapes.part_start[pairs[:, 1]] > 1
            pairs = pairs[has_holes & ~is_held]
            vertices = shapes.xy[shapes.ring_start[shapes.part_start[pairs[:, 0]]]]
            by_vertex.append(row_of[pairs[_holds(shapes, pairs[:, 1], vertices + moved, progress)]])
    return Nested(np.concatenate(by_centre), np.concatenate(by_vertex))


def _measured_parts(shapes: Shapes, row_of: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each part's bounds and centre. Those of a row's only part are known."""
    bounds = shapes.bounds[row_of]
    centres = shapes.centres[row_of]
    among_several = np.flatnonzero(np.diff(shapes.row_start)[row_of] > 1)
    if len(among_several):
        bounds[among_several] = np.nan
        _measure_each(shapes.xy, shapes.ring_start, shapes.part_start, shapes.part_kind, among_several, bounds, centres)
    return bounds, centres


@jit
def _measure_each(
    xy: np.ndarray,
    ring_start: np.ndarray,
    part_start: np.ndarray,
    part_kind: np.ndarray,
    parts: np.ndarray,
    bounds: np.ndarray,
    centres: np.ndarray,
) -> None:
    centroid = np.empty((1, 2))
    for part in parts:
        as_row = np.arange(part, part + 2)
        measure(xy, ring_start, part_start, part_kind, as_row, bounds[part:], centres[part:], centroid)


def _holds(shapes: Shapes, parts: np.ndarray, points: np.ndarray, progress: Progress) -> np.ndarray:
    """Whether each part is a polygon on which its point lies."""
    is_held = np.zeros(len(parts), bool)
    order = np.lexsort((points[:, 1], parts))
    order = order[shapes.part_kind[parts[order]] == POLYGON]
    for block in chunks(len(order), 8192):
        progress.check()
        chosen = order[block]
        depth = np.zeros(len(chosen), np.int64)
        _wind(shapes.xy, shapes.ring_start, shapes.part_start, parts[chosen], points[chosen], depth)
        is_held[chosen] = depth != 0
    return is_held


@jit
def _wind(
    xy: np.ndarray,
    ring_start: np.ndarray,
    part_start: np.ndarray,
    parts: np.ndarray,
    points: np.ndarray,
    depth: np.ndarray,
) -> None:
    """Add to `depth` how often each polygon part winds about its point.

    A part's points follow each other by rising y, so that one pass along its outline serves them all.
    """
    first = 0
    while first < len(parts):
        part = parts[first]
        end = first
        while end < len(parts) and parts[end] == part:
            end += 1
        for ring in range(part_start[part], part_start[part + 1]):
            j = ring_start[ring + 1] - 1
            side = 1 if (signed_area(xy, ring_start[ring], j) > 0) == (ring == part_start[part]) else -1
            at = first
            high = end
            while at < high:
                if points[(at + high) // 2, 1] < xy[j, 1]:
                    at = (at + high) // 2 + 1
                else:
                    high = (at + high) // 2
            for i in range(ring_start[ring], ring_start[ring + 1]):
                before = at
                while at < end and points[at, 1] < xy[i, 1]:
                    at += 1
                while at > first and points[at - 1, 1] >= xy[i, 1]:
                    at -= 1
                for point in range(min(before, at), max(before, at)):
                    along = (points[point, 1] - xy[j, 1]) / (xy[i, 1] - xy[j, 1])
                    if xy[j, 0] + along * (xy[i, 0] - xy[j, 0]) > points[point, 0]:
                        depth[point] += side if at > before else -side
                j = i
        first = end
