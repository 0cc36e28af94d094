"""The view that names the places where two clusterings differ."""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QMenu, QPushButton, QVBoxLayout

from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.core.tables import Table
from geomatch.gui.actions import clustering, opening
from geomatch.gui.jobs import Work
from geomatch.gui.text_table import TextTable
from geomatch.gui.views.base import Lacking, Listing, Question, View, table_entries
from geomatch.gui.views.following import Pair
from geomatch.gui.widgets import Choice, label, literal, row, tip
from geomatch.gui.window import Window
from geomatch.render.charts.crosstab import positions
from geomatch.results.places import by_place
from geomatch.steps.geographies import MarkGeographies

_NO_GEOGRAPHY = (
    "To see in which places two clusterings differ, click Choose Places and pick the column that names them, "
    "such as districts or ZIP codes.\n\nIf the places are in another layer, add them from there by location."
)


class _Ranked(NamedTuple):
    """`codes` gives each of the layer's rows the row of its place in the table."""

    geography: ColumnId
    table: Table
    codes: np.ndarray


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
        self.marker.setMenu(self.candidates)
        self.title = label(role="title", wrap=True)
        self.table = TextTable(self.session)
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
        """Columns of text come first, as those hold names."""
        document = self.session.document
        unmarked = [column for column in self.session.offered() if column not in document.state.geographies]
        columns = [column for column in unmarked if document.role(column) != "clustering"]
        self.candidates.clear()
        for column in sorted(columns, key=lambda column: document.column(column).values.is_numeric):
            self.candidates.addAction(literal(document.label(column)), partial(self._mark, column))
        if not columns:
            self.candidates.addAction("No other column could name places").setEnabled(False)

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

    def tables(self) -> list[Table]:
        return self._tables
