"""The window offers the choices of how a file is read, and asks about missing-value codes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PySide6.QtTest import QTest

import geomatch
from geomatch.gui.questions import CodeQuestion
from geomatch.gui.widgets import Choice
from geomatch.maps.graded import QuantileMap
from geomatch.steps.judge import JudgeOn
from tests.gui.driver import Key


@pytest.fixture
def coded(ui, grid):
    grid.loc[[0, 5, 9], ["u", "v"]] = -999
    grid.to_file("coded.gpkg")
    ui.open("coded.gpkg")
    return ui


def questions(ui):
    return [question for question in ui.window.findChildren(CodeQuestion) if question.isVisible()]


@pytest.mark.parametrize(
    ("answer", "variables", "nulls"), [("Treat as", ["u"], 3), ("Missing in All", ["u", "v"], 3), ("It Is", ["u"], 0)]
)
def test_one_click_settles_a_code_and_the_run_goes_on(coded, answer, variables, nulls):
    coded.make_clusters(["kmeans"], variables, k=2)
    assert not coded.variables and len(questions(coded)) == 1
    assert coded.press(answer) is None
    assert coded.values(coded.variables[0]).count(None) == nulls and not questions(coded)


def test_a_map_of_a_coded_column_asks_above_the_maps_and_undo_asks_again(coded):
    coded.window.session.show_map(QuantileMap(coded.document.find("u")))
    coded.settle()
    coded.press("Treat as Missing", questions(coded)[0])
    assert coded.legend(2)[-1].endswith("(3)") and not questions(coded)
    coded.keys("Ctrl+Z")
    assert len(questions(coded)) == 1
    coded.menu("sample_ceara")
    coded.press("Discard")
    assert not questions(coded)


def test_a_step_without_a_dialog_asks_above_the_maps(coded):
    coded.window.session.run(JudgeOn((coded.document.find("u"),)))
    coded.settle()
    assert coded.dialog is None and len(questions(coded)) == 1


def test_any_code_can_be_set_from_the_menu(squares, grid):
    squares.menu("variables")
    squares.type_cell("pop", "Missing codes", str(grid["pop"][3]))
    squares.press("OK")
    assert np.isnan(squares.document.numbers(squares.document.find("pop"))).tolist() == list(
        grid["pop"] == grid["pop"][3]
    )


def test_a_wrong_encoding_is_asked_for(ui, grid):
    grid.assign(name="Київ").to_file("a.geojson")
    Path("a.geojson").write_bytes(Path("a.geojson").read_text("utf-8").encode("cp1251"))
    ui.choose(ui.open("a.geojson").findChild(Choice), "cp1251")
    ui.press("Open")
    assert ui.values("name")[0] == "Київ"


def test_a_table_is_reopened_as_points_in_a_named_crs(ui):
    Path("t.csv").write_text("E,N,CL\n530000,180000,1\n531000,181000,2\n532000,180500,2\n")
    ui.open("t.csv")
    dialog = ui.press("Make Points", ui.window.centralWidget())
    ui.choose(dialog.east, "E")
    assert "both X and Y" in ui.press("Open").error.text()
    ui.choose(dialog.north, "N")
    ui.type(dialog.crs, "27700")
    ui.press("Open")
    assert ui.document.layer.crs == "EPSG:27700" and ui.legend(0) == ["1 (1)", "2 (2)"]


def test_a_table_that_cannot_be_read_offers_its_separator(ui):
    Path("t.txt").write_text("id:place,town:CL\n1:a,b:1\n2:c,d:2\n3:e,f,g:2\n".replace(":", "|").replace("|", " "))
    dialog = ui.open("t.txt")
    assert "Line 4" in dialog.error.text() and "`" not in dialog.error.text()
    ui.choose(dialog.text.separator, "Space")
    ui.press("Open")
    assert ui.values("CL") == [1, 2, 2]


def test_a_joined_table_takes_a_header_line_and_a_decimal_mark(squares, grid):
    table = pd.DataFrame({"id": grid.code, "people": "1.234"}).to_csv(sep=";", index=False, lineterminator="\n")
    Path("run.csv").write_text(f"run;seed\n{table}")
    squares.menu("join")
    dialog = squares.give_path("run.csv")
    for _ in range(3):
        QTest.keyClick(dialog.text.header, Key.Key_Up)
    squares.choose(dialog.text.decimal, ",")
    assert dialog.outcome.text() == "36 of 36 rows match."
    squares.key(dialog, Key.Key_Return)
    assert squares.values("people") == [1234] * 36


def test_the_ids_of_a_weights_file_can_be_chosen(ui, grid):
    grid["POLY_ID"] = np.random.default_rng(0).permutation(36) + 1
    links = geomatch.neighbours(grid, output="w.gal", key="POLY_ID")
    Path("w.gal").write_text("36\n" + Path("w.gal").read_text().partition("\n")[2])
    grid.drop(columns="geometry").to_csv("t.csv", index=False)
    ui.open("t.csv")
    dialog = ui.menu("weights")
    ui.press("Load a File")
    ui.give_path("w.gal")
    assert "POLY_ID" in dialog.error.text() and not dialog.ok.isEnabled()
    ui.choose(dialog.ids, "POLY_ID")
    ui.press("OK")
    assert ui.document.graph().indices.tolist() == links.neighbour.tolist()
