"""On 6 by 6 unit squares, where row 6 y + x has its lower left corner at (x, y)."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from geomatch.gui.dialogs.styles import COLOUR, IGNORED
from geomatch.maps.colours import NOT_CLUSTERED
from tests.gui.driver import CTRL, LEFT, MIDDLE, PLAIN, SHIFT, Key


def test_click_shift_click_and_a_click_on_nothing(squares):
    canvas = squares.maps[0].canvas
    for place, held, expected in [
        ((1.5, 0.5), PLAIN, [1]),
        ((2.5, 1.5), SHIFT, [1, 8]),
        ((1.5, 0.5), SHIFT, [8]),
        ((-0.1, 3), PLAIN, []),
    ]:
        squares.click(canvas, squares.at(*place), held)
        assert squares.selected == expected


def test_a_drag_selects_centres_and_shift_adds_and_ctrl_subtracts(squares):
    squares.drag_on_map((0.1, 0.1), (5, 5), (2.4, 1.7))
    assert squares.selected == [0, 1, 6, 7]
    squares.drag_on_map((4.2, 4.2), (5.8, 4.8), held=SHIFT, index=1)
    squares.drag_on_map((0.2, 0.2), (0.8, 3), held=CTRL)
    assert squares.selected == [1, 7, 28, 29]
    squares.keys("Ctrl+I")
    assert len(squares.selected) == 32
    squares.keys("Esc")
    assert squares.selected == []


def test_circle_and_lasso(squares):
    squares.keys("C")
    squares.drag_on_map((2.5, 2.5), (3.7, 2.5))
    assert squares.selected == [8, 13, 14, 15, 20]
    squares.keys("L")
    squares.drag_on_map((0.1, 5.9), (2.2, 5.9), (0.1, 3.8))
    assert squares.selected == [24, 30, 31]


def test_the_outline_is_a_brush_that_selects_as_it_moves_and_a_burst_selects_once(squares):
    squares.drag_on_map((0.1, 0.1), (1.9, 0.9))
    canvas, heard = squares.maps[0].canvas, []
    squares.window.session.selected.connect(heard.append)
    QTest.mousePress(canvas, LEFT, PLAIN, squares.at(1, 0.5))
    for x in (2, 3, 4, 3):
        QTest.mouseMove(canvas, squares.at(x, 5.5))
    squares.settle()
    assert (squares.selected, len(heard), squares.legend(0)) == ([32, 33], 1, ["1 (1/18)", "2 (1/18)"])
    QTest.mouseRelease(canvas, LEFT, PLAIN, squares.at(3, 5.5))
    colour = squares.maps[1].legend.theme.colours[2]
    assert squares.pixel(2.5, 5.5, 1) == colour != squares.pixel(0.5, 5.5, 1)


def test_legend_rows_select_and_a_selection_is_saved_as_a_variable(squares):
    squares.click_legend(1, 0)
    squares.click_legend(1, 2, SHIFT)
    assert squares.selected == [*range(12), *range(24, 36)]
    squares.key(squares.menu("save_selection"), Key.Key_Return)
    assert squares.values("SELECTED") == [1] * 12 + [0] * 12 + [1] * 12
    assert squares.document.find("SELECTED") not in squares.document.state.indicators
    squares.keys("Ctrl+Z")
    assert "SELECTED" not in squares.document.names


def test_the_wheel_zooms_at_the_pointer_and_all_maps_follow_until_unlinked(squares):
    first, second = (panel.canvas for panel in squares.maps)
    at, whole = squares.at(1, 1), first.camera
    squares.wheel(first, at, 3)
    assert not first.sharp
    squares.settle()
    assert first.sharp and first.camera == second.camera
    assert first.camera.scale_x == pytest.approx(whole.scale_x * 1.25**3)
    assert (squares.at(1, 1) - at).manhattanLength() <= 2
    squares.keys("Ctrl+L")
    squares.wheel(second, at, -1)
    assert first.camera.scale_x > second.camera.scale_x
    squares.keys("Ctrl+L")
    squares.keys("Ctrl+0")
    assert first.camera == second.camera == whole


@pytest.mark.parametrize("how", ["middle", "space", "tool"])
def test_panning(squares, how):
    canvas, at = squares.maps[0].canvas, squares.at(3, 3)
    if how == "space":
        QTest.keyPress(canvas, Key.Key_Space)
    elif how == "tool":
        squares.menu("pan")
    squares.drag(canvas, [at, at + QPoint(20, 0), at + QPoint(40, -30)], button=MIDDLE if how == "middle" else LEFT)
    assert (squares.at(3, 3, 1) - at - QPoint(40, -30)).manhattanLength() <= 1
    assert squares.selected == []


def test_zoom_to_selection_and_the_tooltip(squares):
    canvas = squares.maps[0].canvas
    squares.click(canvas, squares.at(4.5, 0.5))
    squares.menu("zoom_selection")
    left, _, right, _ = canvas.camera.box
    assert 3 < left < 4 and 5 < right < 6
    assert squares.tooltip(canvas, squares.at(4.5, 0.5)).splitlines()[:3] == ["Place 4", "CLa: 2", "CLb: 1"]


def test_nine_maps_share_one_raster_and_can_be_changed_and_closed(squares):
    for _ in range(7):
        squares.keys("Ctrl+N")
    assert len(squares.maps) == 9
    assert len({panel.canvas.raster for panel in squares.maps}) == 1
    assert not any(a.geometry().intersects(b.geometry()) for a in squares.maps for b in squares.maps if a is not b)
    squares.choose(squares.maps[4].chooser, "CLb")
    squares.click(squares.maps[0].closer)
    assert [panel.chooser.currentText() for panel in squares.maps[:4]] == ["CLb", "CLc", "CLa", "CLb"]


def test_disagreement_has_swap_and_is_saved_as_a_variable(ceara):
    ceara.key(ceara.keys("Ctrl+D"), Key.Key_Return)
    assert ceara.maps[2].title.text() == "CLskat → CLkm: 125 shapes disagree"
    ceara.click(ceara.maps[2].swap)
    assert ceara.maps[2].title.text() == "CLkm → CLskat: 60 shapes disagree"
    ceara.key(ceara.menu("save_values"), Key.Key_Return)
    assert sum(ceara.values("DISAGREE")) == 60


def test_borders_stability_and_quantiles(squares):
    squares.key(squares.menu("borders"), Key.Key_Return)
    borders = squares.maps[0].canvas.frame.borders
    assert [borders[squares.at(1.5, y).y(), squares.at(1.5, y).x()] > 0 for y in (1, 2, 4)] == [False, True, True]
    squares.tick(squares.menu("stability").ticks, "CLc")
    squares.press("OK")
    assert squares.maps[2].legend.theme.values == pytest.approx([6 / 24] * 36)
    squares.key(squares.menu("quantiles"), Key.Key_Return)
    squares.click_legend(3, 0)
    assert squares.selected == list(range(8))


def test_clusters_are_named_recoloured_and_marked_as_not_clustered(squares):
    squares.click(squares.maps[1].title)
    dialog = squares.menu("style")
    QTest.keyClick(dialog.table, Key.Key_F2)
    QTest.keyClicks(dialog.table.focusWidget(), "South")
    squares.click(dialog.table.viewport(), dialog.table.visualRect(dialog.model.index(1, COLOUR)).center())
    squares.dialog.setCurrentColor("#123456")
    squares.press("OK")
    dialog.table.setCurrentIndex(dialog.model.index(2, IGNORED))
    squares.key(dialog.table, Key.Key_Space)
    squares.press("OK")
    assert squares.legend(1) == ["1 South (12)", "2 (12)", "3, not clustered (12)"]
    assert (squares.pixel(0.5, 2.5, 1), squares.pixel(0.5, 5.5, 1)) == ("#123456", NOT_CLUSTERED)
    assert squares.view("agreement").found.n[0, 1] == 24
