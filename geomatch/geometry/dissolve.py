"""One valid shape for each group of polygons.

A border inside a group is walked once in each direction, so those edges cancel, and only the outline is left.
Vertices within the tolerance count as one, where a plain union would leave a sliver between them.
Most outlines can be traced as they are. GEOS cuts up those whose edges cross.
"""

import numpy as np
import shapely

from geomatch.core.jit import jit
from geomatch.core.progress import SILENT, Progress, chunks, in_parallel
from geomatch.geometry.boxtree import BoxTree, overlapping, pack
from geomatch.geometry.edges import outline, uncancelled
from geomatch.geometry.faces import faces_of, multipolygon
from geomatch.geometry.graph import Graph
from geomatch.geometry.repair import ValidOutlines
from geomatch.geometry.shapes import Shapes
from geomatch.geometry.wkb_kernels import POINT

# A gap is a sliver, and is filled, if it is this narrow (10 cm) and this small beside the polygons around it.
_SLIVER_TOLERANCES = 100
_SLIVER_SHARE = 1e-3
_CLEARANCE = 1.5  # tolerances: just over the diagonal within which vertices are welded


def dissolve(
    polygons: ValidOutlines, groups: np.ndarray, count: int, tolerance: float, progress: Progress = SILENT
) -> np.ndarray:
    """The union of the polygons of each of `count` groups, or None where it has none."""
    has_parts = np.diff(polygons.outlines.row_start)[polygons.place] > 0
    members = [polygons.place[rows] for rows in _grouped(has_parts, groups, count)]
    sizes = np.array([len(rows) for rows in members])
    lone = np.flatnonzero(sizes == 1)
    several = np.flatnonzero(sizes > 1)
    unions = np.empty(count, object)
    unions[lone] = polygons.geometries(np.array([members[group][0] for group in lone], np.int64))
    unions[several] = in_parallel(lambda group: _union(polygons, members[group], tolerance), list(several), progress)
    return unions


def collect(shapes: Shapes, groups: np.ndarray, count: int) -> np.ndarray:
    """The points or the lines of each of `count` groups as one geometry, or None where it has none."""
    parts, rows = shapely.get_parts(shapely.from_wkb(shapes.wkb.to_numpy(), on_invalid="fix"), return_index=True)
    parts[(shapely.get_dimensions(parts) != shapes.kind) | (shapely.get_type_id(parts) > 2)] = None
    join = shapely.multipoints if shapes.kind == POINT else shapely.multilinestrings
    members = _grouped(shapely.is_geometry(parts), groups[rows], count)
    return np.array([join(parts[some]) if len(some) else None for some in members], object)


def _grouped(keep: np.ndarray, groups: np.ndarray, count: int) -> list[np.ndarray]:
    """The rows of each group that a mask keeps."""
    rows = np.flatnonzero(keep & (groups < count))
    rows = rows[np.argsort(groups[rows], kind="stable")]
    return np.split(rows, np.searchsorted(groups[rows], np.arange(1, count)))


def _union(polygons: ValidOutlines, rows: np.ndarray, tolerance: float) -> shapely.Geometry:
    xy, edges, total_area = outline(polygons.outlines, rows, tolerance)

    def is_sliver(area: np.ndarray, perimeter: np.ndarray) -> np.ndarray:
        is_thin = 2 * area < _SLIVER_TOLERANCES * tolerance * perimeter
        return np.asarray((area > 0) & is_thin & (area < _SLIVER_SHARE * total_area / len(rows)))

    def traced(edges: np.ndarray) -> shapely.Geometry | None:
        faces = faces_of(xy, edges, _CLEARANCE * tolerance) if len(edges) else None
        if faces is None:
            return None
        around_slivers = is_sliver(*faces.sizes())[faces.beyond()]
        return traced(edges[~around_slivers]) if around_slivers.any() else multipolygon(xy, edges, faces)

    if (union := traced(edges)) is not None:
        return union
    if len(edges):
        edges = uncancelled(_welded(xy, edges, tolerance), len(xy))
    if len(edges):
        edges = uncancelled(_split_at_vertices(xy, edges, tolerance), len(xy))
    if not len(edges):  # all of it is thinner than the tolerance
        return shapely.union_all(polygons.geometries(rows))
    if (union := traced(edges)) is not None:
        return union
    faces, covered = _cut_faces(xy, edges)
    kept = faces[covered | is_sliver(shapely.area(faces), shapely.length(faces))]
    union = shapely.multipolygons(kept)
    return union if shapely.is_valid(union) else shapely.union_all(kept)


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


def _cut_faces(xy: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The polygons that the edges cut the plane into, and whether the edges wind around each."""
    edges = edges[np.argsort(edges[:, 0])]
    vertex, loop = _loops(np.searchsorted(edges[:, 0], np.arange(len(xy) + 1)), edges[:, 1].copy())
    lines = shapely.node(shapely.multilinestrings(shapely.linestrings(xy[vertex], indices=loop)))
    faces = shapely.get_parts(shapely.polygonize([lines]))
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
