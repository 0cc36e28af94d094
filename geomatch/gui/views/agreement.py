"""The agreement dock."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QVBoxLayout, QWidget

from geomatch.analysis.chance import Pair, chances
from geomatch.analysis.comparison import Comparison, comparison, default_indices
from geomatch.analysis.legends import share_a_legend, with_words_in_common
from geomatch.analysis.ranking import Ranking, ranking
from geomatch.analysis.standing import standing
from geomatch.core.errors import Cancelled
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.core.tables import Table
from geomatch.document.charts import AgreementChart, ChartSpec
from geomatch.document.document import Document
from geomatch.gui.actions import clustering, editing
from geomatch.gui.chart_view import ChartView
from geomatch.gui.jobs import Work
from geomatch.gui.prompts import message_of
from geomatch.gui.session import Session
from geomatch.gui.views.base import Listing, MenuEntry, Question, View, figure_entries, fit_box, table_entries
from geomatch.gui.views.chance import ChanceView
from geomatch.gui.views.legend_offer import LegendOffer
from geomatch.gui.views.population import PopulationOffer
from geomatch.gui.widgets import Choice, Elided, button, label, row, tip
from geomatch.gui.window import Window
from geomatch.render.charts.agreement import agreement_chart
from geomatch.render.charts.drawing import Hit
from geomatch.render.charts.ranking import ranking_chart
from geomatch.results.agreement import AgreementResult
from geomatch.results.ranking import RankingResult
from geomatch.stats.agreement import INDICES
from geomatch.stats.chance import CHANCE_INDICES

_USUAL = "ari,nid"
_OF_LEGEND = "same,kappa"
_PAIR_LINES = 5


def _index_choices() -> dict[str, str]:
    """Those that are read together, and then each alone, or beside the one that mirrors it."""
    groups = [_USUAL.split(","), _OF_LEGEND.split(","), ["ari", "fari"]]
    groups += [[key for key in INDICES if key in (name, index.mirror)] for name, index in INDICES.items()]
    return {",".join(keys): " and ".join(INDICES[key].title for key in keys) for keys in groups}


class _Staged(NamedTuple):
    """`comparison` is of every pair, or of the mapped one beside a `ranking`. `mapped` gives that pair's line.

    `stages` are still to come: for each, the indicators whose chance levels are drawn, or None for all.
    """

    document: Document
    comparison: Comparison
    mapped: Comparison
    ranking: Ranking | None
    words_in_common: Sequence[ColumnId]
    stages: Sequence[Sequence[ColumnId] | None]


def _next_stage(staged: _Staged, progress: Progress) -> _Staged:
    if not staged.stages:
        return staged
    document = staged.document
    weight_by = document.state.weight_by
    only, *stages = staged.stages
    if staged.ranking and only is None:
        return staged._replace(ranking=staged.ranking.with_chances(document, weight_by, progress=progress), stages=[])
    columns = staged.comparison.columns
    levels = chances(document, columns, weight_by, progress=progress, only=only)
    if len(levels.pairs) == math.comb(len(columns), 2):
        stages = [stage for stage in stages if staged.ranking and stage is None]
    return staged._replace(
        comparison=replace(staged.comparison, chances=levels),
        mapped=replace(staged.mapped, chances=levels),
        stages=stages,
    )


def _first_stage(
    document: Document, pair: Pair, indices: str, reference: ColumnId | None, similar: bool, progress: Progress
) -> _Staged:
    weight_by = document.state.weight_by
    ranked = ranking(document, reference, None, indices, weight_by, progress) if reference else None
    scores = comparison(document, pair if ranked else None, indices, weight_by, progress)
    scores = scores.by_similarity() if similar and not ranked else scores
    of_line = default_indices(document, pair)[:-1] if share_a_legend(document, pair) else []
    if indices != _OF_LEGEND:
        of_line.append(indices.partition(",")[0])
    mapped = comparison(document, pair, list(dict.fromkeys(of_line or ["ari"])), weight_by, progress)
    stages: list[Sequence[ColumnId] | None] = [(), pair] if mapped.can_be_tested else []
    if scores.can_be_tested:
        stages.append(None)
    words_in_common = with_words_in_common(document, document.state.indicators)
    return _next_stage(_Staged(document, scores, mapped, ranked, words_in_common, stages), progress)


class _Matrix(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.title = Elided("title")
        self.reading = label(role="muted", wrap=True)
        self.reading.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.reading.setMinimumHeight(2 * self.fontMetrics().lineSpacing())  # as it is once chance has been drawn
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
        self.ranking: Ranking | None = None
        self.indices = Choice(_index_choices(), "The indices", 10)
        self._has_chosen_indices = False
        self.reference: Choice[ColumnId | None] = Choice(
            hint="Compare every pair, or rank all against one", characters=10
        )
        self.legend_offer = LegendOffer(session)
        self.similar = QCheckBox("By similarity")
        self.similar.setToolTip(tip("Put similar clusterings side by side"))
        self.matrices = [_Matrix(session), _Matrix(session)]
        self.typical = label(wrap=True)
        self.fit = fit_box(*(matrix.chart for matrix in self.matrices))
        entries: list[MenuEntry] = [
            *table_entries(self),
            *figure_entries(self, lambda: [m.chart.chart for m in self.matrices if m.chart.chart and not m.isHidden()]),
            clustering.weight_by,
            editing.variables,
        ]
        for widget in (self.indices, self.reference, self.more(entries)):
            self.controls.addWidget(widget, isinstance(widget, Choice))
        self.line = label(wrap=True)
        self.line.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.line.setMinimumHeight(_PAIR_LINES * self.fontMetrics().lineSpacing())
        self.see_chance = button(
            "See Chance",
            "Show this pair's null distribution. “Chance gives” quotes its mean, and then the limit that chance "
            "passes about one time in twenty",
            partial(ChanceView.reveal, window),
        )
        pair_row = row(self.line, self.see_chance)
        pair_row.setStretch(0, 1)
        self.population_offer = PopulationOffer(session)
        self.population = label(role="muted", wrap=True)
        self.population.setMinimumHeight(self.population_offer.sizeHint().height())  # whose place it takes
        self.population.hide()
        for matrix in self.matrices:
            self.content.addWidget(matrix, 1)
            matrix.chart.picked.connect(self._map_pair)
        # What comes late or changes with a click lies under the tables, so that their cells stay under the pointer.
        self.content.addSpacing(6)
        self.content.addLayout(pair_row)
        self.content.addWidget(self.population_offer)
        self.content.addWidget(self.population)
        self.content.addWidget(self.legend_offer)
        last_row = row(self.typical, self.similar, self.fit)
        last_row.setStretch(0, 1)
        self.content.addLayout(last_row)
        self.indices.activated.connect(self._choose_indices)
        self.reference.activated.connect(self.refresh)
        self.similar.toggled.connect(self.refresh)

    def _choose_indices(self) -> None:
        self._has_chosen_indices = True
        self.refresh()

    def chart_specs(self) -> list[ChartSpec]:
        indices = tuple(self.found.matrices) if self.found else ()
        reference = self.reference.value
        by_similarity = self.similar.isChecked() and reference is None
        return [AgreementChart((), index, indices, reference, by_similarity, chance=True) for index in indices[:2]]

    def plan(self) -> Work[_Staged]:
        self.need_indicators(2)
        document = self.session.document
        state = document.state
        first, second = self.session.pair()
        pair = first, second
        references = [None, *state.indicators, *state.geographies]
        self.reference.offer({c: f"Against {document.label(c)}" if c else "Every pair" for c in references})
        reference = self.reference.value
        self.similar.setEnabled(reference is None)
        if not self._has_chosen_indices:
            # Never by the pair, or a click in the matrix would put another matrix in its place.
            leads = share_a_legend(document, [*state.indicators, *filter(None, [reference])])
            self.indices.value = _OF_LEGEND if leads else _USUAL
        return partial(_first_stage, document, pair, self.indices.chosen, reference, self.similar.isChecked())

    def tables(self) -> list[Table]:
        if self.ranking:
            return RankingResult(self.ranking).tables()
        return AgreementResult(self.found).tables() if self.found else []

    def present(self, result: _Staged) -> None:
        self.found = scores = result.comparison
        self.ranking = ranked = result.ranking
        self.legend_offer.offer(result.words_in_common)
        self._describe_pair(result)
        if result.stages:
            estimate = scores.matrices, result.mapped.columns, self.reference.value
            self.refine(partial(_next_stage, result), estimate, self._without_chance)
        self.matrices[1].setVisible(len(scores.matrices) > 1)
        for matrix, index in zip(self.matrices, scores.matrices, strict=False):
            chart = ranking_chart(ranked, index) if ranked else agreement_chart(scores, index, result.mapped.names)
            matrix.title.show_text(chart.title)
            matrix.reading.setText(chart.note)
            summary = replace(scores, chances=None).summary(index) if len(scores.names) > 2 else []
            matrix.summary.setText("\n".join(summary))
            matrix.summary.setVisible(bool(summary))
            matrix.chart.present(chart)
        counts = [int(pair.n[0, 1]) for pair in ranked.pairs] if ranked else scores.n.ravel().tolist()
        low = min(counts)
        high = max(counts)
        typical = scores.typical_title()
        rows = f"On {high:,} rows." if low == high else f"Each pair has {low:,} to {high:,} rows."
        self.typical.setText(f"Most typical: {typical}. {rows}" if typical else rows)

    def _describe_pair(self, staged: _Staged) -> None:
        pair = staged.mapped
        lines = [" and ".join(pair.titles)]
        for index in pair.matrices:
            verdict = f": {standing(pair.level(index, 0, 1))}" if index in CHANCE_INDICES else ""
            lines.append(f"{INDICES[index].title} {pair.line(index, 0, 1)}{verdict}")
        lines += pair.remarks(0, 1)
        population = pair.chances.population if pair.chances else ""
        if pair.chances and not pair.reason(0, 1) and not staged.document.has_geometry:
            lines.append(pair.chances.basis)
            population = ""  # the basis names it
        self.line.setText("\n".join(lines))
        self.see_chance.setEnabled(pair.level("ari", 0, 1) is not None)
        self.population_offer.offer(pair.chances.likely_population if pair.chances else None)
        self.population.setText(f"Chance allows for {population}.")
        self.population.setVisible(bool(population))

    def _without_chance(self, error: BaseException) -> None:
        reason = "They were cancelled." if isinstance(error, Cancelled) else message_of(error)
        if reason is None:
            raise error
        self.line.setText(f"{self.line.text()}\nChance levels are missing. {reason}")
        self.see_chance.setEnabled(True)

    def _map_pair(self, hit: Hit) -> None:
        document = self.session.document
        if hit.value and all(name in document.by_name for name in hit.value):
            self.main.attempt(partial(self.session.pick_pair, document.find_all(hit.value)))
