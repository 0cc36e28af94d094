"""A quick proof that a polygon of one ring is valid, which spares GEOS's far slower check for most of a layer."""

import numpy as np

from geomatch.core.jit import jit
from geomatch.geometry.runs import Segment
from geomatch.geometry.shapes import Shapes
from geomatch.geometry.wkb_kernels import POLYGON

_RUN = 8
_MOST_SEGMENTS = 4096  # every run of a ring is held against every other


def plainly_valid(shapes: Shapes, rows: slice, margin: float) -> np.ndarray:
    """Which of these rows are one closed ring that keeps `margin` away from itself. The others may be valid too."""
    return _plain_rows(*shapes.arrays._replace(row_start=shapes.row_start[rows.start : rows.stop + 1]), margin)


@jit
def _plain_rows(
    xy: np.ndarray,
    ring_start: np.ndarray,
    part_start: np.ndarray,
    part_kind: np.ndarray,
    row_start: np.ndarray,
    margin: float,
) -> np.ndarray:
    plain = np.zeros(len(row_start) - 1, np.bool_)
    boxes = np.empty((_MOST_SEGMENTS, 4))
    around = np.empty((_MOST_SEGMENTS // _RUN, 4))
    for row in range(len(plain)):
        part = row_start[row]
        if row_start[row + 1] == part + 1 and part_kind[part] == POLYGON:
            ring = part_start[part]
            if part_start[part + 1] == ring + 1:
                plain[row] = _is_simple(xy[ring_start[ring] : ring_start[ring + 1]], margin, boxes, around)
    return plain


@jit
def _is_simple(ring: np.ndarray, margin: float, boxes: np.ndarray, around: np.ndarray) -> bool:
    """From four segments on, one that doubles back or has no length brings two together that are not neighbours."""
    n = len(ring) - 1
    if not 4 <= n <= _MOST_SEGMENTS or ring[0, 0] != ring[n, 0] or ring[0, 1] != ring[n, 1]:
        return False
    runs = (n + _RUN - 1) // _RUN
    around[:runs, :2], around[:runs, 2:] = np.inf, -np.inf
    for i in range(n):
        for axis in range(2):
            if not np.isfinite(ring[i, axis]):
                return False
            low, high = min(ring[i, axis], ring[i + 1, axis]), max(ring[i, axis], ring[i + 1, axis]) + margin
            boxes[i, axis], boxes[i, axis + 2] = low, high
            around[i // _RUN, axis] = min(around[i // _RUN, axis], low)
            around[i // _RUN, axis + 2] = max(around[i // _RUN, axis + 2], high)
    for i in range(n):
        x0, y0, x1, y1 = boxes[i, 0], boxes[i, 1], boxes[i, 2], boxes[i, 3]
        for run in range((i + 2) // _RUN, runs):
            if (x0 > around[run, 2]) | (x1 < around[run, 0]) | (y0 > around[run, 3]) | (y1 < around[run, 1]):
                continue
            for j in range(max(i + 2, run * _RUN), min(run * _RUN + _RUN, n if i else n - 1)):
                if (x0 <= boxes[j, 2]) & (x1 >= boxes[j, 0]) & (y0 <= boxes[j, 3]) & (y1 >= boxes[j, 1]):
                    s = Segment(ring[i, 0], ring[i, 1], ring[i + 1, 0], ring[i + 1, 1])
                    t = Segment(ring[j, 0], ring[j, 1], ring[j + 1, 0], ring[j + 1, 1])
                    if not (_is_beside(s, t, margin) or _is_beside(t, s, margin)):
                        return False
    return True


@jit
def _is_beside(s: Segment, t: Segment, margin: float) -> bool:
    """Whether both ends of t lie clearly on one side of the line through s."""
    dx, dy = s.x1 - s.x0, s.y1 - s.y0
    p, q = dx * (t.y0 - s.y0) - dy * (t.x0 - s.x0), dx * (t.y1 - s.y0) - dy * (t.x1 - s.x0)
    return p * q > 0 and min(p * p, q * q) > margin * margin * (dx * dx + dy * dy)
