"""SKATER (Assunção et al. 2006): cut the minimum spanning tree of the weights under attribute distance."""

import numpy as np

from geomatch.clustering.problem import Problem, Solution
from geomatch.clustering.trees import cut_tree, link_lengths
from geomatch.core.jit import jit
from geomatch.geometry.search import root


def solve(problem: Problem) -> list[Solution]:
    """For each k, the regions of the minimum spanning tree, cut under any floor."""
    a, b = problem.graph.pairs()
    a, b = a[a < b], b[a < b]
    order = np.argsort(link_lengths(problem.x, a, b), kind="stable")
    problem.progress.update(0.3)
    links = np.column_stack([a[order], b[order]])
    return cut_tree(problem, links[_kruskal(links, len(problem.x))], problem.progress.part(0.5, 1))


@jit
def _kruskal(links: np.ndarray, n: int) -> np.ndarray:
    """scipy's tree holds the GIL, and takes a length of 0 for no link."""
    parent = np.arange(n).astype(np.int32)
    keep = np.zeros(len(links), np.bool_)
    for i in range(len(links)):
        a, b = root(parent, links[i, 0]), root(parent, links[i, 1])
        parent[max(a, b)] = min(a, b)
        keep[i] = a != b
    return keep
