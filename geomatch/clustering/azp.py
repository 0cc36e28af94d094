"""The automatic zoning procedure (Openshaw and Rao 1995), with annealing."""

import numpy as np

from geomatch.clustering.annealing import improve
from geomatch.clustering.problem import Problem, Solution
from geomatch.clustering.schc import regions, ward_tree

_CHAINS = 2


def solve(problem: Problem) -> list[Solution]:
    n = len(problem.x)
    if problem.start is None:
        tree = ward_tree(problem.x, problem.graph, problem.progress.part(0, 0))
        starts = [regions(tree, n, k) for k in problem.ks]
    else:
        starts = [problem.start]
    moves = int(np.clip(1000 * n, 100_000, 10_000_000))
    return [Solution(improve(problem, [start] * _CHAINS, moves, problem.part(i))) for i, start in enumerate(starts)]
