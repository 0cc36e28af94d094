"""Nothing moves, opens or recolours unless it was asked for."""

from threading import Event
from unittest.mock import patch

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from geomatch.gui.dialogs.styles import DESCRIPTION
from geomatch.maps.clusters import ClusterMap
from geomatch.steps.apply import prepare
from tests.gui.driver import CTRL, LEFT, PLAIN, Key
from tests.render.test_region_colours import layer


def places(ui):
    return [(panel.mapTo(ui.window, QPoint()), panel.size()) for panel in ui.maps]


def map_colours(ui):
    return [panel.legend.theme.colours for panel in ui.maps]


def variables(ui):
    return [ui.document.label(column) for column in ui.window.session.measured()[-3:]]


def run_while(ui, dialog, meanwhile):
    """Every job counts as long. Input goes to the system's window, as a real mouse's and keyboard's does."""
    ui.window.session.longest_wait = 0
    released = Event()

    def held(*arguments):
        released.wait(60)
        return prepare(*arguments)

    with patch("geomatch.gui.session.prepare", held):
        QTest.mouseClick(dialog.ok, LEFT)
        meanwhile(ui.window.windowHandle())
        released.set()
    ui.settle()


def press_a_key(window):
    QTest.keyClick(window, Key.Key_F7)


def press_a_shortcut(window):
    QTest.keyClick(window, Key.Key_I, CTRL)


def click_the_status_bar(window):
    QTest.mouseClick(window, LEFT, PLAIN, QPoint(5, window.height() - 5))


def fidget(window):
    QTest.mouseMove(window, QPoint(200, 300))
    QTest.keyClick(window, Key.Key_Shift)


def test_long_work_comes_up_for_a_user_who_only_waited(ceara):
    ui = ceara
    run_while(ui, ui.fill_run(["hierarchical"], variables(ui), k=3), fidget)
    assert ui.mapped[-1] == "CL_hierarchical_k3" and ui.in_front("agreement")
    assert not ui.window.finished.isVisible()


@pytest.mark.parametrize("meanwhile", [press_a_shortcut, click_the_status_bar])
def test_long_work_fills_an_empty_map_and_moves_nothing_else(ui, meanwhile):
    ui.menu("sample_georgia")
    ui.view("history")
    before = places(ui)
    run_while(ui, ui.fill_run(["hierarchical"], variables(ui), k=(3, 4)), meanwhile)
    assert ui.mapped == ["CL_hierarchical_k3"] and places(ui) == before and ui.in_front("history")
    ui.press("Show", ui.window.finished)
    assert ui.mapped == ["CL_hierarchical_k3", "CL_hierarchical_k4"]


def test_long_work_waits_to_be_shown_and_undo_takes_its_announcement(ceara):
    ui = ceara
    strip = ui.window.finished
    before = ui.mapped, places(ui), map_colours(ui)
    for k in (3, 4):
        run_while(ui, ui.fill_run(["hierarchical"], variables(ui), k=k), press_a_key)
    assert (ui.mapped, places(ui), map_colours(ui)) == before and ui.in_front("agreement")
    assert strip.text.text().endswith("and 1 other")
    ui.keys("Ctrl+Z")
    ui.press("Show", strip)
    assert ui.mapped == [*before[0], "CL_hierarchical_k3"] and ui.in_front("agreement") and not strip.isVisible()
    ui.type(ui.menu("robustness").runs, "8")
    run_while(ui, ui.dialog, press_a_key)
    assert ui.in_front("agreement")
    ui.press("Show", strip)
    assert ui.in_front("robustness") and len(ui.maps) == 3


def test_notes_and_a_subset_move_no_map_and_the_whole_is_the_subset(squares):
    ui = squares
    before = places(ui)
    ui.window.notice.say("A long note. " * 40)
    ui.settle()
    assert places(ui) == before
    assert ui.window.childAt(ui.window.notice.text.mapTo(ui.window, QPoint(5, 5))) is ui.window.notice.text
    ui.window.session.selection.apply(np.arange(36) < 2, "replace")
    ui.menu("subset")
    assert ui.window.banner.isVisible() and places(ui) == before and not ui.window.floating.height()
    fitted = ui.document.state.viewports
    ui.keys("Ctrl+-")
    ui.keys("Ctrl+0")
    assert ui.document.state.viewports == fitted and all(fitted)


def test_a_click_in_agreement_keeps_the_users_maps_and_colours(ceara):
    ui = ceara
    own, tints = ui.mapped, map_colours(ui)
    ward, schc, redcap = "CLhc", "CLschc", "CLred"
    view = ui.view("agreement")

    def pick(first, second):
        chart = view.matrices[0].chart
        ui.click(chart.viewport(), ui.spot(chart, f"{first} and {second}"))
        assert view.line.text().startswith(f"{first} and {second}")
        assert ui.mapped[:2] == own and map_colours(ui)[:2] == tints
        return ui.mapped[2:]

    assert pick(ward, schc) == [ward, schc]
    assert pick(schc, redcap) == [redcap, schc]
    assert pick(own[1], schc) == [redcap, schc]
    ui.choose(ui.maps[2].chooser, ward)
    assert pick(own[0], redcap) == [ward, redcap]


def test_a_click_in_a_legend_makes_its_map_active(squares):
    for index in (1, 0):
        squares.click_legend(index, 0)
        assert squares.document.state.active == index


def test_make_clusters_remembers_its_methods_and_the_names_have_descriptions(ceara):
    ui = ceara
    ui.make_clusters(["kmeans", "hierarchical", "fcm"], variables(ui), k=3)
    assert ui.menu("cluster").method.value == ["kmeans", "hierarchical", "fcm"]
    ui.press("Cancel")
    model = ui.menu("style").model
    assert any(name in model.index(row, DESCRIPTION).data() for name in variables(ui) for row in range(3))


def test_an_error_leaves_the_histogram_its_room(ceara):
    dialog = ceara.menu("derive")
    dialog.complain("This is wrong. " * 30)
    ceara.settle()
    assert dialog.histogram.geometry().bottom() < dialog.preview.y()
    assert dialog.preview.geometry().bottom() < dialog.error.y()


def test_many_regions_are_listed_only_on_request(ui):
    layer(0).to_file("regions.gpkg")
    ui.open("regions.gpkg")
    assert ui.document.state.maps[0] == ClusterMap(ui.document.find("CLa"))
    legend = ui.maps[0].legend
    assert legend.theme.caption.startswith("70 regions in all. Colour only") and not legend._in_view()
    ui.click(legend.viewport(), legend._link_rect().center())
    ui.click_legend(0, 5)
    assert ui.selected == np.flatnonzero(np.array(ui.values("CLa")) == 5).tolist()
