"""k-means, the best of many starts."""

import warnings
from functools import partial

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from geomatch.clustering.problem import Problem, Solution
from geomatch.progress import Progress, in_parallel

_STARTS, _SAMPLE, _FINALISTS = 150, 10_000, 4


def solve(problem: Problem) -> list[Solution]:
    pools = ThreadpoolController()
    with pools.limit(limits=1, user_api="blas"), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # a sample may hold fewer than k distinct rows
        return [_best(problem, k, pools.select(user_api="openmp"), problem.part(i)) for i, k in enumerate(problem.ks)]


def _best(problem: Problem, k: int, openmp: ThreadpoolController, progress: Progress) -> Solution:
    def fit(x: np.ndarray, **options: object) -> KMeans:
        with openmp.limit(limits=1):  # threads would add up in another order on another machine
            return KMeans(k, n_init=1, **options).fit(x)

    def settle(found: KMeans, x: np.ndarray) -> KMeans:
        """In short bursts, so that Cancel is felt."""
        burst = int(np.clip(4e8 / (x.size * k), 2, 300))
        for _ in range(600 // burst):
            progress.check()
            found = fit(x, init=found.cluster_centers_, max_iter=burst, tol=1e-5)
            if found.n_iter_ < burst:
                break
        return found

    sample = problem.sample(max(_SAMPLE, 20 * k))
    seeds = problem.seeds(int(np.clip(2e7 / (len(sample) * k), _FINALISTS, _STARTS)))
    middle = 0.9 if sample is problem.x else 0.5
    starts = in_parallel(lambda seed: fit(sample, random_state=seed), seeds, progress.part(0, middle))
    finalists = sorted(starts, key=lambda found: found.inertia_)[: _FINALISTS if sample is problem.x else 2]
    finals = in_parallel(partial(settle, x=problem.x), finalists, progress.part(middle, 1))
    return Solution(min(finals, key=lambda found: found.inertia_).labels_)
