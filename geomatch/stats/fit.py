"""Standardising variables, and sums of squares."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from geomatch.core.errors import GeomatchError, listed
from geomatch.core.progress import SILENT, Progress

_Scaling = Callable[[np.ndarray], tuple[float, float]]
# Each gives what is subtracted from a variable, and what it is then divided by.
SCALINGS: dict[str, tuple[str, _Scaling]] = {
    "z": ("z-scores", lambda x: (x.mean(), x.std(ddof=1))),
    "mad": ("Mean absolute deviation", lambda x: (x.mean(), np.abs(x - x.mean()).mean())),
    "range": ("Range from 0 to 1", lambda x: (x.min(), np.ptp(x))),
    "none": ("None", lambda x: (0.0, 1.0)),
}


@dataclass(frozen=True)
class Scale:
    """Each variable has its offset subtracted, and is divided by its unit."""

    offsets: tuple[float, ...]
    units: tuple[float, ...]

    def applied_to(self, values: np.ndarray) -> np.ndarray:
        """`values` has a column for each variable."""
        scaled: np.ndarray = values - self.offsets
        scaled /= self.units
        return scaled


def complete_rows(variables: Mapping[str, np.ndarray]) -> np.ndarray:
    """The mask of the rows that have a value for every variable."""
    if not variables:
        raise GeomatchError("Choose at least one variable.")
    for name, values in variables.items():
        if np.isnan(values).all():
            raise GeomatchError(f"{name} has no values.")
        if (np.abs(values) > 1e150).any():
            raise GeomatchError(f"{name} has infinite or enormous values. Make them null, or leave the variable out.")
    return np.asarray(np.logical_and.reduce([~np.isnan(values) for values in variables.values()]))


def standardised(variables: Mapping[str, np.ndarray], rows: np.ndarray, how: str) -> np.ndarray:
    """One column a variable, for these rows."""
    scale = scale_of(variables, rows, how)
    return scale.applied_to(np.column_stack([values[rows] for values in variables.values()]))


def scale_of(variables: Mapping[str, np.ndarray], rows: np.ndarray, how: str, progress: Progress = SILENT) -> Scale:
    """What standardises the variables among these rows."""
    if how not in SCALINGS:
        raise GeomatchError(f"There is no standardisation “{how}”. Choose from {listed(SCALINGS)}.")
    if len(rows) < 2:
        raise GeomatchError(f"Fewer than two rows have a value for all of {listed(variables)}.")
    widest = 0.0
    pairs = []
    for name, column in variables.items():
        progress.check()
        values = column[rows]
        width = np.ptp(values)
        if not width:
            raise GeomatchError(f"{name} is constant, so it cannot tell clusters apart. Leave it out.")
        widest = max(widest, width)
        if how != "none":
            pairs.append(np.ldexp(SCALINGS[how][1](near_one(values)), _exponent(values)))
    if how == "none":
        if widest < 1e-100:
            raise GeomatchError(
                f"The values of {listed(variables)} differ too little to square their differences. Standardise them."
            )
        return Scale((0.0,) * len(variables), (1.0,) * len(variables))
    return Scale(tuple(float(offset) for offset, _ in pairs), tuple(float(unit) or math.ulp(0) for _, unit in pairs))


def _exponent(values: np.ndarray) -> int:
    return int(np.frexp(np.abs(values).max())[1])


def near_one(values: np.ndarray) -> np.ndarray:
    """Scaled by a power of 2, which is exact, so that their squares neither vanish nor overflow."""
    return np.asarray(np.ldexp(values, -_exponent(values)))


def cluster_means(values: np.ndarray, codes: np.ndarray, k: int) -> np.ndarray:
    """Of one variable, over the rows that have a value. Codes from k on are left out."""
    present = ~np.isnan(values)
    counts = np.bincount(codes, present, k)[:k]
    sums = np.bincount(codes, np.where(present, values, 0), k)[:k]
    return np.asarray(np.divide(sums, counts, out=np.full(k, np.nan), where=counts > 0))


@dataclass(frozen=True)
class Fit:
    total: float
    within: np.ndarray

    @property
    def between(self) -> float:
        return max(self.total - float(self.within.sum()), 0.0)

    def figures(self) -> dict[str, float]:
        within = float(self.within.sum())
        return {"bss_tss": self.between / self.total, "tss": self.total, "wss": within, "bss": self.between}


def fit(x: np.ndarray, codes: np.ndarray, k: int) -> Fit:
    """The sums of squares of the rows of `x`, in k clusters with these `codes`."""
    codes = codes.astype(np.intp)
    sizes = np.maximum(np.bincount(codes, minlength=k), 1)
    total = 0.0
    squares = np.zeros(len(x))
    for column in map(np.ascontiguousarray, x.T):
        total += float(np.square(column - column.mean()).sum())
        squares += (column - (np.bincount(codes, column, k) / sizes)[codes]) ** 2
    return Fit(total, np.bincount(codes, squares, k))
