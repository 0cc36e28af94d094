"""A problem as the pieces that annealing moves, what regions of them cost, and coarser pieces for a large layer."""

import math

import numpy as np

from geomatch.clustering.moves import RegionParts
from geomatch.clustering.problem import Problem
from geomatch.core.jit import jit


def pieces_of(problem: Problem, k: int) -> RegionParts:
    """One piece a row. Costs are in the unit of the sums of squares, or with shape alone in links."""
    n = len(problem.x)
    share = problem.compactness
    graph = problem.graph
    x = problem.x - problem.x.mean(axis=0) if share < 1 else np.zeros((n, 0))
    weights = problem.weights or graph
    links = max(weights.links / 2, 1)
    link_cost = share / (1 - share) * np.square(x).sum() / links if share < 1 else 1.0
    counted = weights.indices.astype(np.uint32) if share else np.zeros(0, np.uint32)
    # The shortest borders are those of one giant region and k - 1 specks. Compact regions cut about √(k / n) of the
    # links, and half of that on the standardised Simpson index outweighs it, unless a balance already does.
    balanced = any(quota.low and quota.high < math.inf for quota in problem.quotas)
    evenness = 0.0 if balanced else link_cost * links * math.sqrt(k / n) / 2 * k / n**2
    amounts = np.zeros((n, len(problem.quotas)))
    limits = np.zeros((2, len(problem.quotas)))
    for i, quota in enumerate(problem.quotas):
        amounts[:, i] = quota.amounts
        limits[:, i] = quota.limits
    return RegionParts(
        np.ascontiguousarray(x),
        np.ones(n),
        amounts,
        limits[0],
        limits[1],
        graph.indptr,
        graph.indices.astype(np.uint32),
        weights.indptr,
        counted,
        np.full(len(counted), link_cost),
        float(evenness),
    )


def within(pieces: RegionParts, codes: np.ndarray) -> float:
    """The within sum of squares of these regions, apart from what lies inside the pieces."""
    sizes = np.bincount(codes, pieces.mass)
    total = 0.0
    for column in pieces.x.T:
        means = np.bincount(codes, pieces.mass * column) / sizes
        total += float((pieces.mass * (column - means[codes]) ** 2).sum())
    return total


def cost(pieces: RegionParts, codes: np.ndarray) -> float:
    """What annealing lowers."""
    if not len(pieces.link_end):
        return within(pieces, codes)
    cut = np.repeat(codes, np.diff(pieces.link_start)) != codes[pieces.link_end]
    unevenness = np.square(np.bincount(codes, pieces.mass)).sum()
    return within(pieces, codes) + float(pieces.link_cost[cut].sum() / 2 + pieces.evenness * unevenness)


def meets_bounds(pieces: RegionParts, codes: np.ndarray) -> bool:
    """Whether every region's sums lie within their limits."""
    for amounts, low, high in zip(pieces.amounts.T, pieces.low, pieces.high, strict=True):
        sums = np.bincount(codes, amounts)
        if sums.min() < low or sums.max() > high:
            return False
    return True


def coarser(pieces: RegionParts, zones: np.ndarray, seed: int) -> tuple[RegionParts, np.ndarray]:
    """Each piece joined to the neighbour in its zone that is most like it, and the new piece of each old one."""
    shape = float(pieces.link_cost.mean()) if len(pieces.link_cost) else 0.0
    group = _grouped(pieces.x, pieces.mass, pieces.indptr, pieces.indices, zones.astype(np.int64), shape, seed)
    mass = np.bincount(group, pieces.mass)
    members = np.argsort(group, kind="stable")

    def summed(columns: np.ndarray, weight: np.ndarray | float) -> np.ndarray:
        sums = np.zeros((len(mass), columns.shape[1]))
        for i, column in enumerate(columns.T):
            sums[:, i] = np.bincount(group, column * weight)
        return sums

    indptr, indices, _ = _contracted(pieces.indptr, pieces.indices, np.zeros(0), group, members)
    link_start = indptr
    link_end = pieces.link_end
    link_cost = pieces.link_cost
    if len(link_end):
        link_start, link_end, link_cost = _contracted(pieces.link_start, link_end, link_cost, group, members)
    x = summed(pieces.x, pieces.mass) / mass[:, None]
    amounts = summed(pieces.amounts, 1.0)
    joined = RegionParts(
        x, mass, amounts, pieces.low, pieces.high, indptr, indices, link_start, link_end, link_cost, pieces.evenness
    )
    return joined, group


@jit
def _grouped(
    x: np.ndarray, mass: np.ndarray, indptr: np.ndarray, indices: np.ndarray, zones: np.ndarray, shape: float, seed: int
) -> np.ndarray:
    """By Ward's criterion, with a little chance to break ties. A piece that has been chosen need not choose."""
    np.random.seed(seed)
    group = np.full(len(x), -1)
    count = 0
    for row in range(len(x)):
        if group[row] >= 0:
            continue
        least = np.inf
        best = np.int64(row)
        for link in range(indptr[row], indptr[row + 1]):
            other = np.int64(indices[link])
            distance = shape + 1e-100
            for v in range(x.shape[1]):
                distance += (x[row, v] - x[other, v]) ** 2
            distance *= (1 + 0.1 * np.random.random()) * mass[other] / (mass[row] + mass[other])
            if zones[other] == zones[row] and distance < least:
                least = distance
                best = other
        if group[best] < 0:
            group[best] = count
            count += 1
        group[row] = group[best]
    return group


@jit
def _contracted(
    indptr: np.ndarray, indices: np.ndarray, costs: np.ndarray, group: np.ndarray, members: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The links between groups, with the sums of their costs if there are any. `members` are the rows by group."""
    groups = group[members[-1]] + 1
    starts = np.zeros(groups + 1, np.int64)
    place = np.full(groups, -1)
    ends = np.zeros(len(indices), np.uint32)
    sums = np.zeros(len(costs))
    count = 0
    for row in members:
        piece = group[row]
        for link in range(indptr[row], indptr[row + 1]):
            other = group[indices[link]]
            if other == piece:
                continue
            if place[other] < starts[piece]:
                place[other] = count
                ends[count] = other
                count += 1
            if len(costs):
                sums[place[other]] += costs[link]
        starts[piece + 1] = count
    return starts, ends[:count], sums[:count]
