"""Where the views are. One pane beside the maps shows one at a time; any view can be given a pane of its own."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QDockWidget, QStackedWidget, QTabBar, QVBoxLayout, QWidget

from geomatch.document.history import Entry
from geomatch.gui import settings
from geomatch.gui.action import Action, Need, Section
from geomatch.gui.appearance import icon
from geomatch.gui.jobs import discard
from geomatch.gui.needs import LAYER
from geomatch.gui.views.base import Question, View
from geomatch.gui.widgets import label, row, tip, tool
from geomatch.gui.window import Window
from geomatch.gui.workspace import Workspace
from geomatch.render.ink import Ink

AnyView = View[Any]
Kind = type[AnyView]
_RIGHT = Qt.DockWidgetArea.RightDockWidgetArea
_BOTTOM = Qt.DockWidgetArea.BottomDockWidgetArea
_SIDE_WIDTH = 420


class Pane(QDockWidget):
    """A dock with one view in front, and tabs for the others that answer the same question."""

    chosen = Signal(object)

    def __init__(self, window: Window, name: str, kind: Kind) -> None:
        super().__init__(window)
        self.setObjectName(name)
        self.kind = kind
        self._tabbed: Sequence[Kind] = ()
        self.stack = QStackedWidget()
        self.heading = label(role="title")
        self.tabs = QTabBar(expanding=False, drawBase=False, usesScrollButtons=False)
        self.tabs.setAccessibleName("Views")
        self.tabs.setElideMode(Qt.TextElideMode.ElideNone)
        self.tabs.currentChanged.connect(lambda i: self.chosen.emit(self._tabbed[i]))
        self.enlarger = tool(icon("enlarge", window.ink), "Enlarge this view, or bring the maps back (Shift+F)")
        self.keeper = tool(icon("pin", window.ink), "Keep this view open beside the others")
        self.floater = tool(icon("float", window.ink), "Move this view to a window of its own, or back")
        self.closer = tool(icon("close", window.ink), "Close this view", self.close)
        self.enlarger.setCheckable(True)
        self.keeper.setCheckable(True)
        header = QWidget()
        header.setObjectName("header")
        top = row(self.heading, None, self.enlarger, self.keeper, self.floater, self.closer, margins=(8, 3, 3, 2))
        top.setSpacing(0)
        lines = QVBoxLayout(header)
        lines.setContentsMargins(0, 0, 0, 0)
        lines.setSpacing(0)
        lines.addLayout(top)
        lines.addWidget(self.tabs)
        self.setTitleBarWidget(header)
        self.setWidget(self.stack)
        self.topLevelChanged.connect(lambda: self.style().polish(self))
        self.hide()

    def tint(self, ink: Ink) -> None:
        """Draw the buttons in this ink."""
        buttons = {"enlarge": self.enlarger, "pin": self.keeper, "float": self.floater, "close": self.closer}
        for name, button in buttons.items():
            button.setIcon(icon(name, ink))

    def name_views(self, heading: str, tabbed: Sequence[Kind]) -> None:
        """Show the heading, and a tab for each of these views if there are several."""
        self.heading.setText(heading)
        self.setWindowTitle(self.kind.listing.title)
        with QSignalBlocker(self.tabs):
            if tabbed != self._tabbed:
                self._tabbed = tabbed
                while self.tabs.count():
                    self.tabs.removeTab(0)
                for kind in tabbed:
                    self.tabs.setTabToolTip(self.tabs.addTab(kind.listing.title), tip(kind.listing.tip))
            self.tabs.setCurrentIndex(tabbed.index(self.kind))
        self.tabs.setVisible(len(tabbed) > 1)


class Panes(QObject):
    """Views are built when they first come to the front, and anew for each layer and theme."""

    def __init__(self, window: Window, kinds: Sequence[Kind]) -> None:
        super().__init__(window)
        self._window = window
        self.kinds = kinds
        self.views: dict[Kind, AnyView] = {}
        self._own: dict[Kind, Pane] = {}
        self._last: dict[Question, Kind] = {}
        self._before_enlarging: QByteArray | None = None
        self._arranged = False
        self._workspace: Workspace | None = None
        self.side = self._new_pane("side", kinds[0])
        window.addDockWidget(_RIGHT, self.side)

    def _new_pane(self, name: str, kind: Kind) -> Pane:
        pane = Pane(self._window, name, kind)
        pane.chosen.connect(self.reveal)
        pane.enlarger.clicked.connect(lambda: self.toggle_enlarged(pane))
        pane.keeper.clicked.connect(lambda: self.toggle_kept(pane))
        pane.floater.clicked.connect(lambda: self.toggle_floating(pane))
        pane.visibilityChanged.connect(self._follow)
        return pane

    def _panes(self) -> list[Pane]:
        return [self.side, *self._own.values()]

    def pane_of(self, kind: Kind) -> Pane:
        """The pane that shows this view, when it is shown."""
        return self._own.get(kind, self.side)

    def in_front(self, kind: Kind) -> bool:
        """Whether the user can see this view. One behind another dock's tab is shown, but out of the window."""
        pane = self.pane_of(kind)
        return pane.kind is kind and not pane.isHidden() and (pane.isFloating() or pane.geometry().right() >= 0)

    def reveal(self, kind: Kind) -> AnyView:
        """Bring a view to the front, and return it."""
        if kind.listing.below and kind not in self._own:
            self._separate(kind, _BOTTOM)
        pane = self.pane_of(kind)
        if pane.isHidden():
            self._shrink()
        pane.kind = self._last[kind.listing.question] = kind
        pane.show()
        pane.raise_()
        view = self._view(kind)
        self._follow()
        return view

    def toggle(self, kind: Kind) -> None:
        """Close a view that is in front, and bring any other to the front."""
        if self.in_front(kind):
            self.pane_of(kind).close()
        else:
            self.reveal(kind)

    def _view(self, kind: Kind) -> AnyView:
        if kind not in self.views:
            self.views[kind] = kind(self._window)
        view = self.views[kind]
        stack = self.pane_of(kind).stack
        if stack.currentWidget() is not view:
            # Only the view in front is in the stack, or the widest of them all would set the pane's width.
            if (before := stack.currentWidget()) is not None:
                if before.isAncestorOf(self._window.focusWidget() or stack):
                    stack.setFocus()  # or the keyboard would pass to the pane's first button
                stack.removeWidget(before)
            stack.addWidget(view)
            view.show()
        return view

    def _sharing(self, question: Question) -> list[Kind]:
        return [k for k in self.kinds if k.listing.question is question and k not in self._own and not k.listing.below]

    def _follow(self) -> None:
        if not self._arranged or not self._window.is_open:
            return
        if any(pane.enlarger.isChecked() and pane.isHidden() for pane in self._panes()):
            closed = next(pane for pane in self._panes() if pane.enlarger.isChecked())
            self._shrink()
            closed.hide()
        for pane in self._panes():
            listing = pane.kind.listing
            shared = pane is self.side
            if shared and pane.kind not in self._own:
                pane.name_views(listing.question.words, self._sharing(listing.question))
            else:
                pane.name_views(listing.title, [pane.kind])
            pane.keeper.setChecked(not shared)
            pane.keeper.setVisible(not listing.below)
        for kind in self.kinds:
            if self.in_front(kind):
                self._view(kind)
        for kind, view in self.views.items():
            view.set_in_front(self.in_front(kind), not self.pane_of(kind).isHidden())
        self._window.acted.emit()

    def _separate(self, kind: Kind, area: Qt.DockWidgetArea) -> Pane:
        window = self._window
        self._shrink()
        self._own[kind] = pane = self._new_pane(kind.__name__, kind)
        if self.side.kind is kind:
            others = self._sharing(kind.listing.question) or [k for q in Question for k in self._sharing(q)]
            if others:
                self.side.kind = others[0]
            else:
                self.side.hide()
        window.addDockWidget(area, pane)
        pane.show()
        height = window.height() * 2 // 7 if area == _BOTTOM else window.height() // 2
        window.resizeDocks([pane], [height], Qt.Orientation.Vertical)
        return pane

    def _rejoin(self, kind: Kind) -> None:
        self._shrink()
        pane = self._own.pop(kind)
        if view := self.views.get(kind):
            view.setParent(self.side)
        pane.visibilityChanged.disconnect(self._follow)
        self._window.removeDockWidget(pane)
        pane.setObjectName("")
        pane.deleteLater()

    def toggle_kept(self, pane: Pane) -> None:
        """Give the view in front a pane of its own, or put it back among the others."""
        kind = pane.kind
        if pane is self.side:
            self._separate(kind, _RIGHT)
        else:
            self._rejoin(kind)
        self.reveal(kind)

    def toggle_floating(self, pane: Pane) -> None:
        """Move the view in front to a window of its own, or back to where it came from."""
        kind = pane.kind
        self._shrink()
        if not pane.isFloating():
            pane = self._separate(kind, _RIGHT) if pane is self.side else pane
            pane.setFloating(True)
            pane.resize(640, 520)
            pane.move(self._window.geometry().center() - pane.rect().center())
        elif pane is self.side or kind.listing.below:
            pane.setFloating(False)
        else:
            self._rejoin(kind)
        self.reveal(kind)

    def toggle_enlarged(self, pane: Pane) -> None:
        """Let one pane fill the window, or its screen if it floats; or bring the others back."""
        if pane.isFloating():
            pane.setWindowState(pane.windowState() ^ Qt.WindowState.WindowMaximized)
            pane.enlarger.setChecked(False)
        elif self._before_enlarging is not None:
            self._shrink()
        else:
            self._before_enlarging = self._window.saveState()
            pane.enlarger.setChecked(True)
            self._window.centre.hide()
            for other in self._panes():
                if other is not pane and not other.isFloating():
                    other.hide()

    def _shrink(self) -> None:
        state = self._before_enlarging
        self._before_enlarging = None
        if state is not None:
            for pane in self._panes():
                pane.enlarger.setChecked(False)
            self._window.centre.show()
            self._window.restoreState(state)

    def _current(self) -> Pane | None:
        """The pane under the pointer, else that with the keyboard, else the first in sight."""
        shown = [pane for pane in self._panes() if self.in_front(pane.kind)]
        focus = self._window.focusWidget()
        shown.sort(key=lambda pane: (not pane.underMouse(), not (focus and pane.isAncestorOf(focus))))
        return next(iter(shown), None)

    def _remember(self) -> None:
        """Keep the arrangement for the next layer and the next start."""
        if self._arranged:
            self._shrink()
            settings.put("panes/own", [kind.__name__ for kind in self._own])
            settings.put("panes/places", bytes(self._window.saveState().data()).hex())
            if path := self._saved_file():
                settings.put_last_view(path, self.side.kind.__name__)

    def _saved_file(self) -> Path | None:
        """The file that keeps the work which the views show. Only a GeoPackage does."""
        if self._workspace is None:
            return None
        layer = self._workspace.document.layer
        return layer.path if layer.in_geopackage else None

    def _opening_view(self) -> Kind:
        """The one that this file was left with, or else the first, as the work starts there."""
        path = self._saved_file()
        name = settings.last_view(path) if path else None
        return next((kind for kind in self.kinds if kind.__name__ == name), self.kinds[0])

    def close_all(self) -> None:
        """Remember the arrangement, and take the panes off the screen, as the floating ones would stay."""
        self._remember()
        self._arranged = False
        for pane in self._panes():
            pane.hide()

    def show_result(self, entries: Sequence[Entry]) -> None:
        """Bring the view of the last of these steps to the front, if it has one."""
        for kind in self.kinds:
            if kind.follows(entries[-1].step):
                self.reveal(kind)

    def _refresh_views(self) -> None:
        for view in self.views.values():
            view.refresh()

    def follow_layer(self) -> None:
        """Start again for another layer or none."""
        self.close_all()
        self._discard_views()
        self._workspace = self._window.session.workspace if self._window.is_open else None
        if not self._window.is_open:
            return
        self._window.session.applied.connect(self.show_result)
        self._window.session.repicked.connect(self._refresh_views)
        for kind in self.kinds:
            if kind.__name__ in settings.get("panes/own", list[str]()) and kind not in self._own:
                self._separate(kind, _RIGHT)
        if not self._window.restoreState(QByteArray.fromHex(settings.get("panes/places", "").encode())):
            self.reset()
        self._arranged = True
        self.reveal(self._opening_view())
        if not self._window.session.document.has_geometry:
            for kind in self.kinds:
                if kind.listing.below:
                    self.reveal(kind)

    def follow_theme(self) -> None:
        """Build the views again in the window's ink."""
        self._discard_views()
        for pane in self._panes():
            pane.tint(self._window.ink)
        self._follow()

    def _discard_views(self) -> None:
        views = self.views
        self.views = {}
        for view in views.values():
            discard(view, self._window.jobs)

    def reset(self) -> None:
        """Go back to one pane beside the maps."""
        self._shrink()
        for kind in list(self._own):
            self._rejoin(kind)
        self.side.setFloating(False)
        self._window.addDockWidget(_RIGHT, self.side)
        self.reveal(self.kinds[0])
        width = max(self._window.width() * 2 // 7, _SIDE_WIDTH)
        self._window.resizeDocks([self.side], [width], Qt.Orientation.Horizontal)

    def _ask(self, question: Question, _: Window) -> None:
        kinds = self._sharing(question) or [kind for kind in self.kinds if kind.listing.question is question]
        self.toggle(self._last[question] if self._last.get(question) in kinds else kinds[0])

    def _asked(self, question: Question, _: Window) -> bool:
        return self.in_front(self.side.kind) and self.side.kind.listing.question is question

    def question_actions(self) -> list[Action]:
        """One for each question that has a view: it shows the view of that question that was last in front."""
        questions = dict.fromkeys(kind.listing.question for kind in self.kinds if not kind.listing.below)
        return [
            Action(
                f"ask_{question.name.lower()}",
                partial(self._ask, question),
                question.section,
                question.title,
                question.words,
                LAYER,
                icon=question.icon,
                checked=partial(self._asked, question),
            )
            for question in questions
        ]

    def view_action(self, kind: Kind) -> Action:
        """The menu entry of one view."""
        listing = kind.listing
        return Action(
            f"dock_{kind.__module__.rpartition('.')[2]}",
            lambda _: self.toggle(kind),
            listing.question.section,
            listing.title,
            listing.tip,
            LAYER,
            listing.shortcut,
            listing.icon,
            lambda _: self.in_front(kind),
        )

    def arranging_actions(self) -> list[Action]:
        """What the panes' buttons do, for the keyboard, and the way back to the default."""
        shown = Need(lambda _: self._current(), "No view is open.", LAYER)
        section = Section.ARRANGE_VIEWS

        def current() -> Pane:
            return self._current() or self.side

        return [
            Action(
                "enlarge_view",
                lambda _: self.toggle_enlarged(current()),
                section,
                "Enlarge View",
                "Let the view fill the window, or bring the maps back",
                shown,
                "Shift+F",
            ),
            Action(
                "keep_view",
                lambda _: self.toggle_kept(current()),
                section,
                "Keep View Open",
                "Give the view a dock of its own, so that several are in sight",
                shown,
            ),
            Action(
                "float_view",
                lambda _: self.toggle_floating(current()),
                section,
                "Move View to Its Own Window",
                "Float the view, to take it to another screen",
                shown,
            ),
            Action(
                "reset_views",
                lambda _: self.reset(),
                section,
                "Reset Arrangement",
                "Go back to the default layout, with one view beside the maps",
                LAYER,
            ),
        ]
