"""The methods and their parameters. The dialog, the command line and the API are all built from this."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from geomatch.errors import GeomatchError, listed

if TYPE_CHECKING:
    from geomatch.clustering.problem import Problem, Solution


@dataclass(frozen=True)
class Parameter:
    title: str
    default: Any
    help: str
    choices: tuple[str, ...] = ()


PARAMETERS = {
    "k": Parameter("Clusters", None, "The number of clusters, or a range such as 2..9."),
    "standardize": Parameter("Standardise", "z", "How variables are scaled.", ("z", "mad", "range", "none")),
    "linkage": Parameter(
        "Linkage", "ward", "The distance between two clusters.", ("ward", "single", "complete", "average")
    ),
    "fuzzifier": Parameter("Fuzzifier", 2.0, "Above 1. The higher it is, the more the clusters blend."),
    "floor": Parameter("Floor", None, "The least that a region holds: 10 rows, COLUMN=50000 or COLUMN=5%."),
    "start": Parameter("Start from", None, "An indicator of connected regions to improve."),
    "islands": Parameter(
        "Islands",
        "link",
        "Link components by their nearest shapes, keep them separate as extra regions, or drop all but the largest.",
        ("link", "separate", "drop"),
    ),
    "seed": Parameter("Seed", 123456789, "The same seed gives the same result."),
}


@dataclass(frozen=True)
class Method:
    """`name` is also its module in this package, whose `solve` does the work."""

    name: str
    title: str
    help: str
    own: tuple[str, ...]

    @property
    def parameters(self) -> tuple[str, ...]:
        return *self.own, "standardize"

    @property
    def makes_regions(self) -> bool:
        return "islands" in self.own

    def solve(self, problem: "Problem") -> "list[Solution]":
        return list(import_module(f"geomatch.clustering.{self.name}").solve(problem))


METHODS = {
    method.name: method
    for method in (
        Method("kmeans", "k-means", "Compact clusters in the variables, wherever they lie.", ("k", "seed")),
        Method("hierarchical", "Hierarchical", "Nested clusters, wherever they lie.", ("k", "linkage")),
        Method("fcm", "Fuzzy c-means", "Each row belongs to each cluster to a degree.", ("k", "fuzzifier", "seed")),
        Method("schc", "SCHC", "Regions by Ward merges of neighbours.", ("k", "islands")),
        Method("skater", "SKATER", "Regions by cutting the minimum spanning tree.", ("k", "floor", "islands")),
        Method("redcap", "REDCAP", "Regions by cutting the tree of full-order Ward merges.", ("k", "floor", "islands")),
        Method("azp", "AZP", "Regions improved by annealing their borders.", ("k", "start", "islands", "seed")),
        Method("maxp", "max-p", "As many regions as can each reach the floor.", ("floor", "islands", "seed")),
    )
}


def method_named(name: str) -> Method:
    found = METHODS.get(name.lower().replace("-", "").strip())
    if found is None:
        raise GeomatchError(f"There is no method “{name}”. Choose from {listed(METHODS)}.")
    return found
