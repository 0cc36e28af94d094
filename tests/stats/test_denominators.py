"""Shares, standard errors and weights against plain definitions, on cases where a near miss gives another number."""

from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import sem
from sklearn.linear_model import LinearRegression
from sklearn.metrics import silhouette_samples

import geomatch
from geomatch.core.errors import GeomatchError
from geomatch.geometry.graph import Graph
from geomatch.stats.differences import stability
from geomatch.stats.fragmentation import fragmentation
from geomatch.stats.labels import Labels
from geomatch.stats.partition import Partition
from geomatch.stats.profiles import r_squared
from geomatch.stats.robustness import on_noise, survival
from geomatch.stats.validity import Scores, score_silhouettes
from tests.support import grid_frame, labels_of


def test_borders_and_rows_are_shares_of_the_runs_that_held_them():
    """Each run leaves some rows out, and splits the rest at a random place."""
    n = 8
    rng = np.random.default_rng(0)
    runs = []

    def rerun(x, seed, progress):
        cut = rng.choice([2.5, 3.5, 4.5])
        runs.append({int(row): int(row > cut) for row in x[:, 0]})
        return Labels((x[:, 0] > cut).astype(int), [1, 2])

    graph = Graph.from_pairs(n, range(n - 1), range(1, n))
    labels = Labels(np.arange(n) // 4, [1, 2])
    result = survival(np.arange(n, dtype=float)[:, None], labels, rerun, "distinct", graph, 40, rng)

    links = zip(*graph.pairs(), strict=True)
    apart = [np.mean([run[a] != run[b] for run in runs if a in run and b in run]) for a, b in links]
    assert result.apart == pytest.approx(apart)
    assert 0 < max(apart) < 1
    assert result.rows[[0, -1]].tolist() == [1, 1]
    assert 0 < sum(0 in run for run in runs) < len(runs)


def test_noise_has_the_means_and_covariance_of_the_data():
    x = np.array([[0.0, 10], [1, 30], [2, 20], [5, 60]])
    noise = []

    def rerun(values, seed, progress):
        noise.append(values)
        raise GeomatchError("No clusters.")

    rng = np.random.default_rng(0)
    for _ in range(200):
        on_noise(x, labels_of([1, 1, 2, 2]), rerun, "bootstrap", None, 8, rng)
    rows = np.reshape(noise, (200, 3, -1, 2))[:, :2].reshape(-1, 2)  # the third kind keeps the ranks' correlation
    assert rows.mean(axis=0) == pytest.approx(x.mean(axis=0), rel=0.05)
    assert np.cov(rows.T) == pytest.approx(np.cov(x.T, ddof=0), rel=0.06)


def test_the_error_of_a_sampled_boundary_silhouette_is_that_of_a_sample_of_the_border():
    """20 of 100 rows lie on the border, and 15 of those are scored."""
    frame = grid_frame(10)
    result = geomatch.validate(frame, "CLa", "u,v", standardize="none", sample_rows=15)
    on_border = np.isin(np.arange(100) % 10, [4, 5])
    scored = on_border & result.rows["boundary_sil"].notna()
    assert scored.sum() == 15
    values = silhouette_samples(frame[["u", "v"]], frame["CLa"])[scored]
    assert result.overall["boundary_sil"] == pytest.approx(values.mean())
    assert result.errors["boundary_sil"] == pytest.approx(sem(values) * np.sqrt(1 - 15 / 20))


def test_the_error_of_a_sampled_fuzzy_silhouette_is_that_of_a_ratio():
    """Cochran (1977), Sampling Techniques, section 2.11."""
    x = np.random.default_rng(0).normal(size=(60, 2))
    u = 1 / cdist(x, [[-1, 0], [1, 0], [0, 1]])
    u /= u.sum(axis=1, keepdims=True)
    scores = Scores()
    score_silhouettes(x, Partition(u.argmax(axis=1), 3, u), scores, sample=20)

    scored = np.isfinite(scores.rows["sil"])
    _, second, top = np.sort(u[scored]).T
    margins = top - second
    weighted = margins * silhouette_samples(x, u.argmax(axis=1))[scored]
    ratio = weighted.sum() / margins.sum()
    residual_variance = np.sum((weighted - ratio * margins) ** 2) / 19
    assert scores.overall["esil"] == pytest.approx(ratio)
    assert scores.errors["esil"] == pytest.approx(np.sqrt((1 - 20 / 60) * residual_variance / 20) / margins.mean())


def test_weighted_stability_is_the_mean_jaccard_index_of_weights():
    rng = np.random.default_rng(0)
    columns = rng.integers(1, 4, (3, 30))
    weights = rng.exponential(size=30)

    def jaccard(a, b, row):
        in_a, in_b = a == a[row], b == b[row]
        return weights[in_a & in_b].sum() / weights[in_a | in_b].sum()

    expected = [np.mean([jaccard(a, b, row) for a, b in combinations(columns, 2)]) for row in range(30)]
    assert stability([labels_of(column) for column in columns], weights=weights) == pytest.approx(expected)


def test_weighted_r_squared_is_that_of_a_weighted_regression_on_the_clusters():
    rng = np.random.default_rng(0)
    codes = rng.integers(3, size=40)
    values = codes + rng.normal(size=40)
    weights = rng.exponential(size=40)
    dummies = np.eye(3)[codes]
    expected = LinearRegression().fit(dummies, values, weights).score(dummies, values, weights)
    assert r_squared(values, codes, 3, weights) == pytest.approx(expected)


def test_the_diameter_ratio_is_steps_over_rows():
    path = Graph.from_pairs(7, range(6), range(1, 7))
    clusters = fragmentation(labels_of([1, 1, 1, 1, 1, 2, 2]), path).clusters
    assert clusters["diameter_ratio"] == pytest.approx([4 / 5, 1 / 2])
