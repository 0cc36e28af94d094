"""Work in the window is steps of the document: the history, subsets, derived variables, and nothing lost on the way."""

import runpy
import sys
from threading import Event

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_score

import geomatch
from geomatch.gui import session
from geomatch.gui.actions import opening
from geomatch.maps.colours import OUTSIDE
from geomatch.render.charts.validity import blocks
from tests.gui.driver import Key


@pytest.fixture
def hold(monkeypatch):
    """`hold(module, name)` makes that function wait for the event that is returned."""
    events = []

    def start(module, name):
        real, go = getattr(module, name), Event()
        monkeypatch.setattr(module, name, lambda *given, **more: go.wait(30) and real(*given, **more))
        events.append(go)
        return go

    yield start
    for go in events:
        go.set()


def derive(ui, name, expression):
    dialog = ui.keys("Ctrl+R")
    ui.type(dialog.name, name)
    ui.type(dialog.text, expression)
    ui.wait(lambda: not dialog.pause.isActive())
    ui.settle()
    return dialog


def rename(ui, to):
    ui.rename_last(to)


def delete_last(ui):
    ui.delete_last()


def reopen(ui, row):
    view = ui.view("history")
    ui.click(view.list.viewport(), view.list.visualItemRect(view.list.item(row)).center())
    return ui.press("Change…", view)


def test_derive_previews_counts_nulls_and_adds_the_variable(squares, grid):
    dialog = derive(squares, "lp", "log(code - 1001")
    assert "not understood" in dialog.preview.text() and dialog.histogram.found is None
    squares.press("Cancel")
    dialog = derive(squares, "lp", "log(code - 1001)")
    assert "null in 1 row" in dialog.preview.text() and dialog.histogram.found.counts.sum() == 35
    squares.press("Add")
    assert squares.values("lp") == [None, *map(pytest.approx, np.log(grid.code[1:] - 1001))]


def test_a_subset_is_always_in_sight_greys_the_rest_and_restricts_the_numbers(squares, grid):
    squares.drag_on_map((0.1, 0.1), (3.9, 3.9))
    rows = squares.selected
    squares.keys("Ctrl+B")
    assert squares.window.banner.text.text() == "Working on 16 of 36 rows: the selected rows"
    assert squares.legend(0)[-1] == "outside the subset (20)"
    squares.keys("Ctrl+-")
    assert squares.pixel(4.5, 4.5) == OUTSIDE
    expected = adjusted_rand_score(grid.CLa[rows], grid.CLb[rows])
    assert squares.view("agreement").found.matrices["ari"][0, 1] == pytest.approx(expected)
    assert squares.document.state.subset.chosen_from == ()
    squares.make_clusters(["schc"], ["u", "v"], k=3)
    labels = pd.Series(squares.values("CL_schc_k3"))
    assert labels.dropna().tolist() == geomatch.cluster(grid.iloc[rows], "schc", "u,v", 3).CL.tolist()
    for kind in squares.window.panes.kinds:
        kind.reveal(squares.window)
        squares.settle()
    squares.press("Work on All Rows", squares.window.banner)
    assert not squares.window.banner.isVisible() and squares.view("agreement").found.n[0, 1] == 36


def test_a_subset_remembers_the_labels_that_picked_it_and_can_be_run_again(squares):
    squares.click_legend(1, 0)
    squares.keys("Ctrl+B")
    first = squares.document.state.subset
    assert first.chosen_from == (squares.document.find("CLb"),)
    squares.keys("Ctrl+Shift+B")
    view = squares.view("history")
    squares.key(view.list, Key.Key_Up)
    squares.press("Run Again", view)
    assert squares.document.state.subset == first


