"""The polygons that an outline encloses, traced without GEOS where its edges meet only at their ends.

Edge e has two sides. Side 2e runs its way, and side 2e + 1 runs back. Each has a face on its left. A walk goes from
side to side round one face: anticlockwise along its rim, or clockwise round something that lies in it.
"""

import math
from typing import NamedTuple

import numpy as np
import shapely

from geomatch.core.jit import jit
from geomatch.geometry.boxtree import BoxTree, pack
from geomatch.geometry.runs import Segment, box_around, box_at, is_apart, squared_distance, straddles

_RUN = 8


class Walks(NamedTuple):
    """`sides` holds one walk after another, each from its `start`. `east` is a walk's easternmost vertex."""

    sides: np.ndarray
    start: np.ndarray
    of_side: np.ndarray
    area: np.ndarray
    length: np.ndarray
    east: np.ndarray


class Faces(NamedTuple):
    """A face has the number of the walk along its rim. The one around all the others comes after the last walk."""

    walks: Walks
    of_walk: np.ndarray

    def beyond(self) -> np.ndarray:
        """The face on the right of each edge."""
        return np.asarray(self.of_walk[self.walks.of_side[1::2]])

    def sizes(self) -> tuple[np.ndarray, np.ndarray]:
        """The area and the perimeter of each face. The outermost has an area below 0."""
        return np.bincount(self.of_walk, self.walks.area), np.bincount(self.of_walk, self.walks.length)


class _Runs(NamedTuple):
    """Edges that follow each other, a few at a time. Run i has those from `start[i]` to the next run's."""

    edges: np.ndarray
    start: np.ndarray
    boxes: np.ndarray


def faces_of(xy: np.ndarray, edges: np.ndarray, clearance: float) -> Faces | None:
    """The faces between edges that have polygons on their left and nothing on their right.

    None if polygons overlap, or if edges come within `clearance` of each other but for a vertex that they share.
    """
    origin = edges.ravel()
    following = _following(xy, origin)
    if (following[::2] & 1).any():
        return None
    walks = Walks(*_walks(xy, origin, following))
    runs = _Runs(*_runs(xy, origin, walks.sides, walks.start))
    tree = pack(runs.boxes)
    if _is_crowded(xy, edges, *runs, np.arange(len(runs.boxes)).repeat(2).reshape(-1, 2), clearance):
        return None
    for pairs in tree.batches(tree.boxes[: len(runs.boxes)], clearance, 0):
        if _is_crowded(xy, edges, *runs, tree.order[pairs], clearance):
            return None
    of_walk = _faces_of_walks(xy, edges, walks, runs, tree, clearance)
    is_covered = np.append(_is_forward(walks), False)
    return Faces(walks, of_walk) if np.array_equal(is_covered[of_walk], is_covered[:-1]) else None


def multipolygon(xy: np.ndarray, edges: np.ndarray, faces: Faces) -> shapely.Geometry:
    """The covered faces. It is valid, since each is in one piece and no ring touches itself."""
    covered = np.flatnonzero(_is_forward(faces.walks))
    vertex, ring, walk = _rings(len(xy), edges.ravel(), faces.walks.sides, faces.walks.start, covered)
    rings = shapely.linearrings(xy.take(vertex, axis=0), indices=ring)
    face = np.unique(faces.of_walk[walk], return_inverse=True)[1]
    shells_first = np.lexsort((~shapely.is_ccw(rings), face))
    return shapely.multipolygons(shapely.polygons(rings[shells_first], indices=face[shells_first]))


def _is_forward(walks: Walks) -> np.ndarray:
    return np.asarray(walks.sides[walks.start[:-1]] % 2 == 0)


def _faces_of_walks(
    xy: np.ndarray, edges: np.ndarray, walks: Walks, runs: _Runs, tree: BoxTree, clearance: float
) -> np.ndarray:
    """A clockwise walk is in the same face as the first side that lies east of it."""
    count = len(walks.area)
    clockwise = np.flatnonzero(walks.area < 0)
    rays = np.tile(xy[walks.east[clockwise]], 2)
    rays[:, 0] += clearance / 2
    rays[:, 2] = np.inf
    side = np.full(len(rays), -1)
    for pairs in tree.batches(rays, 0.0):
        pairs[:, 1] = tree.order[pairs[:, 1]]
        _first_hits(xy, edges, runs.edges, runs.start, rays, pairs, side)
    face = np.arange(count + 1)
    face[clockwise] = np.where(side < 0, count, walks.of_side[side])
    while not np.array_equal(face[face], face):
        face = face[face]
    return face[:-1]


