"""The manual, in a window of its own."""

from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QImage,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextLength,
)
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QVBoxLayout, QWidget

from geomatch.core.folders import bundled
from geomatch.gui.widgets import button, row

_ANY_KIND = QTextDocument.ResourceType.UnknownResource
_MARGIN = 16
_PAGES = (
    *("tutorial", "window", "files", "from-geoda"),
    *("joining", "variables", "preparing", "boundaries"),
    *("choosing", "regions", "typologies", "hot-spots"),
    *("agreement", "chance", "legends", "describing", "robustness", "places"),
    *("figures", "tables", "report", "page"),
    *("history", "changing", "command-line", "python"),
    *("methods", "reference", "installing", "format", "performance"),
)


def _title(page: Path) -> str:
    lines = page.read_text(encoding="utf-8").splitlines()
    return next(line.removeprefix("# ") for line in lines if line.startswith("# "))


class _Page(QTextBrowser):
    """Its contents fit its width, unless it is too narrow for a table."""

    def __init__(self) -> None:
        super().__init__(openExternalLinks=True)
        self.document().setDocumentMargin(_MARGIN)
        self.horizontalScrollBar().rangeChanged.connect(self._offer_scrolling)

    def _offer_scrolling(self, _: int, hidden: int) -> None:
        """Rounding can make a table a pixel too wide, which hides only some of the margin."""
        policy = Qt.ScrollBarPolicy
        self.setHorizontalScrollBarPolicy(policy.ScrollBarAlwaysOn if hidden > _MARGIN else policy.ScrollBarAlwaysOff)

    def doSetSource(self, name: QUrl | str, type: QTextDocument.ResourceType = _ANY_KIND) -> None:
        super().doSetSource(name, type)
        self._fit_to_width()

    def _fit_to_width(self) -> None:
        """Wrap lines of code, and shrink pictures, with room for the indent of a list."""
        wrapping = QTextBlockFormat()
        wrapping.setNonBreakableLines(False)
        shrinking = QTextCharFormat()
        shrinking.setProperty(QTextFormat.Property.ImageMaxWidth, QTextLength(QTextLength.Type.PercentageLength, 88))
        cursor = QTextCursor(self.document())
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.mergeBlockFormat(wrapping)
        cursor.mergeCharFormat(shrinking)

    def loadResource(self, type: int, name: QUrl | str) -> object:
        """Screenshots are wider than the page."""
        if type != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(type, name)
        image = QImage(self.source().resolved(QUrl(name)).toLocalFile())
        ratio = self.devicePixelRatioF()
        image = image.scaledToWidth(int(min(image.width(), 630) * ratio), Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("geomatch manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        paths = [bundled("docs") / f"{page}.md" for page in _PAGES]
        self.contents = QListWidget()
        self.page = _Page()
        self.contents.addItems([_title(path) for path in paths])
        self.contents.setAccessibleName("Contents")
        self.page.setAccessibleName("Page")
        self.contents.setFixedWidth(210)
        self.contents.setSpacing(2)
        self.contents.setWordWrap(True)
        self.contents.currentRowChanged.connect(lambda i: self.page.setSource(QUrl.fromLocalFile(paths[i])))
        self.contents.setCurrentRow(0)
        side = QVBoxLayout()
        side.addWidget(self.contents)
        side.addWidget(button("Close", "Close the manual", self.close))
        self.setLayout(row(side, self.page, margins=(8, 8, 8, 8)))
        self.finished.connect(parent.activateWindow)
        self.resize(min(1000, parent.width()), min(720, parent.height() - 40))
