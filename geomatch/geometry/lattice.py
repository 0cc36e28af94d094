"""Points at even steps over a layer's polygons."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from geomatch.core.progress import Progress, chunks
from geomatch.geometry.measures import in_space, measures
from geomatch.geometry.shapes import Shapes


class Lattice(NamedTuple):
    """`points` are as `in_space` gives them. Each lies in one of `rows`, whose area in the layer's units is given."""

    points: np.ndarray
    rows: np.ndarray
    areas: np.ndarray


def lattice(shapes: Shapes, count: int, progress: Progress) -> Lattice:
    """About `count` points of a square lattice that lie inside the polygons."""
    import shapely

    areas = measures(replace(shapes, crs=None)).area
    step = np.sqrt(areas.sum() / count)
    # Off the round numbers, on which borders often lie.
    origin = np.array(shapes.extent[:2]) + step * np.array([0.382, 0.618])
    candidates = np.flatnonzero((areas > 0) & _cells(shapes.bounds, origin, step)[1].all(axis=1))
    batches = []
    for block in chunks(len(candidates), 2000):
        progress.check()
        parts, owners = shapely.get_parts(shapes.geometries(candidates[block]), return_index=True)
        first, spans = (array.astype(np.int64) for array in _cells(shapely.bounds(parts), origin, step))
        sizes = spans.prod(axis=1)
        part = np.repeat(np.arange(len(parts)), sizes)
        within = np.arange(len(part)) - (np.cumsum(sizes) - sizes)[part]
        cells = first[part] + np.column_stack(np.divmod(within, spans[part, 1]))
        shapely.prepare(parts)
        inside = shapely.contains_xy(parts[part], origin + step * cells)
        batches.append(np.column_stack([cells, candidates[block][owners[part]]])[inside])
    cells_and_rows = np.concatenate(batches)
    xy = origin + step * cells_and_rows[:, :2]
    rows = cells_and_rows[:, 2]
    return Lattice(in_space(replace(shapes, centroids=xy)), rows, areas[rows])


def _cells(bounds: np.ndarray, origin: np.ndarray, step: float) -> tuple[np.ndarray, np.ndarray]:
    """For each box, the first point of the lattice inside it, and how many there are across and up."""
    first = np.ceil((bounds[:, :2] - origin) / step)
    return first, np.floor((bounds[:, 2:] - origin) / step) - first + 1
