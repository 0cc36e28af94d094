"""Room for the maps: where maps, legends and views lie."""

import re
import subprocess
import sys

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QSlider,
    QWidget,
)

from geomatch.gui.chart_view import ChartView
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.main_window import MainWindow
from tests.gui.driver import PLAIN, Key
from tests.support import ROOT, grid_frame


def places(ui):
    return [(panel.chooser.currentText(), panel.geometry()) for panel in ui.maps if panel.isVisible()]


def in_sight(ui):
    return {kind.listing.title for kind, view in ui.window.panes.views.items() if view.isVisible()}


def nameless(parent):
    """The controls in sight that a screen reader could not name."""
    kinds = QAbstractButton | QComboBox | QLineEdit | QAbstractSpinBox | QSlider | QAbstractItemView | ChartView
    return [
        control
        for control in parent.findChildren(QWidget)
        if isinstance(control, kinds) and control.isVisible() and control.focusPolicy() & Qt.FocusPolicy.TabFocus
        if not isinstance(control.parent(), QAbstractSpinBox | QComboBox | QAbstractItemView)
        if not (control.accessibleName() or (isinstance(control, QAbstractButton) and control.text()))
    ]


def button(ui, name):
    return ui.window.menus.toolbar.widgetForAction(ui.window.menus.actions[name])


def test_f_shows_the_map_under_the_pointer_alone_and_again_brings_the_others_back(squares):
    before = places(squares)
    QTest.mouseMove(squares.window.windowHandle(), squares.maps[1].canvas.mapTo(squares.window, QPoint(50, 50)))
    squares.keys("F")
    assert places(squares) == [("CLb", squares.window.grid.rect())] and squares.maps[1].canvas.sharp
    squares.keys("F")
    assert places(squares) == before and squares.maps[0].canvas.raster is squares.maps[1].canvas.raster


def test_a_long_legend_takes_no_room_from_its_neighbour_unfolds_and_puts_selected_clusters_first(ui):
    grid_frame(20).assign(CLa=np.arange(400) % 3, CLb=np.arange(400) % 4, CLc=np.arange(400) % 150).to_file("a.gpkg")
    ui.open("a.gpkg")
    size, legend = ui.maps[0].canvas.size(), ui.maps[1].legend
    ui.choose(ui.maps[1].chooser, "CLc")
    assert ui.maps[0].canvas.size() == size
    ui.click(ui.maps[0].canvas, ui.at(0.5, 7.5))
    assert ui.tooltip(legend.viewport(), QPoint(20, legend.entry_rect(140).center().y())).startswith("140 (1/2)")
    assert legend.viewport().rect().contains(legend.entry_rect(140))
    short = legend.height()
    ui.click(legend.viewport(), (legend.viewport().width() - 15, 10))
    assert legend.height() > 4 * short and ui.maps[0].canvas.size() == size
    ui.keys("G")
    assert not legend.isVisible() and ui.maps[0].canvas.height() == size.height() + short


def test_maps_keep_their_places_when_one_closes_and_are_reordered(squares):
    squares.keys("Ctrl+N")
    squares.keys("Ctrl+N")
    before = places(squares)
    squares.click(squares.maps[1].closer)
    assert places(squares) == [before[0], *before[2:]]
    squares.keys("Ctrl+N")
    assert places(squares) == [before[0], *before[2:], before[1]]
    first, last = squares.maps[0], squares.maps[3]
    squares.drag(first, [QPoint(180, 15), first.mapFrom(squares.window.grid, last.geometry().center())])
    assert (first.chooser.currentText(), last.chooser.currentText()) == ("CLb", "CLa")
    squares.keys("Alt+Left")
    assert (first.chooser.currentText(), last.chooser.currentText()) == ("CLa", "CLb")


def test_one_view_is_in_front_and_a_question_comes_back_to_its_last_view(ceara):
    width = ceara.window.grid.width()
    ceara.click(button(ceara, "ask_differ"))
    tabs = ceara.window.panes.side.tabs
    ceara.click(tabs, tabs.tabRect(1).center())
    assert in_sight(ceara) == {"Flow"}
    ceara.keys("Ctrl+5")
    lit = [name for name, entry in ceara.window.menus.actions.items() if name.startswith("ask") and entry.isChecked()]
    assert (in_sight(ceara), lit) == ({"Validity"}, ["ask_trust"])
    ceara.click(button(ceara, "ask_differ"))
    assert (in_sight(ceara), ceara.window.grid.width()) == ({"Flow"}, width)
    ceara.click(button(ceara, "ask_differ"))
    assert (in_sight(ceara), ceara.window.grid.width()) == (set(), ceara.window.width())


