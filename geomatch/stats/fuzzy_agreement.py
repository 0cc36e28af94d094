"""The Frobenius adjusted Rand index of two matrices of memberships (Andrews, Browne and Hvingelby 2022)."""

import math
from typing import NamedTuple

import numpy as np

from geomatch.stats.labels import Labels


class _Sums(NamedTuple):
    """The squared norms of 1ᵀU, of UᵀU and of U."""

    of_sizes: float
    of_products: float
    of_memberships: float


def _squared(matrix: np.ndarray) -> float:
    return float(np.square(matrix).sum())


def fari(fuzzy: np.ndarray, other: np.ndarray | Labels, weights: np.ndarray | None = None) -> float:
    """Each has the same rows, and none is missing. Crisp `Labels` stand for their matrix of 0 and 1."""
    n = len(fuzzy)
    if not n or (weights is not None and not weights.any()):
        return math.nan
    shares = np.ones(n) if weights is None else weights / weights.sum()
    weighted = fuzzy * shares[:, None]
    first = _fuzzy_sums(fuzzy, weighted)
    if isinstance(other, Labels):
        sizes = _squared(np.bincount(other.codes, shares))
        second = _Sums(sizes, sizes, n)
        shared = sum(_squared(np.bincount(other.codes, column)) for column in weighted.T)
    else:
        second = _fuzzy_sums(other, other * shares[:, None])
        shared = _squared(weighted.T @ other)
    expected = first.of_sizes * second.of_sizes
    if weights is None:
        spreads = [sums.of_memberships - sums.of_sizes / n for sums in (first, second)]
        expected = expected / n**2 + spreads[0] * spreads[1] / max(n - 1, 1)
    scale = first.of_sizes * second.of_sizes / (first.of_products * second.of_products)
    greatest = first.of_sizes**2 / first.of_products + second.of_sizes**2 / second.of_products
    room = greatest - 2 * scale * expected
    return 2 * scale * (shared - expected) / room if abs(room) > 1e-12 * greatest else 1.0


def _fuzzy_sums(memberships: np.ndarray, weighted: np.ndarray) -> _Sums:
    return _Sums(_squared(weighted.sum(axis=0)), _squared(weighted.T @ memberships), _squared(memberships))
