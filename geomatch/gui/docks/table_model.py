"""The attribute table's model. It reads only the cells in view."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QObject, Qt
from PySide6.QtGui import QColor

from geomatch.gui.session import Session
from geomatch.gui.text_table import ALIGNMENT, DISPLAY, RIGHT, ROOT, TOOLTIP, Index
from geomatch.gui.widgets import tip
from geomatch.render.ink import mixed
from geomatch.stats.labels import is_number
from geomatch.workspace.document import Document
from geomatch.workspace.queries import cell_text

_BACKGROUND, _FOREGROUND = Qt.ItemDataRole.BackgroundRole, Qt.ItemDataRole.ForegroundRole


class TableModel(QAbstractTableModel):
    """`order` holds the layer's row for each row of the table."""

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._selection, self._now = session.selection, session.document
        self._selected, self._new = (
            QColor(mixed(session.ink.paper, session.ink.accent, 0.25)),
            QColor(session.ink.accent),
        )
        self.names: list[str] = []
        self.order = np.arange(len(session.document))
        self._columns: list[Any] = []
        self._numeric: list[bool] = []

    def follow(self, document: Document) -> bool:
        """Whether the columns changed."""
        columns, self._now = [document.column(name).values for name in document.names], document
        if document.names == self.names and all(a is b for a, b in zip(columns, self._columns, strict=True)):
            return False
        self.beginResetModel()
        self.names, self._columns, self._numeric = (
            document.names,
            columns,
            [is_number(column.type) for column in columns],
        )
        self.endResetModel()
        return True

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.names)

    def text(self, row: int, column: int) -> str:
        return cell_text(self._columns[column][self.order[row]].as_py())[:300]

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == DISPLAY:
            return self.text(index.row(), index.column())
        if role == _BACKGROUND:
            return self._selected if self._selection.mask[self.order[index.row()]] else None
        return RIGHT if role == ALIGNMENT and self._numeric[index.column()] else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return str(self.order[section] + 1) if role == DISPLAY else None
        name = self.names[section]
        made = self._now.state.variables.get(name)
        if role == TOOLTIP:
            return tip(f"{name}\n{made.describe() if made else self._columns[section].type}")
        return name if role == DISPLAY else self._new if role == _FOREGROUND and made else None
