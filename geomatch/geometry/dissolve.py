"""One valid shape for each group of polygons.

A border inside a group is walked once in each direction, so those edges cancel, and only the outline is left for GEOS.
Vertices within the tolerance count as one, where a plain union would leave a sliver between them.
"""

import numpy as np
import pyarrow as pa
import shapely

from geomatch.core.jit import jit
from geomatch.core.progress import SILENT, Progress, chunks, in_parallel
from geomatch.geometry.boxtree import BoxTree, overlapping, pack
from geomatch.geometry.graph import Graph
from geomatch.geometry.shapes import Shapes
from geomatch.geometry.wkb_kernels import POINT

# A gap is a sliver, and is filled, if it is this narrow (10 cm) and this small beside the polygons around it.
_SLIVER_TOLERANCES = 100
_SLIVER_SHARE = 1e-3


def dissolve(
    geometries: np.ndarray, groups: np.ndarray, count: int, tolerance: float, progress: Progress = SILENT
) -> np.ndarray:
    """The union of the valid polygons of each of `count` groups, or None where it has none."""
    unions = np.empty(count, object)
    unions[:] = in_parallel(lambda group: _union(group, tolerance), _grouped(geometries, groups, count), progress)
    return unions


def collect(shapes: Shapes, groups: np.ndarray, count: int) -> np.ndarray:
    """The points or the lines of each of `count` groups as one geometry, or None where it has none."""
    parts, rows = shapely.get_parts(shapely.from_wkb(shapes.wkb.to_numpy(), on_invalid="fix"), return_index=True)
    parts[(shapely.get_dimensions(parts) != shapes.kind) | (shapely.get_type_id(parts) > 2)] = None
    join = shapely.multipoints if shapes.kind == POINT else shapely.multilinestrings
    return np.array([join(group) if len(group) else None for group in _grouped(parts, groups[rows], count)], object)


def _grouped(geometries: np.ndarray, groups: np.ndarray, count: int) -> list[np.ndarray]:
    rows = np.flatnonzero(shapely.is_geometry(geometries) & (groups < count))
    rows = rows[np.argsort(groups[rows], kind="stable")]
    return np.split(geometries[rows], np.searchsorted(groups[rows], np.arange(1, count)))


def _union(polygons: np.ndarray, tolerance: float) -> shapely.Geometry | None:
    if len(polygons) < 2:
        return polygons[0] if len(polygons) else None
    xy, edges = _edges(polygons, tolerance)
    edges = _uncancelled(edges, len(xy))
    if len(edges):
        used, numbers = np.unique(edges, return_inverse=True)
        xy = xy[used]
        edges = _uncancelled(_welded(xy, numbers.reshape(-1, 2), tolerance), len(xy))
    if len(edges):
        edges = _uncancelled(_split_at_vertices(xy, edges, tolerance), len(xy))
    if not len(edges):  # all of it is thinner than the tolerance
        return shapely.union_all(polygons)
    faces, covered = _faces(xy, edges)
    area = shapely.area(faces)
    thin = 2 * area < _SLIVER_TOLERANCES * tolerance * shapely.length(faces)
    kept = faces[covered | (thin & (area < _SLIVER_SHARE * shapely.area(polygons).mean()))]
    union = shapely.multipolygons(kept)
    return union if shapely.is_valid(union) else shapely.union_all(kept)


