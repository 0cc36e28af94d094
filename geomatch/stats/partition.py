"""A crisp or fuzzy partition of rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from geomatch.core.errors import GeomatchError, listed

ROUNDING = 0.005
MAX_FUZZY_CLUSTERS = 200


@dataclass(frozen=True, eq=False)
class Partition:
    """`codes` is each row's top cluster. `u` has one column a cluster, and is None where the partition is crisp."""

    codes: np.ndarray
    c: int
    u: np.ndarray | None = None
    fuzzifier: float = 2.0

    @classmethod
    def fuzzy(cls, u: np.ndarray, fuzzifier: float) -> "Partition":
        if not 1 <= fuzzifier < np.inf:
            raise GeomatchError(f"The fuzzifier must be at least 1, not {fuzzifier:g}.")
        return cls(u.argmax(axis=1), u.shape[1], u, fuzzifier)

    def coefficient(self) -> float:
        """Bezdek's partition coefficient, PC."""
        return 1.0 if self.u is None else float(np.square(self.u).sum() / len(self.u))

    def members(self) -> Iterator[tuple[np.ndarray | slice, np.ndarray]]:
        """Each cluster's rows and their memberships. A crisp one never takes rows × clusters of memory."""
        if self.u is not None:
            yield from ((slice(None), column) for column in self.u.T)
        else:
            edges = np.cumsum(np.bincount(self.codes, minlength=self.c))[:-1]
            yield from ((rows, np.ones(len(rows))) for rows in np.split(np.argsort(self.codes, kind="stable"), edges))


def checked_memberships(columns: Mapping[str, np.ndarray]) -> np.ndarray:
    """Rows rescaled to sum to 1. A row that is null throughout stays NaN."""
    if not 2 <= len(columns) <= MAX_FUZZY_CLUSTERS:
        raise GeomatchError(f"Memberships need one column for each cluster, from 2 to {MAX_FUZZY_CLUSTERS} columns.")
    u = np.column_stack(list(columns.values()))
    sums = u.sum(axis=1)
    missing = np.isnan(u)
    faults = {
        "has a negative membership": (u < 0).any(axis=1),
        "lacks some of its memberships": missing.any(axis=1) & ~missing.all(axis=1),
        f"does not sum to 1 within {ROUNDING * len(columns):g}": (np.abs(sums - 1) > ROUNDING * len(columns) + 1e-12)
        | (sums == 0),
    }
    bad = np.logical_or.reduce(list(faults.values()))
    if bad.any():
        row = int(bad.argmax())
        fault = next(text for text, rows in faults.items() if rows[row])
        values = listed(f"{name} = {value:g}" for name, value in zip(columns, u[row], strict=True))
        raise GeomatchError(f"Row {row + 1:,} {fault}: {values}. Check that these are all the membership columns.")
    return np.asarray(u / sums[:, None])
