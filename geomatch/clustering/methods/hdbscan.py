"""HDBSCAN, on scikit-learn."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from geomatch.clustering.method import About, Method
from geomatch.errors import GeomatchError

if TYPE_CHECKING:
    import numpy as np

    from geomatch.clustering.problem import Problem, Solution

_SHORT_WORK, MAX_ROWS = 3000, 300_000


@dataclass(frozen=True, kw_only=True)
class Hdbscan(Method):
    kind = "hdbscan"
    title = "HDBSCAN"
    help = "Dense groups of any shape. It finds their number, and leaves noise without a label."
    takes_k = False
    leaves_noise = True

    min_cluster_size: Annotated[int, About("Smallest cluster", "The fewest rows that make a cluster.")] = 5
    min_samples: Annotated[
        int | None, About("Neighbours", "How many rows make a place dense. Default: as for the smallest cluster.")
    ] = None

    def solve(self, problem: Problem) -> list[Solution]:
        from geomatch.clustering.problem import Solution
        from geomatch.worker import in_process

        n, neighbours = len(problem.x), self.min_cluster_size if self.min_samples is None else self.min_samples
        if n > MAX_ROWS:
            raise GeomatchError(f"HDBSCAN takes at most {MAX_ROWS:,} rows, and this has {n:,}.")
        if not (2 <= self.min_cluster_size <= n and 1 <= neighbours <= n):
            raise GeomatchError(
                f"The smallest cluster must be from 2 to {n:,} rows, and the neighbours from 1 to {n:,}."
            )
        arguments = problem.x, self.min_cluster_size, neighbours
        return [Solution(_labels(*arguments) if n < _SHORT_WORK else in_process(_labels, arguments, problem.progress))]


def _labels(x: np.ndarray, smallest: int, neighbours: int) -> np.ndarray:
    import numpy as np
    from sklearn.cluster import HDBSCAN

    return np.asarray(HDBSCAN(min_cluster_size=smallest, min_samples=neighbours, copy=True).fit_predict(x))
