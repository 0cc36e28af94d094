"""File > Share as Web Page."""

from pathlib import Path

import geomatch
from tests.page.packed import unpacked


def test_the_dialog_suggests_the_name_lists_what_goes_in_and_writes_the_same_page_as_python(squares):
    ui = squares
    dialog = ui.menu("share_page")
    assert "Fields: none" in dialog.listing.toPlainText() and not dialog.warning.isVisible()
    ui.type(dialog.title, "<b>Ours</b>")
    ui.type(dialog.text, "Read me")
    ui.tick(dialog.fields, "name (suggested, to name the places)")
    ui.tick(dialog.indicators, "CLc")
    assert "Indicators: CLa, CLb\nFields: name\n" in dialog.listing.toPlainText()
    ui.press("Save")
    assert ui.give_path("ours.html") is None
    expected = geomatch.explore("squares.shp", None, "CLa,CLb", fields="name", title="<b>Ours</b>", text="Read me")
    assert unpacked(Path("ours.html").read_text(encoding="utf-8")) == unpacked(expected.html)
    dialog = ui.menu("share_page")
    assert (dialog.text.toPlainText(), dialog.fields.value) == ("Read me", [])


def test_the_dialog_warns_of_points_and_needs_an_indicator(ui, grid):
    grid.set_geometry(grid.centroid).to_file("homes.gpkg")
    ui.open("homes.gpkg")
    dialog = ui.menu("share_page")
    assert dialog.warning.isVisible() and "location of every point" in dialog.warning.text()
    ui.tick(dialog.indicators, "CLa", "CLb", "CLc")
    assert ui.press("Save").error.text() == "Tick at least one indicator."
