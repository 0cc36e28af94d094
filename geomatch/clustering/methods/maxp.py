"""max-p regions."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from geomatch.clustering.method import DEFAULT_SEED, Ceilings, Compactness, Floors, RegionMethod, Seed
from geomatch.core.errors import GeomatchError

if TYPE_CHECKING:
    from geomatch.clustering.problem import Problem, Solution


@dataclass(frozen=True, kw_only=True)
class MaxP(RegionMethod):
    kind = "maxp"
    title = "max-p"
    help = "As many contiguous regions as possible, each with a minimum size (the floor)."
    takes_k = False

    floor: Floors = ()
    ceiling: Ceilings = ()
    compactness: Compactness = 0.0
    seed: Seed = DEFAULT_SEED

    def __post_init__(self) -> None:
        super().__post_init__()
        if not any(bound.amount for bound in self.floor):
            raise GeomatchError(
                "max-p needs a floor, which is a region's minimum size, such as 10 rows, COLUMN=50000 or COLUMN=5%."
            )

    def solve(self, problem: Problem) -> list[Solution]:
        from geomatch.clustering import maxp

        return maxp.solve(replace(problem, seed=self.seed, compactness=self.compactness))
