"""REDCAP."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from geomatch.clustering.method import Floors, RegionMethod

if TYPE_CHECKING:
    from geomatch.clustering.problem import Problem, Solution


@dataclass(frozen=True, kw_only=True)
class Redcap(RegionMethod):
    kind = "redcap"
    title = "REDCAP"
    help = "Contiguous regions, made by cutting the tree of full-order Ward merges."

    floor: Floors = ()

    def solve(self, problem: Problem) -> list[Solution]:
        from geomatch.clustering import redcap

        return redcap.solve(problem)
