"""Making clusterings."""

import re
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from geomatch.analysis.runs import Runs, summary
from geomatch.analysis.scoring import space_of
from geomatch.analysis.sums import amounts_of, holding_graph
from geomatch.clustering.bounds import Constraints
from geomatch.clustering.method import Method, RegionMethod
from geomatch.clustering.methods.estimator import Estimator
from geomatch.clustering.methods.fcm import FuzzyCMeans
from geomatch.clustering.nesting import run_nested
from geomatch.clustering.registry import METHODS, PARAMETERS, method_named
from geomatch.clustering.run import Clustering, RegionInputs, run
from geomatch.core.attachments import Attachment
from geomatch.core.errors import GeomatchError, listed
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf, Plain, columns_in, fields_of, record_from_plain, record_to_plain
from geomatch.document import edits
from geomatch.document.columns import Column, SharedLegend, Summed
from geomatch.document.document import Document
from geomatch.document.families import check_times, parse_times
from geomatch.document.history import Entry
from geomatch.document.packed import Rows
from geomatch.document.recipe import Recipe, ScaleOver, Scaling
from geomatch.maps.clusters import ClusterMap
from geomatch.results.runs import MethodRuns, RunsResult
from geomatch.stats.labels import Labels
from geomatch.steps.base import Made, Step
from geomatch.steps.cluster_columns import indicator_columns
from geomatch.steps.setting_text import in_full
from geomatch.steps.timed_keywords import check_timeless, family_keyword, family_of, variables_of

DEFAULT_NAME = "CL"
MAX_RUNS = 200
_MOST_MAPPED = 4


