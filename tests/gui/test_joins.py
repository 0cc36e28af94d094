"""What the window shows before a join, and what it offers when a repeated value is refused."""

import pytest

import geomatch
from geomatch.analysis.comparison import comparison
from geomatch.gui.questions import ColumnQuestion
from tests.api.test_boundaries import strips


@pytest.fixture
def joined(ui):
    layer = strips([0, 1, 2, 3, 4], 3035, CL=[1, 1, 2, 2])
    zones = strips([0, 3, 4], 3035, persons=[2.5, 4.5])
    geomatch.open(layer).join(zones, by_location=True).save("joined.gpkg")
    ui.open("joined.gpkg")
    return ui


def questions(ui):
    return [question for question in ui.window.findChildren(ColumnQuestion) if question.isVisible()]


def test_a_refused_weight_is_declared_in_its_dialog_and_undone(joined):
    joined.choose(joined.menu("weight_by").choice, "persons")
    joined.press("OK")
    assert joined.document.state.weight_by is None and len(questions(joined)) == 1
    joined.press("It Holds for Each Row")
    assert joined.document.row_weights(joined.document.state.weight_by).tolist() == [2.5, 2.5, 2.5, 4.5]
    joined.keys("Ctrl+Z")
    joined.keys("Ctrl+Z")
    joined.choose(joined.menu("weight_by").choice, "persons")
    joined.press("OK")
    assert joined.document.state.weight_by is None and len(questions(joined)) == 1


def test_a_refused_legend_sum_is_declared_in_its_dialog(joined):
    joined.choose(joined.menu("legend_sums").focusWidget(), "persons")
    joined.press("OK")
    joined.press("It Holds for Each Row")
    assert [entry.partition(": ")[2] for entry in joined.legend(1)] == ["7.5, +25.0%", "4.5, -25.0%"]


def test_a_refused_sum_of_regions_is_declared_in_its_dialog(joined):
    dialog = joined.menu("export_regions")
    joined.choose(dialog.indicator, "CL")
    joined.tick(dialog.sums, "persons")
    joined.press("Export")
    joined.press("It Holds for Each Row")
    joined.give_path("regions.gpkg")
    assert geomatch.read("regions.gpkg").persons_sum.tolist() == [5, 7]


def test_the_preview_of_a_join_by_location_follows_the_ticks(ui):
    strips([0, 2, 4, 6], 3035, id=[1, 2, 3]).to_file("rows.gpkg")
    strips([0, 1, 3, 4, 6], 3035, CLa=[1, 1, 1, 2], CLb=[1, 2, 2, 3]).to_file("zones.gpkg")
    ui.open("rows.gpkg")
    ui.menu("join")
    ui.give_path("zones.gpkg")
    dialog = ui.dialog
    assert "3 wholly in one zone, 0 split" in dialog.outcome.text()
    ui.tick(dialog.columns, "CLa")
    assert "2 wholly in one zone, 1 split" in dialog.outcome.text()
    ui.tick(dialog.columns, "CLb")
    assert dialog.columns.value == []
    assert "1 wholly in one zone, 2 split" in dialog.outcome.text()
    ui.press("Add")
    assert "1 wholly in one zone, 2 split" in ui.document.state.history[-1].notes[0]


def test_the_zones_chosen_for_one_layer_of_an_overlay_leave_the_others_alone(ui):
    strips([0, 2, 4], 3035, kind=["a", "b"]).to_file("first.gpkg")
    strips([0, 1, 3, 4], 3035, kind=["a", "a", "b"], CL=[1, 2, 2]).to_file("second.gpkg")
    ui.open("first.gpkg")
    ui.menu("overlay")
    ui.give_path("second.gpkg")
    ui.choose(ui.dialog.zones[0], "kind")
    ui.press("Compare")
    document = ui.document
    assert list(map(document.name, document.state.indicators)) == ["kind", "CL"]
    assert comparison(document, weight_by=document.state.weight_by).shuffled is None
