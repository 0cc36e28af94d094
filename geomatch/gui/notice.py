"""Notes and questions, which float over the maps so that they move nothing."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget

from geomatch.core.errors import for_window
from geomatch.gui.appearance import icon
from geomatch.gui.widgets import button, label, row, tool
from geomatch.render.ink import Ink

_WIDEST = 620
_MARGIN = 8


class Floating(QWidget):
    """A pile of strips over the `ground`, from `top` pixels down. It is no larger than those that are shown."""

    def __init__(self, ground: QWidget, top: int) -> None:
        super().__init__(ground)
        self._ground = ground
        self._top = top
        self.pile = QVBoxLayout(self)
        self.pile.setContentsMargins(0, 0, 0, 0)
        self.pile.setSizeConstraint(QVBoxLayout.SizeConstraint.SetNoConstraint)
        ground.installEventFilter(self)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._place()
        return super().event(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._place()
        return False

    def _place(self) -> None:
        room = self._ground.width()
        width = min(room - 2 * _MARGIN, _WIDEST)
        height = 0 if self.pile.isEmpty() else self.pile.totalHeightForWidth(width)
        top = max(min(self._top, self._ground.height() - height), 0)
        self.setGeometry((room - width) // 2, top, width, height)
        self.raise_()


class Notice(QFrame):
    """A note that needs no answer."""

    def __init__(self, ink: Ink) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._closer = tool(icon("close", ink), "Dismiss", self.hide)
        self._remedy: Callable[[], object] = self.hide
        self._offer = button("", "", lambda: self._remedy())
        layout = row(self.text, self._offer, self._closer, margins=(10, 3, 4, 3))
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def tint(self, ink: Ink) -> None:
        """Draw the button in this ink."""
        self._closer.setIcon(icon("close", ink))

    def say(self, text: str) -> None:
        """Show the text, or go away if there is none."""
        self.text.setText(for_window(text)[:1200])
        self._offer.hide()
        self.setVisible(bool(text))

    def offer(self, title: str, remedy: Callable[[], object]) -> None:
        """Put a button beside what has just been said."""
        self._remedy = remedy
        self._offer.setText(title.replace("&", "&&"))
        self._offer.show()
