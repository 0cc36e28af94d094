"""One description of the types of a typology over time, from all its times together."""

from collections import Counter
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from geomatch.analysis.runs import AtTime, run_of
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.families import shared_label, stems_of
from geomatch.document.state import Weighting
from geomatch.stats.profiles import Summary, summary


class OverTime(list[ColumnId]):
    """The variables of one time, where they stand for those of all the `times`."""

    def __init__(self, variables: tuple[ColumnId, ...], times: list[AtTime], scaled_apart: bool) -> None:
        super().__init__(variables)
        self.times = times
        self.scaled_apart = scaled_apart


@dataclass(frozen=True, eq=False)
class PooledSummary(Summary):
    """Its z-scores are taken within each time, as the clustering saw them, so that a trend does not blur them."""

    within_times: np.ndarray

    @property
    def z_scores(self) -> np.ndarray:
        return self.within_times


class Pooled(NamedTuple):
    """`sizes` and any `totals` of the weights have an item for each cluster, and then one for all.

    `titles` has what people read for each key of `summaries`.
    """

    summaries: dict[str, Summary]
    sizes: np.ndarray
    totals: np.ndarray | None
    times: tuple[str, ...]
    titles: dict[str, str]


def over_time(document: Document, indicator: ColumnId) -> OverTime | None:
    """What describes a column of a typology over time, at those of its times that are still whole."""
    run = run_of(document, indicator)
    if run is None or document.state.common or document.column(indicator).piece_of:
        return None
    times = [time for time in run.times or () if all(map(document.has, (time.indicator, *time.variables)))]
    for time in times:
        if time.indicator is indicator and len(times) > 1:
            return OverTime(time.variables, times, scaled_apart=time.scaled_apart)
    return None


def pooled(document: Document, indicator: ColumnId, variables: OverTime, weight_by: Weighting | None) -> Pooled:
    """The summaries of the indicator's clusters, in which a row counts once for each time."""
    times = variables.times
    labels = document.labels(indicator)
    # A type that only other times have gets the code k, so that it counts for the whole.
    k = labels.k + 1
    positions = {text: code for code, text in enumerate(labels.texts)}
    codes_by_time = []
    for time in times:
        theirs = document.labels(time.indicator)
        codes_by_time.append(np.array([*(positions.get(text, labels.k) for text in theirs.texts), k])[theirs.codes])
    codes = np.concatenate(codes_by_time)
    row_weights = document.row_weights(weight_by)
    weights = None if row_weights is None else np.tile(row_weights, len(times))

    def summarised(family: tuple[ColumnId, ...]) -> Summary:
        values = list(map(document.numbers, family))
        in_units = summary(np.concatenate(values), codes, k, weights)
        figures = {field.name: np.delete(getattr(in_units, field.name), labels.k) for field in fields(Summary)}
        if not variables.scaled_apart:
            return Summary(**figures)
        scores = [_z_scores(*pair, k, row_weights) for pair in zip(values, codes_by_time, strict=True)]
        z_scores = summary(np.concatenate(scores), codes, k, weights).z_scores
        return PooledSummary(**figures, within_times=np.delete(z_scores, labels.k))

    def added_up(amounts: np.ndarray | None) -> np.ndarray:
        sums = np.bincount(codes, amounts, k + 1)
        return np.append(sums[: labels.k], sums[:k].sum())

    families = list(zip(*(time.variables for time in times), strict=True))
    names = tuple(time.name for time in times)
    stems = stems_of([list(map(document.name, family)) for family in families], names)
    columns = [indicator, *(column for time in times for column in (time.indicator, *time.variables))]
    key = "pooled", document.data(columns), variables.scaled_apart, document.weights_key(weight_by)
    summaries = document.memos.results.get(key, lambda: list(map(summarised, families)))
    totals = None if weights is None else added_up(weights)
    labels_by_family = [[document.column(column).label for column in family] for family in families]
    titles = {stem: shared_label(texts) or stem for stem, texts in zip(stems, labels_by_family, strict=True)}
    repeated = [title for title, count in Counter(titles.values()).items() if count > 1]
    titles = {stem: f"{title} ({stem})" if title in repeated else title for stem, title in titles.items()}
    return Pooled(dict(zip(stems, summaries, strict=True)), added_up(None), totals, names, titles)


def _z_scores(values: np.ndarray, codes: np.ndarray, k: int, weights: np.ndarray | None) -> np.ndarray:
    whole = summary(values, (codes == k).astype(np.int32), 1, weights)
    return np.asarray((values - whole.means[-1]) / (whole.sds[-1] or 1))
