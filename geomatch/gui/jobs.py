"""Work off the window's thread. Results come back on it, and those of a cancelled job are dropped."""

import ctypes
import sys
import time
from collections.abc import Callable
from threading import Thread
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from geomatch.core.errors import Cancelled
from geomatch.core.progress import Progress

Value = TypeVar("Value")
Work = Callable[[Progress], Value]


class Job:
    """A job that `writes` a file is followed to its end even after Cancel, since it may have finished first."""

    def __init__(
        self, owner: QObject, done: Callable[[Any], None], failed: Callable[[BaseException], None], writes: bool
    ) -> None:
        self.owner = owner
        self.done = done
        self.failed = failed
        self.writes = writes
        self.fraction = 0.0
        self.text = ""
        self.reports = 0
        self.started = time.monotonic()
        self.dropped = False
        self.unseen = False
        self.progress = Progress(self._report)

    def _report(self, fraction: float, text: str) -> None:
        self.fraction = fraction
        self.text = text or self.text
        self.reports += 1

    def drop(self) -> None:
        self.progress.stop.set()
        self.dropped = not self.writes


class Jobs(QObject):
    changed = Signal()
    refused = Signal(object)
    """Carries the error of any job that failed, after its owner has heard of it."""
    _ended = Signal(object)

    def __init__(self, parent: QObject, complain: Callable[[BaseException], None]) -> None:
        super().__init__(parent)
        self._complain = complain
        self._threads: dict[Job, Thread] = {}
        self._outcomes: dict[Job, tuple[Any, BaseException | None]] = {}
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def running(self) -> list[Job]:
        return [job for job in self._threads if not job.dropped]

    @property
    def idle(self) -> bool:
        return not self._threads

    def run(
        self,
        owner: QObject,
        work: Work[Value],
        done: Callable[[Value], None],
        failed: Callable[[BaseException], None] | None = None,
        writes: bool = False,
    ) -> Job:
        """`failed` also hears of a Cancel by the user. Nothing is heard once `owner` is gone."""
        job = Job(owner, done, failed or self._complain, writes)

        def attempt() -> None:
            try:
                self._outcomes[job] = work(job.progress), None
            except Exception as error:
                self._outcomes[job] = None, error
            if isValid(self):
                self._ended.emit(job)

        self._threads[job] = Thread(target=attempt, name="geomatch-job", daemon=True)
        self._threads[job].start()
        self.changed.emit()
        return job

    def _deliver(self, job: Job) -> None:
        self._threads.pop(job).join()
        result, error = self._outcomes.pop(job)
        try:
            if not job.dropped and isValid(job.owner):
                if error is None:
                    job.done(result)
                else:
                    job.failed(error)
                    self.refused.emit(error)
        except Exception as problem:
            self._complain(problem)
        finally:
            # The job is in a cycle, which would hold its result until a collection.
            del job.done, job.failed, job.owner, job.progress
            self.changed.emit()

    def cancel(self) -> None:
        """What the Cancel button does. Jobs that report nothing, such as drawing a map, go on."""
        for job in self.running:
            if job.text and not job.dropped:
                job.drop()
                if job.dropped and isValid(job.owner):
                    job.failed(Cancelled())
        self.changed.emit()

    def drop(self, owned: Callable[[QObject], bool]) -> None:
        for job in self.running:
            if not isValid(job.owner) or owned(job.owner):
                job.drop()

    def finish(self) -> None:
        self.drop(lambda _: True)
        for thread in self._threads.values():
            thread.join()


class Latest:
    """One job at a time for a view: a new one makes the last one stale."""

    def __init__(self, jobs: Jobs, owner: QObject) -> None:
        self._jobs = jobs
        self._owner = owner
        self._job: Job | None = None

    def run(
        self, work: Work[Value], done: Callable[[Value], None], failed: Callable[[BaseException], None] | None = None
    ) -> None:
        self.drop()
        self._job = self._jobs.run(self._owner, work, done, failed)

    def drop(self) -> bool:
        """Whether there was a job to drop."""
        if self._job is None or self._job not in self._jobs.running:
            return False
        self._job.drop()
        return True


def release_memory() -> None:
    """glibc keeps what each job's thread has freed, hundreds of megabytes in a long session, until it is asked."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def discard(view: QWidget, jobs: Jobs) -> None:
    """Delete a view. Until Qt gets to that, it must not hear of a state that it was not made for."""
    jobs.drop(lambda owner: isinstance(owner, QWidget) and (owner is view or view.isAncestorOf(owner)))
    view.hide()
    for widget in (view, *view.findChildren(QWidget)):
        if (session := getattr(widget, "session", None)) is not None and isValid(session):
            QObject.disconnect(session, None, widget, None)  # type: ignore[call-overload]
    view.deleteLater()
