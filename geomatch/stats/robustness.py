"""Whether clusters survive a rerun on disturbed data (Hennig 2007), beside how those of structureless data do."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import SILENT, Progress
from geomatch.geometry.graph import Graph
from geomatch.stats.agreement import INDICES
from geomatch.stats.crosstab import crosstab
from geomatch.stats.labels import Labels
from geomatch.stats.noise import kinds_of_noise

STABLE = 0.75
DISSOLVED = 0.5
_SWAPPED = 0.2
_NOISE_SETS = 4
_WIDE_MARGIN = 0.2
_WIDE_MARGIN_ON_MEAN = 0.3
_REMAINDER = 0.8

Disturbance = Literal["bootstrap", "distinct", "neighbours"]
Rerun = Callable[[np.ndarray, int, Progress], Labels]
"""Clusters rows of variables with a seed. A `GeomatchError` is a run that failed."""


@dataclass(frozen=True, eq=False)
class Survival:
    """Means over the runs that did not fail.

    `jaccard` is each cluster's with its best partner. `rows` is the share of runs in which a row stayed with that
    partner, NaN where it was never scored, and `apart` the share in which the ends of each link were not together.
    """

    ari: float
    jaccard: np.ndarray
    rows: np.ndarray
    apart: np.ndarray
    failed: int


@dataclass(frozen=True)
class Noise:
    """What structureless data gets: its ARI, and for each real cluster the Jaccard index of one of like size.

    Those are means over the sets of noise, and the others are the best, or second best, of any set.
    """

    ari: float
    jaccard: np.ndarray
    best_ari: float
    best_jaccard: np.ndarray
    second_ari: float


def survival(
    x: np.ndarray,
    labels: Labels,
    rerun: Rerun,
    disturbance: Disturbance,
    graph: Graph | None,
    runs: int,
    rng: np.random.Generator,
    progress: Progress = SILENT,
) -> Survival:
    """Rerun `runs` times. `x` has a row for each label, and `graph`, whose links are scored, is needed for regions."""
    n = len(x)
    ends = np.zeros((2, 0), int) if graph is None else np.array(graph.pairs())
    aris = []
    jaccards = []
    error = None
    stayed = np.zeros(n)
    scored = np.zeros(n)
    apart = np.zeros(ends.shape[1])
    seen = np.zeros(ends.shape[1])
    for run in range(runs):
        progress.update(run / runs)
        rows, values = _disturbed(x, disturbance, graph, rng)
        try:
            new = rerun(values, int(rng.integers(2**31)), progress.step(run, runs))
        except GeomatchError as failure:
            error = failure
            continue
        old = Labels(labels.codes[rows], labels.values)
        table = crosstab(old, new)
        jaccard = np.zeros(old.k)
        partner = np.full(old.k + 1, -1)
        # Rows that either run calls noise are in no cell, but still count in their other cluster's size.
        of_cells = table.size / (old.counts[table.row] + new.counts[table.column] - table.size)
        np.maximum.at(jaccard, table.row, of_cells)
        np.maximum.at(partner, table.row, np.where(of_cells == jaccard[table.row], table.column, -1))
        aris.append(INDICES["ari"].of(table) if table.n else 0.0)
        jaccards.append(jaccard)
        codes = np.full(n, -1)
        codes[rows] = new.codes
        is_scored = (codes >= 0) & labels.labelled
        scored += is_scored
        stayed += is_scored & (codes == partner[labels.codes])
        one_end, other_end = codes.take(ends)
        both = (one_end >= 0) & (other_end >= 0)
        seen += both
        apart += both & (one_end != other_end)
    if error is not None and not aris:
        raise GeomatchError(f"Every rerun failed. {error}")
    with np.errstate(invalid="ignore"):
        return Survival(
            float(np.mean(aris)), np.mean(jaccards, axis=0), stayed / scored, apart / seen, runs - len(aris)
        )


def _disturbed(
    x: np.ndarray, disturbance: Disturbance, graph: Graph | None, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of a run, and their values."""
    n = len(x)
    if disturbance == "neighbours" and graph is not None:
        degrees = np.diff(graph.indptr)
        sources = np.arange(n)
        swapped = rng.choice(n, round(_SWAPPED * n), replace=False)
        swapped = swapped[degrees[swapped] > 0]
        sources[swapped] = graph.indices[graph.indptr[swapped] + rng.integers(degrees[swapped])]
        return np.arange(n), x[sources]
    rows = rng.integers(n, size=n)
    if disturbance == "distinct":
        rows = np.unique(rows)
    return rows, x.take(rows, axis=0)


