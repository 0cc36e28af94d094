"""Redrawing by hand, the sums in the legend, and the sweep over compactness, through documents."""

import json
import runpy
import sys

import numpy as np
import pytest
import shapely
from sklearn.metrics import adjusted_rand_score

import geomatch
from geomatch import GeomatchError
from geomatch.api.loading import load
from geomatch.cli.main import main
from geomatch.maps.base import theme
from geomatch.maps.clusters import ClusterMap

ROW = np.arange(36)


def legend(data, name):
    document = load(data).document
    shown = theme(document, ClusterMap(document.find(name)))
    return [shown.entry(i) for i in range(len(shown.texts))], shown.note


def test_the_first_change_makes_a_copy_and_later_ones_change_it(grid):
    document = geomatch.open(grid).move("CLa", ROW == 5, to=1).move("CLa_edit", ROW >= 30).merge("CLa_edit", [3, 2])
    frame = document.frame
    assert frame.CLa.tolist() == grid.CLa.tolist() and list(frame.filter(like="edit")) == ["CLa_edit"]
    assert frame.CLa_edit.tolist() == np.where(((ROW % 6 < 3) & (ROW < 30)) | (ROW == 5), 1, 3).tolist()
    entries, note = legend(document, "CLa_edit")
    assert entries == ["1 (16): -11.1%, in 2 parts", "3 (20): +11.1%"]
    assert f"1 cluster in several parts · ARI {adjusted_rand_score(frame.CLa, frame.CLa_edit):.3f} with CLa" in note


@pytest.mark.parametrize(
    ("labels", "new"),
    [(["a", None, "b"], "new 1"), ([True, None, False], "new 1"), ([-1.0, None, 7.0], 8), (["1", None, "02"], "3")],
)
def test_any_labels_get_a_new_one_and_missing_ones_stay_missing(grid, labels, new):
    moved = geomatch.open(grid.assign(zone=labels * 12)).move("zone", ROW < 2).frame.zone_edit
    assert moved[:2].tolist() == [new] * 2 and moved.isna().tolist() == ((ROW % 3 == 1) & (ROW > 1)).tolist()
    assert moved.nunique() == 3


def test_a_copy_keeps_its_bounds_through_renaming_saving_and_replaying(grid, in_tmp, monkeypatch):
    grid.to_file("grid.gpkg")
    document = geomatch.open("grid.gpkg").derive("people", "pop * 2")
    document.cluster("azp", k=3, balance="people=3%", compactness=1)
    assert geomatch.validate(document, "CL").clusters.within_bounds.all()
    document.move("CL", document.frame.CL.eq(1) & (document.frame.groupby("CL").cumcount() < 3), to=2)
    document.rename("people", "persons").save("a.gpkg")
    geomatch.open("a.gpkg").move("CL_edit", ROW == 35).merge("CL_edit", [3, 4]).save("a.gpkg")
    frame, clusters = geomatch.read("a.gpkg"), geomatch.validate("a.gpkg", "CL_edit").clusters
    sums = frame.groupby("CL_edit").persons.sum()
    assert clusters.sum_persons.tolist() == sums.tolist()
    assert clusters.within_bounds.tolist() == (abs(sums / sums.mean() - 1) <= 0.03).tolist() != [True] * 3
    assert f": {sums[1]:,.0f}, {sums[1] / sums.mean() - 1:+.1%}, too low" in legend("a.gpkg", "CL_edit")[0][0]
    geomatch.open("a.gpkg").script("again.py")
    monkeypatch.setattr(sys, "argv", ["again.py", "grid.gpkg", "b.gpkg"])
    runpy.run_path("again.py")
    assert geomatch.read("b.gpkg").CL_edit.equals(frame.CL_edit)
    bare = geomatch.open("a.gpkg").delete("persons").delete("CL")
    bare.save("c.gpkg")
    assert "within_bounds" not in geomatch.validate("c.gpkg", "CL_edit").clusters
    assert legend("c.gpkg", "CL_edit")[0][0] == f"1 ({(frame.CL_edit == 1).sum()})"


