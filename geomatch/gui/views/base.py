"""What the docks' views share: they compute in the background, only while shown, and only when their inputs change."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import partial
from typing import ClassVar, Generic, Self

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QMenu, QPushButton, QToolButton, QVBoxLayout, QWidget

from geomatch.core.errors import Cancelled, GeomatchError
from geomatch.document.history import StepRecord
from geomatch.gui.action import Action, Section
from geomatch.gui.actions import clustering, opening, publishing
from geomatch.gui.appearance import icon
from geomatch.gui.chart_view import ChartView
from geomatch.gui.jobs import Latest, Value, Work
from geomatch.gui.prompts import message_of
from geomatch.gui.widgets import button, label, row, tip, tool
from geomatch.gui.window import Window
from geomatch.render.charts.drawing import Chart, Hit

GET_INDICATORS = (clustering.indicators, opening.join, clustering.cluster)
MenuEntry = Action | tuple[str, Callable[[], object]]
Numbers = Mapping[str, Sequence[object]]


class Question(Enum):
    """What the user wants to know: its button's title, the question in words, its icon and its place in the menus."""

    AGREE = "Agreement", "How far do they agree?", "agreement", Section.AGREEING
    DIFFER = "Differences", "Where do they differ?", "crosstab", Section.DIFFERING
    DESCRIBE = "Describe", "What are the clusters?", "profiles", Section.DESCRIBING
    TRUST = "Trust", "Can I trust them?", "validity", Section.TRUSTING
    RECORD = "History", "What has been done?", "history", Section.RECORDING

    def __init__(self, title: str, words: str, icon: str, section: Section) -> None:
        self.title, self.words, self.icon, self.section = title, words, icon, section


@dataclass(frozen=True)
class Listing:
    """How a view is offered. `rank` orders the tabs of a question, and one that is `below` lies under the maps.

    It comes to the front when the user has run a step of a kind that it `follows`.
    """

    title: str
    tip: str
    question: Question
    rank: int = 9
    shortcut: str = ""
    icon: str = ""
    below: bool = False
    follows: tuple[type[StepRecord], ...] = ()


class Lacking(GeomatchError):
    """A view has nothing to show yet. `remedies` are the actions that would help."""

    def __init__(self, text: str, remedies: Sequence[Action]) -> None:
        super().__init__(text)
        self.remedies = remedies


@dataclass(frozen=True)
class Plan(Generic[Value]):
    """The `work` that makes a view's result on a thread. It is done again when what it `depends_on` is no longer equal.

    Build that from `document.inputs(columns)`, or `document.colour_inputs()`, and the view's own controls.
    """

    depends_on: object
    work: Work[Value]


