"""The attribute table's dock. It shows the one selection, and keeps none of its own."""

import numpy as np
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QAbstractItemView, QCheckBox, QHeaderView, QTableView

from geomatch.core.records import ColumnId
from geomatch.document import queries
from geomatch.gui.action import Section, action
from geomatch.gui.actions import editing, selecting
from geomatch.gui.dialogs.variables import VariablesSheet
from geomatch.gui.jobs import Latest, Work
from geomatch.gui.needs import LAYER
from geomatch.gui.refreshing import same
from geomatch.gui.session import Session
from geomatch.gui.views.base import Listing, Question, View
from geomatch.gui.views.table_model import TableModel
from geomatch.gui.widgets import Elided, search_field, tip
from geomatch.gui.window import Window


class _Rows(QTableView):
    """A click selects a row, Ctrl-click toggles it, and Shift-click or a drag takes a range."""

    def __init__(self, session: Session, model: TableModel) -> None:
        super().__init__()
        self.session = session
        self._model = model
        self._anchor = 0
        self.picking = False
        self.by: tuple[ColumnId, ...] = ()
        self.setModel(model)
        self.setAccessibleName("The rows")
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        self.verticalHeader().setMinimumWidth(self.fontMetrics().horizontalAdvance(str(len(session.document))) + 16)
        self.verticalHeader().sectionPressed.connect(lambda row: self.pick(row, False))

    def pick(self, row: int, extend: bool, toggle: bool = False) -> None:
        if row < 0:
            return
        self._anchor = self._anchor if extend else row
        mask = np.zeros(len(self._model.order), bool)
        mask[self._model.order[min(row, self._anchor) : max(row, self._anchor) + 1]] = True
        self.picking = True
        self.session.selection.apply(mask, "toggle" if toggle else "replace", by=self.by)
        self.picking = False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        keys = Qt.KeyboardModifier
        if event.button() == Qt.MouseButton.LeftButton:
            held = event.modifiers()
            self.pick(
                self.rowAt(int(event.position().y())),
                bool(held & keys.ShiftModifier),
                bool(held & keys.ControlModifier),
            )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton and not event.modifiers():
            self.pick(self.rowAt(int(event.position().y())), True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex().row()
        super().keyPressEvent(event)
        if self.currentIndex().row() != before:
            self.pick(self.currentIndex().row(), bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))

    def keyboardSearch(self, search: str) -> None:
        """Qt's own would read a million cells on the window's thread."""


class TableView(View[np.ndarray]):
    listing = Listing("Table", "The attribute table", Question.RECORD, 2, "Ctrl+T", "table", below=True)

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        session = window.session
        self.model = TableModel(self, session)
        self.rows = _Rows(session, self.model)
        self._sorted = self.model.order
        self.sort: tuple[ColumnId | None, bool] = None, False
        self.finder = search_field("Find")
        self.found = Elided("muted")
        self.finder.setToolTip(tip("Enter goes to the next row that holds this text or number"))
        self.finder.setMaximumWidth(220)
        self.first = QCheckBox("Selected first")
        self.first.setToolTip(tip("Move the selected rows to the top"))
        self._finding = Latest(session.jobs, self)
        self._settled = QTimer(self, singleShot=True, interval=120)
        for widget in (
            self.finder,
            self.found,
            self.first,
            self.button_for(selecting.by_value),
            self.button_for(editing.copy_rows, "Copy"),
            self.button_for(editing.derive, "Derive…"),
            self.button_for(editing.variables),
        ):
            self.controls.addWidget(widget, widget is self.found)
        self.content.addWidget(self.rows)
        header = self.rows.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.sectionClicked.connect(self._sort_by)
        header.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        header.customContextMenuRequested.connect(self._edit_variable)
        self.finder.returnPressed.connect(self._find)
        self.first.toggled.connect(self._reorder)
        self._settled.timeout.connect(self._bring_into_view)
        session.selected.connect(self._follow_selection)

    def plan(self) -> Work[np.ndarray]:
        document = self.session.document
        if self.model.follow(document):
            self._size_columns()
        self.rows.viewport().update()
        column, descending = self.sort
        if column is None or not document.has(column):
            self.rows.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
            self.rows.by = ()
            return lambda _: np.arange(len(document))
        self.rows.by = (column,)
        key = "row order", document.column(column).values, descending
        return lambda _: document.memos.results.get(key, lambda: queries.row_order(document, column, descending))

    def present(self, result: np.ndarray) -> None:
        if not same(result, self._sorted):
            self._sorted = result
            self._reorder()

    def _size_columns(self) -> None:
        measure = self.fontMetrics().horizontalAdvance
        model = self.model
        for column, name in enumerate(model.names):
            texts = [model.text(row, column) for row in range(0, len(model.order), max(len(model.order) // 4, 1))]
            self.rows.setColumnWidth(column, min(max([measure(name) + 16, *map(measure, texts)]) + 18, 260))

    def _sort_by(self, column: int) -> None:
        clicked = self.model.columns[column]
        self.sort = clicked, self.sort == (clicked, False)
        self.rows.horizontalHeader().setSortIndicator(column, Qt.SortOrder(self.sort[1]))
        self.refresh()

    def _edit_variable(self, at: QPoint) -> None:
        column = self.rows.horizontalHeader().logicalIndexAt(at)
        if column >= 0:
            VariablesSheet(self.main, self.session, self.model.columns[column]).open()

    def _reorder(self) -> None:
        order = self._sorted
        if self.first.isChecked():
            selected = self.session.selection.mask[order]
            order = np.concatenate([order[selected], order[~selected]])
            self.rows.scrollToTop()
        self.model.order = order
        self.rows.viewport().update()
        self.rows.verticalHeader().viewport().update()

    def _follow_selection(self, changed: np.ndarray) -> None:
        top = max(self.rows.rowAt(0), 0)
        shown = self.model.order[
            top : top + self.rows.viewport().height() // self.rows.verticalHeader().defaultSectionSize() + 2
        ]
        if (changed.take(np.searchsorted(changed, shown), mode="clip") == shown).any():
            self.rows.viewport().update()
        if not self.rows.picking and (self.first.isChecked() or not self.session.selection.mask[shown].any()):
            self._settled.start()

    def _bring_into_view(self) -> None:
        if self.first.isChecked():
            self._reorder()
        elif self.session.selection.count:
            self.rows.verticalScrollBar().setValue(int(self.session.selection.mask[self.model.order].argmax()))

    def _find(self) -> None:
        document = self.session.document
        text = self.finder.text().strip()
        if text:
            self._finding.run(lambda progress: queries.rows_with(document, text, progress), self._go_to_next)

    def _go_to_next(self, mask: np.ndarray) -> None:
        hits = np.flatnonzero(mask[self.model.order])
        if not len(hits):
            self.found.show_text("Not found")
            return
        i = int(np.searchsorted(hits, self.rows.currentIndex().row(), "right")) % len(hits)
        index = self.model.index(int(hits[i]), 0)
        self.found.show_text(f"{i + 1:,} of {len(hits):,}")
        self.rows.setCurrentIndex(index)
        self.rows.scrollTo(index, QAbstractItemView.ScrollHint.PositionAtCenter)
        self.rows.pick(int(hits[i]), False)


@action(Section.COPY, "Find in Table", "Go to the next row that holds a text or number", LAYER, shortcut="Ctrl+F")
def find(window: Window) -> None:
    field = TableView.reveal(window).finder
    field.setFocus()
    field.selectAll()
