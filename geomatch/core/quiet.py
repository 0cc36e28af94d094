"""Ignoring a library's warnings, without leaving the process's filters changed."""

import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import ClassVar, cast


class _OnThread:
    """Stands where a filter has its message pattern, and matches whatever one thread says."""

    def __init__(self, hear: Callable[[str], object] | None) -> None:
        self.hear = hear
        self.thread: int | None = threading.get_ident()

    def match(self, message: str) -> bool:
        if threading.get_ident() != self.thread:
            return False
        if self.hear:
            self.hear(message)
        return True


@contextmanager
def quiet(hear: Callable[[str], object] | None = None) -> Iterator[None]:
    """Show none of this thread's warnings, but give them to `hear`.

    `catch_warnings` swaps the filters of all threads, and can leave them swapped.
    """
    filters, pattern = cast(list[object], warnings.filters), _OnThread(hear)
    entry = ("ignore", pattern, Warning, None, 0)
    filters.insert(0, entry)
    try:
        yield
    finally:
        pattern.thread = None  # another thread may have copied the filters meanwhile
        with suppress(ValueError):
            filters.remove(entry)


class Muted:
    """Ignores a category of warnings while any thread is inside, and then gives the process its own filters back.

    It is for scikit-learn, whose every fit calls `catch_warnings`: fits that overlap leave their filters behind.
    """

    _lock = threading.Lock()
    _inside = 0
    _own: ClassVar[Sequence[object]] = ()

    def __init__(self, category: type[Warning]) -> None:
        self._entry = ("ignore", None, category, None, 0)

    def __enter__(self) -> None:
        with Muted._lock:
            if not Muted._inside:
                Muted._own = warnings.filters
            Muted._inside += 1
            if self._entry not in warnings.filters:
                warnings.filters = [self._entry, *warnings.filters]

    def __exit__(self, *_error: object) -> None:
        with Muted._lock:
            Muted._inside -= 1
            if not Muted._inside and self._entry in warnings.filters:
                warnings.filters = Muted._own  # type: ignore[assignment]
