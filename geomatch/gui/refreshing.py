"""How views and maps stay fresh: any change to the document has their work done again, and memos make that cheap."""

from collections.abc import Callable, Mapping
from dataclasses import is_dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QTimer

from geomatch.core.errors import Cancelled, GeomatchError
from geomatch.core.progress import Progress
from geomatch.core.records import fields_of
from geomatch.document.document import Document
from geomatch.gui.jobs import Job, Jobs, Value, Work

_TICK = 400  # milliseconds
_TICKS_OF_OWN_WORK = 3


def same(first: object, second: object) -> bool:
    """Whether two results hold the same values, in any arrays and records too. NaN is the same as NaN."""
    if first is second:
        return True
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        are_arrays = isinstance(first, np.ndarray) and isinstance(second, np.ndarray)
        return are_arrays and np.array_equal(np.asarray(first), np.asarray(second), equal_nan=True)
    if isinstance(first, Mapping) and isinstance(second, Mapping):
        return same(list(first.items()), list(second.items()))
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        return len(first) == len(second) and (_are_equal_texts(first, second) or all(map(same, first, second)))
    if is_dataclass(first) and type(first) is type(second):
        return all(same(getattr(first, field.name), getattr(second, field.name)) for field in fields_of(first))
    return first == second or (first != first and second != second)


def _are_equal_texts(first: list[object] | tuple[object, ...], second: object) -> bool:
    """A legend may have 100,000 entries."""
    return set(map(type, first)) == {str} and first == second


class Refresher(QObject):
    """Runs the work of one view or map, and delivers only the newest.

    A job that is overtaken goes on for a while, since the newest may be waiting for the very memo that it computes.
    It is stopped when the newest ends, or has been reporting progress of its own.
    """

    def __init__(self, jobs: Jobs, owner: QObject) -> None:
        super().__init__(owner)
        self._jobs = jobs
        self._owner = owner
        self._followed: Document | None = None
        self._newest: Job | None = None
        self._overtaken: list[Job] = []
        self._failed: Callable[[BaseException], None] = lambda error: None
        self._turn = 0
        self._refusal = ""
        self._was_cancelled = False
        self._reports_seen = 0
        self._busy_ticks = 0
        self._timer = QTimer(self, interval=_TICK)
        self._timer.timeout.connect(self._tick)

    def is_due(self, document: Document) -> bool:
        """Whether the document differs from the last one asked about, in anything but the viewports.

        Work that the user has cancelled is not started again by making another map active.
        """
        before = self._followed
        self._followed = document
        if before is None or before.layer is not document.layer:
            return True
        state = replace(before.state, viewports=document.state.viewports)
        if self._was_cancelled:
            state = replace(state, active=document.state.active)
        return state != document.state

    def forget(self) -> None:
        """Make the work due, whatever the document."""
        self._followed = None
        self._refusal = ""

    def run(self, work: Work[Value], done: Callable[[Value], None], failed: Callable[[BaseException], None]) -> None:
        """`failed` also hears of a Cancel by the user."""
        running = [job for job in (*self._overtaken, self._newest) if job and job in self._jobs.running]
        # The oldest is the furthest on, and the last is the likeliest to want the same as the new one.
        for job in running[1:-1]:
            job.drop()
        self._overtaken = running
        self._failed = failed
        self._turn += 1
        self._was_cancelled = False
        self._reports_seen = 0
        self._busy_ticks = 0
        turn = self._turn

        def attempt(progress: Progress) -> Callable[[], None]:
            try:
                return partial(self._succeed, done, work(progress))
            except GeomatchError as error:
                return partial(self._refuse, failed, error)

        def deliver(tell: Callable[[], None]) -> None:
            if turn == self._turn:
                tell()
            if turn == self._turn:  # or the view has gone on to exact values, which an overtaken job may be at
                self.stop()

        def interrupt(error: BaseException) -> None:
            if turn == self._turn or isinstance(error, Cancelled):
                self.stop()
                self._was_cancelled = isinstance(error, Cancelled)
                self._failed(error)

        self._newest = self._jobs.run(self._owner, attempt, deliver, interrupt)
        if running:
            self._timer.start()

    def stop(self) -> bool:
        """Drop all work. Returns whether the newest was unfinished."""
        was_running = self._newest in self._jobs.running
        self._stop_overtaken()
        if self._newest and was_running:
            self._newest.drop()
        self._newest = None
        return was_running

    def _succeed(self, done: Callable[[Value], None], result: Value) -> None:
        self._refusal = ""
        done(result)

    def _refuse(self, failed: Callable[[BaseException], None], error: GeomatchError) -> None:
        """A refusal that puts a question to the user does so once, and not after every change."""
        is_new = str(error) != self._refusal
        self._refusal = str(error)
        failed(error)
        if is_new:
            self._jobs.refused.emit(error)

    def _tick(self) -> None:
        reports = self._newest.reports if self._newest else 0
        self._busy_ticks = self._busy_ticks + 1 if reports > self._reports_seen else 0
        self._reports_seen = reports
        if self._busy_ticks >= _TICKS_OF_OWN_WORK:
            self._stop_overtaken()

    def _stop_overtaken(self) -> None:
        self._timer.stop()
        for job in self._overtaken:
            if job in self._jobs.running:
                job.drop()
        self._overtaken = []
