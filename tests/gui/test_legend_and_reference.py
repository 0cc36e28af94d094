"""A shared legend and a reference, in the window."""

from tests.support import grid_frame


def test_one_click_shares_a_legend_and_every_view_follows(ui):
    frame = grid_frame()[["geometry"]].copy()
    frame["CL_60"] = ["farm"] * 24 + ["town"] * 12
    frame["CL_90"] = ["town"] * 20 + ["farm"] * 16
    frame.to_file("years.gpkg")
    ui.open("years.gpkg")
    view = ui.view("agreement")
    assert view.legend_offer.isVisible()
    ui.press("Share a Legend", view)
    assert not view.legend_offer.isVisible()
    assert view.line.text().startswith("CL_60 and CL_90\nSame label 0.111\nKappa -0.714\nARI ")
    assert view.matrices[1].chart.chart.title == "Kappa"

    table = ui.view("crosstab")
    ui.click(table.chart.viewport(), ui.spot(table.chart, "CL_60 farm → CL_90 town"))
    assert ui.selected == list(range(20))
    ui.menu("clear")
    ui.menu("disagreement")
    ui.press("OK")
    assert ui.legend(2) == ["changed to farm (12)", "changed to town (20)", "unchanged (4)"]
    ui.menu("colocation")
    ui.press("OK")
    assert ui.legend(3) == ["farm (4)", "town (0)", "labels differ (32)"]

    ui.menu("undo")
    dialog = ui.menu("same_legend")
    ui.choose(dialog.shared, "The ticked columns' labels are arbitrary")
    ui.press("OK")
    assert ui.legend(2) == ["disagrees (4)", "agrees (32)"]
    assert not ui.view("agreement").legend_offer.isVisible()
    ui.menu("undo")
    assert ui.legend(2)[-1] == "unchanged (4)"


def test_ranking_against_a_reference(ceara):
    ui = ceara
    view = ui.view("agreement")
    ui.choose(view.reference, "Against CLschc")
    chart = view.matrices[0].chart
    assert chart.chart.title == "ARI against CLschc"
    assert "A dot means beyond chance" in view.matrices[0].reading.text()
    assert view.tables()[0].fields[0].values[0] == "CLred"
    ui.click(chart.viewport(), ui.spot(chart, "CLschc and CLred"))
    assert view.line.text().startswith("CLschc and CLred\nARI 0.910; chance gives")
    assert view.line.text().endswith("beyond chance")
