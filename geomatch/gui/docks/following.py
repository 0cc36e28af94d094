"""The controls of a view that judges one indicator on some variables."""

from geomatch.errors import counted, listed
from geomatch.gui.commands import clustering
from geomatch.gui.docks.base import View
from geomatch.gui.widgets import Choice, tip


class Subject:
    """The indicator follows the active map, and can be changed here."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._followed: str | None = None
        self.choice = Choice(hint="The indicator", characters=7)
        self.variables = view.button_for(clustering.judge_on)
        self.choice.activated.connect(view.refresh)
        view.controls.addWidget(self.choice, 1)
        view.controls.addWidget(self.variables)

    def name(self) -> str:
        session = self._view.session
        variables, current = session.variables()[0], session.current()
        self.variables.setText(counted(len(variables), "variable") + "…" if variables else "Variables…")
        self.variables.setToolTip(tip(listed(variables, 30) or "Choose the variables to judge on"))
        self.choice.offer(session.document.state.indicators, current)
        if current != self._followed:
            self.choice.value = self._followed = current
        self._view.need_indicators(1)
        return str(self.choice.value)
