"""k-means, the best of many starts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from geomatch.clustering.problem import Problem, Solution
from geomatch.clustering.rule import Rule
from geomatch.core.progress import SILENT, Progress, in_parallel
from geomatch.core.quiet import Muted
from geomatch.core.worker import in_process
from geomatch.stats.components import as_matrix

_STARTS = 150
_SAMPLE = 10_000
_FINALISTS = 4
# scikit-learn cannot be interrupted. Work past these, about a second's, goes to a process that can be ended.
_LONG_START = 2e8
_LONG_BURST = 8e9


def solve(problem: Problem) -> list[Solution]:
    """The best of many k-means++ starts, for each k."""
    with _one_thread_each():
        return [_best(problem, k, problem.part(i)) for i, k in enumerate(problem.ks)]


def _best(problem: Problem, k: int, progress: Progress) -> Solution:
    quiet = Progress(stop=progress.stop)

    def work(x: np.ndarray) -> int:
        return k * (x.size + 20 * len(x))

    def start(seed: int) -> KMeans:
        if work(sample) > _LONG_START:
            return in_process(_alone, (_started, sample, k, seed), quiet)
        return _started(sample, k, seed)

    def settle(model: KMeans) -> KMeans:
        if work(problem.x) > _LONG_BURST:
            return in_process(_alone, (_settled, problem.x, model), quiet)
        return _settled(problem.x, model, quiet)

    sample = problem.sample(max(_SAMPLE, 20 * k))
    seeds = problem.seeds(int(np.clip(2e7 / (len(sample) * k), _FINALISTS, _STARTS)))
    middle = 0.9 if sample is problem.x else 0.5
    starts = in_parallel(start, seeds, progress.part(0, middle))
    finalists = sorted(starts, key=lambda model: model.inertia_)[: _FINALISTS if sample is problem.x else 2]
    finals = in_parallel(settle, finalists, progress.part(middle, 1))
    best = min(finals, key=lambda model: model.inertia_)
    return Solution(best.labels_, rule=Rule(as_matrix(best.cluster_centers_)))


def _started(x: np.ndarray, k: int, seed: int) -> KMeans:
    return _fitted(KMeans(k, n_init=1, random_state=seed), x)


def _settled(x: np.ndarray, model: KMeans, progress: Progress = SILENT) -> KMeans:
    """In short bursts, so that Cancel is felt."""
    burst = int(np.clip(4e8 / (x.size * model.n_clusters), 2, 300))
    for _ in range(600 // burst):
        progress.check()
        model = _fitted(KMeans(model.n_clusters, n_init=1, init=model.cluster_centers_, max_iter=burst, tol=1e-5), x)
        if model.n_iter_ < burst:
            break
    return model


def _fitted(model: KMeans, x: np.ndarray) -> KMeans:
    with _pools().select(user_api="openmp").limit(limits=1):  # threads would add up in another order elsewhere
        return model.fit(x)


def _alone(step: Callable[..., KMeans], *arguments: object) -> KMeans:
    with _one_thread_each():
        return step(*arguments)


@contextmanager
def _one_thread_each() -> Iterator[None]:
    with _pools().limit(limits=1, user_api="blas"), Muted(ConvergenceWarning):  # a sample may lack k distinct rows
        yield


@cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController()
