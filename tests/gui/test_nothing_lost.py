"""Where two features meet: undo takes back only the last change, a name is only a label, and quitting asks."""

from threading import Event

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import geomatch
from geomatch.gui import session
from geomatch.gui.actions import opening, saving
from tests.gui.driver import Key


def slow(monkeypatch, module, name):
    """Make a function wait for the event that is returned."""
    real, go = getattr(module, name), Event()
    monkeypatch.setattr(module, name, lambda *given, **more: go.wait(30) and real(*given, **more))
    return go


def join(ui, table):
    table.to_csv("more.csv", index=False)
    ui.menu("join")
    ui.give_path("more.csv")
    ui.press("Add")


def rename_last(ui, to):
    ui.rename_last(to)


def save_selection(ui):
    ui.keys("Ctrl+A")
    ui.key(ui.menu("save_selection"), Key.Key_Return)


def export_a_copy(ui):
    save_selection(ui)
    ui.menu("export")
    assert ui.give_path("copy.gpkg") is None and "SELECTED" in geomatch.read("copy.gpkg")


def choose_indicators(ui):
    ui.tick_role("Indicator", "CLc")


def add_a_map(ui):
    ui.keys("Ctrl+S")
    if ui.dialog:
        ui.give_path("saved.gpkg")
    assert not ui.window.isWindowModified()
    ui.keys("Ctrl+N")


@pytest.mark.parametrize(
    ("work", "source"),
    [(export_a_copy, "a.shp"), (export_a_copy, "a.gpkg"), (choose_indicators, "a.shp"), (add_a_map, "a.shp")],
)
def test_quitting_asks_after(ui, grid, work, source):
    grid.to_file(source)
    ui.open(source)
    work(ui)
    assert "not saved" in ui.keys("Ctrl+Q").text()
    ui.press("Cancel")
    assert ui.window.isVisible()


def test_a_cluster_that_was_named_while_another_file_loaded_is_asked_about(squares, monkeypatch):
    go, squares.patient = slow(monkeypatch, opening, "load"), False
    squares.menu("sample_ceara")
    dialog = squares.menu("style")
    dialog.model.setData(dialog.model.index(0, 0), "West")
    squares.press("OK")
    go.set()
    squares.patient = True
    squares.settle()
    assert "not saved" in squares.dialog.text()
    squares.press("Cancel")
    assert squares.legend(0)[0] == "1 West (18)"


@pytest.mark.parametrize("loaded", ["while the name is typed", "while it writes"])
def test_selected_rows_are_exported_while_another_file_opens(squares, grid, monkeypatch, loaded):
    squares.click_legend(1, 0)
    load, write, squares.patient = slow(monkeypatch, opening, "load"), slow(monkeypatch, saving, "export_rows"), False
    squares.menu("sample_ceara")
    squares.menu("export_selected")
    if loaded == "while it writes":
        squares.click(squares.give_path("rows.csv").ok)
    load.set()
    squares.wait(lambda: all(job.writes or job.unseen for job in squares.window.jobs.running))
    if loaded == "while the name is typed":
        squares.click(squares.give_path("rows.csv").ok)
    squares.settle()
    write.set()
    squares.patient = True
    squares.settle()
    squares.wait(lambda: squares.dialog or len(squares.document) == 184)
    assert geomatch.read("rows.csv").code.tolist() == grid.code[grid.CLb == 1].tolist()
    assert squares.dialog is None and len(squares.document) == 184 and not squares.selected


def test_a_second_run_while_the_first_goes_on_is_kept_under_another_name(squares, grid, monkeypatch):
    go, squares.patient = slow(monkeypatch, session, "prepare"), False
    for k in (2, 3):
        squares.type(squares.fill_run(["schc"], ["u"], k=k).name, "CL")
        assert squares.press("Run") is None
    go.set()
    squares.patient = True
    squares.settle()
    assert squares.dialog is None and squares.variables == ["CL", "CL_2"]
    assert {max(squares.values(name)) for name in squares.variables} == {2, 3}


def test_undo_after_a_match_map_and_two_more_maps_closes_one_at_a_time(squares):
    squares.click_legend(0, 0)
    squares.key(squares.menu("match"), Key.Key_Return)
    squares.keys("Ctrl+N")
    squares.keys("Ctrl+N")
    mapped, made = squares.mapped, squares.variables
    assert len(mapped) == 5 and len(made) == 1
    for left in (4, 3):
        squares.keys("Ctrl+Z")
        assert (squares.mapped, squares.variables) == (mapped[:left], made)
    squares.keys("Ctrl+Z")
    assert (squares.mapped, squares.variables) == (mapped[:2], [])


def test_weights_from_a_join_outlast_undo_redo_and_the_name_area(squares, grid):
    def ari():
        return squares.view("agreement").found.matrices["ari"][0, 2]

    join(squares, pd.DataFrame({"id": grid.code, "people": grid["pop"] + 0.5}))
    squares.choose(squares.menu("weight_by").choice, "people")
    squares.press("OK")
    weighted = ari()
    for _ in range(2):
        squares.keys("Ctrl+Z")
    assert not squares.variables and ari() == pytest.approx(adjusted_rand_score(grid.CLa, grid.CLc)) != weighted
    for _ in range(2):
        squares.menu("redo")
    assert ari() == weighted
    rename_last(squares, "area")
    assert squares.variables == ["area"] and ari() == weighted


def test_the_tooltips_column_is_renamed_and_deleted(squares, grid):
    def tooltip():
        return squares.tooltip(squares.maps[0].canvas, squares.at(0.5, 0.5)).splitlines()

    join(squares, pd.DataFrame({"id": grid.code, "town": "Town " + grid.code.astype(str)}))
    squares.tick(squares.menu("tooltip_fields").ticks, "town")
    squares.press("OK")
    before = tooltip()
    assert "town: Town 1001" in before
    rename_last(squares, "place")
    assert tooltip() == [line.replace("town:", "place:") for line in before]
    squares.delete_last()
    assert tooltip() == [line for line in before if "Town" not in line]
