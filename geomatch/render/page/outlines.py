"""Shapes as whole numbers that compress well: on a grid, as differences, and with each vertex given once."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from geomatch.geometry.shapes import Shapes
from geomatch.geometry.wkb_kernels import POINT, POLYGON

_STEPS_ACROSS_SMALL_SHAPE = 400
_STEPS_ACROSS_POINTS = 2**20
_FEWEST_STEPS = 2**15
_MOST_STEPS = 2**24  # what the script's 32-bit floats hold exactly
_FARTHEST_STEP = 2**29


@dataclass(frozen=True)
class Grid:
    """Its origin is the layer's top left corner, and y runs down. Vertices that neighbours share stay shared on it."""

    left: float
    top: float
    step_x: float
    step_y: float

    @classmethod
    def under(cls, shapes: Shapes) -> Self:
        """As fine as the layer's small shapes need."""
        left, bottom, right, top = shapes.extent
        latitude = (bottom + top) / 2
        squeeze = max(math.cos(math.radians(latitude)), 0.05) if shapes.geographic else 1.0
        span = max((right - left) * squeeze, top - bottom) or 1.0
        sizes = (shapes.bounds[:, 2:] - shapes.bounds[:, :2]).max(axis=1)
        sizes = sizes[sizes > 0]
        step = span / _STEPS_ACROSS_POINTS
        if shapes.kind != POINT and len(sizes):
            step = float(np.percentile(sizes, 5)) / _STEPS_ACROSS_SMALL_SHAPE
        step = min(max(step, span / _MOST_STEPS), span / _FEWEST_STEPS)
        return cls(left, top, step / squeeze, step)

    def snapped(self, xy: np.ndarray) -> np.ndarray:
        """The nearest nodes. What is not finite goes to the origin."""
        steps = np.nan_to_num((xy - (self.left, self.top)) / (self.step_x, -self.step_y))
        return np.asarray(np.rint(steps.clip(-_FARTHEST_STEP, _FARTHEST_STEP)), np.int64)


def packed_outlines(shapes: Shapes, grid: Grid, rows: np.ndarray) -> dict[str, np.ndarray]:
    """The rows under a mask, as `readShapes` in data.js takes them.

    `moves` lead from each new vertex to the next. `visits` has 0 for a new vertex, and otherwise the way to an earlier
    one, so that a border which a neighbour has drawn already is a run of equal numbers.
    """
    part_counts = np.diff(shapes.row_start)
    ring_counts = np.diff(shapes.part_start)
    parts = np.repeat(rows, part_counts)
    rings = np.repeat(parts, ring_counts)
    ring_of = np.repeat(np.arange(len(rings)), np.diff(shapes.ring_start))
    is_kept = rings[ring_of] & np.isfinite(shapes.xy).all(axis=1)
    nodes = grid.snapped(shapes.xy[is_kept])
    ring_of = ring_of[is_kept]
    keys = (nodes[:, 0] << 32) + nodes[:, 1]
    is_needed = _needed(keys, ring_of, np.repeat(shapes.part_kind == POLYGON, ring_counts))
    first_visits, visits = _visits(keys[is_needed])
    return {
        "partCounts": part_counts[rows],
        "kinds": shapes.part_kind[parts],
        "ringCounts": ring_counts[parts],
        "vertexCounts": np.bincount(ring_of[is_needed], minlength=len(rings))[rings],
        "visits": visits,
        "moves": _differences(nodes[is_needed][first_visits]),
        "centreMoves": _differences(grid.snapped(shapes.centres[rows])),
    }


def _differences(nodes: np.ndarray) -> np.ndarray:
    return np.diff(nodes, axis=0, prepend=0).ravel()


def _needed(keys: np.ndarray, ring_of: np.ndarray, is_polygon_ring: np.ndarray) -> np.ndarray:
    """The mask of the vertices that neither repeat the one before nor close a polygon's ring."""
    starts = np.diff(ring_of, prepend=-1) != 0
    ends = np.diff(ring_of, append=-1) != 0
    is_needed = np.diff(keys, prepend=0) != 0
    is_needed[ends] &= ~is_polygon_ring[ring_of[ends]] | (keys[ends] != keys[starts])
    return np.asarray(is_needed | starts)


def _visits(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mask of first visits, and the code of each visit. Ways forward are raised by 1, which keeps 0 free."""
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    is_first = np.zeros(len(keys), bool)
    is_first[first] = True
    numbers = (np.cumsum(is_first) - 1)[first][inverse]
    ways = np.diff(numbers, prepend=0)
    return is_first, np.where(is_first, 0, ways + (ways >= 0))
