"""Modules of loops whose caller says whether the work is small, because the window's own thread must never compile."""

from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

from geomatch.core.jit import Loop


class Kernels:
    """Every function of a module, as a `Loop`."""

    def __init__(self, module: ModuleType) -> None:
        self._module = module
        self._compiled: dict[str, Loop] | None = None

    def get(self, name: str, small: bool) -> Callable[..., Any]:
        """The function `name`: compiled, unless the work is small and would have to wait for that."""
        loop = self.loop(name)
        plain: Callable[..., Any] = getattr(self._module, name)
        return plain if small and not loop.is_loaded else loop.compiled

    def loop(self, name: str) -> Loop:
        """The function `name`, which decides for itself."""
        if self._compiled is None:
            scope = dict(vars(self._module))
            loops = {
                key: Loop(FunctionType(value.__code__, scope, key, value.__defaults__))
                for key, value in scope.items()
                if isinstance(value, FunctionType) and value.__module__ == self._module.__name__
            }
            scope |= loops
            self._compiled = loops
        return self._compiled[name]
