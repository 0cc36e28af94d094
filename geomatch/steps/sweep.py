"""Running a method over a range of k, to see which k the indices prefer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, Self

import numpy as np

from geomatch.analysis import scoring
from geomatch.analysis.curves import INDICES, Curves, Point, Series
from geomatch.analysis.robustness import Score
from geomatch.clustering.method import DEFAULT_SEED, Method
from geomatch.clustering.methods.fcm import FuzzyCMeans
from geomatch.clustering.run import Clustering
from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress
from geomatch.core.records import NameOf, Plain
from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.document.values import cluster_numbers
from geomatch.results.sweep import SweepResult
from geomatch.stats.labels import Labels
from geomatch.stats.validity import Scores
from geomatch.steps.base import Made
from geomatch.steps.cluster import Cluster, MethodStep, columns_of
from geomatch.steps.robustness import Trial, check_runs

SWEEP_RUNS = 20
_MOST_FUZZIFIERS = 12
_CONTIGUITY = (
    "Contiguous regions get lower silhouettes than unconstrained clusters, so compare regions only with each other."
)


@dataclass(frozen=True)
class Sweep(MethodStep):
    """Score a `method` for each `k`, and keep the curves. It takes the keywords of `geomatch.sweep`."""

    kind = "sweep"
    keeps_a_result = True

    fuzzifiers: tuple[float, ...] = ()
    sample_rows: int | Literal["all"] | None = None
    robustness: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.robustness is not None:
            check_runs(self.robustness)
            self.check_reruns()

    def title(self, name_of: NameOf) -> str:
        return f"Sweep {self.method.title}, k = {self.k[0]} to {self.k[-1]}{self.scope(name_of)}" if self.k else "Sweep"

    def keywords(self, name_of: NameOf) -> dict[str, Plain]:
        keywords = super().keywords(name_of)
        fuzzifiers = keywords.pop("fuzzifiers")
        return keywords | {"fuzzifier": fuzzifiers} if fuzzifiers else keywords

    @classmethod
    def from_keywords(cls, document: Document, keywords: Mapping[str, object]) -> Self:
        keywords = {**keywords, "sample_rows": scoring.asked_sample(keywords.get("sample_rows"))}
        if isinstance(wanted := keywords.get("robustness"), bool):
            keywords = {**keywords, "robustness": SWEEP_RUNS if wanted else None}
        given = keywords.get("fuzzifier")
        given = given.split(",") if isinstance(given, str) else given
        if isinstance(given, Iterable) and (fuzzifiers := list(given)):
            keywords = {**keywords, "fuzzifier": fuzzifiers[0], "fuzzifiers": fuzzifiers}
        return super().from_keywords(document, keywords)

    def methods(self) -> list[Method]:
        """One for each curve."""
        if isinstance(self.method, FuzzyCMeans) and self.fuzzifiers:
            return [replace(self.method, fuzzifier=fuzzifier) for fuzzifier in sorted(set(self.fuzzifiers))]
        return [self.method]

    def cluster_step(self, series: Series, position: int, name: str | None = None) -> Cluster:
        """The step that adds the clustering at one point of its curves."""
        return self.as_cluster(series.method, (series.points[position].k,), name)

    def run(self, document: Document, progress: Progress) -> Made:
        if not self.method.takes_k:
            raise GeomatchError(f"{self.method.title} finds its own number of clusters, so it has no k to sweep.")
        if len(self.k) < 2:
            raise GeomatchError("A sweep needs a range of k, such as 2..9.")
        methods = self.methods()
        if len(methods) > _MOST_FUZZIFIERS:
            raise GeomatchError(f"A sweep takes at most {_MOST_FUZZIFIERS} fuzzifiers.")
        series = []
        notes = []
        for i, method in enumerate(methods):
            step = replace(self, method=method)
            part = progress.step(i, len(methods))
            clusterings = step._remembered(document, part.part(0, 0.5))
            step = step.with_fuzzifier(clusterings[0].fuzzifier)
            parts = [part.part(0.5, 1).step(j, len(clusterings)) for j in range(len(clusterings))]
            series.append(Series(step.method, tuple(map(partial(step._point, document), self.k, clusterings, parts))))
            notes += [note for clustering in clusterings for note in clustering.notes]
        if self.method.makes_regions:
            notes.append(_CONTIGUITY)
        if any(point.errors for curve in series for point in curve.points):
            notes.append("Silhouettes are estimates from a sample of rows.")
        return Made(notes=tuple(notes), outcome=Curves(tuple(series)), settled=replace(self, method=series[0].method))

    def result(self, document: Document, entry: Entry) -> SweepResult:
        assert isinstance(entry.outcome, Curves)
        return SweepResult(entry.outcome, [*entry.caveats(document.name), *entry.notes])

    def _remembered(self, document: Document, progress: Progress) -> list[Clustering]:
        """Exact silhouettes after estimates, and a click on a curve, need not cluster again."""
        memo = document.memos.results
        clusterings = memo.get(
            (self.run_key(document, 0), self.k), lambda: self.clusterings(document, progress), progress
        )
        settled = self.with_fuzzifier(clusterings[0].fuzzifier)
        by_k = dict(zip(self.k, clusterings, strict=True))
        return [memo.get(settled.run_key(document, k), partial(by_k.__getitem__, k)) for k in self.k]

    def _point(self, document: Document, k: int, clustering: Clustering, progress: Progress) -> Point:
        if clustering.collapsed:
            return Point(k, {}, dict.fromkeys(INDICES, "The centres collapsed."), {}, collapsed=True)
        middle = 0.05 if self.robustness else 1
        scores = self._scores(document, clustering, progress.part(0, middle))
        known = {key: scores.overall[key] for key in INDICES if np.isfinite(scores.overall[key])}
        if self.robustness and self.variables:
            labels = cluster_numbers(clustering.numbers).labels("The clustering")
            work = partial(
                replace(self, k=(k,))._robustness, document, labels, self.robustness, progress.part(middle, 1)
            )
            ari = document.memos.results.get(("robustness", self.run_key(document, k), self.robustness), work, progress)
            known |= {"robustness": ari.value, "noise": ari.noise, "beyond_noise": float(ari.beyond_noise)}
        return Point(k, known, scores.undefined, scores.errors)

    def _scores(self, document: Document, clustering: Clustering, progress: Progress) -> Scores:
        sample = scoring.chosen_sample(self.sample_rows, len(clustering.numbers))
        if self.times:
            power = clustering.fuzzifier or self.method.centre_power
            space = scoring.space_of(document, self.recipe)
            return scoring.stacked_scores(space, clustering, power, sample, progress)
        columns = columns_of(self, clustering, ["The clustering"])
        trial = document.having(columns=document.columns | columns)
        return scoring.scores(trial, next(iter(columns)), self.recipe, sample, progress=progress)

    def _robustness(self, document: Document, labels: Labels, runs: int, progress: Progress) -> Score:
        reruns = Trial.of(self, document, labels.labelled, progress.part(0, 0))
        return reruns.scores(labels, runs, DEFAULT_SEED, progress)[1]
