"""The cross-tables of all pairs of many clusterings.

Where they have few clusters, two are packed into one code, so that one pass over the rows counts four tables.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement

import numpy as np

from geomatch.stats.crosstab import Crosstab, crosstab
from geomatch.stats.labels import Labels


def crosstabs(labels: Sequence[Labels], weights: np.ndarray | None = None) -> Iterator[tuple[int, int, Crosstab]]:
    """Each pair of positions in `labels` once, also each with itself, and its table of rows or of `weights`."""
    done = set()
    if weights is None:
        for i, j, counts in _counted_together(labels):
            done.add((i, j))
            yield i, j, _sparse(counts[:-1, :-1])
    for i, j in combinations_with_replacement(range(len(labels)), 2):
        if (i, j) not in done:
            yield i, j, crosstab(labels[i], labels[j], weights)


def _counted_together(labels: Sequence[Labels]) -> Iterator[tuple[int, int, np.ndarray]]:
    """Dense tables, whose last row and column are for no label. Their codes fit 16 bits."""
    most = min(math.isqrt(math.isqrt(len(labels[0].codes))), 16)
    few = [i for i, each in enumerate(labels) if each.k < most]
    couples = list(zip(few[::2], few[1::2], strict=False))
    codes = {(i, j): _packed(labels[i], labels[j]) for i, j in couples}
    within = {}
    for first, second in combinations(couples, 2):
        a, b, c, d = (labels[i].k + 1 for i in (*first, *second))
        counts = np.bincount(codes[first] * (c * d) + codes[second], minlength=a * b * c * d).reshape(a, b, c, d)
        of_a, of_b = counts.sum(axis=1), counts.sum(axis=0)
        for i, table in zip(first, (of_a, of_b), strict=True):
            yield i, second[0], table.sum(axis=2)
            yield i, second[1], table.sum(axis=1)
        if first not in within:
            within[first] = counts.sum(axis=(2, 3))
        within[second] = of_a.sum(axis=0)
    for (i, j), table in within.items():
        yield from ((i, j, table), (i, i, np.diag(table.sum(axis=1))), (j, j, np.diag(table.sum(axis=0))))


def _packed(a: Labels, b: Labels) -> np.ndarray:
    return np.asarray(a.codes.astype(np.uint16) * (b.k + 1) + b.codes.astype(np.uint16))


def _sparse(counts: np.ndarray) -> Crosstab:
    row, column = counts.nonzero()
    size = counts[row, column]
    return Crosstab((len(counts), counts.shape[1]), row, column, size, int(size.sum()))
