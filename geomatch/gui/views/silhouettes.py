"""The silhouette plot's dock. On a large layer it shows an estimate while the exact values are computed."""

from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from geomatch.analysis import scoring
from geomatch.core.progress import Progress
from geomatch.document.charts import ChartSpec, SilhouetteChart
from geomatch.document.document import Document
from geomatch.gui.actions import mapping
from geomatch.gui.jobs import Work
from geomatch.gui.views.base import Listing, Question, SingleChart
from geomatch.gui.views.following import Subject
from geomatch.gui.widgets import Choice, button, row, tip
from geomatch.gui.window import Window
from geomatch.maps.base import Map, PlainMap
from geomatch.maps.silhouettes import SilhouetteMap
from geomatch.render.charts.drawing import Chart
from geomatch.render.charts.silhouette import silhouette_chart
from geomatch.stats.validity import Scores


class _Scored(NamedTuple):
    document: Document
    spec: SilhouetteMap
    scores: Scores
    chart: Chart


def _work(document: Document, spec: SilhouetteMap, sample: int | None, progress: Progress) -> _Scored:
    recipe = spec.recipe or document.recipe(spec.indicator)
    scores = scoring.scores(document, spec.indicator, recipe, sample, progress=progress)
    return _Scored(document, spec, scores, silhouette_chart(document, spec.indicator, scores, spec.measure))


class SilhouettesView(SingleChart[_Scored]):
    listing = Listing("Silhouettes", "How well each row fits its cluster", Question.TRUST, 2, "Ctrl+6")

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        session = window.session
        self.subject = Subject(self)
        measures: dict[Literal["sil", "gsil"], str] = {"sil": "Classic", "gsil": "Generalised"}
        self.kind = Choice(measures, "Classic silhouettes, or generalised ones from all memberships", 6)
        self.kind.activated.connect(self.refresh)
        self.controls.addWidget(self.kind)
        self.controls.addWidget(self.more(self.chart_entries()))
        self._spec: Map = PlainMap()
        self._values = np.zeros(len(session.document))
        self.negative = button(
            "Select Negative", "", lambda: session.selection.apply(self._values < 0, by=self.chart.by or ())
        )
        self.mapper = button("Map", "", lambda: session.browse_map(self._spec))
        self.saver = button("Save as Variable…", "", lambda: mapping.save_values_of(window, self._spec))
        self.content.addLayout(row(self.negative, self.mapper, self.saver, None))

    def chart_specs(self) -> list[ChartSpec]:
        indicator = self.subject.indicator()
        measure = self.kind.chosen if self.kind.isVisible() else "sil"
        return [SilhouetteChart(indicator, measure, self.subject.lent_recipe())]

    def plan(self) -> Work[_Scored]:
        document = self.session.document
        indicator = self.subject.indicator()
        is_fuzzy = document.column(indicator).memberships is not None
        self.kind.setVisible(is_fuzzy)
        spec = SilhouetteMap(indicator, self.kind.chosen if is_fuzzy else "sil", self.subject.lent_recipe())
        self.chart.by = [indicator]
        self.subject.recipe()  # it refuses a clustering that has nothing to be judged on
        return partial(_work, document, spec, scoring.first_sample(self.subject.beside().document, [indicator]))

    def present(self, result: _Scored) -> None:
        document, spec, scores, chart = result
        self.show_chart(chart)
        self._spec = spec
        self._values = scores.rows[spec.measure]
        for widget, hint in (
            (self.negative, "Select the rows that lie nearer to another cluster"),
            (self.mapper, "Map each row's silhouette"),
            (self.saver, "Write each row's silhouette to a new variable"),
        ):
            widget.setEnabled(not scores.errors)
            widget.setToolTip(tip("Not available until the exact values are ready." if scores.errors else hint))
        self.mapper.setVisible(document.has_geometry)
        if scores.errors:
            self.refine(partial(_work, document, spec, None), scores.overall)
