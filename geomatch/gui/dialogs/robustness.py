"""The dialog that asks how a clustering is to be rerun."""

from PySide6.QtWidgets import QSpinBox, QWidget

from geomatch.clustering.method import DEFAULT_SEED
from geomatch.gui.dialogs.steps import StepDialog
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, tip
from geomatch.steps.robustness import LEAST_RUNS, MOST_RUNS, RUNS, Rerun, recorded_step

_ABOUT = (
    "Reruns one clustering many times on slightly changed data, to see which of its clusters come back. "
    "As a baseline, it does the same with noise, which is random data that has no clusters. "
    "To compare different clusterings, use the Stability Map."
)


class RobustnessDialog(StepDialog[Rerun]):
    edits = Rerun

    def __init__(self, parent: QWidget, session: Session) -> None:
        about = _ABOUT
        if session.document.state.subset:
            about += " A clustering is rerun on the rows that it was made on, whatever the subset is now."
        super().__init__(parent, session, "Robustness", "Run", about)
        self.indicator = Choice(session.named(session.document.state.indicators))
        self.indicator.value = session.current()
        self.runs = QSpinBox(minimum=LEAST_RUNS, maximum=MOST_RUNS, value=RUNS)
        self.runs.setToolTip(
            tip("Each rerun takes about twice as long as the clustering did, because noise is clustered too.")
        )
        self.seed = QSpinBox(maximum=2**31 - 1, value=DEFAULT_SEED)
        self.form.addRow("&Clustering", self.indicator)
        self.form.addRow("R&eruns", self.runs)
        self.form.addRow("&Seed", self.seed)

    def step(self) -> Rerun:
        recorded_step(self.session.document, self.indicator.chosen)
        return Rerun(self.indicator.chosen, self.runs.value(), self.seed.value())

    def show_step(self, step: Rerun) -> None:
        self.indicator.value = step.indicator
        self.runs.setValue(step.runs)
        self.seed.setValue(min(step.seed, self.seed.maximum()))
