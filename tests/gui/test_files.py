import os
from pathlib import Path

import pandas as pd
import pyogrio
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMessageBox

import geomatch
from geomatch.gui.widgets import Choice
from tests.gui.driver import LEFT, PLAIN, Key
from tests.support import DATA, sql


def add_variable(ui):
    ui.keys("Ctrl+A")
    ui.key(ui.menu("save_selection"), Key.Key_Return)


def drop(ui, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(Path(path).absolute()) for path in paths])
    arguments = Qt.DropAction.CopyAction, data, LEFT, PLAIN
    ui.app.sendEvent(ui.window, QDragEnterEvent(ui.window.rect().center(), *arguments))
    ui.app.sendEvent(ui.window, QDropEvent(QPointF(ui.window.rect().center()), *arguments))
    ui.settle()


def test_a_dropped_file_opens_and_is_offered_as_recent(ui, grid):
    grid.to_file("a&b.shp")
    drop(ui, "a&b.dbf", "a&b.shp")
    assert ui.legend(0) == ["1 (18)", "2 (18)"]
    ui.menu("close")
    ui.press("ab.shp", ui.window.centralWidget())
    assert ui.document.layer.name == "a&b"


def test_a_bad_file_gets_one_message_and_changes_nothing(squares):
    Path("bad.gpkg").write_text("junk")
    before = squares.document
    assert "bad.gpkg cannot be read" in squares.open("bad.gpkg").text()
    assert squares.press("OK") is None and squares.document is before


def test_several_layers_offer_a_choice_and_a_table_needs_no_map(ui, grid):
    grid.to_file("two.gpkg", layer="map")
    pyogrio.write_dataframe(pd.DataFrame(grid.drop(columns="geometry")), "two.gpkg", layer="table")
    ui.choose(ui.open("two.gpkg").findChild(Choice), "table")
    ui.press("Open")
    assert ui.window.grid is None and ui.in_front("table")
    assert ui.view("agreement").found.names == ["CLa", "CLb", "CLc"]
    assert "entropy" in repr(ui.view("validity").tables()).lower() and ui.dialog is None
    assert "no geometry" in ui.window.menus.actions["add_map"].toolTip()


def test_the_text_is_read_again_in_another_encoding(ui, grid):
    grid.assign(name="Київ").to_file("a.shp", encoding="cp1251")
    Path("a.cpg").write_text("UTF-8")
    ui.open("a.shp")
    ui.choose(ui.menu("reopen").findChild(Choice), "cp1251")
    ui.press("Open")
    assert ui.values("name")[0] == "Київ"
    assert "cp1251" in ui.window.status.layer.text()


def test_add_clusterings_names_a_doubtful_number_first(squares, grid):
    pd.DataFrame({"id": grid.code, "people": "1.234"}).to_csv("run.csv", sep=";", index=False)
    squares.menu("join")
    assert "“1.234” in people could have decimals or thousands" in squares.give_path("run.csv").outcome.text()
    squares.press("Cancel")


def test_add_clusterings_proposes_the_key_and_shows_the_match_first(squares, grid):
    pd.DataFrame({"id": "0" + grid.code.astype(str), "CL": grid.CLc})[:-2].to_csv("run.csv", sep=";")
    squares.menu("join")
    dialog = squares.give_path("run.csv")
    assert [choice.value for choice in dialog.keys[0]] == ["code", "id"]
    assert dialog.outcome.text().startswith(
        "34 of 36 rows match. 2 of the layer's rows have no match and get missing values: 1035, 1036"
    )
    assert "CL" not in squares.document.names
    squares.press("Match by row order")
    assert "34 rows, not 36" in dialog.error.text() and not dialog.ok.isEnabled()
    squares.press("Match by row order")
    squares.key(dialog, Key.Key_Return)
    squares.choose(squares.maps[1].chooser, "CL")
    assert squares.legend(1)[-1] == "no label (2)"


