"""Spatially constrained hierarchical clustering, with Ward's criterion."""

import heapq

import numpy as np

from geomatch.clustering.problem import Problem, Solution
from geomatch.clustering.trees import link_lengths
from geomatch.geometry.graph import Graph
from geomatch.geometry.search import root
from geomatch.jit import jit
from geomatch.progress import Progress, watched


def solve(problem: Problem) -> list[Solution]:
    tree = ward_tree(problem.x, problem.graph, problem.progress)
    return [Solution(regions(tree, len(problem.x), k)) for k in problem.ks]


def regions(tree: np.ndarray, n: int, k: int) -> np.ndarray:
    """Undo the last k - 1 merges."""
    return Graph.from_pairs(n, *tree[: len(tree) - k + 1].T).components


def ward_tree(x: np.ndarray, graph: Graph, progress: Progress) -> np.ndarray:
    """For each merge in turn, the shortest link between its two clusters."""
    a, b = graph.pairs()
    links = watched(_merge, [(x, graph.indptr, b, link_lengths(x, a, b))], progress)[0]
    return np.column_stack([a[links], b[links]])


@jit
def _merge(
    x: np.ndarray, indptr: np.ndarray, indices: np.ndarray, lengths: np.ndarray, control: np.ndarray
) -> np.ndarray:
    """The heap holds each cluster's cheapest merge as of its last scan, so the newer end of every link covers it."""
    n = len(x)
    means, sizes, parent = x.copy(), np.ones(n), np.arange(n).astype(np.int32)
    # A cluster's links form a chain, which a merge joins in one step and a scan prunes.
    following = np.arange(1, len(indices) + 1).astype(np.int32)
    head, tail = indptr[:-1].astype(np.int32), (indptr[1:] - 1).astype(np.int32)
    for row in range(n):
        if head[row] > tail[row]:
            head[row] = -1
        else:
            following[tail[row]] = -1
    shortest = np.arange(len(indices)).astype(np.int32)
    changed, scanned = np.zeros(n, np.int64), np.zeros(n, np.int64)
    seen, kept, best_link = np.zeros(n, np.int64), np.zeros(n, np.int32), np.zeros(n, np.int32)
    heap = [(0.0, 0, 0)][:0]
    merges, count, clock, unscanned = np.empty(n, np.int64), 0, 0, 0
    while (unscanned < n or heap) and not control[1]:
        if unscanned < n:
            own = unscanned
            unscanned += 1
        else:
            _, own, when = heapq.heappop(heap)
            if parent[own] != own or scanned[own] != when:
                continue
            other = root(parent, indices[best_link[own]])
            if changed[other] < when:
                merges[count] = shortest[best_link[own]]
                count += 1
                control[0] = count / n
                if sizes[own] < sizes[other]:
                    own, other = other, own
                for v in range(x.shape[1]):
                    means[own, v] += (means[other, v] - means[own, v]) * sizes[other] / (sizes[own] + sizes[other])
                sizes[own] += sizes[other]
                parent[other], following[tail[own]], tail[own], changed[own] = own, head[other], tail[other], clock
        clock += 1
        link, last, least = head[own], -1, np.inf
        while link >= 0:
            other = root(parent, indices[link])
            if other != own and seen[other] != clock:
                seen[other], kept[other], last = clock, link, link
                cost = 0.0
                for v in range(x.shape[1]):
                    cost += (means[own, v] - means[other, v]) ** 2
                cost *= sizes[own] * sizes[other] / (sizes[own] + sizes[other])
                if cost < least:
                    least, best_link[own] = cost, link
            else:
                if other != own and lengths[shortest[link]] < lengths[shortest[kept[other]]]:
                    shortest[kept[other]] = shortest[link]
                if last < 0:
                    head[own] = following[link]
                else:
                    following[last] = following[link]
            link = following[link]
        tail[own], scanned[own] = last, clock
        if last >= 0:
            heapq.heappush(heap, (least, own, clock))
    return merges[:count]
