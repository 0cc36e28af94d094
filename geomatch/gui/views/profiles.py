"""The view of what each cluster is like."""

from typing import NamedTuple

from geomatch.analysis.profiles import describing as describing_variables
from geomatch.analysis.profiles import profile
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.core.tables import Table
from geomatch.document.charts import ChartSpec, ProfileChart
from geomatch.gui.actions import clustering, describing
from geomatch.gui.chart_view import ChartView
from geomatch.gui.dialogs.describing import DescribeDialog
from geomatch.gui.jobs import Work
from geomatch.gui.text_table import TextTable
from geomatch.gui.views.base import Lacking, Listing, Question, SingleChart, figure_entries, table_entries
from geomatch.gui.views.following import SelectedFirst, Subject
from geomatch.gui.views.run_details import SIZES, RunDetails, run_details, run_kinds
from geomatch.gui.widgets import Choice, button, label, row
from geomatch.gui.window import Window
from geomatch.maps.graded import QuantileMap
from geomatch.render.charts.drawing import Chart, Hit, Room
from geomatch.render.charts.profile import description_chart
from geomatch.render.charts.profile_kinds import FIGURES, profile_chart_of
from geomatch.results.profiles import ProfileResult
from geomatch.steps.name_clusters import NameClusters

_TALLEST_DESCRIPTIONS = 176


class Described(NamedTuple):
    descriptions: Chart
    figures: Chart | None
    numbers: ProfileResult


class ShownProfile(NamedTuple):
    """A clustering without variables is not `described`, and one that was made elsewhere has no `run`."""

    indicator: ColumnId
    kind: str
    described: Described | None
    run: RunDetails | None


class ProfilesView(SingleChart[ShownProfile]):
    listing = Listing(
        "Profiles",
        "What sets each cluster apart, in words and numbers, and how it was made",
        Question.DESCRIBE,
        1,
        "Ctrl+4",
    )

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._shown: ShownProfile | None = None
        self.subject = Subject(self)
        self.summary = label(wrap=True)
        self.descriptions = ChartView(window.session)
        self.table = TextTable(window.session)
        self.selected_first = SelectedFirst(self, self.descriptions, self.chart)
        self.subject.basis.hide()  # the chart names the variables
        self.subject.variables.hide()
        self.controls.addWidget(button("Describe By…", describing.describe_by.tip, self._choose_variables))
        self.kind = Choice(FIGURES, "What is shown of the clusters", 16)
        self.kind.activated.connect(self.refresh)
        self.namer = button(
            "Use as Names", "Use these descriptions as names for the clusters that have none", self._name
        )
        self.content.insertWidget(0, self.summary)
        self.content.insertWidget(1, self.descriptions)
        self.content.insertLayout(2, row(self.kind, None, self.namer, margins=(0, 2, 0, 4)))
        self.content.insertWidget(self.content.indexOf(self.chart), self.table, 1)
        figures = figure_entries(self, self._charts)
        self.controls.addWidget(self.more([*table_entries(self), *figures, clustering.weight_by, describing.means_map]))

    def _charts(self) -> list[Chart]:
        return [view.chart for view in (self.descriptions, self.chart) if view.chart and not view.isHidden()]

    def chart_specs(self) -> list[ChartSpec]:
        shows = [show for show in ("descriptions", self.kind.chosen) if show == "descriptions" or show in FIGURES]
        indicator = self.subject.indicator()
        return [ProfileChart(indicator, self._lent_variables(), show) for show in shows]

    def _lent_variables(self) -> tuple[ColumnId, ...]:
        """For a geography that has nothing else to be described by, those of the clustering beside it."""
        indicator = self.subject.choice.chosen
        if describing_variables(self.session.document, indicator):
            return ()
        return tuple(describing_variables(self.subject.beside().document, indicator))

    def plan(self) -> Work[ShownProfile]:
        document = self.session.document
        indicator = self.subject.indicator()
        variables = describing_variables(document, indicator, self._lent_variables())
        kinds = (FIGURES if variables else {}) | run_kinds(document, indicator)
        if not kinds:
            fact = (
                f"The variables that {document.label(indicator)} was made from are not known. "
                "Choose some to describe its clusters."
            )
            raise Lacking(fact, [describing.describe_by, clustering.judge_on])
        self.kind.offer(kinds)
        kind = self.kind.chosen
        weight_by = document.state.weight_by
        self.chart.by = self.descriptions.by = [indicator]
        first = self.selected_first.rows

        def describe(progress: Progress) -> Described:
            numbers = profile(document, indicator, variables, weight_by, progress)
            if first:
                numbers = numbers.led_by(first.mask)
            figures = profile_chart_of(document, numbers, kind, named=False) if kind in FIGURES else None
            return Described(description_chart(document, numbers), figures, ProfileResult(numbers))

        def work(progress: Progress) -> ShownProfile:
            described = describe(progress) if variables else None
            return ShownProfile(indicator, kind, described, run_details(document, indicator))

        return work

    def present(self, result: ShownProfile) -> None:
        self._shown = result
        indicator, kind, described, run = result
        self.summary.setText(run.summary if run else "")
        self.summary.setVisible(run is not None)
        self.descriptions.setVisible(described is not None)
        self.namer.setVisible(described is not None)
        self.chart.setVisible(kind in FIGURES)
        self.table.setVisible(kind not in FIGURES)
        if described:
            needed = described.descriptions.draw(Room(self.width() - 16, 0, self.session.ink)).height
            self.descriptions.setFixedHeight(min(int(needed) + 2, _TALLEST_DESCRIPTIONS))
            self.descriptions.present(described.descriptions)
        if described and described.figures:
            self.show_chart(described.figures)
        elif run:
            table = run.shown[kind]
            self.title.setText(table.title)
            self.title.setVisible(kind != SIZES)
            self.note.setText(table.note)
            self.table.present(table.fields, run.codes if kind == SIZES else None, [indicator], frozen=True)

    def tables(self) -> list[Table]:
        """The profile's or, while one of those is on show, the run's."""
        if self._shown is None:
            return []
        _, kind, described, run = self._shown
        if described and kind in FIGURES:
            return described.numbers.tables()
        return sorted(run.result.tables(), key=lambda table: table.name != kind) if run else []

    def _choose_variables(self) -> None:
        DescribeDialog(self.main, self.session, self.subject.choice.value).open()

    def _name(self) -> None:
        document = self.session.document
        indicator = self.subject.choice.chosen
        self.session.run(NameClusters(indicator, self._lent_variables(), document.state.weight_by))

    def picked(self, hit: Hit) -> None:
        document = self.session.document
        if hit.value in document.by_name and document.has_geometry:
            index = next((i for i, spec in enumerate(document.state.maps) if isinstance(spec, QuantileMap)), None)
            self.session.show_map(QuantileMap(document.find(hit.value)), index)
