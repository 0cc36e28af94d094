"""REDCAP with full-order Ward linkage (Guo 2008): SCHC's merges make the tree, which is cut as in SKATER."""

from geomatch.clustering.problem import Problem, Solution
from geomatch.clustering.schc import ward_tree
from geomatch.clustering.trees import cut_tree


def solve(problem: Problem) -> list[Solution]:
    """For each k, the regions of the tree of Ward's merges, cut under any floor."""
    tree = ward_tree(problem.x, problem.graph, problem.progress.part(0, 0.7))
    return cut_tree(problem, tree, problem.progress.part(0.7, 1))