def test_views_are_enlarged_kept_floated_remembered_and_reset(ceara):
    panes, before = ceara.window.panes, places(ceara)
    ceara.keys("Shift+F")
    assert ceara.view("agreement").width() == ceara.window.width()
    ceara.keys("Shift+F")
    assert places(ceara) == before
    ceara.view("crosstab")
    ceara.click(panes.side.keeper)
    ceara.view("validity")
    ceara.click(panes.side.floater)
    assert ceara.view("validity").window() is not ceara.window
    ceara.view("agreement")
    assert in_sight(ceara) == {"Agreement", "Cross-table", "Validity"}

    ceara.window.close_now()
    ceara.window.deleteLater()
    ceara.window = MainWindow()
    ceara.window.show()
    ceara.menu("sample_ceara")
    assert in_sight(ceara) == {"Agreement", "Cross-table", "Validity"}
    assert ceara.view("validity").window() is not ceara.window
    ceara.menu("reset_views")
    assert in_sight(ceara) == {"Agreement"}


def test_every_view_fits_beside_the_maps_and_its_controls_have_names(ceara):
    window, width = ceara.window, ceara.window.grid.width()
    assert button(ceara, "search").isVisible()
    for kind in window.panes.kinds:
        kind.reveal(window)
        ceara.settle()
        assert (window.size().toTuple(), window.grid.width()) == ((1366, 768), width), kind
        assert nameless(window) == [], kind


def test_every_dialog_fits_a_small_screen_and_its_controls_have_names(squares):
    squares.make_clusters(["fcm"], ["u", "v"], k=2)
    squares.click_legend(0, 0)
    faults = {}
    for name, record in squares.window.menus.records.items():
        if record.title.endswith("…") and not record.unmet(squares.window):
            dialog = squares.menu(name)
            if isinstance(dialog, Dialog) and (nameless(dialog) or dialog.width() > 1200 or dialog.height() > 680):
                faults[name] = nameless(dialog), dialog.size()
            if dialog:
                dialog.reject()
    assert faults == {}


def test_the_search_finds_an_action_by_what_it_does(squares):
    dialog = squares.keys("Ctrl+P")
    squares.type(dialog.field, "clear sel")
    squares.key(dialog.field, Key.Key_Return)
    assert dialog.error.text() == "Select some shapes first."
    squares.type(dialog.field, "islands")
    squares.key(dialog.field, Key.Key_Return)
    assert squares.dialog.windowTitle() == "Spatial Weights"


def test_searching_for_the_view_in_front_leaves_it_open(squares):
    dialog = squares.keys("Ctrl+P")
    squares.type(dialog.field, "agreement")
    squares.key(dialog.field, Key.Key_Return)
    assert squares.dialog is None and in_sight(squares) == {"Agreement"}


def test_legends_and_charts_work_by_keyboard(squares):
    for key in (Key.Key_Right, Key.Key_Space):
        squares.key(squares.maps[1].legend, key)
    assert squares.selected == list(range(12, 24))
    chart = squares.view("crosstab").chart
    for key in (Key.Key_Down, Key.Key_Right, Key.Key_Space):
        squares.key(chart, key)
    assert len(squares.selected) == 6 and chart.accessibleDescription().startswith("CLa")


def test_two_fingers_pan_and_a_pinch_zooms(squares):
    canvas, at = squares.maps[0].canvas, QPointF(squares.at(3, 3))
    scale, none = canvas.camera.scale_x, Qt.MouseButton.NoButton
    swipe = QWheelEvent(at, at, QPoint(30, -20), QPoint(60, -40), none, PLAIN, Qt.ScrollPhase.ScrollUpdate, False)
    squares.app.sendEvent(canvas, swipe)
    assert (squares.at(3, 3) - at.toPoint() - QPoint(30, -20)).manhattanLength() <= 1
    zoom, device = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice()
    squares.app.sendEvent(canvas, QNativeGestureEvent(zoom, device, 2, at, at, at, 0.5, QPointF()))
    assert np.isclose(canvas.camera.scale_x, 1.5 * scale)


def test_finding_the_actions_and_views_imports_no_slow_library():
    code = "import sys; from geomatch.gui import finding; finding.actions(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numba", "sklearn", "matplotlib", "scipy.stats", "scipy.spatial"} & set(loaded)


def test_a_narrow_window_drops_the_toolbars_labels_and_keeps_its_buttons(squares):
    squares.window.resize(1024, 700)
    squares.settle()
    assert squares.window.width() == 1024 and button(squares, "search").isVisible()
    assert button(squares, "ask_trust").width() > button(squares, "cluster").width()


def test_a_long_cross_table_puts_the_selected_clusters_first_but_not_after_a_click_in_it(ui):
    grid_frame(20).assign(CLa=np.arange(400) % 60, CLb=np.arange(400) % 59).to_file("many.gpkg")
    ui.open("many.gpkg")
    chart = ui.view("crosstab").chart
    before = chart.chart
    ui.click(ui.maps[0].canvas, ui.at(15.5, 2.5))
    ui.wait(lambda: chart.chart is not before)
    corner = chart.drawing.hit(chart.drawing.frozen[0] + 3, chart.drawing.frozen[1] + 3)
    assert corner.tip.startswith("CLa 55 and CLb 55")
    before = chart.chart
    ui.click(chart.viewport(), ui.spot(chart, "CLa 1 and CLb 1:"))
    QTest.qWait(300)
    ui.settle()
    assert ui.selected == [1] and chart.chart is before


