"""One typology over time, nested types, and classifying, against scikit-learn."""

import json
import runpy
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.neighbors import NearestCentroid

import geomatch
from geomatch.core.errors import GeomatchError
from tests.support import command, grid_frame, snapshot

TIMES = [60, 70, 80]
OVER_TIME = {"variables": "a{t},b{t}", "times": TIMES}


@pytest.fixture
def places():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"side": np.repeat(["east", "west"], 45), "size": rng.uniform(1, 50, 90)})
    for growth, time in enumerate(TIMES, 1):
        kinds = rng.choice(3, 90, p=[0.5, 0.3, 0.2])
        frame[f"a{time}"] = growth * (10 + 4 * kinds + rng.normal(size=90))
        frame[f"b{time}"] = 100 * growth + 30 * (kinds == 1) + 9 * rng.normal(size=90)
    return frame


def z(x, like=None):
    like = x if like is None else like
    return (x - like.mean(axis=0)) / like.std(axis=0, ddof=1)


def at(frame, time):
    return frame[[f"a{time}", f"b{time}"]].to_numpy()


def stacked(frame, scale_over="each"):
    blocks = [at(frame, time) for time in TIMES]
    return np.vstack(list(map(z, blocks))) if scale_over == "each" else z(np.vstack(blocks))


def all_times(frame):
    return np.concatenate([frame[f"CL_{time}"].to_numpy(int) for time in TIMES])


def replayed(document, frame, monkeypatch):
    frame.to_csv("source.csv", index=False)
    document.script("again.py")
    monkeypatch.setattr(sys, "argv", ["again.py", "source.csv", "again.gpkg"])
    runpy.run_path("again.py")
    return geomatch.open("again.gpkg").frame


@pytest.mark.parametrize("scale_over", ["each", "all"])
@pytest.mark.parametrize(
    ("method", "oracle"),
    [("kmeans", KMeans(3, n_init=30, random_state=0)), ("hierarchical", AgglomerativeClustering(3))],
)
def test_times_are_clustered_as_one_stack(places, method, oracle, scale_over):
    made = geomatch.cluster(places, method, k=3, scale_over=scale_over, **OVER_TIME)
    assert list(made) == ["CL_60", "CL_70", "CL_80"]
    assert adjusted_rand_score(all_times(made), oracle.fit_predict(stacked(places, scale_over))) == 1
    assert made.attrs["runs"][0]["clusters"][0]["sizes"]["70"] == (made.CL_70 == 1).sum()


def test_one_sweep_scores_all_times_and_a_column_is_judged_in_the_scaling_of_its_run(places):
    settings = {"scale_over": "all", "components": 1, **OVER_TIME}
    document = geomatch.open(places).cluster(k=3, **settings)
    x = PCA(1).fit_transform(stacked(places, "all"))
    labels = all_times(document.frame)
    assert geomatch.sweep(places, k="2..3", **settings).sil[3] == pytest.approx(silhouette_score(x, labels))
    judged = geomatch.validate(document, "CL_70").overall
    assert np.ravel(judged["sil"])[0] == pytest.approx(silhouette_score(x[90:180], labels[90:180]))


def test_a_missing_value_costs_one_time_and_a_subset_is_scaled_on_its_own(places):
    places.loc[3, "a70"] = np.nan
    made = geomatch.cluster(places, "fcm", k=3, where="side == 'east'", **OVER_TIME)
    assert list(made.loc[3, ["CL_60", "CL_70", "CL_80"]].isna()) == [False, True, False]
    assert made[45:].isna().all(axis=None)
    pd.testing.assert_frame_equal(made[:45], geomatch.cluster(places[:45], "fcm", k=3, **OVER_TIME), check_dtype=False)


