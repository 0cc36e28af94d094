"""The silhouette plot's dock. On a large layer it shows an estimate while the exact values are computed."""

from functools import partial

import numpy as np

from geomatch.gui.commands import mapping
from geomatch.gui.docks.base import Listing, Question, SingleChart
from geomatch.gui.docks.following import Subject
from geomatch.gui.jobs import Work
from geomatch.gui.widgets import Choice, button, row, tip
from geomatch.gui.window import Window
from geomatch.progress import Progress
from geomatch.render.charts.drawing import Chart
from geomatch.render.charts.silhouette import silhouette_chart
from geomatch.stats.validity import Scores
from geomatch.workspace import edits, scoring
from geomatch.workspace.document import Document
from geomatch.workspace.state import MapSpec


def _work(
    document: Document, spec: MapSpec, sample: int | None, progress: Progress
) -> tuple[Document, MapSpec, Scores, Chart]:
    scores = scoring.scores(document, str(spec.column), spec.others, spec.standardize, sample, progress=progress)
    return document, spec, scores, silhouette_chart(document, str(spec.column), scores, spec.kind)


class SilhouettesView(SingleChart):
    listing = Listing("Silhouettes", "How well each row fits its cluster", Question.TRUST, 2, "Ctrl+6")

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        session = window.session
        self.subject = Subject(self)
        self.kind = Choice(
            {"sil": "Sil", "gsil": "gSil"}, "Classic silhouettes, or generalised ones from all memberships", 3
        )
        self.kind.activated.connect(self.refresh)
        self.controls.addWidget(self.kind)
        self.controls.addWidget(self.more(self.chart_entries()))
        self._spec, self._values = MapSpec(), np.zeros(len(session.document))
        self.negative = button("Select Negative", "", lambda: session.selection.apply(self._values < 0))
        self.mapper = button("Map", "", lambda: session.workspace.adopt(edits.with_map(session.document, self._spec)))
        self.saver = button("Save as Variable…", "", lambda: mapping.save_values_of(window, self._spec))
        self.content.addLayout(row(self.negative, self.mapper, self.saver, None))

    def plan(self) -> tuple[object, Work]:
        document, name = self.session.document, self.subject.name()
        variables, standardize = self.need_variables()
        spec = MapSpec(name, "gsil" if self.kind.value == "gsil" else "sil", tuple(variables), standardize=standardize)
        return (spec, document.colour_inputs()), partial(
            _work, document, spec, scoring.first_sample(document, [name], variables, standardize)
        )

    def present(self, result: tuple[Document, MapSpec, Scores, Chart]) -> None:  # type: ignore[override]
        document, self._spec, scores, chart = result
        super().present(chart)
        self._values = scores.rows[self._spec.kind]
        for widget, hint in (
            (self.negative, "Select the rows that lie nearer to another cluster"),
            (self.mapper, "Map each row's silhouette"),
            (self.saver, "Write each row's silhouette to a new variable"),
        ):
            widget.setEnabled(not scores.errors)
            widget.setToolTip(tip("Not available until the exact values are ready." if scores.errors else hint))
        self.mapper.setVisible(document.has_geometry)
        if scores.errors:
            self.refine(partial(_work, document, self._spec, None))