@dataclass(frozen=True)
class MethodStep(Step):
    """A method, run on some variables for each of `k`. As keywords, the method's parameters stand beside these.

    With `times`, the `variables` are those of one time after those of another, and all times are clustered together.
    Each cluster of the indicator that it is `within`, of which each time has one, is clustered on its own.
    """

    implied = frozenset({"method"})

    method: Method
    variables: tuple[ColumnId, ...]
    k: tuple[int, ...] = ()
    standardize: Scaling = "z"
    components: str | None = None
    whiten: bool = False
    times: tuple[str, ...] | None = field(default=None, kw_only=True)
    scale_over: ScaleOver | None = field(default=None, kw_only=True)
    within: tuple[ColumnId, ...] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if self.method.needs_k and not self.k:
            raise GeomatchError(f"{self.method.title} needs k, the number of clusters.")
        if len(self.k) > MAX_RUNS:
            raise GeomatchError(f"k has more than {MAX_RUNS} values, which is the limit for one run.")
        if self.times is not None:
            self._check_times(self.times)
        elif self.scale_over:
            raise GeomatchError("`scale_over=` has no effect without `times=`.")
        if self.within:
            self._check_nesting(self.within)

    def _check_times(self, times: tuple[str, ...]) -> None:
        check_times(times)
        if len(self.variables) % len(times):
            raise GeomatchError("Each time needs the same number of variables.")
        if self.method.makes_regions:
            able = listed(name for name, method in METHODS.items() if not method.makes_regions)
            raise GeomatchError(
                f"{self.method.title} makes regions of one map, so it cannot cluster several times together. "
                f"These methods can: {able}."
            )

    def _check_nesting(self, within: tuple[ColumnId, ...]) -> None:
        if len(within) != (len(self.times) if self.times else 1):
            raise GeomatchError("Clusters are nested in one indicator at each time.")
        method = self.method
        if isinstance(method, RegionMethod) and (method.constraints != Constraints() or method.starting_from):
            able = listed(name for name, kind in METHODS.items() if kind.takes_k or not kind.makes_regions)
            raise GeomatchError(
                f"{method.title} cannot nest regions that have a floor, a ceiling, a balance, compactness or a start, "
                f"since those concern the whole map. Without them, these methods can nest: {able}."
            )

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.variables, self.standardize, self.components, self.whiten, self.times, self.scale_over)

    @property
    def constraints(self) -> Constraints:
        """What is asked of each cluster."""
        return self.method.constraints if isinstance(self.method, RegionMethod) else Constraints()

    @property
    def replayable(self) -> bool:
        return not isinstance(self.method, Estimator)

    def settings_read(self) -> set[str]:
        return {"subset", "weights"} if self.method.makes_regions else {"subset"}

    def keywords(self, name_of: NameOf) -> dict[str, Plain]:
        keywords = super().keywords(name_of)
        parameters = record_to_plain(self.method, name_of)
        keywords |= {"method": parameters.pop("kind"), "k": self.k[0] if len(self.k) == 1 else list(self.k)}
        if self.times:
            keywords["variables"] = [family_keyword(family, self.times, name_of) for family in self.recipe.families]
        if self.within:
            keywords["within"] = (
                family_keyword(self.within, self.times, name_of) if self.times else name_of(self.within[0])
            )
        for key, value in parameters.items():
            if value != []:
                keywords[key] = value[0] if isinstance(value, list) and len(value) == 1 else value
        return keywords

    def settings_in_words(self, name_of: NameOf) -> dict[str, str]:
        """Those of its dialog."""
        recipe = f"On {self.recipe.describe(name_of)}" if self.variables else "By shape alone"
        words = {setting.name: recipe for setting in fields_of(Recipe)}
        words["k"] = f"k: {listed(self.k, 20)}"
        keywords = self.keywords(name_of)
        for name, parameter in self.method.parameters().items():
            text = in_full(keywords.get(name))
            words[name] = f"{parameter.title}: {parameter.choices.get(text, text)}"
        return words

    @classmethod
    def from_keywords(cls, document: Document, keywords: Mapping[str, object]) -> Self:
        settings = {key: value for key, value in keywords.items() if key not in PARAMETERS and value is not None}
        parameters = {key: value for key, value in keywords.items() if key in PARAMETERS}
        method = method_of(document, settings.pop("method", "kmeans"), parameters)
        if isinstance(share := settings.get("components"), float):  # as scikit-learn takes it
            settings["components"] = f"{100 * share:g}%" if share < 1 else f"{share:g}"
        if unknown := settings.keys() - {"kind", *(setting.name for setting in fields_of(cls))}:
            known = [*(setting.name for setting in fields_of(cls)), *method.parameters()]
            raise GeomatchError(f"There is no setting “{min(unknown)}”. Choose from {listed(known, 30)}.")
        times = parse_times(settings.pop("times")) if "times" in settings else None
        if times is not None:
            check_times(times)
        variables = variables_of(document, settings.pop("variables", ()), times or ())
        parent = settings.pop("within", None)
        within = None
        if parent is not None and times:
            within = family_of(document, parent, times)
        elif parent is not None:
            check_timeless(document, [parent])
            within = (document.find(parent),)
        k = parse_ks(settings.pop("k", None))
        ready = {"method": method, "variables": variables, "k": k if method.takes_k else ()}
        return record_from_plain(cls, settings, document.find, **ready, times=times, within=within)

    def scope(self, name_of: NameOf) -> str:
        """The end of its title, which says any times and any parent."""
        times = f", at {len(self.times)} times" if self.times else ""
        return times + (f", within {listed(dict.fromkeys(map(name_of, self.within)), 2)}" if self.within else "")

    def check_reruns(self) -> None:
        """Refuse to score the robustness of what cannot be rerun on disturbed rows."""
        if self.times:
            raise GeomatchError(
                "The robustness of a typology over time cannot be scored, since a place's times are not independent. "
                "Cluster one time alone to score that."
            )
        if self.within:
            raise GeomatchError(
                "The robustness of nested clusters cannot be scored, since their parents would survive every rerun. "
                "Cluster a subset of one parent to score that."
            )

    def as_cluster(self, method: Method, k: tuple[int, ...], name: str | None) -> "Cluster":
        """The step that makes a clustering of the same data."""
        shared = {setting.name: getattr(self, setting.name) for setting in fields_of(MethodStep)}
        shared.update(method=method, k=k, name=name)
        return Cluster(**shared)

    def clusterings(self, document: Document, progress: Progress) -> list[Clustering]:
        """One for each k, on a document without a subset. It has the rows of one time after those of another."""
        progress.update(0, "Preparing the variables")
        space = space_of(document, self.recipe)
        ground = self.ground(document, progress.part(0, 0.2))
        progress = progress.part(0.2, 1) if ground else progress
        if self.within:
            name = ", ".join(dict.fromkeys(map(document.name, self.within)))
            return run_nested(self.method, space, self.k, ground, _parents(document, self.within), name, progress)
        return run(self.method, space, self.k, ground, progress)

    def ground(self, document: Document, progress: Progress) -> RegionInputs | None:
        """The map, the constraints and the start of a method that makes regions."""
        if not isinstance(method := self.method, RegionMethod):
            return None
        constraints = method.constraints
        return RegionInputs(
            document.graph(progress),
            holding_graph(document, constraints.edges_only, progress),
            document.shapes() if document.has_geometry else None,
            constraints,
            {column: amounts_of(document, column) for column in constraints.columns},
            document.labels(method.starting_from) if method.starting_from else None,
        )

    def with_fuzzifier(self, fuzzifier: float | None) -> Self:
        """The step with this fuzzifier, if its method takes one. Nested runs settle on one for each parent."""
        if self.within or not isinstance(self.method, FuzzyCMeans):
            return self
        return replace(self, method=replace(self.method, fuzzifier=fuzzifier))

    def run_key(self, document: Document, k: int) -> tuple[object, ...]:
        """Under which a sweep leaves its clustering for this k, so that adding it is instant."""
        inputs = document.data(columns_in((self.method, self.variables, self.within))), document.state.weights
        return "clustering", inputs, self.method, self.recipe, self.within, k


