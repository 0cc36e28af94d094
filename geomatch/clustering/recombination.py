"""Meeting bounds where single moves cannot: two neighbouring regions are joined, and cut anew along a random tree.

It is the recombination of DeFord, Duchin and Solomon (2021), with trees that at first keep close to the old border.
"""

import numpy as np

from geomatch.clustering.moves import RegionParts, outside
from geomatch.core.jit import jit
from geomatch.geometry.random_tree import random_tree

_RISE = 1.02


@jit
def _random_tree(
    indptr: np.ndarray, indices: np.ndarray, codes: np.ndarray, rows: np.ndarray, place: np.ndarray, crossing: float
) -> tuple[np.ndarray, np.ndarray]:
    """A tree over the rows of two regions, by their `place`: the leaves-first order, and the parents.

    One link across their border may enter it, and each other one with the chance `crossing`.
    """
    first = codes[rows[0]]
    second = codes[rows[-1]]
    size = len(rows)
    count = 0
    for row in rows:
        count += indptr[row + 1] - indptr[row]
    a = np.zeros(count, np.int64)
    b = np.zeros(count, np.int64)
    count = 1
    across = 0
    sure_a = 0
    sure_b = 0
    for row in rows:
        for link in range(indptr[row], indptr[row + 1]):
            other = indices[link]
            if other < row or (codes[other] != first and codes[other] != second):
                continue
            if codes[other] != codes[row]:
                across += 1
                if np.random.random() * across < 1:
                    sure_a, sure_b = place[row], place[other]
                if np.random.random() >= crossing:
                    continue
            a[count], b[count] = place[row], place[other]
            count += 1
    a[0], b[0] = sure_a, sure_b
    return random_tree(a[:count], b[:count], size)


@jit
def _cost(pieces: RegionParts, codes: np.ndarray, rows: np.ndarray, first: np.int64, second: np.int64) -> float:
    """The part of the cost that depends on how these rows are shared between two regions."""
    x = pieces.x
    mass = pieces.mass
    link_start = pieces.link_start
    link_end = pieces.link_end
    sums = np.zeros((2, x.shape[1]))
    sizes = np.zeros(2)
    cost = 0.0
    for row in rows:
        side = 0 if codes[row] == first else 1
        sizes[side] += mass[row]
        for v in range(x.shape[1]):
            sums[side, v] += mass[row] * x[row, v]
        if len(link_end) and not side:
            for link in range(link_start[row], link_start[row + 1]):
                if codes[link_end[link]] == second:
                    cost += pieces.link_cost[link]
    for side in range(2):
        cost += pieces.evenness * sizes[side] ** 2
        for v in range(x.shape[1]):
            cost -= sums[side, v] ** 2 / sizes[side]
    return cost


@jit
def _recut(
    pieces: RegionParts,
    codes: np.ndarray,
    rows: np.ndarray,
    order: np.ndarray,
    parent: np.ndarray,
    held: np.ndarray,
    prices: np.ndarray,
) -> bool:
    """Cut the tree where the bounds are missed least, and then where fewest rows move, if that pays."""
    amounts = pieces.amounts
    low = pieces.low
    high = pieces.high
    first = np.int64(codes[rows[0]])
    second = np.int64(codes[rows[-1]])
    bounds = len(low)
    # Of each subtree: its amounts, and how many more of its rows are in the first region than in the second.
    sums = np.zeros((len(rows), bounds + 1))
    firsts = 0
    for i in range(len(rows)):
        for b in range(bounds):
            sums[i, b] = amounts[rows[i], b]
        sums[i, bounds] = 1 if codes[rows[i]] == first else -1
        firsts += 1 if codes[rows[i]] == first else 0
    before = 0.0
    for b in range(bounds):
        for region in (first, second):
            before += prices[region, b] * outside(held[region, b], low[b], high[b])
    least = before
    fewest = np.inf
    best = -1
    inner = first
    outer = second
    for i in order:
        for b in range(bounds + 1):
            sums[parent[i], b] += sums[i, b]
        moved = firsts - sums[i, bounds]
        mine = first
        theirs = second
        if 2 * moved > len(rows):
            moved = len(rows) - moved
            mine = second
            theirs = first
        miss = 0.0
        for b in range(bounds):
            miss += prices[mine, b] * outside(sums[i, b], low[b], high[b])
            miss += prices[theirs, b] * outside(held[first, b] + held[second, b] - sums[i, b], low[b], high[b])
        if moved and (miss < least or (miss == least and moved < fewest)):
            least = miss
            fewest = moved
            best = i
            inner = mine
            outer = theirs
    if best < 0:
        return False
    before += _cost(pieces, codes, rows, first, second)
    codes[rows[parent[order[-1]]]] = outer
    for step in range(len(order) - 1, -1, -1):
        i = order[step]
        codes[rows[i]] = inner if i == best else codes[rows[parent[i]]]
    if least + _cost(pieces, codes, rows, first, second) >= before:
        for i in range(len(rows)):
            codes[rows[i]] = first if i < firsts else second
        return False
    for b in range(bounds):
        held[inner, b], held[outer, b] = sums[best, b], held[first, b] + held[second, b] - sums[best, b]
    return True


