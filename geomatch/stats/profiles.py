"""What the values of a variable are like in each cluster."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

NOTABLE, STRIKING = 0.5, 1.5


@dataclass(frozen=True, eq=False)
class Summary:
    """Each array has a value for each cluster and then one for all of them together. NaN stands for undefined.

    `counts` are the rows with a value. A box plot's whiskers end at `lows` and `highs`: the farthest values within
    1.5 times the interquartile range of the quartiles.
    """

    counts: np.ndarray
    means: np.ndarray
    sds: np.ndarray
    minima: np.ndarray
    lows: np.ndarray
    first_quartiles: np.ndarray
    medians: np.ndarray
    third_quartiles: np.ndarray
    highs: np.ndarray
    maxima: np.ndarray

    @property
    def z_scores(self) -> np.ndarray:
        """How many overall standard deviations each mean lies above the overall mean."""
        if not self.maxima[-1] > self.minima[-1]:
            return np.asarray(self.means * 0)
        return np.asarray((self.means - self.means[-1]) / self.sds[-1])

    @property
    def index_scores(self) -> np.ndarray:
        """Each mean, where the overall mean is 100. Undefined for a variable that has negative values."""
        if not (self.minima[-1] >= 0 and self.means[-1] > 0):
            return np.full(len(self.means), np.nan)
        return np.asarray(100 * self.means / self.means[-1])


def summary(values: np.ndarray, codes: np.ndarray, k: int, weights: np.ndarray | None = None) -> Summary:
    """Summarise `values` by the clusters in `codes`, over the rows with a code below k, a value and a positive weight.

    A weighted row stands for that many people, so the result depends neither on the weight's unit nor on how a row is
    cut up: the variance is then divided by the sum of the weights, and otherwise by n - 1.
    """
    used = (codes < k) & np.isfinite(values)
    if weights is not None:
        used &= weights > 0
    rows = np.flatnonzero(used)
    rows = rows[np.argsort(values[rows])]
    # A stable sort of small integers is a radix sort, and keeps each cluster's values in order.
    by_cluster = rows[np.argsort(codes[rows].astype(np.min_scalar_type(k)), kind="stable")]
    counts = np.append(np.bincount(codes[rows], minlength=k), len(rows))
    figures = np.full((9, k + 1), np.nan)
    if len(rows):
        order = np.concatenate([by_cluster, rows])
        mass = None if weights is None else weights[order]
        figures[:, counts > 0] = _of_runs(values[order], mass, counts[counts > 0])
    return Summary(counts, *figures)


def _of_runs(values: np.ndarray, weights: np.ndarray | None, counts: np.ndarray) -> list[np.ndarray]:
    """The figures of a `Summary` for runs of sorted values that follow each other."""
    ends = np.cumsum(counts)
    starts, lasts = ends - counts, ends - 1
    mass = np.ones(len(values))
    if weights is not None:
        mass = weights / np.repeat(np.maximum.reduceat(weights, starts), counts)
    totals = np.add.reduceat(mass, starts)
    means = np.clip(np.add.reduceat(mass * values, starts) / totals, values[starts], values[lasts])
    unit = values[-1] - values[-counts[-1]] or 1  # so that the squares of tiny or huge values are in range
    squares = np.add.reduceat(mass * ((values - np.repeat(means, counts)) / unit) ** 2, starts)
    freedom = totals - 1 if weights is None else totals
    sds = unit * np.sqrt(np.divide(squares, freedom, out=np.full(len(counts), np.nan), where=freedom > 0))
    reached = np.cumsum(mass)

    def quantile(share: float) -> np.ndarray:
        """The first value at which the share is reached, or midway to the next where it is reached exactly."""
        wanted = reached[starts] - mass[starts] + share * totals
        below, above = (np.searchsorted(reached, wanted + slack * totals) for slack in (-1e-9, 1e-9))
        return np.asarray((values[np.clip(below, starts, lasts)] + values[np.clip(above, starts, lasts)]) / 2)

    first, median, third = quantile(0.25), quantile(0.5), quantile(0.75)
    reach = 1.5 * (third - first)
    too_low = np.add.reduceat(values < np.repeat(first - reach, counts), starts, dtype=np.int64)
    too_high = np.add.reduceat(values > np.repeat(third + reach, counts), starts, dtype=np.int64)
    lows, highs = values[starts + too_low], values[lasts - too_high]
    return [means, sds, values[starts], lows, first, median, third, highs, values[lasts]]


def r_squared(values: np.ndarray, codes: np.ndarray, k: int, weights: np.ndarray | None = None) -> float:
    """The share of the variance of `values` that lies between the clusters. NaN where they do not vary."""
    mass = np.ones(len(values)) if weights is None else weights / weights.max()
    used = (codes < k) & np.isfinite(values) & (mass > 0)
    values, codes, mass = values[used], codes[used], mass[used]
    if not len(values) or not np.ptp(values):
        return np.nan
    centred = (values - np.average(values, weights=mass)) / np.ptp(values)
    sums, totals = np.bincount(codes, mass * centred), np.bincount(codes, mass)
    return min(float((sums[totals > 0] ** 2 / totals[totals > 0]).sum() / (mass @ centred**2)), 1.0)


def description(variables: Sequence[str], z_scores: np.ndarray, most: int = 3) -> str:
    """A line such as "high poverty, low cars", from one cluster's z-scores: the `most` that lie farthest from 0."""
    if np.isnan(z_scores).all():
        return "no values"
    sizes = np.nan_to_num(np.abs(z_scores))
    phrases = []
    for j in np.argsort(-sizes, kind="stable")[:most]:
        if sizes[j] >= NOTABLE:
            degree = "very " if sizes[j] >= STRIKING else ""
            phrases.append(f"{degree}{'high' if z_scores[j] > 0 else 'low'} {variables[j]}")
    return ", ".join(phrases) or "near the average"
