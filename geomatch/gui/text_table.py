"""A small read-only table of texts, whose rows may be clusters that select and follow the selection."""

from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QAbstractItemView, QTableView

from geomatch.core.records import ColumnId
from geomatch.gui.refreshing import same
from geomatch.gui.selection import Mode, Tally
from geomatch.gui.session import Session
from geomatch.gui.widgets import PICKING_KEYS, mode_of, tip

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
DISPLAY = Qt.ItemDataRole.DisplayRole
TOOLTIP = Qt.ItemDataRole.ToolTipRole
ALIGNMENT = Qt.ItemDataRole.TextAlignmentRole


class _Model(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.rows: Sequence[str] = []
        self.headings: list[str] = []
        self.cells: list[Sequence[object]] = []
        self.tips: Mapping[object, str] = {}
        self.order = np.arange(0)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.cells)

    def data(self, index: Index, role: int = DISPLAY) -> object:
        row = int(self.order[index.row()])
        if role == DISPLAY:
            return str(self.cells[index.column()][row])
        if role == TOOLTIP:
            return tip(self.tips.get((row, index.column()), ""))
        return RIGHT if role == ALIGNMENT else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> object:
        texts = self.headings if orientation == Qt.Orientation.Horizontal else self.rows
        if section < len(texts) and role in (DISPLAY, TOOLTIP):
            section = section if orientation == Qt.Orientation.Horizontal else int(self.order[section])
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
        self.setTabKeyNavigation(False)
        self._picking = False
        self._presented: object = None
        self._by: Sequence[ColumnId] = ()
        session.selected.connect(self._follow_selection)
        session.reordered.connect(self._reorder)

    def present(
        self,
        rows: Sequence[str],
        columns: Sequence[tuple[str, Sequence[object]]],
        tips: Mapping[object, str] | None = None,
        codes: np.ndarray | None = None,
        by: Sequence[ColumnId] = (),
    ) -> None:
        """`codes` gives each of the layer's rows its row here, `by` these columns. Tips go by heading or cell."""
        content = rows, columns, tips, codes, by
        if same(content, self._presented):
            return
        self._presented = content
        self._codes = codes
        self._by = by
        model = self.texts
        self._tally = None if codes is None else Tally(codes, len(rows) + 1, self.session.selection.mask)
        if self._tally:
            columns = [("Selected", self._tally.counts.tolist()), *columns]
        model.beginResetModel()
        model.rows, model.tips, model.order = rows, tips or {}, np.arange(len(rows))
        model.headings, model.cells = [heading for heading, _ in columns], [cells for _, cells in columns]
        model.endResetModel()
        self.resizeColumnsToContents()
        self._reorder()

    def _follow_selection(self, rows: np.ndarray) -> None:
        if self._tally:
            self._tally.update(rows, self.session.selection.mask)
            self.texts.cells[0] = self._tally.counts.tolist()
            self.viewport().update(self.columnViewportPosition(0), 0, self.columnWidth(0) - 1, self.viewport().height())
            if not self._picking:
                self._reorder()

    def _reorder(self) -> None:
        """In a table that scrolls, the clusters with selected rows come first."""
        order = np.arange(len(self.texts.rows))
        scrolls = self.verticalHeader().length() > self.viewport().height()
        if self._tally and self.session.selected_first and scrolls:
            order = np.argsort(self._tally.counts[: len(order)] == 0, kind="stable")
        if not np.array_equal(order, self.texts.order):
            self.texts.order = order
            self.scrollToTop()
            self.viewport().update()
            self.verticalHeader().viewport().update()

    def _select(self, line: int, mode: Mode = "replace") -> None:
        if self._codes is not None and line >= 0:
            self._picking = True
            self.session.selection.apply(self._codes == self.texts.order[line], mode, by=self._by)
            self._picking = False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._select(self.rowAt(int(event.position().y())), mode_of(event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in PICKING_KEYS:
            self._select(self.currentIndex().row(), mode_of(event))
        else:
            super().keyPressEvent(event)
