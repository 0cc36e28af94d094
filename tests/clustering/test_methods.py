import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import geomatch
from geomatch import GeomatchError
from geomatch.clustering import fcm
from geomatch.clustering.registry import METHODS
from geomatch.core import progress
from tests.support import GEORGIA


@pytest.fixture(scope="module")
def georgia():
    return geomatch.read(sample="georgia")


def z_scores(frame):
    return ((frame[GEORGIA] - frame[GEORGIA].mean()) / frame[GEORGIA].std()).to_numpy()


def parameters(method):
    return {"floor": "TotPop90=5%"} if method == "maxp" else {"k": 6}


@pytest.mark.parametrize("how", ["ward", "single", "complete", "average"])
def test_hierarchical_equals_scipy(georgia, how):
    found = geomatch.cluster(georgia, "hierarchical", GEORGIA, "3,8", linkage=how)
    for k in (3, 8):
        assert adjusted_rand_score(found[f"CL_k{k}"], fcluster(linkage(z_scores(georgia), how), k, "maxclust")) == 1


def test_linkages_that_need_a_matrix_refuse_before_allocating():
    with pytest.raises(GeomatchError, match="Use ward or single"):
        geomatch.cluster(pd.DataFrame({"x": np.arange(40_000.0)}), "hierarchical", "x", 3, linkage="complete")


def test_kmeans_is_as_good_as_many_starts_and_seeds_agree(georgia):
    runs = [geomatch.cluster(georgia, "kmeans", GEORGIA, 5, seed=seed) for seed in range(3)]
    best = KMeans(5, n_init=200, random_state=0).fit(z_scores(georgia)).inertia_
    assert all(run.attrs["runs"][0]["wss"] <= 1.002 * best for run in runs)
    assert all(adjusted_rand_score(run.CL, runs[0].CL) > 0.8 for run in runs)


@pytest.mark.parametrize("m", [1.5, 2, 2.7, 3])
def test_fcm_equals_scikit_fuzzy_from_the_same_start(georgia, m):
    skfuzzy = pytest.importorskip("skfuzzy")
    x = z_scores(georgia)
    start = x[[0, 50, 100]] + 0.1
    centres, u = skfuzzy.cmeans(x.T, 3, m, 0, 25, init=fcm.memberships(x, start, m).T)[:2]
    ours = fcm.descend(x, start, m, 25).centres
    assert ours == pytest.approx(centres, abs=1e-6)
    assert fcm.memberships(x, ours, m) == pytest.approx(u.T, abs=1e-6)


def test_a_row_on_two_centres_is_shared_equally():
    assert fcm.memberships(np.array([[1.0]]), np.array([[1.0], [1.0], [4.0]]), 2).tolist() == [[0.5, 0.5, 0]]


def test_fcm_writes_memberships_that_match_its_indicator_and_notes_no_convergence(georgia, monkeypatch):
    found = geomatch.cluster(georgia, "fcm", GEORGIA, 3)
    assert list(found) == ["CL", "CL_u1", "CL_u2", "CL_u3"]
    assert (found.iloc[:, 1:].to_numpy().argmax(axis=1) + 1 == found.CL).all()
    assert found.iloc[:, 1:].sum(axis=1).to_numpy() == pytest.approx(1)
    assert not found.attrs["runs"][0]["notes"]
    monkeypatch.setattr(fcm, "_TOLERANCE", -1)
    assert "not converged" in geomatch.cluster(georgia, "fcm", GEORGIA, 2).attrs["runs"][0]["notes"][0]


@pytest.mark.parametrize("method", METHODS)
def test_the_result_does_not_depend_on_the_number_of_threads(georgia, method, monkeypatch):
    results = []
    for threads in (1, 5):
        monkeypatch.setattr(progress, "thread_count", lambda threads=threads: threads)
        results.append(geomatch.cluster(georgia, method, GEORGIA, **parameters(method)))
    assert results[0].equals(results[1])


@pytest.mark.parametrize(
    ("variables", "k", "message"),
    [
        ("x,flat", 2, "flat is constant"),
        ("x,word", 2, "word is not numeric"),
        ("x", 1, "k = 1"),
        ("x", 4, "different rows"),
        ("x", "9..2", "rising"),
    ],
)
def test_bad_variables_and_k_are_refused_by_name(variables, k, message):
    frame = pd.DataFrame({"x": [1, 2, 3, 3, 3], "flat": 7, "word": list("abcde")})
    with pytest.raises(GeomatchError, match=message):
        geomatch.cluster(frame, "kmeans", variables, k)


def test_one_run_makes_several_methods_and_never_takes_a_used_name(grid):
    assert list(geomatch.cluster(grid, "schc,kmeans", "u,v", "2..3")) == [
        "CL_schc_k2",
        "CL_schc_k3",
        "CL_kmeans_k2",
        "CL_kmeans_k3",
    ]
    assert list(geomatch.cluster(grid.assign(cl=1), "schc", "u,v", 2)) == ["CL_2"]
    with pytest.raises(GeomatchError, match="already a column CLa"):
        geomatch.cluster(grid, "schc", "u,v", 2, name="CLa")
