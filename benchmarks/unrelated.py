"""Clusterings of one map that have nothing to do with each other, and twins made from one noisy field."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree
from scipy.spatial import KDTree
from sklearn.cluster import KMeans

from geomatch.core.progress import SILENT
from geomatch.core.records import ColumnId
from geomatch.document.columns import Column
from geomatch.document.values import measurements
from geomatch.steps.cluster import Cluster

VARIABLES = 3
TOLERANCE = 0.1


@dataclass(frozen=True)
class Kind:
    """A `method` on some `data`: smooth fields, gradients in any direction, or Poisson rates of one constant risk.

    `noise` is its standard deviation beside a field's 1, `waves` how often a field turns on the map, and `stretch` how
    many times longer than wide its features are. `cases` is what a row of the median population expects.
    """

    method: str
    data: str = "fields"
    ks: tuple[int, ...] = (5, 12, 40)
    noise: float = 0.5
    waves: float = 3.0
    stretch: float = 1.0
    cases: float = 3.0
    is_balanced: bool = False


ORDINARY = {
    "compact": Kind("compact"),
    "SCHC": Kind("schc"),
    "AZP": Kind("azp"),
    "k-means": Kind("kmeans"),
    "noisy k-means": Kind("kmeans", noise=1.0, waves=2.0),
    "SKATER": Kind("skater", ks=(5,)),
    "REDCAP": Kind("redcap", ks=(5,)),
}
DIRECTED = {
    "REDCAP, 8 to 1": Kind("redcap", ks=(5, 12), noise=0.3, stretch=8),
    "REDCAP, 3 to 1": Kind("redcap", ks=(5, 12), noise=0.3, stretch=3),
    "quantiles of gradients": Kind("quantiles", "gradients", (5,), noise=0.3),
    "quantiles of stripes": Kind("quantiles", ks=(5,), noise=0.3, stretch=8),
}
RATES = {
    "quantiles of rates": Kind("quantiles", "rates", (5,)),
    "quantiles of common rates": Kind("quantiles", "rates", (5,), cases=30),
    "k-means of rates": Kind("kmeans", "rates", (4, 8)),
}
BALANCED = {"plans": Kind("plans", ks=(4, 8), is_balanced=True), "balanced AZP": Kind("azp", ks=(4,), is_balanced=True)}
KINDS = ORDINARY | DIRECTED | RATES | BALANCED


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


def towns(xy, rng):
    """A population that gathers in a few towns."""
    centres = xy[rng.choice(len(xy), 6, replace=False)]
    near = np.exp(-np.square(xy[:, None] - centres).sum(axis=2) / 0.03).sum(axis=1)
    return np.ceil(1000 * (1 + 20 * near) * rng.lognormal(0, 0.6, len(xy)))


def variable(kind, xy, population, angle, shared, private, is_related=False):
    """One variable. Stretched fields all lie at the same `angle`. Only related rates have a risk that varies."""
    if kind.data == "rates":
        risk = np.exp(0.5 * field(xy, kind.waves, shared)) if is_related else 1
        expected = kind.cases * population / np.median(population)
        return private.poisson(expected * risk) / expected
    if kind.data == "gradients":
        values = xy @ shared.normal(size=2)
        return values / values.std() + private.normal(0, kind.noise, len(xy))
    if kind.stretch > 1:
        turned = xy @ np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        xy = turned * [1 / kind.stretch, 1]
    return field(xy, kind.waves, shared) + private.normal(0, kind.noise, len(xy))


def clusterings(document, kind, population, angle, field_seed, noise_seed, is_related=False):
    """Codes from 0 for each of the kind's `ks`. Two that share `field_seed` are twins."""
    xy = plane(document.shapes())
    shared, private = np.random.default_rng([1, field_seed]), np.random.default_rng([2, noise_seed])
    x = np.array([variable(kind, xy, population, angle, shared, private, is_related) for _ in range(VARIABLES)])
    if kind.method == "compact":
        centres = [xy[shared.choice(len(xy), k, False)] + private.normal(0, 0.2 / k**0.5, (k, 2)) for k in kind.ks]
        labels = [KDTree(seeds).query(xy)[1] for seeds in centres]
    elif kind.method == "quantiles":
        labels = [np.searchsorted(np.quantile(x[0], np.arange(1, k) / k), x[0]) for k in kind.ks]
    elif kind.method == "kmeans":
        some = x.T[private.permutation(len(xy))[:3000]]
        labels = [KMeans(k, n_init=1, random_state=noise_seed).fit(some).predict(x.T) for k in kind.ks]
    elif kind.method == "plans":
        labels = [plan(document.graph(), population, k, private) for k in kind.ks]
    else:
        labels = regions(document, kind, x, population, noise_seed)
    return np.array([np.unique(codes, return_inverse=True)[1] for codes in labels], np.int16)


def regions(document, kind, x, population, seed):
    columns = {ColumnId(): Column(f"field{i}", measurements(values), missing=()) for i, values in enumerate(x)}
    keywords = {"method": kind.method, "variables": list(columns), "k": kind.ks, "seed": seed}
    if kind.is_balanced:
        columns[ColumnId()] = Column("people", measurements(population), missing=())
        keywords["balance"] = f"people={TOLERANCE:.0%}"
    document = document.having(columns=columns)
    return [
        clustering.numbers for clustering in Cluster.from_keywords(document, keywords).clusterings(document, SILENT)
    ]


def plan(graph, population, k, rng):
    """Districts of about equal population, each cut off a random spanning tree of the rows that are left."""
    a, b = graph.pairs()
    codes = np.zeros(len(population), int)
    for district in range(1, k):
        left = codes == 0
        target = population[left].sum() / (k - district + 1)
        links = left[a] & left[b] & (a < b)
        branches = []
        while len(branches) < 20 and not any(miss < TOLERANCE / 2 for miss, _ in branches):
            lengths = csr_array((1 + rng.random(links.sum()), (a[links], b[links])), shape=(len(left),) * 2)
            branches.append(
                _best_branch(minimum_spanning_tree(lengths), rng.choice(np.flatnonzero(left)), population, target)
            )
        codes[min(branches, key=lambda branch: branch[0])[1]] = district
    return codes


def _best_branch(tree, root, population, target):
    """By what share the branch that comes closest misses the target, and its rows."""
    order, parents = breadth_first_order(tree, root, directed=False)
    held = population.astype(float)
    for row in order[:0:-1]:
        held[parents[row]] += held[row]
    top = order[np.argmin(np.abs(held[order] - target))]
    inside = np.arange(len(population)) == top
    for row in order[1:]:
        inside[row] |= inside[parents[row]]
    return abs(held[top] / target - 1), inside
