"""Principal components of standardised variables."""

import re
from dataclasses import dataclass

import numpy as np

from geomatch.core.errors import GeomatchError

Matrix = tuple[tuple[float, ...], ...]


def as_matrix(array: np.ndarray) -> Matrix:
    """A two-dimensional array as a record can hold it."""
    return tuple(map(tuple, array.tolist()))


@dataclass(frozen=True)
class Rotation:
    """Scores are the variables less their `means`, times the `loadings`, over the `units`.

    `loadings` is variables by components, with unit columns, and `shares` is each one's share of the variance.
    """

    means: tuple[float, ...]
    loadings: Matrix
    units: tuple[float, ...]
    shares: tuple[float, ...]

    def applied_to(self, x: np.ndarray) -> "Components":
        """The components of any rows."""
        return Components((x - self.means) @ np.array(self.loadings) / self.units, self)


@dataclass(frozen=True, eq=False)
class Components:
    """The `scores` that some rows get by a `rotation`."""

    scores: np.ndarray
    rotation: Rotation

    @property
    def loadings(self) -> np.ndarray:
        return np.array(self.rotation.loadings)

    @property
    def shares(self) -> np.ndarray:
        return np.array(self.rotation.shares)


def principal_components(x: np.ndarray, wanted: str, whiten: bool = False) -> Components:
    """The first components of the columns of `x`: `wanted` is their number, or a share of the variance such as `90%`.

    Each keeps its variance unless `whiten` sets that to 1. Its largest loading is positive.
    """
    means = x.mean(axis=0)
    centred = x - means
    variances, axes = np.linalg.eigh(centred.T @ centred / (len(x) - 1))
    variances = np.maximum(variances[::-1], 0)
    axes = axes[:, ::-1]
    shares = variances / variances.sum()
    count = _count(wanted, shares)
    loadings = axes[:, :count]
    loadings = loadings * np.sign(loadings[np.abs(loadings).argmax(axis=0), np.arange(count)])
    units = np.sqrt(variances[:count]) if whiten else np.ones(count)
    rotation = Rotation(
        tuple(means.tolist()), as_matrix(loadings), tuple(units.tolist()), tuple(shares[:count].tolist())
    )
    return Components(centred @ loadings / units, rotation)


def _count(wanted: str, shares: np.ndarray) -> int:
    # A component without variance is rounding error, which standardising would blow up into a variable.
    most = int(np.count_nonzero(shares > 1e-12))
    if share := re.fullmatch(r"\s*([0-9]{1,3}(?:\.[0-9]+)?)\s*%\s*", wanted):
        if not 0 < float(share[1]) <= 100:
            raise GeomatchError(f"Components can explain from above 0% to 100% of the variance, not {wanted}.")
        return min(int(np.searchsorted(np.cumsum(shares), float(share[1]) / 100 - 1e-12)) + 1, most)
    if not re.fullmatch(r"\s*[0-9]{1,6}\s*", wanted):
        raise GeomatchError(f"Give a number of components, such as 4, or a share, such as 90%, not “{wanted}”.")
    if not 1 <= int(wanted) <= most:
        raise GeomatchError(f"These variables have from 1 to {most} principal components, not {int(wanted)}.")
    return int(wanted)
