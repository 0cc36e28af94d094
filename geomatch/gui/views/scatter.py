"""The view of the rows in the plane of two variables."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QVBoxLayout

from geomatch.analysis import scoring
from geomatch.analysis.scatter import Axis, Scatter, scatter_of
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.charts import ScatterChart
from geomatch.document.figures import PanelSpec
from geomatch.gui.actions import publishing
from geomatch.gui.appearance import icon
from geomatch.gui.jobs import Work
from geomatch.gui.maps.legend import LegendList
from geomatch.gui.maps.scatter import ScatterPlot
from geomatch.gui.refreshing import same
from geomatch.gui.views.base import Lacking, Listing, Question, View
from geomatch.gui.widgets import Choice, label, row, tool
from geomatch.gui.window import Window
from geomatch.maps.base import PlainMap, theme
from geomatch.maps.clusters import ClusterMap
from geomatch.render.maps.frame import Colouring
from geomatch.render.scatter import WHOLE
from geomatch.stats.detect import named_like_a_key

_COMPONENTS: dict[Axis, str] = {1: "First component", 2: "Second component"}


class Coloured(NamedTuple):
    scatter: Scatter
    colouring: Colouring
    indicator: ColumnId | None


class ScatterView(View[Coloured]):
    listing = Listing(
        "Scatter",
        "Plot two variables or principal components, linked to the selection on the maps",
        Question.DESCRIBE,
        3,
    )

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._followed: ColumnId | None = None
        self.chosen_axes: list[Axis | None] = [None, None]
        self._shown: Coloured | None = None
        self.indicator: Choice[ColumnId | None] = Choice(hint="The indicator that gives the colours", characters=7)
        self.axes: list[Choice[Axis]] = [Choice(hint="Across", characters=7), Choice(hint="Up", characters=7)]
        self.plot, self.legend = ScatterPlot(self.session), LegendList(self.session)
        self.legend.unfolded.connect(self._fit_legend)
        self.indicator.activated.connect(self.refresh)
        for choice in self.axes:
            choice.activated.connect(self._choose)
        self.controls.addWidget(self.indicator, 1)
        self.controls.addWidget(tool(icon("zoom-layer", self.session.ink), "Show all points", self._show_all))
        copy = partial(self._send, publishing.copy_panels)
        save = partial(self._send, publishing.save_panels)
        self.controls.addWidget(self.more([("Copy as Picture", copy), ("Save as Figure…", save)]))
        pickers = row(label("x"), self.axes[0], label("y"), self.axes[1])
        pickers.setStretch(1, 1)
        pickers.setStretch(3, 1)
        # Outside the body, which is hidden when a choice gives no plot.
        outer = self.layout()
        assert isinstance(outer, QVBoxLayout)
        outer.insertLayout(1, pickers)
        self.content.addWidget(self.plot, 1)
        self.content.addWidget(self.legend)

    def _choose(self) -> None:
        self.chosen_axes = [choice.value for choice in self.axes]
        self.refresh()

    def plan(self) -> Work[Coloured]:
        session = self.session
        document = self.session.document
        colourings: dict[ColumnId | None, str] = dict(session.named(document.state.indicators).items())
        self.indicator.offer(colourings | {None: "One colour"})
        if session.current() != self._followed:
            self.indicator.value = self._followed = session.current()
        indicator = self.indicator.value
        recipe = scoring.usable_recipe(document, indicator) if indicator else None
        own = recipe.variables if recipe else ()
        options = dict(_COMPONENTS) if len(own) > 1 else {}
        measured = sorted(session.measured(), key=lambda column: named_like_a_key(document.name(column)))
        options.update(session.named([*own, *measured]).items())
        if len(options) < 2:
            raise Lacking("A scatter plot needs two numeric columns.", [])
        for choice, chosen, default in zip(self.axes, self.chosen_axes, options, strict=False):
            choice.offer(options)
            choice.value = chosen if chosen in options else default
        axes = self.axes[0].chosen, self.axes[1].chosen
        ink = session.ink
        shown = self._shown

        def work(progress: Progress) -> Coloured:
            colours = replace(theme(document, ClusterMap(indicator) if indicator else PlainMap(), progress), hint="")
            scatter = scatter_of(document, axes, recipe, progress)
            if shown and scatter is shown.scatter and same(colours, shown.colouring.theme):
                return shown
            return Coloured(scatter, Colouring(colours, ink, ink.canvas), indicator)

        return work

    def present(self, result: Coloured) -> None:
        if result is self._shown:
            return
        self._shown = result
        self.plot.present(result.scatter, result.colouring)
        self.legend.present(result.colouring, [result.indicator] if result.indicator else [])
        self._fit_legend()

    def _fit_legend(self) -> None:
        share = 0.55 if self.legend.is_unfolded else 0.28
        self.legend.setFixedHeight(min(self.legend.whole_height(self.width() - 16), int(share * self.height())))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_legend()

    def _show_all(self) -> None:
        if self.plot.canvas:
            self.plot.canvas.look_at(WHOLE)

    def _send(self, to: Callable[[Window, Sequence[PanelSpec]], None]) -> None:
        if self._shown and self.plot.canvas and self.body.isVisible():
            box = self.plot.canvas.box
            x, y = (choice.chosen for choice in self.axes)
            to(self.main, [PanelSpec(ScatterChart(self.indicator.value, x, y, zoom=None if box == WHOLE else box))])
