"""Fuzzy c-means (Bezdek 1981), the best of several starts."""

from typing import NamedTuple

import numpy as np

from geomatch.clustering.problem import Problem, Solution
from geomatch.errors import GeomatchError
from geomatch.jit import jit_vectorised
from geomatch.progress import SILENT, Progress, chunks, in_parallel
from geomatch.stats.partition import MAX_FUZZY_CLUSTERS

MAX_ITERATIONS = 1000
_STARTS, _SAMPLE, _BLOCK, _TOLERANCE = 10, 10_000, 5000, 1e-7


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
    chosen, nearest = [int(rng.integers(len(x)))], np.full(len(x), np.inf)
    for _ in range(c - 1):
        nearest = np.minimum(nearest, np.square(x - x[chosen[-1]]).sum(axis=1))
        chosen.append(rng.choice(len(x), p=nearest / nearest.sum() if nearest.any() else None))
    return np.asarray(0.95 * x[chosen] + 0.05 * x.mean(axis=0))


def descend(
    x: np.ndarray, centres: np.ndarray, m: float, steps: int = MAX_ITERATIONS, progress: Progress = SILENT
) -> Descent:
    columns = np.ascontiguousarray(x.T)
    enough, objective = _TOLERANCE * columns.std(axis=1), np.inf
    for step in range(steps):
        progress.update(step / (step + 100))
        moved, objective = _step(columns, centres, m)
        if (np.abs(moved - centres) <= enough).all():
            return Descent(objective, True, moved)
        centres = moved
    return Descent(objective, False, centres)


def memberships(x: np.ndarray, centres: np.ndarray, m: float) -> np.ndarray:
    u = np.empty((len(centres), len(x)))
    _step(np.ascontiguousarray(x.T), centres, m, u)
    return u.T


def _step(
    columns: np.ndarray, centres: np.ndarray, m: float, out: np.ndarray | None = None
) -> tuple[np.ndarray, float]:
    """The next centres, and the objective at these. The powers are numpy's, since numba's are not vectorised."""
    sums, objective = np.zeros((len(centres), len(columns) + 1)), 0.0
    for rows in chunks(columns.shape[1], _BLOCK):
        ratios, nearest = _ratios(columns, rows.start, rows.stop, centres)
        shares = ratios if m == 2 else ratios ** (1 / (m - 1))
        total = shares.sum(axis=0)
        if out is not None:
            np.divide(shares, total, out=out[:, rows])
        # u = share / total, and share^m = share * ratio, which saves a second power of every membership.
        scale = total**-m
        objective += float((nearest * total * scale).sum())
        _pull(columns, rows.start, shares, ratios, scale, sums)
    return np.divide(sums[:, :-1], sums[:, -1:], out=centres.copy(), where=sums[:, -1:] > 0), objective


@jit_vectorised
def _ratios(columns: np.ndarray, start: int, stop: int, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The nearest centre's squared distance over each centre's, which cannot overflow, and that distance.

    A row that lies on centres gets 1 for each of them, and so is shared equally.
    """
    ratios, nearest = np.zeros((len(centres), stop - start)), np.full(stop - start, 1e308)
    for i in range(len(centres)):
        squares = ratios[i]
        for v in range(len(columns)):
            values, centre = columns[v, start:], centres[i, v]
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
            values, total = columns[v, start:], 0.0
            for j in range(len(scale)):
                total += weights[j] * values[j]
            sums[i, v] += total
