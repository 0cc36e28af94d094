"""The flow diagram's dock."""

from geomatch.core.records import ColumnId
from geomatch.document.charts import ChartSpec, FlowChart
from geomatch.gui.dialogs.ticks import TicksDialog
from geomatch.gui.jobs import Work
from geomatch.gui.views.base import Listing, Question, SingleChart
from geomatch.gui.widgets import button
from geomatch.gui.window import Window
from geomatch.maps.clusters import ClusterMap
from geomatch.render.charts.drawing import Chart
from geomatch.render.charts.flow import flow_chart


class FlowView(SingleChart[Chart]):
    listing = Listing("Flow", "A Sankey diagram of how clusters split and merge", Question.DIFFER, 2, "Ctrl+3")

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.chosen: list[ColumnId] = []
        self.controls.addWidget(button("Indicators…", "Choose the diagram's columns", self._choose))
        self.controls.addStretch(1)
        self.controls.addWidget(self.more(self.chart_entries()))

    def _columns(self) -> list[ColumnId]:
        """The user's choice; else the last run, if it made several; else the maps'."""
        document = self.session.document
        mapped = [spec.indicator for spec in document.state.maps if isinstance(spec, ClusterMap)]
        last = next((entry.made for entry in reversed(document.state.history) if entry.made), ())
        for columns in (self.chosen, last, mapped):
            if len(found := [column for column in dict.fromkeys(columns) if column in document.state.indicators]) > 1:
                return found
        return self.session.mapped()[:2]

    def _choose(self) -> None:
        def use(columns: list[ColumnId]) -> None:
            self.chosen = columns
            self.refresh()

        TicksDialog(
            self,
            "Flow Diagram",
            "Indicators, from left to right",
            self.session.named(self.session.document.state.indicators),
            self._columns(),
            use,
            2,
        ).open()

    def chart_specs(self) -> list[ChartSpec]:
        return [FlowChart(tuple(self._columns()))]

    def plan(self) -> Work[Chart]:
        self.need_indicators(2)
        document = self.session.document
        columns = self._columns()
        self.chart.by = columns
        return lambda _: flow_chart(document, columns)
