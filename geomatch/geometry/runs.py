"""Outlines cut into short runs of segments, in a tree, so that only nearby segments are ever compared."""

from typing import NamedTuple

import numpy as np

from geomatch.core.jit import jit
from geomatch.geometry.boxtree import BoxTree, pack
from geomatch.geometry.shapes import Shapes
from geomatch.geometry.wkb_kernels import POLYGON

FIRST, LAST, END, RING, PART, ROW = range(6)
_SEGMENTS = 8
_RUNS = 16


def runs_of(shapes: Shapes, keep: np.ndarray | None = None) -> tuple[np.ndarray, BoxTree]:
    """The runs of all rows, or of those that the mask `keep` holds, in the order of their tree.

    A run's segments start at the vertices FIRST to LAST, and the last one ends at END.
    """
    runs, boxes = _runs_along_rings(shapes, keep)
    tree = pack(boxes)
    return runs.take(tree.order, axis=0), tree


class Stretches(NamedTuple):
    """Runs in the order of their rings, with their boxes, a few to a stretch.

    Stretch i has the runs from `spans[i, 0]` up to `spans[i, 1]`, and the box `around[i]`.
    """

    runs: np.ndarray
    boxes: np.ndarray
    spans: np.ndarray
    around: np.ndarray


def stretches_of(shapes: Shapes, keep: np.ndarray) -> tuple[Stretches, BoxTree]:
    """The stretches of the rows that a mask holds, in the order of their tree. Most small rings are one stretch."""
    runs, boxes = _runs_along_rings(shapes, keep)
    spans, around = _gather(runs, boxes)
    tree = pack(around)
    return Stretches(runs, boxes, spans.take(tree.order, axis=0), tree.boxes[: len(spans)]), tree


def _runs_along_rings(shapes: Shapes, keep: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    runs, boxes = _cut(*shapes.arrays)
    if keep is None or keep.all():
        return runs, boxes
    is_kept = keep[runs[:, ROW]]
    return runs[is_kept], boxes[is_kept]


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
def box_at(boxes: np.ndarray, i: int) -> Segment:
    """A box as its rising diagonal."""
    return Segment(boxes[i, 0], boxes[i, 1], boxes[i, 2], boxes[i, 3])


@jit
def box_around(s: Segment, reach: float) -> Segment:
    """The box that holds all within `reach` of a segment."""
    return Segment(min(s.x0, s.x1) - reach, min(s.y0, s.y1) - reach, max(s.x0, s.x1) + reach, max(s.y0, s.y1) + reach)


@jit
def is_apart(box: Segment, other: Segment) -> bool:
    """Whether two boxes have no point in common."""
    return (box.x0 > other.x1) | (box.x1 < other.x0) | (box.y0 > other.y1) | (box.y1 < other.y0)


@jit
def squared_distance(x: float, y: float, s: Segment, squeeze: float) -> float:
    """From a point to a segment, with x scaled by `squeeze`."""
    dx, dy, px, py = (s.x1 - s.x0) * squeeze, s.y1 - s.y0, (x - s.x0) * squeeze, y - s.y0
    span = dx * dx + dy * dy
    t = min(max((px * dx + py * dy) / span, 0.0), 1.0) if span else 0.0
    return (px - t * dx) ** 2 + (py - t * dy) ** 2


@jit
def straddles(s: Segment, t: Segment, reach: float) -> bool:
    """Whether the ends of t lie clearly on either side of the line through s."""
    dx, dy = s.x1 - s.x0, s.y1 - s.y0
    p, q = dx * (t.y0 - s.y0) - dy * (t.x0 - s.x0), dx * (t.y1 - s.y0) - dy * (t.x1 - s.x0)
    return p * q < 0 and min(p * p, q * q) > reach * reach * (dx * dx + dy * dy)


@jit
def signed_area(xy: np.ndarray, first: int, last: int) -> float:
    """Of the ring from vertex `first` to `last`, closed or not. It is above 0 if that runs anticlockwise."""
    twice = 0.0
    for i in range(first + 1, last):
        twice += (xy[i, 0] - xy[first, 0]) * (xy[i + 1, 1] - xy[first, 1])
        twice -= (xy[i, 1] - xy[first, 1]) * (xy[i + 1, 0] - xy[first, 0])
    return twice / 2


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


@jit
def _gather(runs: np.ndarray, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    spans = np.empty((len(runs), 2), np.int64)
    around = np.empty((len(runs), 4))
    at = -1
    for run in range(len(runs)):
        is_first = at < 0 or runs[run, RING] != runs[run - 1, RING] or run - spans[at, 0] == _RUNS
        if is_first:
            at += 1
            spans[at, 0] = run
        spans[at, 1] = run + 1
        for side in range(2):
            low, high = boxes[run, side], boxes[run, side + 2]
            around[at, side] = low if is_first else min(low, around[at, side])
            around[at, side + 2] = high if is_first else max(high, around[at, side + 2])
    return spans[: at + 1], around[: at + 1]
