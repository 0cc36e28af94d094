"""Fuzzy c-means."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

from geomatch.clustering.method import DEFAULT_SEED, Method, Seed
from geomatch.core.records import About

if TYPE_CHECKING:
    from geomatch.clustering.problem import Problem, Solution


@dataclass(frozen=True, kw_only=True)
class FuzzyCMeans(Method):
    kind = "fcm"
    title = "Fuzzy c-means"
    help = "Fuzzy clusters: each row has a degree of membership in every cluster."
    gives_memberships = True

    fuzzifier: Annotated[
        float | None,
        About(
            "Fuzzifier",
            "A number above 1. Higher values blend the clusters more. "
            "The default is 2, which is lowered if centres coincide.",
        ),
    ] = None
    seed: Seed = DEFAULT_SEED

    @property
    def centre_power(self) -> float:
        return self.fuzzifier or 2.0

    def solve(self, problem: Problem) -> list[Solution]:
        from geomatch.clustering import fcm

        return fcm.solve(replace(problem, seed=self.seed), self.fuzzifier)
