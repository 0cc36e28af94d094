"""What the docks' views share: they compute in the background, only while shown, and only when their inputs change."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QMenu, QToolButton, QVBoxLayout, QWidget

from geomatch.errors import Cancelled, GeomatchError
from geomatch.gui.appearance import icon
from geomatch.gui.docks.chart_view import ChartView
from geomatch.gui.jobs import Latest, Work
from geomatch.gui.prompts import message_of
from geomatch.gui.session import Session
from geomatch.gui.widgets import button, label, row, tip, tool
from geomatch.render.charts.drawing import Chart, Hit

_STEPS = {
    "indicators": "Choose Indicators…",
    "join": "Add Clusterings from a Table…",
    "cluster": "Make Clusters…",
    "judge_on": "Choose Variables…",
    "sweep": "Sweep over k…",
}
GET_INDICATORS = ("indicators", "join", "cluster")


class Lacking(GeomatchError):
    """A view has nothing to show yet. `steps` are the actions that would help."""

    def __init__(self, text: str, steps: Sequence[str]) -> None:
        super().__init__(text)
        self.steps = steps


class View(QWidget):
    """A subclass gives `plan`, which reads its controls, and `present`."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.latest = Latest(session.jobs, self)
        self._inputs: object = None
        self._in_front = False
        self.controls, self.body, self._empty = row(), QWidget(), QWidget()
        self.content, outer, empty = QVBoxLayout(self.body), QVBoxLayout(self), QVBoxLayout(self._empty)
        self.content.setContentsMargins(0, 0, 0, 0)
        self.content.setSpacing(4)
        outer.setContentsMargins(8, 6, 8, 6)
        outer.addLayout(self.controls)
        outer.addWidget(self.body, 1)
        outer.addWidget(self._empty, 1)
        self.message = label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.steps = {name: button(text, "", partial(session.trigger, name)) for name, text in _STEPS.items()}
        self.steps["retry"] = button("Try Again", "", self.retry)
        empty.addStretch(1)
        for widget in (self.message, *self.steps.values()):
            empty.addWidget(widget)
        empty.addStretch(2)
        self._empty.hide()
        session.changed.connect(self.refresh)

    def plan(self) -> tuple[object, Work]:
        """What the result depends on, and the work that makes it."""
        raise NotImplementedError

    def present(self, result: Any) -> None:
        raise NotImplementedError

    def set_in_front(self, in_front: bool, is_open: bool) -> None:
        self._in_front = in_front
        if not is_open and self.latest.drop():
            self._inputs = None
        self.refresh()

    def retry(self) -> None:
        self._inputs = None
        self.refresh()

    def refresh(self) -> None:
        if not self._in_front:
            return
        try:
            inputs, work = self.plan()
        except GeomatchError as error:
            self.latest.drop()
            self._inputs = None
            self._fail(error)
            return
        if inputs != self._inputs:
            self._inputs = inputs
            self.latest.run(work, self._succeed, self._fail)

    def refine(self, work: Work) -> None:
        """Replace an estimate when the exact result is ready. After Cancel, the estimate stays."""
        self.latest.run(work, self._succeed, lambda error: None if isinstance(error, Cancelled) else self._fail(error))

    def _succeed(self, result: Any) -> None:
        self._empty.hide()
        self.body.show()
        self.present(result)

    def _fail(self, error: BaseException) -> None:
        self.body.hide()
        self._empty.show()
        self.message.setText(message_of(error) or "This view could not be made.")
        steps = error.steps if isinstance(error, Lacking) else ("retry",) if isinstance(error, Cancelled) else ()
        for name, widget in self.steps.items():
            widget.setVisible(name in steps)
        if message_of(error) is None:
            raise error

    def need_indicators(self, count: int) -> None:
        have = self.session.document.state.indicators
        if len(have) < count:
            fact = (
                f"{have[0]} is the only cluster indicator. Comparing takes two."
                if have
                else "This layer has no cluster indicator yet."
            )
            raise Lacking(fact, GET_INDICATORS)

    def need_variables(self) -> tuple[list[str], str]:
        variables, standardize = self.session.variables()
        if not variables:
            raise Lacking("Choose the variables that describe the clusters.", ["judge_on"])
        return variables, standardize

    def more(self, entries: Sequence[tuple[str, Callable[[], object]]]) -> QToolButton:
        """The view's own menu, as `self.menu`."""
        widget, self.menu = tool(icon("more", self.session.ink), "Copy, save and more"), QMenu(self)
        for text, action in entries:
            self.menu.addAction(text).triggered.connect(lambda _=False, action=action: action())
        widget.setMenu(self.menu)
        widget.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return widget


class SingleChart(View):
    """A view of one chart, with its title above and its note below."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.title, self.chart, self.note = (
            label(role="title", wrap=True),
            ChartView(session),
            label(role="muted", wrap=True),
        )
        self.content.addWidget(self.title)
        self.content.addWidget(self.chart, 1)
        self.content.addWidget(self.note)
        self.chart.picked.connect(self.picked)

    def picked(self, hit: Hit) -> None:
        pass

    def present(self, result: Chart) -> None:
        self.title.setText(result.title)
        self.note.setText(result.note)
        self.chart.present(result)

    def figure_entries(self) -> list[tuple[str, Callable[[], object]]]:
        return figure_entries(self, lambda: [self.chart.chart] if self.chart.chart else [])


def fit_box(*charts: ChartView) -> QCheckBox:
    box = QCheckBox("Fit")
    box.setToolTip(tip("Shrink the table to the dock, without the numbers if need be"))
    for chart in charts:
        box.toggled.connect(chart.set_fit)
    return box


def figure_entries(view: View, charts: Callable[[], list[Chart]]) -> list[tuple[str, Callable[[], object]]]:
    def send(action: str) -> None:
        if view.body.isVisible() and charts():
            view.session.trigger(action, charts())

    return [("Copy as Picture", partial(send, "copy_chart")), ("Save as Figure…", partial(send, "save_chart"))]


def table_entries(view: View, name: str, columns: Callable[[], object]) -> list[tuple[str, Callable[[], object]]]:
    def send(action: str) -> None:
        if view.body.isVisible() and columns():
            view.session.trigger(action, name, columns())

    return [("Copy Numbers", partial(send, "copy_table")), ("Save as CSV…", partial(send, "save_table"))]
