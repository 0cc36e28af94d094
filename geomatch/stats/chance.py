"""What two unrelated clusterings of a map would score, and what a clustering would explain of an unrelated outcome.

`docs/chance.md` states the method, and `benchmarks/calibration.py` measures how often it raises a false alarm.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import SILENT, Progress, chunks, in_parallel
from geomatch.stats.agreement import INDICES, entropy
from geomatch.stats.crosstab import Crosstab
from geomatch.stats.ground import ChanceSample, Laid
from geomatch.stats.labels import Labels
from geomatch.stats.pair_classes import predicted, ratio, scales_of, strata_of
from geomatch.stats.redraw import PLACES, Redrawn, Sample, margins, overlaps

CHANCE_INDICES = ("ari", "nid", "v")
ALARM = 0.05
MOST_CLUSTERS = PLACES // 4
_BATCH_CELLS = 2_000_000
_LEAST_SHUFFLED = 6
_MOST_SHUFFLED_STRATA = 100


class _Allowance(NamedTuple):
    """How one statistic allows for shape, as calibration set it.

    The doubt has a gamma distribution of this `shape`. It is up to `doubt` times the root of the allowance, and at
    least the share `least_doubt` of the level. `gain` multiplies the allowance, since compact shapes also follow the
    map's outline more closely, and `widening` the draws' spread. `outline` is how much more districts follow it than
    their draws do.
    """

    shape: float
    doubt: float
    gain: float
    least_doubt: float = 0.0
    widening: float = 1.0
    outline: float = 0.0


_FOR_ARI = _Allowance(3, doubt=0.3, gain=1.15, least_doubt=1 / 7)
_FOR_ARI_OF_DISTRICTS = _FOR_ARI._replace(outline=0.2)
_FOR_INFORMATION = _Allowance(3, doubt=0.3, gain=1.2, widening=1.1)
_FOR_OUTCOMES = _Allowance(1, doubt=0.25, gain=1.2, widening=1.3)
_DOUBT_OF_SHARED = 4


class NoChance(GeomatchError):
    """There is no chance level. The message says why."""


@dataclass(frozen=True, eq=False)
class Level:
    """What chance gives: the mean of the `draws`, their 5% and 95% points, and the share that reach `observed`."""

    observed: float
    mean: float
    low: float
    high: float
    p: float
    draws: np.ndarray

    @property
    def is_within(self) -> bool:
        """Whether chance alone gives as much more often than one time in twenty."""
        return self.p > ALARM


def level_of(observed: float, draws: np.ndarray, higher_is_closer: bool = True) -> Level:
    """`draws` has a row for each way of drawing. The widest band and the largest p count."""
    beyond = draws - observed if higher_is_closer else observed - draws
    reached = np.count_nonzero(beyond >= -1e-9, axis=1).max()
    low, high = np.quantile(draws, [ALARM, 1 - ALARM], axis=1, method="weibull")
    p = (1 + reached) / (1 + draws.shape[1])
    return Level(observed, float(draws.mean()), float(low.min()), float(high.max()), float(p), draws.ravel())


def pair_levels(
    chance_sample: ChanceSample, a: Labels, b: Labels, table: Crosstab, progress: Progress = SILENT
) -> dict[str, Level]:
    """The chance level of each of `CHANCE_INDICES` for two clusterings of the sample, whose cross-table is given."""
    used = a.labelled & b.labelled
    first, second = chance_sample.laid_pair(a.codes, b.codes, used)
    _check(chance_sample, first, second)
    entropies = entropy(table.row_sums), entropy(table.column_sums)
    if min(entropies) < 1e-12:
        raise NoChance("One of the two has only one cluster on the rows that they share.")
    if not chance_sample.is_weighted and table.n in (
        np.count_nonzero(table.row_sums),
        np.count_nonzero(table.column_sums),
    ):
        raise NoChance("One of the two has a cluster for every row.")
    if chance_sample.is_map:
        sample = chance_sample.sample(first)
        drawn = [(laid, chance_sample.redrawn(laid, progress)) for laid in (first, second)]
        ways = in_parallel(
            lambda way: _redrawn_scores(chance_sample, sample, way[0], way[1], max(entropies)), [drawn, drawn[::-1]]
        )
    elif chance_sample.is_weighted or first.population.any() or table.shape[0] * table.shape[1] > table.n:
        ways = [_shuffled_scores(chance_sample, *pair, progress) for pair in ((first, second), (second, first))]
    else:
        ways = [_random_table_scores(chance_sample, table, progress)]
    ari, information = np.array(ways).swapaxes(0, 1)
    information = np.clip(information, 0, min(entropies))
    draws = {"ari": np.clip(ari, -1, 1), "nid": 1 - information / max(entropies), "v": 2 * information / sum(entropies)}
    return {
        name: level_of(INDICES[name].of(table), draws[name], INDICES[name].higher_is_closer) for name in CHANCE_INDICES
    }


def outcome_level(
    chance_sample: ChanceSample, labels: Labels, outcome: np.ndarray, r2: float, progress: Progress = SILENT
) -> Level:
    """The chance level of the share `r2` of an outcome's variance that lies between clusters. NaN is no value."""
    used = labels.labelled & np.isfinite(outcome)
    clusters = chance_sample.laid_out(labels.codes, used)
    values = chance_sample.laid_out(outcome, used)
    _check(chance_sample, clusters)
    if not np.ptp(values.values[values.weights > 0]):
        raise NoChance("The outcome is constant.")
    z = _standard(values.values, values.weights)
    if not chance_sample.is_map:
        shuffles = (row for drawn in _shuffles(chance_sample, clusters, progress) for row in drawn)
        return level_of(r2, np.array([[_explained(row, z, values.weights) for row in shuffles]]))
    sample = chance_sample.sample(clusters)
    redrawn = chance_sample.redrawn(clusters, progress)
    probes = sample.probes
    in_sample = _standard(z[sample.chosen], sample.weights)
    at_probes = _standard(in_sample[probes.chosen], probes.weights)
    products = probes.products(at_probes)
    fit = probes.fit(products)
    near = predicted(redrawn.scaled, fit)
    shared = probes.beyond_distance(products, fit, redrawn.scaled[0])
    expected = near[0] * (1 - _alone(clusters)) + _explained_alone(clusters, z)
    variance = np.average(in_sample * in_sample, weights=sample.weights * sample.weights)
    nearness = near[1:] * (1 - redrawn.alone[1:]) + redrawn.alone[1:] * variance
    scores = np.array([_explained(row, in_sample, sample.weights) for row in redrawn.codes[1:]])
    draws = _allowed(scores, nearness, expected, shared, _FOR_OUTCOMES, chance_sample.seed)
    return level_of(r2, np.clip(draws, 0, 1)[None])


