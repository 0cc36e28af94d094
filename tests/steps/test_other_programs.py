"""A saved document after another program has reordered, deleted, added or edited its rows."""

import runpy
import sys

import geopandas as gpd
import numpy as np
import pandas as pd
import pyogrio
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

import geomatch
from geomatch.document import fingerprints
from geomatch.maps.base import theme
from geomatch.maps.robustness import LastingBordersMap
from tests.support import DATA, grid_frame, snapshot, sql

PICKED = [1002, 1009, 1030]


def worked_on(frame):
    document = geomatch.open(frame, notify=lambda _: None)
    if isinstance(frame, gpd.GeoDataFrame):
        document.use_weights(file=geomatch.neighbours(grid_frame(), weights="rook"))
        document.cluster("skater", ["u", "v"], k=3, name="Regions").robustness("Regions", runs=3)
    document.cluster("hdbscan", ["u", "v"], name="Dense").derive("lp", "log(pop)")
    return document.mark(frame["code"].isin(PICKED)).subset(rows=frame["code"] % 3 > 0)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("original") / "original.gpkg"
    worked_on(grid_frame()).save(path)
    return path


def rewritten(path, change, output):
    """As geopandas or ogr2ogr write it: with fresh ids, and with the layer's metadata."""
    metadata = pyogrio.read_info(path, layer="layer")["layer_metadata"]
    output.unlink(missing_ok=True)
    pyogrio.write_dataframe(
        change(pyogrio.read_dataframe(path, layer="layer")), output, layer="layer", layer_metadata=metadata
    )
    return output


def stored_about_rows(path):
    """By the places' codes."""
    document = snapshot(path, notify=lambda _: None)
    codes = document.table()["code"].to_numpy()
    picked = document.origin(document.find("SELECTED")).step.rows
    stored = {
        "subset": set(codes[document.inside]),
        "picked": set(codes[picked.mask]),
        "noise": set(codes[document.column(document.find("Dense")).noise.mask]),
    }
    if "Regions" in document.names:
        a, b = snapshot(path, weights="rook", where="all").graph().pairs()
        shares = document.origin(document.find("Regions_ROBUST")).outcome.apart.between(a, b)
        stored["borders"] = {(x, y, share) for x, y, share in zip(codes[a], codes[b], shares, strict=True) if share}
    if document.state.weights:
        stored["links"] = set(zip(*(codes[end] for end in document.whole.graph().pairs()), strict=True))
    return stored


def outdated(path):
    history = geomatch.history(path, notify=lambda _: None)
    return [made[0] for made in history.made[history.out_of_date.notna()] if made]


@given(st.permutations(range(36)))
def test_what_is_stored_follows_shuffled_rows(original, order):
    shuffled = rewritten(original, lambda frame: frame.iloc[order], original.with_name("shuffled.gpkg"))
    assert stored_about_rows(shuffled) == stored_about_rows(original)
    assert outdated(shuffled) == []
    pd.testing.assert_frame_equal(geomatch.compare(shuffled), geomatch.compare(original))


def as_multipolygons(frame):
    return frame.set_geometry([shapely.MultiPolygon([polygon]) for polygon in frame.geometry], crs=frame.crs)


@pytest.mark.parametrize(
    "change",
    [
        as_multipolygons,
        lambda frame: frame.to_crs(4326),
        lambda frame: frame.assign(name="Anywhere", more=1),
        lambda frame: frame.drop(columns="name").assign(pop=frame["pop"].astype(float)),
    ],
    ids=["multipolygons", "reprojected", "key edited", "key deleted"],
)
def test_rows_are_known_after_other_changes_too(original, change, tmp_path):
    changed = rewritten(original, lambda frame: change(frame).sort_values("u"), tmp_path / "changed.gpkg")
    assert stored_about_rows(changed) == stored_about_rows(original)


def test_a_deleted_row_is_left_out_and_an_added_one_inherits_nothing(original, tmp_path):
    def change(frame):
        stranger = frame.iloc[[8]].assign(code=5000, name="New", geometry=shapely.box(9, 9, 10, 10))
        return pd.concat([frame.iloc[:8], stranger.set_crs(frame.crs, allow_override=True), frame.iloc[9:]])

    changed, notes = rewritten(original, change, tmp_path / "changed.gpkg"), []
    before, after = stored_about_rows(original), stored_about_rows(changed)
    assert all(after[key] == before[key] - {1009} for key in ("subset", "picked", "noise"))
    assert after["borders"] == {link for link in before["borders"] if 1009 not in link}
    assert "links" not in after
    geomatch.open(changed, notify=notes.append)
    assert "deleted 1 row and added 1 row" in notes[0] and "Load the weights again" in notes[1]


