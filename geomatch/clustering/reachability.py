"""The minimum spanning tree that HDBSCAN starts from."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from geomatch.core.jit import jit
from geomatch.core.progress import Progress, chunks, in_parallel, watched


class SpanningTree(NamedTuple):
    """The rows at the two `ends` of each link, and its length. The links are in no order."""

    ends: np.ndarray
    lengths: np.ndarray


def spanning_tree(x: np.ndarray, neighbours: int, progress: Progress) -> SpanningTree:
    """Under mutual reachability: the distance of two rows, or the core distance of either if that is longer.

    A row's core distance is the radius that holds `neighbours` rows, itself among them.
    """
    n = len(x)
    index = KDTree(x)
    cores = in_parallel(lambda rows: index.query(x[rows], [neighbours])[0][:, 0], chunks(n, 256), progress.part(0, 0.2))
    ends = np.zeros((n - 1, 2), np.int64)
    squares = np.zeros(n - 1)
    watched(_grow, [(x.T.copy(), np.concatenate(cores) ** 2, ends, squares)], progress.part(0.2, 1))
    return SpanningTree(ends, np.sqrt(squares))


@jit
def _grow(columns: np.ndarray, cores: np.ndarray, ends: np.ndarray, squares: np.ndarray, control: np.ndarray) -> None:
    """Prim's algorithm, on squared distances. The rows outside the tree are kept at the front of each array."""
    n = len(cores)
    rows = np.arange(n)
    nearest = np.zeros(n, np.int64)
    reach = np.full(n, np.inf)
    apart = np.zeros(n)
    newest = 0
    for outside in range(n - 1, 0, -1):
        if control[1]:
            return
        apart[:outside] = 0
        for variable in range(len(columns)):
            column = columns[variable]
            value = column[newest]
            column[newest] = column[outside]
            for i in range(outside):
                offset = column[i] - value
                apart[i] += offset * offset
        row = rows[newest]
        core = cores[newest]
        rows[newest] = rows[outside]
        cores[newest] = cores[outside]
        nearest[newest] = nearest[outside]
        reach[newest] = reach[outside]
        shortest = np.inf
        for i in range(outside):
            square = max(apart[i], cores[i], core)
            if square < reach[i]:
                reach[i] = square
                nearest[i] = row
            if reach[i] < shortest:
                shortest = reach[i]
                newest = i
        ends[outside - 1, 0] = nearest[newest]
        ends[outside - 1, 1] = rows[newest]
        squares[outside - 1] = shortest
        control[0] = 1 - (outside / n) ** 2
