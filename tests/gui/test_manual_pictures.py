"""The window's manual shows the pages' pictures."""

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QTextDocument

from geomatch.gui.manual import Manual


@pytest.mark.parametrize(
    ("title", "picture"), [("Figures", "figure"), ("The report", "report"), ("A page to explore", "page")]
)
def test_a_page_on_sharing_shows_its_result(ui, title, picture):
    ui.keys("F1")
    manual = ui.window.findChild(Manual)
    manual.contents.setCurrentItem(*manual.contents.findItems(title, Qt.MatchFlag.MatchExactly))
    assert f'<img src="images/{picture}.png"' in manual.page.toHtml()
    shown = manual.page.document().resource(QTextDocument.ResourceType.ImageResource, QUrl(f"images/{picture}.png"))
    assert 0 < shown.width() <= manual.page.viewport().width()
