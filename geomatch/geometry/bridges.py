"""Linking the components of a graph by their nearest shapes."""

import math

import numpy as np

from geomatch.core.jit import jit
from geomatch.core.progress import SILENT, Progress, chunks
from geomatch.geometry.boxtree import FANOUT
from geomatch.geometry.graph import Graph
from geomatch.geometry.measures import earth_of, tolerance
from geomatch.geometry.runs import END, FIRST, LAST, ROW, runs_of, segment, shifted, squared_distance
from geomatch.geometry.shapes import Shapes
from geomatch.geometry.stacks import shape_keys, stacks_of


def bridges(
    shapes: Shapes, components: np.ndarray, progress: Progress = SILENT, rows: np.ndarray | None = None
) -> np.ndarray:
    """Pairs of rows that join all components by the shortest links (Borůvka). Rows of component -1 are left out.

    Of equally short links, that of the earliest `rows` is taken. They are all the others, by default in order.
    """
    rows = np.flatnonzero(components >= 0) if rows is None else rows
    rank = np.zeros(len(shapes), np.int64)
    keep = np.zeros(len(shapes), bool)
    rank[rows] = np.arange(len(rows))
    if (keys := shape_keys(shapes)) is not None:
        stacks = stacks_of(rows, np.column_stack([keys[rows].view(np.int64), components[rows]]))
        rows = stacks.rows[stacks.start]
    keep[rows] = True
    runs, tree = runs_of(shapes, keep)
    space = earth_of(shapes).radians, shapes.turn, tolerance(shapes)
    links = [np.zeros((0, 2), np.int64)]
    while (count := components.max() + 1) > 1:
        progress.update(0, "Linking islands")
        owners = tree.owners(components[runs[:, ROW]])
        outlying = np.flatnonzero(owners[: len(runs)] != np.bincount(components[components >= 0]).argmax())
        pairs = np.full((count, 2), -1)
        gaps = np.full(count, np.inf)
        for block in chunks(len(outlying), 4096):
            progress.check()
            _nearest(shapes.xy, runs, tree.boxes, tree.levels, owners, rank, outlying[block], *space, pairs, gaps)
        pairs = pairs[pairs[:, 0] >= 0]
        if not len(pairs):
            break
        ends = np.sort(components[pairs], axis=1)
        links.append(pairs[np.unique(ends, axis=0, return_index=True)[1]])
        components = np.append(Graph.from_pairs(count, *ends.T).components, -1)[components]
    return np.concatenate(links)


@jit
def _gap(xy: np.ndarray, runs: np.ndarray, a: int, b: int, shift: float, squeeze: float) -> float:
    """The least squared distance from a vertex of run a, moved east by `shift`, to run b."""
    least = np.inf
    for i in range(runs[a, FIRST], runs[a, LAST] + 1):
        s = shifted(segment(xy, i, runs[a, LAST], runs[a, END]), shift)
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
    rank: np.ndarray,
    outlying: np.ndarray,
    radians: float,
    turn: float,
    reach: float,
    pairs: np.ndarray,
    gaps: np.ndarray,
) -> None:
    """For the component of each `outlying` run, keep its nearest pair of an own and an outside row, and their gap."""
    stack = np.empty((FANOUT * len(levels), 2), np.int64)
    for a in outlying:
        component = owners[a]
        squeeze = math.cos(boxes[a, 1] * radians)
        stack[0, 0], stack[0, 1] = len(levels) - 2, 0
        depth = 1
        while depth:
            depth -= 1
            level = stack[depth, 0]
            node = stack[depth, 1]
            at = levels[level] + node
            apart = (boxes[at, 0] + boxes[at, 2] - boxes[a, 0] - boxes[a, 2]) / 2
            shift = math.floor(apart / turn + 0.5) * turn if turn else 0.0
            dx = max(boxes[at, 0] - boxes[a, 2] - shift, boxes[a, 0] + shift - boxes[at, 2], 0.0) * squeeze
            dy = max(boxes[at, 1] - boxes[a, 3], boxes[a, 1] - boxes[at, 3], 0.0)
            if owners[at] == component or dx * dx + dy * dy > (gaps[component] + reach) ** 2:
                continue
            if level == 0:
                gap = math.sqrt(min(_gap(xy, runs, a, node, shift, squeeze), _gap(xy, runs, node, a, -shift, squeeze)))
                earlier = (rank[runs[a, ROW]], rank[runs[node, ROW]]) < (
                    rank[pairs[component, 0]],
                    rank[pairs[component, 1]],
                )
                if gap < gaps[component] - reach or (gap <= gaps[component] + reach and earlier):
                    gaps[component] = min(gap, gaps[component])
                    pairs[component, 0] = runs[a, ROW]
                    pairs[component, 1] = runs[node, ROW]
                continue
            # The child nearest in tree order goes on top, since it is likely to tighten the bound.
            low, high = node * FANOUT, min((node + 1) * FANOUT, levels[level] - levels[level - 1]) - 1
            home = a >> 3 * (level - 1)
            while low <= high:
                far_low = home - low > high - home
                stack[depth, 0], stack[depth, 1] = level - 1, low if far_low else high
                low = low + far_low
                high = high - (not far_low)
                depth = depth + 1
