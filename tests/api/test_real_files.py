"""Files and objects as people have them, through the verbs and the command line."""

import json
import subprocess
import sys

import geopandas as gpd
import libpysal
import numpy as np
import pandas as pd
import pytest
import shapely
from sklearn.metrics import adjusted_rand_score

import geomatch
from geomatch import GeomatchError
from geomatch.cli.main import main
from geomatch.core.errors import NeedsChoice, for_shell, for_window
from tests.support import sql


@pytest.fixture
def coded(grid):
    """The left half is poor and the right half rich, and three rows have a code."""
    grid["income"] = np.where(grid.CLa == 1, 30_000, 60_000) + np.arange(36)
    grid.loc[[0, 5, 9], "income"] = -666_666_666
    return grid


def run(capsys, *arguments):
    with pytest.raises(SystemExit, match="0"):
        main([*map(str, arguments), "--json"])
    return json.loads(capsys.readouterr().out)


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit):
        main(list(map(str, arguments)))
    return capsys.readouterr().err


@pytest.mark.parametrize(
    "use",
    [
        lambda data: geomatch.cluster(data, "kmeans", ["income"], k=2),
        lambda data: geomatch.validate(data, "CLa", ["income"]),
        lambda data: geomatch.compare(data, weight_by="income"),
        lambda data: geomatch.read(data, derive="half=income / 2"),
        lambda data: geomatch.compare(data, where="income < 40000"),
        lambda data: geomatch.cluster(data.astype({"income": str}), "kmeans", ["income"], k=2),
    ],
)
def test_any_numeric_use_of_a_suspected_code_waits(coded, use):
    with pytest.raises(NeedsChoice, match="income holds -666666666 in 3 rows"):
        use(coded)


@pytest.mark.parametrize("missing", [-666666666, "-666666666", "income=-666666666", {"income": [-666666666, -1]}])
def test_a_code_that_is_named_is_missing(coded, missing):
    labels = geomatch.cluster(coded, "kmeans", ["income"], k=2, missing=missing).CL
    assert labels.index[labels.isna()].tolist() == [0, 5, 9]
    assert adjusted_rand_score(labels.dropna(), coded.CLa[labels.notna()]) == 1


def test_each_code_needs_an_answer_and_none_vouches_for_the_rest(coded):
    coded.loc[1, "income"] = 999_999
    with pytest.raises(NeedsChoice, match="holds 999999 in 1 row"):
        geomatch.read(coded, derive="a=income", missing=-666666666)
    found = geomatch.read(coded, derive="a=income", missing=[-666666666, "none"]).a
    assert (found.isna().sum(), found[1]) == (3, 999_999)
    assert geomatch.read(coded, derive="a=income", missing="none").a[0] == -666_666_666


def test_a_subset_without_the_coded_rows_does_not_wait(coded):
    assert geomatch.cluster(coded, "kmeans", ["income"], k=2, where="CLb > 1").CL.count() == 24


def test_a_code_among_labels_is_no_cluster(grid):
    grid["CLb"] = grid.CLa.mask(grid.index < 6, -999)
    found = geomatch.compare(grid, ["CLa", "CLb"], missing=-999)
    assert (found["ari"].loc["CLa", "CLb"], found["n"].loc["CLa", "CLb"]) == (1, 30)


def test_a_code_is_kept_by_the_document_and_its_script_and_the_values_are_not_changed(coded, tmp_path, capsys):
    coded.to_file(source := tmp_path / "a.geojson")
    command = ["cluster", source, "--method", "kmeans", "--variables", "income", "-k", 2, "-o", tmp_path / "b.gpkg"]
    assert "--missing income=-666666666" in refusal(capsys, *command)
    run(capsys, *command, "--missing", -666666666)
    assert geomatch.read(tmp_path / "b.gpkg").income.tolist() == coded.income.tolist()
    assert geomatch.cluster(tmp_path / "b.gpkg", "kmeans", ["income"], k=3, name="again").again.count() == 33
    geomatch.open(tmp_path / "b.gpkg").script(tmp_path / "s.py")
    subprocess.run([sys.executable, tmp_path / "s.py", source, tmp_path / "c.gpkg"], check=True)
    assert geomatch.read(tmp_path / "c.gpkg").CL.equals(geomatch.read(tmp_path / "b.gpkg").CL)


def test_numbers_stored_as_text_are_a_variable_and_are_saved_as_text(grid, tmp_path):
    grid["age"] = ["NA", *(f"{20.5 + 40 * half}" for half in grid.CLa[1:])]
    labels = geomatch.cluster(grid, "kmeans", ["age"], k=2, output=tmp_path / "a.gpkg").CL
    assert pd.isna(labels[0]) and adjusted_rand_score(labels[1:], grid.CLa[1:]) == 1
    assert geomatch.read(tmp_path / "a.gpkg").age.tolist() == grid.age.tolist()


