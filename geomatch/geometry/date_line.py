"""Coordinates that wrap around the world, moved by whole turns so that shapes across 180° lie side by side."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from geomatch.core.errors import GeomatchError
from geomatch.geometry.crs import unbound
from geomatch.geometry.route import route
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
    if crs is None or crs.geodetic_crs is None:
        return 0.0
    turn = round(2 * math.pi / float(crs.geodetic_crs.axis_info[0].unit_conversion_factor), 9)
    if crs.is_geographic:
        return turn
    try:
        way = route(crs.geodetic_crs, unbound(crs))
    except GeomatchError:
        return 0.0
    x = way.forward(np.stack(np.meshgrid(np.arange(4) * turn / 4, [0, turn / 6]), axis=-1))[..., 0]
    if not np.isfinite(x).all() or not np.allclose(x[0], x[1], rtol=1e-12):
        return 0.0
    return 4 * float(np.median(np.diff(x[0])))


def wrapped(steps: np.ndarray, turn: float) -> np.ndarray:
    """Steps in x, the shorter way round the world."""
    with np.errstate(invalid="ignore"):
        return np.asarray(steps - turn * np.round(steps / turn))


def joined(outlines: Outlines, turn: float, has_poles: bool) -> Outlines:
    """The same outlines without jumps from one edge of the world to the other.

    With `has_poles`, y is latitude, and a ring that goes round a pole is closed through it.
    """
    xy = outlines.xy
    ring_start = outlines.ring_start
    first, last = ring_start[:-1], ring_start[1:] - 1
    steps = _steps(outlines)
    at = np.flatnonzero(np.abs(steps) > _JUMP * turn)
    if not len(at):
        return outlines
    ring = np.searchsorted(ring_start, at, "right") - 1
    jumps = -np.round(steps[at] / turn)
    is_polygon = np.repeat(outlines.part_kind == POLYGON, np.diff(outlines.part_start))

    # A step of exactly one turn is a true edge, as of a box around the world, unless the ring needs it to close.
    exact = np.abs(np.abs(steps[at]) / turn - 1) < 1e-7
    unclosed = np.bincount(ring, jumps * ~exact, len(first)) != 0
    needs_exact = np.where(is_polygon, unclosed, last - first > 1)
    jumps[exact & ~needs_exact[ring]] = 0
    winding = np.bincount(ring, jumps, len(first)) * is_polygon
    if not has_poles:
        jumps[winding[ring] != 0] = 0

    outlines = _without_jumps(outlines, at, jumps, turn)
    if not has_poles or not winding.any():
        return outlines
    is_north = [xy[first[ring] : last[ring] + 1, 1].mean() >= 0 for ring in np.flatnonzero(winding)]
    return _closed_through_poles(outlines, winding, turn, is_north)


def unwound(outlines: Outlines, turn: float, is_north: Callable[[int], bool]) -> Outlines:
    """As `joined`, for longitudes and latitudes whose every step goes the shorter way round.

    `is_north` says which pole a ring goes round. It is closed from its nearest vertex, so as not to cross itself.
    """
    steps = _steps(outlines)
    at = np.flatnonzero(np.abs(steps) > turn / 2)
    if not len(at):
        return outlines
    ring_start = outlines.ring_start
    jumps = -np.round(steps[at] / turn)
    winding = np.bincount(np.searchsorted(ring_start, at, "right") - 1, jumps, len(ring_start) - 1)
    winding *= np.repeat(outlines.part_kind == POLYGON, np.diff(outlines.part_start))
    xy = _without_jumps(outlines, at, jumps, turn).xy.copy()
    rings = np.flatnonzero(winding).tolist()
    northern = [is_north(ring) for ring in rings]
    for ring, north in zip(rings, northern, strict=True):
        points = xy[ring_start[ring] : ring_start[ring + 1]]
        nearest = points[:, 1].argmax() if north else points[:, 1].argmin()
        points[:nearest, 0] += winding[ring] * turn
        points[:] = np.roll(points, -nearest, axis=0)
    outlines = outlines._replace(xy=xy)
    return _closed_through_poles(outlines, winding, turn, northern) if rings else outlines


def _steps(outlines: Outlines) -> np.ndarray:
    """In x, to each vertex from the one before it in its ring."""
    x = outlines.xy[:, 0]
    first = outlines.ring_start[:-1]
    steps = np.diff(x, prepend=0.0)
    steps[first] = x[first] - x[outlines.ring_start[1:] - 1]
    return steps


def _without_jumps(outlines: Outlines, at: np.ndarray, jumps: np.ndarray, turn: float) -> Outlines:
    turns = np.zeros(len(outlines.xy))
    turns[at] = jumps
    turns = turns.cumsum()
    return _moved(outlines, (turns - np.repeat(turns[outlines.ring_start[:-1]], np.diff(outlines.ring_start))) * turn)


def _closed_through_poles(outlines: Outlines, winding: np.ndarray, turn: float, northern: list[bool]) -> Outlines:
    xy = outlines.xy
    ring_start = outlines.ring_start
    rings = np.flatnonzero(winding)
    added = []
    for ring, north in zip(rings, northern, strict=True):
        x, y = xy[ring_start[ring]]
        end = x + winding[ring] * turn
        pole = turn / 4 if north else -turn / 4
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
    x = outlines.xy[:, 0]
    first = outlines.ring_start[:-1]
    return np.minimum.reduceat(x, first), np.maximum.reduceat(x, first)


def _best_middle(west: np.ndarray, east: np.ndarray, turn: float) -> float:
    """Opposite the widest stretch of longitudes that no ring reaches."""
    order = np.argsort(west % turn)
    starts = west[order] % turn
    ends = starts + (east - west)[order]
    gaps = starts - np.maximum.accumulate(np.append(ends.max() - turn, ends[:-1]))
    widest = gaps.argmax()
    width = min(east.max() - west.min(), turn)
    if gaps[widest] < turn - width + _WORTH_MOVING * turn:
        return float(west.min() + east.max()) / 2
    return float(starts[widest] - gaps[widest] / 2) % turn - turn / 2


def _gathered(outlines: Outlines, middles: np.ndarray, turn: float) -> Outlines:
    """Each part within half a turn of its middle, with its holes inside it."""
    west, east = _spans(outlines)
    centres = (west + east) / 2
    rings = np.diff(outlines.part_start)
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
