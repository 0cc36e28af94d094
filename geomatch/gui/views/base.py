"""What the docks' views share: they compute in the background, while shown, after any change to the document."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import partial
from typing import ClassVar, Generic, NamedTuple, Self

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QMenu, QPushButton, QToolButton, QVBoxLayout, QWidget

from geomatch.core.errors import Cancelled, GeomatchError
from geomatch.core.tables import Result, Table
from geomatch.document.charts import ChartSpec
from geomatch.document.figures import PanelSpec
from geomatch.document.history import StepRecord
from geomatch.gui import copying
from geomatch.gui.action import Action, Section
from geomatch.gui.actions import clustering, editing, opening, publishing
from geomatch.gui.appearance import icon
from geomatch.gui.chart_view import ChartView
from geomatch.gui.jobs import Value, Work
from geomatch.gui.prompts import message_of
from geomatch.gui.refreshing import Refresher, same
from geomatch.gui.widgets import button, label, row, tip, tool
from geomatch.gui.window import Window
from geomatch.render.charts.drawing import Chart, Drawn, Hit

GET_INDICATORS = (editing.variables, opening.join, clustering.cluster)
MenuEntry = Action | tuple[str, Callable[[], object]]
# Milliseconds before a result gives way to a message. After a change elsewhere, it is likely to come out the same.
_PATIENCE_AFTER_CONTROL = 400
_PATIENCE_AFTER_CHANGE = 1000


class Question(Enum):
    """What the user wants to know: its button's title, the question in words, its icon and its place in the menus."""

    AGREE = "Agreement", "How far do they agree?", "agreement", Section.AGREEING
    DIFFER = "Differences", "Where do they differ?", "crosstab", Section.DIFFERING
    DESCRIBE = "Describe", "What are the clusters?", "profiles", Section.DESCRIBING
    TRUST = "Trust", "Can I trust them?", "validity", Section.TRUSTING
    RECORD = "History", "What has been done?", "history", Section.RECORDING

    def __init__(self, title: str, words: str, icon: str, section: Section) -> None:
        self.title = title
        self.words = words
        self.icon = icon
        self.section = section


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


class Charted(NamedTuple):
    """A chart, and the result whose tables it shows."""

    chart: Chart
    result: Result


