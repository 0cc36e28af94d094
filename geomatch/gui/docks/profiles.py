"""The cluster profiles' dock."""

from geomatch.gui.docks.base import Listing, Plan, Question, SingleChart
from geomatch.gui.docks.following import Subject
from geomatch.gui.window import Window
from geomatch.render.charts.drawing import Chart, Hit
from geomatch.render.charts.profile import profile_chart
from geomatch.workspace.maps.graded import QuantileMap


class ProfilesView(SingleChart[Chart]):
    listing = Listing("Profiles", "Each cluster's means", Question.DESCRIBE, 1, "Ctrl+4")

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.subject = Subject(self)
        self.controls.addWidget(self.more(self.chart_entries()))

    def plan(self) -> Plan[Chart]:
        document, indicator = self.session.document, self.subject.indicator()
        variables, self.chart.by = self.subject.recipe().variables, [indicator]
        return Plan(
            (indicator, variables, document.colour_inputs()), lambda _: profile_chart(document, indicator, variables)
        )

    def picked(self, hit: Hit) -> None:
        document = self.session.document
        if document.has(hit.value) and document.has_geometry:
            index = next((i for i, spec in enumerate(document.state.maps) if isinstance(spec, QuantileMap)), None)
            self.session.show_map(QuantileMap(hit.value), index)
