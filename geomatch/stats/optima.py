"""Reading the best number of clusters off a curve."""

from typing import NamedTuple

import numpy as np


class Best(NamedTuple):
    """`verdict` is `best`, `elbow`, or `end of range`, where a wider range might well find a better one."""

    position: int
    verdict: str


def best(values: np.ndarray, better: int) -> Best | None:
    """The position of the highest value or, where `better` is -1, the lowest. None for a flat curve."""
    known = np.flatnonzero(np.isfinite(values))
    if len(known) < 2 or not np.ptp(values[known]):
        return None
    position = int(np.nanargmax(better * values))
    return Best(position, "end of range" if position in (known[0], known[-1]) else "best")


def elbow(ks: np.ndarray, values: np.ndarray) -> Best | None:
    """The point that lies highest above the chord from the first to the last."""
    above = values - np.interp(ks, ks[[0, -1]], values[[0, -1]])
    return Best(int(above.argmax()), "elbow") if above.max() > 1e-12 else None
