"""Remembering costly results across threads."""

import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import is_dataclass
from threading import Event, Lock
from typing import NamedTuple, TypeVar, cast

from geomatch.core.progress import SILENT, Progress

T = TypeVar("T")


class _Entry(NamedTuple):
    result: object
    size: int
    watchers: list[object]


class Memo:
    """Keeps the latest results, up to `budget` bytes and at least one. Two jobs that want the same one compute it once.

    A key does not keep alive the columns and labels that are in it, and its result goes when one of them does.
    """

    def __init__(self, budget: float) -> None:
        self._budget = budget
        self.size = 0
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._running: dict[Hashable, Event] = {}
        self._dead: list[Hashable] = []
        self._lock = Lock()

    def __contains__(self, key: Hashable) -> bool:
        return _weak(key) in self._entries

    def get(self, key: Hashable, compute: Callable[[], T], progress: Progress = SILENT) -> T:
        """The result that is remembered under `key`, or else that of `compute`."""
        weak = _weak(key)
        while True:
            with self._lock:
                if weak in self._entries:
                    self._entries.move_to_end(weak)
                    return cast(T, self._entries[weak].result)
                other = self._running.get(weak)
                if other is None:
                    done = self._running[weak] = Event()
                    break
            other.wait(0.05)
            progress.check()
        try:
            result = compute()
            self._keep(weak, result)
            return result
        finally:
            del self._running[weak]
            done.set()

    def _keep(self, key: Hashable, result: object) -> None:
        dead = self._dead
        watchers: list[object] = [weakref.ref(part, lambda _: dead.append(key)) for part in _referents(key)]
        entry = _Entry(result, size_of(result) + 1000, watchers)
        with self._lock:
            self._entries[key] = entry
            self.size += entry.size
            while dead:
                if gone := self._entries.pop(dead.pop(), None):
                    self.size -= gone.size
            while self.size > self._budget and len(self._entries) > 1:
                self.size -= self._entries.popitem(last=False)[1].size


def _weak(key: Hashable) -> Hashable:
    if type(key) is tuple:
        return tuple(map(_weak, key))
    known_by_identity = type(key).__hash__ is object.__hash__ and hasattr(key, "__weakref__")
    return weakref.ref(key) if known_by_identity else key


def _referents(key: Hashable) -> list[object]:
    if type(key) is tuple:
        return [part for item in key for part in _referents(item)]
    return [key()] if isinstance(key, weakref.ref) else []


def size_of(value: object) -> int:
    """About how many bytes a result holds."""
    if hasattr(value, "nbytes"):
        return int(value.nbytes)
    if isinstance(value, Mapping):
        return size_of(list(value.values())) + 100 * len(value)
    if isinstance(value, list | tuple):
        return sum(map(size_of, value[:100])) * max(len(value) // 100, 1) + 8 * len(value)
    return size_of(vars(value)) if is_dataclass(value) else 32
