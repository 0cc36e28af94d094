"""Rerunning a clustering's recorded step on disturbed data."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from geomatch.analysis.renumbered import original_of
from geomatch.analysis.robustness import ClusterScore, Robustness, Score
from geomatch.analysis.runs import Runs
from geomatch.analysis.scoring import space_of
from geomatch.clustering.method import DEFAULT_SEED
from geomatch.clustering.run import RegionInputs, run
from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress, both
from geomatch.core.records import ColumnId, NameOf
from geomatch.document import edits
from geomatch.document.columns import Column
from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.document.packed import LinkShares, Rows
from geomatch.document.state import Subset
from geomatch.document.values import measurements, spread
from geomatch.geometry.graph import Graph
from geomatch.maps.robustness import LastingBordersMap, RobustnessMap
from geomatch.results.robustness import RobustnessResult
from geomatch.stats.fit import complete_rows
from geomatch.stats.labels import Labels
from geomatch.stats.robustness import Disturbance, Survival, beyond_noise, on_noise, survival
from geomatch.stats.space import Space
from geomatch.steps.apply import apply
from geomatch.steps.base import Made, Step
from geomatch.steps.cluster import Cluster, MethodStep
from geomatch.steps.subset import Restrict
from geomatch.steps.weights import UseWeights

RUNS = 50
LEAST_RUNS = 2
MOST_RUNS = 1000


@dataclass(frozen=True)
class Rerun(Step):
    """Rerun the step that made an `indicator` on disturbed data, `runs` times, and keep each row's score as `name`.

    It is rerun on the rows and the spatial weights that it was made with, whatever they are now.
    """

    kind = "robustness"
    uses_weights = True
    sees_all_rows = True

    indicator: ColumnId
    runs: int = RUNS
    seed: int = DEFAULT_SEED
    name: str | None = None

    def __post_init__(self) -> None:
        check_runs(self.runs)
        if self.seed < 0:
            raise GeomatchError(f"The seed must be a whole number from 0 up, not {self.seed}.")

    def title(self, name_of: NameOf) -> str:
        return f"Robustness of {name_of(self.indicator)}, {self.runs:,} reruns"

    def run(self, document: Document, progress: Progress) -> Made:
        if self.name is not None:
            edits.check_name(document, self.name)
        entry, step = recorded_step(document, self.indicator)
        then = _as_it_was(document, entry, self.indicator, step)
        inner = then.narrowed()
        labels = inner.labels(self.indicator)
        if not labels.k:
            raise GeomatchError(f"{document.name(self.indicator)} has no clusters to score.")
        trial = Trial.of(step, inner, inner.all_labels(self.indicator).labelled, progress.part(0, 0.02))
        survived, ari, jaccards = trial.scores(labels, self.runs, self.seed, progress.part(0.02, 1))
        rows = trial.rows if then.inside is None else np.flatnonzero(then.inside)[trial.rows]
        apart = None
        if trial.graph is not None and document.has_geometry:
            a, b = trial.graph.pairs()
            apart = LinkShares.of(len(document), rows[a], rows[b], survived.apart)
        clusters = tuple(map(ClusterScore, labels.values, labels.counts.tolist(), jaccards))
        outcome = Robustness(
            self.indicator, trial.disturbance, self.runs, survived.failed, ari, clusters, apart, noise_is_skewed=True
        )
        column_id = ColumnId()
        values = measurements(spread(survived.rows, rows, len(document)))
        column = Column(self.name or f"{document.name(self.indicator)}_ROBUST", values, "measure", missing=())
        maps = (RobustnessMap(column_id), LastingBordersMap(column_id, self.indicator)) if apart else ()
        notes = []
        since = document.state.history[document.state.history.index(entry) :]
        if then.state.subset and any(isinstance(later.step, Restrict) for later in since):
            notes.append(
                f"{document.name(self.indicator)} was made on a subset of {len(inner):,} rows, and rerun there."
            )
        return Made({column_id: column}, maps=maps, notes=tuple(notes), outcome=outcome)

    def result(self, document: Document, entry: Entry) -> RobustnessResult:
        assert isinstance(entry.outcome, Robustness)
        return RobustnessResult.of(document, entry.outcome)


def check_runs(runs: int) -> None:
    """Refuse a number of reruns that is out of range."""
    if not LEAST_RUNS <= runs <= MOST_RUNS:
        raise GeomatchError(f"The number of runs must be from {LEAST_RUNS} to {MOST_RUNS:,}, not {runs:,}.")


def recorded_step(document: Document, indicator: ColumnId) -> tuple[Entry, Cluster]:
    """The entry that made a clustering, and the step that makes it alone. One that cannot be rerun is refused."""
    name = document.name(indicator)
    original = original_of(document, indicator)
    entry = document.origin(original)
    if entry and isinstance(entry.step, Cluster):
        entry.step.check_reruns()
    outcome = entry and entry.outcome
    runs = [run for run in outcome.runs if run.indicator is original] if isinstance(outcome, Runs) else []
    # A document of the first format kept the step, but not its runs.
    if entry is None or not isinstance(entry.step, Cluster) or not (runs or entry.made[0] is original):
        raise GeomatchError(
            f"{name} was not made in geomatch, so there are no settings to rerun. "
            "Make the clustering in geomatch and save the document, which keeps its settings."
        )
    if runs and document.whole.all_labels(indicator).labelled.sum() < sum(runs[0].sizes):
        raise GeomatchError(f"{name} has only some of the rows that were clustered. Rerun {document.name(original)}.")
    if entry.outdated:
        raise GeomatchError(
            f"{name} cannot be rerun. {entry.outdated.reason(document.name)} Make the clustering again."
        )
    if not entry.step.variables:
        raise GeomatchError(f"{name} was made from the map alone, so it has no data to disturb.")
    for variable in entry.step.variables:
        if not document.has(variable):
            raise GeomatchError(f"{name} was made from {document.name(variable)}, which has been deleted.")
        if np.isnan(document.whole.numbers(variable)[document.whole.all_labels(indicator).labelled]).any():
            raise GeomatchError(
                f"{name} was made from values of {document.name(variable)} that now count as missing. "
                "Make the clustering again."
            )
    return entry, replace(entry.step, k=(runs[0].k,)) if len(entry.step.k) > 1 else entry.step


def _as_it_was(document: Document, entry: Entry, indicator: ColumnId, step: Cluster) -> Document:
    """With the subset and the spatial weights that the step ran under."""
    history = document.state.history
    steps = [other.step for other in history]
    position = history.index(entry)
    before = steps[:position]
    since = steps[position:]
    then = document
    if step.method.makes_regions and any(isinstance(other, UseWeights) for other in since):
        used = [other for other in before if isinstance(other, UseWeights)]
        try:
            then = apply(then, used[-1]) if used else then.having(weights=None)
        except GeomatchError as error:
            raise GeomatchError(f"{document.name(indicator)} was made with other spatial weights. {error}") from error
    restrictions = [other for other in before if isinstance(other, Restrict)]
    if restrictions and (restrictions[-1].where or restrictions[-1].rows):
        inside = document.all_labels(indicator).labelled
        with suppress(GeomatchError):  # the expression may need a column that has been deleted since
            inside = inside | apply(document, restrictions[-1]).inside
        then = then.having(subset=Subset(Rows.of(inside), "the rows that were clustered"))
    return then


@dataclass(frozen=True, eq=False)
class Trial:
    """A step with one k, to be rerun on some `rows` of its `space`. `graph` has the links among those rows."""

    step: MethodStep
    space: Space
    ground: RegionInputs | None
    rows: np.ndarray
    graph: Graph | None

    @classmethod
    def of(cls, step: MethodStep, document: Document, labelled: np.ndarray, progress: Progress) -> "Trial":
        """The trial of a step that gave labels to these rows of a document without a subset."""
        space = space_of(document, step.recipe)
        ground = step.ground(document, progress)
        keep = complete_rows(space.variables)
        rows = np.flatnonzero(keep if step.method.leaves_noise else keep & labelled)
        keys = [
            *(document.shapes(progress).centres.T if ground and document.has_geometry else []),
            *space.variables.values(),
        ]
        # In an order that depends on the rows alone, so that the same ones are drawn from any order of the file.
        rows = rows[np.lexsort([key[rows] for key in keys])]
        graph = document.graph(progress).subset(rows) if ground or document.has_geometry else None
        return cls(step, space, ground, rows, graph)

    @property
    def disturbance(self) -> Disturbance:
        """Regions need every row. Repeated rows would look like dense spots to a method that seeks those."""
        if self.step.method.makes_regions:
            return "neighbours"
        return "distinct" if self.step.method.leaves_noise else "bootstrap"

    def scores(self, labels: Labels, runs: int, seed: int, progress: Progress) -> tuple[Survival, Score, list[Score]]:
        """How these labels of the document survive, and beside noise their ARI and each cluster's Jaccard index."""
        trial_labels = Labels(labels.codes[self.rows], labels.values)
        data_rng, noise_rng = np.random.default_rng(seed).spawn(2)
        x = np.column_stack([values[self.rows] for values in self.space.variables.values()])
        trial = x, trial_labels, self._rerun, self.disturbance, self.graph, runs
        if self.step.method.runs_in_pairs:
            # The noise takes longer, so it alone reports.
            survived, noise = both(
                partial(survival, *trial, data_rng, Progress(stop=progress.stop)),
                partial(on_noise, *trial, noise_rng, _titled(progress, "Rerunning, also on noise")),
            )
        else:
            survived = survival(*trial, data_rng, _titled(progress.part(0, 0.45), "Rerunning"))
            noise = on_noise(*trial, noise_rng, _titled(progress.part(0.45, 1), "Rerunning on noise"))
        whole, each = beyond_noise(survived, noise, trial_labels.counts[:-1])
        jaccards = list(map(Score, survived.jaccard.tolist(), noise.jaccard.tolist(), each.tolist()))
        return survived, Score(survived.ari, noise.ari, whole), jaccards

    def _rerun(self, x: np.ndarray, seed: int, progress: Progress) -> Labels:
        method = self.step.method
        rows = self.rows[: len(x)]
        variables = self.space.variables
        if "seed" in method.parameters():
            method = replace(method, seed=seed)  # type: ignore[type-var]
        disturbed = {name: spread(x[:, i], rows, len(values)) for i, (name, values) in enumerate(variables.items())}
        space = replace(self.space, variables=disturbed)
        numbers = run(method, space, self.step.k, self.ground, progress)[0].numbers[rows]
        k = int(numbers.max())
        return Labels(np.where(numbers > 0, numbers - 1, k), list(range(1, k + 1)))


def _titled(progress: Progress, title: str) -> Progress:
    """The same progress under one title, whatever the reruns call their own parts."""
    report = progress.report
    return progress if report is None else replace(progress, report=lambda fraction, _: report(fraction, title))
