"""Weights from the k nearest neighbours."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geomatch.core import limits
from geomatch.core.errors import GeomatchError
from geomatch.core.progress import SILENT, Progress, chunks, in_parallel
from geomatch.geometry.graph import Graph
from geomatch.geometry.measures import earth_of, in_space, tolerance
from geomatch.geometry.shapes import Shapes
from geomatch.geometry.stacks import Stacks, ranges, stacks_of

_TIES = 7  # on a square grid, up to eight places are equally far


def nearest_neighbours(
    shapes: Shapes, k: int, progress: Progress = SILENT, fewer: bool = False, columns: Iterable[pa.ChunkedArray] = ()
) -> Graph:
    """Two rows are linked when either is among the other's k nearest, by their centroids.

    With `fewer`, a layer too small for k gets as many as it can. Rows in one place are told apart by their values in
    `columns`, so that the links do not depend on the order of the rows.
    """
    rows = np.flatnonzero(np.isfinite(shapes.centroids[:, 0]))
    if fewer and len(rows) <= k:
        return Graph.from_pairs(len(shapes), np.repeat(rows, len(rows)), np.tile(rows, len(rows)))
    if not 1 <= k < len(rows):
        raise GeomatchError(f"knn:{k} is impossible with {len(rows):,} shapes: k must be from 1 to {len(rows) - 1:,}.")
    if k * len(rows) > limits.MAX_LINKS:
        raise GeomatchError(f"knn:{k} would make more than {limits.MAX_LINKS:,} links, which is the limit.")
    progress.update(0, "Finding neighbours")
    stacks = stacks_of(rows, shapes.centroids[rows])
    places = stacks.rows[stacks.start]
    near = _nearest_places(shapes, places, min(k, len(places) - 1), progress)
    if len(places) == len(rows):
        return Graph.from_pairs(len(shapes), np.repeat(places, k), places[near.ravel()])
    stacks = _ordered_by_values(stacks, columns)
    a, b = np.concatenate([_links_within(stacks, k), _links_between(stacks, near, k)], axis=1)
    return Graph.from_pairs(len(shapes), a, b)


def _nearest_places(shapes: Shapes, rows: np.ndarray, k: int, progress: Progress) -> np.ndarray:
    """For each of these rows, which lie apart, the positions of the k nearest. Ties go by direction."""
    from scipy.spatial import KDTree

    if not k:
        return np.zeros((len(rows), 0), np.int64)
    points = in_space(shapes)[rows]
    centroids = shapes.centroids[rows]
    tree = KDTree(points, balanced_tree=False)
    reach = 1e-3 if earth_of(shapes).radians else tolerance(shapes)

    def search(places: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The nearest others, and which of them lie farther than the one before."""
        distances, neighbours = tree.query(points[places], min(count + 1, len(rows)))
        others = neighbours != places[:, None]
        others[others.all(axis=1), -1] = False  # at a pole, many longitudes are one point
        distances, neighbours = (each[others].reshape(len(places), -1) for each in (distances, neighbours))
        return neighbours, np.diff(distances, prepend=-np.inf) > reach

    def nearest(block: slice) -> np.ndarray:
        places = np.arange(block.start, block.stop)
        neighbours, farther = search(places, k + 1)
        tied = ~farther.all(axis=1)
        if tied.any():
            more, farther = search(places[tied], k + _TIES)
            dx, dy = (centroids[more, axis] - centroids[places[tied], axis, None] for axis in (0, 1))
            if shapes.turn:
                dx -= np.round(dx / shapes.turn) * shapes.turn
            direction = (np.arctan2(dy, dx) + 1) % (2 * np.pi)  # from a bearing on which no grid lies
            order = np.argsort(8 * farther.cumsum(axis=1) + direction, axis=1)
            neighbours[tied, :k] = np.take_along_axis(more, order[:, :k], axis=1)
        return neighbours[:, :k]

    return np.concatenate(in_parallel(nearest, chunks(len(rows), 1 + 120_000 // k), progress))


def _ordered_by_values(stacks: Stacks, columns: Iterable[pa.ChunkedArray]) -> Stacks:
    """Measurements come first, since whole numbers and text may merely count the rows."""
    columns = [column for column in columns if _can_sort(column.type)]
    columns.sort(key=lambda column: not pa.types.is_floating(column.type))
    shared = np.repeat(stacks.size > 1, stacks.size)
    rows = stacks.rows.copy()
    stack = np.repeat(np.arange(len(stacks.size)), stacks.size)
    keys = [pa.array(stack[shared]), *(column.take(rows[shared]) for column in columns)]
    names = [f"key{i}" for i in range(len(keys))]
    order = pc.sort_indices(pa.table(keys, names), [(name, "ascending") for name in names])
    rows[shared] = rows[shared][order.to_numpy()]
    return stacks._replace(rows=rows)


def _can_sort(kind: pa.DataType) -> bool:
    tests = pa.types.is_integer, pa.types.is_decimal, pa.types.is_timestamp, pa.types.is_date
    plain = pa.float32(), pa.float64(), pa.bool_(), pa.string(), pa.large_string()
    return kind in plain or any(test(kind) for test in tests)


def _links_within(stacks: Stacks, k: int) -> np.ndarray:
    """Each row takes those just before and after it in its stack, so that no row becomes a hub."""
    start = np.repeat(stacks.start, stacks.size)
    size = np.repeat(stacks.size, stacks.size)
    counts = np.minimum(size, k + 1)  # with the row itself
    first = np.clip(np.arange(len(start)) - k // 2, start, start + size - counts)
    return np.array([np.repeat(stacks.rows, counts), stacks.rows[ranges(first, counts)]])


def _links_between(stacks: Stacks, near: np.ndarray, k: int) -> np.ndarray:
    """A stack too small to give its rows k neighbours takes the rest from the `near` ones, in turn."""
    lacking = np.maximum(k + 1 - stacks.size, 0)
    sizes = stacks.size[near]
    taken = np.clip(lacking[:, None] - (sizes.cumsum(axis=1) - sizes), 0, sizes)
    outside = stacks.members(near.ravel(), taken.ravel())
    first = np.repeat(np.cumsum(lacking) - lacking, stacks.size)
    counts = np.repeat(lacking, stacks.size)
    return np.array([np.repeat(stacks.rows, counts), outside[ranges(first, counts)]])
