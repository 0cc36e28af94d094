"""k-means: a wide search on a summary of the rows, whose best results are then settled on the rows themselves."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from geomatch.clustering.cells import cells
from geomatch.clustering.kmeans_kernels import Rows, search
from geomatch.clustering.problem import Problem, Solution
from geomatch.clustering.rule import Rule
from geomatch.core.progress import Progress, watched
from geomatch.stats.components import as_matrix

_CELLS = 512
_CELLS_A_CLUSTER = 32
_MOST_TRIALS = 240
_CHAINS = 8
_LAST_SWAPS = 4
_ROUGH = 1e-4  # a descent ends when a round gains less than this share of the sum of squares
_CLOSE = 2e-5
_EXACT = 1e-7
_NO_RIVAL = 1e300
_LITTLE_WORK = 200_000  # values, times the centres that they are held against

T = TypeVar("T")


class _Result(NamedTuple):
    squares: float
    centres: np.ndarray
    codes: np.ndarray


def solve(problem: Problem) -> list[Solution]:
    """The best fit that is found for each k, which does not depend on the other ks."""
    # Sorting has put equal rows together. A bootstrap sample has many, and they must move as one.
    is_new = np.append(True, (problem.x[1:] != problem.x[:-1]).any(axis=1))
    distinct_of = np.cumsum(is_new) - 1
    x = problem.x.compress(is_new, axis=0)
    problem.progress.check()
    # Near 0 and within 1, sums keep their digits and squares do not overflow. A mean would follow a wild outlier.
    origin = np.median(x[:: 1 + len(x) // 100], axis=0)
    x -= origin
    unit = max(x.max(), -x.min()) or 1.0
    x /= unit
    rows = Rows.of(x, np.bincount(distinct_of), problem.progress)
    summaries: dict[int, Rows] = {}
    solutions = []
    for i, k in enumerate(problem.ks):
        progress = problem.part(i)
        size = max(_CELLS, _CELLS_A_CLUSTER * k)
        if size not in summaries:
            summaries = {size: _summary(rows, size, progress.part(0, 0))}
        best = _best(rows, summaries[size], k, problem.seeds(_CHAINS + 2), progress)
        solutions.append(Solution(best.codes[distinct_of], rule=Rule(as_matrix(best.centres * unit + origin))))
    return solutions


def _summary(rows: Rows, size: int, progress: Progress) -> Rows:
    if len(rows.x) < 1.5 * size:
        return rows
    return Rows.of(*_run(cells, [(rows.x, rows.weights, size)], rows.x.size, progress)[0])


def _best(rows: Rows, summary: Rows, k: int, seeds: list[int], progress: Progress) -> _Result:
    trials = _trial_count(len(rows.x), len(summary.x), k)
    chains = int(np.clip(trials // 8, 2, _CHAINS))
    starts = max(trials // chains // 3, 1)
    plan = np.append(np.full(starts, k), _swaps(k, trials // chains - starts))
    blank = np.zeros((k, rows.x.shape[1]))
    calls = [(summary, blank, plan, seed, _NO_RIVAL, _ROUGH) for seed in seeds[:chains]]
    finalists = _ranked(watched(search, calls, progress.part(0, 0.5)))
    chains_disagree = len(finalists) > chains / 2
    if summary is not rows:
        # The leaders set the pace, so that no result depends on which thread ends first.
        leaders = _settled(rows, finalists[:2], _NO_RIVAL, _CLOSE, progress.part(0.5, 0.6))
        others = _settled(rows, finalists[2:], leaders[0].squares, _CLOSE, progress.part(0.6, 0.7))
        finalists = _ranked(leaders + others)
    if chains_disagree:
        leader = finalists[0]
        plan = _swaps(k, min(trials // chains, _LAST_SWAPS))
        calls = [(rows, leader.centres, plan, seed, leader.squares, _CLOSE) for seed in seeds[-2:]]
        finalists = _ranked([leader, *watched(search, calls, progress.part(0.7, 0.9))])
    return _settled(rows, finalists[:1], _NO_RIVAL, _EXACT, progress.part(0.9, 1))[0]


def _trial_count(row_count: int, cell_count: int, k: int) -> int:
    """Trials cost next to nothing on a few rows, and little beside the other work on many. A large k is dear."""
    on_few_rows = 40_000 / row_count
    on_many_rows = min(14_000 + 10 * row_count, 48_000) / cell_count
    for_this_k = 10_000 / np.sqrt(cell_count * k)
    return int(np.clip(min(max(on_few_rows, on_many_rows), for_this_k), 2, _MOST_TRIALS))


def _swaps(k: int, trials: int) -> np.ndarray:
    """How many centres each trial moves elsewhere: by turns one, and a few."""
    return 1 + np.arange(trials) % 2 * (1 + k // 16)


def _settled(rows: Rows, starts: list[_Result], rival: float, tolerance: float, progress: Progress) -> list[_Result]:
    calls = [(rows, start.centres, np.zeros(1, np.int64), 0, rival, tolerance) for start in starts]
    return _ranked(_run(search, calls, sum(len(start.centres) for start in starts) * rows.x.size, progress))


def _run(loop: Callable[..., T], calls: Sequence[tuple[Any, ...]], work: int, progress: Progress) -> list[T]:
    """Starting threads takes longer than a little work."""
    progress.check()
    if work < _LITTLE_WORK:
        return [loop(*arguments, np.zeros(2)) for arguments in calls]
    return watched(loop, calls, progress)


def _ranked(results: Sequence[tuple[float, np.ndarray, np.ndarray]]) -> list[_Result]:
    """The best first, and only one of those that fit about equally well."""
    ranked: list[_Result] = []
    for result in sorted(map(_Result._make, results), key=lambda result: result.squares):
        if not ranked or result.squares > ranked[-1].squares * (1 + _CLOSE):
            ranked.append(result)
    return ranked
