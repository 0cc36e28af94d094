"""The one selection. Views call `apply` and listen to `changed`; they never call each other."""

from collections.abc import Callable, Iterable
from typing import Literal

import numpy as np
from psygnal import Signal

from geomatch.core.records import ColumnId

Mode = Literal["replace", "add", "subtract", "intersect", "toggle"]
_COMBINE: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "replace": lambda _, new: new.copy(),
    "add": np.logical_or,
    "subtract": lambda old, new: old & ~new,
    "intersect": np.logical_and,
    "toggle": np.logical_xor,
}


class Selection:
    changed = Signal(np.ndarray)
    """Carries the numbers of the rows that changed."""

    def __init__(self, n: int) -> None:
        self._mask = np.zeros(n, bool)
        self._mask.flags.writeable = False
        self.count = 0
        self.chosen_from: tuple[ColumnId, ...] = ()

    @property
    def mask(self) -> np.ndarray:
        return self._mask

    def apply(
        self, mask: np.ndarray, mode: Mode = "replace", base: np.ndarray | None = None, by: Iterable[ColumnId] = ()
    ) -> None:
        """Combine a mask with the selection. A drag gives the one it started from as `base`, so that it can shrink.

        `by` are the columns whose values the mask was made from, as when a cluster is clicked.
        """
        mask = np.asarray(mask)
        if mask.dtype != bool or mask.shape != self._mask.shape:
            raise ValueError(f"A selection is {len(self._mask):,} booleans, one a row.")
        new = _COMBINE[mode](self._mask if base is None else base, mask)
        self.chosen_from = tuple(dict.fromkeys([*(() if mode == "replace" else self.chosen_from), *by]))
        rows = np.flatnonzero(new != self._mask)
        if len(rows):
            new.flags.writeable = False
            self._mask = new
            self.count = int(np.count_nonzero(new))
            self.changed.emit(rows)

    def clear(self) -> None:
        self.apply(np.zeros_like(self._mask))

    def invert(self) -> None:
        self.apply(~self._mask, by=self.chosen_from)

    def select_all(self) -> None:
        self.apply(np.ones_like(self._mask))


class Tally:
    """How many rows of each group are selected, kept up from the rows that change. `totals` adds up their `sizes`."""

    def __init__(self, codes: np.ndarray, groups: int, mask: np.ndarray, sizes: np.ndarray | None = None) -> None:
        self._codes = codes
        self._sizes = sizes
        self.counts = np.bincount(codes[mask], minlength=groups)
        self.totals = self.counts if sizes is None else np.bincount(codes[mask], sizes[mask], groups)

    def update(self, rows: np.ndarray, mask: np.ndarray) -> None:
        codes = self._codes[rows]
        signs = mask[rows] * 2.0 - 1
        self.counts = self.counts + np.bincount(codes, signs, len(self.counts)).astype(int)
        if self._sizes is None:
            self.totals = self.counts
        else:
            totals = self.totals + np.bincount(codes, signs * self._sizes[rows], len(self.counts))
            self.totals = np.where(self.counts > 0, np.maximum(totals, 0), 0)  # rounding must leave no trace
