"""The intersection of two polygons whose outlines plainly cross or stay apart, by tracing (Weiler and Atherton).

It is several times faster than GEOS, which gets every other case: outlines that touch or run together, and a result
that has a hole or takes in only some rings whole.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import shapely

from geomatch.core.jit import jit
from geomatch.core.progress import Progress, both, chunks, in_parallel
from geomatch.geometry.boxtree import overlapping
from geomatch.geometry.measures import measures
from geomatch.geometry.runs import END, FIRST, LAST, RING, ROW, runs_of, segment, squared_distance
from geomatch.geometry.shapes import shapes_from_wkb

# A crossing has these for each of the two outlines.
_ROW, _RING, _VERTEX, _ALONG = range(4)


class RingEdges(NamedTuple):
    """A layer's rings. `side` is 1 for one with its polygon on the left, and -1 on the right."""

    xy: np.ndarray
    ring_start: np.ndarray
    side: np.ndarray
    runs: np.ndarray
    run_boxes: np.ndarray
    levels: np.ndarray
    first_ring: np.ndarray
    bounds: np.ndarray


class Traced(NamedTuple):
    """For each pair: whether it is `settled`, and if so whether one lies inside the other, or else their `polygons`."""

    settled: np.ndarray
    first_inside: np.ndarray
    second_inside: np.ndarray
    polygons: np.ndarray


def traced(
    first: pa.ChunkedArray, second: pa.ChunkedArray, a: np.ndarray, b: np.ndarray, reach: float, progress: Progress
) -> Traced:
    """Intersect rows `a` of `first` with rows `b` of `second`: all pairs whose boxes meet, sorted by `a` and then `b`.

    Both layers are the WKB of valid, flat polygons. Outlines touch where a vertex comes within `reach` of the other.
    """
    ours, theirs = in_parallel(_outlines, [first, second], progress.part(0, 0.3))

    def search(block: slice) -> np.ndarray:
        near = overlapping(theirs.run_boxes, theirs.levels, ours.run_boxes[block], reach, -1)
        near[:, 0] += block.start
        return _crossings(ours, theirs, near, reach)

    crossings = np.concatenate(in_parallel(search, chunks(len(ours.runs), 16_384), progress.part(0.3, 0.6)))
    keys = a * len(second) + b
    crossing_keys = (crossings[:, :, _ROW].astype(np.int64) * [len(second), 1]).sum(axis=1)
    listed = np.isin(crossing_keys, keys)  # outlines can touch where their boxes just miss
    crossings = crossings[listed]
    pairs = np.searchsorted(keys, crossing_keys[listed])
    settled = np.bincount(pairs, np.isnan(crossings[:, 0, _ALONG]), len(keys)) == 0
    crossed = np.bincount(pairs, minlength=len(keys)) > 0
    (ours_in, all_ours), (theirs_in, all_theirs) = both(
        lambda: _rings_inside(ours, theirs, a, b, crossings[:, 0, _RING], pairs),
        lambda: _rings_inside(theirs, ours, b, a, crossings[:, 1, _RING], pairs),
    )
    first_inside = all_ours & ~theirs_in
    second_inside = all_theirs & ~ours_in
    settled &= first_inside | second_inside | ~(ours_in | theirs_in)

    order = np.flatnonzero(settled[pairs])
    order = order[np.argsort(pairs[order], kind="stable")]
    crossings = crossings[order]
    pairs = pairs[order]
    starts = np.unique(np.searchsorted(pairs, pairs[::4096]))
    blocks = [slice(start, stop) for start, stop in zip(starts, [*starts[1:], len(pairs)], strict=False)]
    polygons = np.empty(len(keys), object)
    settled = settled & ~crossed
    for done, shapes in in_parallel(
        lambda at: _polygons(ours, theirs, crossings[at], pairs[at]), blocks, progress.part(0.6, 1)
    ):
        polygons[done] = shapes
        settled[done] = True
    return Traced(settled, settled & first_inside, settled & second_inside, polygons)


def _outlines(wkb: pa.ChunkedArray) -> RingEdges:
    shapes = shapes_from_wkb(wkb)
    runs, tree = runs_of(shapes)
    first_ring = shapes.part_start[shapes.row_start]
    side = measures(shapes).side
    return RingEdges(shapes.xy, shapes.ring_start, side, runs, tree.boxes, tree.levels, first_ring, shapes.bounds)


