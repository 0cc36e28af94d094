"""Agglomerative clustering, by fastcluster."""

import numpy as np

from geomatch.clustering.problem import Problem, Solution
from geomatch.errors import GeomatchError
from geomatch.geometry.graph import Graph
from geomatch.worker import in_process

MAX_MATRIX_ROWS = 25_000  # 2.5 GB of distances
MAX_ROWS = 300_000
_SHORT_WORK = 1e8


def solve(problem: Problem) -> list[Solution]:
    x, linkage = problem.x, problem.linkage
    if linkage in ("complete", "average") and len(x) > MAX_MATRIX_ROWS:
        raise GeomatchError(
            f"{linkage.capitalize()} linkage needs {4 * len(x) ** 2 / 1e9:,.1f} GB for {len(x):,} rows; the limit is "
            f"{MAX_MATRIX_ROWS:,} rows. Use ward or single linkage."
        )
    if len(x) > MAX_ROWS:
        raise GeomatchError(
            f"Hierarchical clustering takes time quadratic in the rows; the limit is {MAX_ROWS:,}. Use kmeans or schc."
        )
    tree = (
        _linkage(x, linkage) if len(x) * x.size < _SHORT_WORK else in_process(_linkage, (x, linkage), problem.progress)
    )
    return [Solution(cut(tree[:, :2].astype(np.int64), len(x), len(x) - k)) for k in problem.ks]


def cut(merges: np.ndarray, n: int, steps: int) -> np.ndarray:
    """The clusters after the first merges, where merge i makes cluster n + i."""
    parents = np.repeat(n + np.arange(steps), 2)
    return Graph.from_pairs(n + steps, merges[:steps].ravel(), parents).components[:n]


def _linkage(x: np.ndarray, linkage: str) -> np.ndarray:
    import fastcluster

    return np.asarray(
        (fastcluster.linkage_vector if linkage in ("ward", "single") else fastcluster.linkage)(x, linkage)
    )