def _check(chance_sample: ChanceSample, *clusterings: Laid) -> None:
    if np.count_nonzero(clusterings[0].weights) < 3:
        raise NoChance("Fewer than three rows can be compared.")
    if chance_sample.is_map and len(clusterings[0].values) > PLACES:
        most = max(np.count_nonzero(np.bincount(laid.values)) for laid in clusterings)
        if most > MOST_CLUSTERS:
            raise NoChance(
                f"{most:,} clusters are too many to redraw on so large a map; the limit is {MOST_CLUSTERS:,}."
            )


def _redrawn_scores(
    chance_sample: ChanceSample,
    sample: Sample,
    kept_side: tuple[Laid, Redrawn],
    moved_side: tuple[Laid, Redrawn],
    most_entropy: float,
) -> np.ndarray:
    """The ARI and the mutual information that each draw of the moved clustering stands for, against the kept."""
    kept, a = kept_side
    moved, b = moved_side
    squares, joint_entropy = overlaps(a.codes[0], b.codes, sample.weights)[:, 1:]
    self_pairs = _squares(kept.weights)
    sample_self_pairs = _squares(sample.weights)

    shares = squares, a.squares[0], b.squares[1:]
    scores = _ari(*(_of_pairs(share, sample_self_pairs, chance_sample) for share in shares))
    probes = sample.probes
    near_shares = predicted(b.together, a.together_fit), probes.total(a.together[0]), probes.total(b.together)
    nearness = _ari_by_nearness(near_shares, sample_self_pairs if chance_sample.is_weighted else 0)[1:]
    expected = _ari_by_nearness(near_shares, self_pairs if chance_sample.is_weighted else 0)[0]
    _, in_a, in_b = near_shares
    shared = 2 * probes.beyond_distance(a.together[0], a.together_fit, b.together[0])
    shared = float(ratio(np.array(shared), in_a + in_b[0] - 2 * in_a * in_b[0]))
    ari = _allowed(
        scores, nearness, expected, shared, _FOR_ARI_OF_DISTRICTS if kept.districts else _FOR_ARI, chance_sample.seed
    )

    near = np.maximum(predicted(b.scaled, a.scaled_fit), 0)
    nearness = _information(near[1:], a.alone[0], b.alone[1:], sample_self_pairs, most_entropy)
    alone = _alone(kept), _alone(moved)
    expected = float(_information(near[0], *alone, self_pairs, most_entropy))
    by_distance = np.maximum(near[0] - probes.beyond_distance(a.scaled[0], a.scaled_fit, b.scaled[0]), 0)
    shared = expected - float(_information(by_distance, *alone, self_pairs, most_entropy))
    scores = a.entropy[0] + b.entropy[1:] - joint_entropy
    return np.array([ari, _allowed(scores, nearness, expected, shared, _FOR_INFORMATION, chance_sample.seed)])


