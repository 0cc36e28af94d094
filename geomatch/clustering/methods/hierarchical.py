"""Agglomerative clustering."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Literal

from geomatch.clustering.method import Method
from geomatch.core.records import About

if TYPE_CHECKING:
    from geomatch.clustering.problem import Problem, Solution

Linkage = Annotated[
    Literal["ward", "single", "complete", "average"],
    About("Linkage", "How the distance between two clusters is measured.", ("Ward", "Single", "Complete", "Average")),
]


@dataclass(frozen=True, kw_only=True)
class Hierarchical(Method):
    kind = "hierarchical"
    title = "Hierarchical"
    help = "Merges the most similar clusters step by step. They need not be contiguous."

    linkage: Linkage = "ward"

    def solve(self, problem: Problem) -> list[Solution]:
        from geomatch.clustering import hierarchical

        return hierarchical.solve(replace(problem, linkage=self.linkage))
