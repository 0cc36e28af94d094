"""Which shapes touch, and along how much border. They need share no vertex."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from geomatch.geometry import wkb_kernels
from geomatch.geometry.boxtree import overlapping, pack
from geomatch.geometry.graph import Graph
from geomatch.geometry.measures import Earth, Measures, earth_of, length, measures
from geomatch.geometry.runs import END, FIRST, LAST, PART, RING, ROW, Segment, runs_of, segment, squared_distance
from geomatch.geometry.shapes import KERNELS, Shapes
from geomatch.jit import jit
from geomatch.progress import SILENT, Progress, chunks, in_parallel

_Found = tuple[np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Contacts:
    """Pairs of rows a <= b that touch, their common border, and whether they cover common ground.

    A row touches itself where two of its parts do.
    """

    a: np.ndarray
    b: np.ndarray
    border: np.ndarray
    overlap: np.ndarray
    measures: Measures

    def graph(self, rook: bool) -> Graph:
        keep = (self.border > 0) | self.overlap if rook else slice(None)
        return Graph.from_pairs(len(self.measures.area), self.a[keep], self.b[keep])


def tolerance(shapes: Shapes) -> float:
    """About a millimetre. With no CRS, the share of the extent that a millimetre is of 1,000 km."""
    if shapes.crs is None or not shapes.crs.axis_info:
        x0, y0, x1, y1 = shapes.extent
        return 1e-9 * max(x1 - x0, y1 - y0)
    return 1e-8 if shapes.geographic else 1e-3 / shapes.crs.axis_info[0].unit_conversion_factor


def contacts(shapes: Shapes, progress: Progress = SILENT) -> Contacts:
    progress.update(0, "Finding neighbours")
    n, reach, earth = len(shapes), tolerance(shapes), earth_of(shapes)
    steps: list[Callable[[Shapes], Any]] = [runs_of, measures, _nested]
    (runs, tree), sizes, nested = in_parallel(lambda step: step(shapes), steps, progress.part(0, 0.3))

    def touch(block: slice) -> _Found:
        pairs = overlapping(tree.boxes, tree.levels, tree.boxes[block], reach, block.start)
        pairs[:, 0] += block.start
        return _summed([_touch(shapes.xy, runs, tree.boxes, sizes.side, pairs, reach, earth, n)])

    found = in_parallel(touch, chunks(len(runs), 8192), progress.part(0.3, 0.9))
    keys, border, overlap = _summed([*found, nested])
    return Contacts(keys // max(n, 1), keys % max(n, 1), border, overlap, sizes)


def _summed(found: list[_Found]) -> _Found:
    keys, border, overlap = (np.concatenate(column) for column in zip(*found, strict=True))
    keys, inverse = np.unique(keys, return_inverse=True)
    return keys, np.bincount(inverse, border, len(keys)), np.bincount(inverse, overlap, len(keys)) > 0


def _nested(shapes: Shapes) -> _Found:
    """Pairs where one shape lies in another, which their outlines do not show."""
    rows = np.flatnonzero(np.isfinite(shapes.bounds[:, 0]))
    keys = np.zeros(0, np.int64)
    if len(rows) and shapes.kind == wkb_kernels.POLYGON:
        tree = pack(shapes.bounds[rows])
        rows = rows[tree.order]
        inner, outer = rows[overlapping(tree.boxes, tree.levels, np.tile(shapes.centres[rows], 2), 0.0, -1)].T
        a, b = shapes.bounds[inner], shapes.bounds[outer]
        boxed = (inner != outer) & (a[:, :2] >= b[:, :2]).all(axis=1) & (a[:, 2:] <= b[:, 2:]).all(axis=1)
        inner, outer = inner[boxed], outer[boxed]
        inside = KERNELS.get("rows_cover", False)(*shapes.arrays, outer, shapes.centres[inner])
        keys = (np.minimum(inner, outer) * len(shapes) + np.maximum(inner, outer))[inside]
    return keys, np.zeros(len(keys)), np.ones(len(keys), bool)


@jit
def _straddles(s: Segment, t: Segment, reach: float) -> bool:
    """Whether the ends of t lie clearly on either side of the line through s."""
    dx, dy = s.x1 - s.x0, s.y1 - s.y0
    p, q = dx * (t.y0 - s.y0) - dy * (t.x0 - s.x0), dx * (t.y1 - s.y0) - dy * (t.x1 - s.x0)
    return p * q < 0 and min(p * p, q * q) > reach * reach * (dx * dx + dy * dy)


@jit
def _compare(s: Segment, t: Segment, reach: float, earth: Earth) -> tuple[bool, float, bool]:
    """Whether two segments touch, the length along which they do, and whether they cross."""
    dx, dy = s.x1 - s.x0, s.y1 - s.y0
    low, high = np.inf, -np.inf
    # A common stretch begins and ends at an end of one of the two.
    for x, y, other in ((s.x0, s.y0, t), (s.x1, s.y1, t), (t.x0, t.y0, s), (t.x1, t.y1, s)):
        if squared_distance(x, y, other, 1.0) <= reach * reach:
            along = (x - s.x0) * dx + (y - s.y0) * dy
            low, high = min(low, along), max(high, along)
    if low > high:
        crosses = _straddles(s, t, 0.0) and _straddles(t, s, 0.0)
        return crosses, 0.0, crosses and _straddles(s, t, reach) and _straddles(t, s, reach)
    span = dx * dx + dy * dy
    if high - low <= 4 * reach * math.sqrt(span):
        return True, 0.0, False
    share = (high - low) / span
    return True, length(dx * share, dy * share, s.y0 + dy * (low + high) / 2 / span, earth), False


@jit
def _touch(
    xy: np.ndarray,
    runs: np.ndarray,
    boxes: np.ndarray,
    side: np.ndarray,
    pairs: np.ndarray,
    reach: float,
    earth: Earth,
    n: int,
) -> _Found:
    keys, border, overlap = np.full(len(pairs), -1), np.zeros(len(pairs)), np.zeros(len(pairs), np.bool_)
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        if runs[a, PART] == runs[b, PART]:
            continue
        sides = side[runs[a, RING]] * side[runs[b, RING]]
        for i in range(runs[a, FIRST], runs[a, LAST] + 1):
            s = segment(xy, i, runs[a, LAST], runs[a, END])
            x0, x1 = min(s.x0, s.x1) - reach, max(s.x0, s.x1) + reach
            y0, y1 = min(s.y0, s.y1) - reach, max(s.y0, s.y1) + reach
            if (x0 > boxes[b, 2]) | (x1 < boxes[b, 0]) | (y0 > boxes[b, 3]) | (y1 < boxes[b, 1]):
                continue
            for j in range(runs[b, FIRST], runs[b, LAST] + 1):
                t = segment(xy, j, runs[b, LAST], runs[b, END])
                if (x0 > max(t.x0, t.x1)) | (x1 < min(t.x0, t.x1)) | (y0 > max(t.y0, t.y1)) | (y1 < min(t.y0, t.y1)):
                    continue
                touches, common, crosses = _compare(s, t, reach, earth)
                if touches:
                    keys[pair] = min(runs[a, ROW], runs[b, ROW]) * n + max(runs[a, ROW], runs[b, ROW])
                    border[pair] += common
                    # Polygons that lie on the same side of a common stretch overlap.
                    same_way = (s.x1 - s.x0) * (t.x1 - t.x0) + (s.y1 - s.y0) * (t.y1 - t.y0)
                    overlap[pair] |= (crosses and sides != 0) or (common > 0 and same_way * sides > 0)
    touching = keys >= 0
    return keys[touching], border[touching], overlap[touching]
