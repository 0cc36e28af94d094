"""The strip above the maps, for notes that need no answer."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from geomatch.core.errors import for_window
from geomatch.document.history import Entry
from geomatch.gui.appearance import icon
from geomatch.gui.widgets import label, row, tool
from geomatch.render.ink import Ink


class Notice(QFrame):
    def __init__(self, ink: Ink) -> None:
        super().__init__()
        self.setObjectName("notice")
        self._entry: Entry | None = None
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._closer = tool(icon("close", ink), "Dismiss", self.hide)
        layout = row(self.text, self._closer, margins=(10, 3, 4, 3))
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def tint(self, ink: Ink) -> None:
        """Draw the button in this ink."""
        self._closer.setIcon(icon("close", ink))

    def say(self, text: str, entry: Entry | None = None) -> None:
        """Show the text, or go away if there is none. `entry` is the step that it speaks of."""
        self._entry = entry
        self.text.setText(for_window(text)[:1200])
        self.setVisible(bool(text))

    def follow(self, history: tuple[Entry, ...]) -> None:
        """Go away if the step that it speaks of has been undone."""
        if self._entry and self._entry not in history:
            self.say("")
