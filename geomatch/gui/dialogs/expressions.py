"""The dialogs that take an expression: deriving a variable, and working on a subset."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from PySide6.QtCore import QRect, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from geomatch.core.errors import counted
from geomatch.core.formatting import number
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.expressions import Expression, quoted
from geomatch.document.functions import FUNCTIONS
from geomatch.gui.dialogs.naming import NameField
from geomatch.gui.dialogs.picker import paint_histogram
from geomatch.gui.dialogs.steps import Edited, StepDialog
from geomatch.gui.jobs import Latest
from geomatch.gui.prompts import message_of
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, label, row, tip
from geomatch.stats.distribution import Glance, glance
from geomatch.steps.derive import Derive
from geomatch.steps.subset import Restrict

_FIRST_ROWS = 5
_HISTOGRAM_HEIGHT = 120


class Histogram(QWidget):
    """Bars, with the least and the greatest value under their ends."""

    def __init__(self) -> None:
        super().__init__()
        self.found: Glance | None = None
        self.setMinimumHeight(_HISTOGRAM_HEIGHT)
        self.setAccessibleName("Histogram")

    def present(self, found: Glance | None) -> None:
        """Show a variable's histogram, or none. Then a long message may take its room, and no button moves."""
        self.found = found
        self.setMinimumHeight(0 if found is None else _HISTOGRAM_HEIGHT)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.found is None or not self.found.counts.any():
            return
        line = self.fontMetrics().height() + 2
        below = QRect(0, self.height() - line, self.width(), line)
        with QPainter(self) as painter:
            paint_histogram(
                painter, self.rect().adjusted(0, 0, 0, -line), self.found.counts, self.palette().link().color()
            )
            painter.setPen(self.palette().placeholderText().color())
            painter.drawText(below, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom, number(self.found.low))
            painter.drawText(below, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom, number(self.found.high))


class ExpressionPreview(NamedTuple):
    text: str
    found: Glance | None = None


class _ExpressionDialog(StepDialog[Edited]):
    """A line to type in, with pickers that type names for the user, and a preview that follows it."""

    def __init__(self, parent: QWidget, session: Session, title: str, ok: str, about: str, example: str) -> None:
        super().__init__(parent, session, title, ok, about)
        self.text = QLineEdit(placeholderText=example)
        self.preview = label(wrap=True)
        self.histogram = Histogram()
        self.column: Choice[ColumnId | None] = Choice(hint="Insert a variable")
        self.column.offer({None: "Insert a variable…"} | session.named(session.document.columns))
        self.function = Choice(
            {"": "Insert a function…"} | {name: f"{name}( )" for name in FUNCTIONS}, "Insert a function"
        )
        for index, function in enumerate(FUNCTIONS.values(), 1):
            self.function.setItemData(index, tip(function.help), Qt.ItemDataRole.ToolTipRole)
        self.form.addRow("&Expression", self.text)
        self.form.addRow("", row(self.column, self.function))
        self.preview.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.preview.setMinimumHeight(3 * self.fontMetrics().height())
        self.body.addWidget(self.histogram, 1)
        self.body.addWidget(self.preview)
        self._latest, self.pause = Latest(session.jobs, self), QTimer(self, singleShot=True, interval=150)
        self.text.textChanged.connect(lambda: self.pause.start())
        self.pause.timeout.connect(self._try)
        self.column.activated.connect(self._insert_column)
        self.function.activated.connect(self._insert_function)
        self.setMinimumWidth(520)
        self.text.setFocus()

    def _insert_column(self) -> None:
        if column := self.column.value:
            self.text.insert(quoted(self.session.document.name(column)))
            self.column.value = None
            self.text.setFocus()

    def _insert_function(self) -> None:
        if name := self.function.value:
            if FUNCTIONS[name].takes:
                self.text.insert(f"{name}({self.text.selectedText()})")
                self.text.cursorBackward(False)
            else:
                self.text.insert(f"{name}()")
            self.function.value = ""
            self.text.setFocus()

    def expression(self) -> Expression:
        """What has been typed."""
        return Expression.from_plain(self.text.text(), self.session.document.find)

    def show_expression(self, expression: Expression) -> None:
        """Type it, with the names that its columns have now."""
        self.text.setText(str(expression.to_plain(self.session.document.name)))

    def previewed(self, document: Document, expression: Expression) -> ExpressionPreview:
        """What the expression gives. It is called on a thread."""
        raise NotImplementedError

    def _try(self) -> None:
        document = self.session.document
        text = self.text.text()
        self.complain("")
        if text.strip():
            self._latest.run(
                lambda _: self.previewed(document, Expression.from_plain(text, document.find)),
                self._present,
                self._fail,
            )
        else:
            self._latest.drop()
            self._present(ExpressionPreview(""))

    def go_on(self) -> None:
        self._try()

    def _present(self, preview: ExpressionPreview) -> None:
        self.preview.setText(preview.text)
        self.histogram.present(preview.found)

    def _fail(self, error: BaseException) -> None:
        self._present(ExpressionPreview(message_of(error) or repr(error)))


class DeriveDialog(_ExpressionDialog[Derive]):
    edits = Derive

    def __init__(self, parent: QWidget, session: Session) -> None:
        about = "A new variable from arithmetic, text or the map, such as log(price), left(code, 2) or lag(price)."
        super().__init__(parent, session, "Derive a Variable", "Add", about, "log(price)")
        self.name = NameField(session, "DERIVED")
        self.form.addRow("Variable &name", self.name)
        self.text.textEdited.connect(self._propose_name)

    def _propose_name(self, text: str) -> None:
        """Such as log_price, until the user types one."""
        if not self.name.isModified():
            self.name.propose("_".join(re.findall(r"\w+", text))[:30].lstrip("0123456789_") or "DERIVED")

    def previewed(self, document: Document, expression: Expression) -> ExpressionPreview:
        result = expression.evaluate(document.narrowed())
        if result.texts is not None:
            first = ", ".join(
                "null" if text is None else f"“{text:.40}”" for text in result.texts[:_FIRST_ROWS].to_pylist()
            )
            facts = f"First rows: {first}. {counted(pc.count_distinct(result.texts).as_py(), 'different text')}."
            return ExpressionPreview(" ".join([facts, *result.notes("It")]))
        found = glance(np.asarray(result.values, float), 40)
        first = ", ".join(number(value) for value in result.values[:_FIRST_ROWS])
        facts = f"First rows: {first}. Skewness {found.skew:.1f}; {counted(found.missing, 'null')}."
        return ExpressionPreview(" ".join([facts, *result.notes("It")]), found)

    def step(self) -> Derive:
        expression = self.expression()
        return Derive(self.name.checked(), expression)

    def show_step(self, step: Derive) -> None:
        self.name.propose(step.name)
        self.show_expression(step.expression)


class SubsetDialog(_ExpressionDialog[Restrict]):
    edits = Restrict

    def __init__(self, parent: QWidget, session: Session) -> None:
        about = "Clustering, agreement, validity and figures then see only these rows. Saving keeps all."
        super().__init__(parent, session, "Work on a Subset", "Work on Them", about, "SOUTH == 1")
        self.histogram.hide()

    def previewed(self, document: Document, expression: Expression) -> ExpressionPreview:
        count = int(np.count_nonzero(expression.test(document.whole)))
        return ExpressionPreview(f"{count:,} of {counted(len(document), 'row')}.")

    def step(self) -> Restrict:
        return Restrict(self.expression())

    def show_step(self, step: Restrict) -> None:
        if step.where:
            self.show_expression(step.where)

    @classmethod
    def can_edit(cls, step: Restrict) -> bool:
        return step.where is not None