@jit
def _following(xy: np.ndarray, origin: np.ndarray) -> np.ndarray:
    """For each side, the one that turns furthest left where it ends. `origin` is the vertex where each starts."""
    start = np.zeros(len(xy) + 2, np.int64)
    for side in range(len(origin)):
        start[origin[side] + 2] += 1
    for vertex in range(len(xy)):
        start[vertex + 2] += start[vertex + 1]
    leaving = np.empty(len(origin), np.int64)
    for side in range(len(origin)):
        leaving[start[origin[side] + 1]] = side
        start[origin[side] + 1] += 1
    following = np.empty(len(origin), np.int64)
    angles = np.empty(len(origin))
    for vertex in range(len(xy)):
        first = start[vertex]
        stop = start[vertex + 1]
        if stop - first > 2:  # two are in order either way
            for i in range(first, stop):
                side = leaving[i]
                end = origin[side ^ 1]
                angle = math.atan2(xy[end, 1] - xy[vertex, 1], xy[end, 0] - xy[vertex, 0])
                at = i
                while at > first and angles[at - 1] > angle:
                    angles[at] = angles[at - 1]
                    leaving[at] = leaving[at - 1]
                    at -= 1
                angles[at] = angle
                leaving[at] = side
        for i in range(first, stop):
            following[leaving[i] ^ 1] = leaving[i - 1 if i > first else stop - 1]
    return following


@jit
def _walks(xy: np.ndarray, origin: np.ndarray, following: np.ndarray) -> tuple[np.ndarray, ...]:
    most = len(origin) // 2 + 1
    sides = np.empty(len(origin), np.int64)
    of_side = np.full(len(origin), -1)
    start = np.zeros(most + 1, np.int64)
    area = np.zeros(most)
    length = np.zeros(most)
    east = np.empty(most, np.int64)
    count = size = 0
    for first in range(len(origin)):
        if of_side[first] >= 0:
            continue
        home = east[count] = origin[first]
        x = y = 0.0
        side = first
        while of_side[side] < 0:
            of_side[side] = count
            sides[size] = side
            size += 1
            end = origin[side ^ 1]
            next_x = xy[end, 0] - xy[home, 0]
            next_y = xy[end, 1] - xy[home, 1]
            area[count] += (x * next_y - y * next_x) / 2
            length[count] += math.sqrt((next_x - x) ** 2 + (next_y - y) ** 2)
            if xy[end, 0] > xy[east[count], 0]:
                east[count] = end
            x, y = next_x, next_y
            side = following[side]
        count += 1
        start[count] = size
    return sides, start[: count + 1], of_side, area[:count], length[:count], east[:count]


