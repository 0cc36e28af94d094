"""The cross-table dock. It follows the first two maps until the user picks another pair."""

from geomatch.gui.appearance import icon
from geomatch.gui.commands import clustering
from geomatch.gui.docks.base import Listing, Question, SingleChart, fit_box
from geomatch.gui.jobs import Work
from geomatch.gui.widgets import Choice, button, literal, row, tool
from geomatch.gui.window import Window
from geomatch.render.charts.crosstab import crosstab_chart
from geomatch.render.charts.drawing import Chart, Hit
from geomatch.stats.arranged import VALUES


class CrosstabView(SingleChart):
    listing = Listing("Cross-table", "How the clusters of a pair overlap", Question.DIFFER, 1, "Ctrl+2")

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        session = window.session
        self.origin, self.target = Choice(hint="The rows", characters=5), Choice(hint="The columns", characters=5)
        self.values = Choice(VALUES, "What the cells hold", 7)
        self._mapped: list[str] = []
        self._cluster: object = None
        swap = tool(icon("swap", session.ink), "Swap rows and columns", self._swap)
        entries = [*self.chart_entries(), clustering.weight_by]
        for widget in (self.origin, swap, self.target, self.values, self.more(entries)):
            self.controls.addWidget(widget, isinstance(widget, Choice))
        self.match = button("", "Write the variable, and map where this row's cluster goes", self._match)
        self.content.addLayout(row(self.match, None, fit_box(self.chart)))
        for choice in (self.origin, self.target, self.values):
            choice.activated.connect(self.refresh)

    def _swap(self) -> None:
        self.origin.value, self.target.value = self.target.value, self.origin.value
        self.refresh()

    def plan(self) -> tuple[object, Work]:
        self.need_indicators(2)
        document, mapped = self.session.document, self.session.mapped()[:2]
        for choice, name in zip((self.origin, self.target), mapped, strict=True):
            choice.offer(document.state.indicators, name)
            if mapped != self._mapped:
                choice.value = name
        self._mapped = mapped
        choices = str(self.origin.value), str(self.target.value), str(self.values.value), document.state.weight_by
        return (choices, document.colour_inputs()), lambda _: crosstab_chart(document, *choices)

    def present(self, result: Chart) -> None:
        super().present(result)
        self.picked(Hit(""))

    def picked(self, hit: Hit) -> None:
        self._cluster = hit.value
        self.match.setEnabled(hit.value is not None)
        self.match.setText(
            "Click a row for its Cluster Match Map"
            if hit.value is None
            else f"Cluster Match Map of {literal(str(hit.value)[:20])}"
        )

    def _match(self) -> None:
        clustering.match_cluster(self.main, str(self.origin.value), str(self.target.value), self._cluster)
