"""Indices of how well a partition fits the data. `docs/methods.md` has the formulas and the choices made."""

from dataclasses import dataclass, field

import numpy as np

from geomatch.core.progress import SILENT, Progress, chunks
from geomatch.stats.partition import Partition
from geomatch.stats.sampling import Sample

_ONE_CLUSTER = "there is only one cluster"


@dataclass
class Scores:
    """An index that is undefined is NaN, with its reason. `errors` are standard errors, where rows were sampled.

    Those of the `clusters` are among them, under keys such as `sil_se`.
    """

    overall: dict[str, float] = field(default_factory=dict)
    undefined: dict[str, str] = field(default_factory=dict)
    errors: dict[str, float] = field(default_factory=dict)
    clusters: dict[str, np.ndarray] = field(default_factory=dict)
    rows: dict[str, np.ndarray] = field(default_factory=dict)

    def refuse(self, reason: str, *names: str) -> None:
        for name in names:
            self.overall[name] = np.nan
            self.undefined[name] = reason

    def add_mean(self, name: str, sample: Sample, values: np.ndarray, weights: np.ndarray | None = None) -> None:
        """Keep the overall mean of the values of a sample's rows."""
        self.overall[name], error = sample.overall(values, weights)
        if not sample.is_whole:
            self.errors[name] = error

    def add_values(self, name: str, sample: Sample, values: np.ndarray, among: Partition) -> None:
        """Keep the values of a sample's rows, with their means overall and in the clusters that they lie `among`."""
        self.add_mean(name, sample, values)
        self.rows[name] = sample.by_row(values)
        self.clusters[name], errors = np.array(sample.by_cluster(values, among)).T
        if not sample.is_whole:
            self.clusters[f"{name}_se"] = errors


def score_centres(x: np.ndarray, partition: Partition, scores: Scores) -> None:
    """XB, FHV and PBM."""
    from scipy.spatial.distance import cdist

    n = len(x)
    c = partition.c
    m = partition.fuzzifier
    centres = []
    scatter = 0.0
    volume = 0.0
    spread = 0.0
    for rows, u in partition.members():
        powered = u**m
        if not powered.sum():
            scores.refuse("a cluster has no members", "xb", "fhv", "pbm")
            return
        centres.append(powered @ x[rows] / powered.sum())
        offsets = x[rows] - centres[-1]
        squares = np.square(offsets).sum(axis=1)
        scatter += u**2 @ squares
        spread += powered @ np.sqrt(squares)
        volume += np.sqrt(max(np.linalg.det((offsets.T * u) @ offsets / u.sum()), 0))
    scores.overall["fhv"] = float(volume)
    if c < 2:
        scores.refuse(_ONE_CLUSTER, "xb", "pbm")
        return
    nearest = np.inf
    farthest = 0.0
    points = np.array(centres)
    for block in chunks(c, 256):
        apart = cdist(points[block], points)
        farthest = max(farthest, apart.max())
        np.fill_diagonal(apart[:, block], np.inf)
        nearest = min(nearest, apart.min())
    total = np.linalg.norm(x - x.mean(axis=0), axis=1).sum()
    if nearest <= 1e-9 * total / n:
        scores.refuse("two centres coincide", "xb")
    else:
        scores.overall["xb"] = float(scatter / (n * nearest**2))
    if spread <= 1e-12 * total:
        scores.refuse("every row lies on its centre", "pbm")
    else:
        scores.overall["pbm"] = float((total * farthest / (c * spread)) ** 2)


def score_silhouettes(
    x: np.ndarray,
    partition: Partition,
    scores: Scores,
    sample: int | None = None,
    precomputed: bool = False,
    progress: Progress = SILENT,
) -> None:
    """Sil, eSil and gSil. A sample of rows is scored against all rows, which keeps the mean unbiased."""
    from geomatch.stats.silhouette import generalised_silhouettes, silhouettes

    u = partition.u
    drawn = Sample.of(partition.codes, sample)
    rows = drawn.rows
    progress.update(0, "Computing silhouettes")
    top = Partition(partition.codes[rows], partition.c)
    if not np.ptp(partition.codes):
        scores.refuse(_ONE_CLUSTER if u is None else "all rows have the same top cluster", "sil", "esil", "gsil")
    else:
        values = silhouettes(x, partition.codes, rows, precomputed, progress.part(0, 1 if u is None else 0.2))
        scores.add_values("sil", drawn, values, top)
        margin = np.ones(len(rows)) if u is None else np.diff(np.sort(u[rows], axis=1)[:, -2:])[:, 0]
        if margin[: drawn.size].any():
            scores.add_mean("esil", drawn, values, margin)
        else:
            scores.refuse("every row's two top memberships are equal", "esil")
        if u is None:
            scores.add_values("gsil", drawn, values, top)
    if u is not None and np.count_nonzero(u.any(axis=0)) > 1:
        scores.undefined.pop("gsil", None)
        values = generalised_silhouettes(x, u, rows, precomputed, progress.part(0.2, 1))
        scores.add_values("gsil", drawn, values, Partition(top.codes, partition.c, u[rows]))
