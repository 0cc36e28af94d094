"""The attribute table's model. It reads only the cells in view."""

import numpy as np
import pyarrow as pa
from PySide6.QtCore import QAbstractTableModel, QObject, Qt
from PySide6.QtGui import QColor

from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.queries import cell_text
from geomatch.gui.session import Session
from geomatch.gui.text_table import ALIGNMENT, DISPLAY, RIGHT, ROOT, TOOLTIP, Index
from geomatch.gui.widgets import tip
from geomatch.render.ink import mixed
from geomatch.stats.labels import is_number

_BACKGROUND = Qt.ItemDataRole.BackgroundRole
_FOREGROUND = Qt.ItemDataRole.ForegroundRole


class TableModel(QAbstractTableModel):
    """`order` holds the layer's row for each row of the table."""

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._selection = session.selection
        self._outside = QColor(mixed(session.ink.paper, session.ink.text, 0.38))
        self._inside = session.document.inside
        self.columns: list[ColumnId] = []
        self._selected = QColor(mixed(session.ink.paper, session.ink.accent, 0.25))
        self._new = QColor(session.ink.accent)
        self.names: list[str] = []
        self.order = np.arange(len(session.document))
        self._arrays: list[pa.ChunkedArray] = []
        self._numeric: list[bool] = []

    def follow(self, document: Document) -> bool:
        """Whether the columns changed."""
        arrays = [about.values.array for about in document.columns.values()]
        self.columns = list(document.columns)
        self._inside = document.inside
        if document.names == self.names and all(a is b for a, b in zip(arrays, self._arrays, strict=True)):
            return False
        self.beginResetModel()
        self.names = document.names
        self._arrays = arrays
        self._numeric = [is_number(array.type) for array in arrays]
        self.endResetModel()
        return True

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.names)

    def text(self, row: int, column: int) -> str:
        return cell_text(self._arrays[column][self.order[row]].as_py())[:300]

    def data(self, index: Index, role: int = DISPLAY) -> object:
        if role == DISPLAY:
            return self.text(index.row(), index.column())
        if role == _FOREGROUND and self._inside is not None and not self._inside[self.order[index.row()]]:
            return self._outside
        if role == _BACKGROUND:
            return self._selected if self._selection.mask[self.order[index.row()]] else None
        return RIGHT if role == ALIGNMENT and self._numeric[index.column()] else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> object:
        if orientation == Qt.Orientation.Vertical:
            return str(self.order[section] + 1) if role == DISPLAY else None
        name = self.names[section]
        column = self.columns[section]
        if role == TOOLTIP:
            heading = "\n".join(dict.fromkeys([name, self._session.document.label(column)]))
            return tip(f"{heading}\n{self._session.how_made(column)[1] or self._arrays[section].type}")
        if role == _FOREGROUND and self._session.document.role(column):
            return self._new
        return name if role == DISPLAY else None
