"""How long work says that it is done: in the status bar."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from geomatch.core.errors import counted
from geomatch.document.history import Entry
from geomatch.gui.appearance import icon
from geomatch.gui.session import Finished
from geomatch.gui.widgets import Elided, button, row, tool
from geomatch.render.ink import Ink


class FinishedStrip(QFrame):
    """It names the latest work that has not been looked at, and then the one before. `show` shows its result."""

    def __init__(self, ink: Ink, show: Callable[[Finished], None]) -> None:
        super().__init__()
        self.setObjectName("finished")
        self._waiting: list[Finished] = []
        self._show = show
        self.text = Elided()
        self.text.ask_for_room(420)
        self._shower = button("Show", "Show the result", self._show_latest)
        self._closer = tool(icon("close", ink), "Dismiss", self._dismiss_latest)
        for control in (self._shower, self._closer):
            control.setFixedHeight(21)
        self.setLayout(row(self.text, self._shower, self._closer, margins=(8, 0, 0, 0)))
        self.hide()

    def tint(self, ink: Ink) -> None:
        """Draw the button in this ink."""
        self._closer.setIcon(icon("close", ink))

    def announce(self, work: Finished) -> None:
        """Say that this work is done."""
        self._waiting.append(work)
        self._present()

    def follow(self, history: tuple[Entry, ...]) -> None:
        """Forget work that has been undone. A sweep's entry is replaced when it is refined, and still counts."""
        done = {(entry.step.kind, entry.made) for entry in history}
        self._waiting = [work for work in self._waiting if (work.entries[-1].step.kind, work.entries[-1].made) in done]
        self._present()

    def _show_latest(self) -> None:
        work = self._waiting[-1]
        self._dismiss_latest()
        self._show(work)

    def _dismiss_latest(self) -> None:
        self._waiting.pop()
        self._present()

    def _present(self) -> None:
        self.setVisible(bool(self._waiting))
        if self._waiting:
            earlier = len(self._waiting) - 1
            more = f", and {counted(earlier, 'other')}" if earlier else ""
            self.text.show_text(f"Finished: {self._waiting[-1].title}{more}")
