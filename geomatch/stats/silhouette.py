"""Exact silhouettes, classic and generalised, in memory linear in the rows."""

import math

import numpy as np

from geomatch.core.jit import jit_vectorised
from geomatch.core.progress import SILENT, Progress, chunks, in_parallel
from geomatch.geometry.graph import Graph

_BLOCK = 512
_NO_MATRIX = np.zeros((0, 0))


def silhouettes(
    x: np.ndarray,
    codes: np.ndarray,
    rows: np.ndarray | None = None,
    precomputed: bool = False,
    progress: Progress = SILENT,
    graph: Graph | None = None,
) -> np.ndarray:
    """Rousseeuw's, for `rows` against all rows. `x` is the data or, if `precomputed`, the distance matrix.

    With a `graph` they are boundary silhouettes (Wolf, Knaap and Rey 2021): only a cluster next to a row is a rival.
    """
    order = np.argsort(codes, kind="stable")
    sizes = np.bincount(codes)
    edges = np.append(0, np.cumsum(sizes))
    sorted_codes = codes[order].astype(np.int64)
    space = _space(x, order, precomputed)
    rows = np.arange(len(codes)) if rows is None else rows
    positions = np.argsort(order)

    def score(block: slice) -> np.ndarray:
        sums = _cluster_sums(*space, order, sorted_codes, edges, positions[rows[block]])
        each = np.arange(len(sums))
        home = codes[rows[block]]
        a = _ratio(sums[each, home], sizes[home] - 1)
        means = _ratio(sums, np.broadcast_to(sizes, sums.shape))
        means[each, home] = np.inf
        if graph is not None:
            means[~_bordering(graph, codes, rows[block], len(sizes))] = np.inf
        return _score(a, means.min(axis=1))

    return np.concatenate(in_parallel(score, _blocks(len(rows), len(codes), 1 + len(space[0]) / 5), progress))


def border_rows(graph: Graph, codes: np.ndarray) -> np.ndarray:
    """The rows with a neighbour in another cluster. All others have a boundary silhouette of 0."""
    a, b = graph.pairs()
    return np.flatnonzero(np.bincount(a[codes[a] != codes[b]], minlength=len(codes)))


def _bordering(graph: Graph, codes: np.ndarray, rows: np.ndarray, k: int) -> np.ndarray:
    """For each of the rows, the clusters that it has a neighbour in."""
    degrees = graph.indptr[rows + 1] - graph.indptr[rows]
    each = np.repeat(np.arange(len(rows)), degrees)
    links = np.arange(len(each)) + (graph.indptr[rows] - np.cumsum(degrees) + degrees)[each]
    borders_on = np.zeros((len(rows), k), bool)
    borders_on[each, codes[graph.indices[links]]] = True
    return borders_on


def generalised_silhouettes(
    x: np.ndarray, u: np.ndarray, rows: np.ndarray | None = None, precomputed: bool = False, progress: Progress = SILENT
) -> np.ndarray:
    """Rawashdeh and Ralescu's (2012). `u` has one column a cluster."""
    n, c = u.shape
    order = np.arange(n)
    space = _space(x, order, precomputed)
    by_cluster = np.ascontiguousarray(u.T, float)
    rows = order if rows is None else rows
    intra = np.equal(*np.triu_indices(c))

    def score(block: slice) -> np.ndarray:
        sums = _weighted_sums(*space, order, by_cluster, rows[block].astype(np.int64))
        means = _ratio(sums[..., 0], sums[..., 1])
        return _score(means[:, intra].min(axis=1), means[:, ~intra].min(axis=1, initial=np.inf))

    return np.concatenate(in_parallel(score, _blocks(len(rows), n, 1 + c * c / 8), progress))


def _space(x: np.ndarray, order: np.ndarray, precomputed: bool) -> tuple[np.ndarray, np.ndarray]:
    if precomputed:
        return _NO_MATRIX, np.require(x, float, ["C", "W"])
    return np.ascontiguousarray(x[order].T, float), _NO_MATRIX


def _blocks(rows: int, n: int, cost: float) -> list[slice]:
    """Short enough for Cancel to be felt at once."""
    return chunks(rows, int(np.clip(5e7 / (n * cost), 1, 256)))


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.asarray(np.divide(above, below, out=np.full(above.shape, np.inf), where=below > 0))


def _score(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """0 where either mean is missing, or both are 0."""
    larger = np.maximum(a, b)
    known = np.isfinite(larger) & (larger > 0)
    scores = np.zeros(len(a))
    scores[known] = (b[known] - a[known]) / larger[known]
    return scores


@jit_vectorised
def _distances(columns: np.ndarray, matrix: np.ndarray, order: np.ndarray, j: int, start: int, out: np.ndarray) -> None:
    if len(matrix):
        for k in range(len(out)):
            out[k] = matrix[order[j], order[start + k]]
        return
    out[:] = 0.0
    for variable in range(len(columns)):
        value = columns[variable, j]
        others = columns[variable, start:]
        for k in range(len(out)):
            out[k] += (others[k] - value) * (others[k] - value)
    for k in range(len(out)):
        out[k] = math.sqrt(out[k])


@jit_vectorised
def _cluster_sums(
    columns: np.ndarray, matrix: np.ndarray, order: np.ndarray, codes: np.ndarray, edges: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """The sum of each row's distances to each cluster. Clusters lie one after another, between `edges`."""
    sums = np.zeros((len(rows), len(edges) - 1))
    buffer = np.empty(_BLOCK)
    for start in range(0, len(order), _BLOCK):
        stop = min(start + _BLOCK, len(order))
        d = buffer[: stop - start]
        for i in range(len(rows)):
            _distances(columns, matrix, order, rows[i], start, d)
            for cluster in range(codes[start], codes[stop - 1] + 1):
                members = d[max(edges[cluster] - start, 0) : edges[cluster + 1] - start]
                total = 0.0
                for k in range(len(members)):
                    total += members[k]
                sums[i, cluster] += total
    return sums


@jit_vectorised
def _weighted_sums(
    columns: np.ndarray, matrix: np.ndarray, order: np.ndarray, u: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """Σ w d and Σ w for each row and each r <= s. With r = s, the inter weight is the intra weight."""
    c, n = u.shape
    sums = np.zeros((len(rows), c * (c + 1) // 2, 2))
    d = np.zeros(_BLOCK)
    block = np.zeros((c, _BLOCK))
    for start in range(0, n, _BLOCK):
        size = min(_BLOCK, n - start)
        for r in range(c):
            for k in range(_BLOCK):
                block[r, k] = u[r, start + k] if k < size else 0.0
        for i in range(len(rows)):
            j = rows[i]
            _distances(columns, matrix, order, j, start, d[:size])
            itself = start <= j < start + size
            if itself:  # left out by a weight of 0: subtracting it afterwards would swamp tiny memberships
                block[:, j - start] = 0.0
            pair = 0
            for r in range(c):
                for s in range(r, c):
                    row_in_r = u[r, j]
                    row_in_s = u[s, j]
                    weighted = 0.0
                    weights = 0.0
                    for k in range(_BLOCK):
                        r_with_s = row_in_r if row_in_r < block[s, k] else block[s, k]
                        s_with_r = row_in_s if row_in_s < block[r, k] else block[r, k]
                        w = r_with_s if r_with_s > s_with_r else s_with_r
                        weighted += w * d[k]
                        weights += w
                    sums[i, pair, 0] += weighted
                    sums[i, pair, 1] += weights
                    pair += 1
            if itself:
                for r in range(c):
                    block[r, j - start] = u[r, j]
    return sums
