"""A small read-only table of texts, whose rows may be clusters that select and follow the selection."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QAbstractItemView, QTableView

from geomatch.gui.session import Session
from geomatch.gui.widgets import mode_of, tip
from geomatch.workspace.selection import Tally

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
DISPLAY, TOOLTIP, ALIGNMENT = (
    Qt.ItemDataRole.DisplayRole,
    Qt.ItemDataRole.ToolTipRole,
    Qt.ItemDataRole.TextAlignmentRole,
)


class _Model(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.rows: Sequence[str] = []
        self.headings: list[str] = []
        self.cells: list[Sequence[object]] = []
        self.tips: Mapping[object, str] = {}

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.cells)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == DISPLAY:
            return str(self.cells[index.column()][index.row()])
        if role == TOOLTIP:
            return tip(self.tips.get((index.row(), index.column()), ""))
        return RIGHT if role == ALIGNMENT else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        texts = self.headings if orientation == Qt.Orientation.Horizontal else self.rows
        if section < len(texts) and role in (DISPLAY, TOOLTIP):
            return texts[section][:40] if role == DISPLAY else tip(self.tips.get(texts[section], texts[section]))
        return None


class TextTable(QTableView):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.texts = session, _Model(self)
        self._codes: np.ndarray | None = None
        self._tally: Tally | None = None
        self.setAccessibleName("Numbers")
        self.setModel(self.texts)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setWordWrap(False)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.horizontalHeader().setResizeContentsPrecision(20)
        self.verticalHeader().sectionClicked.connect(self._select)
        session.selected.connect(self._follow_selection)

    def present(
        self,
        rows: Sequence[str],
        columns: Sequence[tuple[str, Sequence[object]]],
        tips: Mapping[object, str] | None = None,
        codes: np.ndarray | None = None,
    ) -> None:
        """`codes` gives each of the layer's rows its row here. Tips are by heading, or by (row, column)."""
        model, self._codes = self.texts, codes
        self._tally = None if codes is None else Tally(codes, len(rows) + 1, self.session.selection.mask)
        columns = [*([("Selected", self._tally.counts.tolist())] if self._tally else []), *columns]
        model.beginResetModel()
        model.rows, model.tips = rows, tips or {}
        model.headings, model.cells = [heading for heading, _ in columns], [cells for _, cells in columns]
        model.endResetModel()
        self.resizeColumnsToContents()

    def _follow_selection(self, rows: np.ndarray) -> None:
        if self._tally:
            self._tally.update(rows, self.session.selection.mask)
            self.texts.cells[0] = self._tally.counts.tolist()
            self.viewport().update(self.columnViewportPosition(0), 0, self.columnWidth(0) - 1, self.viewport().height())

    def _select(self, row: int, event: QMouseEvent | None = None) -> None:
        if self._codes is not None and row >= 0:
            self.session.selection.apply(self._codes == row, mode_of(event) if event else "replace")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._select(self.rowAt(int(event.position().y())), event)
