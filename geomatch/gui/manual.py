"""The manual, in a window of its own."""

from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QVBoxLayout, QWidget

from geomatch.core.folders import bundled
from geomatch.gui.widgets import button, row

_FIRST = ("tutorial", "window", "files", "from-geoda")
_LAST = ("command-line", "python", "methods", "reference", "installing", "format", "performance")


def _pages() -> list[Path]:
    """All pages but the maintainers'. Those on single features come between the first and the reference."""
    folder = bundled("docs")
    between = sorted({path.stem for path in folder.glob("*.md")} - {*_FIRST, *_LAST, "architecture"})
    return [folder / f"{page}.md" for page in (*_FIRST, *between, *_LAST)]


def _title(page: Path) -> str:
    lines = page.read_text(encoding="utf-8").splitlines()
    return next(line.removeprefix("# ") for line in lines if line.startswith("# "))


class _Page(QTextBrowser):
    def loadResource(self, type: int, name: QUrl | str) -> object:
        """Screenshots are wider than the page."""
        if type != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(type, name)
        image = QImage(str(bundled("docs") / QUrl(name).path()))
        ratio = self.devicePixelRatioF()
        image = image.scaledToWidth(int(min(image.width(), 660) * ratio), Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("geomatch manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        paths = _pages()
        self.contents = QListWidget()
        self.page = _Page(openExternalLinks=True)
        self.contents.addItems([_title(path) for path in paths])
        self.contents.setAccessibleName("Contents")
        self.page.setAccessibleName("Page")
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
