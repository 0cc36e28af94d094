"""The compiled loop that anneals regions by moving rows across their borders."""

import math
from typing import NamedTuple

import numpy as np

from geomatch.core.jit import jit

_SEARCH = 200
_HUB = 1000
# After each sweep, a bound's price rises in the regions that miss it and, for this share of a run, falls in the others.
_RISE = 0.1
_FALL = 0.1
_LENIENT = 0.85


class RegionParts(NamedTuple):
    """What is moved: rows, or groups of `mass` rows with the means `x` and the sums `amounts`, one column a bound.

    The first graph holds a region together. To cut a link of the second costs its `link_cost`, and a region costs
    `evenness` times its mass squared. Indices are unsigned, so that none is tested for counting from the end.
    """

    x: np.ndarray
    mass: np.ndarray
    amounts: np.ndarray
    low: np.ndarray
    high: np.ndarray
    indptr: np.ndarray
    indices: np.ndarray
    link_start: np.ndarray
    link_end: np.ndarray
    link_cost: np.ndarray
    evenness: float


class Schedule(NamedTuple):
    """`moves` are tried while the heat falls from `hot` by the factor `cooling`, and then at most `descent` downhill.

    With `price` 0 no move may break a bound. Else that is what it costs, at first, to miss one by a mean piece.
    """

    hot: float
    cooling: float
    moves: int
    descent: int
    price: float


@jit
def _stays_connected(
    indptr: np.ndarray, indices: np.ndarray, codes: np.ndarray, row: int, mark: np.ndarray, base: int, work: np.ndarray
) -> bool:
    """Whether the region holds together without the row.

    One search starts from each of its neighbours there, and searches that meet are joined. They all join, or one
    runs dry, usually within a few steps. A search that grows too long counts as a no, which is safe.
    """
    queue = work[0]
    group = work[1]
    open_ends = work[2]
    home = codes[row]
    count = 0
    for link in range(indptr[row], indptr[row + 1]):
        if codes[indices[link]] == home:
            queue[count] = indices[link]
            group[count] = count
            open_ends[count] = 1
            mark[indices[link]] = base + count
            count += 1
    groups = count
    limit = count + _SEARCH
    for head in range(limit):
        if groups <= 1 or not head < count < limit:
            break
        at = queue[head]
        if indptr[at + 1] - indptr[at] > _HUB:
            continue
        mine = mark[at] - base
        while group[mine] != mine:
            mine = group[mine]
        for link in range(indptr[at], indptr[at + 1]):
            other = indices[link]
            if codes[other] != home or other == row:
                continue
            if mark[other] < base:
                mark[other] = base + mine
                queue[count] = other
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
def outside(held: float, low: float, high: float) -> float:
    """How far a sum lies outside its limits."""
    return max(low - held, held - high, 0.0)


