"""Searching a graph in CSR form."""

import numpy as np

from geomatch.core.jit import jit


@jit
def root(parent: np.ndarray, row: int) -> int:
    """Of a union-find forest, which it flattens on the way."""
    while parent[row] != row:
        parent[row] = parent[parent[row]]
        row = parent[row]
    return np.int64(row)  # type: ignore[return-value]


@jit
def components(indptr: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Numbered by their first rows. scipy's holds the GIL, for a quarter of a second at a million rows."""
    parent = np.arange(len(indptr) - 1).astype(np.int32)
    count = 0
    for row in range(len(parent)):
        for link in range(indptr[row], indptr[row + 1]):
            if indices[link] < row:
                a, b = root(parent, row), root(parent, indices[link])
                parent[max(a, b)] = min(a, b)
    for row in range(len(parent)):
        is_first = parent[row] == row
        parent[row] = count if is_first else parent[parent[row]]
        count += is_first
    return parent


@jit
def breadth_first(indptr: np.ndarray, indices: np.ndarray, start: int, depth: np.ndarray, queue: np.ndarray) -> int:
    """Fill `depth`, which is -1 until reached, and `queue` with the rows in the order found. Returns how many."""
    queue[0] = start
    depth[start] = 0
    head = 0
    count = 1
    while head < count:
        row = queue[head]
        head += 1
        for link in range(indptr[row], indptr[row + 1]):
            if depth[indices[link]] < 0:
                depth[indices[link]] = depth[row] + 1
                queue[count] = indices[link]
                count += 1
    return count