@jit
def mend(
    pieces: RegionParts, codes: np.ndarray, k: int, price: float, effort: int, seed: int, control: np.ndarray
) -> np.ndarray:
    """The k regions nearest to the bounds that are found on visiting `effort` rows. It changes `codes`.

    Missing a bound by a mean piece costs `price`, and more for a region that goes on missing it, until it passes the
    trouble to a neighbour. Once all are met, some effort goes into cuts that keep them and lower the cost.
    """
    amounts = pieces.amounts
    low = pieces.low
    high = pieces.high
    indptr = pieces.indptr
    indices = pieces.indices
    np.random.seed(seed)
    n = len(codes)
    bounds = len(low)
    held = np.zeros((k, bounds))
    prices = np.zeros((k, bounds))
    totals = np.zeros(bounds)
    # A region's rows form a chain, from 1 so that 0 can end it.
    head = np.zeros(k, np.int64)
    following = np.zeros(n, np.int64)
    failures = np.zeros(k)
    rows = np.zeros(n, np.int64)
    place = np.zeros(n, np.int64)
    nearest = np.zeros(n, np.uint32)
    for row in range(n):
        following[row] = head[codes[row]]
        head[codes[row]] = row + 1
        for b in range(bounds):
            held[codes[row], b] += amounts[row, b]
            totals[b] += amounts[row, b]
    spent = 0
    least = np.inf
    while not control[1]:
        control[0] = min(spent / effort, 1.0)
        shortfall = 0.0
        for region in range(k):
            for b in range(bounds):
                shortfall += outside(held[region, b], low[b], high[b]) / (totals[b] or 1.0)
                prices[region, b] = max(prices[region, b] / _RISE**0.1, price * n / (totals[b] or 1.0))
        spent += 1 + k // 16
        if least and not shortfall:
            effort = spent + effort // 8
        if shortfall < least or not shortfall:
            least = shortfall
            spent = spent + n // 64
            for row in range(n):
                nearest[row] = codes[row]
        if spent >= effort:
            break
        for region in range(k):
            due = not least
            for b in range(bounds):
                if outside(held[region, b], low[b], high[b]):
                    due = True
                    prices[region, b] = min(prices[region, b] * _RISE, 1e200)
            if not due or control[1]:
                continue
            size = 0
            partner = np.int64(region)
            borders = 0
            entry = head[region]
            while entry:
                rows[size] = entry - 1
                place[entry - 1] = size
                for link in range(indptr[entry - 1], indptr[entry]):
                    if codes[indices[link]] != region:
                        borders += 1
                        if np.random.random() * borders < 1:
                            partner = np.int64(codes[indices[link]])
                size = size + 1
                entry = following[entry - 1]
            spent += size
            if partner == region:
                continue
            entry = head[partner]
            while entry:
                rows[size] = entry - 1
                place[entry - 1] = size
                size = size + 1
                entry = following[entry - 1]
            spent += size
            failures[region] += 1
            crossing = np.random.random() ** 3 * min(failures[region] / 100, 1.0)
            order, parent = _random_tree(indptr, indices, codes, rows[:size], place, crossing)
            if _recut(pieces, codes, rows[:size], order, parent, held, prices):
                head[region] = head[partner] = 0
                for row in rows[:size]:
                    following[row] = head[codes[row]]
                    head[codes[row]] = row + 1
    control[0] = 1
    return nearest
