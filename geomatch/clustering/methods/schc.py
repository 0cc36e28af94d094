"""Spatially constrained hierarchical clustering."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from geomatch.clustering.method import RegionMethod

if TYPE_CHECKING:
    from geomatch.clustering.problem import Problem, Solution


@dataclass(frozen=True, kw_only=True)
class Schc(RegionMethod):
    kind = "schc"
    title = "SCHC"
    help = "Contiguous regions, made by merging the most similar neighbours (Ward's method)."

    def solve(self, problem: Problem) -> list[Solution]:
        from geomatch.clustering import schc

        return schc.solve(problem)