class View(QWidget, Generic[Value]):
    """A subclass declares its `listing`, and gives `plan`, which reads its controls, and `present`.

    Both run again after any change to the document, so `present` must disturb nothing when its result is the same.
    A control is connected to `refresh`.
    """

    listing: ClassVar[Listing]
    steps_with_a_view: ClassVar[set[type[StepRecord]]] = set()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "listing" in vars(cls):
            cls.steps_with_a_view.update(cls.listing.follows)

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.setAccessibleName(self.listing.title)
        self.main = window
        self.session = window.session
        self._refresher = Refresher(self.session.jobs, self)
        self._cancelled_estimate: object = None
        self._in_front = False
        self._has_result = False
        self.controls = row()
        self.body = QWidget()
        self.content = QVBoxLayout(self.body)
        self._empty = QWidget()
        empty = QVBoxLayout(self._empty)
        outer = QVBoxLayout(self)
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
        self._patience = QTimer(self, singleShot=True)
        self._patience.timeout.connect(lambda: self._say("Working on it…"))
        self.session.changed.connect(self._follow_document)

    @classmethod
    def follows(cls, step: StepRecord) -> bool:
        """Whether it comes to the front when the user has run this step."""
        return isinstance(step, cls.listing.follows)

    @classmethod
    def reveal(cls, window: Window) -> Self:
        """Bring this view to the front, and return it."""
        window.view_asked.emit(cls)
        return next(view for view in window.findChildren(cls) if not view.isHidden())

    def button_for(self, action: Action, text: str = "") -> QPushButton:
        """A button that runs an action."""
        return button(text or action.title, action.tip, partial(action.run, self.main))

    def plan(self) -> Work[Value]:
        """Read the document and the controls, and give the work. Raise `Lacking` if there is nothing to show."""
        raise NotImplementedError

    def present(self, result: Value) -> None:
        """Show what the work made."""
        raise NotImplementedError

    def tables(self) -> list[Table]:
        """What its menu copies and saves, with the table on show first."""
        return []

    def chart_specs(self) -> list[ChartSpec]:
        """The records of the charts on show. Without them, its figure can be saved but not kept."""
        return []

    def set_in_front(self, in_front: bool, is_open: bool) -> None:
        self._in_front = in_front
        if not is_open and self._refresher.stop():
            self._refresher.forget()
        self._follow_document()

    def refresh(self) -> None:
        """Do the work again, since a control has changed."""
        self._refresher.forget()
        self._cancelled_estimate = None
        self._update(_PATIENCE_AFTER_CONTROL)

    def _follow_document(self) -> None:
        self._update(_PATIENCE_AFTER_CHANGE if self._has_result else _PATIENCE_AFTER_CONTROL)

    def _update(self, patience: int) -> None:
        if not self._in_front:
            return
        try:
            work = self.plan()
        except GeomatchError as error:
            self._refresher.stop()
            self._refresher.forget()
            self._fail(error)
            return
        if self._refresher.is_due(self.session.document):
            self._refresher.run(self.session.after_maps(work), self._succeed, self._fail)
            if not self._patience.isActive():
                self._patience.start(patience)

    def refine(
        self, work: Work[Value], estimate: object, failed: Callable[[BaseException], None] | None = None
    ) -> None:
        """Replace an estimate when the exact result is ready. After Cancel, it stays for as long as it is the same."""

        def give_up(error: BaseException) -> None:
            if isinstance(error, Cancelled):
                self._cancelled_estimate = estimate
            if failed:
                failed(error)
            elif not isinstance(error, Cancelled):
                self._fail(error)

        if same(estimate, self._cancelled_estimate):
            give_up(Cancelled())
        else:
            self._refresher.run(work, self._succeed, give_up)

    def _succeed(self, result: Value) -> None:
        self._patience.stop()
        self._has_result = True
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
            self._remedies.addWidget(button("Try Again", "", self.refresh))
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
        widget = tool(icon("more", self.session.ink), "Copy, save and more")
        self.menu = QMenu(self)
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
        self._result: Result | None = None
        self.title = label(role="title", wrap=True)
        self.chart = ChartView(window.session)
        self.note = label(role="muted", wrap=True)
        self.content.addWidget(self.title)
        self.content.addWidget(self.chart, 1)
        self.content.addWidget(self.note)
        self.chart.picked.connect(self.picked)

    def picked(self, hit: Hit) -> None:
        """Hear of a click on the chart."""

    def present(self, result: Value) -> None:
        """A view whose work makes more than a chart overrides this, and calls `show_chart`."""
        if isinstance(result, Charted):
            self.show_chart(result.chart, result.result)
        else:
            assert isinstance(result, Chart)
            self.show_chart(result)

    def show_chart(self, chart: Chart, result: Result | None = None) -> None:
        """Show the chart, its title and its note. The menu has the tables of the `result`, or else the chart's."""
        self._result = result
        self.title.setText(chart.title)
        self.title.setVisible(bool(chart.title))
        self.note.setText(chart.note)
        self.chart.present(chart)

    def tables(self) -> list[Table]:
        source = self._result or self.chart.chart
        return source.tables() if source else []

    def chart_entries(self) -> list[MenuEntry]:
        """Entries for `more` that copy and save the chart and its numbers."""
        return [*table_entries(self), *figure_entries(self, lambda: [self.chart.chart] if self.chart.chart else [])]


def fit_box(*charts: ChartView) -> QCheckBox:
    """A tick box that shrinks these charts to the room that they have."""
    box = QCheckBox("Fit")
    box.setToolTip(tip("Shrink the table to the dock, without the numbers if need be"))
    for chart in charts:
        box.toggled.connect(chart.set_fit)
    return box


def figure_entries(view: View[Value], charts: Callable[[], list[Chart]]) -> list[MenuEntry]:
    """Entries for `View.more` that copy and save the charts on show."""

    def on_show() -> list[ChartSpec]:
        return [Drawn(chart) for chart in charts()] if view.body.isVisible() else []

    def copy() -> None:
        if drawn := on_show():
            publishing.copy_panels(view.main, list(map(PanelSpec, drawn)))

    def save() -> None:
        if drawn := on_show():
            publishing.save_panels(view.main, list(map(PanelSpec, view.chart_specs() or drawn)))

    return [("Copy as Picture", copy), ("Save as Figure…", save)]


def table_entries(view: View[Value]) -> list[MenuEntry]:
    """Entries for `View.more` that copy and save the view's `tables`."""

    def on_show() -> list[Table]:
        return view.tables() if view.body.isVisible() else []

    def copy() -> None:
        if tables := on_show():
            copying.copy_table(view.main, tables[0])

    def save() -> None:
        if tables := on_show():
            publishing.save_tables(view.main, view.listing.title.lower().replace(" ", "_"), tables)

    return [("Copy Numbers", copy), ("Save Numbers…", save)]
