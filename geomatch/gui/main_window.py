"""The whole window: menus, toolbar, maps and views."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QVBoxLayout, QWidget

from geomatch.core.errors import counted
from geomatch.document.history import Entry
from geomatch.gui import appearance, finding
from geomatch.gui.action import Action, Section
from geomatch.gui.actions import clustering, navigating, opening, saving
from geomatch.gui.banner import SubsetBanner
from geomatch.gui.finished import FinishedStrip
from geomatch.gui.jobs import discard
from geomatch.gui.maps.grid import MapGrid
from geomatch.gui.menus import Menus
from geomatch.gui.panes import Kind, Panes
from geomatch.gui.questions import ask_about_column
from geomatch.gui.search import SearchDialog
from geomatch.gui.session import Finished
from geomatch.gui.verbs import verb_actions
from geomatch.gui.welcome import Welcome
from geomatch.gui.widgets import button, label
from geomatch.gui.window import Window
from geomatch.steps.subset import Restrict
from geomatch.steps.sweep import Sweep


class MainWindow(Window):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowIcon(appearance.icon("geomatch", self.ink))
        self.setCorner(Qt.Corner.BottomRightCorner, Qt.DockWidgetArea.RightDockWidgetArea)
        self.setAnimated(False)
        self._closing = self._has_selection = False
        self._stack = QVBoxLayout(self.centre)
        self._content = QWidget()
        self._stack.setContentsMargins(0, 0, 0, 0)
        self._stack.setSpacing(0)
        self.banner = SubsetBanner(self)
        self.finished = FinishedStrip(self.ink, self._show_finished)
        self.status.addPermanentWidget(self.finished)  # beyond the progress bar, which comes and goes
        self.status.addPermanentWidget(self.banner)
        self._stack.addWidget(self._content)
        self.panes = Panes(self, finding.views())
        self.view_asked.connect(self.panes.reveal)
        self.menus = self._make_menus()
        self.jobs.refused.connect(partial(ask_about_column, self))
        self.adopted.connect(self._follow_layer)
        self.restyled.connect(self._fill_centre)
        self.restyled.connect(self.panes.follow_theme)
        self.restyled.connect(lambda: self.finished.tint(self.ink))
        self._follow_layer()
        self._fit_screen()

    def _make_menus(self) -> Menus:
        panes = self.panes
        views = {kind: panes.view_action(kind) for kind in panes.kinds}
        search = Action(
            "search",
            lambda _: SearchDialog(self, searched).open(),
            Section.HELP,
            "Find an Action…",
            "Search all menus by name",
            shortcut="Ctrl+P",
            icon="search",
        )
        others = [*panes.arranging_actions(), *finding.actions(), *verb_actions()]
        # Whoever searches for a view wants to see it, even if it is in front already.
        shown = [replace(view, function=partial(self._reveal, kind)) for kind, view in views.items()]
        searched: list[Action] = [*others, *shown]  # a command leads the view of the same name, which it fills
        menus = Menus(self, [search, *views.values(), *others])
        menus.add_buttons(panes.question_actions())
        menus.toolbar.addSeparator()
        menus.add_buttons([*(views[kind] for kind in views if kind.listing.below), search], labelled=False)
        return menus

    def _reveal(self, kind: Kind, _: Window) -> None:
        self.panes.reveal(kind)

    def _fit_screen(self) -> None:
        """Set outright, since without a window manager nothing else would."""
        room = self.screen().availableGeometry()
        if room.width() <= 1600:
            self.setGeometry(room)
            self.setWindowState(Qt.WindowState.WindowMaximized)
        else:
            dx, dy = room.width() // 16, room.height() // 16
            self.setGeometry(room.adjusted(dx, dy, -dx, -dy))

    def _follow_layer(self) -> None:
        self.finished.follow(())
        if self.is_open:
            self.session.changed.connect(self._follow)
            self.session.selected.connect(self._follow_selection)
            self.session.applied.connect(self._follow_steps)
            self.session.finished.connect(self._announce)
            self.session.revised.connect(self.notice.say)
        self._fill_centre()
        self.panes.follow_layer()
        self._follow()
        if self.grid:
            self.grid.staged.connect(self._look_at_subset, Qt.ConnectionType.SingleShotConnection)

    def _look_at_subset(self) -> None:
        """A document that was saved with a subset on opens on those rows, unless it was looking elsewhere."""
        if not any(self.session.document.state.viewports):
            navigating.look_at_rows(self, self.session.document.inside)

    def _fill_centre(self) -> None:
        """It is made anew for each layer and each theme."""
        discard(self._content, self.jobs)
        self.grid = None
        if not self.is_open:
            self._content = Welcome(self)
        elif self.session.document.has_geometry:
            self._content = self.grid = MapGrid(self.session, self.map_menu)
        else:
            self._content = self._without_map()
        self._stack.addWidget(self._content, 1)

    def _without_map(self) -> QWidget:
        pane = QWidget()
        lines = QVBoxLayout(pane)
        lines.addStretch(1)
        text = label("This table has no geometry. Everything that needs no map works.", "muted")
        lines.addWidget(text, 0, Qt.AlignmentFlag.AlignCenter)
        if self.session.document.layer.path:
            points = button("Make Points…", "From two columns of coordinates", partial(opening.reopen.run, self))
            lines.addWidget(points, 0, Qt.AlignmentFlag.AlignCenter)
        lines.addStretch(1)
        return pane

    def _follow(self) -> None:
        if self.is_open:
            self.finished.follow(self.session.document.state.history)
            layer = self.session.document.layer
            where = f" ({layer.path.name})" if layer.path and layer.path.stem != layer.name else ""
            self.setWindowTitle(f"{layer.name.replace('[*]', '[*][*]')}{where}[*] – geomatch")
            encoding = f" · text: {layer.encoding}" if layer.encoding else ""
            self.status.layer.setText(f"{counted(len(layer), 'row')}{encoding}")
            self.status.layer.setVisible(self.session.document.state.subset is None)
        else:
            self.setWindowTitle("geomatch")
            self.status.layer.clear()
        self.setWindowModified(self.is_open and self.session.workspace.unsaved)
        self.banner.follow()
        self.menus.refresh()
        self._follow_selection()

    def _follow_steps(self, entries: Sequence[Entry]) -> None:
        """Show the notes of what the user has just done. A subset has its banner, and fills the maps."""
        document = self.session.document
        last = entries[-1]
        if isinstance(last.step, Restrict):
            self.notice.say("")
            if self.grid:
                navigating.look_at_rows(self, document.inside)
        elif isinstance(last.step, Sweep):
            clustering.refine_sweep(self, last)
        else:
            self.notice.say(" ".join(dict.fromkeys(note for entry in entries for note in entry.notes)))

    def _announce(self, work: Finished) -> None:
        self._follow_steps(work.entries)
        if work.maps or any(kind.follows(work.entries[-1].step) for kind in self.panes.kinds):
            self.finished.announce(work)
        else:
            self.status.showMessage(f"Finished: {work.title}", 15_000)

    def _show_finished(self, work: Finished) -> None:
        self.session.show_maps(work.maps)
        self.panes.show_result(work.entries)

    def _follow_selection(self) -> None:
        count = self.session.selection.count if self.is_open else 0
        self.status.selected.setText(f"{count:,} of {len(self.session.document):,} selected" if count else "")
        if bool(count) != self._has_selection:
            self._has_selection = bool(count)
            self.menus.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.menus.fit_toolbar(self.width())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.WindowUnblocked):
            QTimer.singleShot(0, self, self._take_keyboard)
        return super().event(event)

    def _take_keyboard(self) -> None:
        """Without a window manager, nothing else gives it back after a dialog."""
        if self.isVisible() and QApplication.activeModalWidget() is None and not self.isActiveWindow():
            self.activateWindow()

    def close_now(self) -> None:
        """Close without asking."""
        self._closing = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._closing and (
            self.saving or (self.is_open and (self.session.workspace.unsaved or self.session.unfinished()))
        ):
            event.ignore()
            saving.when_safe(self, self.close_now)
        elif self.isVisible():
            self.panes.close_all()
            self.hide()  # at once, since a job that is compiling cannot stop for a moment
            self.jobs.finish()
            self.closed.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        self.attempt(partial(opening.drop, self, paths))