def test_points_and_their_crs_come_from_a_table(tmp_path, capsys):
    (tmp_path / "t.txt").write_text("made in R\nE N CL1\n0 0 1\n10 0 1\n500 0 2\n510 0 2\n")
    reading = ["--header", 2, "--separator", "space", "--weights", "knn:1"]
    assert "--points" in refusal(capsys, "weights", tmp_path / "t.txt", *reading)
    assert run(capsys, "weights", tmp_path / "t.txt", *reading, "--points", "E,N", "--crs", 27700)["components"] == 2
    frame = geomatch.read(pd.DataFrame({"E": [1], "N": [2]}), points=("E", "N"), crs=27700)
    assert (frame.geometry[0].wkt, frame.crs.to_epsg()) == ("POINT (1 2)", 27700)


def test_a_named_crs_is_kept_by_the_document_until_the_file_names_another(grid, tmp_path):
    grid.to_file(path := tmp_path / "a.gpkg")
    geomatch.match(path, "CLa", "CLb", 1, crs="EPSG:2263", output=path)
    assert (geomatch.read(path).crs.to_epsg(), gpd.read_file(path, layer="a").crs.to_epsg()) == (2263, 32632)
    geomatch.match(path, "CLa", "CLb", 2, output=path)
    assert geomatch.read(path).crs.to_epsg() == 2263
    for table in ("gpkg_contents", "gpkg_geometry_columns"):
        sql(path, f"UPDATE {table} SET srs_id = 4326 WHERE table_name = 'a'")
    assert geomatch.read(path).crs.to_epsg() == 4326


def test_a_joined_table_has_its_own_reading_and_its_messages_say_so(grid, tmp_path, capsys):
    grid.to_file(tmp_path / "a.gpkg")
    grid.CLc.to_csv(tmp_path / "t.csv", header=False, index=False)
    command = ["compare", tmp_path / "a.gpkg", "--join", tmp_path / "t.csv", "--by-row-order"]
    assert "--join-header 1" in refusal(capsys, *command)
    assert run(capsys, *command, "--join-header", 0, "--indicators", "CLc,column_1")["ari"][0][1] == 1


def test_state_codes_that_come_along_in_a_join_are_not_compared(grid):
    table = grid[["code"]].assign(STATEFP=grid.CLa, result=grid.CLc)
    assert geomatch.open(grid, join=table, on="code").indicators == ["CLa", "CLb", "CLc", "result"]


def pairs(frame):
    return set(zip(frame.focal, frame.neighbour, strict=True))


def test_a_file_from_libpysal_is_tied_to_the_right_column(grid, tmp_path, capsys):
    grid["POLY_ID"] = np.random.default_rng(0).permutation(36) + 1
    weights = libpysal.weights.Queen.from_dataframe(grid, ids="POLY_ID")
    weights.to_file(str(tmp_path / "w.gal"))
    notes = []
    found = geomatch.neighbours(grid, weights=tmp_path / "w.gal", notify=notes.append)
    assert pairs(found) == pairs(geomatch.neighbours(grid)) and "read as the layer's POLY_ID" in notes[0]
    grid.drop(columns="geometry").to_csv(tmp_path / "t.csv", index=False)
    command = ["weights", tmp_path / "t.csv", "--weights", tmp_path / "w.gal"]
    assert "Choose one with --weights-key." in refusal(capsys, *command)
    assert run(capsys, *command, "--weights-key", "POLY_ID")["links"] == 220


@pytest.mark.parametrize(
    "make",
    [
        lambda frame: libpysal.weights.Rook.from_dataframe(frame, use_index=True),
        lambda frame: libpysal.weights.Rook.from_dataframe(frame, use_index=False),
        lambda frame: libpysal.weights.Rook.from_dataframe(frame, ids="name"),
        lambda frame: libpysal.graph.Graph.build_contiguity(frame, rook=True),
        lambda frame: geomatch.neighbours(frame, weights="rook"),
    ],
)
@pytest.mark.parametrize("index", [None, "code"])
def test_weights_from_python_are_aligned_with_the_rows(grid, make, index):
    grid.loc[0, "geometry"] = shapely.box(-3, -3, -2, -2)
    frame = grid.sample(frac=1, random_state=0)
    frame = frame.set_index(index) if index else frame
    assert pairs(geomatch.neighbours(frame, weights=make(frame))) == pairs(geomatch.neighbours(frame, weights="rook"))


@pytest.mark.parametrize("by_row_order", [False, True])
def test_a_series_is_aligned_on_the_index(grid, by_row_order):
    shuffled = grid.CLc.rename("CLs").sample(frac=1, random_state=0)
    assert geomatch.read(grid, join=shuffled, by_row_order=by_row_order).CLs.tolist() == grid.CLc.tolist()


