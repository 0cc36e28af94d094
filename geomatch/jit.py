"""How loops are compiled: cached on disk, and free of the GIL so that the window stays alive."""

from collections.abc import Callable
from typing import TypeVar, cast

from numba import njit

Loop = TypeVar("Loop", bound=Callable[..., object])


def jit(loop: Loop) -> Loop:
    """Compile a loop when it is first called."""
    return cast(Loop, njit(cache=True, nogil=True, error_model="numpy")(loop))


def jit_vectorised(loop: Loop) -> Loop:
    """Like `jit`, but sums may be reordered, which lets them use vector instructions. For finite numbers only."""
    fastmath = {"reassoc", "contract", "nnan", "nsz"}
    return cast(Loop, njit(cache=True, nogil=True, error_model="numpy", fastmath=fastmath)(loop))
