"""The last sweep's dock."""

from geomatch.gui.commands import clustering
from geomatch.gui.docks.base import Lacking, Listing, Question, SingleChart, table_entries
from geomatch.gui.jobs import Work
from geomatch.gui.window import Window
from geomatch.render.charts.drawing import Hit


class SweepView(SingleChart):
    listing = Listing("Sweep", "A sweep's indices against k", Question.TRUST, 3, "Ctrl+7", follows=("sweep",))

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.controls.addWidget(self.button_for(clustering.sweep, "New Sweep…"))
        self.controls.addStretch(1)
        self.controls.addWidget(self.more([*table_entries(self, "sweep", self._numbers), *self.chart_entries()[2:]]))

    def _numbers(self) -> dict[str, list[object]]:
        records = self.session.sweep[0].records() if self.session.sweep else [{}]
        return {key: [record.get(key) for record in records] for key in records[0]}

    def plan(self) -> tuple[object, Work]:
        if self.session.sweep is None:
            raise Lacking(
                "A sweep runs a method over a range of k, and plots the validity indices.", [clustering.sweep]
            )
        found = self.session.sweep[0]
        return found, lambda _: found.chart()

    def picked(self, hit: Hit) -> None:
        clustering.add_sweep_run(self.main, *hit.value)