def test_an_edited_cell_loses_no_selection_and_outdates_only_what_rests_on_it(original, tmp_path):
    path = tmp_path / "edited.gpkg"
    path.write_bytes(original.read_bytes())
    sql(path, "UPDATE layer SET pop = pop + 1 WHERE code = 1002")
    assert stored_about_rows(path) == stored_about_rows(original)
    assert outdated(path) == ["lp"]
    sql(path, "UPDATE layer SET u = 0 WHERE code = 1002")
    assert outdated(path) == ["Regions", "Regions_ROBUST", "Dense", "lp"]
    geomatch.save(path, tmp_path / "again.gpkg")
    assert outdated(tmp_path / "again.gpkg") == outdated(path)
    with pytest.raises(geomatch.GeomatchError, match="Out of date: another program has changed u since"):
        geomatch.robustness(path, "Regions", runs=2)


def test_labels_that_swapped_rows_leave_no_verdict_in_the_report(original, tmp_path):
    def swap(frame):
        return frame.assign(Regions=frame["Regions"].to_numpy()[::-1])

    path = rewritten(original, swap, tmp_path / "swapped.gpkg")
    assert outdated(path) == ["Regions", "Regions_ROBUST"]
    before, after = (
        geomatch.report(file, tmp_path / f"{i}.html", "Regions").read_text("utf-8")
        for i, file in enumerate([original, path])
    )
    assert "clearly beyond noise" in before and "clearly beyond noise" not in after
    assert "Out of date: another program has changed Regions since." in after


@pytest.mark.parametrize("columns", [["name", "code"], ["code"]], ids=["a key", "a count of rows"])
def test_a_table_without_shapes_knows_its_rows_too(columns, tmp_path):
    worked_on(pd.DataFrame(grid_frame()[[*columns, "u", "v", "pop"]])).save(path := tmp_path / "table.gpkg")

    def change(frame):
        frame.loc[1, "pop"] += 1
        return frame.sort_values("v")

    assert stored_about_rows(rewritten(path, change, tmp_path / "sorted.gpkg")) == stored_about_rows(path)


