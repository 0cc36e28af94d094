"""numba's cache on disk, made safe against files that are empty, damaged or cannot be written."""

import hashlib
import pickle
from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.serialize import dumps


def enable_caching(dispatcher: Any) -> None:
    """As the dispatcher's own method, which raises RuntimeError where no folder can be written."""
    cache: Any = FunctionCache(dispatcher.py_func)  # type: ignore[no-untyped-call]
    cache._cache_file = _Checked(cache._cache_file)
    dispatcher._cache = cache


class _Checked:
    """A loop's files. Damaged machine code would crash the process, so each entry has a checksum.

    It also holds its key, because a write that fails can leave the index pointing at another entry's file.
    """

    def __init__(self, files: Any) -> None:
        self._files = files

    def load(self, key: object) -> object:
        with suppress(Exception):  # unpickling damaged bytes can raise anything
            checksum, entry = self._files.load(key)
            if hashlib.sha256(entry).digest() == checksum:
                stored_key, compiled = pickle.loads(entry)
                if stored_key == key:
                    return compiled
        return None

    def save(self, key: object, compiled: object) -> None:
        entry = dumps((key, compiled))  # type: ignore[no-untyped-call]
        checked = hashlib.sha256(entry).digest(), entry
        with suppress(OSError):
            try:
                self._files.save(key, checked)
            except OSError:
                raise
            except Exception:  # the index is damaged
                self.flush()
                self._files.save(key, checked)

    def flush(self) -> None:
        self._files.flush()