def test_a_typology_survives_renaming_saving_and_its_script(places, in_tmp, monkeypatch):
    document = geomatch.open(places).derive("c60", "log(a60)").derive("c70", "log(a70)").rename("c70", "later")
    document.cluster(variables=[["c60", "later"], "b{t}", "size"], times="60,70", k=3).rename("c60", "earlier")
    document.cluster(variables="a{t}", times="60,70", k=2, within="CL_{t}", name="G").save("types.gpkg")
    reopened = geomatch.open("types.gpkg")
    state = snapshot(reopened)
    first, second = state.find_all("CL_60,CL_70")
    assert state.column(first).legend == state.column(second).legend is not None
    assert list(geomatch.classify(reopened, indicator="CL_70")) == list(document.frame.CL_70)
    assert list(document.frame.G_70.str[0].astype(int)) == list(document.frame.CL_70)
    assert list(replayed(reopened, places, monkeypatch).G_70) == list(document.frame.G_70)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "skater", **OVER_TIME}, "can: kmeans, hierarchical, fcm, gmm, hdbscan"),
        ({"variables": "a{t}"}, "Give the times"),
        ({"variables": "a60", "times": "60,70"}, "No variable differs"),
        ({"variables": "a{t}", "times": "60"}, "at least two times"),
        ({"variables": "a{t}", "times": "60,60"}, "only once"),
        ({"variables": "a{t}", "times": "60,90"}, "no column “a90”"),
        ({"variables": [["a60"]], "times": "60,70"}, "a column for each"),
        ({"variables": "a{t}", "times": "60,70", "name": "a", "scale_over": "some"}, "each, all"),
        ({"method": "maxp", "floor": 5, "variables": "a60", "within": "side"}, "these methods can nest"),
    ],
)
def test_what_cannot_be_stacked_or_nested_is_refused(places, settings, message):
    with pytest.raises(GeomatchError, match=message):
        geomatch.cluster(places, k=3, **settings)


def test_nested_types_are_scaled_once_and_have_their_own_profiles(places):
    document = geomatch.open(places).cluster(variables="a60,b60", k=2, name="Top")
    frame = document.cluster("hierarchical", "a60,b60", 3, within="Top", name="Mid").frame
    for parent in (1, 2):
        rows = (frame.Top == parent).to_numpy(bool)
        assert set(frame.Mid[rows]) == {f"{parent}a", f"{parent}b", f"{parent}c"}
        oracle = AgglomerativeClustering(3).fit_predict(z(at(places, 60))[rows])
        assert adjusted_rand_score(frame.Mid[rows], oracle) == 1
    means = frame.groupby("Mid", observed=True).a60.mean()
    assert list(geomatch.profile(document, "Mid").means.a60) == pytest.approx(list(means))
    assert {"1a1", "1a2"} < set(geomatch.cluster(document, variables="a60", k=2, within="Mid").CL)
    swept = geomatch.sweep(document, "hierarchical", "a60,b60", "2..3", within="Top")
    assert swept.sil[3] == pytest.approx(silhouette_score(z(at(places, 60)), frame.Mid))


def test_a_small_parent_stays_whole_and_a_variable_may_be_constant_in_a_parent(places):
    places.loc[0, "side"] = "alone"
    places.loc[1, "side"] = None
    places.loc[45:, "b60"] = 7.0
    notes = []
    labels = geomatch.cluster(places, variables="a60,b60", k=2, within="side", notify=notes.append).CL
    assert set(labels.dropna()) == {"alone a", "east a", "east b", "west a", "west b"}
    assert pd.isna(labels[1])
    assert "too few different rows to divide: alone." in notes[-1]


def test_nested_regions_are_connected_inside_their_parents():
    frame = grid_frame()
    frame["half"] = np.arange(36) // 18 + 1
    frame["v"] = np.random.default_rng(0).normal(size=36)
    document = geomatch.open(frame).cluster("skater", "v", 2, within="half")
    assert list(document.frame.CL.str[0].astype(int)) == list(frame.half)
    assert np.ravel(geomatch.validate(document, "CL").overall["parts"])[0] == 4


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "kmeans", "standardize": "range"},
        {"method": "kmeans", "components": 2, "whiten": True},
        {"method": "fcm"},
        *({"method": "gmm", "covariance": shape} for shape in ("full", "tied", "diag", "spherical")),
    ],
)
def test_any_few_rows_get_their_own_labels_and_memberships_back(places, in_tmp, settings):
    document = geomatch.open(places).cluster(variables="a60,b60,size", k=4, **settings)
    document.save("fit.gpkg")
    for rows in (slice(0, 90), slice(7, 8), slice(20, 31)):
        classified = geomatch.open(places[rows]).classify(using="fit.gpkg").frame
        pd.testing.assert_frame_equal(classified, document.frame[rows], atol=1e-9)


def test_another_year_joins_the_nearest_centre_and_is_rescaled_only_on_request(places):
    document = geomatch.open(places).cluster("hierarchical", "a60,b60", 6)
    oracle = NearestCentroid().fit(z(at(places, 60)), document.frame.CL.to_numpy(int))
    notes = []
    labels = geomatch.classify(document, variables="a70,b70", notify=notes.append)
    assert list(labels) == list(oracle.predict(z(at(places, 70), at(places, 60))))
    recovered = (oracle.predict(z(at(places, 60))) == document.frame.CL).sum()
    assert notes == [f"Classified in this way, {recovered} of the 90 rows of CL get their own label."]
    document.classify("CL", "a70,b70", rescale=True, name="Later")
    assert list(document.frame.Later) == list(oracle.predict(z(at(places, 70))))
    state = snapshot(document)
    assert state.column(state.find("CL")).legend == state.column(state.find("Later")).legend is not None


