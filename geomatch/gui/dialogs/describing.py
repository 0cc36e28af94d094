"""The dialog that chooses the variables which describe clusters."""

from PySide6.QtWidgets import QWidget

from geomatch.analysis.profiles import describing, kept_variables
from geomatch.core.records import ColumnId
from geomatch.gui.dialogs.picker import VariablePicker
from geomatch.gui.dialogs.steps import StepDialog
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice
from geomatch.steps.describe_by import DescribeBy


class DescribeDialog(StepDialog[DescribeBy]):
    edits = DescribeBy

    def __init__(self, parent: QWidget, session: Session, indicator: ColumnId | None = None) -> None:
        about = (
            "Profiles, descriptions and the report show the ticked variables. No cluster or score changes. "
            "Tick none to go back to the variables that the validity indices use."
        )
        super().__init__(parent, session, "Variables to Describe By", about=about)
        document = session.document
        indicator = indicator or session.current()
        self.subject: Choice[ColumnId | None] = Choice()
        self._offer(document.state.indicators)
        if kept_variables(document, indicator) != kept_variables(document, None):
            self.subject.value = indicator
        self.ticks = VariablePicker(session, describing(document, indicator) if indicator else ())
        self.ticks.advice.setMaximumHeight(0)  # it concerns variables to cluster on
        self.body.insertWidget(1, self.ticks, 1)
        self.form.addRow("&For", self.subject)
        self.resize(460, 500)
        self.ticks.setFocus()

    def _offer(self, indicators: tuple[ColumnId, ...]) -> None:
        options: dict[ColumnId | None, str] = {None: "Every clustering"}
        options.update(self.session.named(indicators).items())
        self.subject.offer(options)

    def step(self) -> DescribeBy:
        return DescribeBy(tuple(self.ticks.value), self.subject.chosen)

    def show_step(self, step: DescribeBy) -> None:
        document = self.session.document
        if step.indicator and document.has(step.indicator):
            self._offer((*document.state.indicators, step.indicator))
        self.ticks.start_from(step.variables)
        self.subject.value = step.indicator
