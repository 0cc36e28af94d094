"""The chance levels of a document's pairs and outcomes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from operator import itemgetter

import numpy as np

from geomatch.analysis.population import likely_population, people_in, population_of
from geomatch.analysis.standing import standing
from geomatch.core.errors import GeomatchError, listed
from geomatch.core.formatting import decimals
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.memo import Memo
from geomatch.document.state import Weighting
from geomatch.stats.agreement import INDICES
from geomatch.stats.chance import CHANCE_INDICES, Level, NoChance, outcome_level, pair_levels
from geomatch.stats.ground import DRAWS, ChanceSample, lattice_sample, map_sample

LEAST_DRAWS = 19
MOST_DRAWS = 9999
FIGURES = ("mean", "low", "high", "p")
Pair = tuple[ColumnId, ColumnId]


@dataclass(frozen=True, eq=False)
class Chances:
    """For each pair that has been drawn, its levels by index, or the reason why it has none.

    `basis` says what was drawn, and ends with what the levels allow for, which is also the `allowance`. Where no
    population is known, `likely_population` is a column that looks like one, and `hint` names it.
    `population` says in words which one is allowed for, if any.
    """

    basis: str
    draws: int = DRAWS
    pairs: dict[frozenset[ColumnId], dict[str, Level] | str] = field(default_factory=dict)
    allowance: str = ""
    likely_population: ColumnId | None = None
    hint: str = ""
    population: str = ""

    def level(self, a: ColumnId, b: ColumnId, index: str) -> Level | None:
        """None where the pair or the index has none."""
        levels = self.pairs.get(frozenset((a, b)))
        return levels.get(index) if isinstance(levels, dict) else None

    def reason(self, a: ColumnId, b: ColumnId) -> str:
        """Why the pair has no chance level. Empty if it has one, or has not been drawn."""
        levels_or_reason = self.pairs.get(frozenset((a, b)))
        return levels_or_reason if isinstance(levels_or_reason, str) else ""

    @property
    def notes(self) -> list[str]:
        """The basis and the hint, if any pair has a level, and each reason why one has not."""
        reasons = dict.fromkeys(result for result in self.pairs.values() if isinstance(result, str))
        has_levels = any(isinstance(result, dict) for result in self.pairs.values())
        notes = [f"Not tested: {reason}" for reason in reasons]
        return [*filter(None, (self.basis, self.hint)), *notes] if has_levels else notes

    def matrices(self, columns: Sequence[ColumnId], indices: Iterable[str]) -> dict[str, dict[str, np.ndarray]]:
        """A square matrix of each of `FIGURES`, for those indices that have a chance level. NaN is none."""

        def matrix(index: str, figure: str) -> np.ndarray:
            return np.array([[getattr(self.level(a, b, index), figure, np.nan) for b in columns] for a in columns])

        known = [index for index in indices if index in CHANCE_INDICES]
        return {index: {figure: matrix(index, figure) for figure in FIGURES} for index in known}


def reading(level: Level, index: str = "ari") -> str:
    """Such as `0.232; chance gives 0.09, up to 0.24`. Any `index` that is not one of agreement reads as ARI does."""
    closer = f"up to {_rounded(level.high, level)}"
    if index in INDICES and not INDICES[index].higher_is_closer:
        closer = f"down to {_rounded(level.low, level)}"
    return f"{decimals(level.observed)}; chance gives {_rounded(level.mean, level)}, {closer}"


def _rounded(value: float, level: Level) -> str:
    """Two decimals, unless that would hide the band or on which side of it the observed value lies."""
    gap = min(level.high - level.low, abs(level.observed - level.low), abs(level.observed - level.high))
    return decimals(value, 2 if gap > 0.005 else 3)


def verdict(level: Level | None) -> str:
    """In words, with any p."""
    return standing(level) + (f", p = {level.p:.3g}" if level else "")


def chances(
    document: Document,
    columns: Sequence[ColumnId],
    weight_by: Weighting | None = None,
    draws: int = DRAWS,
    progress: Progress = SILENT,
    only: Sequence[ColumnId] | None = None,
    pairs: Sequence[Pair] | None = None,
) -> Chances:
    """The chance levels of every pair of these indicators. A pair's do not depend on which others are asked for.

    `pairs` restricts it to those. With `only`, just the pairs among those are drawn, and others are given where they
    are remembered.
    """
    if isinstance(draws, bool) or not isinstance(draws, int | np.integer) or not LEAST_DRAWS <= draws <= MOST_DRAWS:
        raise GeomatchError(f"The number of draws must be a whole number from {LEAST_DRAWS} to {MOST_DRAWS:,}.")
    pairs = list(combinations(columns, 2)) if pairs is None else pairs
    populations = [population_of(document, weight_by, pair) for pair in pairs]
    result = _undrawn(document, populations or [population_of(document, weight_by, columns)], int(draws))
    # Each population has a sample of its own, and only the latest is kept.
    pairs = [
        pair for _, pair in sorted(zip(map(populations.index, populations), pairs, strict=True), key=itemgetter(0))
    ]
    if only is not None:
        inner = document.narrowed()
        pairs = [
            pair
            for pair in pairs
            if set(pair) <= set(only) or _key(inner, pair, weight_by, draws) in inner.memos.results
        ]
    for done, pair in enumerate(pairs):
        progress.update(done / len(pairs), "Drawing chance levels")
        try:
            levels = _pair_levels(document, pair, weight_by, result.draws, progress.step(done, len(pairs)))
            result.pairs[frozenset(pair)] = levels
        except NoChance as error:
            result.pairs[frozenset(pair)] = str(error)
    return result


def outcome_chance(
    document: Document,
    indicator: ColumnId,
    outcome: ColumnId,
    r2: float,
    weight_by: Weighting | None = None,
    progress: Progress = SILENT,
) -> Level:
    """The chance level of an outcome's `r2` between an indicator's clusters. `NoChance` says why there is none."""
    _check_subset(document, [indicator], outcome)
    inner = document.narrowed()

    def compute() -> Level:
        progress.update(0, "Drawing chance levels")
        ground = chance_ground(inner, weight_by, DRAWS, progress, [indicator])
        return outcome_level(ground, inner.labels(indicator), inner.numbers(outcome), r2, progress)

    key = "outcome chance", inner.data([indicator, outcome]), sample_key(inner, weight_by, DRAWS, [indicator]), r2
    return inner.memos.results.get(key, compute, progress)


def _pair_levels(
    document: Document, pair: Pair, weight_by: Weighting | None, draws: int, progress: Progress
) -> dict[str, Level]:
    _check_subset(document, pair)
    inner = document.narrowed()
    # One result serves both orders, so it must not show which was asked for first.
    first, second = sorted(pair, key=list(inner.columns).index)
    pair = first, second
    a, b = map(inner.labels, pair)

    def compute() -> dict[str, Level]:
        ground = chance_ground(inner, weight_by, draws, progress.part(0, 0.5), pair)
        return pair_levels(ground, a, b, inner.crosstab(*pair, weight_by), progress.part(0.5, 0.5))

    return inner.memos.results.get(_key(inner, pair, weight_by, draws), compute, progress)


def _key(document: Document, pair: Pair, weight_by: Weighting | None, draws: int) -> tuple[object, ...]:
    return "chance", *sorted(map(document.labels, pair), key=id), sample_key(document, weight_by, draws, pair)


def _check_subset(document: Document, clusterings: Sequence[ColumnId], outcome: ColumnId | None = None) -> None:
    """Choosing the rows where two clusterings agree makes them agree, which no redrawing can allow for.

    Whole clusters of one of them, chosen without a look at the other, say nothing of the other.
    """
    subset = (document.narrowed_from or document).state.subset
    if subset is None:
        return
    whole = document.whole
    choosers = [
        source
        for source in document.sources(clusterings)
        if source in subset.chosen_from
        and (source in clusterings or source in document.state.indicators or document.role(source) == "clustering")
    ]

    def has_whole_clusters(clustering: ColumnId) -> bool:
        others = {*clusterings, outcome} - {clustering}
        if others & set(subset.chosen_from) or not set(choosers) <= set(document.sources([clustering])):
            return False
        labels = whole.labels(clustering)
        inside = np.bincount(labels.codes[subset.rows.mask], minlength=labels.k + 1)
        return bool(((inside == 0) | (inside == labels.counts))[:-1].all())

    if choosers and not any(map(has_whole_clusters, clusterings)):
        raise NoChance(
            f"The subset was chosen from the labels of {listed(map(document.name, choosers))}, which can itself "
            "create agreement. Use all rows, or whole clusters of one clustering."
        )


def _undrawn(document: Document, populations: Sequence[ColumnId | None], draws: int) -> Chances:
    """What is said of the levels of pairs that have these populations."""
    names = listed(map(document.label, filter(None, dict.fromkeys(populations))))
    population = f"population ({names})"
    if None in populations:
        population = f"population ({names}) in the pairs where a clustering has a floor, ceiling or balance on it"
    allowance = "It allows for nearness and direction, but not for population."
    if names:
        allowance = f"It allows for nearness, direction and {population}."
    drawn = (
        "The chance level is the mean of a null distribution, made by redrawing these clusterings at random on this "
        "map."
    )
    if document.is_overlay:
        drawn = (
            "The chance level is the mean of a null distribution, made by redrawing these clusterings at random on a "
            "lattice over the overlay."
        )
    if not document.has_geometry:
        drawn = "This table has no map, so chance is that of shuffled labels. On a map it would be higher."
        allowance = f"It allows for {population}." if names else "It does not allow for population."
    likely = likely_population(document.whole) if None in populations else None
    hint = ""
    if likely:
        name = document.name(likely)
        hint = (
            f"{name} looks like a population. Without it, the chance level is too low for rates in small places and "
            f'for districts of equal population. Allow for it with `population="{name}"`.'
        )
    return Chances(f"{drawn} {allowance}", draws, {}, allowance, likely, hint, population if names else "")


def sample_key(
    document: Document, weight_by: Weighting | None, draws: int, clusterings: Sequence[ColumnId]
) -> tuple[object, ...]:
    """Stands for `chance_ground` in a key of `memos`."""
    population = population_of(document, weight_by, clusterings)
    return document.weights_key(weight_by), population and document.data([population]), document.state.weights, draws


def chance_ground(
    document: Document,
    weight_by: Weighting | None,
    draws: int,
    progress: Progress,
    clusterings: Sequence[ColumnId] = (),
) -> ChanceSample:
    """The sample of places on which these clusterings are redrawn."""

    def build() -> ChanceSample:
        weights = document.row_weights(weight_by, progress.part(0, 0.2))
        population = population_of(document, weight_by, clusterings)
        people = people_in(document, population) if population else None
        if not document.has_geometry:
            return ChanceSample(len(document), weights=weights, draws=draws, population=people)
        shapes = document.shapes(progress.part(0.2, 0.4))
        if not document.is_overlay:
            graph = document.graph(progress.part(0.4, 0.9))
            return map_sample(shapes, graph, weights, draws, progress.part(1, 1), people)
        if weights is None:
            raise NoChance(
                "An overlay's pieces differ in size, so counting them would mislead. Weight the rows by area."
            )
        return lattice_sample(shapes, weights, draws, progress, people)

    # A ground holds the draws of many clusterings, so only the latest is kept.
    latest = document.memos.fixed.get("ground", partial(Memo, 0))
    return latest.get(sample_key(document, weight_by, draws, clusterings), build, progress)
