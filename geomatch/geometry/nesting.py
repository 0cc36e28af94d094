"""Shapes that lie inside others, which their outlines do not show."""

import numpy as np

from geomatch.core.jit import jit
from geomatch.core.progress import Progress, chunks
from geomatch.geometry.boxtree import pack
from geomatch.geometry.runs import signed_area
from geomatch.geometry.shapes import Shapes
from geomatch.geometry.wkb_kernels import POLYGON


def nested_pairs(shapes: Shapes, rows: np.ndarray, progress: Progress) -> np.ndarray:
    """Pairs of these rows where the first lies in the second's box, with its centre on it."""
    nested = [np.zeros((0, 2), np.int64)]
    if not len(rows) or shapes.kind != POLYGON:
        return nested[0]
    tree = pack(shapes.bounds[rows])
    rows = rows[tree.order]
    for shift in (0.0, -shapes.turn, shapes.turn) if shapes.wraps else (0.0,):
        moved = np.array([shift, 0.0])
        for pairs in tree.batches(np.tile(shapes.centres[rows] + moved, 2), 0.0):
            pairs = rows[pairs]
            pairs = pairs[pairs[:, 0] != pairs[:, 1]]
            inner, outer = shapes.bounds[pairs[:, 0]] + np.tile(moved, 2), shapes.bounds[pairs[:, 1]]
            pairs = pairs[(inner[:, :2] >= outer[:, :2]).all(axis=1) & (inner[:, 2:] <= outer[:, 2:]).all(axis=1)]
            pairs = pairs[np.lexsort((shapes.centres[pairs[:, 0], 1], pairs[:, 1]))]
            for block in chunks(len(pairs), 8192):
                progress.check()
                depth = np.zeros(block.stop - block.start, np.int64)
                holders = pairs[block, 1].copy()
                points = shapes.centres[pairs[block, 0]] + moved
                _wind(*shapes.arrays, holders, points, depth)
                nested.append(pairs[block][depth != 0])
    return np.concatenate(nested)


@jit
def _wind(
    xy: np.ndarray,
    ring_start: np.ndarray,
    part_start: np.ndarray,
    part_kind: np.ndarray,
    row_start: np.ndarray,
    rows: np.ndarray,
    points: np.ndarray,
    depth: np.ndarray,
) -> None:
    """Add to `depth` how often each row winds about its point.

    A row's points follow each other by rising y, so that one pass along its outline serves them all.
    """
    first = 0
    while first < len(rows):
        row = rows[first]
        end = first
        while end < len(rows) and rows[end] == row:
            end += 1
        part = row_start[row]
        for ring in range(part_start[part], part_start[row_start[row + 1]]):
            while ring >= part_start[part + 1]:
                part += 1
            if part_kind[part] != POLYGON:
                continue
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
