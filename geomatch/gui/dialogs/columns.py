"""Choosing the columns of rows that are exported or copied."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from geomatch.core.errors import GeomatchError, counted
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.session import Session
from geomatch.gui.widgets import TickList, label
from geomatch.results.rows import suggested_columns


class ColumnsDialog(Dialog):
    """The suggested columns come first, in the list and in the table. A choice holds until the suggestion changes."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        document: Document,
        ok: str,
        about: str,
        use: Callable[[list[ColumnId]], object],
    ) -> None:
        super().__init__(parent, "Choose Columns", ok, about)
        self.resize(520, 460)
        self._use = use
        suggested = suggested_columns(document)
        offered = {column: _caption(document, column) for column in [*suggested, *document.columns]}
        self.ticks = self.remember(session, "columns", TickList(offered, suggested), tuple(suggested))
        self.ticks.list.setAccessibleName("Columns")
        self.count = label(role="muted")
        self.body.insertWidget(1, self.ticks, 1)
        self.body.insertWidget(2, self.count)
        self.ticks.changed.connect(self._count)
        self._count()
        self.ticks.setFocus()

    def _count(self) -> None:
        self.count.setText(f"{len(self.ticks.value):,} of {counted(len(self.ticks.options), 'column')}")

    def apply(self) -> None:
        if not self.ticks.value:
            raise GeomatchError("Tick at least one column.")
        self._use(self.ticks.value)


def _caption(document: Document, column: ColumnId) -> str:
    name = document.name(column)
    text = document.label(column)
    return text if text == name or text.endswith(f"({name})") else f"{text} ({name})"
