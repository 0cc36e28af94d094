"""The silhouette plot's dock. On a large layer it shows an estimate while the exact values are computed."""

from functools import partial

import numpy as np

from geomatch.analysis.validity import Scores
from geomatch.gui.docks.base import SingleChart
from geomatch.gui.docks.following import Subject
from geomatch.gui.jobs import Work
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, button, row, tip
from geomatch.progress import Progress
from geomatch.render.drawing import Chart
from geomatch.render.silhouette_chart import silhouette_chart
from geomatch.workspace import edits, scoring
from geomatch.workspace.snapshot import Snapshot
from geomatch.workspace.state import MapSpec


def _work(
    now: Snapshot, spec: MapSpec, sample: int | None, progress: Progress
) -> tuple[Snapshot, MapSpec, Scores, Chart]:
    scores = scoring.scores(now, str(spec.column), spec.others, spec.standardize, sample, progress=progress)
    return now, spec, scores, silhouette_chart(now, str(spec.column), scores, spec.kind)


class SilhouettesView(SingleChart):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.subject = Subject(self)
        self.kind = Choice(
            {"sil": "Sil", "gsil": "gSil"}, "Classic silhouettes, or generalised ones from all memberships", 3
        )
        self.kind.activated.connect(self.refresh)
        self.controls.addWidget(self.kind)
        self.controls.addWidget(self.more(self.figure_entries()))
        self._spec, self._values = MapSpec(), np.zeros(len(session.now))
        self.negative = button("Select Negative", "", lambda: session.selection.apply(self._values < 0))
        self.mapper = button("Map", "", lambda: session.workspace.adopt(edits.with_map(session.now, self._spec)))
        self.saver = button("Save as Variable…", "", lambda: session.trigger("save_map_values", self._spec))
        self.content.addLayout(row(self.negative, self.mapper, self.saver, None))

    def plan(self) -> tuple[object, Work]:
        now, name = self.session.now, self.subject.name()
        variables, standardize = self.need_variables()
        spec = MapSpec(name, "gsil" if self.kind.value == "gsil" else "sil", tuple(variables), standardize=standardize)
        return (spec, now.colour_inputs()), partial(
            _work, now, spec, scoring.first_sample(now, [name], variables, standardize)
        )

    def present(self, result: tuple[Snapshot, MapSpec, Scores, Chart]) -> None:  # type: ignore[override]
        now, self._spec, scores, chart = result
        super().present(chart)
        self._values = scores.rows[self._spec.kind]
        for widget, hint in (
            (self.negative, "Select the rows that lie nearer to another cluster"),
            (self.mapper, "Map each row's silhouette"),
            (self.saver, "Write each row's silhouette to a new variable"),
        ):
            widget.setEnabled(not scores.errors)
            widget.setToolTip(tip("Not available until the exact values are ready." if scores.errors else hint))
        self.mapper.setVisible(now.has_geometry)
        if scores.errors:
            self.refine(partial(_work, now, self._spec, None))
