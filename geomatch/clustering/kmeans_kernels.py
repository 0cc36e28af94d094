"""The loops of k-means: placing centres, and moving rows between them until no move gains."""

from typing import NamedTuple

import numpy as np

from geomatch.core.jit import jit_vectorised
from geomatch.core.progress import SILENT, Progress, chunks

_TILE = 128  # rows whose distances are computed together
_TILES_A_BLOCK = 8
_FAR = 1e300
_MOST_ROUNDS = 500
_MOST_SWEEPS = 8
_BORDER = 0.08  # of the squared distance from a centre to the next
_HOPE = 4  # times the last round's gain, which is all that a descent is expected to gain yet


class Rows(NamedTuple):
    """Points that each count for a weight. `tiles` has them again by tile, variable and row, for vector instructions.

    The weights are padded with zeros to fill the last tile.
    """

    x: np.ndarray
    weights: np.ndarray
    tiles: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, weights: np.ndarray, progress: Progress = SILENT) -> "Rows":
        n, d = x.shape
        padded = np.zeros((n + -n % _TILE, d))
        tiles = np.empty((len(padded) // _TILE, d, _TILE))
        for block in chunks(len(tiles), _TILES_A_BLOCK):
            progress.check()
            rows = slice(block.start * _TILE, block.stop * _TILE)
            padded[:n][rows] = x[rows]
            tiles[block] = padded[rows].reshape(-1, _TILE, d).transpose(0, 2, 1)
        return cls(padded[:n], np.append(weights, np.zeros(-n % _TILE)), tiles)


class _Clusters(NamedTuple):
    """Each row's cluster, or -1 at first, and each cluster's sum of points, sum of weights and centre."""

    codes: np.ndarray
    sums: np.ndarray
    masses: np.ndarray
    centres: np.ndarray


class _Nearest(NamedTuple):
    """Each row's two nearest centres, and its squared distances from them. They are padded like the weights."""

    first: np.ndarray
    second: np.ndarray
    to_first: np.ndarray
    to_second: np.ndarray


@jit_vectorised
def search(
    rows: Rows, start: np.ndarray, plan: np.ndarray, seed: int, rival: float, tolerance: float, control: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The least sum of squares of some trials, with its centres and codes.

    Each trial takes the best centres so far, places as many of them anew as the `plan` says, and descends.
    """
    np.random.seed(seed)
    size = len(rows.weights)
    nearest = _Nearest(np.zeros(size, np.int64), np.zeros(size, np.int64), np.zeros(size), np.zeros(size))
    least = _FAR
    best = start
    best_codes = np.zeros(len(rows.x), np.int64)
    worth = np.zeros(len(start))
    for trial in range(len(plan)):
        control[0] = trial / len(plan)
        centres = best.copy()
        if plan[trial]:
            _drop(centres, worth.copy(), plan[trial])
            _place(rows, centres, plan[trial], control)
        total, codes = _descend(rows, centres, nearest, min(least, rival), tolerance, control)
        if total < least:
            least = total
            best = centres
            best_codes = codes
            worth = np.zeros(len(start))
            for i in range(len(codes)):
                worth[codes[i]] += rows.weights[i] * (nearest.to_second[i] - nearest.to_first[i])
    return least, best, best_codes


@jit_vectorised
def _drop(centres: np.ndarray, worth: np.ndarray, count: int) -> None:
    """Free the last `count` places. A centre is likelier to go, the less the fit would lose by it."""
    k = len(centres)
    for last in range(k - 1, k - 1 - count, -1):
        dropped = np.random.randint(0, last + 1)
        for _ in range(np.random.randint(0, 1 + k // 3)):
            other = np.random.randint(0, last + 1)
            if worth[other] < worth[dropped]:
                dropped = other
        worth[dropped] = worth[last]
        for v in range(centres.shape[1]):
            centres[dropped, v] = centres[last, v]


@jit_vectorised
def _place(rows: Rows, centres: np.ndarray, count: int, control: np.ndarray) -> None:
    """Put the last `count` centres on rows, by greedy k-means++ (Arthur and Vassilvitskii 2007)."""
    k = len(centres)
    n = len(rows.x)
    costs = np.full(len(rows.weights), _FAR)  # each row's part of the sum of squares
    tile_costs = np.zeros(len(rows.tiles))
    trial_costs = np.zeros(len(rows.tiles))
    total = 0.0
    for c in range(k):
        if control[1]:
            return
        if c >= k - count:
            chosen = np.random.randint(0, n)
            least = _FAR
            for _ in range(2 + int(np.log(k)) if c else 0):
                row = _row_at(costs, tile_costs, np.random.random() * total, n)
                trial_total = _with_centre(rows, rows.x, row, costs, trial_costs, False)
                if trial_total < least:
                    least = trial_total
                    chosen = row
            for v in range(centres.shape[1]):
                centres[c, v] = rows.x[chosen, v]
        total = _with_centre(rows, centres, c, costs, tile_costs, True)


@jit_vectorised
def _with_centre(
    rows: Rows, points: np.ndarray, point: int, costs: np.ndarray, tile_costs: np.ndarray, keep: bool
) -> float:
    """The sum of the rows' costs if one of the points is a centre too. With `keep`, the costs become those."""
    weights = rows.weights
    squares = np.empty(_TILE)
    total = 0.0
    for tile in range(len(tile_costs)):
        _squares(rows.tiles, tile, points, point, squares)
        tile_cost = 0.0
        for j in range(_TILE):
            i = np.uint64(tile * _TILE + j)
            cost = min(weights[i] * squares[j], costs[i])
            tile_cost += cost
            if keep:
                costs[i] = cost
        tile_costs[tile] = tile_cost
        total += tile_cost
    return total


@jit_vectorised
def _row_at(costs: np.ndarray, tile_costs: np.ndarray, amount: float, n: int) -> int:
    """The row at which the running sum of the costs passes an amount."""
    tile = 0
    while tile < len(tile_costs) - 1 and amount >= tile_costs[tile]:
        amount -= tile_costs[tile]
        tile += 1
    row = tile * _TILE
    while row < n - 1 and amount >= costs[row]:
        amount -= costs[row]
        row += 1
    return row


@jit_vectorised
def _descend(
    rows: Rows, centres: np.ndarray, nearest: _Nearest, rival: float, tolerance: float, control: np.ndarray
) -> tuple[float, np.ndarray]:
    """Move the centres until that gains next to nothing, or too little to beat a rival's sum of squares.

    It returns its own sum, and each row's nearest centre.
    """
    k, d = centres.shape
    codes = np.full(len(rows.x), -1)
    clusters = _Clusters(codes, np.zeros((k, d)), np.zeros(k), centres)
    total = _FAR
    for rounds in range(1, _MOST_ROUNDS + 1):
        before = total
        total = _rank(rows, centres, nearest, control)
        if control[1]:
            return _FAR, codes
        has_empty = _assign(rows, clusters, nearest.first)
        gain = before - total
        is_done = gain <= tolerance * total or total - _HOPE * gain > rival
        if (is_done and not has_empty) or total == 0 or rounds == _MOST_ROUNDS:
            break
        _centre(rows, clusters, nearest.to_first)
        _transfer(rows, clusters, nearest.second, _border(clusters, nearest))
    return total, codes


@jit_vectorised
def _rank(rows: Rows, centres: np.ndarray, nearest: _Nearest, control: np.ndarray) -> float:
    """Fill in the `nearest`, and return the sum of squares."""
    first, second, to_first, to_second = nearest
    weights = rows.weights
    squares = np.empty(_TILE)
    total = 0.0
    for tile in range(len(rows.tiles)):
        if control[1]:
            break
        for j in range(_TILE):
            i = np.uint64(tile * _TILE + j)
            to_first[i] = _FAR
            to_second[i] = _FAR
        for c in range(len(centres)):
            _squares(rows.tiles, tile, centres, c, squares)
            for j in range(_TILE):
                i = np.uint64(tile * _TILE + j)
                # All is read before anything is chosen, so that this compiles without a branch.
                square = squares[j]
                least = to_first[i]
                next_least = to_second[i]
                winner = first[i]
                runner_up = second[i]
                runner_up = c if square < next_least else runner_up
                second[i] = winner if square < least else runner_up
                first[i] = c if square < least else winner
                to_second[i] = min(next_least, max(least, square))
                to_first[i] = min(least, square)
        for j in range(_TILE):
            i = np.uint64(tile * _TILE + j)
            total += weights[i] * to_first[i]
    return total


@jit_vectorised
def _squares(tiles: np.ndarray, tile: int, points: np.ndarray, point: int, out: np.ndarray) -> None:
    """The squared distances from the rows of a tile to one of the points, three variables at a time."""
    d = points.shape[1]
    for j in range(_TILE):
        out[j] = 0.0
    for triple in range(d // 3):
        v = 3 * triple
        p = points[point, v]
        q = points[point, v + 1]
        r = points[point, v + 2]
        for j in range(_TILE):
            out[j] += (tiles[tile, v, j] - p) ** 2 + (tiles[tile, v + 1, j] - q) ** 2 + (tiles[tile, v + 2, j] - r) ** 2
    for v in range(d - d % 3, d):
        p = points[point, v]
        for j in range(_TILE):
            out[j] += (tiles[tile, v, j] - p) ** 2


@jit_vectorised
def _assign(rows: Rows, clusters: _Clusters, wanted: np.ndarray) -> bool:
    """Put each row in its wanted cluster, and leave the centres. It returns whether a cluster is then empty."""
    x, weights, _ = rows
    codes, sums, masses, _ = clusters
    for i in range(len(codes)):
        old = codes[i]
        new = wanted[i]
        if old == new:
            continue
        codes[i] = new
        masses[new] += weights[i]
        for v in range(x.shape[1]):
            sums[new, v] += weights[i] * x[i, v]
        if old >= 0:
            masses[old] -= weights[i]
            for v in range(x.shape[1]):
                sums[old, v] -= weights[i] * x[i, v]
    has_empty = False
    for mass in masses:
        has_empty |= mass == 0
    return has_empty


@jit_vectorised
def _centre(rows: Rows, clusters: _Clusters, to_first: np.ndarray) -> None:
    """Move each centre to its cluster's mean, or that of an empty one to the row that fits worst."""
    codes, sums, masses, centres = clusters
    for c in range(len(centres)):
        worst = 0
        if not masses[c]:
            for i in range(len(codes)):
                if to_first[i] > to_first[worst]:
                    worst = i
            to_first[worst] = 0
        for v in range(centres.shape[1]):
            centres[c, v] = sums[c, v] / masses[c] if masses[c] else rows.x[worst, v]


@jit_vectorised
def _border(clusters: _Clusters, nearest: _Nearest) -> np.ndarray:
    """The rows that may soon gain by going to their second nearest centre. A small cluster's centre yields more."""
    codes, _, masses, centres = clusters
    k, d = centres.shape
    reach = np.full(k, _FAR)
    slack = np.empty(k)
    for c in range(k):
        slack[c] = 1 + 3 / max(masses[c], 1)
        for other in range(k):
            gap = 0.0
            for v in range(d):
                gap += (centres[c, v] - centres[other, v]) ** 2
            if other != c:
                reach[c] = min(reach[c], _BORDER * gap)
    border = np.empty(len(codes), np.int64)
    count = 0
    for i in range(len(codes)):
        border[count] = i
        count += nearest.to_second[i] < nearest.to_first[i] * slack[codes[i]] + reach[codes[i]]
    return border[:count]


@jit_vectorised
def _transfer(rows: Rows, clusters: _Clusters, others: np.ndarray, border: np.ndarray) -> None:
    """Move single rows to their other cluster where that gains, given that both centres follow (Hartigan 1975)."""
    x, weights, _ = rows
    codes, sums, masses, centres = clusters
    for _ in range(_MOST_SWEEPS):
        moves = 0
        for i in border:
            old = codes[i]
            new = others[i]
            weight = weights[i]
            to_old = 0.0
            to_new = 0.0
            for v in range(x.shape[1]):
                to_old += (x[i, v] - centres[old, v]) ** 2
                to_new += (x[i, v] - centres[new, v]) ** 2
            old_mass = masses[old] - weight
            new_mass = masses[new] + weight
            if to_new * masses[new] * old_mass >= to_old * masses[old] * new_mass * (1 - 1e-9) or not old_mass:
                continue
            moves += 1
            codes[i] = new
            others[i] = old
            masses[old] = old_mass
            masses[new] = new_mass
            for v in range(x.shape[1]):
                sums[old, v] -= weight * x[i, v]
                sums[new, v] += weight * x[i, v]
                centres[old, v] = sums[old, v] * (1 / old_mass)
                centres[new, v] = sums[new, v] * (1 / new_mass)
        if 30 * moves <= len(border):
            break
