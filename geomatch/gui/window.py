"""The window as actions and views see it: the open layer, its maps, and the jobs. `main_window` puts the rest on it."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QMainWindow, QMenu, QWidget

from geomatch.document.columns import RepeatedValues, SuspectedCodes
from geomatch.gui import appearance, prompts, settings
from geomatch.gui.jobs import Jobs, Latest, release_memory
from geomatch.gui.maps.grid import MapGrid
from geomatch.gui.maps.panel import HEADER, TITLE
from geomatch.gui.notice import Floating, Notice
from geomatch.gui.session import Session
from geomatch.gui.status import Status
from geomatch.gui.workspace import Workspace


class Window(QMainWindow):
    """`status` takes passing messages, and `notice` those that stay until they are dismissed."""

    adopted = Signal()
    """Another layer is open, or none."""
    restyled = Signal()
    view_asked = Signal(object)
    acted = Signal()
    """Something changed that a menu entry may show."""

    def __init__(self) -> None:
        super().__init__()
        self.ink = appearance.ink_of(settings.get("theme", "system"))
        appearance.apply(self.ink)
        self.jobs = Jobs(self, self.complain)
        self.opening = Latest(self.jobs, self)
        self.status, self.notice, self.map_menu = Status(self.jobs), Notice(self.ink), QMenu(self)
        self.setStatusBar(self.status)
        self.centre = QWidget()
        self.setCentralWidget(self.centre)
        self.floating = Floating(self.centre, HEADER + TITLE + 2)
        self.floating.pile.addWidget(self.notice)
        self.grid: MapGrid | None = None
        self._session: Session | None = None

    @property
    def is_open(self) -> bool:
        """Whether there is a layer, and so a `session`."""
        return self._session is not None

    @property
    def session(self) -> Session:
        """The open layer."""
        assert self._session is not None, "no layer is open"
        return self._session

    @property
    def saving(self) -> bool:
        """Whether a file is being written."""
        return any(job.writes for job in self.jobs.running)

    def complain(self, error: BaseException) -> None:
        """Show the error in a message box. One that the user can answer is put in place, as a question."""
        if isinstance(error, SuspectedCodes | RepeatedValues):
            self.jobs.refused.emit(error)
        else:
            prompts.complain(self, error)

    def attempt(self, work: Callable[[], object]) -> None:
        """Do what the user asked for, and show the error if it fails."""
        try:
            work()
        except Exception as error:
            self.complain(error)
        self.acted.emit()

    def adopt(self, workspace: Workspace | None) -> None:
        """Show another layer, or none. The jobs and dialogs of the last one end."""
        if self._session is not None:
            self.jobs.drop(lambda owner: owner is not self)
            self._session.end()
            self.jobs.run(self, lambda _: release_memory(), lambda _: None).unseen = True
            for dialog in self.findChildren(QDialog, "layer dialog"):
                dialog.close()
                dialog.deleteLater()
        self._session = Session(self, workspace, self.jobs, self.ink) if workspace else None
        self.notice.say("")
        self.adopted.emit()

    def set_theme(self, theme: str) -> None:
        """Use one of `appearance.THEMES` from now on."""
        settings.put("theme", theme)
        self.ink = appearance.ink_of(theme)
        appearance.apply(self.ink)
        if self._session is not None:
            self._session.ink = self.ink
        self.notice.tint(self.ink)
        self.restyled.emit()
