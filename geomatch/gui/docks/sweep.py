"""The last sweep's dock."""

from geomatch.gui.docks.base import Lacking, SingleChart, table_entries
from geomatch.gui.jobs import Work
from geomatch.gui.session import Session
from geomatch.gui.widgets import button
from geomatch.render.charts.drawing import Hit


class SweepView(SingleChart):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.controls.addWidget(
            button("New Sweep…", "Run a method over a range of k", lambda: session.trigger("sweep"))
        )
        self.controls.addStretch(1)
        self.controls.addWidget(self.more([*table_entries(self, "sweep", self._numbers), *self.figure_entries()]))

    def _numbers(self) -> dict[str, list[object]]:
        records = self.session.sweep[0].records() if self.session.sweep else [{}]
        return {key: [record.get(key) for record in records] for key in records[0]}

    def plan(self) -> tuple[object, Work]:
        if self.session.sweep is None:
            raise Lacking("A sweep runs a method over a range of k, and plots the validity indices.", ["sweep"])
        found = self.session.sweep[0]
        return found, lambda _: found.chart()

    def picked(self, hit: Hit) -> None:
        self.session.trigger("add_sweep_run", *hit.value)
