"""SKATER."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from geomatch.clustering.method import Floors, RegionMethod

if TYPE_CHECKING:
    from geomatch.clustering.problem import Problem, Solution


@dataclass(frozen=True, kw_only=True)
class Skater(RegionMethod):
    kind = "skater"
    title = "SKATER"
    help = "Contiguous regions, made by cutting the minimum spanning tree of neighbours."

    floor: Floors = ()

    def solve(self, problem: Problem) -> list[Solution]:
        from geomatch.clustering import skater

        return skater.solve(problem)