@jit
def _runs(xy: np.ndarray, origin: np.ndarray, sides: np.ndarray, walk_start: np.ndarray) -> tuple[np.ndarray, ...]:
    edges = np.empty(len(origin) // 2, np.int64)
    most = len(edges) // _RUN + len(walk_start)
    start = np.zeros(most + 1, np.int64)
    boxes = np.empty((most, 4))
    count = size = 0
    for walk in range(len(walk_start) - 1):
        if sides[walk_start[walk]] % 2:
            continue
        for first in range(walk_start[walk], walk_start[walk + 1], _RUN):
            x0 = x1 = xy[origin[sides[first]], 0]
            y0 = y1 = xy[origin[sides[first]], 1]
            for i in range(first, min(first + _RUN, walk_start[walk + 1])):
                edges[size] = sides[i] // 2
                size += 1
                end = origin[sides[i] + 1]
                x0, x1 = min(x0, xy[end, 0]), max(x1, xy[end, 0])
                y0, y1 = min(y0, xy[end, 1]), max(y1, xy[end, 1])
            boxes[count, 0], boxes[count, 1], boxes[count, 2], boxes[count, 3] = x0, y0, x1, y1
            count += 1
            start[count] = size
    return edges, start[: count + 1], boxes[:count]


@jit
def _is_crowded(
    xy: np.ndarray,
    edges: np.ndarray,
    in_runs: np.ndarray,
    start: np.ndarray,
    boxes: np.ndarray,
    pairs: np.ndarray,
    clearance: float,
) -> bool:
    """Whether two edges of any of these pairs of runs cross, coincide or come too close."""
    for pair in range(len(pairs)):
        run, other = pairs[pair, 0], pairs[pair, 1]
        for i in range(start[run], start[run + 1]):
            a, b = edges[in_runs[i], 0], edges[in_runs[i], 1]
            s = Segment(xy[a, 0], xy[a, 1], xy[b, 0], xy[b, 1])
            near = box_around(s, clearance)
            if is_apart(near, box_at(boxes, other)):
                continue
            for j in range(i + 1 if run == other else start[other], start[other + 1]):
                c, d = edges[in_runs[j], 0], edges[in_runs[j], 1]
                t = Segment(xy[c, 0], xy[c, 1], xy[d, 0], xy[d, 1])
                if not is_apart(near, box_around(t, 0.0)) and _are_too_close(s, t, clearance):
                    return True
    return False


@jit
def _are_too_close(s: Segment, t: Segment, clearance: float) -> bool:
    shared = 0
    for x, y, other in ((s.x0, s.y0, t), (s.x1, s.y1, t), (t.x0, t.y0, s), (t.x1, t.y1, s)):
        if (x == other.x0 and y == other.y0) or (x == other.x1 and y == other.y1):
            shared += 1
        elif squared_distance(x, y, other, 1.0) <= clearance * clearance:
            return True
    if shared:
        return shared == 4
    return straddles(s, t, 0.0) and straddles(t, s, 0.0)


@jit
def _first_hits(
    xy: np.ndarray,
    edges: np.ndarray,
    in_runs: np.ndarray,
    start: np.ndarray,
    rays: np.ndarray,
    pairs: np.ndarray,
    side: np.ndarray,
) -> None:
    """Fill in the side that each ray meets first. A ray's pairs with runs follow each other.

    A ray through a vertex is taken to pass just above it.
    """
    nearest = (np.inf, 0.0)
    for pair in range(len(pairs)):
        ray, run = pairs[pair, 0], pairs[pair, 1]
        if side[ray] < 0:
            nearest = (np.inf, 0.0)
        y = rays[ray, 1]
        for i in range(start[run], start[run + 1]):
            a, b = edges[in_runs[i], 0], edges[in_runs[i], 1]
            if (xy[a, 1] <= y) == (xy[b, 1] <= y):
                continue
            slope = (xy[b, 0] - xy[a, 0]) / (xy[b, 1] - xy[a, 1])
            # Measured from the nearer end, edges that share that end stay in order however close the ray passes.
            end = a if abs(xy[a, 1] - y) <= abs(xy[b, 1] - y) else b
            hit = (xy[end, 0] + (y - xy[end, 1]) * slope, slope if xy[end, 1] <= y else -slope)
            if hit[0] > rays[ray, 0] and hit < nearest:
                nearest = hit
                side[ray] = 2 * in_runs[i] + (1 if xy[a, 1] > y else 0)


@jit
def _rings(
    vertices: int, origin: np.ndarray, sides: np.ndarray, start: np.ndarray, walks: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """These walks, cut into rings where they come back to a vertex: the vertices, the ring of each, and its walk."""
    vertex = np.empty(len(origin) // 2, np.int64)
    ring = np.empty(len(vertex), np.int64)
    walk_of_ring = np.empty(len(vertex), np.int64)
    path = np.empty(len(vertex) + 1, np.int64)
    place = np.full(vertices, -1)
    size = rings = 0
    for walk in walks:
        home = path[0] = origin[sides[start[walk]]]
        place[home] = 0
        depth = 1
        for i in range(start[walk], start[walk + 1]):
            end = origin[sides[i] + 1]
            first = place[end]
            if first >= 0:
                for step in range(first, depth):
                    vertex[size] = path[step]
                    ring[size] = rings
                    size += 1
                    place[path[step]] = -1
                walk_of_ring[rings] = walk
                rings += 1
                depth = first
            path[depth] = end
            place[end] = depth
            depth += 1
        place[home] = -1
    return vertex[:size], ring[:size], walk_of_ring[:rings]
