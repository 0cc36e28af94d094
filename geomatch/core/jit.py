"""How loops are run: by numba, cached on disk and free of the GIL, or by the interpreter where that is over sooner.

Compiling a loop takes seconds, and starting numba longer than a small layer needs. So a loop with small arguments is
first tried as plain Python, on a budget of time. If it runs out, or meets anything that Python treats differently,
such as an overflow, its arguments are put back and the compiled loop starts afresh.
"""

from __future__ import annotations

import hashlib
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, update_wrapper
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., object])

_SMALL = 500_000  # numbers in all the arguments
_TO_START = 0.06  # seconds for all loops, against starting numba. Where they do not suffice, they are lost
_TO_COMPILE = 0.6  # seconds for one loop, against compiling it
_AFTER_OVERRUN = 0.2  # the same, once a loop has run out of time: the work is then likely to be long


def jit(loop: Function) -> Function:
    """Make a function a `Loop`. It must give the same result compiled and as plain Python.

    One that draws random numbers seeds `np.random` itself.
    """
    return cast(Function, Loop(cast(FunctionType, loop)))


def jit_vectorised(loop: Function) -> Function:
    """Like `jit`, but sums may be reordered, which lets them use vector instructions. For finite numbers only.

    That changes their rounding, so such a loop is always compiled.
    """
    return cast(Function, Loop(cast(FunctionType, loop), vectorised=True))


def compiled(loop: Function) -> Function:
    """A loop under `@jit`, with no trial in the interpreter."""
    assert isinstance(loop, Loop)
    return cast(Function, loop.compiled)


def plain_if_small(loop: Function, small: bool) -> Function:
    """A loop under `@jit` whose caller knows the size of the work, because the window's own thread must never compile.

    Small work runs as plain Python, with no budget of time, until the loop has been loaded. It draws no random numbers.
    """
    assert isinstance(loop, Loop)
    return cast(Function, loop.plain if small and not loop.is_loaded else loop.compiled)


class Loop:
    """A function in the part of Python that numba compiles. Other loops may call it."""

    trials = True
    """Whether loops are tried in the interpreter at all."""
    _all_spent, _overrun = 0.0, False

    def __init__(self, function: FunctionType, vectorised: bool = False) -> None:
        update_wrapper(self, function)
        self.function, self._vectorised = function, vectorised
        self._lock = threading.RLock()
        self._on_trial, self._spent = True, 0.0

    def __call__(self, *arguments: object, **named: object) -> Any:
        if self._on_trial and Loop.trials:
            with self._lock:
                arrays = _small_arrays((*arguments, *named.values()))
                if arrays is not None and self._on_trial and self._is_exact and self._has_time(0):
                    try:
                        return self._tried(arguments, named, arrays)
                    except Exception:
                        pass  # if it is a true error, the compiled loop raises it too
                self._on_trial = False
        return self.compiled(*arguments, **named)

    @cached_property
    def compiled(self) -> Any:
        """numba's form of it, which compiles, or reads its cache, when first called."""
        from geomatch.core.loop_cache import enable_caching

        dispatcher = self._dispatcher()
        with suppress(RuntimeError):  # no folder can be written, so each process compiles for itself
            enable_caching(dispatcher)
        return dispatcher

    @property
    def is_loaded(self) -> bool:
        """Whether it has run compiled in this process."""
        return "compiled" in vars(self) and bool(self.compiled.signatures)

    @property
    def cache_folder(self) -> Path | None:
        """Where numba keeps it. None where no folder can be written."""
        folder = self.compiled.stats.cache_path
        return Path(folder) if folder else None

    @cached_property
    def plain(self) -> FunctionType:
        """The plain function, which calls plain functions."""
        callees = {name: used.plain for name, used in self._uses.items() if isinstance(used, Loop)}
        return self._bound_to(self.function.__globals__ | callees)

    @cached_property
    def interpreted(self) -> FunctionType:
        """Like `plain`, for a trial: it can be stopped, and draws the random numbers that numba would."""
        scope = self.function.__globals__ | {"range": _watched_range, "np": _NUMPY}
        scope |= {name: used.interpreted for name, used in self._uses.items() if isinstance(used, Loop)}
        return self._bound_to(scope)

    @cached_property
    def _numba_type_(self) -> object:
        """How numba sees it from another loop. That needs no wrapper for Python, which is slow to compile."""
        self._callee = self._dispatcher(no_cpython_wrapper=True)  # numba's type holds it only weakly
        return self._callee._numba_type_

    def _dispatcher(self, **options: Any) -> Any:
        from numba import njit

        function = self._bound_to(self.function.__globals__)
        # The name of its cache files. numba itself notices no change to a callee or constant in another file.
        function.__qualname__ = self._cache_name
        options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
        if self._vectorised:
            options["fastmath"] = {"reassoc", "contract", "nnan", "nsz"}
        return njit(function, **options)

    def _bound_to(self, scope: dict[str, object]) -> FunctionType:
        return FunctionType(self.function.__code__, scope, self.function.__name__, self.function.__defaults__)

    def _tried(self, arguments: tuple[object, ...], named: dict[str, object], arrays: list[np.ndarray]) -> object:
        before = [(array, array.tobytes()) for array in arrays]
        outer, start = _trial.has_time, time.thread_time()

        def has_time() -> bool:
            running = time.thread_time() - start
            if running > 0.1 and isinstance(control := given.get("control"), np.ndarray):
                running /= max(control[0], 0.01)  # a loop that reports its progress shows early that it is too long
            return self._has_time(running)

        given = dict(zip(self.function.__code__.co_varnames, arguments, strict=False))
        _trial.has_time, _trial.generator = has_time, None
        try:
            with np.errstate(over="raise", divide="ignore", invalid="ignore", under="ignore"):
                return self.interpreted(*arguments, **named)
        except Exception:
            for array, content in before:
                if array.tobytes() != content:
                    array[...] = np.frombuffer(content, array.dtype).reshape(array.shape)
            raise
        finally:
            _trial.has_time = outer
            spent = time.thread_time() - start
            self._spent += spent
            Loop._all_spent += spent

    def _has_time(self, running: float) -> bool:
        if Loop._all_spent + running < _TO_START and "numba" not in sys.modules:
            return True
        if self._spent + running >= (_AFTER_OVERRUN if Loop._overrun else _TO_COMPILE):
            Loop._overrun = True
            return False
        return not self._is_cached

    @cached_property
    def _is_cached(self) -> bool:
        return self.cache_folder is not None and any(self.cache_folder.glob(f"*.{self._cache_name}-*.nbc"))

    @cached_property
    def _is_exact(self) -> bool:
        callees = (used for used in self._uses.values() if isinstance(used, Loop))
        return not self._vectorised and all(callee._is_exact for callee in callees)

    @cached_property
    def _uses(self) -> dict[str, object]:
        """The globals that it reads, and what it reads from this package's modules."""
        names, scope = _names(self.function.__code__), self.function.__globals__
        used = {name: scope[name] for name in names if name in scope and scope[name] is not self}
        for prefix, module in list(used.items()):
            if isinstance(module, ModuleType) and module.__name__.startswith(self.function.__module__.split(".")[0]):
                used |= {f"{prefix}.{name}": vars(module)[name] for name in names if name in vars(module)}
        return used

    @cached_property
    def _cache_name(self) -> str:
        """It changes with the loop's code, and with that of every loop and constant that it uses."""
        parts = [*map(_described, self._uses.values()), _described(self.function.__code__)]
        text = repr([parts, self.function.__defaults__, self._vectorised])
        return f"{self.function.__name__}_{hashlib.sha256(text.encode()).hexdigest()[:10]}"


