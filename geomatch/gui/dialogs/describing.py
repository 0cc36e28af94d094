"""The dialog that chooses outcomes."""

from PySide6.QtWidgets import QWidget

from geomatch.analysis.outcomes import chosen_outcomes, is_used
from geomatch.core.errors import listed
from geomatch.core.records import ColumnId
from geomatch.gui.dialogs.picker import VariablePicker
from geomatch.gui.dialogs.steps import StepDialog
from geomatch.gui.session import Session
from geomatch.steps.outcomes import ChooseOutcomes


def _uses(session: Session) -> dict[ColumnId, str]:
    """For each variable that is no outcome of some clusterings, their names."""
    document = session.document
    marks = {}
    made = [one for one in session.mapped() if document.column(one).recipe]
    for variable in session.measured():
        if users := [document.name(one) for one in made if is_used(document, one, variable)]:
            marks[variable] = f"used in {listed(users, 2)}"
    return marks


class OutcomesDialog(StepDialog[ChooseOutcomes]):
    edits = ChooseOutcomes

    def __init__(self, parent: QWidget, session: Session) -> None:
        about = "Tick variables that the clusters were not made from, to see how much of each they explain."
        super().__init__(parent, session, "Choose Outcomes", about=about)
        self.ticks = VariablePicker(session, chosen_outcomes(session.document), _uses(session))
        self.ticks.advice.setMaximumHeight(0)  # it concerns variables to cluster on
        self.body.insertWidget(1, self.ticks, 1)
        self.resize(460, 500)
        self.ticks.setFocus()

    def step(self) -> ChooseOutcomes:
        return ChooseOutcomes(tuple(self.ticks.value))

    def show_step(self, step: ChooseOutcomes) -> None:
        self.ticks.start_from(step.variables)
