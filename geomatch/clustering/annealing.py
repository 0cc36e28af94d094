"""Improving regions by moving rows across their borders, for AZP and max-p."""

import math

import numpy as np

from geomatch.clustering.problem import Problem
from geomatch.jit import jit
from geomatch.progress import Progress, watched
from geomatch.stats.fit import fit

# Temperatures are multiples of the start's within sum of squares a row.
_HOT, _COLD = 1.5, 0.03
_SEARCH = 200


def improve(problem: Problem, starts: list[np.ndarray], moves: int, progress: Progress) -> np.ndarray:
    """The best of one chain from each start, and never worse than a start. Each chain tries `moves` moves."""
    x, graph = problem.x - problem.x.mean(axis=0), problem.graph
    # Unsigned, so that the compiled loop need not test each index for counting from the end.
    indices = graph.indices.astype(np.uint32)
    starts = [np.unique(start, return_inverse=True)[1].astype(np.uint32) for start in starts]

    def within(codes: np.ndarray) -> float:
        return float(fit(x, codes, codes.max() + 1).within.sum())

    def call(start: np.ndarray, hot: float, seed: int) -> tuple[object, ...]:
        return x, graph.indptr, indices, problem.amounts, problem.floor, start.copy(), hot, moves, seed

    calls = [
        call(start, _HOT * within(start) / len(x), seed)
        for start, seed in zip(starts, problem.seeds(len(starts)), strict=True)
    ]
    calls.append(call(min(starts, key=within), 0.0, 0))
    return min(watched(_anneal, calls, progress), key=within).astype(np.int32)


@jit
def _stays_connected(
    indptr: np.ndarray, indices: np.ndarray, codes: np.ndarray, row: int, mark: np.ndarray, base: int, work: np.ndarray
) -> bool:
    """Whether the region holds together without the row.

    One search starts from each of its neighbours there, and searches that meet are joined. They all join, or one
    runs dry, usually within a few steps. A search that grows too long counts as a no, which is safe.
    """
    queue, group, open_ends = work[0], work[1], work[2]
    own, count = codes[row], 0
    for link in range(indptr[row], indptr[row + 1]):
        if codes[indices[link]] == own:
            queue[count], group[count], open_ends[count], mark[indices[link]] = indices[link], count, 1, base + count
            count += 1
    groups, limit = count, count + _SEARCH
    for head in range(limit):
        if groups <= 1 or count >= limit:
            break
        at = queue[head]
        mine = mark[at] - base
        while group[mine] != mine:
            mine = group[mine]
        for link in range(indptr[at], indptr[at + 1]):
            other = indices[link]
            if codes[other] != own or other == row:
                continue
            if mark[other] < base:
                mark[other], queue[count] = base + mine, other
                count += 1
                open_ends[mine] += 1
                continue
            theirs = mark[other] - base
            while group[theirs] != theirs:
                theirs = group[theirs]
            if theirs != mine:
                group[theirs] = mine
                open_ends[mine] += open_ends[theirs]
                groups -= 1
        open_ends[mine] -= 1
        if not open_ends[mine]:
            break
    return groups == 1


@jit
def _anneal(
    x: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    amounts: np.ndarray,
    floor: float,
    codes: np.ndarray,
    hot: float,
    moves: int,
    seed: int,
    control: np.ndarray,
) -> np.ndarray:
    """Sweeps over the border rows, cooling steadily, and then only downhill until no move helps."""
    np.random.seed(seed)
    n, d = x.shape
    k = codes.max() + 1
    sizes, held, means = np.zeros(k), np.zeros(k), np.zeros((k, d))
    foreign, degree = np.zeros(n, np.int32), 0
    for row in range(n):
        sizes[codes[row]] += 1
        held[codes[row]] += amounts[row]
        for v in range(d):
            means[codes[row], v] += (x[row, v] - means[codes[row], v]) / sizes[codes[row]]
        degree = max(degree, indptr[row + 1] - indptr[row])
        for link in range(indptr[row], indptr[row + 1]):
            foreign[row] += codes[indices[link]] != codes[row]
    mark, base, work = np.zeros(n, np.int64), 0, np.empty((3, _SEARCH + 2 * degree + 1), np.int64)
    tried = 0 if hot else moves
    while not control[1]:
        control[0] = min(tried / moves, 1.0)
        heat = hot * (_COLD / _HOT) ** (tried / moves) if tried < moves else 0.0
        tried += 1 + n // 16
        moved = False
        for row in range(n):
            if not foreign[row] or sizes[codes[row]] == 1 or held[codes[row]] - amounts[row] < floor:
                continue
            tried += 1
            own, saving = codes[row], 0.0
            for v in range(d):
                saving += (x[row, v] - means[own, v]) ** 2
            saving *= sizes[own] / (sizes[own] - 1)
            # While hot, one link across the border is drawn. When cold, the best is taken.
            skip = int(np.random.random() * foreign[row]) if heat else 0
            to, change = own, np.inf
            for link in range(indptr[row], indptr[row + 1]):
                other = codes[indices[link]]
                skip -= other != own
                if other != own and skip < 0:
                    cost = 0.0
                    for v in range(d):
                        cost += (x[row, v] - means[other, v]) ** 2
                    cost = cost * sizes[other] / (sizes[other] + 1) - saving
                    if cost < change:
                        to, change = other, cost
                    if heat:
                        break
            if change >= -1e-10 * saving and (change >= 12 * heat or np.random.random() >= math.exp(-change / heat)):
                continue
            base += degree + 1
            if not _stays_connected(indptr, indices, codes, row, mark, base, work):
                continue
            for region, sign in ((own, -1), (to, 1)):
                sizes[region] += sign
                held[region] += sign * amounts[row]
                for v in range(d):
                    means[region, v] += sign * (x[row, v] - means[region, v]) / sizes[region]
            codes[row], moved = to, True
            for link in range(indptr[row], indptr[row + 1]):
                step = np.int32(codes[indices[link]] == own) - np.int32(codes[indices[link]] == to)
                foreign[indices[link]] += step
                foreign[row] += step
        if not heat and (not moved or tried > 2 * moves + 100 * n):
            break
    control[0] = 1
    return codes
