"""The view that names the places where two clusterings differ."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QVBoxLayout, QWidget

from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.core.tables import Table
from geomatch.gui.actions import clustering, opening
from geomatch.gui.dialogs.expressions import DeriveDialog
from geomatch.gui.jobs import Work
from geomatch.gui.session import Session
from geomatch.gui.text_table import TextTable
from geomatch.gui.views.base import Lacking, Listing, Question, View, table_entries
from geomatch.gui.views.following import Pair
from geomatch.gui.widgets import Choice, label, literal, row, tip
from geomatch.gui.window import Window
from geomatch.render.charts.crosstab import positions
from geomatch.results.places import by_place
from geomatch.steps.geographies import MarkGeographies

_NARROWEST = 50
_NO_GEOGRAPHY = (
    "To see in which places two clusterings differ, click Choose Places and pick the column that names them, "
    "such as districts or ZIP codes. You can also derive their names from a part of another column."
    "\n\nIf the places are in another layer, add them from there by location."
)


class _Ranked(NamedTuple):
    """`codes` gives each of the layer's rows the row of its place in the table."""

    geography: ColumnId
    table: Table
    codes: np.ndarray


class _FittedTable(TextTable):
    """Names are shortened until all columns are in sight, those of the places least. Tooltips give them in full."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.horizontalHeader().setStyleSheet("QHeaderView::section { padding-left: 2px; padding-right: 1px; }")
        self.horizontalHeader().sortIndicatorChanged.connect(self.fit)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit()

    def fit(self) -> None:
        header = self.horizontalHeader()
        columns = range(header.count())
        least = [header.sectionSizeHint(i) for i in columns]
        wanted = [max(self.sizeHintForColumn(i), least[i]) for i in columns]

        def widths(cap: int) -> list[int]:
            caps = [cap if i == 0 else max(cap // 3, _NARROWEST) for i in columns]
            return [min(wanted[i], max(caps[i], least[i])) if self.texts.words[i] else wanted[i] for i in columns]

        room = self.viewport().width()
        cap = next((cap for cap in range(room, _NARROWEST, -1) if sum(widths(cap)) <= room), _NARROWEST)
        for i, width in enumerate(widths(cap)):
            header.resizeSection(i, width)


class _DerivePlaces(DeriveDialog):
    """Hands the new variable on, to be used as the places."""

    def __init__(self, parent: QWidget, session: Session, use: Callable[[ColumnId], None]) -> None:
        super().__init__(parent, session)
        self.ok.setText("Use as Places")
        self.text.setPlaceholderText("left(code, 2)")
        self._use = use

    def applied(self) -> None:
        self._use(self.session.document.state.history[-1].made[0])


class PlacesView(View[_Ranked]):
    listing = Listing("Places", "The districts or other places where a pair differs most", Question.DIFFER, 3, "Ctrl+8")

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._tables: list[Table] = []
        self.pair = Pair(self, "The clustering to start from", "The clustering to compare it with")
        self.geography: Choice[ColumnId] = Choice(hint="The reference geography")
        self.marker = QPushButton(autoDefault=False)
        self.marker.setToolTip(tip("Make a column a reference geography"))
        self.candidates = QMenu(self)
        self._numeric = QMenu("Numeric Codes", self)
        self.marker.setMenu(self.candidates)
        self.title = label(role="title", wrap=True)
        self.table = _FittedTable(self.session)
        self.note = label(role="muted", wrap=True)
        self.controls.addWidget(self.more([*table_entries(self), clustering.weight_by]))
        places = row(self.geography, self.marker)
        places.setStretch(0, 1)
        lines = self.layout()
        assert isinstance(lines, QVBoxLayout)
        lines.insertLayout(1, places)
        self.content.addWidget(self.title)
        self.content.addWidget(self.table, 1)
        self.content.addWidget(self.note)
        self.geography.activated.connect(self.refresh)
        self.candidates.aboutToShow.connect(self._list_candidates)

    def _list_candidates(self) -> None:
        """Beside columns of text, those of numbers are folded away. Few of them are codes of places."""
        document = self.session.document
        unmarked = [column for column in self.session.offered() if column not in document.state.geographies]
        columns = [column for column in unmarked if document.role(column) != "clustering"]
        self.candidates.clear()
        self._numeric.clear()
        numeric = [column for column in columns if document.column(column).values.is_numeric]
        folded = numeric if numeric != columns else []
        for column in columns:
            menu = self._numeric if column in folded else self.candidates
            menu.addAction(literal(document.label(column)), partial(self._mark, column))
        if folded:
            self.candidates.addMenu(self._numeric)
        self.candidates.addSeparator()
        self.candidates.addAction("Derive from Another Column…", self._derive)

    def _derive(self) -> None:
        _DerivePlaces(self.main, self.session, self._mark).open()

    def _mark(self, column: ColumnId) -> None:
        def show() -> None:
            self.geography.value = column
            self.refresh()

        state = self.session.document.state
        compare = not set(state.geographies).isdisjoint(state.indicators)
        self.session.run(MarkGeographies((*state.geographies, column), compare), done=show)

    def plan(self) -> Work[_Ranked]:
        document = self.session.document
        geographies = document.state.geographies
        self.geography.offer(self.session.named(geographies))
        self.geography.setVisible(bool(geographies))
        self.marker.setText("Other Places" if geographies else "Choose Places")
        if not geographies:
            with suppress(Lacking):  # with one clustering, a geography will complete the pair
                self.pair.columns()
            raise Lacking(_NO_GEOGRAPHY, [opening.join])
        geography = self.geography.chosen
        result = by_place(document, geography, *self.pair.columns(), document.state.weight_by)

        def work(_: Progress) -> _Ranked:
            places = document.labels(geography)
            return _Ranked(geography, result.tables()[0], positions(places.codes, result.order, places.k))

        return work

    def present(self, result: _Ranked) -> None:
        self._tables = [result.table]
        self.title.setText(result.table.title)
        self.note.setText(result.table.note)
        self.table.present(result.table.fields, result.codes, [result.geography])
        self.table.fit()

    def tables(self) -> list[Table]:
        return self._tables
