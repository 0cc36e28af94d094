"""max-p regions (Duque, Anselin and Rey 2012)."""

import heapq
import math
from dataclasses import replace

import numpy as np

from geomatch.clustering.annealing import SMALL, improve, search
from geomatch.clustering.moves import RegionParts
from geomatch.clustering.pieces import cost, pieces_of
from geomatch.clustering.problem import Problem, Solution
from geomatch.clustering.quotas import not_found, region_counts, shortfall
from geomatch.core.jit import jit
from geomatch.core.progress import Progress, watched
from geomatch.geometry.search import breadth_first

_FREE = -1
_LEFT_OVER = -2


def solve(problem: Problem) -> list[Solution]:
    """As many regions as are found to meet the bounds, of which one at least has a floor."""
    # Growth looks to the first bound for the row that wastes least.
    quotas = sorted(problem.quotas, key=lambda quota: -quota.low / (quota.amounts.sum() or 1))
    problem = replace(problem, quotas=tuple(quotas))
    moves = int(np.clip(300 * len(problem.x), 50_000, 5_000_000))
    plain = len(quotas) == 1 and not problem.compactness
    if any(quota.high < math.inf for quota in quotas) or (len(problem.x) <= SMALL and not plain):
        return [Solution(_searched(problem, moves))]
    starts = _grown(problem, problem.progress.part(0, 0.3))
    return [Solution(improve(problem, starts, moves, problem.progress.part(0.3, 1)))]


def _grown(problem: Problem, progress: Progress) -> list[np.ndarray]:
    """The best two of the packings with the most regions, or none if ceilings left a component without any."""
    n = len(problem.x)
    rows = pieces_of(problem, 1)._replace(evenness=0.0)
    seeds = problem.seeds(int(np.clip(2_000_000 // n, 4, 100)))
    grown = watched(_grow, [(rows, problem.graph.indices, seed) for seed in seeds], progress)
    grown = [codes for codes in grown if codes.min() >= 0]
    most = max((codes.max() for codes in grown), default=0)
    best = sorted((codes for codes in grown if codes.max() == most), key=lambda codes: cost(rows, codes))
    return (best * 2)[:2]


def _searched(problem: Problem, moves: int) -> np.ndarray:
    """Beside the packings, other numbers of regions that the totals allow: ceilings make packing strand many rows."""
    progress = problem.progress
    candidates = []
    fewest, most = (int(counts.sum()) for counts in region_counts(problem.quotas, problem.graph.components))
    starts = _grown(problem, progress.part(0, 0.1))
    if starts and fewest <= starts[0].max() + 1:
        candidates.append(improve(problem, starts, moves, progress.part(0.1, 0.5)))
    tries = int(np.clip(30_000 // len(problem.x), 2, 8))
    if candidates and not shortfall(problem.quotas, candidates[0]):
        packed = int(candidates[0].max()) + 1
        fewest = packed if len(problem.x) <= SMALL else packed + 1
        tries = tries - 2
    for i in range(tries):
        if fewest > most:
            break
        k = (fewest + most + 1) // 2
        candidates.append(search(problem, k, None, moves, progress.part(0.5, 1).step(i, tries), rounds=1))
        if shortfall(problem.quotas, candidates[-1]):
            most = k - 1
        else:
            fewest = k + 1

    def score(codes: np.ndarray) -> tuple[float, int, float]:
        k = int(codes.max()) + 1
        return shortfall(problem.quotas, codes), -k, cost(pieces_of(problem, k), codes)

    best = min(candidates, key=score)
    if shortfall(problem.quotas, best):
        raise not_found(problem.quotas, best)
    return best


@jit
def _sweep(indptr: np.ndarray, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows by their steps from one far end of their component, and those steps."""
    n = len(indptr) - 1
    depth = np.full(n, -1, np.int32)
    order = np.empty(n, np.int32)
    count = 0
    first = np.random.randint(n)
    for i in range(n):
        if depth[(first + i) % n] < 0:
            size = breadth_first(indptr, indices, (first + i) % n, depth, order[count:])
            for row in order[count : count + size]:
                depth[row] = -1
            end = np.int64(order[count + size - 1 - np.random.randint(size // 8 + 1)])
            count += breadth_first(indptr, indices, int(end), depth, order[count:])
    return order, depth


@jit
def _with_row(
    held: np.ndarray, amounts: np.ndarray, row: np.int64, low: np.ndarray, high: np.ndarray
) -> tuple[bool, bool]:
    """Whether a region would then reach all its floors, and whether it would pass a ceiling."""
    full = True
    over = False
    for b in range(len(held)):
        full = full and held[b] + amounts[row, b] >= low[b]
        over = over or held[b] + amounts[row, b] > high[b]
    return full, over


@jit
def _grow(pieces: RegionParts, indices: np.ndarray, seed: int, control: np.ndarray) -> np.ndarray:
    """Regions are packed along a sweep of the map, which strands few rows, and each stops just past its floors."""
    x = pieces.x
    amounts = pieces.amounts
    low = pieces.low
    high = pieces.high
    indptr = pieces.indptr
    np.random.seed(seed)
    n = len(x)
    codes = np.full(n, _FREE)
    offered = np.full(n, -1)
    members = np.zeros(n, np.int64)
    if control[1]:
        return codes
    order, depth = _sweep(indptr, indices)
    means = np.zeros(x.shape)
    p = 0
    hugging = 0.5 + 2 * np.random.random()
    for start in order:
        if codes[start] != _FREE:
            continue
        heap = [(0.0, np.int64(start), 0)]
        held = np.zeros(len(low))
        size = 0
        full = False
        while heap and not full:
            if control[1]:
                return codes
            _, row, steps = heap[0]
            full, over = _with_row(held, amounts, row, low, high)
            if over or not full:
                heapq.heappop(heap)
            if over:
                full = False
                continue
            if full:
                for _, other, _ in heap:
                    if amounts[other, 0] < amounts[row, 0] and _with_row(held, amounts, other, low, high) == (
                        True,
                        False,
                    ):
                        row = other
            codes[row] = p
            members[size] = row
            size += 1
            for b in range(len(held)):
                held[b] += amounts[row, b]
            for other in indices[indptr[row] : indptr[row + 1]]:
                if codes[other] == _FREE and offered[other] != start:
                    offered[other] = start
                    rank = steps + hugging * depth[other] + 2 * np.random.random()
                    heapq.heappush(heap, (rank, np.int64(other), steps + 1))
        for row in members[:size]:
            if not full:
                codes[row] = _LEFT_OVER
            else:
                for v in range(x.shape[1]):
                    means[p, v] += x[row, v] / size
        p += 1 if full else 0
    _hand_out(x, indptr, indices, means, codes)
    control[0] = 1
    return codes


@jit
def _hand_out(x: np.ndarray, indptr: np.ndarray, indices: np.ndarray, means: np.ndarray, codes: np.ndarray) -> None:
    """Left-over rows join the neighbouring region that they are most like."""
    waiting = list(np.flatnonzero(codes < 0))
    while waiting:
        row = waiting.pop()
        least = np.inf
        if codes[row] >= 0:
            continue
        for other in indices[indptr[row] : indptr[row + 1]]:
            cost = 0.0
            for v in range(x.shape[1] if codes[other] >= 0 else 0):
                cost += (x[row, v] - means[codes[other], v]) ** 2
            if codes[other] >= 0 and cost < least:
                least = cost
                codes[row] = codes[other]
        for other in indices[indptr[row] : indptr[row + 1]]:
            if codes[row] >= 0 and codes[other] < 0:
                waiting.append(other)
