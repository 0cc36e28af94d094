"""The cluster profiles' dock."""

from geomatch.gui.docks.base import Listing, Question, SingleChart
from geomatch.gui.docks.following import Subject
from geomatch.gui.jobs import Work
from geomatch.gui.window import Window
from geomatch.render.charts.drawing import Hit
from geomatch.render.charts.profile import profile_chart
from geomatch.workspace import edits
from geomatch.workspace.state import MapSpec


class ProfilesView(SingleChart):
    listing = Listing("Profiles", "Each cluster's means", Question.DESCRIBE, 1, "Ctrl+4")

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.subject = Subject(self)
        self.controls.addWidget(self.more(self.chart_entries()))

    def plan(self) -> tuple[object, Work]:
        document, name = self.session.document, self.subject.name()
        variables = self.need_variables()[0]
        return (name, variables, document.colour_inputs()), lambda _: profile_chart(document, name, variables)

    def picked(self, hit: Hit) -> None:
        if hit.value is not None and self.session.document.has_geometry:
            document = self.session.document
            index = next((i for i, spec in enumerate(document.state.maps) if spec.kind == "quantiles"), None)
            self.session.workspace.adopt(edits.with_map(document, MapSpec(hit.value, "quantiles"), index))
