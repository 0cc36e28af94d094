"""The list of pages in the window's manual."""

from geomatch.gui.manual import Manual


def test_a_page_that_starts_with_a_comment_is_listed_by_its_heading(ui):
    ui.keys("F1")
    contents = ui.window.findChild(Manual).contents
    assert "Reference" in [contents.item(row).text() for row in range(contents.count())]