def test_stacked_points_are_told_apart_by_their_cells(tmp_path):
    frame = grid_frame().drop(columns="name").set_geometry(shapely.points(np.arange(36) // 4, 0), crs=32632)
    document = geomatch.open(frame).subset(rows=frame["code"].isin(PICKED))
    document.save(tmp_path / "points.gpkg")
    changed = snapshot(rewritten(tmp_path / "points.gpkg", lambda rows: rows.sort_values("v"), tmp_path / "b.gpkg"))
    assert sorted(changed.table()["code"].to_numpy()[changed.inside]) == PICKED


def test_a_script_never_picks_other_rows(tmp_path, monkeypatch):
    frame = grid_frame()
    frame.to_file(tmp_path / "source.gpkg")
    geomatch.open(frame).mark(frame["code"].isin(PICKED)).save(tmp_path / "work.gpkg")
    changed = rewritten(tmp_path / "work.gpkg", lambda rows: rows.sort_values("u"), tmp_path / "sorted.gpkg")
    geomatch.history(changed, script=tmp_path / "work.py")

    def replayed(source):
        monkeypatch.setattr(sys, "argv", ["work.py", str(source), str(tmp_path / "new.gpkg")])
        runpy.run_path(str(tmp_path / "work.py"))
        return sorted(geomatch.read(tmp_path / "new.gpkg").query("SELECTED == 1")["code"])

    with pytest.raises(geomatch.GeomatchError, match="another order"):
        replayed(tmp_path / "source.gpkg")
    assert replayed(changed) == PICKED


def test_a_version_2_document_with_other_ids_keeps_nothing_by_position(tmp_path):
    path, notes = tmp_path / "old.gpkg", []
    path.write_bytes((DATA / "format_2.gpkg").read_bytes())
    sql(path, "UPDATE towns SET fid = 99 WHERE fid = 2")
    document = snapshot(path, layer="towns", notify=notes.append)
    assert (document.state.subset, document.state.weights) == (None, None)
    assert document.column(document.find("Dense")).noise.count == 0
    assert document.origin(document.find("Districts")).outdated.other_rows
    assert "none can be recognised" in notes[0]


def test_lasting_borders_go_with_the_rows_that_are_kept(original):
    kept = grid_frame()["code"] > 1012
    document = snapshot(geomatch.open(original).subset().keep_rows(kept))
    whole = snapshot(original, where="all")
    lasting = [theme(d, LastingBordersMap(*d.find_all("Regions_ROBUST,Regions"))).lasting for d in (document, whole)]
    a, b = document.graph().pairs()
    assert lasting[0].between(a, b).any()
    assert np.array_equal(lasting[0].between(a, b), lasting[1].between(a + 12, b + 12))


@given(st.lists(st.integers(0, 5), max_size=12), st.randoms())
def test_rows_that_are_alike_pair_off_once_each(values, random):
    old = np.array(values, np.uint32)
    new = np.array(random.sample(values, random.randint(0, len(values))), np.uint32)
    positions = fingerprints.new_positions([old], [new])
    assert sorted(positions[positions >= 0]) == list(range(len(new)))
    assert np.array_equal(new[positions[positions >= 0]], old[positions >= 0])


def test_an_edit_that_is_found_while_saving_outdates_results_too(tmp_path):
    path = tmp_path / "a.gpkg"
    geomatch.open(grid_frame()).derive("lp", "log(pop)").derive("w", "u + v").save(path)
    document = geomatch.open(path).derive("twice", "2 * lp")
    sql(path, "UPDATE layer SET pop = 1 WHERE code = 1002")
    document.save(path)
    assert outdated(path) == ["lp", "twice"]
    geomatch.save(geomatch.read(path).assign(u=0.5), path, overwrite=True)
    assert outdated(path) == ["lp", "w", "twice"]


def test_the_history_keeps_no_label_of_a_deleted_column(tmp_path):
    owners = pd.DataFrame({"code": np.arange(36) + 1001, "owner": ["Zebulon", "Quintus"] * 18})
    document = geomatch.open(grid_frame()).join(owners, on="code").style("owner", colours={"Zebulon": "#123456"})
    document.renumber("owner", "CLb", name="R").match("owner", "CLa", "Zebulon").save(path := tmp_path / "a.gpkg")
    geomatch.open(path).delete("owner").delete("R").delete("CL_COM").save(path)
    assert b"Zebulon" not in path.read_bytes()


def test_a_column_that_stays_put_while_the_rows_are_sorted_is_edited(original, tmp_path):
    def paste(frame):
        return frame.sort_values("v").assign(Regions=frame["Regions"].to_numpy())

    assert outdated(rewritten(original, paste, tmp_path / "pasted.gpkg")) == ["Regions", "Regions_ROBUST"]


def test_a_table_that_is_sorted_and_numbered_afresh_keeps_its_subset(tmp_path):
    table = pd.DataFrame({"id": np.arange(1, 61), "v": np.random.default_rng(0).normal(size=60).round(1)})
    geomatch.open(table).subset("v > 0").derive("w", "2 * v").save(path := tmp_path / "a.gpkg")
    changed = rewritten(path, lambda rows: rows.sort_values("v").assign(id=np.arange(1, 61)), tmp_path / "b.gpkg")
    document = snapshot(changed)
    assert document.inside.tolist() == (np.sort(table["v"]) > 0).tolist()
    assert outdated(changed) == []


def test_what_was_made_on_an_outdated_subset_is_outdated(tmp_path):
    geomatch.open(grid_frame()).subset("pop > 100").derive("w", "u").subset().derive("x", "u").save(tmp_path / "a.gpkg")
    sql(tmp_path / "a.gpkg", "UPDATE layer SET pop = 500 - pop")
    assert outdated(tmp_path / "a.gpkg") == ["w"]


def test_a_script_from_before_the_sorting_refuses_the_sorted_rows(tmp_path, monkeypatch):
    document = geomatch.open(grid_frame()).mark(grid_frame()["code"].isin(PICKED))
    grid_frame().sort_values("u").to_file(tmp_path / "sorted.gpkg")
    monkeypatch.setattr(sys, "argv", ["work.py", str(tmp_path / "sorted.gpkg"), str(tmp_path / "new.gpkg")])
    with pytest.raises(geomatch.GeomatchError, match="another order"):
        exec(document.script(), {})
