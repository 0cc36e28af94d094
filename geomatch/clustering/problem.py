"""What a method is given, and what it returns."""

from dataclasses import dataclass, field

import numpy as np

from geomatch.clustering.quotas import Quota
from geomatch.clustering.rule import Rule
from geomatch.core.progress import SILENT, Progress
from geomatch.geometry.graph import Graph


@dataclass(frozen=True, eq=False)
class Problem:
    """Standardised rows without missing values, to be clustered once for each of `ks`.

    A graph of several components gets k - 1 more regions than it has components. `graph` holds a region together,
    and `compactness` counts the cut links of `weights`, which may have more.
    """

    x: np.ndarray
    ks: list[int]
    seed: int = 0
    graph: Graph = field(default_factory=lambda: Graph.from_pairs(0, np.zeros(0), np.zeros(0)))
    weights: Graph | None = None
    quotas: tuple[Quota, ...] = ()
    compactness: float = 0.0
    start: np.ndarray | None = None
    linkage: str = "ward"
    progress: Progress = SILENT

    def part(self, i: int) -> Progress:
        """The progress of the i-th of `ks`."""
        return self.progress.step(i, len(self.ks))

    def sample(self, size: int) -> np.ndarray:
        """Starts are compared on a sample of a large layer."""
        if len(self.x) <= size:
            return self.x
        return self.x[np.random.default_rng(self.seed).choice(len(self.x), size, replace=False)]

    def seeds(self, count: int) -> list[int]:
        return list(np.random.SeedSequence(self.seed).generate_state(count).tolist())


@dataclass(frozen=True, eq=False)
class Solution:
    """`codes` tell the clusters apart, in any numbering. With `u`, they are the columns of the top memberships.

    Fuzzy c-means also gives the `fuzzifier` that it used, and says whether some centres have `collapsed` into one.
    The `rule` that gave the codes is by default the nearest mean.
    """

    codes: np.ndarray
    u: np.ndarray | None = None
    notes: tuple[str, ...] = ()
    fuzzifier: float | None = None
    collapsed: bool = False
    rule: Rule | None = None
