"""The automatic zoning procedure (Openshaw and Rao 1995), with annealing, bounds and compactness."""

import numpy as np

from geomatch.clustering.annealing import SMALL, improve, search
from geomatch.clustering.problem import Problem, Solution
from geomatch.clustering.quotas import not_found, shortfall
from geomatch.clustering.schc import regions, ward_tree
from geomatch.core.progress import Progress

# SCHC's regions are a start only if they miss the bounds by less than this share of the totals.
_NEAR = 0.1


def solve(problem: Problem) -> list[Solution]:
    """For each k, the best regions that are found to meet the bounds."""
    if problem.start is not None:
        return [_from_start(problem, problem.start, problem.progress)]
    tree = None
    if problem.compactness < 1:
        tree = ward_tree(problem.x, problem.graph, problem.progress.part(0, 0))
    solutions = []
    for i, k in enumerate(problem.ks):
        start = None if tree is None else regions(tree, len(problem.x), k)
        solutions.append(_from_start(problem, start, problem.part(i), k + problem.graph.component_count - 1))
    return solutions


def _from_start(problem: Problem, start: np.ndarray | None, progress: Progress, k: int = 0) -> Solution:
    n = len(problem.x)
    moves = int(np.clip(1000 * n, 100_000, 10_000_000))
    if start is not None and not problem.quotas and not problem.compactness:
        return Solution(improve(problem, [start, start], moves, progress))
    if start is not None and shortfall(problem.quotas, start) > _NEAR:
        start = None
    rounds = 1 if n <= SMALL else int(np.clip(30_000 // n, 1, 4))
    codes = search(problem, k, start, moves, progress, rounds)
    if shortfall(problem.quotas, codes):
        raise not_found(problem.quotas, codes)
    return Solution(codes)