def test_a_series_may_be_partial_keyed_or_in_row_order(grid):
    assert geomatch.read(grid, join=pd.Series({7: 1, 3: 2})).CL.dropna().to_dict() == {3: 2, 7: 1}
    assert geomatch.read(grid, join=grid.set_index("code").CLc.rename("CL")[::-1]).CL.tolist() == grid.CLc.tolist()
    assert geomatch.read(grid[::-1], join=pd.Series(range(36)) // 9, by_row_order=True).CL.iloc[0] == 0


def test_an_ordered_categorical_keeps_its_order_when_joined_saved_and_matched(grid, tmp_path):
    order = ["low", "mid", "high"]
    level = pd.cut(grid["pop"], 3, labels=order).rename("CLlevel")
    geomatch.save(grid, tmp_path / "a.gpkg", join=level)
    for data in (grid.assign(CLlevel=level), tmp_path / "a.gpkg"):
        assert geomatch.colours(data, "CLlevel").index.tolist() == order
        counts = geomatch.match(data, "CLa", "CLlevel", 1).attrs["counts"]
        assert list(counts.items()) == list(level[grid.CLa == 1].value_counts(sort=False).items())


def test_one_message_names_a_keyword_a_flag_or_neither():
    error = NeedsChoice("w.gal names no key.", "weights_key", ["A", "B"])
    assert str(error) == "w.gal names no key. Choose one with `weights_key=`."
    assert for_shell(error) == "w.gal names no key. Choose one with --weights-key."
    assert for_window(error) == "w.gal names no key."
    assert for_shell('Give `on="my id"`, or `by_row_order=True`.') == 'Give --on "my id", or --by-row-order.'


def test_choices_of_reading_are_refused_where_nothing_is_read():
    with pytest.raises(GeomatchError, match="`crs=`"):
        geomatch.read(sample="ceara", crs=4326)


def test_two_arrays_of_labels_are_compared(grid):
    expected = adjusted_rand_score(grid.CLb, grid.CLc)
    for a, b in [(grid.CLb.to_numpy(), list(grid.CLc)), (pd.Categorical(grid.CLb), grid.CLc.astype(str).to_numpy())]:
        assert geomatch.compare(a, b)["ari"].loc["a", "b"] == pytest.approx(expected)
    assert geomatch.compare(grid.CLb, grid.CLc[::-1])["ari"].loc["CLb", "CLc"] == pytest.approx(expected)
    assert geomatch.compare([1, 1, 2, 2, -1], [5, 5, 6, 6, 6], ignore=-1)["ari"].loc["a", "b"] == 1
    with pytest.raises(GeomatchError, match="36 and 35"):
        geomatch.compare(grid.CLb, grid.CLc.to_numpy()[1:])


def test_a_result_of_several_tables_prints_as_tables_and_labels_stay_text(grid):
    found = geomatch.validate(grid.assign(CL=grid.CLa.map({1: "<b>west", 2: "east"})), "CL", ["u"])
    assert found._repr_html_().count("<table") == 2 and "&lt;b&gt;west" in found._repr_html_()
    assert "Cluster" in repr(found) and len(repr(found).splitlines()) < 45


def test_enormous_weights_work_until_they_cannot_be_added(grid):
    plain = geomatch.compare(grid, weight_by="pop")["nid"]
    assert np.allclose(geomatch.compare(grid.assign(w=grid["pop"] * 1e300), weight_by="w")["nid"], plain)
    with pytest.raises(GeomatchError, match="too large to add up"):
        geomatch.match(grid.assign(w=grid["pop"] * 1e305), "CLa", "CLb", 1, weight_by="w")


def test_a_crs_that_is_named_later_reaches_the_script(grid, tmp_path):
    geomatch.save(grid, tmp_path / "a.gpkg")
    assert "crs='2263'" in geomatch.open(tmp_path / "a.gpkg", crs=2263).script()


@pytest.mark.parametrize(("decimal", "mean"), [(",", 1.25), (".", 1250)])
@pytest.mark.parametrize("named_late", [False, True])
def test_the_decimal_mark_of_text_fields_is_kept_by_the_document(grid, tmp_path, decimal, mean, named_late):
    path = tmp_path / "a.gpkg"
    grid.assign(rate="1,250").to_file(path)
    if named_late:
        geomatch.save(path, path)
    geomatch.save(path, path, decimal=decimal)
    assert set(geomatch.open(path).derive("r", "rate + 0").frame["r"]) == {mean}
    assert set(geomatch.read(path)["rate"]) == {"1,250"}


def test_coordinates_that_are_both_codes_make_no_point(tmp_path):
    (tmp_path / "t.csv").write_text("lon,lat\n4.5,50\n-999,-999\n-9,38.7\n5,51\n")
    notes = []
    points = geomatch.read(tmp_path / "t.csv", notify=notes.append)
    assert points.crs == 4326
    assert points.geometry.isna().tolist() == [False, True, False, False]
    assert "1 row" in notes[0]