def test_save_leaves_a_shapefile_alone_and_the_document_restores_everything(squares):
    source = Path("squares.dbf").read_bytes()
    squares.make_clusters(["fcm"], ["u", "v"], k=2)
    squares.wheel(squares.maps[0].canvas, squares.at(1, 1), 2)
    squares.keys("Ctrl+S")
    squares.give_path("doc.gpkg")
    add_variable(squares)
    assert squares.keys("Ctrl+S") is None

    def seen():
        made = [squares.window.session.how_made(column) for column in squares.document.variables]
        return squares.mapped, squares.document.state.viewports, made, squares.view("profiles").summary.text()

    before, cameras = seen(), [panel.canvas.camera.box for panel in squares.maps]
    squares.menu("close")
    squares.open("doc.gpkg")
    assert seen() == before
    assert squares.maps[0].canvas.camera.box[0] == pytest.approx(cameras[0][0], abs=1)
    assert Path("squares.dbf").read_bytes() == source


@pytest.mark.parametrize(("answer", "layers", "pop"), [("Cancel", 2, 1), ("Add as", 3, 1), ("Replace", 2, 0)])
def test_save_asks_when_another_program_has_changed_the_layer(ui, answer, layers, pop):
    Path("doc.gpkg").write_bytes((DATA / "format_1.gpkg").read_bytes())
    ui.open("doc.gpkg")
    add_variable(ui)
    sql("doc.gpkg", "UPDATE layer SET pop = -1, fid = 100 WHERE fid = 1")
    assert "Another program has changed" in ui.keys("Ctrl+S").text()
    ui.press(answer)
    assert (
        len(pyogrio.list_layers("doc.gpkg")),
        sql("doc.gpkg", "SELECT count(*) FROM layer WHERE pop = -1")[0][0],
    ) == (layers, pop)
    assert ui.window.isWindowModified() == (answer == "Cancel")


@pytest.mark.parametrize(("answer", "stays"), [("Cancel", True), ("Discard", False), ("Save", False)])
def test_closing_with_unsaved_variables_asks_first(squares, answer, stays):
    add_variable(squares)
    assert "SELECTED" in squares.keys("Ctrl+Q").text()
    if squares.press(answer):
        squares.give_path("doc.gpkg")
    assert (squares.window.isVisible(), os.path.exists("doc.gpkg")) == (stays, answer == "Save")


def test_selected_rows_figures_and_the_report_are_written(squares):
    squares.click_legend(1, 0)
    for action, name in [
        ("export_selected", "rows.csv"),
        ("export_selected", "rows.gpkg"),
        ("figure_all", "maps.svg"),
        ("figure", "map.pdf"),
        ("report", "r"),
    ]:
        squares.menu(action)
        if action != "export_selected":
            squares.click(squares.dialog.ok)
        if name == "rows.csv":
            squares.click(squares.give_path(name).ok)
        else:
            assert squares.give_path(name) is None
    assert len(geomatch.read("rows.csv")) == len(geomatch.read("rows.gpkg")) == 12
    assert "1 (12/12)" in Path("maps.svg").read_text(encoding="utf-8")
    assert Path("map.pdf").read_bytes().startswith(b"%PDF") and "Cross-tables" in Path("r.html").read_text(
        encoding="utf-8"
    )
    squares.menu("copy_maps")
    assert squares.app.clipboard().image().width() > 1000


def test_an_unexpected_error_can_be_copied_and_variables_survive_it(squares, monkeypatch):
    add_variable(squares)
    monkeypatch.setattr("geomatch.gui.selection.Selection.invert", lambda _: 1 / 0)
    squares.window.menus.actions["invert"].trigger()
    assert isinstance(squares.dialog, QMessageBox)
    squares.press("Copy Details")
    assert "ZeroDivisionError" in squares.app.clipboard().text()
    squares.keys("Ctrl+S")
    squares.give_path("doc.gpkg")
    assert "SELECTED" in geomatch.read("doc.gpkg")
