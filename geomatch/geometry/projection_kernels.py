"""Loops that mend and measure vertices in a projection."""

import math
from typing import Any

import numpy as np

from geomatch.core.jit import jit


@jit
def mend(xy: np.ndarray, start: int, stop: int, spare: int) -> None:
    """Move the vertices of a ring that a projection cannot show onto the last that it can, or else onto `spare`."""
    last = spare
    for i in range(start, stop):
        if math.isfinite(xy[i, 0] + xy[i, 1]):
            last = i
    for i in range(start, stop):
        if math.isfinite(xy[i, 0] + xy[i, 1]):
            last = i
        else:
            xy[i, 0], xy[i, 1] = xy[last, 0], xy[last, 1]


@jit
def enclose(
    xy: np.ndarray, ring_start: np.ndarray, part_start: np.ndarray, row_start: np.ndarray, bounds: np.ndarray
) -> None:
    """Each row's bounds, after mending it. Those of a row with no vertex to show are left alone."""
    for row in range(len(row_start) - 1):
        first, last = part_start[row_start[row]], part_start[row_start[row + 1]]
        x0 = math.inf
        y0 = math.inf
        x1 = -math.inf
        y1 = -math.inf
        shown: Any = np.int64(-1)  # a plain -1 would have `mend` compiled twice
        lost = False
        for i in range(ring_start[first], ring_start[last]):
            x, y = xy[i, 0], xy[i, 1]
            if math.isfinite(x + y):
                x0 = min(x0, x)
                y0 = min(y0, y)
                x1 = max(x1, x)
                y1 = max(y1, y)
                shown = i
            else:
                lost = True
        if shown >= 0:
            bounds[row, 0], bounds[row, 1], bounds[row, 2], bounds[row, 3] = x0, y0, x1, y1
            for ring in range(first, last if lost else first):
                mend(xy, ring_start[ring], ring_start[ring + 1], shown)
