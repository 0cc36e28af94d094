"""Coordinates that wrap around the world, moved by whole turns so that shapes across 180° lie side by side."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from geomatch.geometry.wkb_kernels import POLYGON

if TYPE_CHECKING:
    from pyproj import CRS

_JUMP = 0.75  # of a turn: a longer step goes the other way round
_WORTH_MOVING = 1 / 8  # of a turn: a map of the world keeps its usual edges


class Outlines(NamedTuple):
    """The arrays of `Shapes` that hold its geometry."""

    xy: np.ndarray
    ring_start: np.ndarray
    part_start: np.ndarray
    part_kind: np.ndarray
    row_start: np.ndarray


def turn_of(crs: CRS | None) -> float:
    """The width of the world in x, for longitude and for cylindrical projections such as Mercator. Else 0."""
    from pyproj import Transformer
    from pyproj.exceptions import ProjError

    if crs is None or crs.geodetic_crs is None:
        return 0.0
    turn = round(2 * math.pi / float(crs.geodetic_crs.axis_info[0].unit_conversion_factor), 9)
    if crs.is_geographic:
        return turn
    try:
        project = Transformer.from_crs(crs.geodetic_crs, crs, always_xy=True).transform
    except ProjError:
        return 0.0
    x = np.array([project(np.arange(4) * turn / 4, np.full(4, latitude))[0] for latitude in (0, turn / 6)])
    if not np.isfinite(x).all() or not np.allclose(x[0], x[1], rtol=1e-12):
        return 0.0
    return 4 * float(np.median(np.diff(x[0])))


def joined(outlines: Outlines, turn: float, has_poles: bool) -> Outlines:
    """The same outlines without jumps from one edge of the world to the other.

    With `has_poles`, y is latitude, and a ring that goes round a pole is closed through it.
    """
    xy, ring_start = outlines.xy, outlines.ring_start
    first, last = ring_start[:-1], ring_start[1:] - 1
    steps = np.diff(xy[:, 0], prepend=0.0)
    steps[first] = xy[first, 0] - xy[last, 0]
    at = np.flatnonzero(np.abs(steps) > _JUMP * turn)
    if not len(at):
        return outlines
    ring, jumps = np.searchsorted(ring_start, at, "right") - 1, -np.round(steps[at] / turn)
    is_polygon = np.repeat(outlines.part_kind == POLYGON, np.diff(outlines.part_start))

    # A step of exactly one turn is a true edge, as of a box around the world, unless the ring needs it to close.
    exact = np.abs(np.abs(steps[at]) / turn - 1) < 1e-7
    unclosed = np.bincount(ring, jumps * ~exact, len(first)) != 0
    needs_exact = np.where(is_polygon, unclosed, last - first > 1)
    jumps[exact & ~needs_exact[ring]] = 0
    winding = np.bincount(ring, jumps, len(first)) * is_polygon
    if not has_poles:
        jumps[winding[ring] != 0] = 0

    turns = np.zeros(len(xy))
    turns[at] = jumps
    turns = turns.cumsum()
    outlines = _moved(outlines, (turns - np.repeat(turns[first], np.diff(ring_start))) * turn)
    return _closed_through_poles(outlines, winding, turn) if has_poles and winding.any() else outlines


def _closed_through_poles(outlines: Outlines, winding: np.ndarray, turn: float) -> Outlines:
    xy, ring_start = outlines.xy, outlines.ring_start
    rings, added = np.flatnonzero(winding), []
    for ring in rings:
        x, y = xy[ring_start[ring]]
        end = x + winding[ring] * turn
        pole = math.copysign(turn / 4, xy[ring_start[ring] : ring_start[ring + 1], 1].mean())
        added += [(end, y), (end, pole), (x, pole), (x, y)]
    xy = np.insert(xy, np.repeat(ring_start[rings + 1], 4), added, axis=0)
    return outlines._replace(xy=xy, ring_start=ring_start + 4 * np.append(0, np.cumsum(winding != 0)))


def side_by_side(outlines: Outlines, turn: float, middle: float | None = None) -> Outlines:
    """Move whole rings to within half a turn of `middle`, by default the one that makes the layer narrowest."""
    west, east = _spans(outlines)
    if middle is None:
        middle = _best_middle(west, east, turn)
    return _gathered(outlines, np.full(len(outlines.part_kind), middle), turn)


def rows_in_one_piece(outlines: Outlines, turn: float) -> Outlines:
    """Move each row's parts next to its widest, also where the edge of a world map runs between them."""
    west, east = (side[outlines.part_start[:-1]] for side in _spans(outlines))
    rows = np.repeat(np.arange(len(outlines.row_start) - 1), np.diff(outlines.row_start))
    widest = np.lexsort((west - east, rows))[outlines.row_start[rows]]
    return _gathered(outlines, ((west + east) / 2)[widest], turn)


def _spans(outlines: Outlines) -> tuple[np.ndarray, np.ndarray]:
    x, first = outlines.xy[:, 0], outlines.ring_start[:-1]
    return np.minimum.reduceat(x, first), np.maximum.reduceat(x, first)


def _best_middle(west: np.ndarray, east: np.ndarray, turn: float) -> float:
    """Opposite the widest stretch of longitudes that no ring reaches."""
    order = np.argsort(west % turn)
    starts = west[order] % turn
    ends = starts + (east - west)[order]
    gaps = starts - np.maximum.accumulate(np.append(ends.max() - turn, ends[:-1]))
    widest, width = gaps.argmax(), min(east.max() - west.min(), turn)
    if gaps[widest] < turn - width + _WORTH_MOVING * turn:
        return float(west.min() + east.max()) / 2
    return float(starts[widest] - gaps[widest] / 2) % turn - turn / 2


def _gathered(outlines: Outlines, middles: np.ndarray, turn: float) -> Outlines:
    """Each part within half a turn of its middle, with its holes inside it."""
    west, east = _spans(outlines)
    centres, rings = (west + east) / 2, np.diff(outlines.part_start)
    shells = centres[outlines.part_start[:-1]]
    shells += np.round((middles - shells) / turn) * turn
    turns = np.round((np.repeat(shells, rings) - centres) / turn)
    return _moved(outlines, np.repeat(turns * turn, np.diff(outlines.ring_start)))


def _moved(outlines: Outlines, dx: np.ndarray) -> Outlines:
    if not dx.any():
        return outlines
    xy = outlines.xy.copy()
    xy[:, 0] += dx
    return outlines._replace(xy=xy)
