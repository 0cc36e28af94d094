"""What each cluster is like."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from geomatch.analysis.times import OverTime, Pooled, over_time, pooled
from geomatch.core.errors import GeomatchError
from geomatch.core.progress import SILENT, Progress, in_parallel
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.history import CarriedOver, Finding
from geomatch.document.state import Weighting
from geomatch.stats.labels import Labels
from geomatch.stats.profiles import Summary, description, summary

STATISTICS = {"means": "Means", "medians": "Medians", "sds": "Standard deviations", "index_scores": "Index scores"}
OVERALL = "All"
LONGEST_NAME = 60


@dataclass(frozen=True, eq=False)
class Profile:
    """The summaries of some variables, by name, in the clusters of one indicator.

    `totals` are the clusters' sums of weights and then that of all, and `weighting` names the weight.
    Charts list the clusters with the codes in `first` before the others.
    `titles` has what people read in place of the name of the indicator, of the weight or of a variable.
    Of a typology over time, it describes the rows of all the times, which are `pooled`.
    """

    indicator: ColumnId
    name: str
    labels: Labels
    cluster_names: list[str]
    variables: dict[str, Summary]
    weighting: str | None = None
    totals: np.ndarray | None = None
    first: tuple[int, ...] = ()
    titles: dict[str, str] = field(default_factory=dict)
    pooled: Pooled | None = None

    @property
    def title(self) -> str:
        return self.titles.get(self.name, self.name)

    @property
    def variable_titles(self) -> list[str]:
        return [self.titles.get(name, name) for name in self.variables]

    @property
    def weighting_title(self) -> str | None:
        return self.weighting and self.titles.get(self.weighting, self.weighting)

    def led_by(self, rows: np.ndarray) -> "Profile":
        """This profile with the clusters that hold any of the rows under this mask `first`."""
        return replace(self, first=tuple(np.unique(self.labels.codes[rows]).tolist()))

    @property
    def sizes(self) -> np.ndarray:
        """The rows of each cluster, and then of all."""
        if self.pooled:
            return self.pooled.sizes
        return np.append(self.labels.counts[:-1], self.labels.counts[:-1].sum())

    @property
    def weighted(self) -> str:
        """For the end of a title."""
        times = f", pooled over the times {', '.join(self.pooled.times)}" if self.pooled else ""
        return times + (f", weighted by {self.weighting_title}" if self.weighting else "")

    def figures(self, statistic: str) -> np.ndarray:
        """An array of the summaries, with a row for each cluster and for all, and a column for each variable."""
        columns = [getattr(summary, statistic) for summary in self.variables.values()]
        return np.column_stack(columns) if columns else np.zeros((self.labels.k + 1, 0))

    @cached_property
    def descriptions(self) -> list[str]:
        """For each cluster, a line such as "high poverty, low cars"."""
        return [description(self.variable_titles, row) for row in self.figures("z_scores")[:-1]]

    def short_descriptions(self) -> list[str]:
        """The start of each description, as a name. It is longer than `LONGEST_NAME` only to differ from the others."""
        titles = self.variable_titles
        starts = [[description(titles, row, most) for most in (1, 2, 3)] for row in self.figures("z_scores")[:-1]]
        clusters_with = Counter(start for of_cluster in starts for start in set(of_cluster))
        names = []
        for of_cluster in starts:
            fitting = [start for start in of_cluster if len(start) <= LONGEST_NAME]
            unique = [start for start in of_cluster if clusters_with[start] == 1]
            names.append(max([*fitting, (unique or of_cluster[-1:])[0]], key=len))
        return names

    def is_named_by_description(self, code: int) -> bool:
        """Whether a cluster's name says only what its description starts with."""
        return f"{self.labels.texts[code]} {self.descriptions[code]}, ".startswith(f"{self.cluster_names[code]}, ")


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
    titles = {document.name(column): document.label(column) for column in (indicator, *variables)}
    weighting = None
    if weight_by is not None:
        weighting = document.weighting_name(weight_by, by_name=True)
        titles.setdefault(weighting, document.weighting_name(weight_by))
    names = document.cluster_names(indicator)
    described = Profile(indicator, document.name(indicator), labels, names, summaries, weighting, totals, titles=titles)
    if isinstance(variables, OverTime):
        all_times = pooled(document, indicator, variables, weight_by)
        described = replace(described, titles=titles | all_times.titles)
        return replace(described, variables=all_times.summaries, totals=all_times.totals, pooled=all_times)
    return described


def summary_of(document: Document, indicator: ColumnId, variable: ColumnId, weight_by: Weighting | None) -> Summary:
    """One variable's summary in the clusters of an indicator."""

    def compute() -> Summary:
        labels = document.labels(indicator)
        return summary(document.numbers(variable), labels.codes, labels.k, document.row_weights(weight_by))

    key = "summary", document.data([indicator, variable]), document.weights_key(weight_by)
    return document.memos.results.get(key, compute)


@dataclass(frozen=True)
class DescribingChoice(Finding):
    """The variables that the user chose to describe an indicator by, or with none every one. The history keeps it."""

    kind = "describing_choice"

    variables: tuple[ColumnId, ...]
    indicator: ColumnId | None = None


def kept_variables(document: Document, indicator: ColumnId | None) -> list[ColumnId]:
    """Those that were last chosen to describe a clustering, as far as they are still there."""
    for entry in reversed(document.state.history):
        if isinstance(entry.outcome, DescribingChoice) and entry.outcome.indicator in (None, indicator):
            return list(filter(document.has, entry.outcome.variables))
        if isinstance(entry.outcome, CarriedOver):
            return list(filter(document.has, entry.outcome.describing.get(indicator, ()))) if indicator else []
    return []


def describing(document: Document, indicator: ColumnId, chosen: Sequence[ColumnId] = ()) -> Sequence[ColumnId]:
    """The `chosen` variables, or else the kept ones, or else those that a clustering is judged on."""
    recipe = document.recipe(indicator)
    judged_on = list(filter(document.has, recipe.variables if recipe else ()))
    if document.column(indicator).piece_of:  # a count that was spread over the pieces has a note, and other means
        judged_on = [variable for variable in judged_on if not document.column(variable).note]
    return chosen or kept_variables(document, indicator) or over_time(document, indicator) or judged_on


def needed_variables(document: Document, indicator: ColumnId, chosen: Sequence[ColumnId] = ()) -> Sequence[ColumnId]:
    """Like `describing`, with a refusal where there are none."""
    if variables := describing(document, indicator, chosen):
        return variables
    name = document.name(indicator)
    raise GeomatchError(
        f"The variables that {name} was made from are not known, and a profile needs some. Give some with `variables=`."
    )
