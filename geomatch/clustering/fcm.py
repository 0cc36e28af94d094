"""Fuzzy c-means (Bezdek 1981), the best of several starts."""

from typing import NamedTuple

import numpy as np

from geomatch.analysis.partition import MAX_FUZZY_CLUSTERS
from geomatch.clustering.problem import Problem, Solution
from geomatch.errors import GeomatchError
from geomatch.jit import jit_vectorised
from geomatch.progress import SILENT, Progress, in_parallel

MAX_ITERATIONS = 1000
_STARTS, _SAMPLE, _BLOCK, _TOLERANCE = 10, 10_000, 256, 1e-7
_NOWHERE = np.zeros((0, 0))


class Descent(NamedTuple):
    objective: float
    converged: bool
    centres: np.ndarray


def solve(problem: Problem) -> list[Solution]:
    if not 1 < problem.fuzzifier <= 50:
        raise GeomatchError(f"The fuzzifier must lie above 1 and at most at 50, not {problem.fuzzifier:g}.")
    if max(problem.ks) > MAX_FUZZY_CLUSTERS:
        raise GeomatchError(f"Fuzzy c-means writes a variable a cluster; the limit is k = {MAX_FUZZY_CLUSTERS}.")
    return [_best(problem, c, problem.part(i)) for i, c in enumerate(problem.ks)]


def _best(problem: Problem, c: int, progress: Progress) -> Solution:
    m, sample = problem.fuzzifier, problem.sample(_SAMPLE)
    quiet = Progress(stop=progress.stop)
    starts = in_parallel(
        lambda seed: descend(sample, _spread_out(sample, c, seed), m, progress=quiet),
        problem.seeds(_STARTS),
        progress.part(0, 0.5),
    )
    best = min(starts, key=lambda found: found.objective)
    if sample is not problem.x:
        best = descend(problem.x, best.centres, m, progress=progress.part(0.5, 1))
    u = memberships(problem.x, best.centres, m)
    notes = () if best.converged else (f"Fuzzy c-means with c = {c} had not converged after {MAX_ITERATIONS:,} steps.",)
    return Solution(u.argmax(axis=1), u, notes)


def _spread_out(x: np.ndarray, c: int, seed: int) -> np.ndarray:
    """k-means++ rows, moved a little towards the mean: a centre that lies on a row is slow to leave it."""
    rng = np.random.default_rng(seed)
    chosen, nearest = [rng.integers(len(x))], np.full(len(x), np.inf)
    for _ in range(c - 1):
        nearest = np.minimum(nearest, np.square(x - x[chosen[-1]]).sum(axis=1))
        chosen.append(rng.choice(len(x), p=nearest / nearest.sum() if nearest.any() else None))
    return 0.95 * x[chosen] + 0.05 * x.mean(axis=0)


def descend(
    x: np.ndarray, centres: np.ndarray, m: float, steps: int = MAX_ITERATIONS, progress: Progress = SILENT
) -> Descent:
    columns = np.ascontiguousarray(x.T)
    enough, objective = _TOLERANCE * columns.std(axis=1), np.inf
    for step in range(steps):
        progress.update(step / (step + 100))
        moved, objective = _step(columns, centres, m, _NOWHERE)
        if (np.abs(moved - centres) <= enough).all():
            return Descent(objective, True, moved)
        centres = moved
    return Descent(objective, False, centres)


def memberships(x: np.ndarray, centres: np.ndarray, m: float) -> np.ndarray:
    u = np.empty((len(centres), len(x)))
    _step(np.ascontiguousarray(x.T), centres, m, u)
    return u.T


@jit_vectorised
def _step(columns: np.ndarray, centres: np.ndarray, m: float, out: np.ndarray) -> tuple[np.ndarray, float]:
    """The next centres, and the objective at these. Memberships go to `out`, unless that is empty."""
    c, n = len(centres), columns.shape[1]
    sums, weights, objective = np.zeros_like(centres), np.zeros(c), 0.0
    squares, u, nearest, total = np.empty((c, _BLOCK)), np.empty((c, _BLOCK)), np.empty(_BLOCK), np.empty(_BLOCK)
    for start in range(0, n, _BLOCK):
        size = min(_BLOCK, n - start)
        squares[:], nearest[:], total[:] = 0.0, 1e308, 0.0
        for i in range(c):
            for v in range(len(columns)):
                values, centre = columns[v, start:], centres[i, v]
                for j in range(size):
                    squares[i, j] += (values[j] - centre) * (values[j] - centre)
            for j in range(size):
                nearest[j] = squares[i, j] if squares[i, j] < nearest[j] else nearest[j]
        for i in range(c):
            # Ratios to the nearest centre cannot overflow, and a row that lies on centres is shared among them.
            for j in range(size):
                u[i, j] = nearest[j] / squares[i, j] if squares[i, j] > 0 else 1.0
            _raise(u[i, :size], 1 / (m - 1))
            for j in range(size):
                total[j] += u[i, j]
        for i in range(c):
            w = u[i, :size]
            for j in range(size):
                w[j] /= total[j]
            for j in range(size if len(out) else 0):
                out[i, start + j] = w[j]
            _raise(w, m)
            weight = 0.0
            for j in range(size):
                weight += w[j]
                objective += w[j] * squares[i, j]
            weights[i] += weight
            for v in range(len(columns)):
                values, pull = columns[v, start:], 0.0
                for j in range(size):
                    pull += w[j] * values[j]
                sums[i, v] += pull
    for i in range(c):
        for v in range(len(columns)):
            sums[i, v] = sums[i, v] / weights[i] if weights[i] > 0 else centres[i, v]
    return sums, objective


@jit_vectorised
def _raise(values: np.ndarray, power: float) -> None:
    """The usual fuzzifiers 1.5, 2 and 3 need no general power, which is ten times slower."""
    if power == 2:
        for j in range(len(values)):
            values[j] *= values[j]
    elif power in (0.5, 1.5, 3.0):
        for j in range(len(values)):
            root = np.sqrt(values[j])
            values[j] = root if power == 0.5 else values[j] * (root if power == 1.5 else values[j] * values[j])
    elif power != 1:
        for j in range(len(values)):
            values[j] **= power
