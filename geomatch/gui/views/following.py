"""What views follow: the active map's indicator, the mapped pair, and the selection."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, QTimer

from geomatch.analysis import scoring
from geomatch.analysis.beside import Beside
from geomatch.analysis.validation import basis
from geomatch.core.errors import GeomatchError, for_window
from geomatch.core.records import ColumnId
from geomatch.document.packed import Rows
from geomatch.document.recipe import Recipe
from geomatch.gui.actions import clustering
from geomatch.gui.appearance import icon
from geomatch.gui.chart_view import ChartView
from geomatch.gui.jobs import Value
from geomatch.gui.views.base import Lacking, View
from geomatch.gui.widgets import Choice, label, tool
from geomatch.render.charts.drawing import Hit


class Subject:
    """The indicator follows the active map, and can be changed here. A line says what it is judged on."""

    def __init__(self, view: View[Value]) -> None:
        self._session = view.session
        self._need_indicators = view.need_indicators
        self._followed: ColumnId | None = None
        self.choice: Choice[ColumnId] = Choice(hint="The clustering", characters=7)
        self.variables = view.button_for(clustering.judge_on, "Judge On…")
        self.basis = label(role="muted", wrap=True)
        self.choice.activated.connect(view.refresh)
        view.controls.addWidget(self.choice, 1)
        view.controls.addWidget(self.variables)
        view.content.insertWidget(0, self.basis)

    def indicator(self, others: Sequence[ColumnId] = ()) -> ColumnId:
        """The one to show, of the indicators and any `others`. Call it first in `plan`."""
        session = self._session
        document = self._session.document
        current = session.current()
        self.choice.offer(session.named([*document.state.indicators, *others]), current)
        if current != self._followed:
            self.choice.value = self._followed = current
        self._need_indicators(1)
        self.variables.setText("Common Variables…" if document.state.common else "Judge On…")
        beside = self.beside()
        words = basis(document, self.choice.chosen)
        if beside.lender and (lent := self.lent_recipe()):
            words = f"the variables of {document.label(beside.lender)}: {lent.describe(document.label)}"
        self.basis.setText(f"On {words:.400}.")
        return self.choice.chosen

    def beside(self) -> Beside:
        """Where a geography gets its variables: from the active map's clustering, or else from the next."""
        session = self._session
        return Beside(session.document, [*filter(None, [session.current()]), *session.mapped()])

    def lent_recipe(self) -> Recipe | None:
        """That of the clustering beside it, if the indicator is a geography that has none."""
        beside = self.beside()
        return beside.document.recipe(self.choice.chosen) if self.choice.chosen in beside.borrowers else None

    def recipe(self) -> Recipe:
        """What the indicator is judged on: its own variables, the common ones, or lent ones."""
        try:
            return scoring.needed_recipe(self.beside().document, self.choice.chosen)
        except GeomatchError as error:
            raise Lacking(for_window(error), [clustering.judge_on]) from error


class Pair:
    """An origin and a target, which follow the first two maps. A choice made here stands until a pair is picked."""

    def __init__(self, view: View[Value], origin_hint: str, target_hint: str) -> None:
        self._session = view.session
        self._need_indicators = view.need_indicators
        self._refresh = view.refresh
        self._chosen_at: int | None = None
        self.origin: Choice[ColumnId] = Choice(hint=origin_hint, characters=5)
        self.target: Choice[ColumnId] = Choice(hint=target_hint, characters=5)
        view.controls.addWidget(self.origin, 1)
        view.controls.addWidget(tool(icon("swap", view.session.ink), "Swap the two", self._swap))
        view.controls.addWidget(self.target, 1)
        self.origin.activated.connect(self._choose)
        self.target.activated.connect(self._choose)

    def _choose(self) -> None:
        self._chosen_at = self._session.pairs_picked
        self._refresh()

    def _swap(self) -> None:
        self.origin.value, self.target.value = self.target.value, self.origin.value
        self._choose()

    def columns(self) -> tuple[ColumnId, ColumnId]:
        """The two to show. Call it in `plan`."""
        document = self._session.document
        mapped = self._session.pair()
        if len(mapped) < 2:
            self._need_indicators(2)
        flags = [column for column in document.variables if document.role(column) in ("disagreement", "selection")]
        offered = self._session.named([*document.state.indicators, *document.state.geographies, *flags])
        is_offered = self.origin.value in offered and self.target.value in offered
        if not is_offered or self._chosen_at != self._session.pairs_picked:
            self._chosen_at = None
        for choice, column in zip((self.origin, self.target), mapped, strict=True):
            choice.offer(offered, column)
            if self._chosen_at is None:
                choice.value = column
        return self.origin.chosen, self.target.chosen


class SelectedFirst(QObject):
    """While one of a view's charts scrolls, `rows` are the selected ones, whose clusters it is to list first."""

    def __init__(self, view: View[Value], *charts: ChartView) -> None:
        super().__init__(view)
        self.rows: Rows | None = None
        self._session = view.session
        self._charts = charts
        self._refresh = view.refresh
        self._settled = QTimer(self, singleShot=True, interval=200)
        self._settled.timeout.connect(self._reorder)
        view.session.selected.connect(self._await_rest)
        view.session.reordered.connect(self._reorder)
        for chart in charts:
            chart.picked.connect(self._stay)

    def _await_rest(self) -> None:
        if any(chart.isVisible() for chart in self._charts):
            self._settled.start()

    def _stay(self, hit: Hit) -> None:
        """A chart stays as it is while the user picks in it."""
        if hit.rows:
            self._settled.stop()

    def _reorder(self) -> None:
        selection = self._session.selection
        wanted = self._session.selected_first and selection.count and any(chart.scrolls for chart in self._charts)
        if (rows := Rows.of(selection.mask) if wanted else None) != self.rows:
            self.rows = rows
            for chart in self._charts:
                chart.horizontalScrollBar().setValue(0)
                chart.verticalScrollBar().setValue(0)
            self._refresh()
