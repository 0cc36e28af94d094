"""Remembering costly results across threads."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Event, Lock
from typing import Any, TypeVar, cast

from geomatch.progress import SILENT, Progress

T = TypeVar("T")


class Memo:
    """Keeps the latest `size` results. Two jobs that want the same one compute it once."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._results: OrderedDict[Hashable, Any] = OrderedDict()
        self._running: dict[Hashable, Event] = {}
        self._lock = Lock()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._results

    def get(self, key: Hashable, compute: Callable[[], T], progress: Progress = SILENT) -> T:
        while True:
            with self._lock:
                if key in self._results:
                    self._results.move_to_end(key)
                    return cast(T, self._results[key])
                other = self._running.get(key)
                if other is None:
                    done = self._running[key] = Event()
                    break
            other.wait(0.05)
            progress.check()
        try:
            result = compute()
            with self._lock:
                self._results[key] = result
                if len(self._results) > self._size:
                    self._results.popitem(last=False)
            return result
        finally:
            del self._running[key]
            done.set()
