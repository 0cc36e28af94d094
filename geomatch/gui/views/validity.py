"""The validity dock: all indicators side by side, and one by cluster."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QCheckBox

from geomatch.analysis import scoring
from geomatch.analysis.beside import Beside
from geomatch.analysis.sums import FROM_THE_MEAN
from geomatch.analysis.validation import MEASURES, Validation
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
from geomatch.results.validity import ValidityResult, deciding_first

_TIPS = {measure.heading: f"{measure.help} {measure.direction.capitalize()}".strip() for measure in MEASURES.values()}


class _Judged(NamedTuple):
    beside: Beside
    indicator: ColumnId
    results: list[Validation]


def _geographies(document: Document) -> list[ColumnId]:
    """Those that are not indicators too. One that is left out of Agreement is still held against the clusterings."""
    return [column for column in document.state.geographies if column not in document.state.indicators]


def _work(beside: Beside, indicator: ColumnId, sample: int | None, progress: Progress) -> _Judged:
    document = beside.original
    progress.update(0, "Judging the clusterings")
    geographies = [column for column in _geographies(document) if column == indicator or document.labels(column).k]
    every = [*document.state.indicators, *geographies]
    results = [beside.validation(column, sample, None, progress.step(i, len(every))) for i, column in enumerate(every)]
    return _Judged(beside, indicator, results)


class ValidityView(View[_Judged]):
    listing = Listing("Validity", "Spatial measures and validity indices", Question.TRUST, 1, "Ctrl+5")

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.subject = Subject(self)
        self.results: list[Validation] = []
        self.overall, self.clusters = ChartView(self.session), TextTable(self.session)
        self.by_cluster = QCheckBox("By cluster")
        self.by_cluster.setToolTip(tip("Show the clusters of one indicator, and not all indicators side by side"))
        self.all_measures = QCheckBox("All measures")
        self.all_measures.setToolTip(tip("Add the other indices, the borders and how even the sizes are"))
        self.all_measures.toggled.connect(self.refresh)
        self.note = label(role="muted", wrap=True)
        self.clusters_note = label(role="muted", wrap=True)
        self.subject.basis.hide()  # the notes say it
        self.content.addWidget(self.overall, 1)
        self.content.addWidget(self.clusters, 1)
        self.content.addWidget(self.note)
        self.content.addWidget(self.clusters_note)
        self.content.addWidget(self.all_measures)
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
        self.note.setVisible(not by_cluster)
        for widget in (self.clusters, self.subject.choice, self.clusters_note):
            widget.setVisible(by_cluster)

    def _look_into(self, hit: Hit) -> None:
        if hit.value is not None:
            self.subject.choice.value = hit.value
            self.by_cluster.setChecked(True)
            self.refresh()

    def plan(self) -> Work[_Judged]:
        document = self.session.document
        indicator = self.subject.indicator(_geographies(document))
        beside = self.subject.beside()
        sample = scoring.first_sample(beside.document.narrowed(), [*document.state.indicators, *_geographies(document)])
        return partial(_work, beside, indicator, sample)

    def present(self, result: _Judged) -> None:
        beside, indicator, self.results = result
        document = beside.original
        is_spatial = any("join_count_ratio" in each.scores.overall for each in self.results)
        weights = weights_in_words(document.weights().name) if is_spatial else ""
        chart = validity_chart(self.results, weights, not self.all_measures.isChecked(), beside.note)
        self.overall.present(chart)
        self.note.setText(chart.note)
        self._show_clusters(document, next(each for each in self.results if each.indicator == indicator))
        if any(each.scores.errors for each in self.results):
            self.refine(partial(_work, beside, indicator, None), [each.scores.overall for each in self.results])

    def _show_clusters(self, document: Document, judged: Validation) -> None:
        labels = document.labels(judged.indicator)
        place = {str(value): i for i, value in enumerate(judged.labels)}
        codes = np.array([*(place.get(text, len(place)) for text in labels.texts), len(place)], np.int32)[labels.codes]
        result = ValidityResult(judged)
        defined = [key for key in judged.cluster_columns() if not np.isnan(judged.scores.clusters[key]).all()]
        keys = deciding_first(defined, only=not self.all_measures.isChecked())
        names, *fields = result.cluster_fields(keys)
        by_key = zip(keys, fields, strict=True)
        size, *measures = (replace(field, heading=MEASURES[key].heading) for key, field in by_key)
        fields = [names, size, *result.sum_fields(), *measures]
        notes = [f"On {judged.basis:.400}.", judged.note or judged.remark("sil"), FROM_THE_MEAN if judged.sums else ""]
        self.clusters_note.setText(" ".join(filter(None, notes)))
        self.clusters.present(fields, codes, [judged.indicator], _TIPS, frozen=True)

    def tables(self) -> list[Table]:
        if not self.by_cluster.isChecked():
            return self.overall.chart.tables() if self.overall.chart else []
        chosen = [each for each in self.results if each.indicator == self.subject.choice.value]
        tables = ValidityResult(chosen[0]).tables() if chosen else []
        return sorted(tables, key=lambda table: table.name != "clusters")
