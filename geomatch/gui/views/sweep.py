"""The document's sweeps. On a large layer, estimates are shown while the exact silhouettes are computed."""

from dataclasses import replace

from geomatch.analysis.curves import Curves
from geomatch.analysis.tradeoff import Tradeoff
from geomatch.document.charts import ChartSpec, SweepChart
from geomatch.document.history import Entry
from geomatch.gui.action import Section, action
from geomatch.gui.actions import clustering
from geomatch.gui.dialogs.cluster import CompactnessDialog, default_name
from geomatch.gui.jobs import Work
from geomatch.gui.needs import NUMBERS
from geomatch.gui.views.base import Charted, Lacking, Listing, Question, SingleChart
from geomatch.gui.widgets import Choice
from geomatch.gui.window import Window
from geomatch.render.charts.drawing import Hit
from geomatch.render.charts.sweep import curves_chart
from geomatch.render.charts.tradeoff import tradeoff_chart
from geomatch.steps.subset import Restrict
from geomatch.steps.sweep import Sweep
from geomatch.steps.tradeoff import SweepCompactness
from geomatch.steps.weights import UseWeights


@action(Section.MAKE, "Sweep over Compactness…", "Plot the fit of regions against their shape", NUMBERS)
def sweep_compactness(window: Window) -> None:
    CompactnessDialog(window, window.session).open()


class SweepView(SingleChart[Charted]):
    listing = Listing(
        "Sweep",
        "A sweep's indices against k, or its fit against compactness",
        Question.TRUST,
        3,
        "Ctrl+7",
        follows=(Sweep, SweepCompactness),
    )

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.choice: Choice[int] = Choice(hint="The sweep")
        self._newest: int | None = None
        self.choice.activated.connect(self.refresh)
        self.controls.addWidget(self.choice, 1)
        self.controls.addWidget(self.button_for(clustering.sweep, "New Sweep…"))
        self.controls.addWidget(self.more([*self.chart_entries(), sweep_compactness]))

    def _chosen(self) -> tuple[Entry, Sweep | SweepCompactness]:
        entry = self.session.document.state.history[self.choice.chosen]
        assert isinstance(entry.step, Sweep | SweepCompactness)
        return entry, entry.step

    def chart_specs(self) -> list[ChartSpec]:
        return [SweepChart()] if self.choice.value == self._newest else []

    def plan(self) -> Work[Charted]:
        document = self.session.document
        sweeps = {
            i: f"{i + 1}. {entry.step.title(document.name)}"
            for i, entry in enumerate(document.state.history)
            if isinstance(entry.step, Sweep | SweepCompactness) and isinstance(entry.outcome, Curves | Tradeoff)
        }
        self.choice.offer(sweeps)
        if (newest := next(reversed(sweeps), None)) != self._newest:
            self.choice.value = self._newest = newest
        if not sweeps:
            raise Lacking(
                "A sweep runs a method over a range of k and plots the validity indices, or over a range of "
                "compactness and plots how much fit is lost for more compact shapes.",
                [clustering.sweep, sweep_compactness],
            )
        entry, step = self._chosen()
        outcome = entry.outcome
        notes = [f"On {step.recipe.describe(document.name):.300}.", *entry.notes]
        notes[:0] = entry.caveats(document.name)
        changes = (Restrict, UseWeights) if step.method.makes_regions else Restrict
        if any(isinstance(later.step, changes) for later in document.state.history[self.choice.chosen :]):
            notes.append(
                "The subset or the weights have changed since. A click makes a clustering with the current ones."
            )
        if isinstance(outcome, Tradeoff):
            return lambda _: Charted(tradeoff_chart(outcome, notes), step.result(document, entry))
        assert isinstance(outcome, Curves)
        return lambda _: Charted(curves_chart(outcome, notes), step.result(document, entry))

    def picked(self, hit: Hit) -> None:
        entry, sweep = self._chosen()
        if isinstance(sweep, SweepCompactness):
            step = sweep.cluster_step(hit.value)
        else:
            assert isinstance(entry.outcome, Curves)
            series, position = hit.value
            step = sweep.cluster_step(entry.outcome.series[series], position)
        self.session.run(replace(step, name=default_name(self.session.document, step)))
