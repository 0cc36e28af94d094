"""The textbook's chapter on Ceará."""

from collections import Counter

import geopandas as gpd
import numpy as np
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from tests.gui.driver import Key
from tests.support import CEARA

MATCHED = [
    "1 (6)",
    "2 (4)",
    "3 (11)",
    "4 (10)",
    "5 (8)",
    "6 (1)",
    "7 (0)",
    "8 (0)",
    "9 (0)",
    "10 (1)",
    "11 (0)",
    "12 (0)",
    "unmatched (143)",
]


def make_match(ui):
    ui.click(ui.window.menus.toolbar.widgetForAction(ui.window.menus.actions["match"]))
    if not ui.dialog.clusters.value:
        ui.tick(ui.dialog.clusters, "2 (41)")
    return ui.dialog


def test_it_opens_on_two_maps_and_the_agreement_dock(ceara):
    assert [panel.chooser.currentText() for panel in ceara.maps] == ["CLskat", "CLkm"]
    assert ceara.maps[0].canvas.raster is ceara.maps[1].canvas.raster
    assert (
        ceara.window.panes.views[ceara.kind("agreement")]
        .matrices[0]
        .summary.text()
        .startswith("Closest: CLschc and CLred (0.910)")
    )
    assert ceara.window.grid.width() > 0.65 * ceara.window.width()


def test_kmeans_cluster_1_selects_31_shapes_in_both_maps(ceara):
    ceara.click_legend(1, 0)
    assert (len(ceara.selected), ceara.legend(1)[0], ceara.legend(0)[:3]) == (
        31,
        "1 (31/31)",
        ["1 (21/107)", "2 (6/41)", "3 (3/15)"],
    )
    for panel in ceara.maps:
        theme, rows, pixels = panel.legend.theme, panel.canvas.raster.rows, panel.canvas.frame.pixels
        own = np.array([int(colour[1:], 16) for colour in theme.colours])[theme.codes]
        assert np.unique(rows[(rows >= 0) & (pixels & 0xFFFFFF == own[rows])]).tolist() == ceara.selected


def test_a_cell_maps_its_pair_and_schc_3_lies_in_redcap_4_and_2(ceara):
    chart = ceara.view("agreement").matrices[0].chart
    ceara.click(chart.viewport(), ceara.spot(chart, "CLschc and CLred"))
    assert [panel.chooser.currentText() for panel in ceara.maps] == ["CLskat", "CLkm", "CLschc", "CLred"]
    ceara.click_legend(2, 2)
    assert [text for text in ceara.legend(3) if "(0/" not in text] == ["2 (5/52)", "4 (16/16)"]


def test_skater_2_against_kmeans_is_previewed_mapped_and_exported(ceara):
    before = ceara.view("agreement").found
    dialog = make_match(ceara)
    rows = [dialog.preview.topLevelItem(i) for i in range(dialog.preview.topLevelItemCount())]
    assert [f"{row.text(0)} ({row.text(1)})" for row in rows] == MATCHED
    ceara.key(dialog, Key.Key_Return)
    assert (ceara.legend(2), ceara.maps[2].title.text()) == (MATCHED, "CLskat cluster 2 in CLkm")
    assert ceara.maps[2].legend.theme.colours[:12] == ceara.maps[1].legend.theme.colours
    assert ceara.maps[2].canvas.frame.borders.any()
    assert ceara.view("agreement").found.matrices["ari"] is before.matrices["ari"]

    ceara.menu("export")
    ceara.give_path("out")
    back, source = gpd.read_file("out.gpkg", layer="ceara"), gpd.read_file(CEARA)
    assert Counter(back.CL_COM.fillna(0)) == {1: 6, 2: 4, 3: 11, 4: 10, 5: 8, 6: 1, 10: 1, 0: 143}
    assert back.drop(columns="CL_COM").to_wkb().equals(source.to_wkb()) and back.crs == source.crs
    assert ceara.window.isWindowModified(), "a copy is not the document's own file"


def test_the_dialog_works_by_keyboard_alone(ceara):
    dialog = ceara.keys("Ctrl+M")
    ceara.wait(dialog.isActiveWindow)
    for keys in ("Alt+L", "Home", "Down", "Space", "Return"):
        QTest.keySequence(dialog.focusWidget() or dialog, QKeySequence(keys))
    ceara.settle()
    assert ceara.legend(2) == MATCHED


def test_a_taken_name_is_never_replaced(ceara):
    ceara.key(make_match(ceara), Key.Key_Return)
    dialog = make_match(ceara)
    assert dialog.name.text() == "CL_COM_2"
    ceara.type(dialog.name, "clkm")
    assert ceara.press("Make Map") is dialog
    assert dialog.error.text() == "There is already a column clkm. clkm_2 is free."
    assert ceara.variables == ["CL_COM"]
