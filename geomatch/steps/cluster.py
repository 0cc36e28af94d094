"""Making clusterings."""

import re
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

from geomatch.analysis.runs import Runs, summary
from geomatch.analysis.scoring import space_of
from geomatch.analysis.sums import amounts_of, holding_graph
from geomatch.clustering.bounds import Constraints
from geomatch.clustering.method import Method, RegionMethod
from geomatch.clustering.methods.estimator import Estimator
from geomatch.clustering.methods.fcm import FuzzyCMeans
from geomatch.clustering.registry import PARAMETERS, method_named
from geomatch.clustering.run import Clustering, RegionInputs, run
from geomatch.core.attachments import Attachment
from geomatch.core.errors import GeomatchError, listed
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf, Plain, columns_in, fields_of, record_from_plain, record_to_plain
from geomatch.document import edits
from geomatch.document.columns import Column, Memberships, Summed
from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.document.packed import Rows
from geomatch.document.recipe import Recipe, Scaling
from geomatch.document.values import cluster_numbers, measurements
from geomatch.maps.clusters import ClusterMap
from geomatch.results.runs import MethodRuns, RunsResult
from geomatch.steps.base import Made, Step

DEFAULT_NAME = "CL"
MAX_RUNS = 200
_MOST_MAPPED = 4


@dataclass(frozen=True)
class MethodStep(Step):
    """A method, run on some variables for each of `k`. As keywords, the method's parameters stand beside these."""

    method: Method
    variables: tuple[ColumnId, ...]
    k: tuple[int, ...] = ()
    standardize: Scaling = "z"
    components: str | None = None
    whiten: bool = False

    def __post_init__(self) -> None:
        if self.method.needs_k and not self.k:
            raise GeomatchError(f"{self.method.title} needs k, the number of clusters.")
        if len(self.k) > MAX_RUNS:
            raise GeomatchError(f"k has more than {MAX_RUNS} values, which is the limit for one run.")

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.variables, self.standardize, self.components, self.whiten)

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
        for key, value in parameters.items():
            if value != []:
                keywords[key] = value[0] if isinstance(value, list) and len(value) == 1 else value
        return keywords

    @classmethod
    def from_keywords(cls, document: Document, keywords: Mapping[str, object]) -> Self:
        settings = {key: value for key, value in keywords.items() if key not in PARAMETERS and value is not None}
        parameters = {key: value for key, value in keywords.items() if key in PARAMETERS}
        method = method_of(document, settings.pop("method", "kmeans"), parameters)
        if isinstance(share := settings.get("components"), float):  # as scikit-learn takes it
            settings["components"] = f"{100 * share:g}%" if share < 1 else f"{share:g}"
        if unknown := settings.keys() - {"kind", *(field.name for field in fields_of(cls))}:
            known = [*(field.name for field in fields_of(cls)), *method.parameters()]
            raise GeomatchError(f"There is no setting “{min(unknown)}”. Choose from {listed(known, 30)}.")
        variables = settings.pop("variables", ())
        k = parse_ks(settings.pop("k", None))
        columns = tuple(document.find_all(variables if isinstance(variables, Iterable) else [variables]))
        return record_from_plain(
            cls, settings, document.find, method=method, variables=columns, k=k if method.takes_k else ()
        )

    def clusterings(self, document: Document, progress: Progress) -> list[Clustering]:
        """One for each k, on a document without a subset."""
        progress.update(0, "Preparing the variables")
        space = space_of(document, self.recipe)
        ground = self.ground(document, progress.part(0, 0.2))
        return run(self.method, space, self.k, ground, progress.part(0.2, 1) if ground else progress)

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
        """The step with this fuzzifier, if its method takes one."""
        if not isinstance(self.method, FuzzyCMeans):
            return self
        return replace(self, method=replace(self.method, fuzzifier=fuzzifier))

    def run_key(self, document: Document, k: int) -> tuple[object, ...]:
        """Under which a sweep leaves its clustering for this k, so that adding it is instant."""
        inputs = document.data(columns_in((self.method, self.variables))), document.state.weights
        return "clustering", inputs, self.method, self.recipe, k


@dataclass(frozen=True)
class Cluster(MethodStep):
    """Cluster the `variables` by a `method`, for one `k` or several. It takes the keywords of `geomatch.cluster`."""

    kind = "cluster"

    name: str | None = None

    def title(self, name_of: NameOf) -> str:
        if len(self.k) > 1:
            return f"{self.method.title}, {len(self.k)} values of k"
        title = f"{self.method.title}, k = {self.k[0]}" if self.k else self.method.title
        if isinstance(self.method, RegionMethod) and self.method.weight_of_shape:
            title += f", compactness {self.method.weight_of_shape:g}"
        return title

    def run(self, document: Document, progress: Progress) -> Made:
        stem = DEFAULT_NAME if self.name is None else self.name
        names = [f"{stem}_k{k}" for k in self.k] if len(self.k) > 1 else [stem]
        if self.name is not None:
            edits.check_name(document if len(names) == 1 else document.having(columns={}), self.name)
        if len(self.k) < 2 and (key := self.run_key(document, max(self.k, default=0))) in document.memos.results:
            clusterings = [document.memos.results.get(key, lambda: self.clusterings(document, progress)[0])]
        else:
            clusterings = self.clusterings(document, progress)
        if collapsed := [clustering for clustering in clusterings if clustering.collapsed]:
            lower = self.with_fuzzifier(None).clusterings(document, progress)[0].fuzzifier
            raise GeomatchError(f"{collapsed[0].notes[-1]} A fuzzifier of {lower:g} keeps them apart.")
        columns: dict[ColumnId, Column] = {}
        runs = []
        for clustering, name, k in zip(clusterings, names, self.k or [int(clusterings[0].numbers.max())], strict=True):
            new = columns_of(self, clustering, name)
            columns |= new
            runs.append(summary(document, next(iter(new)), k, self.variables, self.constraints, clustering))
        indicators = tuple(run.indicator for run in runs)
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
        return RunsResult([runs_of(entry)]) if entry.outcome else None  # the first format kept no runs


def runs_of(entry: Entry) -> MethodRuns:
    """The runs of a cluster step, with what their tables need."""
    outcome = entry.outcome
    assert isinstance(entry.step, Cluster) and isinstance(outcome, Runs)
    variables = [entry.name(variable) for variable in entry.step.variables]
    return MethodRuns(entry.step.keywords(entry.name), variables, outcome.runs, outcome.weights, entry.name)


def columns_of(step: MethodStep, clustering: Clustering, name: str) -> dict[ColumnId, Column]:
    """The indicator of a clustering, and then any memberships."""
    members: dict[ColumnId, Column] = {}
    for i, u in enumerate([] if clustering.u is None else clustering.u.T):
        members[ColumnId()] = Column(f"{name}_u{i + 1}", measurements(u), "membership", missing=())
    memberships = Memberships(tuple(members), clustering.fuzzifier or step.method.centre_power) if members else None
    values = cluster_numbers(clustering.numbers)
    indicator = Column(
        name, values, "clustering", recipe=step.recipe if step.variables else None, memberships=memberships
    )
    if clustering.noise is not None:
        indicator = replace(indicator, noise=Rows.of(clustering.noise))
    if (constraints := step.constraints) != Constraints():
        summed = Summed(constraints.balance[0].column) if constraints.balance else None
        indicator = replace(indicator, constraints=constraints, summed=summed)
    return {ColumnId(): indicator, **members}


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
