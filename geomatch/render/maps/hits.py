"""Which shapes a click or an outline takes. Always tested on coordinates, never on pixels."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from geomatch.core.jit import compiled, plain_if_small
from geomatch.geometry.shapes import Shapes
from geomatch.geometry.wkb_kernels import rows_cover
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.raster_kernels import draw_specks, in_box, in_ring, last_in_slots, near_box, nearest_thin

Tool = Literal["rectangle", "circle", "lasso"]
_REACH = 6
_FEW_CROSSINGS = 200_000


@dataclass(frozen=True, eq=False)
class Region:
    """In the layer's coordinates. A rectangle or a circle has the two corners of its box, a lasso its vertices."""

    tool: Tool
    points: np.ndarray

    def moved(self, dx: float, dy: float) -> "Region":
        return replace(self, points=self.points + np.array([dx, dy]))

    def holds(self, points: np.ndarray, small: bool) -> np.ndarray:
        low, high = self.points.min(axis=0), self.points.max(axis=0)
        inside = plain_if_small(in_box, small)(points, *low, *high)
        if self.tool != "rectangle":
            rows = np.flatnonzero(inside)
            x, y = points[:, 0].take(rows), points[:, 1].take(rows)
            if self.tool == "lasso":
                is_quick = small and len(rows) * len(self.points) < _FEW_CROSSINGS
                inside[rows] = plain_if_small(in_ring, is_quick)(x, y, self.points)
            else:
                (cx, cy), (rx, ry) = (low + high) / 2, (high - low) / 2
                inside[rows] = ((x - cx) * ry) ** 2 + ((y - cy) * rx) ** 2 <= (rx * ry) ** 2
        return np.asarray(inside)

    def rows(self, shapes: Shapes) -> np.ndarray:
        """A mask of the shapes whose centre lies inside."""
        return self.holds(shapes.centres, shapes.has_few_rows)


def row_at(shapes: Shapes, camera: Camera, px: float, py: float, selected: np.ndarray | None = None) -> int | None:
    """The polygon on top at a pixel, or the nearest point or line within a few pixels."""
    x, y = camera.to_world(px, py)
    dx, dy = _REACH * camera.ratio / camera.scale_x, _REACH * camera.ratio / camera.scale_y
    small = shapes.has_few_rows
    rows = np.flatnonzero(plain_if_small(near_box, small)(shapes.bounds, x - dx, y - dy, x + dx, y + dy))
    if selected is not None:
        rows = rows[np.argsort(selected[rows], kind="stable")]  # as they are drawn
    thin = plain_if_small(nearest_thin, small)(*shapes.arrays, rows, (float(x), float(y), dx, dy))
    if thin >= 0:
        return int(thin)
    points = np.tile([x, y], (len(rows), 1))
    under = rows[plain_if_small(rows_cover, small)(*shapes.arrays, rows, points)]
    return int(under[-1]) if len(under) else None


def load_hits(shapes: Shapes) -> None:
    """Have numba load or compile, on the calling thread, the loops that the mouse will need."""
    nothing = np.zeros((0, 2))
    Region("lasso", np.eye(2)).holds(nothing, False)
    compiled(rows_cover)(*shapes.arrays, np.zeros(0, np.int64), nothing)
    compiled(near_box)(np.zeros((0, 4)), 0.0, 0.0, 1.0, 1.0)
    compiled(nearest_thin)(*shapes.arrays, np.zeros(0, np.int64), (0.0, 0.0, 1.0, 1.0))
    mask = np.zeros(0, bool)
    mask.flags.writeable = False  # as the selection's is
    compiled(last_in_slots)(mask, np.zeros(0, np.int32), np.zeros(0, np.int32))
    image = np.zeros((0, 0), np.int32)
    compiled(draw_specks)(image, (1.0,) * 8, (0, 0, 0, 0), image, np.zeros((0, 0), np.uint8))
