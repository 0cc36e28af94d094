"""What each cluster is like."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import SILENT, Progress, in_parallel
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.state import Weighting
from geomatch.stats.labels import Labels
from geomatch.stats.profiles import Summary, description, summary

STATISTICS = {"means": "Means", "medians": "Medians", "sds": "Standard deviations", "index_scores": "Index scores"}
OVERALL = "All"


@dataclass(frozen=True, eq=False)
class Profile:
    """The summaries of some variables, by name, in the clusters of one indicator.

    `totals` are the clusters' sums of weights and then that of all, and `weighting` names the weight.
    Charts list the clusters with the codes in `first` before the others.
    """

    indicator: ColumnId
    name: str
    labels: Labels
    cluster_names: list[str]
    variables: dict[str, Summary]
    weighting: str | None = None
    totals: np.ndarray | None = None
    first: tuple[int, ...] = ()

    def led_by(self, rows: np.ndarray) -> "Profile":
        """This profile with the clusters that hold any of the rows under this mask `first`."""
        return replace(self, first=tuple(np.unique(self.labels.codes[rows]).tolist()))

    @property
    def sizes(self) -> np.ndarray:
        """The rows of each cluster, and then of all."""
        return np.append(self.labels.counts[:-1], self.labels.counts[:-1].sum())

    @property
    def weighted(self) -> str:
        """For the end of a title."""
        return f", weighted by {self.weighting}" if self.weighting else ""

    def figures(self, statistic: str) -> np.ndarray:
        """An array of the summaries, with a row for each cluster and for all, and a column for each variable."""
        columns = [getattr(summary, statistic) for summary in self.variables.values()]
        return np.column_stack(columns) if columns else np.zeros((self.labels.k + 1, 0))

    @cached_property
    def descriptions(self) -> list[str]:
        """For each cluster, a line such as "high poverty, low cars"."""
        return [description(list(self.variables), row) for row in self.figures("z_scores")[:-1]]


def profile(
    document: Document,
    indicator: ColumnId,
    variables: Sequence[ColumnId],
    weight_by: Weighting | None = None,
    progress: Progress = SILENT,
) -> Profile:
    """Summarise the variables in each cluster of the indicator, and over all the rows that have a cluster."""
    labels = document.labels(indicator)
    weights = document.row_weights(weight_by, progress)
    if not labels.k:
        raise GeomatchError(f"{document.name(indicator)} has no clusters.")
    progress.update(0, "Describing the clusters")
    in_order = in_parallel(lambda variable: summary_of(document, indicator, variable, weight_by), variables, progress)
    summaries = dict(zip(map(document.name, variables), in_order, strict=True))
    totals = None
    if weights is not None:
        totals = np.bincount(labels.codes, weights, labels.k + 1)
        totals[-1] = totals[:-1].sum()
    weighting = None if weight_by is None else document.weighting_name(weight_by)
    names = document.cluster_names(indicator)
    return Profile(indicator, document.name(indicator), labels, names, summaries, weighting, totals)


def summary_of(document: Document, indicator: ColumnId, variable: ColumnId, weight_by: Weighting | None) -> Summary:
    """One variable's summary in the clusters of an indicator."""

    def compute() -> Summary:
        labels = document.labels(indicator)
        return summary(document.numbers(variable), labels.codes, labels.k, document.row_weights(weight_by))

    key = "summary", document.data([indicator, variable]), document.weights_key(weight_by)
    return document.memos.results.get(key, compute)


def describing(document: Document, indicator: ColumnId, chosen: Sequence[ColumnId] = ()) -> Sequence[ColumnId]:
    """The `chosen` variables, or else those that a clustering is judged on, as far as they are still there."""
    recipe = document.recipe(indicator)
    return chosen or [variable for variable in (recipe.variables if recipe else ()) if document.has(variable)]


def needed_variables(document: Document, indicator: ColumnId, chosen: Sequence[ColumnId] = ()) -> Sequence[ColumnId]:
    """Like `describing`, with a refusal where there are none."""
    if variables := describing(document, indicator, chosen):
        return variables
    name = document.name(indicator)
    raise GeomatchError(f"{name} has no recorded variables to be described by. Give some with `variables=`.")
