"""Asking whether a number such as -999 stands for a missing value, wherever work has stopped for that."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QApplication, QFrame, QVBoxLayout
from shiboken6 import isValid

from geomatch.gui.appearance import icon
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.session import Session
from geomatch.gui.widgets import button, label, row, tool
from geomatch.gui.window import Window
from geomatch.steps.missing import Missing, missing_steps
from geomatch.workspace.columns import SuspectedCodes


class CodeQuestion(QFrame):
    """A strip with the answers. It goes once the column has one, however that came about."""

    def __init__(self, session: Session, error: SuspectedCodes, answered: Callable[[], object] | None = None) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.session, self._error, self._answered = session, error, answered
        self._asked_of = session.document.data([error.column])
        known = session.document.column(error.column).missing or ()
        as_missing, as_true = Missing((error.column,), known + error.codes), Missing((error.column,), known, True)
        answers = row(
            button("Treat as Missing", "In this column. Saved values stay as they are", lambda: self._do([as_missing])),
            button("Missing in All Columns", "Wherever this number occurs", self._everywhere),
            button("It Is a True Value", "Use this column as it is", lambda: self._do([as_true])),
            None,
        )
        lines = QVBoxLayout(self)
        lines.setContentsMargins(10, 6, 10, 6)
        heading = row(label(error.fact, wrap=True), tool(icon("close", session.ink), "Not now", self.dismiss))
        heading.setStretch(0, 1)
        lines.addLayout(heading)
        lines.addLayout(answers)
        session.changed.connect(self._follow)
        session.destroyed.connect(self.deleteLater)

    def _everywhere(self) -> None:
        document, codes = self.session.document.whole, self._error.codes
        self.session.jobs.run(self, lambda _: missing_steps(document, codes), self._do)

    def _do(self, steps: Sequence[Missing]) -> None:
        self.session.run(*steps, done=self._answered)

    def _follow(self) -> None:
        document, column = self.session.document, self._error.column
        if not document.has(column) or document.data([column]) != self._asked_of:
            self.dismiss()

    def dismiss(self) -> None:
        """Go away unanswered."""
        self.hide()
        self.deleteLater()


def ask_about_codes(window: Window, error: BaseException) -> None:
    """If work was refused for suspected codes, put the question in the open dialog, or else above the maps."""
    if not (isinstance(error, SuspectedCodes) and window.is_open and window.session.document.has(error.column)):
        return
    for earlier in window.findChildren(CodeQuestion):
        earlier.dismiss()
    dialog = QApplication.activeModalWidget()
    if isinstance(dialog, Dialog):
        dialog.complain("")
        dialog.body.addWidget(CodeQuestion(window.session, error, lambda: dialog.go_on() if isValid(dialog) else None))
    elif isinstance(stack := window.centre.layout(), QVBoxLayout):
        stack.insertWidget(0, CodeQuestion(window.session, error))
