"""Silhouettes from a sample: when they are used, and that their standard errors mean what they say."""

from functools import partial

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_samples

import geomatch
from geomatch.analysis import scoring
from geomatch.stats.partition import Partition
from geomatch.stats.sampling import Sample
from geomatch.stats.silhouette import generalised_silhouettes
from tests.support import grid_frame


@pytest.fixture(scope="module")
def blobs():
    """Fuzzy clusters, of which the last is so small that a simple sample would have few of its rows."""
    rng = np.random.default_rng(0)
    centres = np.array([[0, 0], [3, 0], [0, 4], [7, 7]])
    x = centres[np.repeat(range(4), [1800, 900, 300, 130])] + rng.normal(size=(3130, 2))
    u = 1 / cdist(x, centres, "sqeuclidean")
    u /= u.sum(axis=1, keepdims=True)
    return u, silhouette_samples(x, u.argmax(axis=1)), generalised_silhouettes(x, u)


def test_two_standard_errors_cover_each_exact_mean_19_times_in_20(blobs):
    u, sil, gsil = blobs
    codes = u.argmax(axis=1)
    margins = np.diff(np.sort(u)[:, -2:])[:, 0]
    exact = [sil.mean(), np.average(sil, weights=margins), gsil.mean()]
    exact += [sil[codes == code].mean() for code in range(4)]
    exact += [np.average(gsil, weights=memberships) for memberships in u.T]
    misses = []
    for seed in range(1000):
        sample = Sample.of(codes, 600, seed)
        rows = sample.rows
        estimates = [sample.overall(sil[rows]), sample.overall(sil[rows], margins[rows]), sample.overall(gsil[rows])]
        estimates += sample.by_cluster(sil[rows], Partition(codes[rows], 4))
        estimates += sample.by_cluster(gsil[rows], Partition(codes[rows], 4, u[rows]))
        means, errors = np.array(estimates).T
        misses.append(np.abs(means - exact) / errors)
    covered = np.mean(np.array(misses) < 2, axis=0)
    assert covered == pytest.approx(np.full(11, 0.95), abs=0.03)


def test_a_small_cluster_is_taken_whole_and_many_clusters_at_most_double_a_sample():
    codes = np.repeat([0, 2], [100_000, 7])
    assert np.count_nonzero(codes[Sample.of(codes, 400).rows] == 2) == 7
    assert 400 < len(Sample.of(np.arange(100_000) % 190, 400).rows) <= 800


@pytest.fixture
def large(monkeypatch):
    """A layer of 400 rows, where that is past the size for exact silhouettes."""
    monkeypatch.setattr(scoring, "MAX_EXACT_ROWS", 399)
    monkeypatch.setattr(scoring, "DEFAULT_SAMPLE", 30)
    return grid_frame(20)


def test_validate_estimates_past_the_size_with_errors_unless_all_rows_are_asked_for(large):
    validate = partial(geomatch.validate, indicator="CLa", variables="u,v", standardize="none")
    exact = validate(large, sample_rows="all")
    assert exact.rows["sil"].to_numpy() == pytest.approx(silhouette_samples(large[["u", "v"]], large["CLa"]))
    assert not exact.errors and "sil_se" not in exact.clusters
    assert not validate(large[:399]).errors
    assert not validate(large, where="u < 15").errors

    estimate = validate(large)
    assert estimate.rows["sil"].count() == 30
    assert set(estimate.errors) == {"sil", "esil", "gsil", "boundary_sil"}
    for key in ("sil", "gsil", "boundary_sil"):
        misses = (estimate.clusters[key] - exact.clusters[key]).abs()
        assert ((misses > 0) & (misses < 4 * estimate.clusters[f"{key}_se"])).all()
    assert "Sil, std. error" in estimate.tables["clusters"]


def test_a_sweep_and_a_report_estimate_as_validate_does(large, tmp_path):
    page = tmp_path / "a.html"
    for sample_rows in (None, "all"):
        sweep = geomatch.sweep(large, "hierarchical", "u,v", "2..3", sample_rows=sample_rows, notify=len)
        assert ("sil_se" in sweep) == (sample_rows is None)
        geomatch.report(large, page, "CLa", variables="u,v", sample_rows=sample_rows, overwrite=True)
        assert ("Sil, std. error" in page.read_text("utf-8")) == (sample_rows is None)
        assert "gSil, std. error" not in page.read_text("utf-8")