class View(QWidget, Generic[Value]):
    """A subclass declares its `listing`, and gives `plan`, which reads its controls, and `present`."""

    listing: ClassVar[Listing]

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.setAccessibleName(self.listing.title)
        self.main, self.session = window, window.session
        session = window.session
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
        self._remedies = QVBoxLayout()
        empty.addStretch(1)
        empty.addWidget(self.message)
        empty.addLayout(row(None, self._remedies, None))
        empty.addStretch(2)
        self._empty.hide()
        self._patience = QTimer(self, singleShot=True, interval=400)
        self._patience.timeout.connect(lambda: self._say("Working on it…"))
        session.changed.connect(self.refresh)

    @classmethod
    def reveal(cls, window: Window) -> Self:
        """Bring this view to the front, and return it."""
        window.view_asked.emit(cls)
        return next(view for view in window.findChildren(cls) if not view.isHidden())

    def button_for(self, action: Action, text: str = "") -> QPushButton:
        """A button that runs an action."""
        return button(text or action.title, action.tip, partial(action.run, self.main))

    def plan(self) -> Plan[Value]:
        """Read the document and the controls. Raise `Lacking` if there is nothing to show."""
        raise NotImplementedError

    def present(self, result: Value) -> None:
        """Show what the work made."""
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
            plan = self.plan()
        except GeomatchError as error:
            self.latest.drop()
            self._inputs = None
            self._fail(error)
            return
        if plan.depends_on != self._inputs:
            self._inputs = plan.depends_on
            self.latest.run(self.session.after_maps(plan.work), self._succeed, self._fail)
            self._patience.start()

    def refine(self, work: Work[Value]) -> None:
        """Replace an estimate when the exact result is ready. After Cancel, the estimate stays."""
        self.latest.run(work, self._succeed, lambda error: None if isinstance(error, Cancelled) else self._fail(error))

    def _succeed(self, result: Value) -> None:
        self._patience.stop()
        self._empty.hide()
        self.body.show()
        self.present(result)

    def _say(self, text: str) -> None:
        """In place of the result, which would be stale by now."""
        self._patience.stop()
        self.body.hide()
        self._empty.show()
        self.message.setText(text)
        while (item := self._remedies.takeAt(0)) and (old := item.widget()):
            old.hide()
            old.deleteLater()

    def _fail(self, error: BaseException) -> None:
        self._say(message_of(error) or "This view could not be made.")
        if isinstance(error, Lacking):
            for remedy in error.remedies:
                self._remedies.addWidget(self.button_for(remedy))
        elif isinstance(error, Cancelled):
            self._remedies.addWidget(button("Try Again", "", self.retry))
        if message_of(error) is None:
            raise error

    def need_indicators(self, count: int) -> None:
        have = self.session.document.state.indicators
        if len(have) < count:
            fact = (
                f"{self.session.document.name(have[0])} is the only cluster indicator. Comparing takes two."
                if have
                else "This layer has no cluster indicator yet."
            )
            raise Lacking(fact, GET_INDICATORS)

    def more(self, entries: Sequence[MenuEntry]) -> QToolButton:
        """The view's own menu, as `self.menu`."""
        widget, self.menu = tool(icon("more", self.session.ink), "Copy, save and more"), QMenu(self)
        for entry in entries:
            if isinstance(entry, Action):
                self.menu.addAction(entry.title, partial(entry.run, self.main))
            else:
                self.menu.addAction(entry[0], partial(self.main.attempt, entry[1]))
        widget.setMenu(self.menu)
        widget.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return widget


class SingleChart(View[Value]):
    """A view of one chart, with its title above and its note below."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.title, self.chart, self.note = (
            label(role="title", wrap=True),
            ChartView(window.session),
            label(role="muted", wrap=True),
        )
        self.content.addWidget(self.title)
        self.content.addWidget(self.chart, 1)
        self.content.addWidget(self.note)
        self.chart.picked.connect(self.picked)

    def picked(self, hit: Hit) -> None:
        """Hear of a click on the chart."""

    def present(self, result: Value) -> None:
        """A view whose work makes more than a chart overrides this, and calls `show_chart`."""
        assert isinstance(result, Chart)
        self.show_chart(result)

    def show_chart(self, result: Chart) -> None:
        """Show the chart, its title and its note."""
        self.title.setText(result.title)
        self.title.setVisible(bool(result.title))
        self.note.setText(result.note)
        self.chart.present(result)

    def chart_entries(self) -> list[MenuEntry]:
        """Entries for `more` that copy and save the chart and its numbers."""
        return [
            *table_entries(
                self, self.listing.title.lower(), lambda: self.chart.chart.table() if self.chart.chart else None
            ),
            *figure_entries(self, lambda: [self.chart.chart] if self.chart.chart else []),
        ]


def fit_box(*charts: ChartView) -> QCheckBox:
    """A tick box that shrinks these charts to the room that they have."""
    box = QCheckBox("Fit")
    box.setToolTip(tip("Shrink the table to the dock, without the numbers if need be"))
    for chart in charts:
        box.toggled.connect(chart.set_fit)
    return box


def figure_entries(view: View[Value], charts: Callable[[], list[Chart]]) -> list[MenuEntry]:
    """Entries for `View.more` that copy and save the charts on show."""

    def send(to: Callable[[Window, Sequence[Chart]], None]) -> None:
        if view.body.isVisible() and charts():
            to(view.main, charts())

    return [
        ("Copy as Picture", partial(send, publishing.copy_charts)),
        ("Save as Figure…", partial(send, publishing.save_charts)),
    ]


def table_entries(view: View[Value], name: str, numbers: Callable[[], Numbers | None]) -> list[MenuEntry]:
    """Entries for `View.more` that copy and save the numbers on show. `name` goes into the file's name."""

    def send(to: Callable[[Window, str, Numbers], None]) -> None:
        if view.body.isVisible() and (columns := numbers()):
            to(view.main, name, columns)

    return [
        ("Copy Numbers", partial(send, publishing.copy_table)),
        ("Save as CSV…", partial(send, publishing.save_table)),
    ]
