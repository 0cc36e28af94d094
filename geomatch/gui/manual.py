"""The manual, in a window of its own."""

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QVBoxLayout, QWidget

from geomatch.folders import bundled
from geomatch.gui.widgets import button, row

PAGES = (
    "tutorial",
    "window",
    "from-geoda",
    "places",
    "choosing",
    "methods",
    "files",
    "command-line",
    "python",
    "format",
    "performance",
)


class _Page(QTextBrowser):
    def loadResource(self, type: int, name: QUrl | str) -> object:
        """Screenshots are wider than the page."""
        if type != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(type, name)
        image, ratio = QImage(str(bundled("docs") / QUrl(name).path())), self.devicePixelRatioF()
        image = image.scaledToWidth(int(min(image.width(), 700) * ratio), Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("geomatch manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        paths = [bundled("docs") / f"{page}.md" for page in PAGES]
        self.contents, self.page = QListWidget(), _Page(openExternalLinks=True)
        self.contents.addItems([path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ") for path in paths])
        self.contents.setFixedWidth(210)
        self.contents.setSpacing(2)
        self.contents.setWordWrap(True)
        self.page.document().setDocumentMargin(16)
        self.contents.currentRowChanged.connect(lambda i: self.page.setSource(QUrl.fromLocalFile(paths[i])))
        self.contents.setCurrentRow(0)
        side = QVBoxLayout()
        side.addWidget(self.contents)
        side.addWidget(button("Close", "Close the manual", self.close))
        self.setLayout(row(side, self.page, margins=(8, 8, 8, 8)))
        self.finished.connect(parent.activateWindow)
        self.resize(min(1000, parent.width()), min(720, parent.height() - 40))
