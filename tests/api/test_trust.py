import json
import runpy
import sys

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest

import geomatch
from geomatch import GeomatchError
from geomatch.api.loading import load
from geomatch.cli.main import main
from geomatch.maps.base import theme
from tests.support import cells, grid_frame, squares

FIGURES = ["ari_chance", "ari_low", "ari_high", "ari_p", "nid_chance", "nid_p"]


def planted(side=10, seed=0):
    """Four quadrants, which differ in u and v by far more than their noise. w and z are noise."""
    rng, (y, x) = np.random.default_rng(seed), np.divmod(np.arange(side * side), side)
    u, v, w, z = rng.normal(size=(4, side * side))
    columns = {"x": x, "y": y, "u": u + 12 * (2 * x >= side), "v": v + 12 * (2 * y >= side), "w": w, "z": z}
    return gpd.GeoDataFrame(columns, geometry=squares(side, side), crs=32632)


def printed(capsys, *arguments):
    with pytest.raises(SystemExit, match="0"):
        main([*arguments, "--json"])
    return json.loads(capsys.readouterr().out)


def test_the_command_gives_square_matrices_that_python_gives_too(in_tmp, capsys):
    grid_frame(8).to_file("a.gpkg")
    found = printed(capsys, "compare", "a.gpkg", "--chance", "--draws", "39", "--indices", "ari,nid,ami")
    assert {index: list(figures) for index, figures in found["chance"].items()} == {
        index: ["mean", "low", "high", "p"] for index in ("ari", "nid")
    }
    mean = np.array(found["chance"]["ari"]["mean"], float)
    np.testing.assert_array_equal(mean, mean.T)
    np.testing.assert_array_equal(mean, geomatch.compare("a.gpkg", draws=39)["ari_chance"])
    assert np.abs(mean[0, 1:]).max() < 0.05  # bands that cross, and noise
    alone = geomatch.compare("a.gpkg", "CLc,CLb", draws=39)
    assert alone["ari_chance"].loc["CLb", "CLc"] == pytest.approx(mean[1, 2])
    with pytest.raises(GeomatchError, match="from 19 to 9,999"):
        geomatch.compare("a.gpkg", draws=5)


def test_a_table_says_that_it_shuffles():
    notes = []
    found = geomatch.compare(pd.DataFrame(grid_frame(8).drop(columns="geometry")), chance=True, notify=notes.append)
    assert abs(found["ari_chance"].loc["CLa", "CLb"]) < 0.01
    assert any("shuffled labels" in note for note in notes)


def test_a_subset_has_the_chance_level_of_its_rows_alone_unless_the_labels_chose_it():
    frame = grid_frame(8)
    inside = geomatch.compare(frame, where="v < 5", weight_by="pop", draws=39)
    alone = geomatch.compare(frame[frame["v"] < 5], weight_by="pop", draws=39)
    np.testing.assert_allclose(inside[FIGURES], alone[FIGURES])
    for options in {"where": "CLa == CLb"}, {"derive": "same=CLa == CLb", "where": "same == 1"}:
        found = geomatch.compare(frame, "CLa,CLb,CLc", chance=True, **options)
        assert found[FIGURES].isna().all(axis=None)
        assert "chosen from the labels" in found.attrs["chance_notes"][0]
    found = geomatch.compare(frame, "CLa,CLb,CLc", where="CLc != 1 and v < 5", draws=39)["ari_p"]
    assert found.notna().to_numpy().tolist() == [[False, True, False], [True, False, False], [False] * 3]


@pytest.mark.parametrize(
    "settings", [{"method": "hierarchical", "k": 4}, {"method": "schc", "k": 4}, {"method": "hdbscan"}]
)
def test_planted_clusters_survive_and_noise_is_no_finding(settings):
    document = geomatch.open(planted()).cluster(variables=["u", "v"], name="real", **settings)
    found = geomatch.robustness(document, "real", 16)
    assert found.clusters["size"].tolist() == [25] * 4
    assert found.clusters["jaccard"].min() >= 0.85
    assert found.beyond_noise
    assert found.rows.mean() > 0.9
    noise = geomatch.robustness(document.cluster(variables=["w", "z"], name="noise", **settings), "noise", 16)
    assert not noise.beyond_noise
    assert "stable" not in noise.clusters["reading"].tolist()


def test_robustness_is_the_same_in_any_row_order():
    frame = planted().assign(u=lambda frame: frame["u"] / 6 + frame["w"])
    first, second = (
        geomatch.robustness(geomatch.open(rows).cluster("skater", ["u", "z"], 3), runs=6)
        for rows in (frame, frame.sample(frac=1, random_state=0))
    )
    assert (first.ari, first.noise) == pytest.approx((second.ari, second.noise))
    pd.testing.assert_series_equal(first.rows, second.rows.sort_index(), check_index_type=False)


