"""Saying which columns share a legend."""

from PySide6.QtWidgets import QWidget

from geomatch.analysis.legends import legend_groups
from geomatch.core.errors import GeomatchError, listed
from geomatch.gui.dialogs.steps import StepDialog
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, TickList, label
from geomatch.steps.same_legend import SameLegend

_ABOUT = "Where labels mean the same, each has one colour and one name, and the cross-table shows who changed."


class SameLegendDialog(StepDialog[SameLegend]):
    edits = SameLegend

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Shared Legend", about=_ABOUT)
        document = session.document
        groups = legend_groups(document, list(document.columns))
        sharers = [column for group in groups for column in group]
        offered = dict.fromkeys([*document.state.indicators, *sharers, *document.categorical_columns()])
        self.ticks = TickList(session.named(list(offered)))
        self.ticks.list.setAccessibleName("Columns")
        self.shared = Choice(
            {True: "A label means the same in the ticked columns", False: "The ticked columns' labels are arbitrary"},
            "What the labels mean",
        )
        lines = [f"One legend now: {listed(map(document.label, group))}." for group in groups if len(group) > 1]
        self.body.insertWidget(1, self.ticks, 1)
        self.body.insertWidget(2, self.shared)
        if lines:
            self.body.insertWidget(3, label("\n".join(lines), "muted", wrap=True))

    def step(self) -> SameLegend:
        least = 2 if self.shared.chosen else 1
        if len(self.ticks.value) < least:
            raise GeomatchError(f"Tick at least {least}.")
        return SameLegend(tuple(self.ticks.value), self.shared.chosen)

    def show_step(self, step: SameLegend) -> None:
        self.ticks.value = list(step.columns)
        self.shared.value = step.shared
