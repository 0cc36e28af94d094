"""Spatial weights: which rows are neighbours."""

from dataclasses import dataclass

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

    def subset(self, keep: np.ndarray) -> "Graph":
        """The links among the rows of a mask, with those rows numbered from 0."""
        a, b = self.pairs()
        both, number = keep[a] & keep[b], np.cumsum(keep) - 1
        indptr = np.searchsorted(number[a[both]], np.arange(np.count_nonzero(keep) + 1))
        return Graph(indptr.astype(np.int64), number[b[both]].astype(np.int32))
