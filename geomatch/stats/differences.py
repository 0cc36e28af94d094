"""Where clusterings differ, row by row."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from geomatch.core.progress import SILENT, Progress, chunks, in_parallel
from geomatch.stats.crosstab import crosstab
from geomatch.stats.labels import Labels


@dataclass(frozen=True)
class MatchCounts:
    """Counts or sums of weights: by target cluster, of ticked rows without a target label, and of all other rows."""

    by_target: np.ndarray
    no_target: float
    unmatched: float


def ticked_rows(origin: Labels, codes: Sequence[int]) -> np.ndarray:
    """The mask of the rows whose label has one of these codes."""
    ticked = np.zeros(origin.k + 1, bool)
    ticked[list(codes)] = True
    return np.asarray(ticked[origin.codes])


def match_codes(ticked: np.ndarray, target: Labels) -> np.ndarray:
    """The target's codes on the ticked rows, and k + 1 on the others."""
    return np.where(ticked, target.codes, np.int32(target.k + 1))


def match_counts(ticked: np.ndarray, target: Labels, weights: np.ndarray | None = None) -> MatchCounts:
    """How many of the ticked rows, or how much of their weight, each of the target's clusters holds."""
    sums = np.bincount(match_codes(ticked, target), weights, target.k + 2)
    return MatchCounts(sums[:-2], sums[-2].item(), sums[-1].item())


def disagreement(origin: Labels, target: Labels, weights: np.ndarray | None = None) -> np.ndarray:
    """1 where a row lies outside its origin cluster's best partners, 0 inside them, NaN without both labels."""
    table = crosstab(origin, target, weights)
    return table.per_row(origin, target, ~table.is_best, np.nan)


def changed(clusterings: Sequence[Labels]) -> np.ndarray:
    """For labels on one legend: 1 where a row's are not all the same, 0 where they are, NaN where one is missing."""
    first, *others = clusterings
    differs = np.logical_or.reduce([labels.codes != first.codes for labels in others])
    return np.where(np.logical_and.reduce([labels.labelled for labels in clusterings]), differs, np.nan)


def share_of(flags: np.ndarray, weights: np.ndarray) -> float:
    """The share of the weight that is flagged 1, of all that is not NaN."""
    return float(weights[flags == 1].sum() / (weights[~np.isnan(flags)].sum() or 1))


def stability(
    clusterings: Sequence[Labels], progress: Progress = SILENT, weights: np.ndarray | None = None
) -> np.ndarray:
    """For each row, the mean Jaccard index of its two clusters over the pairs that both label it."""
    pairs = list(combinations(clusterings, 2))
    n = len(clusterings[0].codes)

    def jaccard(pair: tuple[Labels, Labels]) -> np.ndarray:
        table = crosstab(*pair, weights)
        return table.per_row(*pair, table.jaccard, 0)

    total = np.zeros(n)
    for batch in chunks(len(pairs), 8):
        part = progress.part(batch.start / len(pairs), batch.stop / len(pairs))
        for values in in_parallel(jaccard, pairs[batch], part):
            total += values
    labelled = sum((labels.labelled for labels in clusterings), np.zeros(n))
    return np.asarray(np.divide(total, labelled * (labelled - 1) / 2, out=np.full(n, np.nan), where=labelled > 1))
