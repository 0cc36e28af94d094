"""The strip that stays in the status bar while a subset is on."""

from PySide6.QtWidgets import QFrame

from geomatch.core.errors import counted
from geomatch.gui.actions import selecting
from geomatch.gui.widgets import Elided, button, row
from geomatch.gui.window import Window


class SubsetBanner(QFrame):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self.setObjectName("subset")
        self._window = window
        self.text = Elided("title")
        self.text.ask_for_room(420)
        action = selecting.all_rows
        leave = button(action.title, action.tip, lambda: action.run(window))
        leave.setFixedHeight(21)
        self.setLayout(row(self.text, leave, margins=(8, 0, 0, 0)))

    def follow(self) -> None:
        """Name the subset, or go away if there is none."""
        subset = self._window.session.document.state.subset if self._window.is_open else None
        self.setVisible(subset is not None)
        if subset:
            self.text.show_text(
                f"Working on {subset.rows.count:,} of {counted(subset.rows.n, 'row')}: {subset.description}"
            )
