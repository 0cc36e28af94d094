"""Loops that run in the interpreter on small input until numba has them ready.

Importing numba and loading its cache takes longer than drawing a small map in plain Python, and compiling, on the
first start, takes seconds. A module of such loops imports no numba and holds only functions that numba can compile.
"""

from threading import Lock
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any


class Kernels:
    def __init__(self, module: ModuleType) -> None:
        self._module = module
        self._compiled: SimpleNamespace | None = None
        self._lock = Lock()

    def get(self, name: str, small: bool) -> Any:
        """The function `name`: compiled, unless the work is small and would have to wait for that."""
        if small and not (self._compiled and getattr(self._compiled, name).signatures):
            return getattr(self._module, name)
        with self._lock:
            self._compiled = self._compiled or self._compile()
        return getattr(self._compiled, name)

    def _compile(self) -> SimpleNamespace:
        from geomatch.jit import jit

        scope = dict(vars(self._module))
        for name, value in vars(self._module).items():
            if isinstance(value, FunctionType) and value.__module__ == self._module.__name__:
                # Bound to the new scope, so that compiled functions call compiled functions.
                function = FunctionType(value.__code__, scope, name)
                scope[name] = jit(function)
        return SimpleNamespace(**scope)
