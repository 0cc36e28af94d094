"""The small dialogs that say what is compared, and on what."""

from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from geomatch.core.errors import GeomatchError
from geomatch.document.state import TRUE_AREA, Weighting
from geomatch.gui.dialogs.fields import scaling_choice
from geomatch.gui.dialogs.naming import NameField
from geomatch.gui.dialogs.picker import VariablePicker
from geomatch.gui.dialogs.steps import StepDialog
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, TickList
from geomatch.steps.judge import JudgeOn
from geomatch.steps.memberships import DeclareMemberships
from geomatch.steps.weigh import Weigh


class MembershipsDialog(StepDialog[DeclareMemberships]):
    edits = DeclareMemberships

    def __init__(self, parent: QWidget, session: Session) -> None:
        about = "Tick one column for each cluster. Each row must sum to 1."
        super().__init__(parent, session, "Declare Memberships", about=about)
        self.ticks = TickList(session.named(session.measured()))
        self.name = NameField(session, "CL_fuzzy")
        self.ticks.list.setAccessibleName("Membership columns")
        self.fuzzifier = QDoubleSpinBox(minimum=1, maximum=100, value=2, singleStep=0.1, decimals=3)
        self.body.insertWidget(1, self.ticks, 1)
        self.form.addRow("&Fuzzifier", self.fuzzifier)
        self.form.addRow("Variable &name", self.name)
        self.ticks.setFocus()

    def step(self) -> DeclareMemberships:
        if len(self.ticks.value) < 2:
            raise GeomatchError("Tick at least 2.")
        return DeclareMemberships(tuple(self.ticks.value), self.fuzzifier.value(), self.name.checked())

    def show_step(self, step: DeclareMemberships) -> None:
        self.ticks.value = step.columns
        self.fuzzifier.setValue(step.fuzzifier)


class JudgeDialog(StepDialog[JudgeOn]):
    edits = JudgeOn

    def __init__(self, parent: QWidget, session: Session) -> None:
        about = (
            "Validity indices and silhouettes use the variables that each clustering was made from. "
            "Tick variables to use the same ones for all clusterings. Labels made in another program need this. "
            "Tick none to go back to each clustering's own."
        )
        super().__init__(parent, session, "Variables to Judge On", about=about)
        common = session.document.state.common
        self.ticks = VariablePicker(session, common.variables if common else ())
        self.scaling = scaling_choice()
        self.scaling.value = common.standardize if common else "z"
        self.body.insertWidget(1, self.ticks, 1)
        self.form.addRow("&Standardise", self.scaling)
        self.resize(460, 500)
        self.ticks.setFocus()

    def step(self) -> JudgeOn:
        return JudgeOn(tuple(self.ticks.value), self.scaling.chosen)

    def show_step(self, step: JudgeOn) -> None:
        self.ticks.start_from(step.variables)
        self.scaling.value = step.standardize


class WeighDialog(StepDialog[Weigh]):
    edits = Weigh

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Weight Rows", about="For agreement, cross-tables, matches and profiles.")
        options: dict[Weighting | None, str] = {None: "Nothing: each row counts once"}
        if session.document.has_geometry:
            options[TRUE_AREA] = "The shapes' area"
        self.choice = Choice(
            options | {Weighting(one): name for one, name in session.named(session.measured()).items()}
        )
        self.choice.value = session.document.state.weight_by
        self.form.addRow("&Weight by", self.choice)
        self.choice.setFocus()

    def step(self) -> Weigh:
        return Weigh(self.choice.chosen)

    def show_step(self, step: Weigh) -> None:
        self.choice.value = step.by