def test_the_picker_keeps_ticks_in_sight_and_points_out_skew_and_twins(ui, grid):
    extra = {f"x{i}": np.random.default_rng(i).normal(size=36) for i in range(12)}
    grid.assign(twin=2 * grid.u + 1, long=[0.5] * 34 + [None, 90], **extra).to_file("a.gpkg")
    ui.open("a.gpkg")
    picker = ui.fill_run(["kmeans"], ["u", "twin", "long"]).variables
    assert "Heavily skewed: long" in picker.advice.text() and "u and twin (r = 1.00)" in picker.advice.text()
    assert "1 missing" in next(item for item in picker.items() if item.text() == "long").toolTip()
    ui.type(picker.filter, "x1")
    assert [item.text() for item in picker.items() if not item.isHidden()] == ["u", "twin", "long", "x1", "x10", "x11"]
    ui.press("None")
    ui.press("All")
    assert picker.summary.text() == "3 ticked: x1, x10, x11"


def test_components_are_an_option_of_a_run_and_its_summary_gives_their_loadings(squares, grid):
    dialog = squares.fill_run(["kmeans"], ["u", "v", "pop"], k=3)
    squares.choose(dialog.components.way, "Principal components")
    squares.press("Run")
    shares = np.linalg.eigvalsh(grid[["u", "v", "pop"]].corr())[::-1] / 3
    view = squares.view("profiles")
    squares.choose(view.kind, "Principal components")
    assert [column[0] for column in view.table.texts.cells] == [f"{share:.1%}" for share in shares[:2]]
    assert view.tables()[0].name == "loadings"
    squares.choose(view.kind, "Sizes and fit")
    assert "on the components, and" in view.note.text()


def test_each_clustering_is_judged_on_its_own_variables_until_a_common_set_is_named(squares, grid):
    for variable, k in (("u", 2), ("u", 3), ("v", 4)):
        squares.make_clusters(["kmeans"], [variable], k=k)
    view = squares.view("validity")
    on_u, on_v = blocks(view.results)[:2]
    expected = [silhouette_score(grid[["u"]], squares.values(f"CL_kmeans_k{k}")) for k in (2, 3)]
    assert [result.scores.overall["sil"] for result in on_u.results] == pytest.approx(expected)
    assert on_u.best("sil") == [on_u.results[np.argmax(expected)]] and on_v.best("sil") == []
    assert not {"pc", "esil", "gsil"} & set(on_u.keys)
    squares.tick(squares.menu("judge_on").ticks, "pop")
    squares.press("OK")
    common = blocks(view.results)[0]
    assert (common.heading, len(common.results)) == ("On the common variables: pop, as z-scores", 6)
    assert "common variables: pop" in squares.view("silhouettes").subject.basis.text()


def test_a_step_opens_in_its_dialog_with_its_settings_and_runs_again_changed(squares, grid):
    derive(squares, "w", "u * 2")
    squares.press("Add")
    rename(squares, "double")
    squares.make_clusters(["skater"], ["double", "v"], k=3, floor="6")
    squares.make_clusters(["kmeans"], ["pop"], k=2)
    listed = squares.view("history").list.item(3).text()
    assert listed.startswith("4. SKATER, k = 3") and "On v, double, as z-scores." in listed and "Floor: 6." in listed
    dialog = reopen(squares, 3)
    squares.type(dialog.k.first, "4")
    squares.key(dialog.as_copy, Key.Key_Space)
    squares.press("Run")
    assert squares.values("CL_skater_k4") == geomatch.cluster(grid, "skater", "u,v", 4, floor=6).CL.tolist()
    assert reopen(squares, 1).text.text() == "u * 2"


def test_work_by_mouse_is_saved_as_a_script_that_gives_the_same_variables(squares, grid, monkeypatch):
    pd.DataFrame({"id": grid.code, "CL_other": grid.CLc}).to_csv("run.csv", index=False)
    squares.menu("join")
    squares.give_path("run.csv")
    squares.press("Add")
    squares.click_legend(0, 0)
    squares.key(squares.menu("save_selection"), Key.Key_Return)
    squares.keys("Ctrl+B")
    squares.make_clusters(["kmeans"], ["u", "v"], k=2)
    assert [choice.value for choice in reopen(squares, 1).keys[0]] == ["code", "id"]
    squares.press("Cancel")
    squares.press("Script…", squares.view("history"))
    squares.give_path("work.py")
    monkeypatch.setattr(sys, "argv", ["work.py", "squares.shp", "again.gpkg", "run.csv"])
    runpy.run_path("work.py")
    again = geomatch.read("again.gpkg")
    for name in ("CL_other", "SELECTED", "CL_kmeans_k2"):
        assert [None if pd.isna(value) else value for value in again[name]] == squares.values(name)


