"""Spanning trees, and cutting them into regions."""

import heapq

import numpy as np

from geomatch.clustering.problem import Problem, Solution
from geomatch.errors import GeomatchError, counted
from geomatch.geometry.graph import Graph
from geomatch.jit import jit
from geomatch.progress import Progress, watched


@jit
def link_lengths(x: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Squared, which ranks them alike."""
    lengths = np.zeros(len(a))
    for link in range(len(a)):
        for v in range(x.shape[1]):
            lengths[link] += (x[a[link], v] - x[b[link], v]) ** 2
    return lengths


def cut_tree(problem: Problem, tree: np.ndarray, progress: Progress) -> list[Solution]:
    """k - 1 times, remove the edge that lowers the within sum of squares most and keeps the floor."""
    n, wanted = len(problem.x), max(problem.ks)
    forest = Graph.from_pairs(n, *tree.T)
    centred = problem.x - problem.x.mean(axis=0)
    call = centred, forest.indptr, forest.indices, problem.amounts, problem.floor, wanted - 1
    cuts, parent = watched(_cut, [call], progress)[0]
    if len(cuts) < wanted - 1:
        raise GeomatchError(
            f"With this floor the tree can be cut into only {counted(len(cuts) + 1, 'region')}, not k = {wanted}. "
            "Lower k or the floor, or use maxp."
        )
    solutions = []
    for k in problem.ks:
        keep = parent >= 0
        keep[cuts[: k - 1]] = False
        solutions.append(Solution(Graph.from_pairs(n, np.flatnonzero(keep), parent[keep]).components))
    return solutions


@jit
def _depth_first(indptr: np.ndarray, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows with every subtree in one stretch, and each row's parent or -1."""
    n = len(indptr) - 1
    order, parent, stack, count = np.empty(n, np.int64), np.full(n, -2), np.empty(n, np.int64), 0
    for start in range(n):
        if parent[start] != -2:
            continue
        parent[start], stack[0], depth = -1, start, 1
        while depth:
            depth -= 1
            row = order[count] = stack[depth]
            count += 1
            for other in indices[indptr[row] : indptr[row + 1]]:
                if parent[other] == -2:
                    parent[other], stack[depth] = row, other
                    depth += 1
    return order, parent


@jit
def _best_cut(
    x: np.ndarray, amounts: np.ndarray, floor: float, rows: np.ndarray, parent: np.ndarray, sums: np.ndarray
) -> tuple[float, int, int]:
    """Of one tree's rows, in depth-first order: the gain, and the position and size of the subtree to cut off."""
    d = x.shape[1]
    for row in rows:
        for v in range(d):
            sums[row, v] = x[row, v]
        sums[row, d], sums[row, d + 1] = 1, amounts[row]
    for row in rows[:0:-1]:
        for v in range(d + 2):
            sums[parent[row], v] += sums[row, v]
    top, most, at = rows[0], -1.0, 0
    for i in range(1, len(rows)):
        row = rows[i]
        if floor > 0 and min(sums[row, d + 1], sums[top, d + 1] - sums[row, d + 1]) < floor:
            continue
        size, rest, gain = sums[row, d], sums[top, d] - sums[row, d], 0.0
        for v in range(d):
            gain += (sums[row, v] / size - (sums[top, v] - sums[row, v]) / rest) ** 2
        gain *= size * rest / (size + rest)
        if gain > most:
            most, at = gain, i
    return most, at, int(sums[rows[at], d])


@jit
def _cut(
    x: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    amounts: np.ndarray,
    floor: float,
    wanted: int,
    control: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The rows that are cut from their parents, in turn, and all rows' parents."""
    order, parent = _depth_first(indptr, indices)
    sums, cuts, count = np.empty((len(x), x.shape[1] + 2)), np.empty(wanted, np.int64), 0
    pending, stop = [(0, 0)][:0], len(x)
    for start in range(len(x) - 1, -1, -1):
        if parent[order[start]] < 0:
            pending.append((start, stop))
            stop = start
    heap = [(0.0, 0, 0, 0, 0)][:0]
    while count < wanted and not control[1]:
        while pending:
            start, stop = pending.pop()
            gain, at, size = _best_cut(x, amounts, floor, order[start:stop], parent, sums)
            if gain >= 0:
                heapq.heappush(heap, (-gain, start, stop, start + at, size))
        if not heap:
            break
        _, start, stop, at, size = heapq.heappop(heap)
        cuts[count] = order[at]
        count += 1
        control[0] = count / wanted
        # Move the subtree behind the rest, so that each is again one stretch.
        moved = np.concatenate((order[at + size : stop], order[at : at + size]))
        for i in range(len(moved)):
            order[at + i] = moved[i]
        pending.append((start, stop - size))
        pending.append((stop - size, stop))
    return cuts[:count], parent
