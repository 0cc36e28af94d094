"""From a projection down to longitude and latitude, and up again: also at the poles and at the edge of the map."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from geomatch.core.progress import SILENT, Progress
from geomatch.geometry.bending import TOLERANCE, Bend, bent, moved
from geomatch.geometry.crs import MERIDIAN, PARALLEL, angle_of, base_of, bound_like, metres_per_unit, unbound
from geomatch.geometry.date_line import Outlines, turn_of, unwound, wrapped
from geomatch.geometry.route import Box, route
from geomatch.geometry.shapes import Shapes

if TYPE_CHECKING:
    from pyproj import CRS

_HAIR = 1e-9
_FAR = 10_000  # metres: PROJ's inverses are off by less, and a point past the edge comes back much farther away
_HALVINGS = 40
_NODES = 33
_MOST_LOBES = 6


@lru_cache(maxsize=8)
def globe_of(crs: CRS | None) -> Globe | None:
    """None unless the CRS is made from longitudes and latitudes."""
    base = base_of(crs) if crs else None
    return Globe(crs, base) if crs and base else None


def off_the_map(shapes: Shapes) -> np.ndarray:
    """The rows that are nowhere on Earth."""
    globe = globe_of(shapes.crs)
    return globe.lost(shapes) if globe else np.zeros(0, int)


def grid_over(box: Box) -> np.ndarray:
    """Points all over the box, by line and column."""
    x0, y0, x1, y1 = box
    return np.stack(np.meshgrid(np.linspace(x0, x1, _NODES), np.linspace(y0, y1, _NODES)), axis=-1)


class Globe:
    """The longitudes and latitudes under a `crs`. They are in `base`, and within half a `turn` of the `meridian`.

    A map of the world is torn open opposite its meridian. A cylindrical one goes on past that; others end there.
    """

    def __init__(self, crs: CRS, base: CRS) -> None:
        self.crs = crs
        self.base = bound_like(base, crs)
        self.turn = turn_of(base)
        self._route = route(base, unbound(crs))
        self._metres = metres_per_unit(crs)
        self._width = turn_of(crs)
        degree = self.turn / 360
        origin = np.array([angle_of(crs, MERIDIAN), angle_of(crs, PARALLEL)]) * degree
        self._centre = self._route.forward(origin[None])[0]
        far_side = np.stack(np.meshgrid([_HAIR - 180, 180 - _HAIR], [37, -53]), axis=-1) * degree + (origin[0], 0)
        sides = self._route.forward(far_side)
        self._is_torn = np.isfinite(sides).all() and np.ptp(sides, axis=1).max(axis=1).min() * self._metres > _FAR
        self._ends = bool(self._is_torn and not self._width)
        self.meridian = float(origin[0]) if self._is_torn else 0.0

    def up(self, degrees: np.ndarray) -> np.ndarray:
        """Points on the map. Those on the tear stay on their side of it."""
        half = self.turn / 2
        east = degrees[..., 0] - self.meridian
        east = east.clip(_HAIR - half, half - _HAIR) if self._is_torn else np.where(east == -half, half, east)
        return self._route.forward(np.stack([east + self.meridian, degrees[..., 1]], axis=-1))

    def raised(self, outlines: Outlines) -> Outlines:
        """Outlines that `lowered` gave, or parts of them, on the map again."""
        return bent(outlines, Bend(self.up, metres_per_unit(self.base), self._metres))

    def lowered(self, outlines: Outlines, progress: Progress = SILENT, tolerance: float = TOLERANCE) -> Outlines:
        """Outlines in longitude and latitude, without jumps, and closed through a pole that they go round.

        What lies past the edge of the map is drawn back to it, so that a polygon keeps just its true ground.
        """
        if not len(outlines.xy):
            return outlines
        x, y = outlines.xy.T
        down = self._down if self.holds((x.min(), y.min(), x.max(), y.max())) else self._down_from_anywhere
        bend = Bend(down, self._metres, metres_per_unit(self.base), self.turn, not self._ends, tolerance)
        lowered = bent(outlines, bend, progress)
        if self._ends:
            return lowered

        def is_north(ring: int) -> bool:
            xy = outlines.xy[outlines.ring_start[ring] : outlines.ring_start[ring + 1]]
            poles = self.up(np.array([[0, self.turn / 4], [0, -self.turn / 4]]))
            north, south = np.hypot(*(poles - (xy.min(axis=0) + xy.max(axis=0)) / 2).T)
            return bool(north < south)

        return unwound(lowered, self.turn, is_north)

    def holds(self, box: Box) -> bool:
        """Whether all of the box is on the map."""
        return bool(self._is_on_map(grid_over(box)).all())

    def lost(self, shapes: Shapes) -> np.ndarray:
        """The rows that lie wholly off the map, and so are nowhere on Earth."""
        if self.holds(shapes.extent):
            return np.zeros(0, int)
        import shapely

        starts = shapes.ring_start[shapes.part_start[shapes.row_start]]
        on_map = np.isfinite(moved(shapes.xy, self._down_or_nowhere)[:, 0])
        rows = np.flatnonzero((np.diff(np.append(0, on_map.cumsum())[starts]) == 0) & (np.diff(starts) > 0))
        inward = shapely.shortest_line(shapes.geometries(rows), shapely.points(self._centre))
        nearest, owners = shapely.get_coordinates(shapely.get_point(inward, 0), return_index=True)
        return np.delete(rows, owners[self._is_on_map(nearest)])

    def _down(self, xy: np.ndarray) -> np.ndarray:
        degrees = self._route.inverse(xy)
        if self.meridian:
            degrees[..., 0] = wrapped(degrees[..., 0] - self.meridian, self.turn) + self.meridian
        return degrees

    def _down_or_nowhere(self, xy: np.ndarray) -> np.ndarray:
        """Past the edge, many projections give a place that lies elsewhere on the map."""
        degrees = self._down(xy)
        with np.errstate(invalid="ignore"):
            dx, dy = np.moveaxis(self.up(degrees) - xy, -1, 0)
            drift = np.hypot(wrapped(dx, self._width) if self._width else dx, dy)
        degrees[~(drift * self._metres < _FAR)] = np.nan
        return degrees

    def _is_on_map(self, xy: np.ndarray) -> np.ndarray:
        return np.asarray(np.isfinite(self._down_or_nowhere(xy)[..., 0]))

    def _down_from_anywhere(self, xy: np.ndarray) -> np.ndarray:
        """A point off the map goes inland, as far as the edge."""
        degrees = self._down_or_nowhere(xy)
        is_off = np.isnan(degrees[:, 0])
        if not is_off.any():
            return degrees
        outside = xy[is_off]
        inside = self._inland_of(outside)
        for _ in range(_HALVINGS):
            middle = (inside + outside) / 2
            is_on = self._is_on_map(middle)
            inside[is_on] = middle[is_on]
            outside[~is_on] = middle[~is_on]
        degrees[is_off] = self._down(inside)
        return degrees

    def _inland_of(self, xy: np.ndarray) -> np.ndarray:
        """The map's centre. Where it is interrupted, as Goode's is, the middle of the nearest lobe at that height."""
        inland = np.full_like(xy, self._centre)
        longitudes = self.meridian + np.linspace(-0.49, 0.49, _NODES) * self.turn
        for side in (-1, 1):
            poles = self.up(np.column_stack([longitudes, np.full(_NODES, side * self.turn / 4)]))
            with np.errstate(invalid="ignore"):
                tips = poles[np.diff(poles[:, 0], prepend=-np.inf) * self._metres > _FAR]
            if self._ends and 1 < len(tips) <= _MOST_LOBES:
                is_here = side * (xy[:, 1] - self._centre[1]) > 0
                inland[is_here, 0] = tips[np.abs(xy[is_here, :1] - tips[:, 0]).argmin(axis=1), 0]
                inland[is_here, 1] = side * np.minimum(side * xy[is_here, 1], side * tips[0, 1] - 1)
        return inland
