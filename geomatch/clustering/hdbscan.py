"""HDBSCAN's clusters, from a spanning tree: Campello, Moulavi and Sander (2013).

Links of one length are cut together, so it does not matter which of several minimal trees is given, or in what order.
The nodes of a dendrogram are the rows and then the merges, each after all that it holds.
"""

import numpy as np

from geomatch.clustering.spanning import spanning_tree
from geomatch.core.jit import jit
from geomatch.core.progress import Progress
from geomatch.stats.fit import near_one

# Scaling and components round differently on each processor, so what differs by less than this share is tied.
_SAME_LENGTH = 1e-12
_SAME_STABILITY = 1e-9


def hdbscan(x: np.ndarray, smallest: int, neighbours: int, progress: Progress) -> np.ndarray:
    """Each row's cluster, with -1 for noise. A cluster has at least `smallest` rows, which is 2 or more."""
    x = near_one(x)
    tree = spanning_tree(x, neighbours, progress)
    lengths = _tied(tree.lengths, float(np.median(np.abs(x).max(axis=1))))
    with np.errstate(divide="ignore"):
        densities = np.append(np.full(len(x), np.nan), 1 / lengths)
    parents, sizes = _dendrogram(tree.ends)
    last_clusters, above, stabilities = _condensed(parents, sizes, densities, smallest)
    return np.asarray(_chosen(above, stabilities)[last_clusters[: len(x)]])


def _tied(lengths: np.ndarray, magnitude: float) -> np.ndarray:
    """Rising lengths, made equal where they differ only by the rounding of coordinates of this magnitude."""
    is_longer = np.diff(lengths, prepend=0) > _SAME_LENGTH * (lengths + magnitude)
    return np.maximum.accumulate(np.where(is_longer, lengths, 0))


@jit
def _dendrogram(ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each node's parent and number of rows, when the links are joined one by one. The root is its own parent."""
    n = len(ends) + 1
    parents = np.arange(2 * n - 1)
    shortcuts = np.arange(2 * n - 1)
    sizes = np.zeros(2 * n - 1, np.int64)
    sizes[:n] = 1
    for link in range(n - 1):
        for end in range(2):
            node = ends[link, end]
            while shortcuts[node] != node:
                shortcuts[node] = shortcuts[shortcuts[node]]
                node = shortcuts[node]
            parents[node] = n + link
            shortcuts[node] = n + link
            sizes[n + link] += sizes[node]
    return parents, sizes


@jit
def _condensed(
    parents: np.ndarray, sizes: np.ndarray, densities: np.ndarray, smallest: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The last cluster that each node is in; and for each cluster, the one above it and its stability.

    Cluster 0 holds all rows. `densities` are those at which the merges come apart, and NaN for the rows.
    """
    root = len(parents) - 1
    splits = np.arange(root + 1)  # for each merge, the highest one that comes apart at the same time
    large_parts = np.zeros(root + 1, np.int64)
    for node in range(root - 1, -1, -1):
        if densities[node] == densities[parents[node]]:
            splits[node] = splits[parents[node]]
        elif sizes[node] >= smallest:
            large_parts[splits[parents[node]]] += 1
    clusters = np.zeros(root + 1, np.int64)
    above = np.zeros(root + 1, np.int64)
    births = np.zeros(root + 1)
    stabilities = np.zeros(root + 1)
    count = 1
    for node in range(root - 1, -1, -1):
        split = splits[parents[node]]
        cluster = clusters[split]
        clusters[node] = cluster
        is_large = sizes[node] >= smallest
        if splits[node] != node or sizes[split] < smallest or (is_large and large_parts[split] == 1):
            continue
        stabilities[cluster] += sizes[node] * (densities[split] - births[cluster])
        if is_large:
            clusters[node] = count
            above[count] = cluster
            births[count] = densities[split]
            count += 1
    return clusters, above[:count], stabilities[:count]


@jit
def _chosen(above: np.ndarray, stabilities: np.ndarray) -> np.ndarray:
    """For each cluster, the one of the most stable set that it lies in, or -1. That of all rows is never chosen."""
    chosen = np.full(len(above), -1)
    below = np.zeros(len(above))
    for cluster in range(len(above) - 1, 0, -1):
        if below[cluster] <= stabilities[cluster] * (1 + _SAME_STABILITY):
            chosen[cluster] = cluster
        below[above[cluster]] += max(below[cluster], stabilities[cluster])
    for cluster in range(1, len(above)):
        if chosen[above[cluster]] >= 0:
            chosen[cluster] = chosen[above[cluster]]
    return chosen
