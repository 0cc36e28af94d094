"""The cross-table dock. It follows the first two maps until the user picks another pair."""

from geomatch.analysis.legends import with_words_in_common
from geomatch.document.charts import ChartSpec, CrosstabChart
from geomatch.gui.actions import clustering
from geomatch.gui.jobs import Work
from geomatch.gui.views.base import Charted, Listing, Question, SingleChart, fit_box
from geomatch.gui.views.following import Pair, SelectedFirst
from geomatch.gui.views.legend_offer import LegendOffer
from geomatch.gui.widgets import Choice, button, literal, row
from geomatch.gui.window import Window
from geomatch.render.charts.crosstab import crosstab_chart
from geomatch.render.charts.drawing import Hit
from geomatch.results.crosstab import CrosstabResult
from geomatch.stats.arranged import VALUES
from geomatch.stats.labels import Label, Labels
from geomatch.steps.match import Match


class CrosstabView(SingleChart[Charted]):
    listing = Listing("Cross-table", "How the clusters of a pair overlap", Question.DIFFER, 1, "Ctrl+2")

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        session = window.session
        self.pair = Pair(self, "The rows", "The columns")
        self.values = Choice(VALUES, "What the cells hold", 16)
        self._cluster: Label | None = None
        self._origin_labels: Labels | None = None
        self.controls.addWidget(self.more([*self.chart_entries(), clustering.weight_by]))
        self.match = button("", "Write the variable, and map where this row's cluster goes", self._match)
        self.content.insertLayout(0, row(self.values, None, fit_box(self.chart)))
        self.legend_offer = LegendOffer(session)
        self.content.insertWidget(1, self.legend_offer)
        self.content.addLayout(row(self.match, None))
        self.values.activated.connect(self.refresh)
        self.selected_first = SelectedFirst(self, self.chart)

    def chart_specs(self) -> list[ChartSpec]:
        origin, target = self.chart.by or ()
        return [CrosstabChart(origin, target, self.values.chosen)]

    def plan(self) -> Work[Charted]:
        document = self.session.document
        choices = *self.pair.columns(), self.values.chosen, document.state.weight_by
        self.chart.by = choices[:2]
        first = self.selected_first.rows
        leading_rows = first.mask if first else None
        return lambda _: Charted(crosstab_chart(document, *choices, leading_rows), CrosstabResult(document, *choices))

    def present(self, result: Charted) -> None:
        super().present(result)
        assert isinstance(result.result, CrosstabResult)
        table = result.result
        self.legend_offer.offer(with_words_in_common(table.document, [table.origin, table.target]))
        origin_labels = table.document.labels(table.origin)
        if origin_labels is not self._origin_labels:
            self._origin_labels = origin_labels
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
        if self._cluster is not None:
            step = Match(self.pair.origin.chosen, self.pair.target.chosen, (self._cluster,))
            self.session.run(step, done=self.session.selection.clear)
