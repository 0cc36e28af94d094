"""How a clustering lies on the map: balance, parts, join counts and diameters."""

from dataclasses import dataclass

import numpy as np

from geomatch.core.jit import jit
from geomatch.core.progress import SILENT, Progress, watched
from geomatch.geometry.graph import Graph
from geomatch.geometry.search import breadth_first
from geomatch.stats.labels import Labels


def balance(sizes: np.ndarray, groups: np.ndarray, count: int) -> dict[str, np.ndarray]:
    """Entropy and Simpson's index, raw and standardised, of the sizes within each of `count` groups."""
    shares = sizes / np.bincount(groups, sizes, count)[groups]
    k = np.bincount(groups, minlength=count)
    entropy = np.bincount(groups, -shares * np.log(shares), count)
    simpson = np.bincount(groups, shares**2, count)
    standardised = np.divide(entropy, np.log(np.maximum(k, 1)), out=np.full(count, np.nan), where=k > 1)
    return {"entropy": entropy, "entropy_std": standardised, "simpson": simpson, "simpson_std": k * simpson}


@dataclass(frozen=True)
class Fragmentation:
    join_count_ratio: float
    clusters: dict[str, np.ndarray]


def fragmentation(labels: Labels, graph: Graph, progress: Progress = SILENT) -> Fragmentation:
    """Rows without a label, and the links to them, are left out."""
    k = labels.k
    codes = labels.codes
    a, b = (codes[end] for end in graph.pairs())
    links, joins = (np.bincount(a[keep], minlength=k + 1)[:k] for keep in (b < k, a == b))
    inside = graph.where(a == b)
    _, first, sizes = np.unique(inside.components, return_index=True, return_counts=True)
    first, sizes = first[codes[first] < k], sizes[codes[first] < k]
    parts = np.bincount(codes[first], minlength=k)
    whole = first[parts[codes[first]] == 1]
    diameter = np.full(k, np.nan)
    halves = [whole[0::2].copy(), whole[1::2].copy()]
    for starts, diameters in zip(
        halves,
        watched(_diameters, [(inside.indptr, inside.indices, starts) for starts in halves], progress),
        strict=True,
    ):
        diameter[codes[starts]] = diameters
    clusters = {
        "parts": parts,
        **{f"part_{name}": values for name, values in balance(sizes, codes[first], k).items()},
        "join_count_ratio": np.divide(joins, links, out=np.full(k, np.nan), where=links > 0),
        "diameter": diameter,
        "diameter_ratio": diameter / labels.counts[:k],
    }
    return Fragmentation(joins.sum() / links.sum() if links.any() else np.nan, clusters)


@jit
def _diameters(indptr: np.ndarray, indices: np.ndarray, starts: np.ndarray, control: np.ndarray) -> np.ndarray:
    """Exact, by bounding each row's eccentricity (Takes and Kosters 2011), which takes few searches on maps."""
    n = len(indptr) - 1
    depth = np.full(n, -1, np.int32)
    queue = np.empty(n, np.int32)
    low, high = np.zeros(n, np.int32), np.full(n, 2 * n, np.int32)
    diameters = np.zeros(len(starts))
    for i in range(len(starts)):
        row = np.int64(starts[i])
        longest = 0
        outward = True
        while row >= 0 and not control[1]:
            count = breadth_first(indptr, indices, int(row), depth, queue)
            reach = depth[queue[count - 1]]
            longest = max(longest, reach)
            far = -1
            central = -1
            for other in queue[:count]:
                low[other] = max(low[other], depth[other], reach - depth[other])
                high[other] = min(high[other], reach + depth[other])
                depth[other] = -1
                if high[other] > longest and (far < 0 or high[other] >= high[far]):
                    far = other
                if low[other] < high[other] and (central < 0 or low[other] < low[central]):
                    central = other
            row = np.int64(far if outward or far < 0 or central < 0 else central)
            outward = not outward
        diameters[i] = longest
        control[0] = (i + 1) / len(starts)
    return diameters
