import re

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

import geomatch
from geomatch import GeomatchError
from geomatch.clustering import fcm


@pytest.fixture(scope="module")
def two_groups():
    x = np.random.default_rng(0).normal(size=(300, 12)) + 2 * (np.arange(300) % 2)[:, None]
    return pd.DataFrame((x - x.mean(axis=0)) / x.std(axis=0, ddof=1)).add_prefix("x")


def least_gap(frame, found, m):
    weights = found.filter(like="_u").to_numpy(float) ** m
    return pdist(weights.T @ frame.to_numpy() / weights.sum(axis=0)[:, None]).min()


def test_the_fuzzifier_is_lowered_until_the_centres_lie_apart_and_is_recorded(two_groups):
    found = geomatch.cluster(two_groups, "fcm", list(two_groups), 6)
    m = found.attrs["runs"][0]["fuzzifier"]
    assert 1 < m < 2 and least_gap(two_groups, found, m) >= 0.1
    assert f"lowered from 2 to {m:g}" in found.attrs["runs"][0]["notes"][0]
    assert geomatch.cluster(two_groups, "fcm", list(two_groups), 6, fuzzifier=m).equals(found)
    assert geomatch.cluster(two_groups, "fcm", list(two_groups), 2).attrs["runs"][0]["fuzzifier"] == 2


@pytest.mark.parametrize("given", [2, 5])
def test_a_given_fuzzifier_that_collapses_is_refused_with_one_that_works(two_groups, given):
    with pytest.raises(GeomatchError, match="collapse into one") as refusal:
        geomatch.cluster(two_groups, "fcm", list(two_groups), 6, fuzzifier=given)
    m = float(re.search(r"of ([0-9.]+) keeps", str(refusal.value))[1])
    assert least_gap(two_groups, geomatch.cluster(two_groups, "fcm", list(two_groups), 6, fuzzifier=m), m) >= 0.1


def test_a_sweep_lowers_one_fuzzifier_for_all_k_and_marks_collapsed_runs(two_groups):
    lowered = geomatch.sweep(two_groups, "fcm", list(two_groups), "2..4")
    (m,) = lowered.index.unique("fuzzifier")
    assert m < 2 and not lowered.collapsed.any() and lowered.pc.notna().all()
    given = geomatch.sweep(two_groups, "fcm", list(two_groups), "2..4", fuzzifier=2)
    assert given.collapsed.tolist() == given.pc.isna().tolist() == [False, True, True]
    assert {best["k"] for best in given.attrs["best"]} <= {2}


def test_clusters_that_lie_close_only_beside_an_outlier_have_not_collapsed():
    frame = pd.DataFrame({"x": [*np.repeat([0, 1, 2], 30) + np.random.default_rng(0).normal(0, 0.05, 90), 1e4]})
    found = geomatch.cluster(frame, "fcm", "x", 4)
    assert found.CL.value_counts().tolist() == [30, 30, 30, 1] and found.attrs["runs"][0]["fuzzifier"] == 2


def test_stretched_steps_end_where_plain_ones_do_and_sooner(monkeypatch):
    x = np.random.default_rng(1).random((2000, 2))
    quick = fcm.descend(x, x[:7] + 0.01, 2.0, steps=60)
    monkeypatch.setattr(fcm, "_PLAIN_STEPS", 10**6)
    assert quick.converged and not fcm.descend(x, x[:7] + 0.01, 2.0, steps=60).converged
    assert quick.centres == pytest.approx(fcm.descend(x, x[:7] + 0.01, 2.0).centres, abs=1e-3)