def test_long_profiles_put_the_selected_clusters_first_and_keep_each_ones_figures(ui):
    grid_frame(20).assign(CLa=np.arange(400) % 200, u=np.arange(400) % 200 * 2.5).to_file("many.gpkg")
    ui.open("many.gpkg")
    ui.tick(ui.menu("judge_on").ticks, "u")
    ui.press("OK")
    view = ui.view("profiles")
    before = view.chart.chart
    ui.click(ui.maps[0].canvas, ui.at(15.5, 9.5))
    ui.wait(lambda: view.chart.chart is not before)
    assert view.descriptions.drawing.hit(30, 3).tip.startswith("CLa 195 (2)")
    left, top = view.chart.drawing.frozen
    tips = {hit.tip for x in range(int(left), 300, 9) if (hit := view.chart.drawing.hit(x, top + 3))}
    assert any(tip.startswith("CLa 195 (2)\nu: mean 487.5") for tip in tips)
    before = view.chart.chart
    ui.click(view.descriptions.viewport(), ui.spot(view.descriptions, "CLa 1 "))
    QTest.qWait(300)
    ui.settle()
    assert ui.selected == [1, 201] and view.chart.chart is before


def test_long_names_in_a_legend_are_wrapped_where_there_is_room_and_unfold_where_there_is_none(ui):
    names = np.array([f"type {i} with very many renters, few cars, old homes and young children" for i in range(4)])
    grid_frame(6).assign(CLa=names[np.arange(36) % 4], CLb=np.arange(36) % 3).to_file("named.gpkg")
    ui.open("named.gpkg")
    legend = ui.maps[0].legend

    def is_whole():
        room = legend.entry_rect(0).adjusted(19, 0, 0, 0)
        return room.contains(legend.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, legend.text(0)))

    ui.click(ui.maps[0].enlarger)
    assert is_whole()
    ui.click(ui.maps[0].enlarger)
    while is_whole() and len(ui.maps) < 12:  # how many it takes depends on the font
        ui.menu("add_map")
    assert not is_whole()
    ui.click(legend.viewport(), (legend.viewport().width() - 15, 10))
    assert is_whole()
    ui.click_legend(0, 3)
    assert ui.selected == list(range(3, 36, 4))


def test_a_touchpad_that_is_called_a_mouse_pans_and_a_fine_wheel_zooms(squares):
    canvas, at = squares.maps[0].canvas, QPointF(squares.at(3, 3))

    def turn(step):
        scale, none = canvas.camera.scale_x, Qt.MouseButton.NoButton
        event = QWheelEvent(at, at, QPoint(), QPoint(0, step), none, PLAIN, Qt.ScrollPhase.NoScrollPhase, False)
        squares.app.sendEvent(canvas, event)
        return "pans" if np.isclose(canvas.camera.scale_x, scale) else "zooms"

    assert [turn(step) for step in (120, 15, 22, 30)] == ["zooms", "zooms", "pans", "pans"]
    assert abs(squares.at(3, 3).y() - at.y() - 26) <= 1


def test_no_menu_is_overlong_and_the_manual_names_only_entries_that_exist(ui):
    def paths(menu, above):
        entries = [entry for entry in menu.actions() if not entry.isSeparator()]
        assert len(entries) <= 17, above
        for entry in entries:
            path = above + entry.text().replace("&", "").rstrip("…").partition(":")[0]
            yield from paths(entry.menu(), f"{path} > ") if entry.menu() else ()
            yield path

    known = set(paths(ui.window.menuBar(), ""))
    for page in (ROOT / "docs").glob("*.md"):
        text = " ".join(page.read_text(encoding="utf-8").split())
        named = re.findall(r"(?:\*\*|\| )((?:File|Edit|Select|Map|Cluster|View|Help) > [^*|]+?)(?:\*\*| \|)", text)
        assert set(named) <= known, page.name


def test_the_keyboard_never_falls_to_a_panes_buttons(squares):
    assert squares.window.focusWidget() is squares.maps[0].canvas
    squares.view("crosstab").values.setFocus()
    squares.keys("Ctrl+3")
    assert not isinstance(squares.window.focusWidget(), QAbstractButton)


def test_a_flow_through_four_long_names_fits_the_dock(ui):
    columns = {f"CL_kmeans_k4_{i}": np.arange(36) // i % 4 for i in range(1, 5)}
    grid_frame(6)[["geometry"]].assign(**columns).to_file("decades.gpkg")
    ui.open("decades.gpkg")
    ui.menu("add_map")
    ui.menu("add_map")
    chart = ui.view("flow").chart
    assert set(columns) <= {getattr(mark, "text", "") for mark in chart.drawing.marks} and not chart.scrolls
