"""Hot spots in the window: the dialog, both counts, and the switch between them."""

import pytest

import geomatch
from geomatch.steps import hotspots
from geomatch.steps.delete import Delete
from geomatch.steps.rename import Rename
from tests.support import grid_frame

FRAME = grid_frame(12)


@pytest.fixture
def spots(ui):
    FRAME.to_file("grid.gpkg")
    ui.open("grid.gpkg")
    dialog = ui.menu("hotspots")
    ui.tick(dialog.fields["variable"].ticks, "pop", "u")
    ui.press("Run")
    return ui


def labels(variable, rule):
    return geomatch.hotspots(FRAME, variable, significance=rule, name="H").H.tolist()


def test_the_dialog_makes_maps_and_the_view_has_both_counts(spots):
    assert spots.mapped[-2:] == ["LISA_pop", "LISA_u"]
    assert spots.values("LISA_u") == labels("u", "fdr")
    assert spots.in_front("hotspots")
    view = spots.view("hotspots")
    assert view.table.texts.headings[2:] == ["u\nFDR", "u\n0.05"]
    assert [cells[0] for cells in view.table.texts.cells[2:]] == [
        str(labels("u", rule).count("High-High")) for rule in ("fdr", "0.05")
    ]
    assert [button.isChecked() for button in view.rules.values()] == [True, False]


def test_the_view_follows_renaming_deleting_and_undo(spots):
    view = spots.view("hotspots")
    spots.window.session.apply(Rename(spots.document.find("LISA_u"), "East"))
    spots.window.session.apply(Delete(spots.document.find("LISA_u_p")))
    spots.settle()
    assert view.table.isVisible()
    for _ in range(3):
        spots.menu("undo")
    assert not view.table.isVisible()
    assert spots.press("Hot Spots", view).windowTitle() == "Hot Spots"


def test_one_click_switches_the_rule_without_drawing_again(spots, monkeypatch):
    expected = {rule: labels("u", rule) for rule in ("fdr", "0.05")}
    assert expected["fdr"] != expected["0.05"]
    monkeypatch.delattr(hotspots, "local_test")
    view = spots.view("hotspots")
    variables = spots.variables
    spots.click(view.rules["0.05"])
    assert spots.values("LISA_u") == expected["0.05"]
    assert spots.variables == variables
    assert [button.isChecked() for button in view.rules.values()] == [False, True]
    spots.menu("undo")
    assert spots.values("LISA_u") == expected["fdr"]
    assert [button.isChecked() for button in view.rules.values()] == [True, False]