def _squares(shares: np.ndarray) -> float:
    """Not a dot product: a long one wakes BLAS's threads, which then spin on the cores that the draws need."""
    return float(np.square(shares).sum())


def _alone(clusters: Laid) -> float:
    return float(margins(clusters.values[None], clusters.weights)[2, 0])


def _explained_alone(clusters: Laid, z: np.ndarray) -> float:
    """What clusters explain through each row's part in its own mean. An outcome's variance may follow population."""
    squares = np.square(clusters.weights)
    scales = scales_of(np.bincount(clusters.values, clusters.weights))[clusters.values]
    strata = strata_of(clusters.population)
    variances = ratio(np.bincount(strata, squares * z * z), np.bincount(strata, squares))
    return float(np.sum(squares * scales * variances[strata]))


def _allowed(
    scores: np.ndarray, nearness: np.ndarray, expected: float, shared: float, how: _Allowance, seed: int
) -> np.ndarray:
    """Allow for shape: swap what nearness gives each draw for what it gives the real clustering.

    That allowance is agreement which the draws do not have, so they lack its spread too. Each gets a random part of it
    more or less, which leaves the mean as it is. What the two have `shared` in direction and population varies most.
    """
    rest = scores - nearness
    allowance = expected - nearness.mean()
    parts = np.random.default_rng(seed).gamma(how.shape, size=len(scores))
    sizes = (abs(allowance), 1), (max(shared, 0), _DOUBT_OF_SHARED)
    doubt = max(how.least_doubt * expected, *(min(most * size, how.doubt * size**0.5) for size, most in sizes))
    compactness = np.clip(ratio(np.array(expected), nearness.mean()), 0, 1)
    level = scores.mean() + how.gain * allowance + how.outline * compactness**2 * rest.mean()
    return np.asarray(level + how.widening * (rest - rest.mean() + doubt * (parts / parts.mean() - 1)))


