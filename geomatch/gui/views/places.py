"""The view that names the places where two clusterings differ."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QVBoxLayout

from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.core.tables import Table
from geomatch.gui.actions import clustering, opening
from geomatch.gui.jobs import Work
from geomatch.gui.text_table import TextTable
from geomatch.gui.views.base import Lacking, Listing, Question, View, table_entries
from geomatch.gui.views.following import Pair
from geomatch.gui.widgets import Choice, label, row
from geomatch.gui.window import Window
from geomatch.render.charts.crosstab import positions
from geomatch.results.places import by_place
from geomatch.steps.geographies import MarkGeographies

_NO_GEOGRAPHY = (
    "To see by name where clusterings differ, choose above the column that names the places, "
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
        self.pair = Pair(self, "The clustering to start from", "The clustering to hold against it")
        self.geography: Choice[ColumnId | None] = Choice(hint="The column that names the places")
        self.title = label(role="title", wrap=True)
        self.table = TextTable(self.session)
        self.note = label(role="muted", wrap=True)
        self.controls.addWidget(self.more([*table_entries(self), clustering.weight_by]))
        places = row(label("Places"), self.geography)
        places.setStretch(1, 1)
        lines = self.layout()
        assert isinstance(lines, QVBoxLayout)
        lines.insertLayout(1, places)
        self.content.addWidget(self.title)
        self.content.addWidget(self.table, 1)
        self.content.addWidget(self.note)
        self.geography.activated.connect(self._choose_geography)

    def _choose_geography(self) -> None:
        """A column that is not a reference geography yet becomes one."""
        state = self.session.document.state
        chosen = self.geography.value
        if chosen is None or chosen in state.geographies:
            self.refresh()
            return

        def show() -> None:
            self.geography.value = chosen
            self.refresh()

        compare = not set(state.geographies).isdisjoint(state.indicators)
        self.session.run(MarkGeographies((*state.geographies, chosen), compare), done=show)

    def _offer_geographies(self) -> ColumnId | None:
        document = self.session.document
        marked = document.state.geographies
        others = [column for column in self.session.offered() if document.role(column) != "clustering"]
        others.sort(key=document.state.indicators.__contains__)
        options: dict[ColumnId | None, str] = {} if marked else {None: "Choose a column…"}
        options.update(self.session.named([*marked, *others]).items())
        self.geography.offer(options)
        if self.geography.value not in marked:
            self.geography.setCurrentIndex(0)
        return self.geography.value

    def plan(self) -> Work[_Ranked]:
        document = self.session.document
        geography = self._offer_geographies()
        if geography is None:
            with suppress(Lacking):
                self.pair.columns()
            raise Lacking(_NO_GEOGRAPHY, [opening.join])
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
