"""A first guess at regions that hold about as much each: halve the map, and halve the halves."""

import heapq

import numpy as np

from geomatch.clustering.problem import Problem
from geomatch.clustering.quotas import Quota, region_counts
from geomatch.geometry.search import breadth_first

_TRIES = 6
_NEAR_ENOUGH = 0.03


def _loads(problem: Problem, k: int) -> np.ndarray:
    """What to share out evenly: rows, or the amounts of the tightest bound, where no row counts for over a region."""

    def tightness(quota: Quota) -> float:
        mean = quota.amounts.sum() / k
        return float(max(quota.low / mean, mean / quota.high)) if mean else 0.0

    tightest = max(problem.quotas, key=tightness, default=None)
    if tightest is None or tightness(tightest) < 0.1:
        return np.ones(len(problem.x))
    loads = tightest.amounts + 1e-6 * tightest.amounts.mean()
    for _ in range(5):
        loads = np.minimum(loads, loads.sum() / k)
    return np.asarray(loads)


def _shared_out(problem: Problem, loads: np.ndarray, k: int) -> list[int]:
    """How many of k regions each component gets: what its bounds need, and then one by one where they are fullest."""
    components = problem.graph.components
    counts, most = (numbers.tolist() for numbers in region_counts(problem.quotas, components))
    totals = np.bincount(components, loads).tolist()
    fullest = [(-total / counts[i], i) for i, total in enumerate(totals) if counts[i] < most[i]]
    heapq.heapify(fullest)
    for _ in range(k - sum(counts)):
        i = heapq.heappop(fullest)[1]
        counts[i] += 1
        if counts[i] < most[i]:
            heapq.heappush(fullest, (-totals[i] / counts[i], i))
    return list(counts)


def halved(problem: Problem, k: int, seed: int) -> np.ndarray:
    """k connected regions in all, which must be a number that the totals allow. They need not meet the bounds."""
    graph = problem.graph
    loads = _loads(problem, k)
    rng = np.random.default_rng(seed)
    codes = np.zeros(len(graph), np.int32)
    depth = np.zeros(len(graph), np.int32)
    queue = np.zeros(len(graph), np.int32)

    def steps(rows: np.ndarray, start: int) -> np.ndarray:
        """From one of the rows to each, through them alone, or -1."""
        depth[rows] = -1
        breadth_first(graph.indptr, graph.indices, int(start), depth, queue)
        distances = depth[rows]
        depth[rows] = 0
        return np.asarray(distances)

    def split(rows: np.ndarray, k: int) -> tuple[float, np.ndarray, np.ndarray, int]:
        """How uneven it is, two connected sides, and how many of the k regions the first one gets."""
        from_end = steps(rows, rows[rng.integers(len(rows))])
        from_end = steps(rows, rows[np.argmax(from_end * rng.uniform(0.5, 1, len(rows)))])
        far = rows[np.argmax(from_end * rng.uniform(0.8, 1, len(rows)))]
        # In this order every row comes after its neighbour towards the one end, so the first rows hold together.
        rows = rows[np.lexsort((from_end, from_end - steps(rows, far)))]
        filled = np.cumsum(loads[rows])
        cut = 1 + int(np.abs(filled[:-1] - filled[-1] * (k // 2) / k).argmin())
        second = np.zeros(len(rows), bool)
        second[cut:] = steps(rows[cut:], rows[-1]) >= 0
        first = rows[~second]
        rest = rows[second]
        due = k * loads[first].sum() / filled[-1]
        given = min(max(round(due), 1, k - len(rest)), k - 1, len(first))
        return abs(due - given), first, rest, given

    by_component = np.argsort(graph.components, kind="stable")
    parts = np.split(by_component, np.cumsum(np.bincount(graph.components))[:-1])
    pending = list(zip(parts, _shared_out(problem, loads, k), strict=True))
    made = 0
    while pending:
        rows, k = pending.pop()
        if k == 1:
            codes[rows] = made
            made += 1
            continue
        tries = []
        for _ in range(_TRIES):
            problem.progress.check()
            tries.append(split(rows, k))
            if tries[-1][0] <= max(_NEAR_ENOUGH, k / len(rows) / 2):
                break
        _, first, rest, given = min(tries, key=lambda attempt: attempt[0])
        pending += [(first, given), (rest, k - given)]
    return codes
