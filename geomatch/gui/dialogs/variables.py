"""The new variables: how each was made, renaming and deleting."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialogButtonBox, QLineEdit, QListWidget, QWidget

from geomatch.core.errors import GeomatchError
from geomatch.core.records import ColumnId
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.session import Session
from geomatch.gui.widgets import button, label, row
from geomatch.steps.delete import Delete
from geomatch.steps.rename import Rename


class VariablesDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, column: ColumnId | None = None) -> None:
        super().__init__(parent, "New Variables", "Done", "Undo takes back any change made here.", self._rename_pending)
        self.buttons.button(QDialogButtonBox.StandardButton.Cancel).hide()
        self.session = session
        self.list = QListWidget()
        self.made = label(wrap=True)
        self.name = QLineEdit()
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
        self.list.setAccessibleName("Variables")
        self.name.setAccessibleName("Name")
        self._columns: list[ColumnId] = []
        self.list.currentRowChanged.connect(self._show)
        self._fill(column)
        self.list.setFocus()

    def _fill(self, current: ColumnId | None) -> None:
        self.list.clear()
        self._columns = columns = self.session.document.variables
        self.list.addItems(list(self.session.named(columns).values()))
        self.list.setCurrentRow(columns.index(current) if current in columns else len(columns) - 1)
        for widget in (self.name, self.rename, self.delete):
            widget.setEnabled(bool(columns))

    def _show(self, row: int) -> None:
        column = self._columns[row] if row >= 0 else None
        self.made.setText(self.session.how_made(column)[1] if column else "")
        self.name.setText(self.session.document.name(column) if column else "")
        self.complain("")

    def _rename_pending(self) -> None:
        if self._columns:
            column = self._columns[self.list.currentRow()]
            new = self.name.text().strip()
            if new != self.session.document.name(column):
                self.session.apply(Rename(column, new))
            self._fill(column)

    def _rename(self) -> None:
        try:
            self._rename_pending()
        except GeomatchError as error:
            self.complain(str(error))

    def _delete(self) -> None:
        self.session.apply(Delete(self._columns[self.list.currentRow()]))
        self._fill(None)
