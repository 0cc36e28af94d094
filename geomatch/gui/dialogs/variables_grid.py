"""The table of the Variables sheet: how its cells look, and what the mouse and the keys do."""

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QRect, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from geomatch.core.errors import GeomatchError
from geomatch.gui.dialogs.picker import paint_histogram
from geomatch.gui.dialogs.variables_draft import Part
from geomatch.gui.dialogs.variables_model import CHECK, PARTS, VariablesModel
from geomatch.gui.text_table import Index

_HISTOGRAM_WIDTH = 60
_WIDEST_NAME = 220
_CHARACTERS = {Part.NAME: 17, Part.VALUES: 38}


class _Histograms(QStyledItemDelegate):
    def __init__(self, model: VariablesModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        whole = QRect(option.rect)
        is_selected = option.state & QStyle.StateFlag.State_Selected
        QApplication.style().drawPrimitive(QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, option.widget)
        option.rect = whole.adjusted(_HISTOGRAM_WIDTH + 8, 0, 0, 0)
        super().paint(painter, option, index)
        look = self._model.look(self._model.shown[index.row()])
        if look and look.counts.any():
            box = QRect(whole.x() + 4, whole.y() + 4, _HISTOGRAM_WIDTH, whole.height() - 7)
            brush = option.palette.highlightedText() if is_selected else option.palette.link()
            paint_histogram(painter, box, look.counts, brush.color())


class VariablesGrid(QTableView):
    """A click in a cell of ticks leaves several selected rows selected, so that it reaches them all."""

    def __init__(self, cells: VariablesModel) -> None:
        super().__init__()
        self.cells = cells
        self.setModel(cells)
        self.setAccessibleName("Variables")
        self.setItemDelegateForColumn(PARTS.index(Part.VALUES), _Histograms(cells))
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        metrics = self.fontMetrics()
        for place, part in enumerate(PARTS):
            for_heading = metrics.horizontalAdvance(part.value[0]) + 20
            header.resizeSection(place, max(for_heading, _CHARACTERS.get(part, 0) * metrics.averageCharWidth()))
        name_place = PARTS.index(Part.NAME)
        longest_name = max(map(metrics.horizontalAdvance, cells.draft.names.values()), default=0)
        header.resizeSection(name_place, max(header.sectionSize(name_place), min(longest_name + 16, _WIDEST_NAME)))
        header.setSectionResizeMode(PARTS.index(Part.LABEL), QHeaderView.ResizeMode.Stretch)

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        spans = self.selectionModel().selection()
        rows = {row for span in map(spans.at, range(spans.count())) for row in range(span.top(), span.bottom() + 1)}
        self.cells.selected = [self.cells.shown[row] for row in sorted(rows)]

    def selectionCommand(self, index: Index, event: QEvent | None = None) -> QItemSelectionModel.SelectionFlag:
        is_plain_click = isinstance(event, QMouseEvent) and not event.modifiers()
        if is_plain_click and index.isValid() and self._is_shared(index):
            return QItemSelectionModel.SelectionFlag.NoUpdate
        return super().selectionCommand(index, event)

    def _is_shared(self, index: Index) -> bool:
        is_selected = self.cells.shown[index.row()] in self.cells.selected
        return is_selected and index.column() >= PARTS.index(Part.CODES)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """The whole cell is the target of a tick, not only its box."""
        index = self.indexAt(event.position().toPoint())
        super().mousePressEvent(event)
        if self._can_tick(index) and event.button() == Qt.MouseButton.LeftButton and not event.modifiers():
            self._toggle(index)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._can_tick(self.indexAt(event.position().toPoint())):
            self.mousePressEvent(event)
        else:
            super().mouseDoubleClickEvent(event)

    def edit(self, index: Index, *how: object) -> bool:  # type: ignore[override]
        """The delegate would toggle a tick a second time."""
        return not self._can_tick(index) and bool(super().edit(index, *how))

    def _can_tick(self, index: Index) -> bool:
        return index.isValid() and bool(index.flags() & Qt.ItemFlag.ItemIsUserCheckable)

    def _toggle(self, index: Index) -> None:
        is_ticked = self.cells.data(index, CHECK) == Qt.CheckState.Checked
        self.cells.setData(index, Qt.CheckState.Unchecked if is_ticked else Qt.CheckState.Checked, CHECK)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.currentIndex()
        if event.key() == Qt.Key.Key_Space and self._can_tick(index):
            self._toggle(index)
        elif event.matches(QKeySequence.StandardKey.Paste) and index.isValid():
            self._paste(index)
        else:
            super().keyPressEvent(event)

    def _paste(self, index: Index) -> None:
        """A line for each row, from the current one down."""
        cells = self.cells
        part = PARTS[index.column()]
        if part not in cells.editable or part in cells.draft.roles:
            return
        lines = QApplication.clipboard().text().splitlines()
        try:
            for column, line in zip(cells.shown[index.row() :], lines, strict=False):
                if cells.can_take(column, part):
                    cells.write([column], part, line)
        except GeomatchError as error:
            cells.refused.emit(str(error))
        cells.repaint()
