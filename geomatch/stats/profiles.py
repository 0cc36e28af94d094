"""What the values of a variable are like in each cluster."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

NOTABLE = 0.5
STRIKING = 1.5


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
    if not used.all():
        values = values[used]
        codes = codes[used]
        weights = None if weights is None else weights[used]
    counts = np.append(np.bincount(codes, minlength=k), len(values))
    figures = np.full((9, k + 1), np.nan)
    if len(values):
        # A stable sort of small integers is a radix sort.
        order = np.argsort(codes.astype(np.min_scalar_type(k)), kind="stable")
        filled = np.flatnonzero(counts[:-1])
        figures[:, filled] = _of_runs(values[order], None if weights is None else weights[order], counts[filled])
        figures[:, -1:] = _of_runs(values.copy(), None if weights is None else weights.copy(), counts[-1:])
    return Summary(counts, *figures)


def _of_runs(values: np.ndarray, weights: np.ndarray | None, counts: np.ndarray) -> list[np.ndarray]:
    """The figures of a `Summary` for runs of values that follow each other. Each run is sorted in place."""
    ends = np.cumsum(counts)
    starts = ends - counts
    lasts = ends - 1
    for run in map(slice, starts.tolist(), ends.tolist()):
        if weights is None:
            values[run].sort()
        else:
            order = values[run].argsort()
            values[run] = values[run][order]
            weights[run] = weights[run][order]
    if weights is not None:
        weights = weights / np.repeat(np.maximum.reduceat(weights, starts), counts)

    def sums(terms: np.ndarray) -> np.ndarray:
        return np.asarray(np.add.reduceat(terms if weights is None else terms * weights, starts))

    totals = counts if weights is None else np.add.reduceat(weights, starts)
    means = np.clip(sums(values) / totals, values[starts], values[lasts])
    unit = values[lasts].max() - values[starts].min() or 1  # so that the squares of tiny or huge values are in range
    deviations = values - np.repeat(means, counts)
    deviations /= unit
    squares = sums(np.square(deviations, out=deviations))
    freedom = totals - 1 if weights is None else totals
    sds = unit * np.sqrt(np.divide(squares, freedom, out=np.full(len(counts), np.nan), where=freedom > 0))
    first, median, third = _quartiles(values, weights, starts, lasts, totals)
    reach = 1.5 * (third - first)
    lows = values[_first_where(lambda at: values[at] >= first - reach, starts, ends)]
    highs = values[_first_where(lambda at: values[at] > third + reach, starts, ends) - 1]
    return [means, sds, values[starts], lows, first, median, third, highs, values[lasts]]


def _quartiles(
    values: np.ndarray, weights: np.ndarray | None, starts: np.ndarray, lasts: np.ndarray, totals: np.ndarray
) -> np.ndarray:
    """In each run, the first value at which a quartile is reached, or midway to the next where it is just reached."""
    shares = np.array([0.25, 0.5, 0.75])[:, None] + np.array([-1e-9, 1e-9])[:, None, None]
    if weights is None:
        at = starts + (shares * totals).astype(np.int64)
    else:
        reached = np.cumsum(weights)
        at = np.searchsorted(reached, reached[starts] - weights[starts] + shares * totals)
    return np.asarray(values[np.clip(at, starts, lasts)].mean(axis=0))


def _first_where(holds: Callable[[np.ndarray], np.ndarray], starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """A bisection of all runs at once: the first position in each from which a test `holds`, or else its end."""
    low, high = starts, ends
    while (searching := low < high).any():
        middle = np.minimum((low + high) // 2, ends - 1)
        passed = holds(middle)
        low, high = np.where(searching & ~passed, middle + 1, low), np.where(searching & passed, middle, high)
    return low


def r_squared(values: np.ndarray, codes: np.ndarray, k: int, weights: np.ndarray | None = None) -> float:
    """The share of the variance of `values` that lies between the clusters. NaN where they do not vary."""
    mass = np.ones(len(values)) if weights is None else weights / weights.max()
    used = (codes < k) & np.isfinite(values) & (mass > 0)
    values = values[used]
    codes = codes[used]
    mass = mass[used]
    if not len(values) or not np.ptp(values):
        return np.nan
    centred = (values - np.average(values, weights=mass)) / np.ptp(values)
    sums = np.bincount(codes, mass * centred)
    totals = np.bincount(codes, mass)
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