def _rings_inside(
    outlines: RingEdges,
    other: RingEdges,
    rows: np.ndarray,
    partners: np.ndarray,
    crossed: np.ndarray,
    pairs: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of a row and a partner, whether any of the row's rings lies inside the partner, and whether all do.

    `crossed` are the rings of the crossings, and `pairs` their pairs.
    """
    total = len(outlines.side)
    boxes = _ring_boxes(outlines.xy, outlines.ring_start)
    ring, pair = _boxed(boxes, outlines.first_ring, rows, other.bounds[partners]).T
    apart = ~np.isin(pair * total + ring, pairs * total + crossed.astype(np.int64))
    ring = ring[apart]
    pair = pair[apart]
    inside = np.zeros(len(rows), np.int64)
    for some in chunks(len(ring), 8192):
        points = outlines.xy[outlines.ring_start[ring[some]]]
        partner = partners[pair[some]]
        rays = np.column_stack([points, other.bounds[partner, 2], points[:, 1]])
        near = overlapping(other.run_boxes, other.levels, rays, 0.0, -1)
        np.add.at(inside, pair[some], _holds(other, partner, points, near))
    return inside > 0, inside == np.diff(outlines.first_ring)[rows]


@jit
def _ring_boxes(xy: np.ndarray, ring_start: np.ndarray) -> np.ndarray:
    boxes = np.empty((len(ring_start) - 1, 4))
    for ring in range(len(boxes)):
        for axis in range(2):
            low, high = np.inf, -np.inf
            for vertex in range(ring_start[ring], ring_start[ring + 1]):
                low, high = min(low, xy[vertex, axis]), max(high, xy[vertex, axis])
            boxes[ring, axis], boxes[ring, axis + 2] = low, high
    return boxes


@jit
def _boxed(boxes: np.ndarray, first_ring: np.ndarray, rows: np.ndarray, around: np.ndarray) -> np.ndarray:
    """Each ring of the i-th row that lies in the i-th box `around`, with i."""
    boxed = []
    for i in range(len(rows)):
        x0, y0, x1, y1 = around[i]
        for ring in range(first_ring[rows[i]], first_ring[rows[i] + 1]):
            if boxes[ring, 0] >= x0 and boxes[ring, 1] >= y0 and boxes[ring, 2] <= x1 and boxes[ring, 3] <= y1:
                boxed.append(ring)
                boxed.append(i)
    return np.array(boxed).reshape(-1, 2)


@jit
def _holds(outlines: RingEdges, rows: np.ndarray, points: np.ndarray, near: np.ndarray) -> np.ndarray:
    """1 where the i-th row holds the i-th point, from the runs that are `near` a ray to the point's right."""
    inside = np.zeros(len(points), np.int64)
    for k in range(len(near)):
        i = near[k, 0]
        run = outlines.runs[near[k, 1]]
        if run[ROW] == rows[i]:
            x, y = points[i, 0], points[i, 1]
            for vertex in range(run[FIRST], run[LAST] + 1):
                s = segment(outlines.xy, vertex, run[LAST], run[END])
                if (s.y0 > y) != (s.y1 > y) and x < s.x0 + (y - s.y0) * (s.x1 - s.x0) / (s.y1 - s.y0):
                    inside[i] ^= 1
    return inside


@jit
def _crossings(ours: RingEdges, theirs: RingEdges, near: np.ndarray, reach: float) -> np.ndarray:
    """Where pairs of runs meet. How far along each segment that is, is NaN where they touch."""
    meetings = []
    for pair in range(len(near)):
        a, b = ours.runs[near[pair, 0]], theirs.runs[near[pair, 1]]
        touching = False
        for i in range(a[FIRST], a[LAST] + 1):
            s = segment(ours.xy, i, a[LAST], a[END])
            x0, x1 = min(s.x0, s.x1) - reach, max(s.x0, s.x1) + reach
            y0, y1 = min(s.y0, s.y1) - reach, max(s.y0, s.y1) + reach
            for j in range(b[FIRST], b[LAST] + 1):
                t = segment(theirs.xy, j, b[LAST], b[END])
                if (x0 > max(t.x0, t.x1)) | (x1 < min(t.x0, t.x1)) | (y0 > max(t.y0, t.y1)) | (y1 < min(t.y0, t.y1)):
                    continue
                for x, y, other in ((s.x0, s.y0, t), (s.x1, s.y1, t), (t.x0, t.y0, s), (t.x1, t.y1, s)):
                    touching |= squared_distance(x, y, other, 1.0) <= reach * reach
                turn = (s.x1 - s.x0) * (t.y1 - t.y0) - (s.y1 - s.y0) * (t.x1 - t.x0)
                along_s = ((t.x0 - s.x0) * (t.y1 - t.y0) - (t.y0 - s.y0) * (t.x1 - t.x0)) / turn
                along_t = ((t.x0 - s.x0) * (s.y1 - s.y0) - (t.y0 - s.y0) * (s.x1 - s.x0)) / turn
                if touching or (0 < along_s < 1 and 0 < along_t < 1):
                    meetings.append((pair, i, j, np.nan if touching else along_s, along_t))
                if touching:
                    break
            if touching:
                break
    crossings = np.empty((len(meetings), 2, 4))
    for k, (pair, i, j, along_s, along_t) in enumerate(meetings):
        a, b = ours.runs[near[pair, 0]], theirs.runs[near[pair, 1]]
        for which, (run, vertex, along) in enumerate(((a, i, along_s), (b, j, along_t))):
            crossings[k, which, _ROW], crossings[k, which, _RING] = run[ROW], run[RING]
            crossings[k, which, _VERTEX], crossings[k, which, _ALONG] = vertex, along
    return crossings


def _following(outlines: RingEdges, crossings: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Each crossing's next one of the same pair, along its ring with the polygon on the left."""
    ring = crossings[:, _RING].astype(np.int64)
    side = outlines.side[ring]
    order = np.lexsort([crossings[:, _ALONG] * side, crossings[:, _VERTEX] * side, ring, pairs])
    first = np.flatnonzero((np.diff(pairs[order], prepend=-1) != 0) | (np.diff(ring[order], prepend=-1) != 0))
    following = np.empty(len(order), np.int64)
    following[order] = np.roll(order, -1)
    following[order[np.roll(first, -1) - 1]] = order[first]
    return following


def _polygons(
    ours: RingEdges, theirs: RingEdges, crossings: np.ndarray, pairs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The pairs whose crossings give a valid intersection without holes, and that."""
    ring = crossings[:, :, _RING].astype(np.int64)
    vertex = crossings[:, :, _VERTEX].astype(np.int64)
    s, t = (layer.xy[vertex[:, i] + 1] - layer.xy[vertex[:, i]] for i, layer in enumerate((ours, theirs)))
    points = ours.xy[vertex[:, 0]] + s * crossings[:, 0, _ALONG, None]
    enters = (s[:, 0] * t[:, 1] - s[:, 1] * t[:, 0]) * ours.side[ring[:, 0]] * theirs.side[ring[:, 1]] < 0
    following = np.column_stack([_following(ours, crossings[:, 0], pairs), _following(theirs, crossings[:, 1], pairs)])
    # Along a ring, entering and leaving take turns, unless rounding has put two crossings out of order.
    in_turn = ~np.isin(pairs, pairs[(enters[following] == enters[:, None]).any(axis=1)])
    along = crossings[:, :, _ALONG].copy()
    entries = np.flatnonzero(in_turn & enters)
    xy, loop_start, turning, starts = _trace(ours, theirs, entries, ring, vertex, along, following, points)
    if not len(starts):
        return pairs[:0], np.empty(0, object)
    keys, first_loop, pair = np.unique(pairs[starts], return_index=True, return_inverse=True)
    offsets = np.append(loop_start, len(xy)), np.arange(len(starts) + 1), np.append(first_loop, len(starts))
    polygons = shapely.from_ragged_array(shapely.GeometryType.MULTIPOLYGON, xy, offsets)
    # Two simple rings give a valid result. More can touch each other, and so make an outline that touches itself.
    doubtful = np.isin(keys, pairs[1:][(pairs[1:] == pairs[:-1]) & (ring[1:] != ring[:-1]).any(axis=1)])
    good = ~doubtful
    good[doubtful] = shapely.is_valid(polygons[doubtful])
    good[pair[turning <= 0]] = False
    return keys[good], polygons[good]


@jit
def _trace(
    ours: RingEdges,
    theirs: RingEdges,
    entries: np.ndarray,
    ring: np.ndarray,
    vertex: np.ndarray,
    along: np.ndarray,
    following: np.ndarray,
    points: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Follow our outline from where it enters theirs, and change outlines at each crossing.

    Returns the vertices, and for each loop its first vertex, twice its signed area and its first crossing.
    """
    vertices = []
    starts: list[int] = []
    visited = np.zeros(len(points), np.bool_)
    for start in entries:
        if visited[start]:
            continue
        at = start
        which = 0
        while not visited[at]:
            visited[at] = True
            vertices.append((points[at, 0], points[at, 1], len(starts)))
            outlines = theirs if which else ours
            to = following[at, which]
            first = outlines.ring_start[ring[at, which]]
            side = outlines.side[ring[at, which]]
            size = outlines.ring_start[ring[at, which] + 1] - first - 1
            steps = (vertex[to, which] - vertex[at, which]) * side % size
            if steps == 0 and (along[to, which] - along[at, which]) * side < 0:
                steps = size
            for step in range(steps):
                i = first + (vertex[at, which] - first + (side > 0) + side * step) % size
                vertices.append((outlines.xy[i, 0], outlines.xy[i, 1], len(starts)))
            at = to
            which = 1 - which
        vertices.append((points[start, 0], points[start, 1], len(starts)))
        starts.append(start)
    xy = np.empty((len(vertices), 2))
    loop_start = np.full(len(starts), -1)
    turning = np.zeros(len(starts))
    for i in range(len(vertices)):
        xy[i, 0], xy[i, 1], loop = vertices[i]
        if loop_start[loop] < 0:
            loop_start[loop] = i
        else:
            turning[loop] += (xy[i - 1, 0] - xy[i, 0]) * (xy[i - 1, 1] + xy[i, 1] - 2 * xy[loop_start[loop], 1])
    return xy, loop_start, turning, np.array(starts)
