"""Data that is like the real data in all but its groups."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from geomatch.core.progress import Progress
from geomatch.geometry.graph import Graph

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MODES = 21
_SMOOTHINGS = (0, 1, 4, 16, 64)
_LAGS = (0, 1, 2, 4, 8, 16)

Draw = Callable[[], np.ndarray]


def kinds_of_noise(x: np.ndarray, graph: Graph | None, rng: np.random.Generator, progress: Progress) -> list[Draw]:
    """Normal and uniform noise with the covariance of `x`, and noise with its skew and its smoothness on a `graph`.

    Normal noise is round, so its clusters turn freely. The corners of uniform noise hold them in place, and so do the
    outliers of skewed noise and the hills of smooth noise.
    """
    from scipy.special import ndtri
    from scipy.stats import rankdata

    scores = _standard(ndtri(rankdata(x, axis=0) / (len(x) + 1)))
    root = _root(scores)
    copies = np.column_stack([unimodal(values) for values in x.T])

    def correlated() -> np.ndarray:
        return np.asarray(rng.normal(size=x.shape) @ root)

    latent = correlated if graph is None else _smoothed(correlated, scores, graph, rng, progress)

    def skewed() -> np.ndarray:
        return np.take_along_axis(copies, latent().argsort(axis=0).argsort(axis=0), axis=0)

    return [
        lambda: _like(x, rng.normal(size=x.shape)),
        lambda: _like(x, rng.uniform(-(3**0.5), 3**0.5, x.shape)),
        skewed,
    ]


def unimodal(values: np.ndarray) -> np.ndarray:
    """The sorted values, moved so that their gaps narrow towards one mode and widen after it. The tails stay."""
    from scipy.optimize import isotonic_regression

    ordered = np.sort(values)
    gaps = np.diff(ordered)
    if not gaps.any():
        return ordered

    def fitted(mode: int) -> np.ndarray:
        sides = (gaps[:mode], False), (gaps[mode:], True)
        return np.concatenate([isotonic_regression(side, increasing=rises).x for side, rises in sides if len(side)])

    fits = map(fitted, np.linspace(0, len(gaps), _MODES).astype(int))
    likeliest = min(fits, key=lambda fit: np.log(fit / gaps.mean() + 1e-6).sum())
    return np.asarray(ordered[0] + np.append(0, np.cumsum(likeliest)))


def _smoothed(white: Draw, scores: np.ndarray, graph: Graph, rng: np.random.Generator, progress: Progress) -> Draw:
    """A mix of noise that was averaged with its neighbours more or less often, with the scores' autocorrelation."""
    from scipy.optimize import nnls

    average = partial(_averaged, _averaging(graph), progress)
    steps = np.diff(_SMOOTHINGS, prepend=0).tolist()

    def autocovariances(values: np.ndarray) -> np.ndarray:
        centred = values - values.mean(axis=0)
        lagged = centred
        by_lag = []
        for step in np.diff(_LAGS, prepend=0).tolist():
            lagged = average(lagged, step)
            by_lag.append((centred * lagged).mean(axis=0))
        return np.array(by_lag)

    trial = rng.normal(size=(len(scores), np.clip(20_000 // len(scores), 1, 50)))
    bases = []
    for step in steps:
        trial = average(trial, step)
        bases.append(autocovariances(trial).mean(axis=1))
    # A ridge, since on a few rows the smoothest noise is constant.
    basis = np.vstack([np.transpose(bases), 1e-6 * np.eye(len(steps))])
    targets = np.pad(autocovariances(scores), ((0, len(steps)), (0, 0)))
    variances = np.column_stack([nnls(basis, target)[0] for target in targets.T])

    def draw() -> np.ndarray:
        mixed = np.zeros(scores.shape)
        for variance, step in zip(variances[::-1], steps[::-1], strict=True):
            mixed = average(mixed + np.sqrt(variance) * white(), step)
        return mixed

    return draw


def _averaging(graph: Graph) -> "csr_array":
    """Half a row's own value, and half the mean of its neighbours'. An island keeps its own."""
    from scipy.sparse import csr_array, diags_array

    degrees = np.diff(graph.indptr)
    halves = csr_array((0.5 / np.repeat(degrees, degrees), graph.indices, graph.indptr), shape=(len(graph),) * 2)
    return csr_array(halves + diags_array(np.where(degrees, 0.5, 1)))


def _averaged(averaging: "csr_array", progress: Progress, values: np.ndarray, times: int) -> np.ndarray:
    for _ in range(times):
        progress.check()
        values = averaging @ values
    return values


def _standard(x: np.ndarray) -> np.ndarray:
    """A column that does not vary becomes 0."""
    centred = x - x.mean(axis=0)
    spread = centred.std(axis=0)
    return np.asarray(centred / np.where(np.ptp(x, axis=0), spread, np.inf))


def _root(standard: np.ndarray) -> np.ndarray:
    """The square root of the columns' matrix of correlations."""
    variances, axes = np.linalg.eigh(standard.T @ standard / len(standard))
    return np.asarray((axes * np.sqrt(np.maximum(variances, 0))) @ axes.T)


def _like(x: np.ndarray, white: np.ndarray) -> np.ndarray:
    """Uncorrelated noise of variance 1, given the means and covariance of `x`."""
    centre = x.mean(axis=0)
    reach = np.ptp(x, axis=0)
    scaled = (x - centre) / np.where(reach, reach, 1)  # so that squaring neither overflows nor gives 0
    return np.asarray(centre + white @ _root(_standard(scaled)) * scaled.std(axis=0) * reach)
