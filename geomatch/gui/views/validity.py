"""The validity dock: all indicators side by side, and one by cluster."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QCheckBox

from geomatch.analysis import scoring
from geomatch.analysis.validation import MEASURES, Validation, validation
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.core.tables import Table
from geomatch.document.document import Document
from geomatch.document.state import weights_in_words
from geomatch.gui.actions import clustering
from geomatch.gui.chart_view import ChartView
from geomatch.gui.jobs import Work
from geomatch.gui.text_table import TextTable
from geomatch.gui.views.base import Listing, Question, View, figure_entries, table_entries
from geomatch.gui.views.following import Subject
from geomatch.gui.widgets import label, tip
from geomatch.gui.window import Window
from geomatch.render.charts.drawing import Hit
from geomatch.render.charts.validity import validity_chart
from geomatch.results.validity import ValidityResult


class _Judged(NamedTuple):
    document: Document
    indicator: ColumnId
    results: list[Validation]


def _work(document: Document, indicator: ColumnId, sample: int | None, progress: Progress) -> _Judged:
    every = document.state.indicators
    progress.update(0, "Judging the clusterings")
    results = [validation(document, one, sample, progress=progress.step(i, len(every))) for i, one in enumerate(every)]
    return _Judged(document, indicator, results)


class ValidityView(View[_Judged]):
    listing = Listing("Validity", "Spatial measures and validity indices", Question.TRUST, 1, "Ctrl+5")

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.subject = Subject(self)
        self.results: list[Validation] = []
        self.overall, self.clusters = ChartView(self.session), TextTable(self.session)
        self.by_cluster = QCheckBox("By cluster")
        self.by_cluster.setToolTip(tip("Show the clusters of one indicator, and not all indicators side by side"))
        self.note = label(role="muted", wrap=True)
        self.content.addWidget(self.overall, 1)
        self.content.addWidget(self.clusters, 1)
        self.content.addWidget(self.note)
        entries = [
            *table_entries(self),
            *figure_entries(self, lambda: [self.overall.chart] if self.overall.chart else []),
            clustering.weights,
        ]
        self.controls.insertWidget(0, self.by_cluster)
        self.controls.insertStretch(2)
        self.controls.addWidget(self.more(entries))
        self.by_cluster.toggled.connect(self._switch)
        self.overall.picked.connect(self._look_into)
        self._switch(False)

    def _switch(self, by_cluster: bool) -> None:
        self.overall.setVisible(not by_cluster)
        for widget in (self.clusters, self.subject.choice, self.subject.basis):
            widget.setVisible(by_cluster)

    def _look_into(self, hit: Hit) -> None:
        if hit.value is not None:
            self.subject.choice.value = hit.value
            self.by_cluster.setChecked(True)
            self.refresh()

    def plan(self) -> Work[_Judged]:
        document = self.session.document
        indicator = self.subject.indicator()
        sample = scoring.first_sample(document.narrowed(), document.state.indicators)
        return partial(_work, document, indicator, sample)

    def present(self, result: _Judged) -> None:
        document, indicator, self.results = result
        is_spatial = any("join_count_ratio" in each.scores.overall for each in self.results)
        chart = validity_chart(self.results, weights_in_words(document.weights().name) if is_spatial else "")
        self.overall.present(chart)
        self.note.setText(chart.note)

        judged = self.results[document.state.indicators.index(indicator)]
        labels = document.labels(indicator)
        place = {str(value): i for i, value in enumerate(judged.labels)}
        codes = np.array([*(place.get(text, len(place)) for text in labels.texts), len(place)], np.int32)[labels.codes]
        names = list(map(str, judged.cluster_names))
        columns = [(MEASURES[key].heading, cells) for key, cells in judged.cluster_columns().items()]
        columns[1:1] = judged.sum_columns()
        tips: dict[object, str] = {m.heading: f"{m.help} {m.direction.capitalize()}".strip() for m in MEASURES.values()}
        self.clusters.present(names, columns, tips, codes, [indicator])
        if any(each.scores.errors for each in self.results):
            self.refine(partial(_work, document, indicator, None), [each.scores.overall for each in self.results])

    def tables(self) -> list[Table]:
        if not self.by_cluster.isChecked():
            return self.overall.chart.tables() if self.overall.chart else []
        chosen = [each for each in self.results if each.indicator == self.subject.choice.value]
        tables = ValidityResult(chosen[0]).tables() if chosen else []
        return sorted(tables, key=lambda table: table.name != "clusters")
