"""The automatic zoning procedure."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

from geomatch.clustering.method import DEFAULT_SEED, Balances, Ceilings, Compactness, Floors, RegionMethod, Seed
from geomatch.core.records import About, ColumnId

if TYPE_CHECKING:
    from geomatch.clustering.problem import Problem, Solution


@dataclass(frozen=True, kw_only=True)
class Azp(RegionMethod):
    kind = "azp"
    title = "AZP"
    help = (
        "Contiguous regions whose borders are improved by simulated annealing. "
        "They can be balanced, bounded and compact."
    )

    balance: Balances = ()
    floor: Floors = ()
    ceiling: Ceilings = ()
    compactness: Compactness = 0.0
    start: Annotated[
        ColumnId | None, About("Start from", "An indicator of contiguous regions to start from and improve.")
    ] = None
    seed: Seed = DEFAULT_SEED

    @property
    def needs_k(self) -> bool:
        return self.start is None

    @property
    def starting_from(self) -> ColumnId | None:
        return self.start

    def solve(self, problem: Problem) -> list[Solution]:
        from geomatch.clustering import azp

        return azp.solve(replace(problem, seed=self.seed, compactness=self.compactness))
