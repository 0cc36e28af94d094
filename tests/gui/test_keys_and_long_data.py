"""Choosing a join's columns, typing its key, and widening, in the window."""

import pandas as pd
import pytest

import geomatch
from geomatch.gui.dialogs.join import JoinDialog
from tests.api.test_long_data import long_layer


def test_a_typed_key_and_ticked_columns(squares, grid):
    table = pd.DataFrame({"place": grid.code.astype(str) + " Town", "CLx": grid.CLc, "a": grid.u, "b": grid.v})
    table.to_csv("table.csv", index=False)
    squares.menu("join")
    dialog = squares.give_path("table.csv")
    squares.type(dialog.keys[0][0].lineEdit(), "code")
    squares.type(dialog.keys[0][1].lineEdit(), "left(place, 4)")
    squares.wait(dialog.ok.isEnabled)
    assert dialog.outcome.text().startswith("36 of 36 rows match")
    squares.tick(dialog.taken, "place", "a", "CLx")
    assert dialog.columns.options == ["b"]
    squares.tick(dialog.taken, "CLx")
    assert dialog.columns.value == ["CLx"]
    squares.press("Add")
    assert squares.document.names[-2:] == ["CLx", "b"] and "a" not in squares.document.names
    assert list(squares.values("b")) == pytest.approx(grid.v)
    step = squares.document.state.history[-1].step
    squares.keys("Ctrl+Z")
    JoinDialog.reopen(squares.window, squares.window.session, step)
    squares.settle()
    assert squares.dialog.step() == step
    squares.press("Cancel")


def test_a_long_table_is_widened_in_one_click(squares, grid):
    years = [pd.DataFrame({"id": grid.code, "year": year, "income": grid.u + year}) for year in (2010, 2020)]
    pd.concat(years).to_csv("long.csv", index=False)
    squares.menu("join")
    dialog = squares.give_path("long.csv")
    assert "Those rows differ by year" in dialog.outcome.text() and not dialog.ok.isEnabled()
    squares.press("Widen by year")
    squares.press("Add")
    assert list(squares.values("income_2020")) == pytest.approx(grid.u + 2020)


def test_a_long_layer_is_widened_in_one_click_and_saved_elsewhere(ui):
    long_layer().to_file("long.gpkg")
    ui.open("long.gpkg")
    assert "The shapes repeat" in ui.window.notice.text.text()
    ui.press("Widen by year", ui.window.notice)
    assert len(ui.document) == 9 and ui.mapped == ["CL_2010", "CL_2020"]
    assert ui.menu("reopen").widen.value == "year"
    ui.press("Cancel")
    ui.keys("Ctrl+S")
    ui.give_path("wide.gpkg")
    ui.keys("Ctrl+S")
    assert ui.dialog is None
    assert len(geomatch.read("long.gpkg")) == 18 and len(geomatch.read("wide.gpkg")) == 9


def test_a_text_variable_is_previewed(squares):
    dialog = squares.menu("derive")
    squares.type(dialog.text, "right(code, 2)")
    squares.wait(lambda: "“01”, “02”" in dialog.preview.text())
    squares.press("Add")
    assert squares.document.table()["right_code_2"][0].as_py() == "01"