@dataclass(frozen=True)
class Cluster(MethodStep):
    """Cluster the `variables` by a `method`, for one `k` or several. It takes the keywords of `geomatch.cluster`."""

    kind = "cluster"

    name: str | None = None

    def title(self, name_of: NameOf) -> str:
        if len(self.k) > 1:
            return f"{self.method.title}, {len(self.k)} values of k{self.scope(name_of)}"
        title = f"{self.method.title}, k = {self.k[0]}" if self.k else self.method.title
        if isinstance(self.method, RegionMethod) and self.method.weight_of_shape:
            title += f", compactness {self.method.weight_of_shape:g}"
        return title + self.scope(name_of)

    def names(self) -> list[list[str]]:
        """For each k, those of its indicators: one, or one for each time."""
        stem = DEFAULT_NAME if self.name is None else self.name
        stems = [f"{stem}_k{k}" for k in self.k] if len(self.k) > 1 else [stem]
        return [[f"{stem}_{time}" for time in self.times] if self.times else [stem] for stem in stems]

    def run(self, document: Document, progress: Progress) -> Made:
        names = self.names()
        if self.name is not None:
            edits.check_name(document.having(columns={}) if self.times or len(names) > 1 else document, self.name)
        if self.name is not None and len(names) == 1:
            for name in names[0]:
                edits.check_name(document, name)
        if len(self.k) < 2 and (key := self.run_key(document, max(self.k, default=0))) in document.memos.results:
            clusterings = [document.memos.results.get(key, lambda: self.clusterings(document, progress)[0])]
        else:
            clusterings = self.clusterings(document, progress)
        if collapsed := [clustering for clustering in clusterings if clustering.collapsed]:
            lower = self.with_fuzzifier(None).clusterings(document, progress)[0].fuzzifier
            raise GeomatchError(f"{collapsed[0].notes[-1]} A fuzzifier of {lower:g} keeps them apart.")
        columns: dict[ColumnId, Column] = {}
        runs = []
        ks = self.k or [int(clusterings[0].numbers.max())]
        for clustering, names_of_k, k in zip(clusterings, names, ks, strict=True):
            new = columns_of(self, clustering, names_of_k)
            columns |= new
            made = [column_id for column_id, column in new.items() if column.role == "clustering"]
            runs.append(summary(document, made, k, self.recipe, self.constraints, clustering))
        indicators = tuple(indicator for run in runs for indicator in run.indicators)
        weights = document.weights().name if self.method.makes_regions else None
        maps = tuple(ClusterMap(indicator) for indicator in indicators[:_MOST_MAPPED])
        notes = tuple(note for clustering in clusterings for note in clustering.notes)
        return Made(
            columns,
            indicators,
            maps,
            notes,
            Runs(tuple(runs), weights),
            settled=self.with_fuzzifier(clusterings[0].fuzzifier),
        )

    def result(self, document: Document, entry: Entry) -> RunsResult | None:
        return RunsResult([runs_of(entry, document)]) if entry.outcome else None  # the first format kept no runs


def runs_of(entry: Entry, document: Document) -> MethodRuns:
    """The runs of a cluster step, with what their tables need."""
    outcome = entry.outcome
    assert isinstance(entry.step, Cluster) and isinstance(outcome, Runs)
    variables = entry.step.recipe.names(entry.name)
    titles = entry.step.recipe.names(document.label)
    settings = entry.step.keywords(entry.name)
    return MethodRuns(settings, variables, outcome.runs, outcome.weights, entry.name, document, titles)


