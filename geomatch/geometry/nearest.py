"""Weights from the k nearest neighbours."""

import numpy as np

from geomatch.errors import GeomatchError
from geomatch.geometry.graph import Graph
from geomatch.geometry.measures import earth_of
from geomatch.geometry.shapes import Shapes
from geomatch.progress import SILENT, Progress, chunks, in_parallel

MAX_LINKS = 200_000_000


def nearest_neighbours(shapes: Shapes, k: int, progress: Progress = SILENT, fewer: bool = False) -> Graph:
    """Two rows are linked when either is among the other's k nearest, by their centroids.

    With `fewer`, a layer too small for k gets as many as it can.
    """
    from scipy.spatial import KDTree

    rows = np.flatnonzero(np.isfinite(shapes.centroids[:, 0]))
    if fewer and len(rows) <= k:
        return Graph.from_pairs(len(shapes), np.repeat(rows, len(rows)), np.tile(rows, len(rows)))
    if not 1 <= k < len(rows):
        raise GeomatchError(f"knn:{k} is impossible with {len(rows):,} shapes: k must be from 1 to {len(rows) - 1:,}.")
    if k * len(rows) > MAX_LINKS:
        raise GeomatchError(f"knn:{k} would make more than {MAX_LINKS:,} links, which is the limit.")
    progress.update(0, "Finding neighbours")
    rows = rows[np.lexsort(shapes.centroids[rows].T)]  # so that ties do not depend on the order of the rows
    points = _in_space(shapes)[rows]
    tree = KDTree(points, balanced_tree=False)
    found = np.concatenate(in_parallel(lambda c: tree.query(points[c], k + 1)[1], chunks(len(rows), 20_000), progress))
    itself = found == np.arange(len(rows))[:, None]
    itself[~itself.any(axis=1), -1] = True  # among many coincident points, a row may not find itself
    return Graph.from_pairs(len(shapes), np.repeat(rows, k), rows[found[~itself]])


def _in_space(shapes: Shapes) -> np.ndarray:
    """Longitude and latitude become points on the ellipsoid, whose chords rank as true distances do."""
    earth = earth_of(shapes)
    if not earth.radians:
        return shapes.centroids
    lon, lat = shapes.centroids.T * earth.radians
    normal = earth.radius / np.sqrt(1 - earth.e2 * np.sin(lat) ** 2)
    ring = normal * np.cos(lat)
    return np.column_stack([ring * np.cos(lon), ring * np.sin(lon), normal * (1 - earth.e2) * np.sin(lat)])
