"""Clusterings of one map that have nothing to do with each other, and twins made from one noisy field."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from sklearn.cluster import KMeans

from geomatch.core.progress import SILENT
from geomatch.core.records import ColumnId
from geomatch.document.columns import Column
from geomatch.document.values import measurements
from geomatch.steps.cluster import Cluster

KS = (5, 12, 40)
VARIABLES = 3


@dataclass(frozen=True)
class Kind:
    """`noise` is its standard deviation beside a smooth field's 1, and `waves` how often a field turns on the map."""

    method: str
    noise: float = 0.5
    waves: float = 3.0


KINDS = {
    "compact": Kind("compact"),
    "SCHC": Kind("schc"),
    "AZP": Kind("azp"),
    "k-means": Kind("kmeans"),
    "noisy k-means": Kind("kmeans", noise=1.0, waves=2.0),
}


def plane(shapes):
    """The centroids, centred and with a spread of 1."""
    xy = shapes.centroids - shapes.centroids.mean(axis=0)
    if shapes.geographic:
        xy[:, 0] *= np.cos(np.radians(shapes.centroids[:, 1].mean()))
    return xy / np.sqrt(np.square(xy).sum(axis=1).mean())


def field(xy, waves, rng):
    """A smooth random field, as a sum of waves."""
    values = np.cos(xy @ rng.normal(0, waves, (2, 30)) + rng.uniform(0, 2 * np.pi, 30)).sum(axis=1)
    return (values - values.mean()) / values.std()


def clusterings(document, kind, field_seed, noise_seed, ks=KS):
    """Codes from 0 for each of `ks`. Two that share `field_seed` are twins."""
    xy = plane(document.shapes())
    shared, own = np.random.default_rng([1, field_seed]), np.random.default_rng([2, noise_seed])
    if kind.method == "compact":
        centres = [xy[shared.choice(len(xy), k, replace=False)] + own.normal(0, 0.2 / k**0.5, (k, 2)) for k in ks]
        found = [KDTree(seeds).query(xy)[1] for seeds in centres]
    else:
        x = np.array([field(xy, kind.waves, shared) + own.normal(0, kind.noise, len(xy)) for _ in range(VARIABLES)])
        if kind.method == "kmeans":
            some = x.T[own.permutation(len(xy))[:3000]]
            found = [KMeans(k, n_init=1, random_state=noise_seed).fit(some).predict(x.T) for k in ks]
        else:
            found = regions(document, kind.method, x, ks, noise_seed)
    return np.array([np.unique(codes, return_inverse=True)[1] for codes in found], np.int16)


def regions(document, method, x, ks, seed):
    columns = {ColumnId(): Column(f"field{i}", measurements(values), missing=()) for i, values in enumerate(x)}
    document = document.having(columns=columns)
    step = Cluster.from_keywords(document, {"method": method, "variables": list(columns), "k": ks, "seed": seed})
    return [one.numbers for one in step.clusterings(document, SILENT)]
