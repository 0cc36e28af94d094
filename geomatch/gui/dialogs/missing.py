"""Edit > Missing-Value Codes."""

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from geomatch.core.errors import GeomatchError
from geomatch.gui.dialogs.steps import StepDialog
from geomatch.gui.session import Session
from geomatch.gui.widgets import TickList
from geomatch.stats.missing import code_text
from geomatch.steps.missing import Missing, parsed_codes


class MissingDialog(StepDialog[Missing]):
    """Sets the codes of the ticked columns. Each is listed with those that it has."""

    edits = Missing

    def __init__(self, parent: QWidget, session: Session) -> None:
        about = "Numbers that stand for a missing value in the ticked columns. The saved values do not change."
        super().__init__(parent, session, "Missing-Value Codes", about=about)
        document = session.document
        captions = {}
        for column in document.numeric_columns():
            codes = ", ".join(map(code_text, document.column(column).missing or ()))
            captions[column] = f"{document.name(column)}  ({codes})" if codes else document.name(column)
        self.codes = QLineEdit(placeholderText="Such as -999, -99. Leave it empty for none")
        self.complete = QCheckBox("All &other values are true ones, even if they look like codes")
        self.columns = TickList(captions)
        self.columns.list.setAccessibleName("Columns")
        self.form.addRow("&Codes", self.codes)
        self.body.addWidget(self.columns, 1)
        self.body.addWidget(self.complete)
        self.codes.setFocus()

    def step(self) -> Missing:
        if not self.columns.value:
            raise GeomatchError("Tick at least one column.")
        codes = parsed_codes(self.codes.text().strip() or "none")
        return Missing(
            tuple(self.columns.value), tuple(code for code in codes if code is not None), self.complete.isChecked()
        )

    def show_step(self, step: Missing) -> None:
        self.columns.value = list(step.columns)
        self.codes.setText(", ".join(map(code_text, step.codes)))
        self.complete.setChecked(step.complete)
