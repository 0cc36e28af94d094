"""Principal components, mixtures, HDBSCAN and estimators, against scikit-learn called directly."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import DBSCAN, HDBSCAN, AgglomerativeClustering
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.mixture import GaussianMixture

import geomatch
from geomatch import GeomatchError
from tests.support import GEORGIA, snapshot


def z(frame):
    return ((frame - frame.mean()) / frame.std()).to_numpy()


@pytest.fixture(scope="module")
def blobs():
    rng = np.random.default_rng(0)
    groups = [
        rng.normal(centre, spread, (60, 2)) for centre, spread in (((0, 0), (2, 0.3)), ((0, 4), 0.5), ((7, 4), 0.7))
    ]
    return pd.DataFrame(np.vstack([*groups, [[30, -20], [-25, 30]]]), columns=["x", "y"])


@pytest.mark.parametrize("unit", [1, 1e-6])
def test_gmm_gives_scikit_learns_memberships_in_any_unit(blobs, unit):
    frame = blobs[:180]
    found = geomatch.cluster(frame * unit, "gmm", "x,y", 3, standardize="none")
    u = GaussianMixture(3, n_init=5, random_state=0).fit(frame).predict_proba(frame)
    assert adjusted_rand_score(found.CL, u.argmax(axis=1)) == 1
    assert np.sort(found[["CL_u1", "CL_u2", "CL_u3"]]) == pytest.approx(np.sort(u), abs=0.01)
    assert (found.iloc[:, 1:].to_numpy().argmax(axis=1) + 1 == found.CL).all()


def test_hdbscan_needs_no_k_and_leaves_noise_without_a_label(blobs):
    found = geomatch.cluster(blobs, "hdbscan", "x,y", min_cluster_size=10)
    expected = HDBSCAN(min_cluster_size=10, copy=True).fit_predict(z(blobs))
    assert found.CL.isna().tolist() == (expected < 0).tolist()
    assert adjusted_rand_score(found.CL.fillna(0), expected) == 1
    assert found.attrs["runs"][0]["unlabelled"] == (expected < 0).sum() >= 2
    with pytest.raises(GeomatchError, match="all rows are noise"):
        geomatch.cluster(blobs, "hdbscan", "x,y", min_cluster_size=150)


def test_an_estimator_is_given_the_rows_in_order_and_is_left_unfitted(grid):
    from scipy.sparse import csr_array

    graph = snapshot(grid).graph()
    model = AgglomerativeClustering(4, connectivity=csr_array((np.ones(graph.links), graph.indices, graph.indptr)))
    found = geomatch.cluster(grid, model, "pop")
    assert not hasattr(model, "labels_")
    assert adjusted_rand_score(found.CL, model.fit_predict(z(grid[["pop"]]))) == 1


def test_an_estimators_step_is_saved_and_marked_as_not_replayable(blobs, tmp_path):
    geomatch.open(blobs).cluster(DBSCAN(eps=0.3), "x,y").match("CL", "CL", 1).save(tmp_path / "a.gpkg")
    assert geomatch.history(tmp_path / "a.gpkg").replayable.tolist() == [True, False, False]
    assert (
        geomatch.validate(tmp_path / "a.gpkg", "CL").overall["n"] == (DBSCAN(eps=0.3).fit_predict(z(blobs)) >= 0).sum()
    )


@pytest.mark.parametrize("whiten", [False, True])
def test_components_equal_scikit_learns_and_the_fit_on_the_variables_is_given_too(whiten):
    document = geomatch.open(sample="georgia")
    x = z(document.frame[GEORGIA])
    pca = PCA(0.8, whiten=whiten).fit(x)
    found = geomatch.cluster(document, "hierarchical", GEORGIA, 4, components="80%", whiten=whiten)
    run = found.attrs["runs"][0]
    assert run["explained"] == pytest.approx(pca.explained_variance_ratio_)
    assert np.abs(pd.DataFrame(run["loadings"]).to_numpy()) == pytest.approx(np.abs(pca.components_))
    assert adjusted_rand_score(found.CL, AgglomerativeClustering(4).fit_predict(pca.transform(x))) == 1
    assert run["bss_tss_original"] == pytest.approx(
        geomatch.validate(document.frame.join(found), "CL", GEORGIA).overall["bss_tss"]
    )
    document.cluster("hierarchical", GEORGIA, 4, components="80%", whiten=whiten)
    assert geomatch.validate(document, "CL").overall["sil"] == pytest.approx(
        silhouette_score(pca.transform(x), found.CL)
    )


def test_a_component_without_variance_is_never_standardised(grid):
    with pytest.raises(GeomatchError, match="from 1 to 2 principal"):
        geomatch.cluster(grid.assign(w=grid.u + grid.v), "kmeans", "u,v,w", 2, components=3, whiten=True)


def test_runs_that_overlap_leave_the_warning_filters_as_they_were(grid, monkeypatch):
    before, inside, first_is_done = list(warnings.filters), [Event(), Event()], Event()
    fit = GaussianMixture.fit

    def waiting(self, x):
        second = len(x) < len(grid)
        inside[second].set()
        assert (first_is_done if second else inside[1]).wait(60)
        return fit(self, x)

    monkeypatch.setattr(GaussianMixture, "fit", waiting)
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(geomatch.cluster, grid, "gmm", ["u"], k=2)
        assert inside[0].wait(60)
        second = pool.submit(geomatch.cluster, grid[:20], "gmm", ["u"], k=2)
        first.result()
        first_is_done.set()
        second.result()
    assert warnings.filters == before
