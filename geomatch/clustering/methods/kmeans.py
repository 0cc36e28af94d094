"""k-means."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from geomatch.clustering.method import DEFAULT_SEED, Method, Seed

if TYPE_CHECKING:
    from geomatch.clustering.problem import Problem, Solution


@dataclass(frozen=True, kw_only=True)
class KMeans(Method):
    kind = "kmeans"
    title = "k-means"
    help = "Clusters of rows with similar values. They need not be contiguous."
    runs_in_pairs = True

    seed: Seed = DEFAULT_SEED

    def solve(self, problem: Problem) -> list[Solution]:
        from geomatch.clustering import kmeans

        return kmeans.solve(replace(problem, seed=self.seed))