def _ari(both: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """From the shares of pairs that are together in both clusterings, and in each."""
    below = a + b - 2 * a * b
    return np.where(below > 1e-12, ratio(2 * (both - a * b), below), 1.0)


def _of_pairs(squares: np.ndarray, self_pairs: float, chance_sample: ChanceSample) -> np.ndarray:
    """A row is paired with itself only where it stands for ground or people."""
    return squares if chance_sample.is_weighted else (squares - self_pairs) / (1 - self_pairs)


def _ari_by_nearness(shares: tuple[np.ndarray, ...], self_pairs: float) -> np.ndarray:
    """From the `shares` of the pairs of two places, where `self_pairs` of all pairs are of one row."""
    return _ari(*(self_pairs + (1 - self_pairs) * share for share in shares))


def _information(
    near: np.ndarray, a_alone: float, b_alone: np.ndarray | float, self_pairs: float, most: float
) -> np.ndarray:
    """The mutual information that nearness gives.

    Pairs give r = ln(1 + χ²/n). The information is half of that where it is weak and all of it where it is complete.
    """
    r = np.log(near * (1 - a_alone) * (1 - b_alone) / (1 - self_pairs) + a_alone * b_alone / self_pairs)
    return np.asarray(r * (1 + r / most) / 2)


def _shuffles(chance_sample: ChanceSample, clusters: Laid, progress: Progress) -> Iterator[np.ndarray]:
    """Labels move only among rows of like population."""
    rng = np.random.default_rng(chance_sample.seed)
    count = np.clip(len(clusters.values) // _LEAST_SHUFFLED, 1, _MOST_SHUFFLED_STRATA)
    stratum_of = np.searchsorted(np.quantile(clusters.population, np.arange(1, count) / count), clusters.population)
    strata = [np.flatnonzero(stratum_of == stratum) for stratum in np.unique(stratum_of)]
    positions = np.argsort(np.concatenate(strata))
    for batch in chunks(chance_sample.draws, max(_BATCH_CELLS // len(positions), 1)):
        progress.check()
        parts = [rng.permuted(np.tile(clusters.values[rows], (batch.stop - batch.start, 1)), axis=1) for rows in strata]
        yield np.hstack(parts).take(positions, axis=1) if len(parts) > 1 else parts[0]


def _shuffled_scores(chance_sample: ChanceSample, kept: Laid, moved: Laid, progress: Progress) -> np.ndarray:
    weights = kept.weights
    sums = [
        [overlaps(kept.values, drawn, weights), margins(drawn, weights)[:2]]
        for drawn in _shuffles(chance_sample, moved, progress)
    ]
    cells, shuffled = np.concatenate(sums, axis=2)
    return _scores(chance_sample, cells, np.bincount(kept.values, weights), shuffled, _squares(weights))


def _random_table_scores(chance_sample: ChanceSample, table: Crosstab, progress: Progress) -> np.ndarray:
    """Shuffling rows that all weigh the same gives a random table with the same margins, which is quicker to draw."""
    from scipy.special import entr
    from scipy.stats import random_table

    rows, columns = sorted(sorted(int(size) for size in sums if size) for sums in (table.row_sums, table.column_sums))
    tables = random_table(rows, columns, seed=np.random.default_rng(chance_sample.seed))
    sums = []
    for batch in chunks(chance_sample.draws, max(_BATCH_CELLS // (len(rows) * len(columns)), 1)):
        progress.check()
        cells = tables.rvs(batch.stop - batch.start) / table.n
        sums.append([np.square(cells).sum(axis=(1, 2)), entr(cells).sum(axis=(1, 2))])
    shares = np.array(columns) / table.n
    shuffled = np.array([_squares(shares), entropy(shares)])
    return _scores(chance_sample, np.concatenate(sums, axis=1), np.array(rows) / table.n, shuffled, 1 / table.n)


def _scores(
    chance_sample: ChanceSample, cells: np.ndarray, kept: np.ndarray, shuffled: np.ndarray, self_pairs: float
) -> np.ndarray:
    """ARI and mutual information, from the squares and entropies of the cells and of the shuffled margin."""
    ari = _ari(
        *(_of_pairs(squares, self_pairs, chance_sample) for squares in (cells[0], np.square(kept).sum(), shuffled[0]))
    )
    return np.array([ari, entropy(kept) + shuffled[1] - cells[1]])


def _standard(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    centred = values - np.sum(weights * values)
    centred = ratio(centred, np.abs(centred).max())  # so that squaring neither overflows nor gives 0
    return ratio(centred, np.sqrt(np.sum(weights * np.square(centred))))


def _explained(codes: np.ndarray, z: np.ndarray, weights: np.ndarray) -> float:
    return float(ratio(np.square(np.bincount(codes, weights * z)), np.bincount(codes, weights)).sum())
