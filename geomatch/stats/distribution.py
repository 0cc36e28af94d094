"""A first look at variables, for choosing among them."""

from typing import NamedTuple

import numpy as np

HEAVY_SKEW = 2.0
NEAR_DUPLICATE = 0.95
_FEWEST_PAIRS = 10


class Glance(NamedTuple):
    """`counts` is a histogram in equal steps from `low` to `high`. An infinite value counts as `missing`."""

    counts: np.ndarray
    low: float
    high: float
    missing: int
    skew: float


def _unit_range(values: np.ndarray) -> np.ndarray:
    """From 0 to 1, so that no power of a huge or tiny value leaves the range of a float."""
    halves = values / 2 - np.nanmin(values) / 2
    return np.asarray(halves / (np.nanmax(halves) or 1))


def glance(values: np.ndarray, bins: int = 20) -> Glance:
    """The histogram, the number of missing values and the moment skewness of a variable."""
    known = values[np.isfinite(values)]
    if not len(known):
        return Glance(np.zeros(bins, int), np.nan, np.nan, len(values), 0.0)
    unit = _unit_range(known)
    counts = np.bincount(np.minimum((unit * bins).astype(np.int32), bins - 1), minlength=bins)
    unit -= unit.mean()
    squares = unit * unit
    skew = float((squares * unit).mean() / squares.mean() ** 1.5) if squares.any() else 0.0
    return Glance(counts, float(known.min()), float(known.max()), len(values) - len(known), skew)


def correlations(columns: np.ndarray) -> np.ndarray:
    """Pearson's r of each pair of columns, on the rows that both have. It is NaN where those are few or all alike."""
    known = np.isfinite(columns)
    x = np.zeros(columns.shape)
    for j in np.flatnonzero(known.any(axis=0)):
        unit = _unit_range(columns[known[:, j], j])
        x[known[:, j], j] = unit - unit.mean()
    present = known.astype(float)
    n = present.T @ present
    sums = x.T @ present
    with np.errstate(invalid="ignore", divide="ignore"):
        scatter = (x * x).T @ present - sums**2 / n
        r = (x.T @ x - sums * sums.T / n) / np.sqrt(scatter * scatter.T)
    return np.where((n >= _FEWEST_PAIRS) & (np.minimum(scatter, scatter.T) > 1e-12), r, np.nan)
