"""Spatial weights: which rows are neighbours."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class Graph:
    """Two-way links in CSR form: row i's neighbours, in order, are `indices[indptr[i]:indptr[i + 1]]`."""

    indptr: np.ndarray
    indices: np.ndarray

    @classmethod
    def from_pairs(cls, n: int, a: np.ndarray, b: np.ndarray) -> "Graph":
        """Link each a with its b, both ways. Repeats and links of a row to itself are dropped."""
        a, b = np.asarray(a, np.int64), np.asarray(b, np.int64)
        a, b = a[a != b], b[a != b]
        keys = np.sort(np.concatenate([a * n + b, b * n + a]))
        keys = keys[np.diff(keys, prepend=-1) != 0]
        return cls(np.searchsorted(keys, np.arange(n + 1) * n).astype(np.int64), (keys % max(n, 1)).astype(np.int32))

    def __len__(self) -> int:
        return len(self.indptr) - 1

    @property
    def links(self) -> int:
        """The number of links, counted from both ends as GeoDa does."""
        return len(self.indices)

    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """Every link from both ends."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.indptr)), self.indices

    def subset(self, rows: np.ndarray) -> "Graph":
        """The links among these rows, which are numbered from 0 in the order given."""
        number = np.full(len(self), -1)
        number[rows] = np.arange(len(rows))
        a, b = (number[end] for end in self.pairs())
        keep = (a >= 0) & (a < b)
        return Graph.from_pairs(len(rows), a[keep], b[keep])

    def where(self, keep: np.ndarray) -> "Graph":
        """The same rows, with the links of `pairs` that a mask keeps. It must keep both ends alike."""
        return Graph(np.append(0, np.cumsum(keep))[self.indptr], self.indices[keep])

    def within(self, codes: np.ndarray) -> "Graph":
        """Only the links between rows of the same cluster."""
        a, b = self.pairs()
        return self.where(codes[a] == codes[b])

    def largest_parts(self, codes: np.ndarray, k: int, weights: np.ndarray | None = None) -> np.ndarray:
        """For each of `k` clusters, how many rows its largest connected part holds, or how much of the `weights`."""
        parts = self.within(codes).components
        largest = np.zeros(k)
        np.maximum.at(largest, codes, np.bincount(parts, weights)[parts].astype(float))
        return largest

    @property
    def islands(self) -> np.ndarray:
        return np.asarray(np.diff(self.indptr) == 0)

    @cached_property
    def components(self) -> np.ndarray:
        """For each row, the number of its connected component, from 0."""
        from geomatch.geometry.search import components

        return components(self.indptr, self.indices)

    @property
    def component_count(self) -> int:
        return int(self.components.max(initial=-1)) + 1

    def neighbours_of(self, mask: np.ndarray) -> np.ndarray:
        is_neighbour = np.zeros(len(self), bool)
        is_neighbour[self.indices[np.repeat(mask, np.diff(self.indptr))]] = True
        return is_neighbour
