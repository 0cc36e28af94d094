"""Linking the components of a graph by their nearest shapes."""

import math

import numpy as np

from geomatch.geometry.boxtree import FANOUT
from geomatch.geometry.graph import Graph
from geomatch.geometry.measures import earth_of
from geomatch.geometry.runs import END, FIRST, LAST, ROW, runs_of, segment, squared_distance
from geomatch.geometry.shapes import Shapes
from geomatch.jit import jit
from geomatch.progress import SILENT, Progress

_NONE, _MIXED = -1, -2


def bridges(shapes: Shapes, components: np.ndarray, progress: Progress = SILENT) -> np.ndarray:
    """Pairs of rows that join all components by the shortest links (Borůvka). Rows of component -1 are left out."""
    runs, tree = runs_of(shapes)
    found = [np.zeros((0, 2), np.int64)]
    while (count := components.max() + 1) > 1:
        progress.update(0, "Linking islands")
        owners = _owners(components[runs[:, ROW]].astype(np.int64), tree.levels)
        largest = np.bincount(components[components >= 0]).argmax()
        pairs = _nearest(
            shapes.xy, runs, tree.boxes, tree.levels, owners, count, int(largest), earth_of(shapes).radians
        )
        pairs = pairs[pairs[:, 0] >= 0]
        if not len(pairs):
            break
        ends = np.sort(components[pairs], axis=1)
        found.append(pairs[np.unique(ends, axis=0, return_index=True)[1]])
        components = np.append(Graph.from_pairs(count, *ends.T).components, -1)[components]
    return np.concatenate(found)


@jit
def _owners(of_runs: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """For each node of the tree, the one component below it, if there is just one."""
    owners = np.full(levels[-1], _NONE)
    owners[: levels[1]] = of_runs
    for level in range(len(levels) - 2):
        for node in range(levels[level + 1] - levels[level]):
            child, parent = owners[levels[level] + node], levels[level + 1] + node // FANOUT
            if child != _NONE:
                owners[parent] = child if owners[parent] in (_NONE, child) else _MIXED
    return owners


@jit
def _gap(xy: np.ndarray, runs: np.ndarray, a: int, b: int, squeeze: float) -> float:
    """The least squared distance from a vertex of run a to run b."""
    least = np.inf
    for i in range(runs[a, FIRST], runs[a, LAST] + 1):
        s = segment(xy, i, runs[a, LAST], runs[a, END])
        for j in range(runs[b, FIRST], runs[b, LAST] + 1):
            t = segment(xy, j, runs[b, LAST], runs[b, END])
            least = min(least, squared_distance(s.x0, s.y0, t, squeeze), squared_distance(s.x1, s.y1, t, squeeze))
    return least


@jit
def _nearest(
    xy: np.ndarray,
    runs: np.ndarray,
    boxes: np.ndarray,
    levels: np.ndarray,
    owners: np.ndarray,
    count: int,
    largest: int,
    radians: float,
) -> np.ndarray:
    """For each component but the largest, its row and the outside row that are nearest each other."""
    pairs, best = np.full((count, 2), -1), np.full(count, np.inf)
    stack = np.empty((FANOUT * len(levels), 2), np.int64)
    for a in range(len(runs)):
        own = owners[a]
        if own in (_NONE, largest):
            continue
        squeeze = math.cos(boxes[a, 1] * radians)
        stack[0, 0], stack[0, 1] = len(levels) - 2, 0
        depth = 1
        while depth:
            depth -= 1
            level, node = stack[depth, 0], stack[depth, 1]
            at = levels[level] + node
            dx = max(boxes[at, 0] - boxes[a, 2], boxes[a, 0] - boxes[at, 2], 0.0) * squeeze
            dy = max(boxes[at, 1] - boxes[a, 3], boxes[a, 1] - boxes[at, 3], 0.0)
            if owners[at] in (_NONE, own) or dx * dx + dy * dy >= best[own]:
                continue
            if level == 0:
                gap = min(_gap(xy, runs, a, node, squeeze), _gap(xy, runs, node, a, squeeze))
                if gap < best[own]:
                    best[own], pairs[own, 0], pairs[own, 1] = gap, runs[a, ROW], runs[node, ROW]
                continue
            # The child nearest in tree order goes on top, since it is likely to tighten the bound.
            low, high = node * FANOUT, min((node + 1) * FANOUT, levels[level] - levels[level - 1]) - 1
            home = a >> 3 * (level - 1)
            while low <= high:
                far_low = home - low > high - home
                stack[depth, 0], stack[depth, 1] = level - 1, low if far_low else high
                low, high, depth = low + far_low, high - (not far_low), depth + 1
    return pairs