def columns_of(step: MethodStep, clustering: Clustering, names: Sequence[str]) -> dict[ColumnId, Column]:
    """For each time, the indicator of that name and then any memberships."""
    columns: dict[ColumnId, Column] = {}
    places = len(clustering.numbers) // len(names)
    fuzzifier = clustering.fuzzifier or step.method.centre_power
    for position, name in enumerate(names):
        rows = slice(position * places, (position + 1) * places)
        recipe = step.recipe.at(position, clustering.transforms[position]) if step.times else step.recipe
        u = None if clustering.u is None else clustering.u[rows]
        numbers = clustering.numbers[rows]
        new = indicator_columns(name, numbers, clustering.labels, u, fuzzifier, recipe if step.variables else None)
        column_id, indicator = next(iter(new.items()))
        if clustering.noise is not None:
            indicator = replace(indicator, noise=Rows.of(clustering.noise[rows]))
        if (constraints := step.constraints) != Constraints():
            summed = Summed(constraints.balance[0].column) if constraints.balance else None
            indicator = replace(indicator, constraints=constraints, summed=summed)
        if step.times:
            indicator = replace(indicator, legend=SharedLegend(first=next(iter(columns), column_id)))
        if step.within:
            indicator = replace(indicator, within=step.within[position])
        columns |= new | {column_id: indicator}
    return columns


def _parents(document: Document, within: Sequence[ColumnId]) -> Labels:
    """The labels of one time after those of another."""
    legends = {document.column(column).legend or column for column in within}
    if len(legends) > 1:
        raise GeomatchError(
            f"The labels of {listed(dict.fromkeys(map(document.name, within)))} are not known to mean the same, so "
            "one typology cannot be nested in them. Give them a shared legend."
        )
    by_time = list(map(document.labels, within))
    fullest_first = sorted(by_time, key=lambda labels: -labels.k)
    values = {str(value): value for labels in fullest_first for value in labels.values}
    positions = {text: code for code, text in enumerate(values)}
    codes = [np.array([*(positions[text] for text in labels.texts), len(values)])[labels.codes] for labels in by_time]
    return Labels(np.concatenate(codes), list(values.values()))


def method_of(document: Document, method: object, parameters: Mapping[str, object]) -> Method:
    """A method from its name and parameters, or from an estimator. A seed of None is drawn afresh."""
    if isinstance(method, Method):
        return method
    given = {key: value for key, value in parameters.items() if value is not None}
    if hasattr(method, "fit_predict"):
        if given:
            raise GeomatchError(f"An estimator takes no {next(iter(given))} here. Set it on the estimator.")
        return Estimator(estimator=Attachment(type(method).__name__, method))
    if not isinstance(method, str):
        raise GeomatchError(f"Give a method's name, or an estimator with fit_predict, not {type(method).__name__}.")
    kind = method_named(method)
    if "seed" not in kind.parameters():
        given.pop("seed", None)
    elif "seed" in parameters and "seed" not in given:
        given["seed"] = secrets.randbelow(2**31)
    if unknown := [key for key in given if key not in kind.parameters()]:
        raise GeomatchError(f"{kind.kind} takes no {unknown[0]}.")
    return record_from_plain(kind, given, document.find)


def parse_ks(k: object) -> tuple[int, ...]:
    """The rising values of `5`, `2..9`, `3,5,8` or a list. None has none."""
    if k is None or (isinstance(k, list | tuple) and not k):
        return ()
    ks: set[int] = set()
    for part in map(str, k) if isinstance(k, Iterable) and not isinstance(k, str) else str(k).split(","):
        ends = re.fullmatch(r"\s*(-?[0-9]{1,12})(?:\s*(?:\.\.|[-–:])\s*([0-9]{1,12}))?\s*", part)
        span = range(int(ends[1]), int(ends[2] or ends[1]) + 1) if ends else range(0)
        if not span:
            raise GeomatchError(f"k must be a whole number, or a rising range such as 2..9, not “{part}”.")
        if len(ks) + len(span) > MAX_RUNS:
            raise GeomatchError(f"k has more than {MAX_RUNS} values, which is the limit for one run.")
        ks.update(span)
    if not ks:
        raise GeomatchError("k has no values.")
    return tuple(sorted(ks))
