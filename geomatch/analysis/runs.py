"""The summary of a clustering run, which the document keeps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from geomatch.analysis.sums import Sums, bounded_sums
from geomatch.clustering.bounds import Constraints
from geomatch.clustering.run import Clustering
from geomatch.core.formatting import number
from geomatch.core.records import ColumnId, NameOf
from geomatch.document.document import Document
from geomatch.document.history import Finding
from geomatch.stats.fit import cluster_means


@dataclass(frozen=True)
class Component:
    """A principal component's share of the variance, and its loading on each of the step's variables."""

    share: float
    loadings: tuple[float, ...]


@dataclass(frozen=True)
class Run:
    """`sizes`, `within` and `centres` have an item for each cluster, from label 1.

    A centre has a mean for each of the step's variables, in its own unit. Sums of squares are in the scaled units,
    and `fit` is empty where there are no variables. `sums` are those that the constraints bound.
    """

    indicator: ColumnId
    k: int
    fit: dict[str, float]
    sizes: tuple[int, ...]
    within: tuple[float, ...]
    centres: tuple[tuple[float, ...], ...]
    unlabelled: int
    notes: tuple[str, ...] = ()
    components: tuple[Component, ...] = ()
    sums: tuple[Sums, ...] = ()

    def columns(self, variables: Sequence[str], name_of: NameOf) -> list[tuple[str, list[str]]]:
        """The headings and cells of its table, which has a row for each cluster. `variables` name the centres."""
        numbers = [("WSS", self.within), *zip(variables, zip(*self.centres, strict=True), strict=True)]
        return [
            ("Size", [number(size) for size in self.sizes]),
            *((sums.heading(name_of), sums.cells()) for sums in self.sums),
            *((heading, [number(value) for value in values]) for heading, values in numbers if variables),
        ]


@dataclass(frozen=True)
class Runs(Finding):
    """A run for each k. `weights` names the spatial weights of a method that makes regions."""

    kind = "runs"

    runs: tuple[Run, ...]
    weights: str | None = None


def summary(
    document: Document,
    indicator: ColumnId,
    k: int,
    variables: Sequence[ColumnId],
    constraints: Constraints,
    found: Clustering,
) -> Run:
    """The summary of a clustering that was made for this `k` from these variables, and is to become `indicator`."""
    counts = np.bincount(found.numbers)
    fit = found.fit.figures() if variables else {}
    means = [cluster_means(document.numbers(variable), found.numbers, len(counts))[1:] for variable in variables]
    components: list[Component] = []
    if found.components and found.original_fit:
        fit["bss_tss_original"] = found.original_fit.figures()["bss_tss"]
        pairs = zip(found.components.shares.tolist(), found.components.loadings.T.tolist(), strict=True)
        components = [Component(share, tuple(loadings)) for share, loadings in pairs]
    centres = tuple(map(tuple, np.reshape(means, (len(means), len(counts) - 1)).T.tolist()))
    k_made = len(counts) - 1
    sums = bounded_sums(document, np.where(found.numbers, found.numbers - 1, k_made), k_made, constraints)
    sizes = tuple(counts[1:].tolist())
    within = tuple(found.fit.within.tolist())
    return Run(indicator, k, fit, sizes, within, centres, int(counts[0]), found.notes, tuple(components), sums)
