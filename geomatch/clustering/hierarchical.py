"""Agglomerative clustering: nearest-neighbour chains (see Müllner 2011), and a spanning tree for single linkage.

Each loop fills `merges` with a row of either cluster, and `heights`, in the order in which it finds them.
"""

import math

import numpy as np

from geomatch.clustering.problem import Problem, Solution
from geomatch.clustering.spanning import spanning_tree
from geomatch.clustering.ward import followed, ward
from geomatch.core.errors import GeomatchError
from geomatch.core.jit import jit
from geomatch.core.progress import Progress, watched
from geomatch.geometry.graph import Graph
from geomatch.stats.fit import near_one

MAX_MATRIX_ROWS = 25_000  # 2.5 GB of distances
MAX_WARD_ROWS = 300_000


def solve(problem: Problem) -> list[Solution]:
    """Cut one tree of `problem.linkage` at each k."""
    x = problem.x
    linkage = problem.linkage
    if linkage in ("complete", "average") and len(x) > MAX_MATRIX_ROWS:
        raise GeomatchError(
            f"{linkage.capitalize()} linkage needs {4 * len(x) ** 2 / 1e9:,.1f} GB for {len(x):,} rows; the limit is "
            f"{MAX_MATRIX_ROWS:,} rows. Use ward or single linkage."
        )
    if linkage == "ward" and len(x) > MAX_WARD_ROWS:
        raise GeomatchError(
            f"Ward linkage takes time quadratic in the rows; the limit is {MAX_WARD_ROWS:,}. Use kmeans or schc."
        )
    merges = tree(x, linkage, problem.progress)
    return [Solution(Graph.from_pairs(len(x), *merges[: len(x) - k].T).components) for k in problem.ks]


def tree(x: np.ndarray, linkage: str, progress: Progress) -> np.ndarray:
    """For each merge of the rows of `x`, lowest first, a row of either cluster."""
    if linkage == "single":
        return spanning_tree(near_one(x), 1, progress).ends
    n = len(x)
    merges = np.zeros((n - 1, 2), np.int64)
    heights = np.zeros(n - 1)
    if linkage == "ward":
        ward(x, merges, heights, progress)
    else:
        columns = np.array(x.T, float, order="C")
        distances = np.empty(n * (n - 1) // 2)
        starts = np.arange(n) * (2 * n - np.arange(n) - 3) // 2 - 1
        watched(_fill, [(columns, distances, starts, half) for half in (0, 1)], progress.part(0, 0.2))
        call = distances, starts, linkage == "average", np.ones(n), np.arange(n), merges, heights
        watched(_by_matrix, [call], progress.part(0.2, 1))
    return merges[np.argsort(heights, kind="stable")]


@jit
def _squares(columns: np.ndarray, at: int, start: int, out: np.ndarray) -> None:
    """The squared distances from position `at` to those from `start` on, in loops that use vector instructions."""
    for j in range(len(out)):
        out[j] = 0.0
    for v in range(0, len(columns) - 1, 2):
        xs = columns[v, start:]
        ys = columns[v + 1, start:]
        x = columns[v, at]
        y = columns[v + 1, at]
        for j in range(len(out)):
            out[j] += (xs[j] - x) * (xs[j] - x) + (ys[j] - y) * (ys[j] - y)
    if len(columns) % 2:
        xs = columns[-1, start:]
        x = columns[-1, at]
        for j in range(len(out)):
            out[j] += (xs[j] - x) * (xs[j] - x)


@jit
def _fill(columns: np.ndarray, distances: np.ndarray, starts: np.ndarray, first: int, control: np.ndarray) -> None:
    """Every other row of the distances. That between rows i < j lies at `starts[i] + j`."""
    n = len(starts)
    for i in range(first, n - 1, 2):
        if control[1]:
            return
        line = distances[starts[i] + i + 1 : starts[i] + n]
        _squares(columns, i, i + 1, line)
        for j in range(len(line)):
            line[j] = math.sqrt(line[j])
        control[0] = 1 - (1 - i / n) ** 2


@jit
def _by_matrix(
    distances: np.ndarray,
    starts: np.ndarray,
    average: bool,
    sizes: np.ndarray,
    living: np.ndarray,
    merges: np.ndarray,
    heights: np.ndarray,
    control: np.ndarray,
) -> None:
    """Complete or average linkage. A cluster goes by its last row, and `living` lists the clusters in order."""
    n = len(sizes)
    chain = np.empty(n, np.int64)
    length = 0
    count = n
    while count > 1 and not control[1]:
        if length == 0:
            chain[0] = living[0]
            length = 1
        a = chain[length - 1]
        b = chain[length - 2] if length > 1 else living[1 if a == living[0] else 0]
        least = distances[starts[min(a, b)] + max(a, b)]
        for i in range(count):
            other = living[i]
            if other != a and distances[starts[min(a, other)] + max(a, other)] < least:
                b = other
                least = distances[starts[min(a, other)] + max(a, other)]
        length, merge = followed(chain, length, b)
        if not merge:
            continue
        merges[n - count, 0] = a
        merges[n - count, 1] = b
        heights[n - count] = least
        a, b = min(a, b), max(a, b)
        count -= 1
        of_a, of_b = sizes[a] / (sizes[a] + sizes[b]), sizes[b] / (sizes[a] + sizes[b])
        sizes[b] += sizes[a]
        for i in range(count):
            other = living[i] = living[i] if living[i] < a else living[i + 1]
            if other != b:
                to_a = distances[starts[min(a, other)] + max(a, other)]
                at = starts[min(b, other)] + max(b, other)
                distances[at] = of_a * to_a + of_b * distances[at] if average else max(to_a, distances[at])
        control[0] = 1 - (count / n) ** 2
