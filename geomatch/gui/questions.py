"""Asking what only the user knows of a column, wherever work has stopped for that."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QApplication, QFrame, QVBoxLayout, QWidget
from shiboken6 import isValid

from geomatch.document.columns import RepeatedValues, SuspectedCodes
from geomatch.gui.appearance import icon
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.session import Session
from geomatch.gui.widgets import button, label, row, tool
from geomatch.gui.window import Window
from geomatch.steps.base import Step
from geomatch.steps.missing import Missing, missing_steps
from geomatch.steps.per_row import PerRow

Answered = Callable[[], object] | None


class ColumnQuestion(QFrame):
    """A strip with a fact about a column, and the answers. It goes once there is one, however that came about."""

    def __init__(self, session: Session, error: SuspectedCodes | RepeatedValues, answered: Answered) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.session = session
        self._column = error.column
        self._answered = answered
        self._asked_of = session.document.data([error.column])
        self._lines = QVBoxLayout(self)
        self._lines.setContentsMargins(10, 6, 10, 6)
        heading = row(label(error.fact, wrap=True), tool(icon("close", session.ink), "Not now", self.dismiss))
        heading.setStretch(0, 1)
        self._lines.addLayout(heading)
        session.changed.connect(self._follow)
        session.destroyed.connect(self.deleteLater)

    def _offer(self, *answers: QWidget) -> None:
        self._lines.addLayout(row(*answers, None))

    def _do(self, steps: Sequence[Step]) -> None:
        self.session.run(*steps, done=self._answered)

    def _follow(self) -> None:
        document = self.session.document
        column = self._column
        if not document.has(column) or document.data([column]) != self._asked_of:
            self.dismiss()

    def dismiss(self) -> None:
        """Go away unanswered."""
        self.hide()
        self.deleteLater()


class CodeQuestion(ColumnQuestion):
    """Whether a number such as -999 stands for a missing value."""

    def __init__(self, session: Session, error: SuspectedCodes, answered: Answered) -> None:
        super().__init__(session, error, answered)
        self._codes = error.codes
        known = session.document.column(error.column).missing or ()
        as_missing = Missing((error.column,), known + error.codes)
        as_true = Missing((error.column,), known, True)
        self._offer(
            button("Treat as Missing", "In this column. Saved values stay as they are", lambda: self._do([as_missing])),
            button("Missing in All Columns", "Wherever this number occurs", self._everywhere),
            button("It Is a True Value", "Use this column as it is", lambda: self._do([as_true])),
        )

    def _everywhere(self) -> None:
        document = self.session.document.whole
        codes = self._codes
        self.session.jobs.run(self, lambda _: missing_steps(document, codes), self._do)


class RepeatQuestion(ColumnQuestion):
    """Whether a value that a join repeated holds for each row."""

    def __init__(self, session: Session, error: RepeatedValues, answered: Answered) -> None:
        super().__init__(session, error, answered)
        hint = (
            "The value applies in full to each row, so it can be added up. "
            "That is true of persons per type of dwelling, but not of a district's population"
        )
        self._offer(button("It Holds for Each Row", hint, lambda: self._do([PerRow((error.column,))])))


def _question(session: Session, error: SuspectedCodes | RepeatedValues, answered: Answered = None) -> ColumnQuestion:
    if isinstance(error, SuspectedCodes):
        return CodeQuestion(session, error, answered)
    return RepeatQuestion(session, error, answered)


def ask_about_column(window: Window, error: BaseException) -> None:
    """If an answer would settle a refusal, put the question in the open dialog, or else over the maps."""
    if not isinstance(error, SuspectedCodes | RepeatedValues):
        return
    if not (window.is_open and window.session.document.has(error.column)):
        return
    for earlier in window.findChildren(ColumnQuestion):
        earlier.dismiss()
    dialog = QApplication.activeModalWidget()
    if isinstance(dialog, Dialog):
        dialog.complain("")
        dialog.body.addWidget(_question(window.session, error, lambda: dialog.go_on() if isValid(dialog) else None))
    else:
        window.floating.pile.addWidget(_question(window.session, error))
