"""The flow diagram's dock."""

from geomatch.gui.dialogs.ticks import TicksDialog
from geomatch.gui.docks.base import Listing, Question, SingleChart
from geomatch.gui.jobs import Work
from geomatch.gui.widgets import button
from geomatch.gui.window import Window
from geomatch.render.charts.flow import flow_chart


class FlowView(SingleChart):
    listing = Listing("Flow", "How clusters split and merge across indicators", Question.DIFFER, 2, "Ctrl+3")

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.chosen: list[str] = []
        self.controls.addWidget(button("Indicators…", "Choose the diagram's columns", self._choose))
        self.controls.addStretch(1)
        self.controls.addWidget(self.more(self.chart_entries()))

    def _names(self) -> list[str]:
        """The user's choice; else the last run, if it made several; else the maps'."""
        document = self.session.document
        mapped = [spec.column for spec in document.state.maps if spec.kind == "clusters"]
        for names in (self.chosen, [run["name"] for run in self.session.runs], mapped):
            if len(found := [str(name) for name in dict.fromkeys(names) if name in document.state.indicators]) > 1:
                return found
        return self.session.mapped()[:2]

    def _choose(self) -> None:
        def use(names: list[str]) -> None:
            self.chosen = names
            self.refresh()

        TicksDialog(
            self,
            "Flow Diagram",
            "Indicators, from left to right",
            self.session.document.state.indicators,
            self._names(),
            use,
            2,
        ).open()

    def plan(self) -> tuple[object, Work]:
        self.need_indicators(2)
        document, names = self.session.document, self._names()
        return (names, document.colour_inputs()), lambda _: flow_chart(document, names)