def _names(code: CodeType) -> list[str]:
    inner = (name for constant in code.co_consts if isinstance(constant, CodeType) for name in _names(constant))
    return sorted({*code.co_names, *inner})


def _described(value: object) -> object:
    """What compiled code depends on, in a form that is the same in every process."""
    if isinstance(value, Loop):
        return value._cache_name
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, [_described(constant) for constant in value.co_consts]
    if isinstance(value, np.ndarray):
        return value.dtype, value.tolist()
    if isinstance(value, ModuleType | FunctionType | type):
        return value.__name__, getattr(value, "_fields", None)
    return value


def _small_arrays(arguments: tuple[object, ...]) -> list[np.ndarray] | None:
    """The arrays among the arguments. None if they are large, or if there is anything that cannot be put back."""
    values = list(_flattened(arguments))
    if not all(isinstance(value, np.ndarray | np.generic | int | float | None) for value in values):
        return None
    arrays = [value for value in values if isinstance(value, np.ndarray)]
    return arrays if sum(array.size for array in arrays) < _SMALL else None


def _flattened(value: object) -> Iterator[object]:
    if isinstance(value, tuple):
        for item in value:
            yield from _flattened(item)
    else:
        yield value


class _Trial(threading.local):
    has_time: Callable[[], bool] | None = None
    generator: np.random.RandomState | None = None
    ranges = 0


_trial = _Trial()


class _Random:
    """The draws in which numba agrees with numpy, from a generator of the thread's own, as numba has."""

    def seed(self, seed: int) -> None:
        _trial.generator = np.random.RandomState(seed)

    def __getattr__(self, name: str) -> object:
        if name not in ("random", "randint"):
            raise AttributeError(name)
        return getattr(_trial.generator, name)


class _Numpy:
    random = _Random()

    def __getattr__(self, name: str) -> object:
        return vars(self).setdefault(name, getattr(np, name))


_NUMPY = _Numpy()


def _watched_range(*limits: int) -> range:
    """Every long loop starts ranges all the time, so this is where an interpreted one is stopped."""
    _trial.ranges += 1
    if not _trial.ranges % 64 and _trial.has_time and not _trial.has_time():
        raise TimeoutError
    return range(*limits)
