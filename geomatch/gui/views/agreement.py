"""The agreement dock."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QVBoxLayout, QWidget

from geomatch.analysis.chance import Pair, chances
from geomatch.analysis.comparison import Comparison, comparison
from geomatch.core.errors import Cancelled
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.core.tables import Table
from geomatch.document.document import Document
from geomatch.gui.actions import clustering
from geomatch.gui.chart_view import ChartView
from geomatch.gui.jobs import Work
from geomatch.gui.prompts import message_of
from geomatch.gui.session import Session
from geomatch.gui.views.base import Listing, MenuEntry, Question, View, figure_entries, fit_box, table_entries
from geomatch.gui.views.chance import ChanceView, mapped_pair
from geomatch.gui.widgets import Choice, Elided, button, label, row, tip
from geomatch.gui.window import Window
from geomatch.maps import arranging
from geomatch.maps.clusters import ClusterMap
from geomatch.render.charts.agreement import agreement_chart
from geomatch.render.charts.drawing import Hit
from geomatch.results.agreement import AgreementResult
from geomatch.stats.agreement import INDICES
from geomatch.stats.chance import CHANCE_INDICES


def _index_choices() -> dict[str, str]:
    """The first two indices together, and then each alone, or beside the one that mirrors it."""
    groups = [list(INDICES)[:2]]
    groups += [[key for key in INDICES if key in (name, index.mirror)] for name, index in INDICES.items()]
    return {",".join(keys): " and ".join(INDICES[key].title for key in keys) for keys in groups}


class _Staged(NamedTuple):
    """`stages` are still to come: for each, the indicators whose chance levels are drawn, or None for all."""

    document: Document
    comparison: Comparison
    pair: Pair
    stages: Sequence[Sequence[ColumnId] | None]


def _next_stage(staged: _Staged, progress: Progress) -> _Staged:
    document, scores, pair, stages = staged
    if not stages:
        return staged
    levels = chances(document, scores.columns, document.state.weight_by, progress=progress, only=stages[0])
    is_complete = len(levels.pairs) == math.comb(len(scores.columns), 2)
    return _Staged(document, replace(scores, chances=levels), pair, [] if is_complete else stages[1:])


class _Matrix(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.title = Elided("title")
        self.reading = label(role="muted", wrap=True)
        self.chart = ChartView(session)
        self.summary = label(wrap=True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 5, 0, 0)
        layout.setSpacing(1)
        for widget in (self.title, self.reading, self.summary, self.chart):
            layout.addWidget(widget, widget is self.chart)


class AgreementView(View[_Staged]):
    listing = Listing("Agreement", "ARI and NID of every pair of indicators", Question.AGREE, 1, "Ctrl+1")

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        session = window.session
        self.found: Comparison | None = None
        self.indices = Choice(_index_choices(), "The indices", 10)
        self.similar = QCheckBox("By similarity")
        self.similar.setToolTip(tip("Put similar clusterings side by side"))
        self.matrices = [_Matrix(session), _Matrix(session)]
        self.typical = label(wrap=True)
        self.fit = fit_box(*(matrix.chart for matrix in self.matrices))
        entries: list[MenuEntry] = [
            *table_entries(self),
            *figure_entries(self, lambda: [m.chart.chart for m in self.matrices if m.chart.chart and not m.isHidden()]),
            clustering.weight_by,
            clustering.indicators,
        ]
        for widget in (self.indices, self.similar, self.fit, self.more(entries)):
            self.controls.addWidget(widget, widget is self.indices)
        self.line = label(wrap=True)
        self.see_chance = button(
            "See Chance", "The draws behind this pair's chance level", partial(ChanceView.reveal, window)
        )
        pair_row = row(self.line, self.see_chance)
        pair_row.setStretch(0, 1)
        self.content.addLayout(pair_row)
        for matrix in self.matrices:
            self.content.addWidget(matrix, 1)
            matrix.chart.picked.connect(self._map_pair)
        self.content.addWidget(self.typical)
        self.indices.activated.connect(self.refresh)
        self.similar.toggled.connect(self.refresh)

    def _pair(self) -> list[str | None]:
        document = self.session.document
        return [document.name(spec.column) if spec.column else None for spec in document.state.maps[:2]]

    def plan(self) -> Work[_Staged]:
        self.need_indicators(2)
        document = self.session.document
        indices = self.indices.chosen
        similar = self.similar.isChecked()
        state = document.state
        pair = mapped_pair(self.session)

        def work(progress: Progress) -> _Staged:
            scores = comparison(document, None, indices, state.weight_by, progress)
            scores = scores.by_similarity() if similar else scores
            stages = [(), pair, None] if set(scores.matrices) & set(CHANCE_INDICES) else []
            return _next_stage(_Staged(document, scores, pair, stages), progress)

        return work

    def tables(self) -> list[Table]:
        return AgreementResult(self.found).tables() if self.found else []

    def present(self, result: _Staged) -> None:
        self.found = scores = result.comparison
        self._describe_pair(result)
        if result.stages:
            self.refine(partial(_next_stage, result), (scores.matrices, result.pair), self._without_chance)
        self.matrices[1].setVisible(len(scores.matrices) > 1)
        for matrix, index in zip(self.matrices, scores.matrices, strict=False):
            chart = agreement_chart(scores, index, self._pair())
            matrix.title.show_text(chart.title)
            matrix.reading.setText(chart.note)
            summary = replace(scores, chances=None).summary(index)
            matrix.summary.setText("\n".join(summary) if len(scores.names) > 2 else "")
            matrix.summary.setVisible(len(scores.names) > 2)
            matrix.chart.present(chart)
        low = scores.n.min()
        high = scores.n.max()
        typical = scores.most_typical()
        rows = f"On {high:,} rows." if low == high else f"On {low:,} to {high:,} rows a pair."
        self.typical.setText(f"Most typical: {typical}. {rows}" if typical else rows)

    def _describe_pair(self, staged: _Staged) -> None:
        scores = staged.comparison
        index = next(iter(staged.comparison.matrices))
        i, j = map(scores.columns.index, staged.pair)
        lines = [f"{scores.names[i]} and {scores.names[j]}", f"{INDICES[index].title} {scores.line(index, i, j)}"]
        if scores.chances and (reason := scores.chances.reason(*staged.pair)):
            lines.append(f"No chance level: {reason}")
        elif scores.chances and not staged.document.has_geometry:
            lines.append(scores.chances.basis)
        self.line.setText("\n".join(lines))
        self.see_chance.setEnabled(scores.level(index, i, j) is not None)

    def _without_chance(self, error: BaseException) -> None:
        reason = "They were cancelled." if isinstance(error, Cancelled) else message_of(error)
        if reason is None:
            raise error
        self.line.setText(f"{self.line.text()}\nChance levels are missing. {reason}")
        self.see_chance.setEnabled(True)

    def _map_pair(self, hit: Hit) -> None:
        document = self.session.document
        if hit.value and all(name in document.by_name for name in hit.value):
            pair = document.find_all(hit.value)
            for index, column in enumerate(pair):
                document = arranging.with_map(document, ClusterMap(column), index)
            self.session.workspace.adopt(document.having(reference=pair[0], active=0), "Map a Pair")
