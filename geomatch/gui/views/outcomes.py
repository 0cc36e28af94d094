"""The view of what the clusters explain of variables that they were not made from."""

from typing import NamedTuple

from geomatch.analysis.outcomes import chosen_outcomes, outcomes
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.charts import ChartSpec, OutcomesChart
from geomatch.gui.actions import clustering, editing
from geomatch.gui.chart_view import ChartView
from geomatch.gui.jobs import Work
from geomatch.gui.views.base import Lacking, Listing, Question, SingleChart, figure_entries, table_entries
from geomatch.gui.views.following import Subject
from geomatch.gui.views.population import PopulationOffer
from geomatch.gui.widgets import Choice, label, row
from geomatch.gui.window import Window
from geomatch.maps.means import MeansMap
from geomatch.render.charts.drawing import Chart, Hit, Room
from geomatch.render.charts.outcomes import outcome_chart
from geomatch.render.charts.profile_kinds import FIGURES, profile_chart_of

_TALLEST_SHARES = 200


class Findings(NamedTuple):
    shares: Chart
    figures: Chart
    likely_population: ColumnId | None


class OutcomesView(SingleChart[Findings]):
    listing = Listing(
        "Outcomes", "How much the clusters explain of other variables, against chance", Question.DESCRIBE, 2
    )

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.subject = Subject(self)
        self.figures = ChartView(window.session)
        self.subject.basis.hide()
        self.subject.variables.hide()
        self.kind = Choice(FIGURES, "What the lower chart shows", 14)
        self.reading = label(role="muted", wrap=True)
        self.kind.activated.connect(self.refresh)
        self.figures.picked.connect(self.picked)
        self.population = PopulationOffer(window.session)
        self.content.addLayout(row(self.kind, None, self.population, margins=(0, 8, 0, 2)))
        self.content.addWidget(self.figures, 1)
        self.content.addWidget(self.reading)
        self.controls.addWidget(self.button_for(editing.variables, "Outcomes…"))
        figures = figure_entries(self, lambda: [view.chart for view in (self.chart, self.figures) if view.chart])
        self.controls.addWidget(self.more([*table_entries(self), *figures, clustering.weight_by]))

    def chart_specs(self) -> list[ChartSpec]:
        indicator = self.subject.indicator()
        return [OutcomesChart(indicator), OutcomesChart(indicator, show=self.kind.chosen)]

    def plan(self) -> Work[Findings]:
        document = self.session.document
        indicator = self.subject.indicator()
        kind = self.kind.chosen
        variables = chosen_outcomes(document)
        weight_by = document.state.weight_by
        if not variables:
            fact = "An outcome is a variable that the clusters were not made from. Tick some in the Variables sheet."
            raise Lacking(fact, [editing.variables])
        self.chart.by = self.figures.by = [indicator]

        def work(progress: Progress) -> Findings:
            explained = outcomes(document, indicator, variables, weight_by, progress)
            figures = profile_chart_of(document, explained.profile, kind, " of the outcomes")
            return Findings(outcome_chart(explained), figures, explained.likely_population)

        return work

    def present(self, result: Findings) -> None:
        needed = result.shares.draw(Room(self.width() - 16, 0, self.session.ink)).height
        self.chart.setFixedHeight(min(int(needed) + 2, _TALLEST_SHARES))
        self.show_chart(result.shares)
        self.figures.present(result.figures)
        self.reading.setText(result.figures.note)
        self.population.offer(result.likely_population)

    def picked(self, hit: Hit) -> None:
        document = self.session.document
        if hit.value in document.by_name and document.has_geometry:
            spec = MeansMap(self.subject.choice.chosen, document.find(hit.value), document.state.weight_by)
            self.session.browse_map(spec)
