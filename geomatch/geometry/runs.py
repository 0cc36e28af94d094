"""Outlines cut into short runs of segments, in a tree, so that only nearby segments are ever compared."""

from typing import NamedTuple

import numpy as np

from geomatch.core.jit import jit
from geomatch.geometry.boxtree import BoxTree, pack
from geomatch.geometry.shapes import Shapes
from geomatch.geometry.wkb_kernels import POLYGON

FIRST, LAST, END, RING, PART, ROW = range(6)
_SEGMENTS = 8


def runs_of(shapes: Shapes, keep: np.ndarray | None = None) -> tuple[np.ndarray, BoxTree]:
    """The runs of all rows, or of those that the mask `keep` holds, in the order of their tree.

    A run's segments start at the vertices FIRST to LAST, and the last one ends at END.
    """
    runs, boxes = _cut(*shapes.arrays)
    if keep is not None and not keep.all():
        runs, boxes = runs[keep[runs[:, ROW]]], boxes[keep[runs[:, ROW]]]
    tree = pack(boxes)
    return runs.take(tree.order, axis=0), tree


class Segment(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float


@jit
def segment(xy: np.ndarray, i: int, last: int, end: int) -> Segment:
    """The one that starts at vertex i of a run."""
    j = end if i == last else i + 1
    return Segment(xy[i, 0], xy[i, 1], xy[j, 0], xy[j, 1])


@jit
def shifted(s: Segment, dx: float) -> Segment:
    """The segment, moved east by `dx`."""
    return Segment(s.x0 + dx, s.y0, s.x1 + dx, s.y1)


@jit
def squared_distance(x: float, y: float, s: Segment, squeeze: float) -> float:
    """From a point to a segment, with x scaled by `squeeze`."""
    dx, dy, px, py = (s.x1 - s.x0) * squeeze, s.y1 - s.y0, (x - s.x0) * squeeze, y - s.y0
    span = dx * dx + dy * dy
    t = min(max((px * dx + py * dy) / span, 0.0), 1.0) if span else 0.0
    return (px - t * dx) ** 2 + (py - t * dy) ** 2


@jit
def _cut(
    xy: np.ndarray, ring_start: np.ndarray, part_start: np.ndarray, part_kind: np.ndarray, row_start: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    most = len(xy) // _SEGMENTS + len(ring_start)
    runs = np.empty((most, 6), np.int32)
    boxes = np.empty((most, 4))
    count = 0
    for row in range(len(row_start) - 1):
        for part in range(row_start[row], row_start[row + 1]):
            for ring in range(part_start[part], part_start[part + 1]):
                start, stop = ring_start[ring], ring_start[ring + 1] - 1
                is_open = part_kind[part] == POLYGON and (xy[start, 0] != xy[stop, 0] or xy[start, 1] != xy[stop, 1])
                final = stop if is_open or start == stop else stop - 1
                for first in range(start, final + 1, _SEGMENTS):
                    last = min(first + _SEGMENTS - 1, final)
                    end = start if last == stop else last + 1
                    for column, value in enumerate((first, last, end, ring, part, row)):
                        runs[count, column] = value
                    for side in range(2):
                        low = high = xy[end, side]
                        for i in range(first, last + 1):
                            low, high = min(low, xy[i, side]), max(high, xy[i, side])
                        boxes[count, side], boxes[count, side + 2] = low, high
                    count += 1
    return runs[:count], boxes[:count]
