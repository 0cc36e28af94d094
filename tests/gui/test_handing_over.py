"""Exporting chosen columns, copying tables, and the report's dialog."""

import re
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from geomatch.core.tables import Field, Table, label_field
from geomatch.gui import copying


@pytest.fixture
def wide(ui, grid, in_tmp):
    grid.assign(half=grid.CLa.map({1: "West", 2: "East"}), **{f"x{i}": grid.u + i for i in range(9)}).to_file("w.gpkg")
    ui.open("w.gpkg")
    return ui


def test_an_export_starts_from_the_places_and_the_clusterings(wide):
    wide.menu("export")
    dialog = wide.give_path("rows.xlsx")
    assert dialog.count.text() == "5 of 18 columns"
    wide.click(dialog.ok)
    assert next(openpyxl.load_workbook("rows.xlsx").active.values) == ("code", "name", "CLa", "CLb", "CLc")


def test_the_selected_rows_get_the_ticked_columns_and_none_is_refused(wide, grid):
    wide.click_legend(1, 0)
    wide.menu("export_selected")
    dialog = wide.give_path("rows.csv")
    wide.press("None")
    wide.click(dialog.ok)
    assert dialog.error.text() == "Tick at least one column." and not Path("rows.csv").exists()
    wide.tick(dialog.ticks, "name", "pop")
    wide.click(dialog.ok)
    assert pd.read_csv("rows.csv").values.tolist() == grid[grid.CLb == 1][["name", "pop"]].values.tolist()


def test_copied_rows_are_a_table_and_also_text(wide, grid):
    wide.menu("copy_columns")
    wide.press("None")
    wide.tick(wide.dialog.ticks, "name", "u")
    wide.click(wide.dialog.ok)
    content = wide.app.clipboard().mimeData()
    assert content.text().splitlines()[1] == f'"Place 0"\t{grid.u[0]}'
    assert content.html().count("<tr>") == 37 and f'x:num="{grid.u[0]}">{grid.u[0]:.2f}</td>' in content.html()


def test_a_copied_result_keeps_text_as_text_and_a_large_one_is_plain(squares, monkeypatch):
    table = Table("t", [label_field("<b>", ["=1+1", "007"]), Field("Share", [0.12345, None], "{}".format)])
    copying.copy_table(squares.window, table)
    squares.settle()
    texts = re.findall(r'sdnum="1033;1033;@">([^<]+)<', squares.app.clipboard().mimeData().html())
    assert texts[:4] == ["&lt;b&gt;", "Share", "=1+1", "007"]
    monkeypatch.setattr(copying, "MAX_FORMATTED_CELLS", 3)
    copying.copy_table(squares.window, table)
    squares.settle()
    assert not squares.app.clipboard().mimeData().hasHtml() and "007" in squares.app.clipboard().text()


def test_the_report_has_the_text_the_places_and_the_ticked_sections(wide):
    wide.menu("report")
    dialog = wide.dialog
    assert not dialog.sections["places"].isEnabled()
    wide.choose(dialog.geography, "half")
    wide.click(dialog.text.viewport())
    QTest.keyClicks(dialog.text, "Hello")
    for key, box in dialog.sections.items():
        if key not in ("places", "methods"):
            wide.click(box, QPoint(8, box.height() // 2))
    wide.click(dialog.ok)
    assert wide.give_path("r.html") is None
    page = Path("r.html").read_text(encoding="utf-8")
    assert re.findall('<h2 id="(.*?)"', page) == ["places", "methods"] and "West (100%)" in page
    assert 'class="lead">Hello<' in page
    wide.menu("report")
    assert wide.dialog.text.toPlainText() == "Hello" and not wide.dialog.sections["validity"].isChecked()
