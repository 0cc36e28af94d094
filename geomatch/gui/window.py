"""The main window."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QVBoxLayout, QWidget

from geomatch.errors import counted, listed
from geomatch.gui import appearance, prompts, settings
from geomatch.gui.docks.registry import DOCKS, Dock
from geomatch.gui.jobs import Jobs, Latest, discard, release_memory
from geomatch.gui.maps.grid import MapGrid
from geomatch.gui.menus import Menus
from geomatch.gui.notice import Notice
from geomatch.gui.session import Session
from geomatch.gui.status import Status
from geomatch.gui.welcome import Welcome
from geomatch.gui.widgets import label

if TYPE_CHECKING:
    from geomatch.workspace.workspace import Workspace


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.ink = appearance.ink_of(settings.get("theme", "system"))
        appearance.apply(self.ink)
        self.jobs = Jobs(self, self.complain)
        self.opening = Latest(self.jobs, self)
        self.status = Status(self.jobs)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.setWindowIcon(appearance.icon("geomatch", self.ink))
        self.setCorner(Qt.Corner.BottomRightCorner, Qt.DockWidgetArea.RightDockWidgetArea)
        self._session: Session | None = None
        self._closing = self._has_selection = False
        self.grid: MapGrid | None = None
        centre = QWidget()
        self.setCentralWidget(centre)
        self._centre = QVBoxLayout(centre)
        self._centre.setContentsMargins(0, 0, 0, 0)
        self._centre.setSpacing(0)
        self.docks = {name: Dock(self, name) for name in DOCKS}
        self.menus = Menus(self)
        self._build()
        self._fit_screen()

    def _fit_screen(self) -> None:
        """Set outright, since without a window manager nothing else would."""
        room = self.screen().availableGeometry()
        if room.width() <= 1600:
            self.setGeometry(room)
            self.setWindowState(Qt.WindowState.WindowMaximized)
        else:
            dx, dy = room.width() // 16, room.height() // 16
            self.setGeometry(room.adjusted(dx, dy, -dx, -dy))

    @property
    def is_open(self) -> bool:
        return self._session is not None

    @property
    def session(self) -> Session:
        assert self._session is not None, "no layer is open"
        return self._session

    @property
    def saving(self) -> bool:
        return any(job.writes for job in self.jobs.running)

    def complain(self, error: BaseException) -> None:
        prompts.complain(self, error)

    def adopt(self, workspace: Workspace | None) -> None:
        """Show another layer, or none."""
        if self._session is not None:
            self.jobs.drop(lambda owner: owner is not self)
            self._session.end()
            self.jobs.run(self, lambda _: release_memory(), lambda _: None).unseen = True
            for dialog in self.findChildren(QDialog, "layer dialog"):
                dialog.close()
                dialog.deleteLater()
        self._session = Session(self, workspace, self.jobs, self.ink, self.menus.trigger) if workspace else None
        if self._session is not None:
            self._session.changed.connect(self._follow)
            self._session.selected.connect(self._follow_selection)
            document = self._session.document
            self.jobs.run(self._session, lambda _: document.categorical_names(), self._offer)
        self._build()
        for name, dock in self.docks.items():
            if workspace is None or name in ("run", "sweep"):
                dock.hide()
        if workspace is not None:
            self.docks["agreement"].reveal()
            if not workspace.document.has_geometry:
                self.docks["table"].reveal()

    def _offer(self, names: list[str]) -> None:
        self.session.categorical = names
        self.session.changed.emit()

    def set_theme(self, theme: str) -> None:
        settings.put("theme", theme)
        self.ink = appearance.ink_of(theme)
        appearance.apply(self.ink)
        if self._session is not None:
            self._session.ink = self.ink
        self.menus.tint()
        self._build()

    def _build(self) -> None:
        """The centre and the docks are made anew for each layer and each theme."""
        session, layout = self._session, self._centre
        while (item := layout.takeAt(0)) and (old := item.widget()):
            discard(old, self.jobs)
        self.notice, self.grid = (
            Notice(self.ink),
            MapGrid(session) if session and session.document.has_geometry else None,
        )
        layout.addWidget(self.notice)
        if session is None:
            layout.addWidget(Welcome(self.ink, self.menus.trigger), 1)
        elif self.grid is None:
            text = label("This table has no geometry. Everything that needs no map works.", "muted")
            layout.addWidget(text, 1, Qt.AlignmentFlag.AlignCenter)
        else:
            layout.addWidget(self.grid, 1)
        for dock in self.docks.values():
            dock.follow(session)
        self._follow()

    def _follow(self) -> None:
        if self._session is None:
            self.setWindowTitle("geomatch")
            self.status.layer.clear()
        else:
            layer = self._session.document.layer
            where = f" ({layer.path.name})" if layer.path and layer.path.stem != layer.name else ""
            self.setWindowTitle(f"{layer.name.replace('[*]', '[*][*]')}{where}[*] – geomatch")
            self.status.layer.setText(
                " · ".join(filter(None, [counted(len(layer), "row"), layer.encoding and f"text: {layer.encoding}"]))
            )
        self.setWindowModified(self._session is not None and self._session.workspace.unsaved)
        self.menus.refresh()
        self._follow_selection()

    def _follow_selection(self) -> None:
        count = self._session.selection.count if self._session else 0
        self.status.selected.setText(f"{count:,} of {len(self.session.document):,} selected" if count else "")
        if bool(count) != self._has_selection:
            self._has_selection = bool(count)
            self.menus.refresh()

    def when_safe(self, then: Callable[[], object]) -> None:
        """Go on once nothing can be lost."""
        if self.saving:
            prompts.tell(self, "A file is being written. Wait for it, or cancel it in the status bar.")
        elif self._session is not None and self._session.workspace.unsaved:
            names = self._session.workspace.unsaved_variables()
            what = f"These variables are not saved: {listed(names)}." if names else "Your changes are not saved."
            prompts.ask(
                self, f"{what} Save them first?", {"Save": lambda: self.menus.trigger("save", then), "Discard": then}
            )
        else:
            then()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.WindowUnblocked):
            QTimer.singleShot(0, self, self._take_keyboard)
        return super().event(event)

    def _take_keyboard(self) -> None:
        """Without a window manager, nothing else gives it back after a dialog."""
        if self.isVisible() and QApplication.activeModalWidget() is None and not self.isActiveWindow():
            self.activateWindow()

    def close_now(self) -> None:
        self._closing = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._closing and (self.saving or (self._session is not None and self._session.workspace.unsaved)):
            event.ignore()
            self.when_safe(self.close_now)
            return
        if self.isVisible():
            self.hide()  # at once, since a job that is compiling cannot stop for a moment
            self.jobs.finish()
            self.closed.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.menus.trigger("drop", [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()])
