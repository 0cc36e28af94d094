"""Local Moran (Anselin 1995) and Gi* (Ord and Getis 1995), with their conditional permutation test.

With the row held fixed, both statistics follow the sum of its neighbours, so one test serves both.
"""

from dataclasses import dataclass

import numpy as np

from geomatch.core.progress import SILENT, Progress, both, chunks, in_parallel
from geomatch.geometry.graph import Graph
from geomatch.stats.spot_words import NOT_SIGNIFICANT, Significance, Statistic

LEVEL = 0.05
LABELS: dict[Statistic, tuple[str, ...]] = {
    "moran": ("High-High", "Low-Low", "Low-High", "High-Low", NOT_SIGNIFICANT),
    "gi": ("High", "Low", NOT_SIGNIFICANT),
}
# By the sign of the row and then of its neighbours, where -1 is the last.
_MORAN_CODES = np.array([[4, 4, 4], [4, 0, 3], [4, 2, 1]], np.int8)
_GI_CODES = np.array([2, 0, 1], np.int8)
# How far rounding can move a value, in the whole numbers that are added up.
_ROUNDING = 2
# Rows that are worked on together, few enough to stay in the processor's cache.
_BATCH = 32_768


@dataclass(frozen=True, eq=False)
class LocalTest:
    """`p` is GeoDa's one-sided pseudo p, and NaN for a row without a value or without a neighbour that has one.

    `kinds` has each row's place in `LABELS`, were it significant. `by_chance` is how many rows of a shuffled map are
    expected to have a p of at most `LEVEL`.
    """

    p: np.ndarray
    kinds: dict[Statistic, np.ndarray]
    by_chance: float

    def codes(self, statistic: Statistic, significance: Significance) -> np.ndarray:
        """Each row's place in `LABELS`. A row that was not tested comes after them all."""
        label_count = len(LABELS[statistic])
        cutoff = _discovery_cutoff(self.p) if significance == "fdr" else LEVEL
        codes = np.where(self.p <= cutoff, self.kinds[statistic], label_count - 1)
        codes[np.isnan(self.p)] = label_count
        return codes


def _discovery_cutoff(p: np.ndarray) -> float:
    """The largest p that Benjamini and Hochberg's rule accepts, judged on twice p since either tail counts."""
    smallest = np.sort(p[p <= LEVEL / 2])
    is_accepted = 2 * smallest * np.count_nonzero(~np.isnan(p)) <= LEVEL * np.arange(1, len(smallest) + 1)
    return float(smallest[is_accepted].max(initial=0))


def local_test(values: np.ndarray, graph: Graph, draws: int, seed: int, progress: Progress = SILENT) -> LocalTest:
    """Test each row's neighbours against as many others. `values` are finite or NaN, and not all NaN."""
    has_value = ~np.isnan(values)
    if not has_value.all():
        rows, neighbours = graph.pairs()
        graph = graph.where(has_value[rows] & has_value[neighbours])
    degrees = np.diff(graph.indptr)
    amounts = _as_whole_numbers(np.where(has_value, values, 0), int(degrees.max()) + 1)
    observed, ranked = both(lambda: _neighbour_sums(amounts, graph), lambda: _ranked(amounts, has_value))
    pool, ranks = ranked
    progress.update(0.1)

    samples = _Samples(pool, draws, seed)
    p = np.full(len(values), np.nan)
    by_chance = 0.0
    rows_by_degree = np.bincount(degrees)
    # The work for the rows of a degree goes with their links.
    work_done = 0.2 + 0.8 * np.cumsum(rows_by_degree * np.arange(len(rows_by_degree))) / max(graph.links, 1)
    for degree in range(1, len(rows_by_degree)):
        progress.check()
        samples.grow()
        if rows_by_degree[degree]:
            rows = np.flatnonzero(degrees == degree)
            ordered_sums = np.sort(samples.sums[:draws])
            part = progress.part(float(work_done[degree - 1]), float(work_done[degree]))
            p[rows] = (samples.tails(ordered_sums, observed[rows], ranks[rows], part) + 1) / (draws + 1)
            by_chance += len(rows) * _share_significant(ordered_sums, _ROUNDING * degree)
    return LocalTest(p, _kinds(amounts, observed, degrees, round(pool.mean())), by_chance)


def _as_whole_numbers(values: np.ndarray, most_terms: int) -> np.ndarray:
    """Scaled by a power of two, so that sums are exact and so the same in any order."""
    bits = min(51, 61 - most_terms.bit_length())
    exponent = np.frexp(np.abs(values).max())[1]
    return np.asarray(np.rint(np.ldexp(values, bits - exponent)), np.int64)


def _neighbour_sums(amounts: np.ndarray, graph: Graph) -> np.ndarray:
    sums = np.empty(len(graph), np.int64)
    for batch in chunks(len(graph), _BATCH):
        starts = graph.indptr[batch.start : batch.stop + 1]
        # The running total may wrap around, which leaves its differences exact.
        totals = np.append(0, np.cumsum(amounts[graph.indices[starts[0] : starts[-1]]]))
        sums[batch] = np.diff(totals[starts - starts[0]])
    return sums