def on_noise(
    x: np.ndarray,
    labels: Labels,
    rerun: Rerun,
    disturbance: Disturbance,
    graph: Graph | None,
    runs: int,
    rng: np.random.Generator,
    progress: Progress = SILENT,
) -> Noise:
    """The same on each of the `kinds_of_noise`. The kind that scores highest counts."""
    kinds = kinds_of_noise(x, graph, rng, progress)
    links = graph if disturbance == "neighbours" else None
    few = max(runs // (len(kinds) * _NOISE_SETS), 3)
    aris = [0.0]
    jaccards = [np.zeros(labels.k)]
    set_aris = [0.0, 0.0]
    best_jaccard = np.zeros(labels.k)
    for kind, draw in enumerate(kinds):
        trials: list[tuple[Labels, Survival]] = []
        for repeat in range(_NOISE_SETS):
            part = progress.step(kind, len(kinds)).step(repeat, _NOISE_SETS)
            noise = draw()
            with suppress(GeomatchError):  # a method may find no clusters in noise
                noise_labels = rerun(noise, int(rng.integers(2**31)), part.part(0, 0.1))
                trials.append(
                    (
                        noise_labels,
                        survival(noise, noise_labels, rerun, disturbance, links, few, rng, part.part(0.1, 1)),
                    )
                )
        if trials:
            aris.append(float(np.mean([trial.ari for _, trial in trials])))
            by_set = [_at_sizes(labels, noise_labels, trial.jaccard) for noise_labels, trial in trials]
            jaccards.append(np.mean(by_set, axis=0))
            set_aris += [trial.ari for _, trial in trials]
            best_jaccard = np.max([best_jaccard, *by_set], axis=0)
    second_ari, best_ari = sorted(set_aris)[-2:]
    return Noise(max(aris), np.max(jaccards, axis=0), best_ari, best_jaccard, second_ari)


def _at_sizes(wanted: Labels, known: Labels, scores: np.ndarray) -> np.ndarray:
    """The scores of the known clusters, at the sizes of the wanted ones. A giant cluster lasts by its size alone."""
    by_size = np.argsort(known.counts[:-1], kind="stable")
    return np.asarray(np.interp(wanted.counts[:-1], known.counts[by_size], scores[by_size]))


def beyond_noise(observed: Survival, noise: Noise, sizes: np.ndarray) -> tuple[bool, np.ndarray]:
    """Whether the clustering as a whole, and each of its clusters of these `sizes`, lasts clearly better than noise.

    Clearly is better than all sets of noise but one with under a third of the usual loss, or else by a wide margin.
    Where one cluster is the remainder beside a few specks, outliers decide the margins, so it must beat every set.
    A cluster needs under half the loss, and less where the whole fails, since the best of several looks good by luck.
    """
    is_remainder = sizes > _REMAINDER * sizes.sum()
    lead = observed.ari - noise.best_ari
    to_beat = noise.best_ari if is_remainder.any() else noise.second_ari
    loses_little = observed.ari > to_beat and 1 - observed.ari < (1 - noise.ari) / 3
    leads_widely = lead > _WIDE_MARGIN or observed.ari >= max(STABLE, noise.ari + _WIDE_MARGIN_ON_MEAN)
    loss = 1 - observed.jaccard
    if loses_little or (leads_widely and not is_remainder.any()):
        return True, loss < (1 - noise.jaccard) / 2
    return False, (loss < (1 - noise.jaccard) / 4) & (observed.jaccard > noise.best_jaccard) & ~is_remainder
