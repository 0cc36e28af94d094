"""Fuzzy c-means (Bezdek 1981), the best of several starts."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from geomatch.clustering.problem import Problem, Solution
from geomatch.clustering.rule import Rule
from geomatch.core.errors import GeomatchError
from geomatch.core.jit import jit_vectorised
from geomatch.core.progress import SILENT, Progress, chunks, in_parallel
from geomatch.stats.components import as_matrix
from geomatch.stats.partition import MAX_FUZZY_CLUSTERS

MAX_ITERATIONS = 1000
_STARTS = 10
_SAMPLE = 10_000
_TOLERANCE = 1e-7  # standard deviations
_START_TOLERANCE = 1e-5  # standard deviations
_PLAIN_STEPS = 30
_MEMORY = 64
_BLOCK = 5000  # rows that stay in the processor's cache
_SHARE = 50_000  # rows for one thread at a time
_FUZZIFIERS = 2.0, 1.9, 1.8, 1.7, 1.6, 1.5, 1.4, 1.3, 1.2, 1.1, 1.05
_APART = 0.1  # standard deviations

History = deque[tuple[np.ndarray, np.ndarray]]


class Descent(NamedTuple):
    """Where a descent ended. Its `history` of moves and changes of slope speeds up another on more rows."""

    objective: float
    converged: bool
    centres: np.ndarray
    history: History


class Iteration(NamedTuple):
    """The `objective` at some centres, the `mass` Σ u^m of each, both by row, and the `move` to the next."""

    objective: float
    mass: np.ndarray
    move: np.ndarray

    @property
    def slope(self) -> np.ndarray:
        """Half the gradient of the objective."""
        return np.asarray(-self.mass * self.move)


def solve(problem: Problem, fuzzifier: float | None = None) -> list[Solution]:
    """One solution for each k, all with one fuzzifier.

    With many variables, a high fuzzifier draws centres together until they are one. So if none is given, it is lowered
    from 2 until they lie apart. Where a given one makes them collapse, the solution is marked.
    """
    if fuzzifier is not None and not 1 < fuzzifier <= 50:
        raise GeomatchError(f"The fuzzifier must be above 1 and at most 50, not {fuzzifier:g}.")
    if max(problem.ks) > MAX_FUZZY_CLUSTERS:
        raise GeomatchError(f"Fuzzy c-means adds a column for each cluster, so the limit is k = {MAX_FUZZY_CLUSTERS}.")
    search = _Search(problem)
    m = fuzzifier or search.highest_that_works(problem.ks)
    if m is None:
        raise GeomatchError(
            f"Fuzzy c-means cannot keep {max(problem.ks)} centres apart with any fuzzifier. Lower k, or use k-means."
        )
    solutions = [search.solution(c, m) for c in problem.ks]
    if fuzzifier is None and m < _FUZZIFIERS[0]:
        note = f"The fuzzifier was lowered from 2 to {m:g}, so that the centres lie apart."
        return [replace(solution, notes=(note, *solution.notes)) for solution in solutions]
    return solutions


class _Search:
    """The best descent for each number of clusters and fuzzifier. Each is made once, and from the same starts."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._sample = problem.sample(_SAMPLE)
        self._least_gap = _APART * float(np.sqrt(problem.x.var(axis=0, ddof=1).mean()))
        self._on_sample: dict[tuple[int, float], Descent] = {}
        self._on_all: dict[tuple[int, float], Descent] = {}

    def highest_that_works(self, ks: list[int]) -> float | None:
        """Beside a far outlier, even crisp clusters lie close. It is then enough that the rows tell them apart."""
        for works in (self._lie_apart, self._are_distinct):
            for m in _FUZZIFIERS:
                if all(works(descent.centres, m) for descent in self._descents(ks, m)):
                    return m
        return None

    def solution(self, c: int, m: float) -> Solution:
        descent = self._final(c, m)
        notes = []
        collapsed = not self._are_distinct(descent.centres, m)
        if collapsed:
            notes.append(f"With a fuzzifier of {m:g} and k = {c}, centres of fuzzy c-means collapse into one.")
        elif not descent.converged:
            notes.append(f"Fuzzy c-means with c = {c} had not converged after {MAX_ITERATIONS:,} steps.")
        u = memberships(self._problem.x, descent.centres, m, self._quiet)
        return Solution(u.argmax(axis=1), u, tuple(notes), m, collapsed, Rule(as_matrix(descent.centres), m))

    @property
    def _quiet(self) -> Progress:
        return Progress(stop=self._problem.progress.stop)

    def _descents(self, ks: list[int], m: float) -> Iterator[Descent]:
        """Those that are cheapest and likeliest to collapse come first."""
        yield from (self._started(c, m) for c in sorted(ks, reverse=True))
        yield from (self._final(c, m) for c in sorted(ks, reverse=True))

    def _started(self, c: int, m: float) -> Descent:
        def start(seed: int) -> Descent:
            return descend(self._sample, _spread_out(self._sample, c, seed), m, progress=self._quiet)

        if (c, m) not in self._on_sample:
            starts = in_parallel(start, self._problem.seeds(_STARTS), self._next_part())
            self._on_sample[c, m] = min(starts, key=lambda descent: descent.objective)
        return self._on_sample[c, m]

    def _final(self, c: int, m: float) -> Descent:
        descent = self._started(c, m)
        x = self._problem.x
        if (c, m) not in self._on_all:
            if len(x) > 10 * _SAMPLE:
                descent = descend(
                    self._problem.sample(len(x) // 8), descent.centres, m, progress=self._quiet, after=descent
                )
            self._on_all[c, m] = descend(x, descent.centres, m, progress=self._next_part(), after=descent)
        return self._on_all[c, m]

    def _next_part(self) -> Progress:
        """How many descents it will take is not known, so each fills a share of what is left."""
        done = len(self._on_sample) + len(self._on_all)
        left = 1 - 1 / (len(self._problem.ks) + 2)
        return self._problem.progress.part(1 - left**done, 1 - left ** (done + 1))

    def _close_pairs(self, centres: np.ndarray) -> np.ndarray:
        return np.argwhere(np.triu(np.linalg.norm(centres[:, None] - centres, axis=2) < self._least_gap, 1))

    def _lie_apart(self, centres: np.ndarray, m: float) -> bool:
        return not len(self._close_pairs(centres))

    def _are_distinct(self, centres: np.ndarray, m: float) -> bool:
        u = memberships(self._sample, centres, m)
        return all(np.abs(u[:, a] - u[:, b]).max() > 0.5 for a, b in self._close_pairs(centres))


def _spread_out(x: np.ndarray, c: int, seed: int) -> np.ndarray:
    """k-means++ rows, moved a little towards the mean: a centre that lies on a row is slow to leave it."""
    rng = np.random.default_rng(seed)
    chosen = [int(rng.integers(len(x)))]
    nearest = np.full(len(x), np.inf)
    for _ in range(c - 1):
        nearest = np.minimum(nearest, np.square(x - x[chosen[-1]]).sum(axis=1))
        chosen.append(rng.choice(len(x), p=nearest / nearest.sum() if nearest.any() else None))
    return np.asarray(0.95 * x[chosen] + 0.05 * x.mean(axis=0))


def descend(
    x: np.ndarray,
    centres: np.ndarray,
    m: float,
    steps: int = MAX_ITERATIONS,
    progress: Progress = SILENT,
    after: Descent | None = None,
) -> Descent:
    """Move `centres` until Bezdek's step no longer does.

    That step crawls near the end. So L-BFGS stretches it wherever that lowers the objective: from some steps on, or at
    once `after` a first, rougher descent, which may have been on a sample.
    """
    columns = np.ascontiguousarray(x.T)
    quiet = Progress(stop=progress.stop)
    enough = (_TOLERANCE if after else _START_TOLERANCE) * columns.std(axis=1)
    here = _step(columns, centres, m, quiet)
    history: History = deque(after.history if after else (), _MEMORY)
    for step in range(steps):
        progress.update(step / (step + 30))
        if (np.abs(here.move) <= enough).all():
            return Descent(here.objective, True, centres + here.move, history)
        move = _stretched(here, history) if after or step >= _PLAIN_STEPS else here.move
        there = _step(columns, centres + move, m, quiet)
        if history and not there.objective <= here.objective * (1 + 1e-13):
            history.clear()
            move = here.move
            there = _step(columns, centres + here.move, m, quiet)
        if np.vdot(move, change := there.slope - here.slope) > 1e-250:
            history.append((move, change))
        centres = centres + move
        here = there
    return Descent(here.objective, False, centres, history)


def _stretched(here: Iteration, history: History) -> np.ndarray:
    """L-BFGS (Nocedal 1980), with its two loops as triangular systems. Without a history it is Bezdek's step."""
    if not history:
        return here.move
    past: np.ndarray = np.array(history).reshape(len(history), 2, -1)
    moves = past[:, 0]
    changes = past[:, 1]
    curvature = np.triu(moves @ changes.T)
    downhill = -here.slope.ravel()
    shares = solve_triangular(curvature, moves @ downhill, check_finite=False)
    pull = (downhill - shares @ changes).reshape(here.move.shape)
    move = np.divide(pull, here.mass, out=np.zeros_like(pull), where=here.mass > 0).ravel()
    move += solve_triangular(curvature, curvature.diagonal() * shares - changes @ move, "T", check_finite=False) @ moves
    return np.asarray(move.reshape(here.move.shape))


def memberships(x: np.ndarray, centres: np.ndarray, m: float, progress: Progress = SILENT) -> np.ndarray:
    """One row for each of `x`, and one column for each of the `centres`, with the fuzzifier `m`."""
    u = np.empty((len(centres), len(x)))
    _step(np.ascontiguousarray(x.T), centres, m, progress, u)
    return u.T


def _step(
    columns: np.ndarray, centres: np.ndarray, m: float, progress: Progress, out: np.ndarray | None = None
) -> Iteration:
    """The powers are numpy's, since numba's are not vectorised."""

    def add_up(share: slice) -> tuple[np.ndarray, float]:
        sums = np.zeros((len(centres), len(columns) + 1))
        objective = 0.0
        for start in range(share.start, share.stop, _BLOCK):
            stop = min(start + _BLOCK, share.stop)
            ratios, nearest = _ratios(columns, start, stop, centres)
            shares = ratios if m == 2 else _power(ratios, 1 / (m - 1))
            total = shares.sum(axis=0)
            if out is not None:
                np.divide(shares, total, out=out[:, start:stop])
            # u = share / total, and share^m = share * ratio, which saves a second power of every membership.
            scale = total**-m
            objective += float((nearest * total * scale).sum())
            _pull(columns, start, shares, ratios, scale, sums)
        return sums, objective

    rows = chunks(columns.shape[1], _SHARE)
    parts = in_parallel(add_up, rows, progress) if len(rows) > 1 else [add_up(rows[0])]
    sums = np.sum([part[0] for part in parts], axis=0)
    mass = sums[:, -1:]
    means = np.divide(sums[:, :-1], mass, out=centres.copy(), where=mass > 0)
    return Iteration(sum(part[1] for part in parts) / columns.shape[1], mass / columns.shape[1], means - centres)


def _power(values: np.ndarray, exponent: float) -> np.ndarray:
    """A quarter faster than `**`, and exact at 0 and 1."""
    with np.errstate(divide="ignore"):
        logs = np.log(values)
    logs *= exponent
    return np.asarray(np.exp(logs, out=logs))


@jit_vectorised
def _ratios(columns: np.ndarray, start: int, stop: int, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The nearest centre's squared distance over each centre's, which cannot overflow, and that distance.

    A row that lies on centres gets 1 for each of them, and so is shared equally.
    """
    ratios = np.zeros((len(centres), stop - start))
    nearest = np.full(stop - start, 1e308)
    for i in range(len(centres)):
        squares = ratios[i]
        for v in range(len(columns)):
            values = columns[v, start:]
            centre = centres[i, v]
            for j in range(len(squares)):
                squares[j] += (values[j] - centre) * (values[j] - centre)
        for j in range(len(squares)):
            nearest[j] = squares[j] if squares[j] < nearest[j] else nearest[j]
    for i in range(len(centres)):
        for j in range(len(nearest)):
            ratios[i, j] = nearest[j] / ratios[i, j] if ratios[i, j] > 0 else 1.0
    return ratios, nearest


@jit_vectorised
def _pull(
    columns: np.ndarray, start: int, shares: np.ndarray, ratios: np.ndarray, scale: np.ndarray, sums: np.ndarray
) -> None:
    """Add Σ u^m x to each cluster's sums, and Σ u^m after them."""
    weights = np.empty(len(scale))
    for i in range(len(sums)):
        total = 0.0
        for j in range(len(scale)):
            weights[j] = shares[i, j] * ratios[i, j] * scale[j]
            total += weights[j]
        sums[i, -1] += total
        for v in range(len(columns)):
            values = columns[v, start:]
            total = 0.0
            for j in range(len(scale)):
                total += weights[j] * values[j]
            sums[i, v] += total
