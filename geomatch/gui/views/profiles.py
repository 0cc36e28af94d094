"""The view of what each cluster is like."""

from typing import NamedTuple

from geomatch.analysis.profiles import describing as describing_variables
from geomatch.analysis.profiles import profile
from geomatch.core.progress import Progress
from geomatch.gui.actions import clustering, describing
from geomatch.gui.chart_view import ChartView
from geomatch.gui.dialogs.describing import DescribeDialog
from geomatch.gui.jobs import Work
from geomatch.gui.views.base import Lacking, Listing, Question, SingleChart, figure_entries, table_entries
from geomatch.gui.views.following import SelectedFirst, Subject
from geomatch.gui.widgets import Choice, button, row
from geomatch.gui.window import Window
from geomatch.maps.graded import QuantileMap
from geomatch.render.charts.drawing import Chart, Hit, Room
from geomatch.render.charts.profile import description_chart
from geomatch.render.charts.profile_kinds import FIGURES, profile_chart_of
from geomatch.results.profiles import ProfileResult
from geomatch.steps.name_clusters import NameClusters

_TALLEST_DESCRIPTIONS = 176


class ShownProfile(NamedTuple):
    descriptions: Chart
    figures: Chart
    numbers: ProfileResult


class ProfilesView(SingleChart[ShownProfile]):
    listing = Listing(
        "Profiles", "What sets each cluster apart: words, a heat map or box plots", Question.DESCRIBE, 1, "Ctrl+4"
    )

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.subject = Subject(self)
        self.descriptions = ChartView(window.session)
        self.selected_first = SelectedFirst(self, self.descriptions, self.chart)
        self.subject.basis.hide()  # the chart names the variables
        self.subject.variables.hide()
        self.controls.addWidget(button("Describe By…", describing.describe_by.tip, self._choose_variables))
        self.kind = Choice(FIGURES, "What the chart shows", 14)
        self.kind.activated.connect(self.refresh)
        self.namer = button("Use as Names", "Name the clusters that have no name by these lines", self._name)
        self.content.insertWidget(0, self.descriptions)
        self.content.insertLayout(1, row(self.kind, None, self.namer, margins=(0, 2, 0, 4)))
        figures = figure_entries(self, lambda: [view.chart for view in (self.descriptions, self.chart) if view.chart])
        self.controls.addWidget(self.more([*table_entries(self), *figures, clustering.weight_by, describing.means_map]))

    def plan(self) -> Work[ShownProfile]:
        document = self.session.document
        indicator = self.subject.indicator()
        kind = self.kind.chosen
        variables = describing_variables(document, indicator)
        if not variables:
            fact = f"{document.label(indicator)} has no recorded variables to be described by."
            raise Lacking(fact, [describing.describe_by, clustering.judge_on])
        weight_by = document.state.weight_by
        self.chart.by = self.descriptions.by = [indicator]
        first = self.selected_first.rows

        def work(progress: Progress) -> ShownProfile:
            described = profile(document, indicator, variables, weight_by, progress)
            if first:
                described = described.led_by(first.mask)
            return ShownProfile(
                description_chart(document, described),
                profile_chart_of(document, described, kind, named=False),
                ProfileResult(described),
            )

        return work

    def present(self, result: ShownProfile) -> None:
        needed = result.descriptions.draw(Room(self.width() - 16, 0, self.session.ink)).height
        self.descriptions.setFixedHeight(min(int(needed) + 2, _TALLEST_DESCRIPTIONS))
        self.descriptions.present(result.descriptions)
        self.show_chart(result.figures, result.numbers)

    def _choose_variables(self) -> None:
        DescribeDialog(self.main, self.session, self.subject.choice.value).open()

    def _name(self) -> None:
        document = self.session.document
        indicator = self.subject.choice.chosen
        self.session.run(NameClusters(indicator, (), document.state.weight_by))

    def picked(self, hit: Hit) -> None:
        document = self.session.document
        if hit.value in document.by_name and document.has_geometry:
            index = next((i for i, spec in enumerate(document.state.maps) if isinstance(spec, QuantileMap)), None)
            self.session.show_map(QuantileMap(document.find(hit.value)), index)