def test_derived_variables_are_derived_again_only_row_by_row(places, in_tmp, monkeypatch):
    document = geomatch.open(places).subset("side == 'east'").derive("half", "size / 2").derive("ls", "log(half)")
    document.derive("place", "rank(size)").cluster(variables="ls,a60", k=3).cluster(variables="place", k=2, name="R")
    document.style("CL", names={1: "small"}).subset()
    x = np.column_stack([np.log(places["size"] / 2), places.a60])
    expected = NearestCentroid().fit(z(x[:45]), document.frame.CL[:45].to_numpy(int)).predict(z(x, x[:45]))
    assert list(geomatch.classify(document, indicator="CL")) == list(expected)
    other = geomatch.open(places[45:]).classify("CL", using=document)
    assert list(other.frame.CL) == list(expected[45:])
    assert snapshot(other).style(snapshot(other).find("CL")).names == {"1": "small"}
    assert list(replayed(other, places[45:], monkeypatch).CL) == list(expected[45:])
    for data in (document, places):
        with pytest.raises(GeomatchError, match=r"place = rank\(size\), which these rows lack"):
            geomatch.classify(data, document, "R")


def test_a_nested_clustering_classifies_inside_the_parents(places):
    document = geomatch.open(places).cluster(variables="a60,b60", k=2, name="Top")
    document.cluster("gmm", "a60,size", 2, within="Top", name="Mid")
    other = geomatch.open(places[:20]).classify("Top", using=document)
    with pytest.raises(GeomatchError, match="nested in Top"):
        other.classify("Mid", using=document)
    assert list(other.classify("Mid", using=document, within="Top").frame.Mid) == list(document.frame.Mid[:20])


def test_a_document_without_the_fit_is_fitted_again_and_refused_if_that_differs(places):
    document = geomatch.open(places).subset("side == 'east'").cluster(variables="a60,b60", k="3,4").subset()
    state = snapshot(document)
    history = list(state.state.history)
    entry = history[-2]
    runs = tuple(replace(run, rules=None, transforms=None) for run in entry.outcome.runs)
    history[-2] = replace(entry, outcome=replace(entry.outcome, runs=runs))
    older = state.having(history=tuple(history))
    assert list(geomatch.classify(places, older, "CL_k4")) == list(geomatch.classify(places, document, "CL_k4"))
    history[-2] = replace(history[-2], step=replace(entry.step, standardize="none"))
    with pytest.raises(GeomatchError, match="gives other labels"):
        geomatch.classify(places, state.having(history=tuple(history)), "CL_k4")


def test_what_cannot_classify_is_refused(places):
    document = geomatch.open(places).cluster("hdbscan", "a60,b60", name="H").cluster(variables="a60,b60", k=2)
    for settings, message in [
        ({"indicator": "H"}, "can: kmeans, hierarchical, fcm, gmm"),
        ({"indicator": "side"}, "no fitted model to classify with"),
        ({}, "Name one of H, CL"),
        ({"indicator": "CL", "variables": "a70"}, "takes 2 variables"),
        ({"indicator": "CL", "within": "side"}, "not nested"),
    ]:
        with pytest.raises(GeomatchError, match=message):
            geomatch.classify(document, **settings)
    with pytest.raises(GeomatchError, match="needs b60, which these rows lack"):
        geomatch.classify(places[["a60"]], document, "CL")


def test_the_commands(places, in_tmp, capsys):
    places.to_csv("all.csv", index=False)
    places[:9].to_csv("few.csv", index=False)
    command(
        [
            "cluster",
            "all.csv",
            "--times",
            "60,70,80",
            "--variables",
            "a{t},b{t}",
            "--scale-over",
            "all",
            "-k",
            "3",
            "-o",
            "types.gpkg",
        ]
    )
    assert "Size at 80" in capsys.readouterr().out
    command(
        [
            "classify",
            "few.csv",
            "--using",
            "types.gpkg",
            "--indicator",
            "CL_80",
            "--name",
            "T",
            "--json",
            "-o",
            "few.gpkg",
        ]
    )
    expected = geomatch.open("types.gpkg").frame.CL_80[:9]
    assert json.loads(capsys.readouterr().out)["counts"] == dict(expected.astype(str).value_counts())
    assert list(geomatch.open("few.gpkg").frame["T"]) == list(expected)
