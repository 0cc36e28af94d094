"""The small dialogs that choose outcomes, and renumber a clustering."""

from PySide6.QtWidgets import QWidget

from geomatch.analysis.outcomes import chosen_outcomes, is_used
from geomatch.core.errors import GeomatchError, listed
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.gui.dialogs.naming import NameField
from geomatch.gui.dialogs.picker import VariablePicker
from geomatch.gui.dialogs.steps import StepDialog
from geomatch.gui.jobs import Latest
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, label
from geomatch.steps.outcomes import ChooseOutcomes
from geomatch.steps.renumber import Renumber


def _uses(session: Session) -> dict[ColumnId, str]:
    """For each variable that is no outcome of some clusterings, their names."""
    document, marks = session.document, {}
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


class RenumberDialog(StepDialog[Renumber]):
    edits = Renumber

    def __init__(self, parent: QWidget, session: Session) -> None:
        about = (
            "Each cluster takes the number of its counterpart in the reference, and one that has none a new number. "
            "The renumbered copy takes the clustering's place."
        )
        super().__init__(parent, session, "Renumber Clusters", "Renumber", about)
        offered, reference = session.named(session.offered()), session.document.state.reference
        self.indicator, self.reference = Choice(offered), Choice(offered)
        self.reference.value = reference
        self.indicator.value = next((one for one in [session.current(), *session.mapped()] if one != reference), None)
        self.name, self.changes = NameField(session, ""), label(role="muted", wrap=True)
        self._latest = Latest(session.jobs, self)
        self.form.addRow("&Clustering", self.indicator)
        self.form.addRow("&Reference", self.reference)
        self.form.addRow("Variable &name", self.name)
        self.body.addWidget(self.changes)
        for choice in (self.indicator, self.reference):
            choice.currentIndexChanged.connect(self._follow)
        self._follow()
        self.indicator.setFocus()

    def _follow(self) -> None:
        document, step = self.session.document, Renumber(self.indicator.chosen, self.reference.chosen)
        if not self.name.isModified():
            self.name.propose(f"{self.indicator.currentText()}_R")

        def changes(progress: Progress) -> str:
            try:
                return listed((f"{old} → {new}" for old, new in step.new_labels(document).items()), 24)
            except GeomatchError as error:
                return str(error)

        self._latest.run(changes, self.changes.setText)

    def step(self) -> Renumber:
        return Renumber(self.indicator.chosen, self.reference.chosen, self.name.checked())

    def show_step(self, step: Renumber) -> None:
        self.indicator.value, self.reference.value = step.indicator, step.reference
