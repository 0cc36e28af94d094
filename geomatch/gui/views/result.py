"""The tables of a step that has no view of its own."""

from geomatch.core.records import columns_in
from geomatch.core.tables import Table
from geomatch.document.history import Entry, StepRecord
from geomatch.gui.jobs import Work
from geomatch.gui.text_table import TextTable
from geomatch.gui.views.base import Lacking, Listing, Question, View, table_entries
from geomatch.gui.widgets import Choice, label
from geomatch.gui.window import Window
from geomatch.steps.base import Step
from geomatch.steps.catalogue import step_of


class ResultView(View[list[Table]]):
    """A subclass shows the steps that its own `listing` follows."""

    listing = Listing("Result", "The tables of an analysis that has no view of its own", Question.RECORD, 2)

    @classmethod
    def follows(cls, step: StepRecord) -> bool:
        if cls.listing.follows:
            return super().follows(step)
        has_own_view = isinstance(step, tuple(cls.steps_with_a_view))
        return isinstance(step, Step) and step.is_verb and not has_own_view

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._newest: int | None = None
        self._tables: list[Table] = []
        self.choice: Choice[int] = Choice(hint="The step")
        self.table_choice: Choice[int] = Choice(hint="The table")
        self.title = label(role="title", wrap=True)
        self.table = TextTable(self.session)
        self.note = label(role="muted", wrap=True)
        self._caveats: list[str] = []
        self.controls.addWidget(self.choice, 1)
        self.controls.addWidget(self.more(table_entries(self)))
        self.content.addWidget(self.table_choice)
        self.content.addWidget(self.title)
        self.content.addWidget(self.table, 1)
        self.content.addWidget(self.note)
        self.choice.activated.connect(self.refresh)
        self.table_choice.activated.connect(self.refresh)

    def _nothing_yet(self) -> Lacking:
        return Lacking("The tables of an analysis, such as a renumbering, appear here.", [])

    def _can_show(self, entry: Entry) -> bool:
        columns = [*entry.made, *columns_in(entry.step)] if self.follows(entry.step) else None
        return columns is not None and all(map(self.session.document.has, columns))

    def plan(self) -> Work[list[Table]]:
        document = self.session.document
        titles = {
            i: f"{i + 1}. {step_of(entry).title(document.name)}"
            for i, entry in enumerate(document.state.history)
            if self._can_show(entry)
        }
        self.choice.offer(titles)
        newest = next(reversed(titles), None)
        if newest != self._newest:
            self.choice.value = self._newest = newest
        if not titles:
            raise self._nothing_yet()
        entry = document.state.history[self.choice.chosen]
        self._caveats = entry.caveats(document.name)

        def work(_: object) -> list[Table]:
            result = step_of(entry).result(document, entry)
            if result is None or not (tables := result.tables()):
                raise Lacking("This step has no tables.", [])
            return tables

        return work

    def present(self, result: list[Table]) -> None:
        self._tables = result
        self.table_choice.offer({i: table.name.capitalize() for i, table in enumerate(result)})
        self.table_choice.setVisible(len(result) > 1)
        table = result[self.table_choice.chosen]
        self.title.setText(table.title)
        self.title.setVisible(bool(table.title))
        self.note.setText(" ".join([*self._caveats, table.note]).strip())
        self._show_table(table)

    def _show_table(self, table: Table) -> None:
        self.table.present(table.fields)

    def tables(self) -> list[Table]:
        shown = self._tables[self.table_choice.chosen]
        return [shown, *(table for table in self._tables if table is not shown)]
