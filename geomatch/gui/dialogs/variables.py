"""The new variables: how each was made, renaming and deleting."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialogButtonBox, QLineEdit, QListWidget, QWidget

from geomatch.errors import GeomatchError
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.session import Session
from geomatch.gui.widgets import button, label, row
from geomatch.workspace import edits


class VariablesDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, name: str | None) -> None:
        super().__init__(parent, "New Variables", "Done", "Undo takes back any change made here.", self._rename_pending)
        self.buttons.button(QDialogButtonBox.StandardButton.Cancel).hide()
        self.session = session
        self.list, self.made, self.name = QListWidget(), label(wrap=True), QLineEdit()
        self.made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.made.setMinimumHeight(4 * self.fontMetrics().height())
        self.made.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.rename, self.delete = (
            button("&Rename", "Give it the name typed here", self._rename),
            button("&Delete", "Remove it", self._delete),
        )
        self.body.addWidget(self.list, 1)
        self.body.addWidget(self.made)
        self.body.addLayout(row(self.name, self.rename, self.delete))
        self.list.currentTextChanged.connect(self._show)
        self._fill(name)
        self.list.setFocus()

    def _fill(self, current: str | None) -> None:
        names = list(self.session.document.state.variables)
        self.list.clear()
        self.list.addItems(names)
        self.list.setCurrentRow(names.index(current) if current in names else len(names) - 1)
        for widget in (self.name, self.rename, self.delete):
            widget.setEnabled(bool(names))

    def _show(self, name: str) -> None:
        variable = self.session.document.state.variables.get(name)
        self.made.setText(variable.describe() if variable else "")
        self.name.setText(name)
        self.complain("")

    def _rename_pending(self) -> None:
        if self.list.count():
            old, new = self.list.currentItem().text(), self.name.text().strip()
            self.session.workspace.adopt(edits.renamed(self.session.document, old, new), f"Rename {old}")
            self._fill(new)

    def _rename(self) -> None:
        try:
            self._rename_pending()
        except GeomatchError as error:
            self.complain(str(error))

    def _delete(self) -> None:
        name = self.list.currentItem().text()
        self.session.workspace.adopt(edits.deleted(self.session.document, name), f"Delete {name}")
        self._fill(None)
