"""The cross-table of two clusterings, and the partners and pairings that follow from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from geomatch.core.errors import GeomatchError
from geomatch.stats.labels import Labels


class Lumps(NamedTuple):
    """What shuffling the labels of weighted rows depends on.

    `apart` is the chance that two units of weight lie in different rows of the layer. `row_counts` and
    `column_counts` are the clusters' sizes in rows.
    """

    apart: float
    row_counts: np.ndarray
    column_counts: np.ndarray


@dataclass(frozen=True, eq=False)
class Crosstab:
    """The cells that are not empty, in row order, over the rows that have both labels.

    `size` is a cell's count or its sum of weights. Only a weighted table has `lumps`.
    """

    shape: tuple[int, int]
    row: np.ndarray
    column: np.ndarray
    size: np.ndarray
    n: int
    lumps: Lumps | None = None

    @cached_property
    def row_sums(self) -> np.ndarray:
        return np.bincount(self.row, self.size, self.shape[0])

    @cached_property
    def column_sums(self) -> np.ndarray:
        return np.bincount(self.column, self.size, self.shape[1])

    @cached_property
    def jaccard(self) -> np.ndarray:
        """For each cell, what its two clusters share over what either holds."""
        return np.asarray(self.size / (self.row_sums[self.row] + self.column_sums[self.column] - self.size))

    def transposed(self) -> "Crosstab":
        order = np.lexsort((self.row, self.column))
        lumps = self.lumps and Lumps(self.lumps.apart, self.lumps.column_counts, self.lumps.row_counts)
        return Crosstab(self.shape[::-1], self.column[order], self.row[order], self.size[order], self.n, lumps)

    def dense(self, rows: np.ndarray | None = None, columns: np.ndarray | None = None) -> np.ndarray:
        """The table, or these rows and columns of it."""
        i, height = _positions(rows, self.shape[0])
        j, width = _positions(columns, self.shape[1])
        table = np.zeros((height + 1, width + 1), self.size.dtype)
        table[i[self.row], j[self.column]] = self.size
        return table[:-1, :-1]

    @cached_property
    def is_best(self) -> np.ndarray:
        """For each cell, whether its column holds most of its row. On a tie, all the tied ones do."""
        most = np.zeros(self.shape[0], self.size.dtype)
        np.maximum.at(most, self.row, self.size)
        return np.asarray(self.size == most[self.row])

    @cached_property
    def best_cells(self) -> np.ndarray:
        """One best cell for each row that is not empty: of tied ones, that with the highest Jaccard index."""
        order = np.lexsort((-self.jaccard, -self.size, self.row))
        return np.asarray(order[np.diff(self.row[order], prepend=-1) != 0])

    @cached_property
    def paired_cells(self) -> np.ndarray:
        """The cells of the one-to-one pairing with the greatest total overlap."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import min_weight_full_bipartite_matching

        if not len(self.size):
            return np.zeros(0, np.int64)
        height, width = self.shape
        # Each row gets a spare column of its own, so that it may stay unpaired.
        spare = np.arange(height)
        gain = np.concatenate([self.size / self.size.max() * self.n + 1, np.ones(height)])
        at = np.concatenate([self.row, spare]), np.concatenate([self.column, width + spare])
        graph = csr_array((gain, (at[0].astype(np.int32), at[1].astype(np.int32))), (height, width + height))
        partner = min_weight_full_bipartite_matching(graph, maximize=True)[1]
        return np.flatnonzero(partner[self.row] == self.column)

    def diagonal_order(self) -> tuple[np.ndarray, np.ndarray]:
        """Rows and columns with the paired ones first, facing each other, by falling overlap."""
        cells = self.paired_cells[np.argsort(-self.size[self.paired_cells], kind="stable")]
        rows, columns = self.row[cells], self.column[cells]
        return (
            np.concatenate([rows, np.setdiff1d(np.arange(self.shape[0]), rows)]),
            np.concatenate([columns, np.setdiff1d(np.arange(self.shape[1]), columns)]),
        )

    def per_row(self, a: Labels, b: Labels, values: np.ndarray, missing: float) -> np.ndarray:
        """For each row of the layer, the value of its cell."""
        keys = _keys(a, b)
        cells = self.row * (b.k + 1) + self.column
        if _fits_densely(a, b):
            table = np.full((a.k + 1) * (b.k + 1), missing, float)
            table[cells] = values
            return table.take(keys)
        at = np.searchsorted(cells, keys)
        return np.where(np.append(cells, -1)[at] == keys, np.append(values, missing)[at], missing)


def crosstab(a: Labels, b: Labels, weights: np.ndarray | None = None) -> Crosstab:
    """Count the rows, or add up their `weights`, for each pair of a cluster of `a` and one of `b`."""
    keys = _keys(a, b)
    if _fits_densely(a, b):
        counts = np.bincount(keys)
        cells = np.flatnonzero(counts)
        counts = counts[cells]
        size = counts if weights is None else np.bincount(keys, weights)[cells]
    elif weights is None:
        cells, counts = np.unique(keys, return_counts=True)
        size = counts
    else:
        cells, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
        size = np.bincount(inverse, weights)
    row, column = np.divmod(cells.astype(np.int64), b.k + 1)
    both = (row < a.k) & (column < b.k)
    row = row[both]
    column = column[both]
    size = size[both]
    counts = counts[both]
    if weights is None:
        return Crosstab((a.k, b.k), row, column, size, int(counts.sum()))
    if size.max(initial=0) > 1e307 / max(len(size), 1):
        raise GeomatchError("The weights are too large to add up. Divide them by a common factor.")
    apart = chance_apart(weights[a.labelled & b.labelled])
    lumps = Lumps(apart, np.bincount(row, counts, a.k), np.bincount(column, counts, b.k))
    filled = size > 0
    return Crosstab((a.k, b.k), row[filled], column[filled], size[filled], int(counts.sum()), lumps)


def chance_apart(sizes: np.ndarray) -> float:
    """The chance that two units of weight lie in different groups of these sizes: 1 - Σ share².

    The largest group is set aside, so that rounding loses nothing where it outweighs all the rest.
    """
    if not sizes.any():
        return 0.0
    largest = sizes.argmax()
    others = sizes / sizes[largest]
    others[largest] = 0
    rest = float(others.sum())
    return (2 * rest + rest**2 - float(np.square(others).sum())) / (1 + rest) ** 2


def _fits_densely(a: Labels, b: Labels) -> bool:
    return (a.k + 1) * (b.k + 1) <= max(4 * len(a.codes), 4096)


def _keys(a: Labels, b: Labels) -> np.ndarray:
    keys = np.multiply(a.codes, b.k + 1, dtype=np.int32 if (a.k + 1) * (b.k + 1) < 2**31 else np.int64)
    keys += b.codes
    return np.asarray(keys)


def _positions(chosen: np.ndarray | None, k: int) -> tuple[np.ndarray, int]:
    chosen = np.arange(k) if chosen is None else chosen
    position = np.full(k, len(chosen))
    position[chosen] = np.arange(len(chosen))
    return position, len(chosen)