@jit
def anneal(pieces: RegionParts, codes: np.ndarray, schedule: Schedule, seed: int, control: np.ndarray) -> np.ndarray:
    """Sweep over the border pieces, cooling steadily, then only downhill until no move helps. It changes `codes`."""
    x, mass, amounts, low, high, indptr, indices, link_start, link_end, link_cost, evenness = pieces
    hot, cooling, moves, descent, price = schedule
    np.random.seed(seed)
    n, d = x.shape
    bounds = len(low)
    k = 0
    for row in range(n):
        k = max(k, codes[row] + 1)
    sizes = np.zeros(k)
    held = np.zeros((k, bounds))
    means = np.zeros((k, d))
    foreign = np.zeros(n, np.int64)
    degree = 0
    least = np.zeros(bounds)
    for row in range(n):
        sizes[codes[row]] += mass[row]
        for b in range(bounds):
            held[codes[row], b] += amounts[row, b]
            least[b] += amounts[row, b] / n
        for v in range(d):
            means[codes[row], v] += mass[row] * (x[row, v] - means[codes[row], v]) / sizes[codes[row]]
        degree = max(degree, indptr[row + 1] - indptr[row])
        for link in range(indptr[row], indptr[row + 1]):
            foreign[row] += codes[indices[link]] != codes[row]
    prices = np.zeros((k, bounds))
    for b in range(bounds):
        least[b] = price / least[b] if least[b] else price
        for region in range(k):
            prices[region, b] = least[b]
    mark = np.zeros(n, np.int64)
    base = 0
    work = np.zeros((3, _SEARCH + 2 * degree + 1), np.int64)
    tried = 0 if hot else moves
    firm = not price
    while not control[1]:
        control[0] = min(tried / moves, 1.0)
        heat = hot * cooling ** (tried / moves) if tried < moves else 0.0
        firm |= not heat
        fall = 1 - _FALL * max(1 - control[0] / _LENIENT, 0.0)
        # High prices freeze the borders, so they are kept for the end.
        dearest = 4 * 100 ** (control[0] ** 3)
        for region in range(0 if firm else k):
            for b in range(bounds):
                factor = 1 + _RISE if outside(held[region, b], low[b], high[b]) else fall
                prices[region, b] = min(max(prices[region, b] * factor, least[b]), dearest * least[b])
        tried += 1 + n // 16
        moved = False
        for row in range(n):
            if not foreign[row] or sizes[codes[row]] == mass[row]:
                continue
            if control[1]:
                break
            home = codes[row]
            needed = False
            toll = 0.0
            for b in range(bounds):
                left = held[home, b] - amounts[row, b]
                needed |= left < low[b]
                toll += prices[home, b] * (outside(left, low[b], high[b]) - outside(held[home, b], low[b], high[b]))
            if firm and needed:
                continue
            tried += 1
            saving = 0.0
            for v in range(d):
                saving += (x[row, v] - means[home, v]) ** 2
            saving *= mass[row] * sizes[home] / (sizes[home] - mass[row])
            # While hot, one link across the border is drawn. When cold, the best is taken.
            skip = int(np.random.random() * foreign[row]) if heat else 0
            to = home
            change = np.inf
            for link in range(indptr[row], indptr[row + 1]):
                other = codes[indices[link]]
                skip -= other != home
                if other == home or skip >= 0:
                    continue
                cost = 0.0
                for v in range(d):
                    cost += (x[row, v] - means[other, v]) ** 2
                cost = cost * mass[row] * sizes[other] / (sizes[other] + mass[row]) - saving
                if len(link_end):
                    cost += 2 * evenness * mass[row] * (sizes[other] - sizes[home] + mass[row])
                    for tie in range(link_start[row], link_start[row + 1]):
                        beyond = codes[link_end[tie]]
                        cost += link_cost[tie] * (np.int64(beyond == home) - np.int64(beyond == other))
                for b in range(bounds):
                    filled = held[other, b] + amounts[row, b]
                    if not firm:
                        rise = outside(filled, low[b], high[b]) - outside(held[other, b], low[b], high[b])
                        cost += prices[other, b] * rise
                    elif filled > high[b]:
                        cost = np.inf
                if not firm:
                    cost += toll
                if cost < change:
                    to = other
                    change = cost
                if heat:
                    break
            if change >= -1e-10 * saving and (change >= 12 * heat or np.random.random() >= math.exp(-change / heat)):
                continue
            base += degree + 1
            if not _stays_connected(indptr, indices, codes, row, mark, base, work):
                continue
            for region, sign in ((home, -1.0), (to, 1.0)):
                sizes[region] += sign * mass[row]
                for b in range(bounds):
                    held[region, b] += sign * amounts[row, b]
                for v in range(d):
                    means[region, v] += sign * mass[row] * (x[row, v] - means[region, v]) / sizes[region]
            codes[row] = to
            moved = True
            for link in range(indptr[row], indptr[row + 1]):
                step = np.int64(codes[indices[link]] == home) - np.int64(codes[indices[link]] == to)
                foreign[indices[link]] += step
                foreign[row] += step
        if not heat and (not moved or tried > moves + descent):
            break
    control[0] = 1
    return codes
