"""Naming a new variable."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from geomatch.errors import GeomatchError
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.session import Session
from geomatch.names import free_name, is_taken
from geomatch.workspace import edits


class NameField(QLineEdit):
    """It starts on a free name, and proposes one in place of a name that is taken."""

    def __init__(self, session: Session, default: str) -> None:
        super().__init__(free_name(default, edits.taken_names(session.document)))
        self._session = session

    def checked(self) -> str:
        name, taken = self.text().strip(), edits.taken_names(self._session.document)
        if is_taken(name, taken):
            self.setText(free_name(name, taken))
            self.selectAll()
            self.setFocus()
            raise GeomatchError(f"There is already a column {name}. {self.text()} is free.")
        edits.check_name(self._session.document, name)
        return name


class NameDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, title: str, about: str, default: str, use: Callable[[str], object]
    ) -> None:
        super().__init__(parent, title, "Save", about, lambda: use(self.name.checked()))
        self.name = NameField(session, default)
        self.form.addRow("Variable &name", self.name)
        self.name.selectAll()
        self.name.setFocus()
