"""The document's sweeps. On a large layer, estimates are shown while the exact silhouettes are computed."""

from dataclasses import replace

from geomatch.gui.commands import clustering
from geomatch.gui.dialogs.cluster import default_name
from geomatch.gui.docks.base import (
    Lacking,
    Listing,
    Numbers,
    Plan,
    Question,
    SingleChart,
    figure_entries,
    table_entries,
)
from geomatch.gui.widgets import Choice
from geomatch.gui.window import Window
from geomatch.render.charts.drawing import Chart, Hit
from geomatch.render.charts.sweep import curves_chart
from geomatch.steps.sweep import Sweep
from geomatch.workspace.curves import Curves
from geomatch.workspace.history import Entry


class SweepView(SingleChart[Chart]):
    listing = Listing("Sweep", "A sweep's indices against k", Question.TRUST, 3, "Ctrl+7", follows=(Sweep,))

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.choice: Choice[int] = Choice(hint="The sweep")
        self._newest: int | None = None
        self.choice.activated.connect(self.refresh)
        self.controls.addWidget(self.choice, 1)
        self.controls.addWidget(self.button_for(clustering.sweep, "New Sweep…"))
        figures = figure_entries(self, lambda: [self.chart.chart] if self.chart.chart else [])
        self.controls.addWidget(self.more([*table_entries(self, "sweep", self._numbers), *figures]))

    def _chosen(self) -> tuple[Entry, Sweep, Curves]:
        entry = self.session.document.state.history[self.choice.chosen]
        assert isinstance(entry.step, Sweep) and isinstance(entry.outcome, Curves)
        return entry, entry.step, entry.outcome

    def _numbers(self) -> Numbers:
        records = self._chosen()[2].records()
        return {key: [record.get(key) for record in records] for key in records[0]}

    def plan(self) -> Plan[Chart]:
        document = self.session.document
        sweeps = {
            i: f"{i + 1}. {entry.step.title(document.name)}"
            for i, entry in enumerate(document.state.history)
            if isinstance(entry.step, Sweep) and isinstance(entry.outcome, Curves)
        }
        self.choice.offer(sweeps)
        if (newest := next(reversed(sweeps), None)) != self._newest:
            self.choice.value = self._newest = newest
        if not sweeps:
            raise Lacking(
                "A sweep runs a method over a range of k, and plots the validity indices.", [clustering.sweep]
            )
        entry, step, curves = self._chosen()
        notes = [f"On {step.recipe.describe(document.name):.300}.", *entry.notes]
        return Plan((entry, notes), lambda _: curves_chart(curves, notes))

    def picked(self, hit: Hit) -> None:
        (_, sweep, curves), (series, position) = self._chosen(), hit.value
        step = sweep.cluster_step(curves.series[series], position)
        self.session.run(replace(step, name=default_name(self.session.document, step)))
