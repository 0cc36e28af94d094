"""The summary of a clustering run, which the document keeps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from geomatch.analysis.sums import Sums, bounded_sums
from geomatch.clustering.bounds import Constraints
from geomatch.clustering.rule import Rule
from geomatch.clustering.run import Clustering
from geomatch.core.errors import counted
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.history import Finding
from geomatch.document.recipe import Recipe
from geomatch.stats.fit import cluster_means
from geomatch.stats.space import Transform


@dataclass(frozen=True)
class Component:
    """A principal component's share of the variance, and its loading on each of the step's variables."""

    share: float
    loadings: tuple[float, ...]


@dataclass(frozen=True)
class AtTime:
    """One time of a typology: its column, its variables, and the size of each cluster then."""

    name: str
    indicator: ColumnId
    variables: tuple[ColumnId, ...]
    sizes: tuple[int, ...]
    scaled_apart: bool


@dataclass(frozen=True)
class Run:
    """`sizes`, `within` and `centres` have an item for each cluster, from label 1.

    A centre has a mean for each of the step's variables, in its own unit. Sums of squares are in the scaled units,
    and `fit` is empty where there are no variables. `sums` are those that the constraints bound.

    Over `times`, the `indicator` is that of the first, and a row counts once for each. A nested run has `labels` of its
    own. The `rules`, and the `transforms` of the times, classify other rows.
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
    times: tuple[AtTime, ...] | None = None
    labels: tuple[str, ...] | None = None
    transforms: tuple[Transform, ...] | None = None
    rules: tuple[Rule, ...] | None = None

    @property
    def indicators(self) -> list[ColumnId]:
        """One for each time."""
        return [time.indicator for time in self.times] if self.times else [self.indicator]

    @property
    def rows_in_words(self) -> str:
        """How many got a label. Over times, that is at each time, which missing values may make a range."""
        counts = [sum(time.sizes) for time in self.times] if self.times else [sum(self.sizes)]
        most = counted(max(counts), "row")
        return most if min(counts) == max(counts) else f"{min(counts):,} to {most}"

    @property
    def cluster_labels(self) -> Sequence[int | str]:
        return self.labels or range(1, len(self.sizes) + 1)


@dataclass(frozen=True)
class Runs(Finding):
    """A run for each k. `weights` names the spatial weights of a method that makes regions."""

    kind = "runs"

    runs: tuple[Run, ...]
    weights: str | None = None


def run_of(document: Document, indicator: ColumnId) -> Run | None:
    """The run that made a clustering, where that was kept."""
    entry = document.origin(indicator)
    runs = entry.outcome.runs if entry and isinstance(entry.outcome, Runs) else ()
    return next((run for run in runs if indicator in run.indicators), None)


def summary(
    document: Document,
    indicators: Sequence[ColumnId],
    k: int,
    recipe: Recipe,
    constraints: Constraints,
    found: Clustering,
) -> Run:
    """The summary of a clustering that was made for this `k`, and is to become the `indicators`, one for each time."""
    counts = np.bincount(found.numbers)
    fit = found.fit.figures() if recipe.variables else {}
    stacked = (np.concatenate(list(map(document.numbers, family))) for family in recipe.families)
    means = [cluster_means(values, found.numbers, len(counts))[1:] for values in stacked]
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
    scaled_apart = recipe.scale_over != "all" and recipe.standardize != "none"
    times = []
    for position, name in enumerate(recipe.times or ()):
        numbers = found.numbers.reshape(len(indicators), -1)[position]
        sizes_then = tuple(np.bincount(numbers, minlength=len(counts))[1:].tolist())
        variables = tuple(family[position] for family in recipe.families)
        times.append(AtTime(name, indicators[position], variables, sizes_then, scaled_apart))
    run = Run(indicators[0], k, fit, sizes, within, centres, int(counts[0]), found.notes, tuple(components), sums)
    run = replace(run, times=tuple(times) or None, labels=found.labels)
    return replace(run, transforms=found.transforms, rules=found.rules) if found.rules else run
