"""How the clusters of a clustering survived its reruns."""

from geomatch.analysis.robustness import Robustness
from geomatch.document.charts import ChartSpec, RobustnessChart
from geomatch.gui.actions import trusting
from geomatch.gui.jobs import Work
from geomatch.gui.views.base import Charted, Lacking, Listing, Question, SingleChart
from geomatch.gui.widgets import Choice, button, row
from geomatch.gui.window import Window
from geomatch.maps.robustness import LastingBordersMap, RobustnessMap
from geomatch.render.charts.robustness import robustness_chart
from geomatch.results.robustness import RobustnessResult
from geomatch.steps.robustness import Rerun

_NONE_YET = (
    "Robustness reruns one clustering on disturbed data, to see which of its clusters survive. None has been rerun yet."
)


class RobustnessView(SingleChart[Charted]):
    listing = Listing("Robustness", "Which clusters survive a rerun", Question.TRUST, 4, follows=(Rerun,))

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.choice: Choice[int] = Choice(hint="The reruns")
        self._newest: int | None = None
        self.choice.activated.connect(self.refresh)
        self.controls.addWidget(self.choice, 1)
        self.controls.addWidget(self.button_for(trusting.robustness, "Rerun…"))
        self.controls.addWidget(self.more(self.chart_entries()))
        self.rows = button("Map Shapes", "How often each shape stayed with its cluster", self._map_rows)
        self.borders = button("Map Borders", "Map how often the reruns drew each border", self._map_borders)
        self.content.addLayout(row(self.rows, self.borders, None))

    def chart_specs(self) -> list[ChartSpec]:
        return [RobustnessChart(column) for column in self.chart.by or ()] if self.choice.value == self._newest else []

    def plan(self) -> Work[Charted]:
        document = self.session.document
        reruns = {
            i: entry.outcome
            for i, entry in enumerate(document.state.history)
            if isinstance(entry.outcome, Robustness) and document.has(entry.outcome.indicator)
        }
        self.choice.offer(
            {i: f"{i + 1}. {document.label(rerun.indicator)}, {rerun.runs:,} reruns" for i, rerun in reruns.items()}
        )
        if (newest := next(reversed(reruns), None)) != self._newest:
            self.choice.value = self._newest = newest
        if not reruns:
            raise Lacking(_NONE_YET, [trusting.robustness])
        entry = document.state.history[self.choice.chosen]
        outcome = reruns[self.choice.chosen]
        for widget in (self.rows, self.borders):
            widget.setVisible(document.has_geometry and any(map(document.has, entry.made)))
        self.chart.by = [outcome.indicator]
        result = RobustnessResult.of(document, outcome)
        return lambda _: Charted(robustness_chart(document, outcome), result)

    def _map_rows(self) -> None:
        self.session.browse_map(RobustnessMap(self.session.document.state.history[self.choice.chosen].made[0]))

    def _map_borders(self) -> None:
        entry = self.session.document.state.history[self.choice.chosen]
        assert isinstance(entry.outcome, Robustness)
        self.session.browse_map(LastingBordersMap(entry.made[0], entry.outcome.indicator))
