"""Means of a value that is costly to compute for each row, estimated from a random sample, with standard errors."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from geomatch.stats.partition import Partition

_OF_A_CLUSTER = 100  # rows, to which the sample of a small cluster is made up


class Estimate(NamedTuple):
    """A mean and its standard error, which is 0 where all rows were taken, and NaN where too few were to tell."""

    mean: float
    error: float


@dataclass(frozen=True, eq=False)
class Sample:
    """The first `size` of the `rows` are a simple random sample of all `n`, and give the overall mean.

    Any others are more rows of small clusters. For each row, `shares` says what share of its cluster was taken.
    """

    rows: np.ndarray
    size: int
    n: int
    shares: np.ndarray

    @classmethod
    def of(cls, codes: np.ndarray, size: int | None, seed: int = 0) -> "Sample":
        """`size` of the rows of a clustering, and at most as many again for its small clusters. None takes all."""
        n = len(codes)
        if size is None or size >= n:
            return cls(np.arange(n), n, n, np.ones(n))
        rng = np.random.default_rng(seed)
        simple = rng.choice(n, size, replace=False)
        shuffled = np.append(simple, rng.permutation(np.delete(np.arange(n), simple)))
        sizes = np.bincount(codes)
        places = np.empty(n, np.int64)  # of each shuffled row among those of its cluster
        places[np.argsort(codes[shuffled], kind="stable")] = np.arange(n) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        is_taken = places < min(_OF_A_CLUSTER, size // int(np.count_nonzero(sizes)))
        is_taken[:size] = True
        rows = shuffled[is_taken]
        return cls(rows, size, n, np.bincount(codes[rows])[codes[rows]] / sizes[codes[rows]])

    @property
    def is_whole(self) -> bool:
        return self.size == self.n

    def by_row(self, values: np.ndarray) -> np.ndarray:
        """The values of the simple sample in their rows, and NaN in the others."""
        spread = np.full(self.n, np.nan)
        spread[self.rows[: self.size]] = values[: self.size]
        return spread

    def overall(self, values: np.ndarray, weights: np.ndarray | None = None) -> Estimate:
        """The mean over all rows, from a value and any weight for each of the `rows`."""
        weights = np.ones(self.size) if weights is None else weights[: self.size]
        return _estimate(values[: self.size], weights, np.full(self.size, self.size / self.n), np.zeros(self.size))

    def by_cluster(self, values: np.ndarray, among: Partition) -> list[Estimate]:
        """The mean of each cluster, weighted by membership. `among` is the partition of the `rows`."""
        return [_estimate(values[at], u, self.shares[at], among.codes[at]) for at, u in among.members()]


def _estimate(values: np.ndarray, weights: np.ndarray, shares: np.ndarray, strata: np.ndarray) -> Estimate:
    """A weighted mean from a share of each stratum: the combined ratio of Cochran (1977), Sampling Techniques."""
    if not weights.any():
        return Estimate(np.nan, np.nan)
    stands_for = weights / shares
    mean = float(stands_for @ values / stands_for.sum())
    is_open = shares < 1
    _, strata, counts = np.unique(strata[is_open], return_inverse=True, return_counts=True)
    if (counts < 2).any():
        return Estimate(mean, np.nan)
    residuals = (stands_for * (values - mean))[is_open]
    residuals -= (np.bincount(strata, residuals) / counts)[strata]
    variance = ((1 - shares[is_open]) * (counts / (counts - 1))[strata]) @ np.square(residuals)
    return Estimate(mean, float(np.sqrt(variance) / stands_for.sum()))
