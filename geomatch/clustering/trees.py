"""Spanning trees, and cutting them into regions."""

import heapq

import numpy as np

from geomatch.clustering.problem import Problem, Solution
from geomatch.core.errors import GeomatchError, counted
from geomatch.core.jit import jit
from geomatch.core.progress import Progress, watched
from geomatch.geometry.graph import Graph


@jit
def link_lengths(x: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Squared, which ranks them alike."""
    lengths = np.zeros(len(a))
    for link in range(len(a)):
        for v in range(x.shape[1]):
            lengths[link] += (x[a[link], v] - x[b[link], v]) ** 2
    return lengths


def cut_tree(problem: Problem, tree: np.ndarray, progress: Progress) -> list[Solution]:
    """k - 1 times, remove the edge that lowers the within sum of squares most and leaves room for k regions.

    The problem's one bound, if it has one, is a floor.
    """
    n = len(problem.x)
    components = problem.graph.component_count
    forest = Graph.from_pairs(n, *tree.T)
    order, parent = _depth_first(forest.indptr, forest.indices)
    centred = problem.x - problem.x.mean(axis=0)
    amounts = np.zeros(n)
    floor = 0.0
    if len(problem.quotas) > 1:
        raise GeomatchError("SKATER and REDCAP take a floor on only one column. Use azp or maxp for several.")
    if problem.quotas:
        amounts = problem.quotas[0].amounts
        floor = problem.quotas[0].limits[0]

    def cuts_for(k: int, spare: int) -> np.ndarray:
        return watched(_cut, [(centred, order.copy(), parent, amounts, floor, k - 1, spare)], progress)[0]

    # Cuts that reach k without looking ahead left room all along, and serve every smaller k too.
    greedy = cuts_for(max(problem.ks), n)
    solutions = []
    for k in problem.ks:
        cuts = greedy[: k - 1]
        if len(cuts) < k - 1:
            room = int(_pack(amounts, floor, order, parent, np.zeros((n, 4))))
            if room < k + components - 1:
                raise GeomatchError(
                    f"With this floor the tree can be cut into only {counted(room - components + 1, 'region')}, "
                    f"not k = {k}. Lower k or the floor, or use azp or maxp, which are not bound to a tree."
                )
            cuts = cuts_for(k, room - (k + components - 1))
        keep = parent >= 0
        keep[cuts] = False
        solutions.append(Solution(Graph.from_pairs(n, np.flatnonzero(keep), parent[keep]).components))
    return solutions


@jit
def _depth_first(indptr: np.ndarray, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows with every subtree in one stretch, and each row's parent or -1."""
    n = len(indptr) - 1
    order = np.empty(n, np.int64)
    parent = np.full(n, -2)
    stack = np.empty(n, np.int64)
    count = 0
    for start in range(n):
        if parent[start] != -2:
            continue
        parent[start] = -1
        stack[0] = start
        depth = 1
        while depth:
            depth -= 1
            row = order[count] = stack[depth]
            count += 1
            for other in indices[indptr[row] : indptr[row + 1]]:
                if parent[other] == -2:
                    parent[other] = row
                    stack[depth] = other
                    depth += 1
    return order, parent


@jit
def _closed(regions: float, rest: float, floor: float) -> tuple[float, float]:
    return (regions + 1, 0.0) if rest >= floor else (regions, rest)


@jit
def _pack(amounts: np.ndarray, floor: float, rows: np.ndarray, parent: np.ndarray, packed: np.ndarray) -> float:
    """The most regions that whole trees allow: from the leaves, close one as soon as it can (Perl and Schach 1981).

    A row's line of `packed` gets the regions closed and the amount left open in its subtree, and then in all the rest.
    """
    for row in rows:
        packed[row, 0], packed[row, 1], packed[row, 2], packed[row, 3] = 0, amounts[row], 0, 0
    room = 0.0
    for i in range(len(rows) - 1, -1, -1):
        row = rows[i]
        regions, rest = _closed(packed[row, 0], packed[row, 1], floor)
        if i == 0 or parent[row] < 0:
            room += regions
        else:
            packed[parent[row], 0] += regions
            packed[parent[row], 1] += rest
    for row in rows[1:]:
        up = parent[row]
        if up >= 0:
            regions, rest = _closed(packed[row, 0], packed[row, 1], floor)
            packed[row, 2], packed[row, 3] = _closed(
                packed[up, 0] + packed[up, 2] - regions, packed[up, 1] - rest + packed[up, 3], floor
            )
    return room


@jit
def _best_cut(
    x: np.ndarray,
    amounts: np.ndarray,
    floor: float,
    rows: np.ndarray,
    parent: np.ndarray,
    sums: np.ndarray,
    wastes: np.ndarray,
) -> tuple[float, int, int]:
    """Of one tree's rows, in depth-first order: the gain, and the position and size of the subtree to cut off.

    A row that `wastes` marks stays with its parent.
    """
    d = x.shape[1]
    for row in rows:
        for v in range(d):
            sums[row, v] = x[row, v]
        sums[row, d], sums[row, d + 1] = 1, amounts[row]
    for row in rows[:0:-1]:
        for v in range(d + 2):
            sums[parent[row], v] += sums[row, v]
    top = rows[0]
    most = -1.0
    at = 0
    for i in range(1, len(rows)):
        row = rows[i]
        if wastes[row] or (floor > 0 and min(sums[row, d + 1], sums[top, d + 1] - sums[row, d + 1]) < floor):
            continue
        size = sums[row, d]
        rest = sums[top, d] - sums[row, d]
        gain = 0.0
        for v in range(d):
            gain += (sums[row, v] / size - (sums[top, v] - sums[row, v]) / rest) ** 2
        gain *= size * rest / (size + rest)
        if gain > most:
            most = gain
            at = i
    return most, at, int(sums[rows[at], d])


@jit
def _cut(
    x: np.ndarray,
    order: np.ndarray,
    parent: np.ndarray,
    amounts: np.ndarray,
    floor: float,
    wanted: int,
    spare: int,
    control: np.ndarray,
) -> np.ndarray:
    """The rows that are cut from their parents, in turn. At most `spare` cuts cost the forest room for a region."""
    n = len(x)
    looking = spare < len(x)
    sums = np.zeros((n, x.shape[1] + 2))
    cuts = np.zeros(wanted, np.int64)
    count = 0
    packed = np.zeros((n if looking else 0, 4))
    wastes = np.zeros(n, np.bool_)
    free = np.zeros(n, np.bool_)
    pending = [(0, 0)][:0]
    stop = n
    moved = np.zeros(n, np.int64)
    for start in range(n - 1, -1, -1):
        if parent[order[start]] < 0:
            pending.append((start, stop))
            stop = start
    heap = [(0.0, 0, 0, 0, 0)][:0]
    while count < wanted and not control[1]:
        while pending:
            start, stop = pending.pop()
            rows = order[start:stop]
            if looking:
                room = _pack(amounts, floor, rows, parent, packed)
                for row in rows:
                    wastes[row] = _closed(packed[row, 0], packed[row, 1], floor)[0] + packed[row, 2] < room
            gain, at, size = _best_cut(x, amounts, floor, rows, parent, sums, free if spare else wastes)
            if gain >= 0:
                heapq.heappush(heap, (-gain, start, stop, start + at, size))
        if not heap:
            break
        _, start, stop, at, size = heapq.heappop(heap)
        if wastes[order[at]]:
            if not spare:
                pending.append((start, stop))
                continue
            spare -= 1
        cuts[count] = order[at]
        count += 1
        control[0] = count / wanted
        # Move the subtree behind the rest, so that each is again one stretch.
        for i in range(at, stop):
            moved[i + stop - at - size if i < at + size else i - size] = order[i]
        for i in range(at, stop):
            order[i] = moved[i]
        pending.append((start, stop - size))
        pending.append((stop - size, stop))
    return cuts[:count]
