"""A packed R-tree on arrays. shapely's needs an object for each box and holds the GIL, too much for every segment."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from geomatch.core.jit import jit

FANOUT = 8
MIXED = -1
_BATCH = 100_000


class BoxTree(NamedTuple):
    """`boxes` holds the items in `order`, and then each level above them. `levels` says where each starts."""

    boxes: np.ndarray
    levels: np.ndarray
    order: np.ndarray

    def owners(self, of_items: np.ndarray) -> np.ndarray:
        """For each box, the owner of all the items below it, or MIXED. `of_items` is in the tree's order."""
        levels = [of_items.astype(np.int32)]
        while len(levels[-1]) > 1:
            starts = np.arange(0, len(levels[-1]), FANOUT)
            low, high = np.minimum.reduceat(levels[-1], starts), np.maximum.reduceat(levels[-1], starts)
            levels.append(np.where(low == high, low, MIXED))
        return np.concatenate(levels)

    def batches(
        self, queries: np.ndarray, reach: float, first: int = -1, owners: np.ndarray | None = None
    ) -> Iterator[np.ndarray]:
        """Pairs of a query and an item's position, within `reach` of each other, a bounded number at a time.

        Where the queries are the tree's own items from position `first` on, each pair comes once, and with `owners`
        no pair of one owner.
        """
        return _batches(self.boxes, self.levels, queries, reach, first, owners)


def overlapping(boxes: np.ndarray, levels: np.ndarray, queries: np.ndarray, reach: float, first: int) -> np.ndarray:
    """All the pairs of `BoxTree.batches` at once, for a tree's `boxes` and `levels`."""
    return np.concatenate([np.zeros((0, 2), np.int64), *_batches(boxes, levels, queries, reach, first, None)])


def _batches(
    boxes: np.ndarray, levels: np.ndarray, queries: np.ndarray, reach: float, first: int, owners: np.ndarray | None
) -> Iterator[np.ndarray]:
    queries = np.require(queries, float, ["C", "W"])
    done = 0
    owners = np.zeros(0, np.int32) if owners is None else owners
    while done < len(queries):
        pairs = np.empty((min(_BATCH, 64 * len(queries)) + levels[1], 2), np.int64)
        count, done = _search(boxes, levels, owners, queries, float(reach), first, done, pairs)
        yield pairs[:count]


def pack(boxes: np.ndarray) -> BoxTree:
    """A tree of boxes, each given as x0, y0, x1, y1."""
    order = np.argsort(_hilbert(boxes))
    levels = [boxes.take(order, axis=0)]
    while len(levels[-1]) > 1:
        levels.append(_parents(levels[-1]))
    return BoxTree(np.concatenate(levels), np.cumsum([0] + [len(level) for level in levels]), order)


@jit
def _parents(boxes: np.ndarray) -> np.ndarray:
    parents = boxes[::FANOUT].copy()
    for i in range(len(boxes)):
        for side in range(2):
            parents[i // FANOUT, side] = min(parents[i // FANOUT, side], boxes[i, side])
            parents[i // FANOUT, side + 2] = max(parents[i // FANOUT, side + 2], boxes[i, side + 2])
    return parents


@jit
def _hilbert(boxes: np.ndarray) -> np.ndarray:
    x0 = y0 = np.inf
    x1 = y1 = -np.inf
    for i in range(len(boxes)):
        x0, y0, x1, y1 = min(x0, boxes[i, 0]), min(y0, boxes[i, 1]), max(x1, boxes[i, 2]), max(y1, boxes[i, 3])
    scale = (2**24 - 1) / max(x1 - x0, y1 - y0, 1e-100)
    keys = np.empty(len(boxes), np.int64)
    for i in range(len(boxes)):
        x, y = int(((boxes[i, 0] + boxes[i, 2]) / 2 - x0) * scale), int(((boxes[i, 1] + boxes[i, 3]) / 2 - y0) * scale)
        key = 0
        for bit in range(23, -1, -1):
            right, up = x >> bit & 1, y >> bit & 1
            key = key << 2 | (3 * right ^ up)
            mirror = -(right & (1 - up))
            swap = (x ^ y) & (up - 1)
            x, y = x ^ mirror ^ swap, y ^ mirror ^ swap
        keys[i] = key
    return keys


@jit
def _search(
    boxes: np.ndarray,
    levels: np.ndarray,
    owners: np.ndarray,
    queries: np.ndarray,
    reach: float,
    first: int,
    done: int,
    pairs: np.ndarray,
) -> tuple[int, int]:
    """Go on through the queries while `pairs` is sure to hold the next one's pairs. Returns how many of each."""
    stack = np.empty((FANOUT * len(levels), 2), np.int64)
    count = 0
    for q in range(done, len(queries)):
        if count + levels[1] > len(pairs):
            return count, q
        x0, y0, x1, y1 = queries[q, 0] - reach, queries[q, 1] - reach, queries[q, 2] + reach, queries[q, 3] + reach
        lowest = first + q + 1 if first >= 0 else 0
        stack[0, 0], stack[0, 1] = len(levels) - 2, 0
        depth = 1
        while depth:
            depth -= 1
            level = stack[depth, 0]
            start = stack[depth, 1]
            for node in range(max(start, lowest >> 3 * level), min(start + FANOUT, levels[level + 1] - levels[level])):
                at = levels[level] + node
                if (boxes[at, 0] <= x1) & (boxes[at, 2] >= x0) & (boxes[at, 1] <= y1) & (boxes[at, 3] >= y0):
                    if len(owners) and owners[at] == owners[first + q]:
                        continue
                    if level:
                        stack[depth, 0], stack[depth, 1] = level - 1, node * FANOUT
                        depth += 1
                    else:
                        pairs[count, 0], pairs[count, 1] = q, node
                        count += 1
    return count, len(queries)
