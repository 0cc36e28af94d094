"""Naming a new variable."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from geomatch.core.errors import GeomatchError
from geomatch.core.names import free_name, is_taken
from geomatch.document import edits
from geomatch.gui.dialogs.steps import StepDialog
from geomatch.gui.session import Session
from geomatch.steps.base import Step


class NameField(QLineEdit):
    """It starts on a free name, and proposes one in place of a name that is taken."""

    def __init__(self, session: Session, default: str) -> None:
        super().__init__()
        self._session = session
        self.propose(default)

    def propose(self, name: str) -> None:
        """Show this name, with a number if it is taken."""
        if self.isEnabled():
            self.setText(free_name(name, edits.taken_names(self._session.document)))

    def checked(self) -> str:
        """The name, which is free and fit for a variable."""
        name = self.text().strip()
        if not self.isEnabled():  # the step that is being changed has it
            return name
        taken = edits.taken_names(self._session.document)
        if is_taken(name, taken):
            self.setText(free_name(name, taken))
            self.selectAll()
            self.setFocus()
            raise GeomatchError(f"There is already a column {name}. {self.text()} is free.")
        edits.check_name(self._session.document, name)
        return name


class NameDialog(StepDialog[Step]):
    """For a step that lacks only the name of its variable."""

    def __init__(
        self, parent: QWidget, session: Session, title: str, about: str, default: str, named: Callable[[str], Step]
    ) -> None:
        super().__init__(parent, session, title, "Save", about)
        self._named = named
        self.name = NameField(session, default)
        self.form.addRow("Variable &name", self.name)
        self.name.selectAll()
        self.name.setFocus()

    def step(self) -> Step:
        return self._named(self.name.checked())
