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
    help = "Regions by cutting the minimum spanning tree."

    floor: Floors = ()

    def solve(self, problem: Problem) -> list[Solution]:
        from geomatch.clustering import skater

        return skater.solve(problem)
