"""The Variables sheet, and the choice of what describes clusters."""

from pathlib import Path

import numpy as np
import pandas as pd
from PySide6.QtTest import QTest

import geomatch
from geomatch.analysis.outcomes import chosen_outcomes
from tests.gui.driver import CTRL, SHIFT, Key


def opened(ui, document):
    document.save("a.gpkg")
    ui.start_opening("a.gpkg")
    ui.settle()
    return ui.menu("variables")


def test_many_edits_that_rest_on_each_other_are_one_step_of_undo(ui, grid):
    grid.loc[3, ["u", "v"]] = -9999
    sizes = pd.DataFrame({"CLb": [1, 2, 3], "persons": [2.5, 3.5, 1.5]})
    document = geomatch.open(grid, join=sizes, on="CLb").derive("a", "pop + 1").derive("b", "pop + 2")
    sheet = opened(ui, document.derive("c", "pop + 3"))
    before = ui.document.state
    assert sheet.grid.indexAt(ui.cell("u", "Missing codes")).data() == "-9999?"
    ui.click_cell("u", "Name")
    ui.click_cell("v", "Name", SHIFT)
    ui.type_cell("v", "Missing codes", "-9999")
    ui.click_cell("u", "Outcome")
    assert sheet.grid.indexAt(ui.cell("u", "Values")).data().endswith("1 missing")
    ui.click_cell("persons", "Population")
    ui.click_cell("persons", "Per row")
    ui.click_cell("CLb", "Geography")
    ui.type_cell("CLa", "Label", "Halves")
    ui.type_cell("a", "Name", "x")
    ui.type_cell("b", "Name", "a")
    ui.type_cell("x", "Name", "b")
    ui.click_cell("c", "Name")
    ui.press("Delete")
    assert ui.document.state == before
    assert ui.press("OK") is None
    document = ui.document
    state = document.state
    assert list(map(document.name, chosen_outcomes(document))) == ["u", "v"]
    assert np.flatnonzero(np.isnan(document.numbers(document.find("v")))).tolist() == [3]
    assert (document.name(state.population), state.geographies) == ("persons", (document.find("CLb"),))
    assert document.find("CLb") not in state.indicators
    assert (ui.variables, ui.values("b")[0], ui.mapped[0]) == (["persons", "b", "a"], grid["pop"][0] + 1, "Halves")
    ui.menu("undo")
    assert ui.document.state == before


def test_a_refusal_keeps_the_edits_and_changes_nothing(ui, grid):
    sheet = opened(ui, geomatch.open(grid).derive("a", "pop + 1"))
    before = ui.document.state
    ui.type_cell("u", "Missing codes", "many")
    assert "not a code" in sheet.error.text()
    ui.type_cell("u", "Label", "East")
    ui.type_cell("a", "Name", "POP")
    assert "already a column" in ui.press("OK").error.text()
    assert ui.document.state == before
    ui.type_cell("POP", "Name", "b")
    assert ui.press("OK") is None
    assert (ui.variables, ui.document.label(ui.document.find("u"))) == (["b"], "East")


def test_labels_come_from_a_file_or_the_clipboard_and_the_filter_finds_them(ui, grid):
    Path("d.csv").write_text("name,label\npop,People\nzip,Absent\n")
    sheet = opened(ui, geomatch.open(grid))
    ui.press("Labels from File")
    ui.give_path("d.csv")
    assert sheet.remark.text().endswith("the layer lacks: zip.")
    ui.click_cell("u", "Label")
    ui.app.clipboard().setText("Far east\nFar north\n")
    QTest.keyClick(sheet.grid, Key.Key_V, CTRL)
    ui.type(sheet.filter, "far")
    ui.click_cell("v", "Outcome")
    ui.key(sheet.grid, Key.Key_Space)
    QTest.keyClick(sheet.grid, Key.Key_A, CTRL)
    ui.key(sheet.grid, Key.Key_Space)
    ui.press("OK")
    assert list(map(ui.document.label, chosen_outcomes(ui.document))) == ["Far east", "Far north"]
    assert ui.document.label(ui.document.find("pop")) == "People"


def test_only_the_columns_in_sight_are_looked_at(ui, monkeypatch):
    from geomatch.gui.dialogs import variables_model

    glances = []
    glance = variables_model.glance
    monkeypatch.setattr(variables_model, "glance", lambda *given: glances.append(given) or glance(*given))
    frame = pd.DataFrame(np.random.default_rng(0).random((20, 1900))).add_prefix("x")
    opened(ui, geomatch.open(frame))
    assert 0 < len(glances) < 60


def test_profiles_and_names_follow_the_choice_of_variables(ui, grid):
    opened(ui, geomatch.open(grid).derive("lp", "log(pop)").cluster("kmeans", "lp", k=2, name="T"))
    ui.type_cell("pop", "Label", "People")
    ui.press("OK")
    view = ui.view("profiles")
    ui.choose(view.subject.choice, "T")
    ui.tick(ui.press("Describe By", view).ticks, "lp", "People")
    ui.press("OK")
    ui.press("Use as Names", view)
    document = ui.document
    assert sorted(document.style(document.find("T")).names.values()) == ["near the average", "very low People"]
    assert document.recipe(document.find("T")).variables == (document.find("lp"),)
    ui.click(view.chart.viewport(), ui.spot(view.chart, "People\nClick"))
    assert ui.maps[-1].title.text() == "People"
