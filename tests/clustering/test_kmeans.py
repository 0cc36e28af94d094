"""k-means against scikit-learn, against every partition of a few rows, and against its own definition."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans

import geomatch
from geomatch.clustering import kmeans
from geomatch.clustering.cells import cells
from geomatch.clustering.kmeans_kernels import Rows, search
from geomatch.clustering.methods.kmeans import KMeans as Method
from geomatch.clustering.problem import Problem
from geomatch.clustering.run import _sorted
from geomatch.core.errors import Cancelled
from geomatch.core.progress import Progress
from tests.support import grid_frame

DATA = {
    "normal": lambda rng, n: rng.normal(size=(n, 4)),
    "skewed": lambda rng, n: np.exp(rng.normal(size=(n, 3))),
    "blobs": lambda rng, n: rng.normal(size=(15, 2))[rng.integers(15, size=n)] * 8 + rng.normal(size=(n, 2)),
    "counts": lambda rng, n: np.unique(rng.poisson(2, (n, 7)), axis=0).repeat(2, axis=0).astype(float),
}


def within(x, codes):
    return sum(np.square(x[codes == code] - x[codes == code].mean(axis=0)).sum() for code in np.unique(codes))


@pytest.mark.parametrize(("n", "k"), [(200, 3), (2000, 12)])
@pytest.mark.parametrize("data", DATA)
def test_it_fits_as_well_as_scikit_learn_and_rows_lie_at_their_nearest_mean(data, n, k):
    x = DATA[data](np.random.default_rng(n), n)
    solution = kmeans.solve(Problem(x, [k]))[0]
    assert within(x, solution.codes) <= KMeans(k, n_init=10, random_state=0).fit(x).inertia_ * (1 + 1e-9)
    assert np.array_equal(solution.rule.assign(x)[0], solution.codes)
    means = [x[solution.codes == code].mean(axis=0) for code in range(k)]
    assert np.array(solution.rule.centres) == pytest.approx(np.array(means), abs=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_a_few_rows_get_the_best_of_all_partitions(seed):
    x = np.random.default_rng(seed).normal(size=(7, 2))
    least = min(within(x, np.array([0, *codes])) for codes in product(range(3), repeat=6))
    assert within(x, kmeans.solve(Problem(x, [3], seed))[0].codes) == pytest.approx(least)


@pytest.mark.parametrize("k", [2, 29, 30])
def test_no_cluster_is_empty_among_copies_of_few_rows(k):
    frame = pd.DataFrame({"x": np.arange(3000) % 30 // 5, "y": np.arange(3000) % 5})
    assert geomatch.cluster(frame, "kmeans", "x,y", k).CL.nunique() == k


def test_a_centre_without_rows_is_given_some():
    x = np.arange(10.0)[:, None]
    start = np.array([[4.0], [100.0], [200.0]])
    squares, _, codes = search(Rows.of(x, np.ones(10)), start, np.zeros(1, np.int64), 0, 1e300, 0.0, np.zeros(2))
    assert sorted(np.bincount(codes)) == [3, 3, 4]
    assert squares == pytest.approx(9)


@pytest.mark.parametrize("far", [1e3, 1e30])
def test_a_lone_outlier_among_many_rows_is_found_and_blurs_no_other_cluster(far):
    x = np.random.default_rng(0).normal(size=(20_000, 2)) / 10
    x[:5000] += 2
    x[-1] = far
    assert sorted(np.bincount(kmeans.solve(Problem(x, [3]))[0].codes)) == [1, 5000, 14_999]


def test_the_result_depends_neither_on_the_threads_nor_on_the_other_ks(monkeypatch):
    x = np.random.default_rng(0).random((6000, 5))
    monkeypatch.setattr("geomatch.core.progress.thread_count", lambda: 1)
    alone = kmeans.solve(Problem(x, [20]))[0]
    monkeypatch.setattr("geomatch.core.progress.thread_count", lambda: 5)
    among_others = kmeans.solve(Problem(x, [3, 20]))[1]
    assert among_others.rule == alone.rule
    assert np.array_equal(among_others.codes, alone.codes)


def test_cells_keep_the_weight_and_the_mean_and_most_of_the_variance():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3000, 2))
    weights = rng.integers(1, 4, 3000).astype(float)
    means, masses = cells(x, weights, 200, np.zeros(2))
    assert len(means) == 200
    assert masses.sum() == weights.sum()
    assert masses @ means == pytest.approx(weights @ x)
    assert 0.97 < (masses @ means**2).sum() / (weights @ x**2).sum() < 1


@pytest.mark.parametrize("seed", range(10))
def test_rows_are_sorted_as_by_all_their_keys(seed):
    rng = np.random.default_rng(seed)
    keys = rng.choice([*range(2 + 3 * seed), np.nan], (3, 40))[:, rng.integers(40, size=100)]
    rows = rng.permutation(100)[: 10 * seed]
    assert np.array_equal(_sorted(rows, list(keys)), rows[np.lexsort(keys[:, rows])])


@pytest.fixture(scope="module")
def clustered():
    return geomatch.open(grid_frame(12)).cluster("kmeans", "u,v,pop", 4)


def test_reruns_in_pairs_score_as_reruns_in_turn_do(monkeypatch):
    def scores():
        return geomatch.robustness(geomatch.open(grid_frame(12)).cluster("kmeans", "u,v,pop", 4), "CL", runs=5).clusters

    in_pairs = scores()
    monkeypatch.setattr(Method, "runs_in_pairs", False)
    pd.testing.assert_frame_equal(scores(), in_pairs)


def test_cancel_stops_the_reruns_on_the_data_and_on_noise(clustered, monkeypatch):
    progress = Progress()
    solve = kmeans.solve
    begun = []

    def cancelled_at_the_fifth(problem):
        begun.append(problem)
        if len(begun) >= 5:
            progress.stop.set()
        return solve(problem)

    monkeypatch.setattr(kmeans, "solve", cancelled_at_the_fifth)
    with pytest.raises(Cancelled):
        geomatch.robustness(clustered, "CL", progress=progress)
    assert len(begun) <= 6
