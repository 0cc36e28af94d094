"""Small things that a newcomer expects of the window."""

from PySide6.QtTest import QTest

from geomatch.steps.style import Restyle
from tests.gui.driver import Key


def test_the_search_for_subset_leads_with_the_subset_that_can_be_made(ceara):
    dialog = ceara.menu("search")
    ceara.type(dialog.field, "subset")
    assert dialog.found[0].title == "Work on Rows Where…"


def test_the_cross_table_follows_a_new_disagreement_map(ceara):
    ui = ceara
    table = ui.view("crosstab")
    dialog = ui.menu("disagreement")
    origin, target = dialog.findChildren(type(table.pair.origin))
    ui.choose(origin, "CLkm")
    ui.choose(target, "CLskat")
    ui.press("OK")
    assert (table.pair.origin.currentText(), table.pair.target.currentText()) == ("CLkm", "CLskat")


def test_a_legend_takes_two_columns_where_they_fit_without_a_selection(ceara):
    ui = ceara
    ui.window.session.apply(Restyle(ui.document.find("CLskat"), {"1": "the dry interior"}))
    ui.settle()
    legend = ui.maps[0].legend
    widest = legend.fontMetrics().horizontalAdvance(legend.text(0))
    two_columns = 2 * widest + 70
    assert two_columns < 2 * legend.entry_width
    assert legend.height_for(two_columns) == legend.height_of_lines(6)
    assert legend.height_for(2 * widest) == legend.height_of_lines(12)


def test_the_open_list_of_profiles_takes_the_keyboard(ui):
    ui.menu("sample_georgia")
    ui.make_clusters(["hierarchical"], ["PctPov", "PctBach"], k=3)
    view = ui.view("profiles")
    ui.click(view.kind)
    QTest.keyClick(view.kind.view(), Key.Key_Down)
    ui.key(view.kind.view(), Key.Key_Return)
    assert view.chart.chart.title.startswith("Medians")
