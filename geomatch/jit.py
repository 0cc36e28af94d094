"""How loops are compiled: cached on disk, and free of the GIL so that the window stays alive."""

from collections.abc import Callable
from typing import Any

from numba import njit

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

jit: Decorator = njit(cache=True, nogil=True, error_model="numpy")
# Sums may be reordered, which lets them use vector instructions. For finite numbers only.
jit_vectorised: Decorator = njit(
    cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nnan", "nsz"}
)
