"""max-p regions (Duque, Anselin and Rey 2012)."""

import heapq

import numpy as np

from geomatch.clustering.annealing import improve
from geomatch.clustering.problem import Problem, Solution
from geomatch.geometry.search import breadth_first
from geomatch.jit import jit
from geomatch.progress import in_parallel
from geomatch.stats.fit import fit

_FREE, _LEFT_OVER = -1, -2


def solve(problem: Problem) -> list[Solution]:
    x, graph, n = problem.x, problem.graph, len(problem.x)

    def grow(seed: int) -> np.ndarray:
        return _grow(x, graph.indptr, graph.indices, problem.amounts, problem.floor, seed)

    grown = in_parallel(grow, problem.seeds(int(np.clip(2_000_000 // n, 4, 100))), problem.progress.part(0, 0.3))
    p = max(codes.max() for codes in grown) + 1
    best = sorted((codes for codes in grown if codes.max() + 1 == p), key=lambda codes: fit(x, codes, p).within.sum())
    moves = int(np.clip(300 * n, 50_000, 5_000_000))
    return [Solution(improve(problem, (best * 2)[:2], moves, problem.progress.part(0.3, 1)))]


@jit
def _sweep(indptr: np.ndarray, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows by their steps from one far end of their component, and those steps."""
    n = len(indptr) - 1
    depth, order, count, first = np.full(n, -1, np.int32), np.empty(n, np.int32), 0, np.random.randint(n)
    for i in range(n):
        if depth[(first + i) % n] < 0:
            size = breadth_first(indptr, indices, (first + i) % n, depth, order[count:])
            for row in order[count : count + size]:
                depth[row] = -1
            end = np.int64(order[count + size - 1 - np.random.randint(size // 8 + 1)])
            count += breadth_first(indptr, indices, int(end), depth, order[count:])
    return order, depth


@jit
def _grow(
    x: np.ndarray, indptr: np.ndarray, indices: np.ndarray, amounts: np.ndarray, floor: float, seed: int
) -> np.ndarray:
    """Regions are packed along a sweep of the map, which strands few rows, and each stops just past the floor."""
    np.random.seed(seed)
    n = len(x)
    order, depth = _sweep(indptr, indices)
    codes, offered, members = np.full(n, _FREE), np.full(n, -1), np.empty(n, np.int64)
    means, p, hugging = np.zeros_like(x), 0, 0.5 + 2 * np.random.random()
    for start in order:
        if codes[start] != _FREE:
            continue
        heap, held, size = [(0.0, np.int64(start), 0)], 0.0, 0
        while heap and held < floor:
            _, row, steps = heap[0]
            if held + amounts[row] >= floor:
                for _, other, _ in heap:
                    if held + amounts[other] >= floor and amounts[other] < amounts[row]:
                        row = other
            else:
                heapq.heappop(heap)
            codes[row], members[size] = p, row
            held, size = held + amounts[row], size + 1
            for other in indices[indptr[row] : indptr[row + 1]]:
                if codes[other] == _FREE and offered[other] != start:
                    offered[other] = start
                    rank = steps + hugging * depth[other] + 2 * np.random.random()
                    heapq.heappush(heap, (rank, np.int64(other), steps + 1))
        for row in members[:size]:
            if held < floor:
                codes[row] = _LEFT_OVER
            else:
                for v in range(x.shape[1]):
                    means[p, v] += x[row, v] / size
        p += held >= floor
    _hand_out(x, indptr, indices, means, codes)
    return codes


@jit
def _hand_out(x: np.ndarray, indptr: np.ndarray, indices: np.ndarray, means: np.ndarray, codes: np.ndarray) -> None:
    """Left-over rows join the neighbouring region that they are most like."""
    waiting = list(np.flatnonzero(codes < 0))
    while waiting:
        row, least = waiting.pop(), np.inf
        if codes[row] >= 0:
            continue
        for other in indices[indptr[row] : indptr[row + 1]]:
            cost = 0.0
            for v in range(x.shape[1] if codes[other] >= 0 else 0):
                cost += (x[row, v] - means[codes[other], v]) ** 2
            if codes[other] >= 0 and cost < least:
                least, codes[row] = cost, codes[other]
        for other in indices[indptr[row] : indptr[row + 1]]:
            if codes[row] >= 0 and codes[other] < 0:
                waiting.append(other)
