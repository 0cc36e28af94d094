"""Places by name, one view that describes, the measures that decide, and a history that says each thing once."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QStatusTipEvent
from PySide6.QtWidgets import QApplication, QLabel
from sklearn.metrics import silhouette_score

import geomatch
from geomatch.gui import settings
from geomatch.gui.main_window import MainWindow
from tests.gui.driver import SHIFT


def click_row(ui, table, line, **held):
    ui.click(table.viewport(), table.visualRect(table.model().index(line, 0)).center(), **held)


def click_heading(ui, table, heading):
    header = table.horizontalHeader()
    section = table.texts.headings.index(heading)
    ui.click(header.viewport(), QPoint(header.sectionViewportPosition(section) + 20, 8))


def column(table, heading):
    model = table.model()
    return [model.index(row, model.headings.index(heading)).data() for row in range(model.rowCount())]


def texts(chart):
    return [mark.text for mark in chart.drawing.marks if hasattr(mark, "text")]


@pytest.fixture
def towns(grid):
    """Each column of squares is a town. B departs from A in 3 squares of Elm, 2 of Oak and 1 of Ash."""
    frame = grid[["u", "v", "pop", "geometry"]].assign(CLa=grid.CLa, CLb=grid.CLa)
    frame["town"] = ["Ash", "Elm", "Fir", "Oak", "Pine", "Yew"] * 6
    frame.loc[[0, 1, 7, 13, 3, 9], "CLb"] = 3
    return frame


def opened(ui, document):
    document.save("towns.gpkg")
    ui.open("towns.gpkg")
    return ui


def test_one_choice_ranks_the_places_and_a_click_selects_one_however_they_are_sorted(ui, towns):
    opened(ui, geomatch.open(towns)).keys("Ctrl+8")
    assert ui.in_front("places")
    view = ui.view("places")
    assert "click Choose Places" in view.message.text()
    menu = view.candidates
    menu.popup(view.marker.mapToGlobal(QPoint()))
    assert menu.actions()[0].text() == "town"
    ui.click(menu, menu.actionGeometry(menu.actions()[0]).center())
    assert ui.document.state.geographies == (ui.document.find("town"),)
    table = view.table
    assert column(table, "town")[:3] == ["Elm", "Oak", "Ash"]
    assert column(table, "Share")[:4] == ["50%", "33%", "17%", "0%"]
    click_row(ui, table, 0)
    assert ui.selected == list(range(1, 36, 6))
    click_heading(ui, table, "town")
    click_heading(ui, table, "town")
    assert column(table, "town") == ["Yew", "Pine", "Oak", "Fir", "Elm", "Ash"]
    click_row(ui, table, 0, held=SHIFT)
    assert set(towns.town[ui.selected]) == {"Elm", "Yew"}
    click_heading(ui, table, "town")
    assert column(table, "town")[0] == "Elm"
    ui.keys("Ctrl+Z")
    assert view.message.isVisible() and view.geography.value is None


def test_numbers_sort_as_numbers_and_stay_sorted_when_the_table_changes(ui, towns):
    towns["pop"] = [2, 300, 1000, 15, 9, 40] * 6
    view = opened(ui, geomatch.open(towns).geographies("town").weigh("pop")).view("places")
    click_heading(ui, view.table, "Total")
    assert column(view.table, "Total") == ["12", "54", "90", "240", "1,800", "6,000"]
    ui.choose(view.pair.target, "town")
    assert view.title.text().startswith("Main cluster of CLa in each town")
    assert column(view.table, "Main cluster") == ["1", "2", "2", "2", "1", "1"]


def test_a_geography_is_judged_on_the_variables_of_the_active_clustering(ui, towns):
    document = geomatch.open(towns.drop(columns=["CLa", "CLb"])).geographies("town")
    document.cluster("kmeans", "u", 2, name="OnU").cluster("kmeans", "v", 2, name="OnV")
    view = opened(ui, document).view("validity")
    for name, variable in (("OnU", "u"), ("OnV", "v")):
        ui.click(ui.maps[ui.mapped.index(name)].canvas)
        assert f"town is judged on the variables of {name}." in view.note.text()
        assert view.results[-1].scores.overall["sil"] == pytest.approx(silhouette_score(towns[[variable]], towns.town))
    assert ui.document.column(ui.document.find("town")).recipe is None
    ui.click(view.overall.viewport(), ui.spot(view.overall, "Sil of town"))
    assert view.clusters_note.text() == "On the variables of OnV: v, as z-scores."
    click_row(ui, view.clusters, 1)
    assert set(towns.town[ui.selected]) == {"Elm"}
    ui.tick(ui.menu("judge_on").ticks, "pop")
    ui.press("OK")
    assert "is judged on" not in view.note.text() and view.results[-1].basis.startswith("the common variables")


def test_validity_folds_away_all_but_the_measures_that_decide(ui, towns):
    view = opened(ui, geomatch.open(towns).cluster("kmeans", "u,v", 3)).view("validity")
    headings = [text for text in texts(view.overall) if text.endswith(("↑", "↓"))]
    assert headings == ["BSS/TSS ↑", "Sil ↑", "Parts ↓", "Join count ratio ↑"]
    assert "Entropy" in [field.heading for field in view.tables()[0].fields]
    ui.press("All measures", view)
    assert {*headings, "XB ↓", "Entropy"} <= set(texts(view.overall))


def test_profiles_has_the_sizes_of_regions_that_were_made_without_variables(ui, towns):
    view = opened(ui, geomatch.open(towns).cluster("azp", k=3, balance="10%", compactness=1)).view("profiles")
    assert view.kind.value == "sizes" and not view.namer.isVisible()
    click_row(ui, view.table, 2)
    assert ui.selected == np.flatnonzero(np.array(ui.values("CL")) == 3).tolist()
    ui.choose(view.subject.choice, "CLa")
    assert "made from are not known" in view.message.text()


def test_an_arrangement_that_names_a_view_which_is_gone_still_loads(ceara):
    for name in ("crosstab", "profiles"):
        ceara.view(name)
        ceara.click(ceara.window.panes.side.keeper)
    ceara.window.close_now()
    ceara.window.deleteLater()
    old, new = (name.encode("utf-16-be").hex() for name in ("ProfilesView", "ObsoleteView"))
    assert old in settings.get("panes/places", "")
    settings.put("panes/places", settings.get("panes/places", "").replace(old, new))
    settings.put("panes/own", ["CrosstabView", "ObsoleteView"])
    ceara.window = MainWindow()
    ceara.window.show()
    ceara.menu("sample_ceara")
    assert ceara.in_front("agreement") and ceara.in_front("crosstab") and not ceara.in_front("profiles")


def test_history_says_nothing_twice_and_loses_no_setting(ui, towns):
    document = geomatch.open(towns.rename(columns={"v": "rows"})).derive("w", "u * 2").weigh("pop")
    document.subset("u > -9").name_clusters("CLa", "rows").describe_by(["u", "rows"], "CLa")
    steps = opened(ui, document).view("history").list
    shown = [steps.item(row).text().partition(". ")[2] for row in range(steps.count())]
    assert shown[1:3] == ["Derive w = u * 2", "Weight rows by pop"]
    assert "Name the clusters of CLa from their profiles\nVariables: rows." in shown


def test_a_long_step_gets_the_height_that_it_needs_at_each_width(ui, towns):
    steps = opened(ui, geomatch.open(towns).derive("w", "+".join(["pop"] * 80))).view("history").list

    def area_of_step():
        return steps.visualItemRect(steps.item(1)).height() * steps.viewport().width()

    needed = steps.fontMetrics().horizontalAdvance(steps.item(1).text()) * steps.fontMetrics().height()
    ui.menu("enlarge_view")
    assert area_of_step() > needed
    steps.setFixedWidth(200)
    ui.wait(lambda: area_of_step() > needed and steps.viewport().width() <= 200, seconds=10)


def test_ticking_variables_moves_nothing_in_the_dialog(ui):
    labels = {name: f"a long label that says what {name} is" for name in ("PctRural", "PctBach", "PctEld", "PctPov")}
    opened(ui, geomatch.open(sample="georgia", label=labels))
    picker = ui.menu("cluster").variables
    before = picker.list.geometry()
    ui.tick(picker, *labels.values())
    assert "skewed" in picker.advice.text()
    assert picker.list.geometry() == before


def test_ticking_an_outcome_leaves_the_view_alone(ui):
    opened(ui, geomatch.open(sample="georgia").cluster("kmeans", "PctRural", 3))
    ui.tick_role("Outcome", "PctPov")
    assert ui.document.state.history[-1].step.kind == "choose_outcomes"
    assert ui.in_front("agreement")


def test_the_naming_dialog_lists_a_name_that_lost_its_cluster(ui):
    document = geomatch.open(sample="georgia").cluster("kmeans", "PctPov", 6).style("CL", names={"6": "Poorest"})
    opened(ui, document.change(2, k=2))
    assert "Left over from before a change: Poorest" in [text.text() for text in ui.menu("style").findChildren(QLabel)]


def test_a_shorter_name_leaves_the_title_clear_of_the_list(ui):
    document = geomatch.open(sample="georgia").cluster("kmeans", "PctPov", 3, name="A_rather_long_name")
    opened(ui, document).menu("variables")
    ui.type_cell("A_rather_long_name", "Name", "Mix")
    ui.press("OK")
    panel = ui.maps[0]
    assert panel.chooser.currentText() == "Mix"
    assert panel.chooser.geometry().right() < panel.title.x()


def test_a_pair_chosen_in_a_view_stays_until_another_is_picked(ceara):
    ui = ceara
    pair = ui.view("crosstab").pair
    ui.choose(pair.target, "CLred")
    ui.choose(ui.maps[1].chooser, "CLhc")
    assert pair.target.currentText() == "CLred"
    ui.menu("disagreement")
    ui.press("OK")
    assert pair.target.currentText() == "CLhc"


def test_pointing_at_the_toolbar_leaves_a_message_standing(ceara):
    window = ceara.window
    window.statusBar().showMessage("Saved")
    button = window.menus.toolbar.widgetForAction(window.menus.actions["undo"])
    QApplication.sendEvent(button, QStatusTipEvent(button.statusTip()))
    assert window.statusBar().currentMessage() == "Saved"


def test_profiles_tells_the_run_from_the_subset_and_undo_takes_a_note_away(ui):
    document = geomatch.open(sample="georgia").cluster("kmeans", "PctPov", 3)
    opened(ui, document.subset("PctRural > 50"))
    assert any("That is the whole run" in text.text() for text in ui.view("profiles").findChildren(QLabel))
    ui.make_clusters(["kmeans"], ["PctPov"], k=2)
    ui.window.session.revised.emit("Ran again")
    ui.keys("Ctrl+Z")
    assert ui.window.notice.isHidden()


def test_a_pane_that_comes_into_sight_while_the_layer_closes_builds_no_view(ceara, monkeypatch):
    window = ceara.window
    fill_centre = window._fill_centre

    def uncover_a_view():
        fill_centre()
        window.panes.side.kind = ceara.kind("sweep")
        window.panes.side.visibilityChanged.emit(True)

    monkeypatch.setattr(window, "_fill_centre", uncover_a_view)
    ceara.menu("close")
    assert not window.is_open
    assert not window.panes.views