def test_an_island_is_no_second_part_until_it_joins_a_far_region(grid):
    grid.loc[35, "geometry"] = shapely.box(8, 5, 9, 6)
    document = geomatch.open(grid).show_sums("CLa", of="pop")
    assert "parts" not in str(legend(document, "CLa"))
    assert legend(document.move("CLa", ROW == 35, to=1), "CLa_edit")[0][0].endswith("in 2 parts")


def test_under_a_subset_regions_are_balanced_in_it_and_a_move_keeps_the_other_rows(grid):
    document = geomatch.open(grid).subset(where="CLb < 3").cluster("azp", k=4, balance="0%", compactness=1)
    assert legend(document, "CL")[0] == [*(f"{label} (6): +0.0%" for label in "1234"), "outside the subset (12)"]
    assert document.move("CLa", ROW == 0, to=2).frame.CLa_edit.tolist() == [2, *grid.CLa[1:]]


@pytest.mark.parametrize(
    ("verb", "arguments", "message"),
    [
        ("move", ("CLa", ROW < 0), "Select the shapes"),
        ("move", ("CLa", ROW == 0, 1), "already"),
        ("move", ("CLa", ROW == 0, 9), "no cluster 9"),
        ("move", ("CLa", ROW == 0, 2, "CLb"), "already a column"),
        ("merge", ("CLa", [1, 1]), "at least two"),
        ("show_sums", ("CLa", "name"), "name"),
        ("sweep_compactness", ("skater", "u", 3), "no compactness"),
        ("sweep_compactness", ("azp", "u", "2..3"), "one k"),
    ],
)
def test_what_makes_no_sense_is_refused(grid, verb, arguments, message):
    with pytest.raises(GeomatchError, match=message):
        getattr(geomatch.open(grid), verb)(*arguments)


@pytest.mark.parametrize(("method", "options"), [("azp", {"k": 4, "balance": "15%"}), ("maxp", {"floor": 8})])
def test_each_point_of_a_sweep_is_the_clustering_at_that_compactness(grid, method, options):
    swept = geomatch.sweep(grid, method, "u,pop", compactness=[1, 0, 0.4], **options)
    assert swept.index.tolist() == [0, 0.4, 1]
    for compactness, point in swept.iterrows():
        made = geomatch.cluster(grid, method, "u,pop", compactness=compactness, **options)
        judged = geomatch.validate(grid.join(made), "CL", "u,pop")
        expected = [*judged.overall[["k", "bss_tss", "join_count_ratio"]], judged.clusters.ipq.mean()]
        assert point.tolist() == pytest.approx(expected)
    assert "what shape costs" in str([text.get_text() for text in geomatch.plot.sweep(swept).findobj(_is_text)])


def _is_text(artist):
    return hasattr(artist, "get_text")


def test_the_command_line_keeps_a_sweep_that_a_script_replays(grid, in_tmp, capsys):
    grid.to_file("grid.gpkg")
    line = "sweep grid.gpkg --method azp --variables u -k 3 --compactness 0,1 --floor 5 --floor pop=9% -o a.gpkg --json"
    with pytest.raises(SystemExit, match=r"^0$"):
        main(line.split())
    assert [run["compactness"] for run in json.loads(capsys.readouterr().out)["runs"]] == [0, 1]
    call = geomatch.open("a.gpkg").script().split("original=True)")[1].split("document.save")[0]
    again = geomatch.open("grid.gpkg")
    exec(call, {"document": again})
    assert again.history.settings.iloc[-1] == geomatch.open("a.gpkg").history.settings.iloc[-1]


def test_the_legend_of_compact_regions_says_how_it_counts_parts(grid):
    document = geomatch.open(grid).cluster("azp", "u,v", 2, compactness=0.5, name="R")
    diagonal = np.isin(ROW, [14, 21])
    document.move("R", diagonal, to=2).move("R_edit", ~diagonal, to=1)
    entries, note = legend(document, "R_edit")
    assert entries[1].endswith("in 2 parts") and "(corners do not join)" in note
    assert geomatch.validate(document, "R_edit").clusters.parts.tolist() == [1, 1]
