"""The agreement dock."""

from PySide6.QtWidgets import QCheckBox, QVBoxLayout, QWidget

from geomatch.gui.chart_view import ChartView
from geomatch.gui.commands import clustering
from geomatch.gui.docks.base import Entry, Listing, Plan, Question, View, figure_entries, fit_box, table_entries
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, Elided, label, tip
from geomatch.gui.window import Window
from geomatch.progress import Progress
from geomatch.records import columns_in
from geomatch.render.charts.agreement import agreement_chart
from geomatch.render.charts.drawing import Hit
from geomatch.stats.agreement import INDICES
from geomatch.workspace import edits
from geomatch.workspace.comparison import Comparison, comparison
from geomatch.workspace.maps.clusters import ClusterMap

_SHOWN = {
    "ari,nid": "ARI and NID",
    **{key: INDICES[key].title for key in ("ari", "nid", "ami", "v")},
    "homogeneity,completeness": "Nesting",
}


class _Matrix(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.title, self.reading, self.chart, self.summary = (
            Elided("title"),
            label(role="muted", wrap=True),
            ChartView(session),
            label(wrap=True),
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(1)
        for widget in (self.title, self.reading, self.summary, self.chart):
            layout.addWidget(widget, widget is self.chart)


class AgreementView(View[Comparison]):
    listing = Listing("Agreement", "ARI and NID of every pair of indicators", Question.AGREE, 1, "Ctrl+1")

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        session = window.session
        self.found: Comparison | None = None
        self.indices = Choice(_SHOWN, "The indices. Nesting is homogeneity and completeness", 10)
        self.similar = QCheckBox("By similarity")
        self.similar.setToolTip(tip("Put similar clusterings side by side"))
        self.matrices, self.typical = [_Matrix(session), _Matrix(session)], label(wrap=True)
        self.fit = fit_box(*(matrix.chart for matrix in self.matrices))
        entries: list[Entry] = [
            *table_entries(self, "agreement", lambda: self.found.pairs() if self.found else None),
            *figure_entries(self, lambda: [m.chart.chart for m in self.matrices if m.chart.chart and not m.isHidden()]),
            clustering.weight_by,
            clustering.indicators,
        ]
        for widget in (self.indices, self.similar, self.fit, self.more(entries)):
            self.controls.addWidget(widget, widget is self.indices)
        for matrix in self.matrices:
            self.content.addWidget(matrix, 1)
            matrix.chart.picked.connect(self._map_pair)
        self.content.addWidget(self.typical)
        self.indices.activated.connect(self.refresh)
        self.similar.toggled.connect(self.refresh)

    def _pair(self) -> list[str | None]:
        document = self.session.document
        return [document.name(spec.column) if spec.column else None for spec in document.state.maps[:2]]

    def plan(self) -> Plan[Comparison]:
        self.need_indicators(2)
        document, indices, similar = self.session.document, self.indices.chosen, self.similar.isChecked()

        def work(progress: Progress) -> Comparison:
            found = comparison(document, None, indices, document.state.weight_by, progress)
            return found.by_similarity() if similar else found

        state = document.state
        columns = document.inputs([*state.indicators, *columns_in(state.weight_by)])
        return Plan((columns, state.weight_by, indices, similar, self._pair()), work)

    def present(self, result: Comparison) -> None:
        self.found = result
        self.matrices[1].setVisible(len(result.matrices) > 1)
        for matrix, index in zip(self.matrices, result.matrices, strict=False):
            chart = agreement_chart(result, index, self._pair())
            matrix.title.show_text(chart.title)
            matrix.reading.setText(chart.note)
            matrix.summary.setText("\n".join(result.summary(index)) if len(result.names) > 2 else "")
            matrix.summary.setVisible(len(result.names) > 2)
            matrix.chart.present(chart)
        low, high, typical = result.n.min(), result.n.max(), result.most_typical()
        rows = f"On {high:,} rows." if low == high else f"On {low:,} to {high:,} rows a pair."
        self.typical.setText(f"Most typical: {typical}. {rows}" if typical else rows)

    def _map_pair(self, hit: Hit) -> None:
        document = self.session.document
        if hit.value and all(name in document.by_name for name in hit.value):
            pair = document.find_all(hit.value)
            for index, column in enumerate(pair):
                document = edits.with_map(document, ClusterMap(column), index)
            self.session.workspace.adopt(document.having(reference=pair[0], active=0), "Map a Pair")
