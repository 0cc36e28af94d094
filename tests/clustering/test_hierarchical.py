import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from geomatch.clustering import hierarchical
from geomatch.clustering.problem import Problem
from geomatch.core.errors import Cancelled
from geomatch.core.progress import Progress

LINKAGES = ["ward", "single", "complete", "average"]


@pytest.mark.parametrize("how", LINKAGES)
@pytest.mark.parametrize(("n", "variables"), [(2, 1), (129, 1), (1100, 2), (700, 7)])
def test_every_cut_equals_scipys(how, n, variables):
    x = np.random.default_rng(n).lognormal(size=(n, variables))
    x = np.concatenate([x, x[: n // 3]])
    ks = [k for k in (2, 3, 12, 100, n) if k <= n]
    for k, found in zip(ks, hierarchical.solve(Problem(x, ks, linkage=how)), strict=True):
        assert adjusted_rand_score(found.codes, fcluster(linkage(x, how), k, "maxclust")) == 1


def test_with_ties_each_ward_merge_is_still_a_cheapest_one():
    x = np.random.default_rng(0).integers(0, 7, (200, 2)).astype(float)
    codes = np.arange(len(x))
    for a, b in hierarchical.tree(x, "ward", Progress()):
        names, own, sizes = np.unique(codes, return_inverse=True, return_counts=True)
        means = np.column_stack([np.bincount(own, column) / sizes for column in x.T])
        costs = np.square(means[:, None] - means).sum(axis=2) / (1 / sizes[:, None] + 1 / sizes)
        np.fill_diagonal(costs, np.inf)
        assert costs[own[a], own[b]] == pytest.approx(costs.min())
        codes[codes == names[own[a]]] = codes[b]


@pytest.mark.parametrize("how", LINKAGES)
def test_it_reports_progress_and_stops_when_cancelled(how):
    fractions = []
    progress = Progress(lambda fraction, _: (fractions.append(fraction), fraction > 0 and progress.stop.set()))
    x = np.random.default_rng(0).normal(size=(20_000, 30))
    with pytest.raises(Cancelled):
        hierarchical.tree(x, how, progress)
    assert 0 < fractions[-1] < 0.9
