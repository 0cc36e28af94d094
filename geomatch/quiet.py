"""Ignoring a library's warnings on one thread."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import cast


class _OnThread:
    """Stands where a filter has its message pattern, and matches whatever one thread says."""

    def __init__(self) -> None:
        self.thread: int | None = threading.get_ident()

    def match(self, _message: str) -> bool:
        return threading.get_ident() == self.thread


@contextmanager
def quiet() -> Iterator[None]:
    """Ignore this thread's warnings. `catch_warnings` swaps the filters of all threads, and can leave them swapped."""
    filters, pattern = cast(list[object], warnings.filters), _OnThread()
    entry = ("ignore", pattern, Warning, None, 0)
    filters.insert(0, entry)
    try:
        yield
    finally:
        pattern.thread = None  # another thread may have copied the filters meanwhile
        with suppress(ValueError):
            filters.remove(entry)
