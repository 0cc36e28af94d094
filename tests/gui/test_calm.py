"""Nothing moves, opens or recolours unless it was asked for."""

import numpy as np
from PySide6.QtCore import QPoint

from geomatch.gui.dialogs.styles import DESCRIPTION
from geomatch.maps.clusters import ClusterMap
from tests.render.test_region_colours import layer


def places(ui):
    return [(panel.mapTo(ui.window, QPoint()), panel.size()) for panel in ui.maps]


def map_colours(ui):
    return [panel.legend.theme.colours for panel in ui.maps]


def variables(ui):
    return [ui.document.label(column) for column in ui.window.session.measured()[-3:]]


def test_long_work_waits_to_be_shown_and_undo_takes_its_announcement(ceara):
    ui = ceara
    strip = ui.window.finished
    ui.window.session.longest_wait = 0
    before = ui.mapped, places(ui), map_colours(ui)
    for k in (3, 4):
        ui.make_clusters(["hierarchical"], variables(ui), k=k)
    assert (ui.mapped, places(ui), map_colours(ui)) == before and ui.in_front("agreement")
    assert strip.text.text().endswith("and 1 other")
    ui.keys("Ctrl+Z")
    ui.press("Show", strip)
    assert ui.mapped == [*before[0], "CL_hierarchical_k3"] and not ui.in_front("agreement") and not strip.isVisible()
    ui.view("agreement")
    ui.type(ui.menu("robustness").runs, "8")
    ui.click(ui.dialog.ok)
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
    assert legend.theme.caption.startswith("70 regions. Colour only") and not legend._in_view()
    ui.click(legend.viewport(), legend._link_rect().center())
    ui.click_legend(0, 5)
    assert ui.selected == np.flatnonzero(np.array(ui.values("CLa")) == 5).tolist()
