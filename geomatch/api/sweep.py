"""Running a method over a range of k, to see which k the indices prefer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from geomatch.api.cluster import Run, make_runs
from geomatch.api.parameters import Ks, parse_fuzzifier, parse_ks, split_options
from geomatch.api.source import Data, Names, Options, as_list, load
from geomatch.clustering.registry import Method, method_named
from geomatch.errors import GeomatchError
from geomatch.names import free_name
from geomatch.progress import SILENT, Progress
from geomatch.render.charts.drawing import Chart
from geomatch.render.charts.sweep import sweep_chart
from geomatch.stats import optima
from geomatch.stats.validity import Scores
from geomatch.workspace import scoring
from geomatch.workspace.document import Document
from geomatch.workspace.validation import MEASURES

INDICES = ("bss_tss", "pc", "xb", "fhv", "pbm", "sil", "esil", "gsil")
_CONTIGUITY = (
    "Silhouettes penalise contiguity: regions score below free clusters, so compare them only with each other."
)


@dataclass(frozen=True, eq=False)
class Sweep:
    """`runs` and `scores` have a list for each fuzzifier, or a single one, with an item for each of `ks`."""

    method: Method
    ks: list[int]
    runs: list[list[Run]]
    scores: list[list[Scores]]

    @property
    def fuzzy(self) -> bool:
        return "fuzzifier" in self.method.own

    @property
    def keys(self) -> tuple[str, ...]:
        """What is worth plotting. On a crisp partition PC is 1, and eSil and gSil equal Sil."""
        return INDICES[1:] if self.fuzzy else ("bss_tss", "sil", "xb", "fhv", "pbm")

    @property
    def series(self) -> list[str]:
        return [f"m = {runs[0].made['fuzzifier']:g}" if self.fuzzy else "" for runs in self.runs]

    @property
    def notes(self) -> list[str]:
        notes = [note for runs in self.runs for run in runs for note in run.found.notes]
        notes += [_CONTIGUITY] * self.method.makes_regions
        notes += ["Silhouettes are estimates from a sample of rows."] * any(
            s.errors for row in self.scores for s in row
        )
        return list(dict.fromkeys(notes))

    def curve(self, key: str) -> np.ndarray:
        return np.array([[scores.overall[key] for scores in row] for row in self.scores])

    def bests(self, key: str) -> list[optima.Best | None]:
        if key == "bss_tss":
            return [optima.elbow(np.array(self.ks), row) for row in self.curve(key)]
        return [optima.best(row, MEASURES[key].better) for row in self.curve(key)]

    def _about(self, series: int) -> dict[str, Any]:
        return {"fuzzifier": self.runs[series][0].made["fuzzifier"]} if self.fuzzy else {}

    def records(self) -> list[dict[str, Any]]:
        return [
            self._about(s)
            | {"k": k}
            | {key: scores.overall[key] for key in INDICES}
            | {f"{key}_se": se for key, se in scores.errors.items()}
            for s, row in enumerate(self.scores)
            for k, scores in zip(self.ks, row, strict=True)
        ]

    def verdicts(self) -> list[dict[str, Any]]:
        return [
            self._about(s) | {"index": key, "k": self.ks[best.position], "verdict": best.verdict}
            for key in self.keys
            for s, best in enumerate(self.bests(key))
            if best
        ]

    def chart(self) -> Chart:
        title = f"{self.method.title}, {self.ks[0]} to {self.ks[-1]} clusters"
        curves, bests = {key: self.curve(key) for key in self.keys}, {key: self.bests(key) for key in self.keys}
        return sweep_chart(title, " ".join(self.notes), self.ks, self.series, curves, bests)


def make_sweep(
    document: Document,
    method: Method,
    variables: Names,
    parameters: Mapping[str, Any],
    sample: int | None = None,
    progress: Progress = SILENT,
) -> Sweep:
    ks = parse_ks(parameters.get("k"))
    if "k" not in method.own:
        raise GeomatchError(f"{method.title} finds its own number of regions, so it has no k to sweep.")
    if len(ks) < 2:
        raise GeomatchError("A sweep needs a range of k, such as 2..9.")
    fuzzifiers = _fuzzifiers(parameters.get("fuzzifier"))
    runs = [
        make_runs(
            document,
            [method],
            variables,
            {**parameters, "fuzzifier": m},
            progress.part(0, 0.5).step(i, len(fuzzifiers)),
        )
        for i, m in enumerate(fuzzifiers)
    ]
    return scored(document, Sweep(method, ks, runs, []), sample, progress.part(0.5, 1))


def scored(document: Document, found: Sweep, sample: int | None, progress: Progress) -> Sweep:
    def score(run: Run, part: Progress) -> Scores:
        name = free_name("sweep run", document.names)
        made = run.made
        scores = scoring.scores(
            run.added_to(document, name), name, made["variables"], made["standardize"], sample, progress=part
        )
        return Scores(scores.overall, scores.undefined, scores.errors)

    scores = [
        [score(run, progress.step(i, len(found.runs)).step(j, len(runs))) for j, run in enumerate(runs)]
        for i, runs in enumerate(found.runs)
    ]
    return Sweep(found.method, found.ks, found.runs, scores)


def _fuzzifiers(given: object) -> list[Any]:
    texts = [] if given is None else given.split(",") if isinstance(given, str) else as_list(given)
    values: list[Any] = [parse_fuzzifier(text) for text in texts]
    if len(values) > 12:
        raise GeomatchError("A sweep takes at most 12 fuzzifiers.")
    return sorted(set(values)) or [None]


def swept(
    data: Data | None,
    method: str,
    variables: Names,
    parameters: Mapping[str, Any],
    sample_rows: int | None,
    **options: Unpack[Options],
) -> Sweep:
    chosen = method_named(method)
    source = load(data, geometry=chosen.makes_regions, **options)
    found = make_sweep(source.document, chosen, variables, parameters, sample_rows, source.progress)
    for note in found.notes:
        source.notify(note)
    return found


def sweep(
    data: Data | None = None,
    method: str = "kmeans",
    variables: Names = (),
    k: Ks = "2..9",
    *,
    sample_rows: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The indices for each k and, for `fcm`, each of a list of fuzzifiers. `attrs["best"]` has what each prefers."""
    parameters, rest = split_options(options)
    found = swept(data, method, variables, parameters | {"k": k}, sample_rows, **rest)
    result = pd.DataFrame(found.records()).set_index(["fuzzifier", "k"] if found.fuzzy else "k")
    result.attrs = {"best": found.verdicts(), "notes": found.notes}
    return result
