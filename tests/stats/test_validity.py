import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from sklearn.metrics import silhouette_samples

import geomatch
from geomatch import GeomatchError
from geomatch.stats.silhouette import generalised_silhouettes, silhouettes
from tests.support import DATA

SEVEN = ["pc", "xb", "fhv", "pbm", "sil", "esil", "gsil"]
seeds = st.integers(0, 10_000)


def judge(x, u, **options):
    x, u = pd.DataFrame(x).add_prefix("x"), pd.DataFrame(u).add_prefix("u")
    return geomatch.validate(x.join(u), None, list(x), memberships=list(u), standardize="none", **options)


@pytest.mark.parametrize("case", json.loads((DATA / "fuzzy_cases.json").read_text()), ids=lambda case: case["name"])
def test_reference_cases(case):
    found, expected = judge(case["X"], case["U"], fuzzifier=case["m"]), case["expected"]
    assert found.overall[SEVEN].tolist() == pytest.approx([expected[key] for key in SEVEN], rel=1e-9)
    assert found.rows["sil"].tolist() == pytest.approx(expected["sil_points"])
    assert found.rows["gsil"].tolist() == pytest.approx(expected["gsil_points"])
    assert found.clusters["gsil"].tolist() == pytest.approx(expected["gsil_clusters"])


@given(seeds, st.sampled_from([7, 40, 700]))
def test_on_crisp_partitions_both_silhouettes_equal_scikit_learn(seed, n):
    rng = np.random.default_rng(seed)
    x, labels = rng.normal(size=(n, 3)).round(1), np.append([0, 1], rng.integers(0, 5, n - 2))
    expected = silhouette_samples(cdist(x, x), labels, metric="precomputed")
    assert silhouettes(x, labels) == pytest.approx(expected)
    assert generalised_silhouettes(x, np.eye(5)[labels]) == pytest.approx(expected)


@given(seeds)
def test_silhouettes_ignore_scale_and_order_and_pc_keeps_its_range(seed):
    rng = np.random.default_rng(seed)
    x, u, rows = rng.normal(size=(30, 2)), rng.dirichlet(np.ones(4), 30), rng.permutation(30)
    before, after = judge(x, u), judge(1e3 * x[rows], u[rows][:, rng.permutation(4)])
    assert after.rows.to_numpy() == pytest.approx(before.rows.to_numpy()[rows])
    assert after.overall["esil"] == pytest.approx(before.overall["esil"])
    assert 1 / 4 <= before.overall["pc"] <= 1


def test_the_tiniest_membership_admits_its_cluster():
    x = load_iris().data
    labels = KMeans(3, n_init=10, random_state=0).fit_predict(x)
    assert judge(x, np.eye(3)[labels]).overall["gsil"] == pytest.approx(0.553, abs=5e-4)
    assert judge(x, np.eye(3)[labels] + 1e-300).overall["gsil"] == pytest.approx(0.531, abs=5e-4)


def test_precomputed_distances_stand_in_for_variables():
    rng = np.random.default_rng(0)
    x, u = rng.normal(size=(600, 2)), rng.dirichlet(np.ones(3), 600)
    frame = pd.DataFrame(u, columns=list("abc"))
    assert geomatch.validate(frame, memberships="a,b,c", distances=cdist(x, x)).rows.to_numpy() == pytest.approx(
        judge(x, u).rows.to_numpy()
    )
    with pytest.raises(GeomatchError, match="600 by 600"):
        geomatch.validate(frame, memberships="a,b,c", distances=x)


def test_a_sample_scores_its_rows_against_all_and_reports_its_error():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1500, 2))
    u = np.column_stack([p := 1 / (1 + np.exp(3 * x[:, 0])), 1 - p])
    exact, estimate = judge(x, u), judge(x, u, sample_rows=200)
    sampled = estimate.rows.dropna()
    assert len(sampled) == 200
    assert sampled.to_numpy() == pytest.approx(exact.rows.loc[sampled.index].to_numpy())
    assert estimate.errors["sil"] == pytest.approx(sampled["sil"].sem() * np.sqrt(1 - 200 / 1500))
    assert all(abs(estimate.overall[key] - exact.overall[key]) < 3 * error for key, error in estimate.errors.items())
    assert not exact.errors


def test_what_is_undefined_has_a_reason():
    one = geomatch.validate(pd.DataFrame({"CL": 1, "x": [1.0, 2, 3]}), "CL", "x")
    assert {"xb", "pbm", "sil", "esil", "gsil"} <= one.undefined.keys()
    assert one.overall[list(one.undefined)].isna().all()
    assert judge([[-1.0], [1], [-2], [2]], [[1, 0], [1, 0], [0, 1], [0, 1]]).undefined == {"xb": "two centres coincide"}


def test_rounded_memberships_are_rescaled_and_others_refused():
    x = [[0.0], [1], [5]]
    assert judge(x, [[0.33, 0.33, 0.33]] * 3).overall["pc"] == pytest.approx(1 / 3)
    with pytest.raises(GeomatchError, match="Row 2 does not sum to 1"):
        judge(x, [[1, 0], [0.5, 0.48], [-0.1, 1.1]])
    with pytest.raises(GeomatchError, match="Row 3 has a negative"):
        judge(x, [[1, 0], [0.5, 0.5], [-0.1, 1.1]])
