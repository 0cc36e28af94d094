"""The chance levels of a document's pairs and outcomes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations

import numpy as np

from geomatch.core.errors import GeomatchError
from geomatch.core.formatting import decimals
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.memo import Memo
from geomatch.document.state import Weighting
from geomatch.stats.agreement import INDICES
from geomatch.stats.chance import CHANCE_INDICES, Level, NoChance, outcome_level, pair_levels
from geomatch.stats.ground import DRAWS, ChanceSample, lattice_ground, map_ground

LEAST_DRAWS = 19
MOST_DRAWS = 9999
FIGURES = ("mean", "low", "high", "p")
Pair = tuple[ColumnId, ColumnId]


@dataclass(frozen=True, eq=False)
class Chances:
    """For each pair that has been drawn, its levels by index, or the reason why it has none.

    `basis` says in a sentence what was drawn.
    """

    basis: str
    draws: int = DRAWS
    pairs: dict[frozenset[ColumnId], dict[str, Level] | str] = field(default_factory=dict)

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
        """The basis, if any pair has a level, and each reason why one has not."""
        reasons = dict.fromkeys(result for result in self.pairs.values() if isinstance(result, str))
        has_levels = any(isinstance(result, dict) for result in self.pairs.values())
        notes = [f"No chance level: {reason}" for reason in reasons]
        return [self.basis, *notes] if has_levels else notes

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


def verdict(level: Level) -> str:
    """In words, with its p."""
    return f"{'within' if level.is_within else 'beyond'} chance, p = {level.p:.3g}"


def chances(
    document: Document,
    columns: Sequence[ColumnId],
    weight_by: Weighting | None = None,
    draws: int = DRAWS,
    progress: Progress = SILENT,
    only: Sequence[ColumnId] | None = None,
) -> Chances:
    """The chance levels of every pair of these indicators. A pair's do not depend on which others are asked for.

    With `only`, just the pairs among those are drawn, and others are given where they are remembered.
    """
    if isinstance(draws, bool) or not isinstance(draws, int | np.integer) or not LEAST_DRAWS <= draws <= MOST_DRAWS:
        raise GeomatchError(f"The number of draws must be a whole number from {LEAST_DRAWS} to {MOST_DRAWS:,}.")
    result = Chances(_basis(document), int(draws))
    pairs = list(combinations(columns, 2))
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
    _check_subset(document, [indicator])
    inner = document.narrowed()

    def compute() -> Level:
        progress.update(0, "Drawing chance levels")
        ground = chance_ground(inner, weight_by, DRAWS, progress)
        return outcome_level(ground, inner.labels(indicator), inner.numbers(outcome), r2, progress)

    key = "outcome chance", inner.data([indicator, outcome]), _ground_key(inner, weight_by, DRAWS), r2
    return inner.memos.results.get(key, compute, progress)


def _pair_levels(
    document: Document, pair: Pair, weight_by: Weighting | None, draws: int, progress: Progress
) -> dict[str, Level]:
    _check_subset(document, pair)
    inner = document.narrowed()
    a, b = map(inner.labels, pair)

    def compute() -> dict[str, Level]:
        ground = chance_ground(inner, weight_by, draws, progress.part(0, 0.5))
        return pair_levels(ground, a, b, inner.crosstab(*pair, weight_by), progress.part(0.5, 0.5))

    return inner.memos.results.get(_key(inner, pair, weight_by, draws), compute, progress)


def _key(document: Document, pair: Pair, weight_by: Weighting | None, draws: int) -> tuple[object, ...]:
    return "chance", *sorted(map(document.labels, pair), key=id), _ground_key(document, weight_by, draws)


def _check_subset(document: Document, columns: Sequence[ColumnId]) -> None:
    """Choosing the rows where two clusterings agree makes them agree, which no redrawing can allow for."""
    if document.narrowed_from is not None:
        document = document.having(subset=document.narrowed_from.state.subset)
    for source in document.sources(columns):
        are_labels = source in columns or source in document.state.indicators or document.role(source) == "clustering"
        if are_labels and document.state.subset and source in document.state.subset.chosen_from:
            raise NoChance(f"The subset was chosen from the labels of {document.name(source)}.")


def _basis(document: Document) -> str:
    if not document.has_geometry:
        return "This table has no map, so chance is that of shuffled labels. On a map it would be higher."
    if document.is_overlay:
        return "Chance is what these clusterings score when redrawn at random on a lattice over the overlay."
    return "Chance is what these clusterings score when redrawn at random on this map."


def _ground_key(document: Document, weight_by: Weighting | None, draws: int) -> tuple[object, ...]:
    return document.weights_key(weight_by), document.state.weights, draws


def chance_ground(document: Document, weight_by: Weighting | None, draws: int, progress: Progress) -> ChanceSample:
    """The sample of places on which unrelated clusterings are drawn."""

    def build() -> ChanceSample:
        weights = document.row_weights(weight_by, progress.part(0, 0.2))
        if not document.has_geometry:
            return ChanceSample(len(document), weights=weights, draws=draws)
        shapes = document.shapes(progress.part(0.2, 0.4))
        if not document.is_overlay:
            return map_ground(shapes, document.graph(progress.part(0.4, 0.9)), weights, draws, progress.part(1, 1))
        if weights is None:
            raise NoChance("Counts of an overlay's pieces say nothing about the ground. Weight the rows by area.")
        return lattice_ground(shapes, weights, draws, progress)

    # A ground holds the draws of many clusterings, so only the latest is kept.
    latest = document.memos.fixed.get("ground", partial(Memo, 0))
    return latest.get(_ground_key(document, weight_by, draws), build, progress)
