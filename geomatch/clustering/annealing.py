"""Searching for good regions by moving rows across their borders, for AZP and max-p."""

import math
from dataclasses import replace

import numpy as np

from geomatch.clustering.halving import halved
from geomatch.clustering.moves import RegionParts, Schedule, anneal
from geomatch.clustering.pieces import coarser, cost, meets_bounds, pieces_of, within
from geomatch.clustering.problem import Problem
from geomatch.clustering.quotas import shortfall
from geomatch.clustering.recombination import mend
from geomatch.core.progress import Progress, watched

# Heats are multiples of the start's within sum of squares a piece, and of the cost of a sixth of a piece's links.
_HOT = 1.5
_COLD = 0.03
_HOT_LINK = 1.2
_COLD_LINK = 0.25
# As multiples of the first heat: what it costs to miss a bound by a mean piece, and the heat of a second pass.
_PRICE = 0.3
_MENDING_PRICE = 10.0
_WARM = 0.3
# On a large layer there are too few moves for each row, so groups of rows are moved first. Plain searches begin that
# late, so that a seed keeps its regions on all but the largest layers.
_LARGE = 10_000
_LARGE_IF_PLAIN = 200_000
_FEW_PIECES = 3000
_PIECES_A_REGION = 30
# A small map has few states and deep traps, so it gets many short chains, and all of them are mended.
SMALL = 60
_MANY_CHAINS = 48


def search(
    problem: Problem, k: int, start: np.ndarray | None, moves: int, progress: Progress, rounds: int
) -> np.ndarray:
    """k regions in all, from fresh starts and a `start`. Up to `rounds` searches are made until the bounds are met."""
    n = len(problem.x)
    chains, tries = (_MANY_CHAINS, 200 * n) if n <= SMALL else (2, moves)
    if not problem.compactness and all(quota.high == math.inf for quota in problem.quotas):
        tries = min(tries, max(200 * n, 60_000))  # under floors alone, more moves gain little
    results: list[np.ndarray] = []
    for seed in problem.seeds(rounds):
        attempt = replace(problem, seed=seed)
        if problem.start is not None:
            starts = [problem.start] * chains
        else:
            starts = [] if start is None or results else [start]
            starts += [halved(problem, k, seed) for seed in attempt.seeds(chains - len(starts))]
        results.append(improve(attempt, starts, tries, progress))
        if not shortfall(problem.quotas, results[-1]):
            break
    return min(results, key=lambda codes: shortfall(problem.quotas, codes))


def improve(problem: Problem, starts: list[np.ndarray], moves: int, progress: Progress) -> np.ndarray:
    """The best of one chain from each start, and never worse than a start. Each chain tries `moves` moves.

    The best is the nearest to the bounds, and then the cheapest.
    """
    starts = [np.unique(start, return_inverse=True)[1].astype(np.uint32) for start in starts]
    n = len(problem.x)
    k = int(starts[0].max()) + 1
    rows = pieces_of(problem, k)
    seeds = problem.seeds(len(starts))

    def score(codes: np.ndarray) -> tuple[float, float]:
        progress.check()
        return shortfall(problem.quotas, codes), cost(rows, codes)

    # One floor that the starts meet is simply kept. Other bounds would jam the borders, so they have a price.
    firm = len(problem.quotas) <= 1 and not problem.compactness and (rows.high == math.inf).all()
    firm = bool(firm and not any(shortfall(problem.quotas, start) for start in starts))
    first = min(starts, key=score)
    if n > max(_LARGE_IF_PLAIN if firm else _LARGE, 4 * _PIECES_A_REGION * k):
        candidates = _coarse_to_fine(rows, starts, moves, seeds, firm, progress)
        safe = first
    else:
        calls = [_chain(rows, start, seed, moves, 1.0, firm) for start, seed in zip(starts, seeds, strict=True)]
        *candidates, safe = watched(anneal, [*calls, _chain(rows, first, 0, moves, 0.0, True)], progress)
    candidates.sort(key=score)
    if shortfall(problem.quotas, candidates[0]) or (problem.quotas and len(starts) == _MANY_CHAINS):
        price = _MENDING_PRICE * _heats(rows, first, False)[0]
        effort = int(np.clip(10 * moves, 0 if n <= SMALL else 1_000_000, 20_000_000))
        progress.update(0, "Meeting the constraints")
        mendings = [(rows, codes, k, price, effort, seed) for codes, seed in zip(candidates, seeds, strict=True)]
        candidates = watched(mend, mendings, progress.part(0, 0.8))
        calls = [
            _chain(rows, codes, seed, moves // 3, _WARM, True) for codes, seed in zip(candidates, seeds, strict=True)
        ]
        candidates += watched(anneal, calls, progress.part(0.8, 1))
    return min([*candidates, safe], key=score).astype(np.int32)


def _heats(pieces: RegionParts, start: np.ndarray, firm: bool) -> tuple[float, float]:
    """The first and the last of a chain from this start."""
    n = len(start)
    spread = within(pieces, start)
    link = float(pieces.link_cost.sum()) / n / 6
    if not firm:  # prices follow the heat, so a start that fits perfectly must have some too
        spread = max(spread, 0.01 * within(pieces, np.zeros(n, np.int32)))
    return _HOT * spread / n + _HOT_LINK * link, _COLD * spread / n + _COLD_LINK * link


def _chain(
    pieces: RegionParts, start: np.ndarray, seed: int, moves: int, warmth: float, firm: bool, descent: int = 0
) -> tuple[RegionParts, np.ndarray, Schedule, int]:
    """The arguments of `anneal`, with this share of the full heat."""
    hot, cold = _heats(pieces, start, firm)
    hot *= warmth
    cooling = min(cold / hot, 1.0) if hot else 1.0
    schedule = Schedule(hot, cooling, moves, descent or moves + 100 * len(start), 0.0 if firm else _PRICE * hot)
    return pieces, start.copy(), schedule, seed


def _coarse_to_fine(
    rows: RegionParts, starts: list[np.ndarray], moves: int, seeds: list[int], firm: bool, progress: Progress
) -> list[np.ndarray]:
    """Anneal large groups of rows from two starts, and then, briefly, the smaller groups that they are made of."""
    levels = [rows]
    groups = []
    while len(levels[-1].x) > max(_FEW_PIECES, _PIECES_A_REGION * (int(starts[0].max()) + 1)):
        progress.update(0)
        pieces, group = coarser(levels[-1], starts[0].astype(np.int64) << 32 | starts[1], seeds[0])
        if len(pieces.x) > 0.8 * len(group):
            break
        member = np.zeros(len(pieces.x), np.int64)
        member[group] = np.arange(len(group))
        starts = [start[member] for start in starts]
        levels.append(pieces)
        groups.append(group)
    brief = moves // 30
    for i, pieces in enumerate(reversed(levels)):
        calls = []
        full = min(moves, 500 * len(pieces.x))
        for start, seed in zip(starts, seeds, strict=True):
            if i == 0:
                calls.append(_chain(pieces, start, seed, full, 1.0, firm, brief))
                continue
            met = meets_bounds(pieces, start[groups[-i]])
            calls.append(_chain(pieces, start[groups[-i]], seed, brief if met else full // 3, _WARM, met, brief))
        starts = watched(anneal, calls, progress.step(i, len(levels)))
    return starts
