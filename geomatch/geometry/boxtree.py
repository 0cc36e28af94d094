"""A packed R-tree on arrays. shapely's needs an object for each box and holds the GIL, too much for every segment."""

from typing import NamedTuple

import numpy as np

from geomatch.jit import jit

FANOUT = 8


class BoxTree(NamedTuple):
    """`boxes` holds the items in `order`, and then each level above them. `levels` says where each starts."""

    boxes: np.ndarray
    levels: np.ndarray
    order: np.ndarray


def pack(boxes: np.ndarray) -> BoxTree:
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
            mirror, swap = -(right & (1 - up)), (x ^ y) & (up - 1)
            x, y = x ^ mirror ^ swap, y ^ mirror ^ swap
        keys[i] = key
    return keys


@jit
def overlapping(boxes: np.ndarray, levels: np.ndarray, queries: np.ndarray, reach: float, first: int) -> np.ndarray:
    """Pairs of a query and an item's position, within `reach` of each other.

    Where the queries are the tree's own items from position `first` on, each pair comes once. Else give -1.
    """
    found = np.empty((8 * len(queries) + 64, 2), np.int64)
    stack = np.empty((FANOUT * len(levels), 2), np.int64)
    count = 0
    for q in range(len(queries)):
        x0, y0, x1, y1 = queries[q, 0] - reach, queries[q, 1] - reach, queries[q, 2] + reach, queries[q, 3] + reach
        lowest = first + q + 1 if first >= 0 else 0
        stack[0, 0], stack[0, 1] = len(levels) - 2, 0
        depth = 1
        while depth:
            depth -= 1
            level, start = stack[depth, 0], stack[depth, 1]
            if count + FANOUT > len(found):
                found = np.concatenate((found, found))
            for node in range(max(start, lowest >> 3 * level), min(start + FANOUT, levels[level + 1] - levels[level])):
                at = levels[level] + node
                if (boxes[at, 0] <= x1) & (boxes[at, 2] >= x0) & (boxes[at, 1] <= y1) & (boxes[at, 3] >= y0):
                    if level:
                        stack[depth, 0], stack[depth, 1] = level - 1, node * FANOUT
                        depth += 1
                    else:
                        found[count, 0], found[count, 1] = q, node
                        count += 1
    return found[:count]