def test_undo_brings_back_the_summary_of_a_deleted_clustering(squares):
    for k in (5, 3):
        squares.type(squares.fill_run(["kmeans"], ["u"], k=k).name, "CL")
        squares.press("Run")
        if k == 5:
            delete_last(squares)
    squares.keys("Ctrl+Z")
    squares.keys("Ctrl+Z")
    assert "k-means, 5 clusters" in squares.view("profiles").summary.text()


def test_undo_takes_back_one_map_or_one_click_in_agreement(squares):
    chart = squares.view("agreement").matrices[0].chart
    squares.click(chart.viewport(), squares.spot(chart, "CLc and CLb"))
    squares.keys("Ctrl+N")
    seen = []
    for _ in range(3):
        seen.append(squares.mapped)
        squares.keys("Ctrl+Z")
    assert seen == [["CLa", "CLb", "CLc", "CLa"], ["CLa", "CLb", "CLc"], ["CLa", "CLb"]]


def test_a_second_run_gets_another_name_and_a_rename_meanwhile_loses_neither(squares, hold):
    derive(squares, "w", "u * 2")
    squares.press("Add")
    squares.fill_run(["kmeans"], ["w"], k=2)
    go = hold(session, "prepare")
    squares.dialog.ok.click()
    second = squares.start("cluster")
    second.variables.value = [squares.document.find("w")]
    second.k.first.setValue(2)
    second.ok.click()
    go.set()
    squares.start("variables").draft.names[squares.document.find("w")] = "double"
    squares.dialog.ok.click()
    squares.settle()
    assert squares.variables == ["double", "CL_kmeans_k2", "CL_kmeans_k2_2"]


def test_quitting_asks_while_a_run_goes_on(squares, hold):
    squares.fill_run(["kmeans"], ["u"], k=2)
    hold(session, "prepare")
    squares.dialog.ok.click()
    assert squares.start("leave").text() == "This is still running: k-means, k = 2."
    assert squares.window.isVisible()


def test_a_file_that_has_loaded_waits_for_the_dialog_and_asks_about_what_it_did(squares, hold):
    go = hold(opening, "load")
    squares.start("sample_ceara")
    dialog = squares.start("style")
    dialog.model.setData(dialog.model.index(0, 0), "West")
    go.set()
    squares.settle()
    assert squares.dialog is dialog
    squares.press("OK")
    squares.wait(lambda: squares.dialog)
    assert "not saved" in squares.dialog.text() and squares.legend(0)[0] == "1 West (18)"


def test_an_export_keeps_its_own_layer_when_another_is_opened(squares):
    squares.click_legend(1, 0)
    squares.menu("export_selected")
    squares.window.adopt(None)
    squares.give_path("rows.csv")
    squares.press("Export")
    assert len(geomatch.read("rows.csv")) == 12


def test_after_one_raster_fails_the_next_is_drawn(squares, monkeypatch):
    canvas = squares.maps[0].canvas

    def fail(*_):
        raise MemoryError

    with monkeypatch.context() as patch:
        patch.setattr("geomatch.gui.maps.rasters._draw", fail)
        squares.wheel(canvas, squares.at(1, 1), 1)
        squares.settle()
    assert not canvas.sharp and "not enough memory" in squares.dialog.text()
    squares.press("OK")
    squares.wheel(canvas, squares.at(1, 1), 1)
    squares.settle()
    assert canvas.sharp
