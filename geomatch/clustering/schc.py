"""Spatially constrained hierarchical clustering, with Ward's criterion."""

import heapq
import math

import numpy as np

from geomatch.clustering.problem import Problem, Solution
from geomatch.clustering.trees import link_lengths
from geomatch.core.jit import jit
from geomatch.core.progress import Progress, watched
from geomatch.geometry.graph import Graph
from geomatch.geometry.search import root

# A hub, such as a patch of equal rows, takes its many neighbours one by one, and to scan them all each time is
# quadratic. Once such scans have passed the allowance, a hub is scanned only when its mean has drifted by this share.
_HUB = 256
_ALLOWANCE = 10_000_000
_DRIFT = 0.01


def solve(problem: Problem) -> list[Solution]:
    """For each k, the regions that are left before the last k - 1 merges."""
    tree = ward_tree(problem.x, problem.graph, problem.progress)
    return [Solution(regions(tree, len(problem.x), k)) for k in problem.ks]


def regions(tree: np.ndarray, n: int, k: int) -> np.ndarray:
    """Undo the last k - 1 merges."""
    return Graph.from_pairs(n, *tree[: len(tree) - k + 1].T).components


def ward_tree(x: np.ndarray, graph: Graph, progress: Progress) -> np.ndarray:
    """For each merge in turn, the shortest link between its two clusters."""
    a, b = graph.pairs()
    links = watched(_merge, [(x, graph.indptr, b, link_lengths(x, a, b), _ALLOWANCE)], progress)[0]
    return np.column_stack([a[links], b[links]])


@jit
def _ward(means: np.ndarray, sizes: np.ndarray, a: int, b: int) -> float:
    """What merging two clusters adds to the within sum of squares."""
    cost = 0.0
    for v in range(means.shape[1]):
        cost += (means[a, v] - means[b, v]) ** 2
    return cost * (sizes[a] * sizes[b] / (sizes[a] + sizes[b]))  # type: ignore[no-any-return]


@jit
def _merge(
    x: np.ndarray, indptr: np.ndarray, indices: np.ndarray, lengths: np.ndarray, allowance: int, control: np.ndarray
) -> np.ndarray:
    """The heap holds each cluster's cheapest merge as of its last scan, so the newer end of every link covers it.

    A hub that is no longer scanned at each merge has an entry for each of its cheap and its new links, whose last
    field is negative, and one that calls for a scan when the others fall due.
    """
    n = len(x)
    means = x.copy()
    sizes = np.ones(n)
    parent = np.arange(n).astype(np.int32)
    # A cluster's links form a chain, which a merge joins in one step and a scan prunes.
    following = np.arange(1, len(indices) + 1).astype(np.int32)
    head = indptr[:-1].astype(np.int32)
    tail = (indptr[1:] - 1).astype(np.int32)
    for row in range(n):
        if head[row] > tail[row]:
            head[row] = -1
        else:
            following[tail[row]] = -1
    shortest = np.arange(len(indices)).astype(np.int32)
    changed = np.zeros(n, np.int64)
    scanned = np.zeros(n, np.int64)
    seen = np.zeros(n, np.int64)
    kept = np.zeros(n, np.int32)
    best_link = np.zeros(n, np.int32)
    reach = np.zeros(n, np.int32)
    listed = np.zeros(n, np.bool_)
    drift = np.zeros(n)
    heap = [(0.0, 0, 0)][:0]
    merges = np.empty(n, np.int64)
    count = 0
    clock = 0
    unscanned = 0
    while (unscanned < n or heap) and not control[1]:
        last = -1
        cost = 0.0
        if unscanned < n:
            cluster = unscanned
            unscanned += 1
        else:
            cost, cluster, when = heapq.heappop(heap)
            if when < 0:
                link = -1 - when
                due = True
                cluster = root(parent, cluster)
                other = root(parent, indices[link])
                if cluster == other:
                    continue
                if _ward(means, sizes, cluster, other) > 1.0001 * cost:
                    heapq.heappush(heap, (_ward(means, sizes, cluster, other), cluster, when))
                    continue
            else:
                if parent[cluster] != cluster or scanned[cluster] != when:
                    continue
                link = best_link[cluster]
                other = root(parent, indices[link])
                due = changed[other] < when and not listed[cluster]
            if due:
                merges[count] = shortest[link]
                if sizes[cluster] < sizes[other]:
                    cluster, other = other, cluster
                link = head[other] if when < 0 else -1
                while link >= 0:
                    if root(parent, indices[link]) == cluster and lengths[shortest[link]] < lengths[merges[count]]:
                        merges[count] = shortest[link]
                    link = following[link]
                count += 1
                control[0] = count / n
                gap = 0.0
                for v in range(x.shape[1]):
                    gap += (means[other, v] - means[cluster, v]) ** 2
                    means[cluster, v] += (
                        (means[other, v] - means[cluster, v]) * sizes[other] / (sizes[cluster] + sizes[other])
                    )
                sizes[cluster] += sizes[other]
                if listed[cluster]:
                    drift[cluster] += math.sqrt(gap) * sizes[other] / sizes[cluster]
                    if drift[cluster] <= _DRIFT * math.sqrt(gap):
                        last = tail[cluster]  # so that only the new links are scanned
                parent[other] = cluster
                following[tail[cluster]] = head[other]
                tail[cluster] = tail[other]
                changed[cluster] = clock
        clock += 1
        whole = last < 0
        least = np.inf
        cheap = np.inf
        link = head[cluster] if whole else following[last]
        if whole:
            scanned[cluster] = clock
            cheap = 1.1 * cost
            if reach[cluster] > _HUB:
                allowance -= reach[cluster]
            listed[cluster] = reach[cluster] > _HUB and allowance < 0
            reach[cluster] = 0
            drift[cluster] = 0.0
        while link >= 0:
            other = root(parent, indices[link])
            if other != cluster and seen[other] != clock:
                seen[other] = clock
                kept[other] = link
                last = link
                reach[cluster] += 1
                cost = _ward(means, sizes, cluster, other)
                if listed[cluster] and cost <= cheap:
                    heapq.heappush(heap, (cost, cluster, -1 - link))
                elif cost < least:
                    least = cost
                    best_link[cluster] = link
            else:
                if other != cluster and lengths[shortest[link]] < lengths[shortest[kept[other]]]:
                    shortest[kept[other]] = shortest[link]
                if last < 0:
                    head[cluster] = following[link]
                else:
                    following[last] = following[link]
            link = following[link]
        tail[cluster] = last
        if least < np.inf:
            heapq.heappush(heap, (least, cluster, clock))
    return merges[:count]