def _ranked(amounts: np.ndarray, has_value: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values in order, and each row's place among them. Equal rows share one, so their order cannot matter."""
    rows = np.flatnonzero(has_value)
    rows = rows[np.argsort(amounts[rows])]
    pool = amounts[rows]
    is_first = np.append(True, pool[1:] != pool[:-1])
    ranks = np.zeros(len(amounts), np.int32)
    ranks[rows] = np.maximum.accumulate(np.arange(len(pool)) * is_first)
    return pool, ranks


class _Samples:
    """Draws without replacement that all rows share, and that `grow` by one member at a time.

    The pool is shuffled into as many rings as it takes to have a place for each draw. A draw's members lie at the same
    random, distinct offsets from its place. So each draw is a uniform sample, a member is added to all of them by
    turning the rings, and the draws that hold a row are known from where it lies.
    """

    def __init__(self, pool: np.ndarray, draws: int, seed: int) -> None:
        rng = np.random.default_rng(seed)
        positions = np.arange(len(pool), dtype=np.int32)
        ring_count = -(-draws // len(pool))
        self._pool = pool
        self._draws = draws
        self._offsets = rng.permutation(positions)
        self._places = rng.permuted(np.tile(positions, (ring_count, 1)), axis=1)
        self._rings = np.empty(self._places.shape, np.int64)
        np.put_along_axis(self._rings, self._places, pool, axis=1)
        self._size = 0
        self.sums = np.zeros(self._rings.size, np.int64)
        self._sums_with_spare = self._members(0)

    def _members(self, index: int) -> np.ndarray:
        return np.roll(self._rings, -self._offsets[index], axis=1).ravel()

    def grow(self) -> None:
        """Add a member to each draw."""
        self._size += 1
        self.sums = self._sums_with_spare
        self._sums_with_spare = self._members(self._size)
        self._sums_with_spare += self.sums

    def tails(
        self, ordered_sums: np.ndarray, observed: np.ndarray, ranks: np.ndarray, progress: Progress
    ) -> np.ndarray:
        """For each row, the lesser of how many draws reach its `observed` sum and how many do not pass it."""
        # In the order of their places, the rows read the draws from one end to the other.
        by_place = np.sort(self._places[0, ranks] * np.int64(len(ranks)) + np.arange(len(ranks))) % len(ranks)
        tails = np.empty(len(ranks), np.int64)

        def count(batch: slice) -> None:
            rows = by_place[batch]
            tails[rows] = self._count(ordered_sums, observed[rows], ranks[rows], progress)

        in_parallel(count, chunks(len(ranks), _BATCH), progress)
        return tails

    def _count(
        self, ordered_sums: np.ndarray, observed: np.ndarray, ranks: np.ndarray, progress: Progress
    ) -> np.ndarray:
        lowest = observed - _ROUNDING * self._size
        highest = observed + _ROUNDING * self._size
        rising = np.argsort(observed)  # searching in order is much quicker
        at_least = np.empty(len(observed), np.int64)
        at_most = np.empty(len(observed), np.int64)
        at_least[rising] = self._draws - np.searchsorted(ordered_sums, lowest[rising], "left")
        at_most[rising] = np.searchsorted(ordered_sums, highest[rising], "right")

        # A row cannot be its own neighbour: in each draw that holds it, the spare member takes its place.
        ring_starts = np.arange(0, self._rings.size, len(self._pool))[:, None]
        places = self._places[:, ranks]
        amounts = self._pool[ranks]
        for offset in self._offsets[: self._size]:
            progress.check()
            holding = ring_starts + (places - offset) % len(self._pool)
            is_drawn = holding < self._draws
            with_row = self.sums[holding]
            without_row = self._sums_with_spare[holding] - amounts
            at_least += (is_drawn & (without_row >= lowest)).sum(0) - (is_drawn & (with_row >= lowest)).sum(0)
            at_most += (is_drawn & (without_row <= highest)).sum(0) - (is_drawn & (with_row <= highest)).sum(0)
        return np.minimum(at_least, at_most)


def _share_significant(ordered_sums: np.ndarray, slack: int) -> float:
    """The share of the draws that would themselves be significant: twice `LEVEL`, or less where sums tie."""
    draws = len(ordered_sums)
    most_in_tail = max(int(LEVEL * (draws + 1)) - 1, 0)
    low = np.searchsorted(ordered_sums, ordered_sums[most_in_tail] - slack, "left")
    high = draws - np.searchsorted(ordered_sums, ordered_sums[-1 - most_in_tail] + slack, "right")
    return float(low + high) / draws


def _kinds(amounts: np.ndarray, observed: np.ndarray, degrees: np.ndarray, mean: int) -> dict[Statistic, np.ndarray]:
    def signs(sums: np.ndarray, terms: np.ndarray | int) -> np.ndarray:
        is_above = sums > terms * (mean + _ROUNDING)
        is_below = sums < terms * (mean - _ROUNDING)
        return np.subtract(is_above, is_below, dtype=np.int8)

    return {
        "moran": _MORAN_CODES[signs(amounts, 1), signs(observed, degrees)],
        "gi": _GI_CODES[signs(amounts + observed, degrees + 1)],
    }
