"""Hot spots and cold spots of a variable, as an indicator."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import Annotated, Self

import numpy as np
import pyarrow as pa

from geomatch.clustering.method import DEFAULT_SEED, Seed
from geomatch.core.errors import GeomatchError, counted, listed
from geomatch.core.names import is_taken
from geomatch.core.progress import Progress
from geomatch.core.records import About, ColumnId, NameOf
from geomatch.document import edits
from geomatch.document.columns import Column, SharedLegend
from geomatch.document.document import Document
from geomatch.document.families import TIME
from geomatch.document.history import Entry
from geomatch.document.recipe import Recipe
from geomatch.document.values import Values, measurements
from geomatch.maps.clusters import ClusterMap
from geomatch.results.hotspots import SHORT_RULES, STATISTICS, HotspotsResult, SpotCounts, SpotsFound
from geomatch.stats.hotspots import LABELS, LEVEL, LocalTest, local_test
from geomatch.stats.labels import Label
from geomatch.stats.spot_words import DEFAULT_NAMES, RULES, Significance, Statistic
from geomatch.steps.base import Made, Step
from geomatch.steps.timed_keywords import check_timeless, family_of

DEFAULT_DRAWS = 99_999
FEWEST_DRAWS = 19
MOST_DRAWS = 10_000_000
_MOST_MAPPED = 4


@dataclass(frozen=True)
class Hotspots(Step):
    """Find where high values, and low ones, lie together, by Local Moran or Gi*.

    Each variable gets an indicator NAME, and GeoDa's pseudo p as NAME_p. The verb returns these, with the counts under
    both rules of significance in `attrs`.
    """

    kind = "hotspots"
    menu_title = "Hot Spots"
    is_verb = True
    uses_weights = True

    variable: Annotated[tuple[ColumnId, ...], About("Variables", "The variable, or several that each get a map.")]
    statistic: Annotated[Statistic, About("Statistic", "Local Moran, or Gi*.", tuple(STATISTICS.values()))] = "moran"
    significance: Annotated[
        Significance,
        About("Significance", "A false discovery rate of 5%, or GeoDa's p of 0.05.", tuple(RULES.values())),
    ] = "fdr"
    draws: Annotated[
        int | None, About("Draws", "The random draws of neighbours. Default: 99,999, or the rows if they are more.")
    ] = None
    seed: Seed = DEFAULT_SEED
    times: Annotated[
        tuple[Label, ...] | None,
        About("Times", "Times such as 60,90, which end the new names. {t} in a variable's name stands for each."),
    ] = None
    name: Annotated[
        str | None, About("Name", "The indicator's name, or how several begin. Default: LISA or GI, and the variable.")
    ] = None

    def __post_init__(self) -> None:
        if not self.variable:
            raise GeomatchError("Choose at least one variable.")
        if self.draws is not None and not FEWEST_DRAWS <= self.draws <= MOST_DRAWS:
            raise GeomatchError(f"There must be from {FEWEST_DRAWS} to {MOST_DRAWS:,} draws, not {self.draws:,}.")
        if self.seed < 0:
            raise GeomatchError(f"The seed must be 0 or more, not {self.seed}.")
        times = _each_of(self.times)
        if len(set(times)) < len(times):
            raise GeomatchError(f"A time is given twice in {listed(times)}.")
        if times and len(times) != len(self.variable):
            raise GeomatchError(
                f"Each time needs one variable, but {counted(len(times), 'time')} came with "
                f"{counted(len(self.variable), 'variable')}."
            )

    @classmethod
    def from_keywords(cls, document: Document, keywords: Mapping[str, object]) -> Self:
        settings = dict(keywords)
        times = _each_of(keywords.get("times"))
        given = keywords.get("variable", ())
        if not times:
            check_timeless(document, _each_of(given))
        elif any(TIME in name and name not in document.by_name for name in _each_of(given)):
            given = [column for name in _each_of(given) for column in family_of(document, name, times)]
        settings["variable"] = document.find_all(given if isinstance(given, Iterable) else [given])
        settings["times"] = times or None
        if "significance" in settings:
            settings["significance"] = str(settings["significance"])
        return super().from_keywords(document, settings)

    def title(self, name_of: NameOf) -> str:
        variables = listed(map(name_of, self.variable), 4)
        return f"{STATISTICS[self.statistic]} of {variables} ({SHORT_RULES[self.significance]})"

    def run(self, document: Document, progress: Progress) -> Made:
        _check_times(list(map(document.name, self.variable)), _each_of(self.times))
        names = self._new_names(document)
        for variable in self.variable:
            _check_values(document, variable)
        document.graph(progress.part(0, 0.3))
        draws = self.draws or max(DEFAULT_DRAWS, len(document))
        labels = LABELS[self.statistic]
        legend = SharedLegend(words=self.statistic)
        columns: dict[ColumnId, Column] = {}
        counts = []
        notes = []
        for index, (variable, name) in enumerate(zip(self.variable, names, strict=True)):
            test = self._test(document, variable, draws, progress.part(0.3, 1).step(index, len(names)))
            codes = {rule: test.codes(self.statistic, rule) for rule in RULES}
            texts = pa.array([*labels, None]).take(codes[self.significance])
            columns[ColumnId()] = Column(name, Values(texts), "clustering", recipe=Recipe((variable,)), legend=legend)
            columns[ColumnId()] = Column(f"{name}_p", measurements(test.p), "measure")
            counts.append({rule: _counts(test, codes[rule], len(labels), rule) for rule in RULES})
            notes += _untested(document, variable, test)
        if self.significance == "fdr" and draws < min(DEFAULT_DRAWS, 2 * len(document) / LEVEL):
            notes.append(f"With only {draws:,} draws, p may not get small enough for the false discovery rate.")
        indicators = tuple(columns)[::2]
        return Made(
            columns,
            indicators,
            tuple(ClusterMap(indicator) for indicator in indicators[:_MOST_MAPPED]),
            tuple(notes),
            SpotsFound(tuple(counts), draws, document.weights().name),
            settled=replace(self, times=tuple(_each_of(self.times)) or None),
        )

    def result(self, document: Document, entry: Entry) -> HotspotsResult:
        assert isinstance(entry.outcome, SpotsFound)
        return HotspotsResult(
            names=[document.name(indicator) for indicator in entry.made[::2]],
            variables=[document.name(variable) for variable in self.variable],
            titles=[document.label(variable) for variable in self.variable],
            statistic=self.statistic,
            significance=self.significance,
            spots=entry.outcome,
        )

    def _test(self, document: Document, variable: ColumnId, draws: int, progress: Progress) -> LocalTest:
        """Remembered, so that the other rule or statistic takes no new draws."""

        def draw() -> LocalTest:
            progress.update(0, f"Drawing neighbours for {document.label(variable)}")
            return local_test(document.numbers(variable), document.graph(), draws, self.seed, progress)

        key = "hotspots", document.data([variable]), document.state.weights, draws, self.seed
        test = document.memos.results.get(key, draw, progress)
        if np.isnan(test.p).all():
            raise GeomatchError(
                f"No two rows with a value of {document.name(variable)} are neighbours, so there is nothing to test. "
                'Choose other weights, such as `weights="knn:6"`.'
            )
        return test

    def _new_names(self, document: Document) -> list[str]:
        """A name that the user gave must be free, and a default one gets a number until it is."""
        endings = _each_of(self.times) or [document.name(variable) for variable in self.variable]
        if self.name is not None:
            edits.check_name(document.having(columns={}), self.name)
            is_single = len(endings) == 1 and not self.times
            names = [self.name] if is_single else [f"{self.name}_{ending}" for ending in endings]
            for name in names:
                edits.check_name(document, name)
                edits.check_name(document, f"{name}_p")
            return names
        taken = edits.taken_names(document)
        names = []
        for ending in endings:
            stem = f"{DEFAULT_NAMES[self.statistic]}_{ending}"
            candidates = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
            name = next(name for name in candidates if not is_taken(name, taken) and not is_taken(f"{name}_p", taken))
            names.append(name)
            taken = [*taken, name, f"{name}_p"]
        return names


def _each_of(given: object) -> list[str]:
    """The items of a list, or of text with commas."""
    if given is None:
        return []
    items = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return [part.strip() for item in items for part in str(item).split(",") if part.strip()]


def _check_times(names: list[str], times: list[str]) -> None:
    for name, time in zip(names, times, strict=False):
        if time not in name and any(other in name for other in times):
            raise GeomatchError(
                f"{name} would stand for the time {time}. Give the times in the order of {listed(names)}."
            )


def _check_values(document: Document, variable: ColumnId) -> None:
    name = document.name(variable)
    values = document.numbers(variable)
    if infinite := np.count_nonzero(np.isinf(values)):
        raise GeomatchError(
            f"{name} is infinite in {counted(infinite, 'row')}, so it has no mean to be above or below."
        )
    if np.isnan(values).all():
        raise GeomatchError(f"{name} has no value in any row.")
    if np.nanmin(values) == np.nanmax(values):
        raise GeomatchError(f"{name} is the same in every row, so it has no hot spots.")


def _counts(test: LocalTest, codes: np.ndarray, label_count: int, rule: Significance) -> SpotCounts:
    by_label = tuple(np.bincount(codes, minlength=label_count)[:label_count].tolist())
    by_chance = LEVEL * sum(by_label[:-1]) if rule == "fdr" else test.by_chance
    return SpotCounts(by_label, round(by_chance, 2))


def _untested(document: Document, variable: ColumnId, test: LocalTest) -> list[str]:
    name = document.name(variable)
    missing = np.count_nonzero(np.isnan(document.numbers(variable)))
    isolated = np.count_nonzero(np.isnan(test.p)) - missing
    notes = []
    if missing:
        notes.append(f"There is no label for {counted(missing, 'row')} without a value of {name}.")
    if isolated:
        notes.append(
            f"There is no label for {counted(isolated, 'row')} without a neighbour that has a value of {name}."
        )
    return notes
