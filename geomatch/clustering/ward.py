"""Ward's tree by nearest-neighbour chains, in linear memory.

The clusters' means lie in blocks of near ones, each with a box around it, so that a search can pass over most.
"""

from typing import NamedTuple

import numpy as np

from geomatch.core.jit import jit
from geomatch.core.progress import Progress, watched

_BLOCK = 128
_LEFT = 0.65  # of the clusters, when they are packed into blocks anew


class Blocks(NamedTuple):
    """`means` is by block, variable and slot, and `low` and `high` by variable and block.

    `inverse` is 1 over a cluster's size, and `rows` one of its rows, both by block and slot. An empty slot has an
    infinite mean and the row -1. `lightest` is at least each `inverse` of its block.
    """

    means: np.ndarray
    inverse: np.ndarray
    rows: np.ndarray
    low: np.ndarray
    high: np.ndarray
    lightest: np.ndarray


def ward(x: np.ndarray, merges: np.ndarray, heights: np.ndarray, progress: Progress) -> None:
    """Fill `merges` with a row of either cluster, and `heights` with what each adds to the within sum of squares."""
    n = len(x)
    inverse = np.ones(len(x))
    rows = np.arange(len(x))
    while len(rows) > 1:
        blocks = _packed(x, inverse, rows)
        left = int(_LEFT * len(rows)) if len(rows) > _BLOCK else 1
        these = slice(n - len(rows), n - left)
        share = progress.part(1 - len(rows) / n, 1 - left / n)
        watched(_merge, [(blocks, merges[these], heights[these])], share)
        living = blocks.rows >= 0
        x = blocks.means.transpose(0, 2, 1)[living]
        inverse = blocks.inverse[living]
        rows = blocks.rows[living]


def _packed(x: np.ndarray, inverse: np.ndarray, rows: np.ndarray) -> Blocks:
    order = _near_together(x, np.arange(len(x)))
    starts = np.arange(0, len(x), _BLOCK)
    spare = -len(x) % _BLOCK
    x = x[order]
    means = np.pad(x, ((0, spare), (0, 0)), constant_values=np.inf).reshape(len(starts), _BLOCK, -1)
    inverse = np.pad(inverse[order], (0, spare)).reshape(-1, _BLOCK)
    rows = np.pad(rows[order], (0, spare), constant_values=-1).reshape(-1, _BLOCK)
    low, high = (extreme.reduceat(x, starts).T.copy() for extreme in (np.minimum, np.maximum))
    return Blocks(means.transpose(0, 2, 1).copy(), inverse, rows, low, high, inverse.max(axis=1))


def _near_together(x: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The rows in the order of a k-d tree whose leaves are the blocks."""
    if len(rows) <= _BLOCK:
        return rows
    widest = x[rows[:: 1 + len(rows) // 200]].var(axis=0).argmax()
    half = (len(rows) + _BLOCK - 1) // _BLOCK // 2 * _BLOCK
    rows = rows[np.argsort(x[rows, widest], kind="stable")]
    return np.concatenate([_near_together(x, rows[:half]), _near_together(x, rows[half:])])


@jit
def followed(chain: np.ndarray, length: int, nearest: int) -> tuple[int, bool]:
    """The chain's new length, and whether its end merges with `nearest`: it does if that is in the chain already."""
    for link in range(length - 2, -1, -1):
        if chain[link] == nearest:
            return link, True
    chain[length] = nearest
    return length + 1, False


@jit
def _merge(blocks: Blocks, merges: np.ndarray, heights: np.ndarray, control: np.ndarray) -> None:
    """Make as many merges as there is room for. A cluster goes by its block times the block's size, plus its slot."""
    means, inverse, rows, low, high, _ = blocks
    chain = np.empty(rows.size, np.int64)
    length = 0
    done = 0
    start = 0
    point = np.empty(len(low))
    gaps = np.empty(len(rows))
    squares = np.empty(_BLOCK)
    while done < len(merges) and not control[1]:
        if length == 0:
            # Going round, so that all clusters grow at one pace and the boxes stay tight.
            start = (start + 1) % rows.size
            while rows[start // _BLOCK, start % _BLOCK] < 0:
                start = (start + 1) % rows.size
            chain[0] = start
            length = 1
        a = chain[length - 1]
        b, cost = _nearest(blocks, a, chain[length - 2] if length > 1 else -1, point, gaps, squares)
        length, merge = followed(chain, length, b)
        if not merge:
            continue
        if inverse[a // _BLOCK, a % _BLOCK] > inverse[b // _BLOCK, b % _BLOCK]:
            a, b = b, a
        block = a // _BLOCK
        slot = a % _BLOCK
        other = b // _BLOCK
        gone = b % _BLOCK
        merges[done, 0] = rows[block, slot]
        merges[done, 1] = rows[other, gone]
        heights[done] = cost
        share = inverse[block, slot] / (inverse[block, slot] + inverse[other, gone])
        for v in range(len(point)):
            mean = means[block, v, slot] + (means[other, v, gone] - means[block, v, slot]) * share
            means[block, v, slot], means[other, v, gone] = mean, np.inf
            low[v, block], high[v, block] = min(low[v, block], mean), max(high[v, block], mean)
        inverse[block, slot] = inverse[other, gone] * share
        rows[other, gone] = -1
        done += 1
        control[0] = done / len(merges)


@jit
def _nearest(
    blocks: Blocks, at: int, nearest: int, point: np.ndarray, gaps: np.ndarray, squares: np.ndarray
) -> tuple[int, float]:
    """The cluster that is cheapest to merge with that `at`, and the cost. A tie goes to `nearest`, unless it is -1."""
    means, inverse, _, low, high, lightest = blocks
    home = at // _BLOCK
    home_inverse = inverse[at // _BLOCK, at % _BLOCK]
    square = 0.0
    for block in range(len(gaps)):
        gaps[block] = 0.0
    for v in range(len(point)):
        x = point[v] = means[home, v, at % _BLOCK]
        step = means[nearest // _BLOCK, v, nearest % _BLOCK] - x
        square += step * step
        for block in range(len(gaps)):
            gap = max(low[v, block] - x, x - high[v, block], 0.0)
            gaps[block] += gap * gap
    least = square / (home_inverse + inverse[nearest // _BLOCK, nearest % _BLOCK]) if nearest >= 0 else np.inf
    for turn in range(len(gaps)):
        block = home + turn if home + turn < len(gaps) else home + turn - len(gaps)
        bound = least * (home_inverse + lightest[block]) * (1 + 1e-14)
        if gaps[block] >= bound:
            continue
        # Loops without a branch or a division, which use vector instructions, show that most blocks hold no better.
        for j in range(_BLOCK):
            squares[j] = 0.0
        for v in range(len(point)):
            x = point[v]
            for j in range(_BLOCK):
                squares[j] += (means[block, v, j] - x) * (means[block, v, j] - x)
        cheaper = 0
        bound = least * (1 + 1e-14)
        for j in range(_BLOCK):
            cheaper += 1 if squares[j] < bound * (home_inverse + inverse[block, j]) else 0
        for j in range(_BLOCK if cheaper else 0):
            cost = squares[j] / (home_inverse + inverse[block, j])
            if cost < least and block * _BLOCK + j != at:
                nearest = block * _BLOCK + j
                least = cost
    return nearest, least