def _edges(polygons: np.ndarray, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """The distinct vertices, and pairs of them that have their polygon on the left."""
    rings, polygon = shapely.get_rings(shapely.get_parts(polygons), return_index=True)
    xy, ring = shapely.get_coordinates(rings, return_index=True)
    is_shell = np.diff(polygon, prepend=-1) != 0
    backwards = shapely.is_ccw(rings) != is_shell
    cells = np.rint(xy * (2 / tolerance)).astype(np.int64)
    keys = pa.Array.from_buffers(pa.binary(16), len(cells), [None, pa.py_buffer(cells)])
    vertex = keys.dictionary_encode().indices.to_numpy().astype(np.int64)
    distinct = np.empty((vertex.max() + 1, 2))
    distinct[vertex] = xy
    first = np.flatnonzero(ring[:-1] == ring[1:])
    flip = backwards[ring[first]]
    return distinct, np.column_stack([vertex[first + flip], vertex[first + ~flip]])


def _uncancelled(edges: np.ndarray, vertices: int) -> np.ndarray:
    """What is left when each edge has cancelled one that runs the other way."""
    start, end = edges[edges[:, 0] != edges[:, 1]].T
    if not len(start):
        return edges[:0]
    coded = np.sort((np.minimum(start, end) * vertices + np.maximum(start, end)) * 2 + (start < end))
    first = np.flatnonzero(np.diff(coded >> 1, prepend=-1))
    rising = np.add.reduceat(2 * (coded & 1) - 1, first)
    low, high = np.divmod(np.repeat(coded[first] >> 1, np.abs(rising)), vertices)
    rises = np.repeat(rising > 0, np.abs(rising))
    return np.column_stack([np.where(rises, low, high), np.where(rises, high, low)])


def _meeting(tree: BoxTree, boxes: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of one of `boxes` and an item of the tree within reach of it."""
    box, position = overlapping(tree.boxes, tree.levels, boxes, reach, -1).T
    return box, tree.order[position]


def _boxes(xy: np.ndarray, edges: np.ndarray) -> np.ndarray:
    start, end = xy[edges[:, 0]], xy[edges[:, 1]]
    return np.hstack([np.minimum(start, end), np.maximum(start, end)])


def _welded(xy: np.ndarray, edges: np.ndarray, tolerance: float) -> np.ndarray:
    """The edges with one vertex for all that lie within the tolerance, though in different cells."""
    points = np.hstack([xy, xy])
    a, b = _meeting(pack(points), points, tolerance)
    if len(a) == len(xy):
        return edges
    group = Graph.from_pairs(len(xy), a, b).components
    return np.asarray(np.unique(group, return_index=True)[1][group[edges]])


def _split_at_vertices(xy: np.ndarray, edges: np.ndarray, tolerance: float) -> np.ndarray:
    """Cut each edge where another's vertex lies on it, so that neighbours need not share their vertices."""
    used = np.unique(edges)
    point, edge = _meeting(pack(_boxes(xy, edges)), np.tile(xy[used], 2), tolerance)
    vertex = used[point]
    start, end = edges[edge].T
    along = xy[end] - xy[start]
    to = xy[vertex] - xy[start]
    length = np.hypot(*along.T)
    position = (along * to).sum(axis=1) / length**2
    on = np.abs(_cross(along, to)) <= tolerance * length
    on &= (position > 0) & (position < 1) & (vertex != start) & (vertex != end)
    if not on.any():
        return edges
    every = np.arange(len(edges))
    edge = np.concatenate([every, edge[on], every])
    order = np.lexsort([np.concatenate([np.zeros(len(edges)), position[on], np.ones(len(edges))]), edge])
    edge = edge[order]
    vertex = np.concatenate([edges[:, 0], vertex[on], edges[:, 1]])[order]
    return np.asarray(np.column_stack([vertex[:-1], vertex[1:]])[edge[:-1] == edge[1:]])


def _cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.asarray(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0])


def _faces(xy: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The polygons that the edges cut the plane into, and whether the edges wind around each."""
    edges = edges[np.argsort(edges[:, 0])]
    vertex, loop = _loops(np.searchsorted(edges[:, 0], np.arange(len(xy) + 1)), edges[:, 1].copy())
    outline = shapely.node(shapely.multilinestrings(shapely.linestrings(xy[vertex], indices=loop)))
    faces = shapely.get_parts(shapely.polygonize([outline]))
    points = shapely.get_coordinates(shapely.point_on_surface(faces))
    tree = pack(_boxes(xy, edges))
    covered = np.zeros(len(faces), bool)
    for some in chunks(len(faces), 1024):
        covered[some] = _winding_numbers(xy, edges, tree, points[some]) > 0
    return faces, covered


@jit
def _loops(first_edge: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Closed walks that take each edge once, as their vertices and the walk of each."""
    unused = first_edge[:-1].copy()
    vertex = np.empty(2 * len(ends), np.int64)
    loop = np.empty(2 * len(ends), np.int64)
    size = loops = 0
    for start in range(len(unused)):
        if unused[start] == first_edge[start + 1]:
            continue
        at = start
        while True:
            vertex[size] = at
            loop[size] = loops
            size += 1
            if unused[at] == first_edge[at + 1]:
                break
            unused[at] += 1
            at = ends[unused[at] - 1]
        loops += 1
    return vertex[:size], loop[:size]


def _winding_numbers(xy: np.ndarray, edges: np.ndarray, tree: BoxTree, points: np.ndarray) -> np.ndarray:
    """How many polygons hold each point, from the edges that cross a ray to its right."""
    rays = np.column_stack([points, np.full(len(points), np.inf), points[:, 1]])
    ray, edge = _meeting(tree, rays, 0.0)
    start, end = xy[edges[edge, 0]] - points[ray], xy[edges[edge, 1]] - points[ray]
    side = _cross(start, end)
    up = (start[:, 1] <= 0) & (end[:, 1] > 0) & (side > 0)
    down = (start[:, 1] > 0) & (end[:, 1] <= 0) & (side < 0)
    return np.bincount(ray[up], minlength=len(points)) - np.bincount(ray[down], minlength=len(points))
