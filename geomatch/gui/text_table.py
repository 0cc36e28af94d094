"""A result's table, which can be sorted. Its rows may be clusters or places, which select and show the selection."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QAbstractItemView, QTableView

from geomatch.core.errors import counted
from geomatch.core.formatting import heading_of
from geomatch.core.records import ColumnId
from geomatch.core.tables import Field
from geomatch.gui.refreshing import same
from geomatch.gui.selection import Mode, Tally
from geomatch.gui.session import Session
from geomatch.gui.widgets import PICKING_KEYS, mode_of, tip
from geomatch.render.ink import SELECTED, mixed
from geomatch.stats.labels import natural_key

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
DISPLAY = Qt.ItemDataRole.DisplayRole
TOOLTIP = Qt.ItemDataRole.ToolTipRole
ALIGNMENT = Qt.ItemDataRole.TextAlignmentRole
_WIDEST = 180
_HEADING_LETTERS = 14
_HEADING_LINES = 3


def _on_short_lines(heading: str) -> str:
    """Broken between its words, so that a long heading pushes no column out of sight. Its own breaks are kept."""
    lines = []
    for part in heading.splitlines():
        longest_word = max(map(len, part.split()), default=0)
        width = min(max(longest_word, _HEADING_LETTERS), _HEADING_LETTERS + 4)
        lines += textwrap.wrap(part, width, max_lines=_HEADING_LINES, placeholder="…")
    return "\n".join(lines)


class _Model(QAbstractTableModel):
    """`words` are the columns that are set to the left. A row is tinted by how much of its `sizes` is `selected`."""

    def __init__(self, parent: QObject, paper: str) -> None:
        super().__init__(parent)
        self.rows: Sequence[str] = []
        self.headings: list[str] = []
        self.cells: list[Sequence[str]] = []
        self.words: list[bool] = []
        self.tips: Mapping[str, str] = {}
        self.arrows: dict[int, str] = {}
        self.order = np.arange(0)
        self.selected = np.zeros(0, int)
        self.sizes = np.zeros(0, int)
        self._paper = paper

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.cells)

    def data(self, index: Index, role: int = DISPLAY) -> object:
        row = int(self.order[index.row()])
        text = self.cells[index.column()][row]
        if role == DISPLAY:
            return text
        if role == TOOLTIP and self.selected[row]:
            return tip(f"{text}\n{self.selected[row]:,} of {counted(self.sizes[row], 'row')} selected")
        if role == TOOLTIP:
            return tip(text)
        if role == Qt.ItemDataRole.BackgroundRole and self.selected[row]:
            return QColor(mixed(self._paper, SELECTED, 0.08 + 0.24 * self.selected[row] / self.sizes[row]))
        return self._alignment(index.column()) if role == ALIGNMENT else None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return LEFT if self.words[column] else RIGHT

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> object:
        is_across = orientation == Qt.Orientation.Horizontal
        texts = self.headings if is_across else self.rows
        if section >= len(texts):
            return None
        text = texts[section if is_across else int(self.order[section])]
        if role == DISPLAY:
            return _on_short_lines(text) + self.arrows.get(section, "") if is_across else heading_of(text)
        if role == TOOLTIP:
            return tip(self.tips.get(text, text))
        if role == ALIGNMENT and is_across:
            return self._alignment(section) & ~Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignBottom
        return None


class TextTable(QTableView):
    """A click on a heading sorts by it, a second reverses that, and a third brings back the table's own order."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.texts = _Model(self, session.ink.paper)
        self._fields: Sequence[Field] = ()
        self._codes: np.ndarray | None = None
        self._tally: Tally | None = None
        self._sorted = np.arange(0)
        self._picking = False
        self._presented: object = None
        self._by: Sequence[ColumnId] = ()
        self.setAccessibleName("Numbers")
        self.setModel(self.texts)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.verticalHeader().sectionClicked.connect(self._select)
        header = self.horizontalHeader()
        header.setResizeContentsPrecision(100)
        header.setHighlightSections(False)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._sort)
        session.selected.connect(self._follow_selection)
        session.reordered.connect(self._reorder)

    def present(
        self,
        fields: Sequence[Field],
        codes: np.ndarray | None = None,
        by: Sequence[ColumnId] = (),
        tips: Mapping[str, str] | None = None,
        frozen: bool = False,
    ) -> None:
        """`codes` gives each of the layer's rows its row here, `by` these columns. `tips` go by heading.

        A `frozen` first field heads the rows, and stays in sight when the others scroll.
        """
        rows = fields[0].texts
        fields = fields[1:] if frozen else fields
        headings = [field.heading for field in fields]
        cells = [field.texts for field in fields]
        content = rows, headings, cells, tips, codes, by
        if same(content, self._presented):
            return
        self._presented = content
        self._fields = fields
        self._codes = codes
        self._by = by
        model = self.texts
        count = len(rows)
        self._tally = None if codes is None else Tally(codes, count + 1, self.session.selection.mask)
        header = self.horizontalHeader()
        column = header.sortIndicatorSection()
        if headings[column : column + 1] != model.headings[column : column + 1]:
            column = -1
        model.beginResetModel()
        model.rows = rows
        model.headings = headings
        model.cells = cells
        model.words = [field.words for field in fields]
        model.tips = tips or {}
        model.order = np.arange(count)
        model.selected = self._tally.counts if self._tally else np.zeros(count, int)
        model.sizes = np.zeros(count, int) if codes is None else np.bincount(codes, minlength=count)
        model.endResetModel()
        self.verticalHeader().setVisible(frozen)
        with QSignalBlocker(header):
            header.setSortIndicator(column, header.sortIndicatorOrder())
        self._sort(column, header.sortIndicatorOrder())
        self._reorder()

    def _sort(self, column: int, direction: Qt.SortOrder) -> None:
        descending = direction == Qt.SortOrder.DescendingOrder
        # Qt's own arrow would widen every column, and still cover a heading that is set to the right.
        self.texts.arrows = {column: " ▾" if descending else " ▴"}
        if column < 0:
            self._sorted = np.arange(len(self.texts.rows))
        else:
            self._sorted = _sorted_rows(self._fields[column], descending)
        self._arrange(self._sorted)
        header = self.horizontalHeader()
        header.headerDataChanged(Qt.Orientation.Horizontal, 0, header.count() - 1)
        for i in range(header.count()):
            header.resizeSection(i, max(min(self.sizeHintForColumn(i), _WIDEST), header.sectionSizeHint(i)))

    def _follow_selection(self, rows: np.ndarray) -> None:
        if self._tally:
            self._tally.update(rows, self.session.selection.mask)
            self.texts.selected = self._tally.counts
            self.viewport().update()
            if not self._picking:
                self._reorder()

    def _reorder(self) -> None:
        """In a table that scrolls, the clusters with selected rows come first."""
        order = self._sorted
        scrolls = self.verticalHeader().length() > self.viewport().height()
        if self._tally and self.session.selected_first and scrolls:
            order = order[np.argsort(self._tally.counts[order] == 0, kind="stable")]
        self._arrange(order)

    def _arrange(self, order: np.ndarray) -> None:
        if not np.array_equal(order, self.texts.order):
            self.texts.order = order
            self.scrollToTop()
            self.verticalHeader().viewport().update()
            self.viewport().update()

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


def _sorted_rows(field: Field, descending: bool) -> np.ndarray:
    """Rows without a value come last either way."""
    values = field.plain_values
    rows = [row for row, value in enumerate(values) if value is not None]
    has_text = any(isinstance(value, str) for value in values)
    keys: list[Any] = [natural_key(str(value)) for value in values] if has_text else values
    rows.sort(key=keys.__getitem__, reverse=descending)
    return np.array([*rows, *(row for row, value in enumerate(values) if value is None)], int)
