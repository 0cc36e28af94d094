"""Which shapes touch, and along how much border. They need share no vertex."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from geomatch.core import limits
from geomatch.core.errors import GeomatchError
from geomatch.core.jit import jit
from geomatch.core.progress import SILENT, Progress, both, chunks, in_parallel
from geomatch.geometry.graph import Graph
from geomatch.geometry.measures import Earth, Measures, earth_of, length, measures
from geomatch.geometry.measures import tolerance as tolerance
from geomatch.geometry.nesting import nested_pairs
from geomatch.geometry.runs import (
    END,
    FIRST,
    LAST,
    PART,
    RING,
    ROW,
    Segment,
    Stretches,
    box_around,
    box_at,
    is_apart,
    segment,
    shifted,
    squared_distance,
    straddles,
    stretches_of,
)
from geomatch.geometry.shapes import Shapes
from geomatch.geometry.stacks import Stacks, shape_keys, stacks_of
from geomatch.geometry.wkb_kernels import POINT

_Touches = tuple[np.ndarray, np.ndarray, np.ndarray]
_HELD = 1_000_000
_BLOCK = 4096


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
        """Queen weights, or with `rook` only the pairs that share more than points."""
        keep = (self.border > 0) | self.overlap if rook else slice(None)
        return Graph.from_pairs(len(self.measures.area), self.a[keep], self.b[keep])


def contacts(shapes: Shapes, progress: Progress = SILENT) -> Contacts:
    """Find the rows that come within the tolerance of each other, also across 180°."""
    progress.update(0, "Finding neighbours")
    sizes = measures(shapes)
    return Contacts(*_touching(shapes, sizes.side, progress), sizes)


def queen(shapes: Shapes, progress: Progress = SILENT) -> Graph:
    """The queen weights of `contacts`. They come sooner, since one touch settles a pair and nothing is measured."""
    progress.update(0, "Finding neighbours")
    pairs = _touching(shapes, np.zeros(0, np.int8), progress)
    return Graph.from_pairs(len(shapes), pairs.a, pairs.b)


class _Pairs(NamedTuple):
    a: np.ndarray
    b: np.ndarray
    border: np.ndarray
    overlap: np.ndarray


def _touching(shapes: Shapes, side: np.ndarray, progress: Progress) -> _Pairs:
    """`side` is that of `Measures`. Where it is empty, only `a` and `b` are worked out."""
    placed = np.isfinite(shapes.bounds[:, 0])
    keys = shape_keys(shapes)
    if keys is None:
        return _touching_among(shapes, placed, side, progress)
    stacks = stacks_of(np.flatnonzero(placed), keys[placed, None])
    on_top = np.zeros(len(shapes), bool)
    on_top[stacks.rows[stacks.start]] = True
    return _with_stacked(_touching_among(shapes, on_top, side, progress), stacks, shapes)


def _touching_among(shapes: Shapes, keep: np.ndarray, side: np.ndarray, progress: Progress) -> _Pairs:
    n = len(shapes)
    reach = tolerance(shapes)
    earth = earth_of(shapes)
    indexed, nested = both(lambda: stretches_of(shapes, keep), lambda: nested_pairs(shapes, keep, progress))
    stretches, tree = indexed
    parts = tree.owners(stretches.runs[stretches.spans[:, 0], PART])

    def touch(queries: np.ndarray, shift: float) -> _Touches:
        boxes = tree.boxes[queries] + np.array([shift, 0, shift, 0])
        batches = []
        for pairs in tree.batches(boxes, reach) if shift else tree.batches(boxes, reach, int(queries[0]), parts):
            progress.check()
            pairs[:, 0] = queries[pairs[:, 0]]
            each = np.full(len(pairs), -1), np.zeros(len(pairs)), np.zeros(len(pairs), bool)
            _touch(shapes.xy, stretches, side, shift, pairs, reach, earth, n, *each)
            touching = each[0] >= 0
            batches.append((each[0][touching], each[1][touching], each[2][touching]))
            # Shapes that are nearly the same touch in every stretch, so memory would grow with their vertices too.
            if sum(len(keys) for keys, _, _ in batches[1:]) > max(_HELD, len(batches[0][0])):
                batches = [_summed(batches)]
        return _summed(batches)

    blocks = [(np.arange(block.start, block.stop), 0.0) for block in chunks(len(stretches.spans), _BLOCK)]
    if shapes.wraps:
        western = np.flatnonzero(stretches.around[:, 0] + shapes.turn <= shapes.extent[2] + reach)
        blocks += [(western[block], shapes.turn) for block in chunks(len(western), _BLOCK)]
    batches = in_parallel(lambda block: touch(*block), blocks, progress.part(0.3, 0.9))
    by_centre, by_vertex = (pairs.min(axis=1) * n + pairs.max(axis=1) for pairs in nested)
    if len(by_vertex):
        touching = np.sort(np.concatenate([keys for keys, _, _ in batches]))  # np.isin takes many times as long
        by_vertex = by_vertex[touching.searchsorted(by_vertex, "left") == touching.searchsorted(by_vertex, "right")]
    inside = np.concatenate([by_centre, by_vertex])
    batches.append((inside, np.zeros(len(inside)), np.ones(len(inside), bool)))
    keys, border, overlap = _summed(batches)
    return _Pairs(keys // max(n, 1), keys % max(n, 1), border, overlap)


def _with_stacked(top: _Pairs, stacks: Stacks, shapes: Shapes) -> _Pairs:
    """Give each row the contacts of the top row of its stack, and one with each other row there."""
    stack = np.zeros(len(shapes), np.int64)
    stack[stacks.rows] = np.repeat(np.arange(len(stacks.size)), stacks.size)
    is_self = top.a == top.b
    tall = np.flatnonzero(stacks.size > 1)
    first = stack[top.a[~is_self]]
    second = stack[top.b[~is_self]]
    self_stacks = stack[top.a[is_self]]
    times = stacks.size[first] * stacks.size[second]
    if (links := 2 * times.sum() + np.square(stacks.size[tall]).sum()) > limits.MAX_LINKS:
        raise GeomatchError(
            f"Up to {stacks.size.max():,} rows have the same shape, which makes {links:,} links; the limit is "
            f"{limits.MAX_LINKS:,}. Use nearest neighbours, such as knn:6."
        )
    a, b = stacks.pairs(first, second)
    selves = stacks.members(self_stacks, stacks.size[self_stacks])
    upper, lower = stacks.pairs(tall, tall)
    upper, lower = upper[upper < lower], lower[upper < lower]

    def spread(values: np.ndarray, within: np.ndarray) -> np.ndarray:
        between = np.repeat(values[~is_self], times)
        with_itself = np.repeat(values[is_self], stacks.size[self_stacks])
        return np.concatenate([between, with_itself, within])

    return _Pairs(
        np.concatenate([np.minimum(a, b), selves, upper]),
        np.concatenate([np.maximum(a, b), selves, lower]),
        spread(top.border, np.zeros(len(upper))),
        spread(top.overlap, shapes.part_kind[shapes.row_start[upper]] != POINT),
    )


def _summed(batches: list[_Touches]) -> _Touches:
    keys, border, overlap = (np.concatenate(column) for column in zip(*batches, strict=True))
    keys, inverse = np.unique(keys, return_inverse=True)
    return keys, np.bincount(inverse, border, len(keys)), np.bincount(inverse, overlap, len(keys)) > 0


@jit
def _compare(s: Segment, t: Segment, reach: float, earth: Earth) -> tuple[bool, float, bool]:
    """Whether two segments touch, the length along which they do, and whether they cross."""
    dx, dy = s.x1 - s.x0, s.y1 - s.y0
    low, high = np.inf, -np.inf
    # A common border begins and ends at an end of one of the two.
    for x, y, other in ((s.x0, s.y0, t), (s.x1, s.y1, t), (t.x0, t.y0, s), (t.x1, t.y1, s)):
        if squared_distance(x, y, other, 1.0) <= reach * reach:
            along = (x - s.x0) * dx + (y - s.y0) * dy
            low, high = min(low, along), max(high, along)
    if low > high:
        crosses = straddles(s, t, 0.0) and straddles(t, s, 0.0)
        return crosses, 0.0, crosses and straddles(s, t, reach) and straddles(t, s, reach)
    span = dx * dx + dy * dy
    if high - low <= 4 * reach * math.sqrt(span):
        return True, 0.0, False
    share = (high - low) / span
    return True, length(dx * share, dy * share, s.y0 + dy * (low + high) / 2 / span, earth), False


@jit
def _touch(
    xy: np.ndarray,
    stretches: Stretches,
    side: np.ndarray,
    shift: float,
    pairs: np.ndarray,
    reach: float,
    earth: Earth,
    n: int,
    keys: np.ndarray,
    border: np.ndarray,
    overlap: np.ndarray,
) -> None:
    """Fill the last three for the pairs of stretches that touch, once the first of each is moved east by `shift`.

    It is one function because a call with arrays counts references to them, for which the threads would queue.
    """
    runs, boxes, spans, around = stretches
    for pair in range(len(pairs)):
        first, second = pairs[pair, 0], pairs[pair, 1]
        row, other_row = runs[spans[first, 0], ROW], runs[spans[second, 0], ROW]
        sides = side[runs[spans[first, 0], RING]] * side[runs[spans[second, 0], RING]] if len(side) else 0
        is_settled = False
        for a in range(spans[first, 0], spans[first, 1]):
            near_run = box_around(shifted(box_at(boxes, a), shift), reach)
            if is_settled or is_apart(near_run, box_at(around, second)):
                continue
            for b in range(spans[second, 0], spans[second, 1]):
                if is_settled or is_apart(near_run, box_at(boxes, b)):
                    continue
                for i in range(runs[a, FIRST], runs[a, LAST] + 1):
                    s = shifted(segment(xy, i, runs[a, LAST], runs[a, END]), shift)
                    near_segment = box_around(s, reach)
                    if is_settled or is_apart(near_segment, box_at(boxes, b)):
                        continue
                    for j in range(runs[b, FIRST], runs[b, LAST] + 1):
                        t = segment(xy, j, runs[b, LAST], runs[b, END])
                        if is_settled or is_apart(near_segment, box_around(t, 0.0)):
                            continue
                        touches, common, crosses = _compare(s, t, reach, earth)
                        if touches:
                            keys[pair] = np.int64(min(row, other_row)) * n + max(row, other_row)
                            border[pair] += common
                            # Polygons that lie on the same side of a common border overlap.
                            same_way = (s.x1 - s.x0) * (t.x1 - t.x0) + (s.y1 - s.y0) * (t.y1 - t.y0)
                            overlap[pair] |= (crosses and sides != 0) or (common > 0 and same_way * sides > 0)
                            is_settled = not len(side)
