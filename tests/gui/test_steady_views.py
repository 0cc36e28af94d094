"""Views keep what the user is reading."""

import geomatch
from tests.support import grid_frame


def test_a_click_in_agreement_never_changes_the_indices(ui):
    frame = grid_frame()[["geometry"]].copy()
    frame["CL_60"] = ["farm"] * 24 + ["town"] * 12
    frame["CL_90"] = ["town"] * 20 + ["farm"] * 16
    frame["CL_plan"] = [1, 2, 3] * 12
    geomatch.open(frame).same_legend("CL_60,CL_90").save("years.gpkg")
    ui.open("years.gpkg")
    view = ui.view("agreement")
    chart = view.matrices[0].chart
    for pair in ("CL_60 and CL_plan", "CL_60 and CL_90"):
        ui.click(chart.viewport(), ui.spot(chart, pair))
        assert view.line.text().startswith(pair) and view.indices.currentText() == "ARI and NID"
    assert "Kappa -0.714" in view.line.text()


def test_both_matrices_of_ceara_are_whole_on_a_maximised_laptop_window(ceara):
    ceara.window.resize(1366, 749)
    ceara.settle()
    assert [matrix.chart.scrolls for matrix in ceara.view("agreement").matrices] == [False, False]


def test_history_stays_on_the_step_that_was_changed(ui):
    georgia = geomatch.open(sample="georgia").cluster("hierarchical", "PctPov,PctBach", k=3)
    georgia.name_clusters("CL").save("types.gpkg")
    ui.open("types.gpkg")
    view = ui.view("history")
    ui.click(view.list.viewport(), view.list.visualItemRect(view.list.item(1)).center())
    ui.type(ui.press("Change", view).k.first, "4")
    ui.click(ui.dialog.ok)
    assert "k = 4" in view.list.currentItem().text()


def test_robustness_mentions_its_subset_only_where_another_is_on(ui):
    georgia = geomatch.open(sample="georgia").subset("PctRural > 50").cluster("hierarchical", "PctPov,PctBach", k=3)
    georgia.save("rural.gpkg")
    ui.open("rural.gpkg")

    def note():
        ui.type(ui.menu("robustness").runs, "2")
        ui.click(ui.dialog.ok)
        return ui.window.notice.text.text()

    assert note() == ""
    ui.menu("all_rows")
    assert "was made on a subset" in note()
