"""The cross-table dock. It follows the first two maps until the user picks another pair."""

from geomatch.analysis.legends import with_words_in_common
from geomatch.core.records import ColumnId
from geomatch.gui.actions import clustering
from geomatch.gui.appearance import icon
from geomatch.gui.jobs import Work
from geomatch.gui.views.base import Charted, Listing, Question, SingleChart, fit_box
from geomatch.gui.views.following import SelectedFirst
from geomatch.gui.views.legend_offer import LegendOffer
from geomatch.gui.widgets import Choice, button, literal, row, tool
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
        self.origin: Choice[ColumnId] = Choice(hint="The rows", characters=5)
        self.target: Choice[ColumnId] = Choice(hint="The columns", characters=5)
        self.values = Choice(VALUES, "What the cells hold", 16)
        self._mapped: list[ColumnId] = []
        self._cluster: Label | None = None
        self._origin_labels: Labels | None = None
        swap = tool(icon("swap", session.ink), "Swap rows and columns", self._swap)
        entries = [*self.chart_entries(), clustering.weight_by]
        for widget in (self.origin, swap, self.target, self.more(entries)):
            self.controls.addWidget(widget, isinstance(widget, Choice))
        self.match = button("", "Write the variable, and map where this row's cluster goes", self._match)
        self.content.insertLayout(0, row(self.values, None, fit_box(self.chart)))
        self.legend_offer = LegendOffer(session)
        self.content.insertWidget(1, self.legend_offer)
        self.content.addLayout(row(self.match, None))
        for choice in (self.origin, self.target, self.values):
            choice.activated.connect(self.refresh)
        self.selected_first = SelectedFirst(self, self.chart)

    def _swap(self) -> None:
        self.origin.value, self.target.value = self.target.value, self.origin.value
        self.refresh()

    def plan(self) -> Work[Charted]:
        document = self.session.document
        mapped = self.session.pair()
        if len(mapped) < 2:
            self.need_indicators(2)
        flags = [column for column in document.variables if document.role(column) in ("disagreement", "selection")]
        for choice, column in zip((self.origin, self.target), mapped, strict=True):
            choice.offer(self.session.named([*document.state.indicators, *document.state.geographies, *flags]), column)
            if mapped != self._mapped:
                choice.value = column
        self._mapped = mapped
        choices = self.origin.chosen, self.target.chosen, self.values.chosen, document.state.weight_by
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
            step = Match(self.origin.chosen, self.target.chosen, (self._cluster,))
            self.session.run(step, done=self.session.selection.clear)
