"""Rows that have the same shape, such as the flats of one building. Their geometry is worked through only once."""

from typing import NamedTuple

import numpy as np

from geomatch.geometry.shapes import Shapes
from geomatch.geometry.wkb_kernels import LINE


class Stacks(NamedTuple):
    """`rows` holds one stack after another. Each begins at its `start` there, and has `size` rows."""

    rows: np.ndarray
    start: np.ndarray
    size: np.ndarray

    def members(self, stacks: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """The first `counts` rows of each of these stacks."""
        return np.asarray(self.rows[ranges(self.start[stacks], counts)])

    def pairs(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every row of each stack in `a` with every row of its stack in `b`."""
        partners = np.repeat(b, self.size[a])
        return np.repeat(self.members(a, self.size[a]), self.size[partners]), self.members(
            partners, self.size[partners]
        )


def stacks_of(rows: np.ndarray, keys: np.ndarray) -> Stacks:
    """Gather `rows` that are equal in every column of `keys`, which has a line for each. They keep their order."""
    order = np.lexsort(keys.T)
    keys = keys[order]
    start = np.flatnonzero(np.append(True, (keys[1:] != keys[:-1]).any(axis=1))[: len(rows)])
    return Stacks(rows[order], start, np.diff(start, append=len(rows)))


def ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each start in turn, its count of rising numbers."""
    return np.asarray(np.arange(counts.sum()) + np.repeat(starts - np.cumsum(counts) + counts, counts))


def shape_keys(shapes: Shapes) -> np.ndarray | None:
    """A number that is equal for rows with the same edges, in any order. None if no two rows can have them."""
    placed = np.isfinite(shapes.bounds[:, 0])
    keys = _hashed(shapes.bounds)
    in_order = np.sort(keys[placed])
    repeated = in_order[1:][in_order[1:] == in_order[:-1]]
    if not len(repeated):
        return None
    rows = np.flatnonzero(np.isin(keys, repeated) & placed)
    first_ring, end_ring = (shapes.part_start[shapes.row_start[at]] for at in (rows, rows + 1))
    rings = ranges(first_ring, end_ring - first_ring)
    kinds = shapes.part_kind[np.searchsorted(shapes.part_start, rings, "right") - 1]
    sizes = shapes.ring_start[rings + 1] - shapes.ring_start[rings]
    first = np.cumsum(sizes) - sizes

    vertices = _hashed(shapes.xy[ranges(shapes.ring_start[rings], sizes)])
    before = np.roll(vertices, 1)
    before[first] = np.where(kinds == LINE, vertices[first], vertices[first + sizes - 1])
    edges = _mixed(vertices + before) * (vertices != before)
    of_rings = _mixed(np.add.reduceat(edges, first) + kinds.astype(np.uint64) + vertices[first] * (sizes == 1))
    keys[rows] += np.add.reduceat(of_rings, np.cumsum(end_ring - first_ring) - (end_ring - first_ring))
    return keys


def _hashed(numbers: np.ndarray) -> np.ndarray:
    keys = np.zeros(len(numbers), np.uint64)
    for column in numbers.T:
        keys = _mixed(keys + (column + 0.0).view(np.uint64))
    return keys


def _mixed(keys: np.ndarray) -> np.ndarray:
    """The output function of SplitMix64 (Steele, Lea and Flood 2014)."""
    keys = (keys ^ keys >> 30) * 0xBF58476D1CE4E5B9
    keys = (keys ^ keys >> 27) * 0x94D049BB133111EB
    return np.asarray(keys ^ keys >> 31)
