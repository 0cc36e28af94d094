"""The cross-tables of all pairs of many clusterings.

Where they have few clusters, several are packed into one code, so that one pass over the rows counts several tables.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, product

import numpy as np

from geomatch.stats.crosstab import Crosstab, crosstab
from geomatch.stats.labels import Labels


def crosstabs(labels: Sequence[Labels], weights: np.ndarray | None = None) -> Iterator[tuple[int, int, Crosstab]]:
    """Each pair of positions in `labels` once, also each with itself, and its table of rows or of `weights`."""
    room = min(math.isqrt(len(labels[0].codes)), 255) if weights is None else 0
    bundles = _bundles(labels, room)
    for first, second in [*combinations(bundles, 2), *zip(bundles, bundles, strict=True)]:
        pairs = [(i, j) for i, j in product(first.places, second.places) if i <= j]
        if len(pairs) == 1 or max(first.size, second.size) > room:
            yield from ((i, j, crosstab(labels[i], labels[j], weights)) for i, j in pairs)
            continue
        counts = first.counts_with(second)
        yield from ((i, j, _sparse(counts[first.places[i], second.places[j]])) for i, j in pairs)


class _Bundle:
    """Some clusterings as one, whose code tells all of theirs. `places` gives each one's lines of `members`."""

    def __init__(self, labels: dict[int, Labels]) -> None:
        self._labels = list(labels.values())
        self._shape = [each.k + 1 for each in self._labels]
        self.size = math.prod(self._shape)
        self._sizes: np.ndarray | None = None
        starts = np.cumsum([0, *self._shape]).tolist()
        self.places = {
            i: slice(start, start + each.k) for (i, each), start in zip(labels.items(), starts, strict=False)
        }

    @cached_property
    def codes(self) -> np.ndarray:
        codes = np.zeros(len(self._labels[0].codes), np.uint16)
        for each in self._labels:
            codes *= each.k + 1
            codes += each.codes.astype(np.uint16)
        return codes

    @cached_property
    def members(self) -> np.ndarray:
        """A line for each cluster of each clustering, with 1 for the codes that lie in it."""
        own = np.unravel_index(np.arange(self.size), self._shape)
        return np.concatenate([np.eye(size)[:, codes] for size, codes in zip(self._shape, own, strict=True)])

    def counts_with(self, other: "_Bundle") -> np.ndarray:
        """The rows that each line of `members` shares with each of the other's."""
        if other is self:
            sizes = np.bincount(self.codes, minlength=self.size) if self._sizes is None else self._sizes
            return np.asarray((self.members * sizes) @ self.members.T, np.int64)
        counts = np.bincount(self.codes * other.size + other.codes, minlength=self.size * other.size)
        counts = counts.reshape(self.size, other.size)
        self._sizes, other._sizes = counts.sum(axis=1), counts.sum(axis=0)
        return np.asarray(self.members @ counts @ other.members.T, np.int64)


def _bundles(labels: Sequence[Labels], room: int) -> list[_Bundle]:
    groups: list[dict[int, Labels]] = []
    for i, each in enumerate(labels):
        if not groups or math.prod(other.k + 1 for other in groups[-1].values()) * (each.k + 1) > room:
            groups.append({})
        groups[-1][i] = each
    return [_Bundle(group) for group in groups]


def _sparse(counts: np.ndarray) -> Crosstab:
    row, column = counts.nonzero()
    size = counts[row, column]
    return Crosstab((len(counts), counts.shape[1]), row, column, size, int(size.sum()))
