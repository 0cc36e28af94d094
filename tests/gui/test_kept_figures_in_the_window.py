"""Composing a figure in its dialog, and keeping it."""

from pathlib import Path

import pytest
from PySide6.QtTest import QTest

import geomatch
from geomatch.document.charts import CrosstabChart
from geomatch.steps.delete import Delete
from geomatch.steps.figures import kept_figures
from tests.gui.driver import Key


def kept(ui):
    return kept_figures(ui.document.state.history)


def drawn(ui, dialog):
    ui.wait(lambda: dialog.is_current)
    return dialog


def turn_to(ui, dialog, tab):
    ui.click(dialog.tabs.tabBar(), dialog.tabs.tabBar().tabRect(tab).center())


def reopened(ui):
    ui.menu("figures_kept")
    return drawn(ui, ui.press("Change"))


@pytest.fixture
def keeping(ui, grid):
    document = geomatch.open(grid).cluster("kmeans", "u,v", 3)
    panels = ["map CL extent=0,0,3,3", "profile CL show=boxes title="]
    document.keep_figure("types.png", panels, dpi=40, line_weight=0.25, weight_by="pop", palette="colour_blind")
    document.save("a.gpkg")
    ui.open("a.gpkg")
    return ui


def test_a_figure_is_composed_kept_and_undone(squares):
    ui = squares
    dialog = drawn(ui, ui.menu("figure"))
    menu = dialog.panels.add.menu()
    menu.popup(dialog.pos())
    ui.click(menu, menu.actionGeometry(next(a for a in menu.actions() if a.text().startswith("Cross"))).center())
    ui.press("Up")
    ui.type(drawn(ui, dialog).panels.title, "Overlap")
    turn_to(ui, dialog, 2)
    ui.choose(dialog.extent.way, "A condition")
    ui.type(dialog.extent.text, "nothing > 2")
    assert "nothing" in drawn(ui, dialog).error.text()
    assert not dialog.keep.isEnabled()
    ui.type(dialog.extent.text, "u > 2")
    ui.type(drawn(ui, dialog).name, "../pair.pdf")
    assert "without a folder" in ui.press("Keep").error.text()
    ui.type(dialog.name, "pair.pdf")
    assert ui.press("Keep") is None
    figure = kept(ui)["pair.pdf"]
    assert isinstance(figure.panels[0].content, CrosstabChart)
    assert [panel.title for panel in figure.panels] == ["Overlap", None]
    assert figure.extent.to_plain(ui.document.name) == "u > 2"
    ui.menu("undo")
    assert not kept(ui)


def test_a_saved_figure_opens_as_it_was_left_until_the_map_changes(squares):
    ui = squares
    dialog = drawn(ui, ui.menu("figure"))
    ui.type(dialog.title, "First try")
    turn_to(ui, dialog, 2)
    ui.choose(dialog.extent.way, "A condition")
    ui.type(dialog.extent.text, "u > 2")
    saved = drawn(ui, dialog).figure()
    ui.press("Save…")
    ui.give_path("first.png")
    assert drawn(ui, ui.menu("figure")).figure() == saved
    ui.press("Cancel")
    ui.click_legend(1, 0)
    assert drawn(ui, ui.menu("figure")).figure().title is None


def test_the_selection_can_be_the_extent(squares):
    squares.click_legend(1, 0)
    dialog = squares.menu("figure")
    turn_to(squares, dialog, 2)
    squares.choose(dialog.extent.way, "The selection")
    assert drawn(squares, dialog).figure().extent.bounds == pytest.approx((0, 0, 6, 2), abs=0.2)


def test_reopening_changes_nothing_but_what_the_user_does(keeping):
    ui = keeping
    before = kept(ui)["types.png"]
    ui.type(reopened(ui).name, "renamed.svg")
    ui.press("Keep")
    assert kept(ui) == {"renamed.svg": before}
    ui.menu("figures_kept")
    ui.press("Remove")
    assert not kept(ui)
    ui.press("Close")
    ui.menu("undo")
    ui.menu("undo")
    assert kept(ui) == {"types.png": before}


def test_all_are_saved_in_one_action_which_asks_before_replacing(keeping):
    ui = keeping
    Path("out").mkdir()
    Path("out/types.png").write_text("mine")
    ui.menu("figures_kept")
    ui.press("Save All")
    assert "types.png" in ui.give_path(Path("out").resolve()).text()
    assert Path("out/types.png").read_text() == "mine"
    ui.press("Replace")
    geomatch.figures("a.gpkg", folder=".")
    assert Path("out/types.png").read_bytes() == Path("types.png").read_bytes()


def test_a_figure_of_a_deleted_column_says_so_and_can_be_mended(keeping):
    ui = keeping
    ui.window.session.apply(Delete(ui.document.find("CL")))
    assert "CL, now deleted" in ui.menu("figures_kept").list.item(0).text()
    dialog = drawn(ui, ui.press("Change"))
    assert "CL has been deleted" in dialog.error.text()
    next(a for a in dialog.panels.add.menu().actions() if a.text() == "Validity").trigger()
    for _ in range(2):
        QTest.keyClick(dialog.panels.list, Key.Key_Home)
        ui.press("Remove")
    drawn(ui, dialog)
    assert ui.press("Keep") is None
    assert len(kept(ui)["types.png"].panels) == 1


@pytest.mark.parametrize("name", ["agreement", "crosstab", "profiles", "chance", "flow", "silhouettes", "scatter"])
def test_a_views_chart_can_be_kept(keeping, name):
    ui = keeping
    view = ui.view(name)
    next(action for action in view.menu.actions() if action.text() == "Save as Figure…").trigger()
    drawn(ui, ui.dialog)
    assert ui.press("Keep") is None
    assert len(kept(ui)) == 2
