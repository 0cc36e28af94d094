"""Keeping a journal of the window's unsaved work, and offering back what an earlier run left."""

import os
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer
from PySide6.QtWidgets import QBoxLayout, QFrame

from geomatch.core.errors import listed
from geomatch.core.progress import Progress
from geomatch.document.document import Document
from geomatch.gui import prompts
from geomatch.gui.actions.saving import when_safe
from geomatch.gui.main_window import MainWindow
from geomatch.gui.widgets import label, row
from geomatch.gui.workspace import Workspace
from geomatch.storage.journal import Journal, journals_in, new_journal

_DELAY_MS = 500
_RETRY_SECONDS = 5.0


def recovery_folder() -> Path:
    """Where this user's journals are kept, unless `GEOMATCH_RECOVERY` names another folder."""
    data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(os.environ.get("GEOMATCH_RECOVERY") or Path(data) / "geomatch" / "recovery")


def _lock_of(journal: Journal) -> QLockFile:
    """It is held for as long as the process that writes the journal lives."""
    lock = QLockFile(str(journal.folder.with_suffix(".lock")))
    lock.setStaleLockTime(0)
    return lock


class _Warning(QFrame):
    """A strip above the maps, which stays for as long as the journal cannot be written."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("notice")
        self._text = label(wrap=True)
        self.setLayout(row(self._text, margins=(10, 3, 4, 3)))
        self.hide()

    def follow(self, error: BaseException | None) -> None:
        cause = getattr(error, "strerror", None) or error
        self._text.setText(
            f"Unsaved work cannot be kept safe from a crash, so save often. "
            f"Writing to {recovery_folder()} fails: {cause}"
        )
        self.setVisible(error is not None)


class Recovery(QObject):
    """Soon after each change, a thread brings the journal up to date. It is removed when nothing is unsaved."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._journal = new_journal(recovery_folder())
        self._lock = _lock_of(self._journal)
        self._offered: list[QLockFile] = []
        self._thread = ThreadPoolExecutor(1, "geomatch-journal")
        self._writing: Future[None] | None = None
        self._behind = False
        self._retry_at: float | None = None
        self._recovered: list[tuple[Journal, QLockFile]] = []
        self._warning = _Warning()
        cast(QBoxLayout, window.centre.layout()).insertWidget(0, self._warning)
        self._timer = QTimer(self, interval=_DELAY_MS)
        self._timer.timeout.connect(self._catch_up)
        window.adopted.connect(self._follow_layer)
        window.closed.connect(self._end)
        self._follow_layer()

    def _follow_layer(self) -> None:
        if self._window.is_open:
            self._window.session.changed.connect(self._note_change)
        self._note_change()

    def _note_change(self) -> None:
        self._behind = True
        if not self._timer.isActive():
            self._timer.start()

    def _catch_up(self) -> None:
        if self._writing and not self._writing.done():
            return
        if self._writing:
            error = self._writing.exception()
            self._warning.follow(error)
            self._retry_at = time.monotonic() + _RETRY_SECONDS if error else None
        self._writing = None
        if self._behind or (self._retry_at and time.monotonic() >= self._retry_at):
            workspace = self._window.session.workspace if self._window.is_open else None
            unsaved = workspace.document if workspace and workspace.unsaved else None
            self._behind, self._writing = False, self._thread.submit(self._keep, unsaved)
        elif self._retry_at is None:
            self._timer.stop()

    def _keep(self, document: Document | None) -> None:
        if document is None:
            self._journal.clear()
            self._lock.unlock()
        else:
            self._journal.folder.parent.mkdir(parents=True, exist_ok=True)
            if not (self._lock.isLocked() or self._lock.tryLock(0)):
                raise OSError("The disk is full, or the folder is read-only")
            self._journal.write(document)
        while self._recovered:  # only now, so that a second crash loses nothing
            journal, lock = self._recovered.pop()
            journal.clear()
            lock.unlock()

    def _end(self) -> None:
        self._timer.stop()
        self._thread.submit(self._keep, None)
        self._thread.shutdown()
        for lock in self._offered:
            lock.unlock()

    def offer(self) -> None:
        """Ask about the latest work that a run left unsaved. Discard removes it, and Cancel keeps it for next time."""
        found = []
        for journal in journals_in(recovery_folder()):
            lock = _lock_of(journal)
            if not lock.tryLock(0):
                continue
            with suppress(OSError):
                if unsaved := journal.unsaved():
                    found.append((unsaved, journal, lock))
                else:
                    journal.clear()
                    lock.unlock()
        if not found:
            return
        *others, (unsaved, journal, lock) = sorted(found, key=lambda one: one[0].time)
        for _, _, other in others:
            other.unlock()
        self._offered.append(lock)
        variables = f" Its variables: {listed(unsaved.variables)}." if unsaved.variables else ""
        text = f"geomatch stopped with unsaved work on {unsaved.layer}, from {unsaved.time:%Y-%m-%d %H:%M}.{variables}"
        answers = {"Recover": partial(self._recover, journal, lock), "Discard": partial(self._discard, journal, lock)}
        prompts.ask(self._window, text, answers)

    def _discard(self, journal: Journal, lock: QLockFile) -> None:
        journal.clear()
        lock.unlock()
        self.offer()

    def _recover(self, journal: Journal, lock: QLockFile) -> None:
        def read(progress: Progress) -> Document:
            progress.update(0, "Recovering")
            document = journal.read()
            if document.has_geometry:
                document.shapes(progress)
            return document

        def take_over(document: Document) -> None:
            self._recovered.append((journal, lock))
            self._keep(document)

        def show(document: Document) -> None:
            self._window.adopt(Workspace(document, saved=False))
            self._window.notice.say("Your unsaved work has been recovered.")
            self._writing = self._thread.submit(take_over, document)

        self._window.opening.run(read, lambda document: when_safe(self._window, partial(show, document)))