def test_a_clustering_is_rerun_on_its_own_rows_weights_and_k_whatever_came_later():
    frame = planted()
    alone = geomatch.open(frame[frame["x"] < 7], weights="rook").cluster("schc", ["u", "w"], 3, name="CL")
    document = geomatch.open(frame, weights="rook").subset("x < 7").cluster("schc", ["u", "w"], "2..3", name="CL")
    document.subset("y < 3").use_weights("knn:8").rename("CL_k3", "three")
    expected, found = geomatch.robustness(alone, "CL", 6), geomatch.robustness(document, "three", 6, where="x < 7")
    pd.testing.assert_frame_equal(found.clusters, expected.clusters)
    assert found.rows.dropna().tolist() == expected.rows.tolist()
    with pytest.raises(GeomatchError, match="rows that it was made on"):
        geomatch.robustness(document, "three", where="x < 5")


def test_what_cannot_be_rerun_says_why():
    with pytest.raises(GeomatchError, match="no settings to rerun"):
        geomatch.robustness(grid_frame(), "CLa")
    document = geomatch.open(planted(), derive="d=u+v").cluster("hierarchical", ["d"], 2)
    with pytest.raises(GeomatchError, match="from 2 to 1,000"):
        geomatch.robustness(document, runs=0)
    with pytest.raises(GeomatchError, match="d, which has been deleted"):
        geomatch.robustness(document.delete("d"))


def test_scores_and_lasting_borders_are_saved_and_replayed(in_tmp, capsys, monkeypatch):
    planted().to_file("a.gpkg")
    geomatch.cluster("a.gpkg", "schc", ["u", "v"], 4, output="b.gpkg")
    found = printed(capsys, "robustness", "b.gpkg", "--indicator", "CL", "--runs", "6", "-o", "c.gpkg")
    assert [(one["label"], one["size"]) for one in found["clusters"]] == [(label, 25) for label in (1, 2, 3, 4)]
    assert found["ari"] > 0.8 > found["noise"]

    for where in None, "y >= 2":
        document = load("c.gpkg", where=where).document
        lasting = theme(document, document.state.maps[-1]).lasting
        across, inside, outside = lasting.between(np.array([24, 21, 4]), np.array([25, 22, 5]))
        assert across > 0.6 and inside == 0 and (outside > 0) == (where is None)

    geomatch.open("c.gpkg").script("again.py")
    monkeypatch.setattr(sys, "argv", ["again.py", "a.gpkg", "d.gpkg"])
    runpy.run_path("again.py", run_name="__main__")
    pd.testing.assert_series_equal(geomatch.read("d.gpkg")["CL_ROBUST"], geomatch.read("c.gpkg")["CL_ROBUST"])


def test_a_sweep_names_a_best_k_only_beyond_noise():
    real, noise = (geomatch.sweep(planted(), "hierarchical", pair, "3..5", robustness=8) for pair in ("u,v", "w,z"))
    assert [best["k"] for best in real.attrs["best"] if best["index"] == "robustness"] == [4]
    assert not [best for best in noise.attrs["best"] if best["index"] == "robustness"]


def test_the_boundary_silhouette_is_a_mean_over_the_border_rows():
    frame = planted().assign(CL=lambda frame: 1 + (frame["x"] >= 6))
    found = geomatch.validate(frame, "CL", ["u"])
    on_border = frame["x"].isin([5, 6])
    assert found.overall["border_share"] == 0.2
    assert found.overall["boundary_sil"] == pytest.approx(found.rows["boundary_sil"][on_border].mean())
    assert (found.rows["boundary_sil"][~on_border] == 0).all()
    assert (found.rows["boundary_sil"] < 0).tolist() == (frame["x"] == 5).tolist()


def test_an_overlay_has_the_chance_level_of_its_ground():
    zones = gpd.GeoDataFrame({"CLa": range(12)}, geometry=cells(12), crs=32632)
    shifted = zones.rename(columns={"CLa": "CLb"}).set_geometry(zones.translate(8, 8))
    pieces = geomatch.overlay(zones, shifted)
    found = geomatch.compare(pieces, "CLa,CLb", draws=19)
    assert found["ari"].iloc[0, 1] > 0.85
    assert 0.3 < found["ari_chance"].iloc[0, 1] < 0.45
    assert "lattice" in found.attrs["chance_notes"][0]
    assert geomatch.compare(pieces, "CLa,CLb", weight_by="none", chance=True)["ari_p"].isna().all(axis=None)
