"""Running a region method over a range of compactness, to see what shape costs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from geomatch.analysis.tradeoff import SweepPoint, Tradeoff
from geomatch.clustering.quotas import NotFound
from geomatch.clustering.run import Clustering
from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress
from geomatch.core.records import NameOf, Plain
from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.geometry.wkb_kernels import POLYGON
from geomatch.results.sweep import CompactnessResult
from geomatch.stats.labels import Labels
from geomatch.steps.base import Made
from geomatch.steps.cluster import Cluster, MethodStep

WHOLE_RANGE = tuple(tenths / 10 for tenths in range(11))
_MOST_VALUES = 101


def several_values(compactness: object) -> list[object] | None:
    """The values of `0..1`, of `0,0.5,1` or of a list. None where there is just one."""
    if isinstance(compactness, str) and ".." in compactness:
        try:
            first, last = map(float, compactness.split(".."))
        except ValueError:
            raise GeomatchError(f"“{compactness:.40}” is no range of compactness. Write 0..1 or 0,0.5,1.") from None
        return [round(first + share * (last - first), 9) for share in WHOLE_RANGE]
    values = compactness.split(",") if isinstance(compactness, str) else compactness
    several = list(values) if isinstance(values, Iterable) else []
    return several if len(several) > 1 else None


@dataclass(frozen=True)
class SweepCompactness(MethodStep):
    """Run `azp` or `maxp` at each `compactness`, 0 to 1 by default, and keep its fit and shape.

    It takes the keywords of `geomatch.cluster`.
    """

    kind = "sweep_compactness"
    keeps_a_result = True

    values: tuple[float, ...] = WHOLE_RANGE

    def __post_init__(self) -> None:
        super().__post_init__()
        if "compactness" not in self.method.parameters():
            raise GeomatchError(f"{self.method.title} has no compactness to sweep. Use azp or maxp.")
        if self.within:
            raise GeomatchError("Compactness concerns the whole map, so a sweep over it cannot be nested.")
        if len(self.k) > 1:
            raise GeomatchError("A sweep over compactness takes one k.")
        if not 2 <= len(set(self.values)) <= _MOST_VALUES:
            raise GeomatchError(f"A sweep over compactness takes from 2 to {_MOST_VALUES} values of it.")

    def title(self, name_of: NameOf) -> str:
        return f"Sweep {self.method.title}, compactness {min(self.values):g} to {max(self.values):g}"

    def keywords(self, name_of: NameOf) -> dict[str, Plain]:
        keywords = super().keywords(name_of)
        values = keywords.pop("values")
        return keywords | {"compactness": values}

    @classmethod
    def from_keywords(cls, document: Document, keywords: Mapping[str, object]) -> Self:
        given = keywords.get("compactness")
        values = WHOLE_RANGE if given is None else several_values(given) or [given]
        return super().from_keywords(document, {"method": "azp", **keywords, "compactness": None, "values": values})

    def cluster_step(self, compactness: float, name: str | None = None) -> Cluster:
        """The step that adds the clustering at one compactness."""
        method = replace(self.method, compactness=compactness)  # type: ignore[type-var]
        return self.as_cluster(method, self.k, name)

    def run(self, document: Document, progress: Progress) -> Made:
        steps = {value: self.cluster_step(value) for value in sorted(set(self.values))}
        notes: list[str] = []
        points = []
        failures = {}
        for i, (value, step) in enumerate(steps.items()):
            part = progress.step(i, len(steps))
            try:
                clustering = _remembered(step, document, part)
            except NotFound as error:
                failures[f"{value:g}"] = error
                continue
            points.append(_measured(value, clustering, document, part.part(1, 1)))
            notes += clustering.notes
        if not points:
            raise failures.popitem()[1]
        if failures:
            notes.append(f"No regions that meet the constraints were found at compactness {', '.join(failures)}.")
        return Made(notes=tuple(notes), outcome=Tradeoff(self.method.title, tuple(points)))

    def result(self, document: Document, entry: Entry) -> CompactnessResult:
        assert isinstance(entry.outcome, Tradeoff)
        return CompactnessResult(self.method.kind, entry.outcome, [*entry.caveats(document.name), *entry.notes])


def _remembered(step: Cluster, document: Document, progress: Progress) -> Clustering:
    """So that a click on its point need not cluster again."""
    key = step.run_key(document, max(step.k, default=0))
    return document.memos.results.get(key, lambda: step.clusterings(document, progress)[0])


def _measured(compactness: float, clustering: Clustering, document: Document, progress: Progress) -> SweepPoint:
    from geomatch.stats.compactness import isoperimetric_quotients

    k = int(clustering.numbers.max())
    ipq = None
    a, b = (clustering.numbers[end] for end in document.graph(progress).pairs())
    kept = np.count_nonzero((a == b) & (a > 0)) / (np.count_nonzero((a > 0) & (b > 0)) or 1)
    if document.has_geometry and document.shapes().kind == POLYGON:
        labels = Labels(np.where(clustering.numbers, clustering.numbers - 1, k), list(range(1, k + 1)))
        quotients = isoperimetric_quotients(labels, document.shapes(), document.contacts(progress), progress)
        ipq = float(np.nanmean(quotients)) if np.isfinite(quotients).any() else None
    return SweepPoint(compactness, k, clustering.fit.figures()["bss_tss"], float(kept), ipq)
