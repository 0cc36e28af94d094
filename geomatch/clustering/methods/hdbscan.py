"""HDBSCAN."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from geomatch.clustering.method import Method
from geomatch.core.errors import GeomatchError
from geomatch.core.records import About

if TYPE_CHECKING:
    from geomatch.clustering.problem import Problem, Solution


@dataclass(frozen=True, kw_only=True)
class Hdbscan(Method):
    kind = "hdbscan"
    title = "HDBSCAN"
    help = (
        "Dense groups of similar rows. "
        "It finds the number of clusters itself, and leaves outlying rows (noise) without a label."
    )
    takes_k = False
    leaves_noise = True

    min_cluster_size: Annotated[int, About("Smallest cluster", "The fewest rows that make a cluster.")] = 5
    min_samples: Annotated[
        int | None,
        About(
            "Neighbours",
            "How many similar rows a row needs to count as dense. Default: the size of the smallest cluster.",
        ),
    ] = None

    def solve(self, problem: Problem) -> list[Solution]:
        from geomatch.clustering.hdbscan import hdbscan
        from geomatch.clustering.problem import Solution

        n = len(problem.x)
        neighbours = self.min_cluster_size if self.min_samples is None else self.min_samples
        if not (2 <= self.min_cluster_size <= n and 1 <= neighbours <= n):
            raise GeomatchError(
                f"The smallest cluster must be from 2 to {n:,} rows, and the neighbours from 1 to {n:,}."
            )
        return [Solution(hdbscan(problem.x, self.min_cluster_size, neighbours, problem.progress))]
