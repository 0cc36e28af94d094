"""Progress and cancellation of long work, and the threads that it runs on."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from threading import Event
from typing import Any, TypeVar, cast

from geomatch.core.errors import Cancelled

T = TypeVar("T")
R = TypeVar("R")

# Set when those who wait for this thread's work have left, after Ctrl-C or an error.
_abandoned: ContextVar[tuple[Event, ...]] = ContextVar("abandoned", default=())


@dataclass(frozen=True)
class Progress:
    """Long work calls `update` a few times a second, which is also where it stops when cancelled."""

    report: Callable[[float, str], None] | None = None
    stop: Event = field(default_factory=Event)
    start: float = 0.0
    span: float = 1.0

    def check(self) -> None:
        """Raise `Cancelled` if the work is no longer wanted."""
        if self.stop.is_set() or any(event.is_set() for event in _abandoned.get()):
            raise Cancelled

    def update(self, fraction: float, text: str = "") -> None:
        """Report a fraction from 0 to 1. Empty text keeps the last one."""
        if self.report:
            self.report(self.start + self.span * fraction, text)
        self.check()

    def part(self, start: float, end: float) -> "Progress":
        """The progress of a step that fills this stretch of the whole."""
        return replace(self, start=self.start + self.span * start, span=self.span * (end - start))

    def step(self, i: int, count: int) -> "Progress":
        """The progress of the i-th of equal steps."""
        return self.part(i / count, (i + 1) / count)


SILENT = Progress()


def thread_count() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(work: Callable[[T], R], items: Sequence[T], progress: Progress = SILENT) -> list[R]:
    """`work` on each item, on all cores, with the results in order. It must release the GIL to gain."""
    left = Event()
    pool = ThreadPoolExecutor(thread_count(), "geomatch", _abandoned.set, ((*_abandoned.get(), left),))
    results = []
    try:
        progress.update(0)
        for result in pool.map(work, items) if len(items) > 1 else map(work, items):
            results.append(result)
            progress.update(len(results) / len(items))
    finally:
        left.set()
        pool.shutdown(cancel_futures=True)
    return results


def both(first: Callable[[], T], second: Callable[[], R]) -> tuple[T, R]:
    """The results of two pieces of work, done at the same time."""
    works: list[Callable[[], object]] = [first, second]
    return cast(tuple[T, R], tuple(in_parallel(lambda work: work(), works)))


def chunks(n: int, size: int) -> list[slice]:
    """Slices of at most `size` that cover `n` items."""
    return [slice(start, min(start + size, n)) for start in range(0, n, size)]


def watched(kernel: Callable[..., R], calls: Sequence[tuple[Any, ...]], progress: Progress) -> list[R]:
    """Run calls of one long compiled loop. Its last argument is an array of (fraction done, asked to stop)."""
    import numpy as np

    controls = np.zeros((len(calls), 16))  # a cache line or two apart
    with ThreadPoolExecutor(thread_count(), thread_name_prefix="geomatch") as pool:
        futures = [pool.submit(kernel, *args, control) for args, control in zip(calls, controls, strict=True)]
        try:
            while wait(futures, 0.05).not_done:
                progress.update(float(controls[:, 0].mean()))
        finally:
            controls[:, 1] = 1
            while wait(futures, 0.05).not_done:
                controls[:, 1] = 1  # a loop that leaves the interpreter has its arguments put back
    return [future.result() for future in futures]
