"""Shapes as valid, flat GEOS geometries, for cutting and merging. The layer's own geometry never changes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely
from shapely import GeometryType

from geomatch.core.progress import SILENT, Progress, chunks, in_parallel
from geomatch.geometry.date_line import Outlines, unwound
from geomatch.geometry.folding import folded
from geomatch.geometry.measures import tolerance
from geomatch.geometry.shapes import Shapes, outlines_of, shapes_from_wkb
from geomatch.geometry.simple_rings import plainly_valid

POLYGONS = (GeometryType.POLYGON, GeometryType.MULTIPOLYGON)
_CHUNK_ROWS = 2048
_MANY_ROWS = 1500  # GEOS has checked fewer before a compiled loop has loaded
_POLYGON_HEADER = b"\x01\x03\0\0\0"
_ONE_PART_HEADER = b"\x01\x06\0\0\0\x01\0\0\0"


@dataclass(frozen=True, eq=False)
class Valid:
    """A valid geometry or None for each row, the same as WKB, and how many had to be repaired."""

    geometries: np.ndarray
    wkb: pa.ChunkedArray
    repaired: int


@dataclass(frozen=True, eq=False)
class ValidOutlines:
    """A layer's polygons as WKB and as its arrays, and how many had to be repaired.

    Both hold the valid form of each row at its `place`. That has no parts if the row covers no ground.
    """

    wkb: pa.ChunkedArray
    outlines: Outlines
    place: np.ndarray
    repaired: int

    def geometries(self, places: np.ndarray) -> np.ndarray:
        """The flat polygons and multipolygons at these places."""
        values = np.array([self.wkb[place].as_py() for place in places], object)
        return only_polygons(shapely.force_2d(shapely.from_wkb(values)))


def joined(parts: Sequence[Valid]) -> Valid:
    """The rows of all the parts, in order."""
    wkb = pa.chunked_array([chunk for part in parts for chunk in part.wkb.chunks], pa.large_binary())
    return Valid(np.concatenate([part.geometries for part in parts]), wkb, sum(part.repaired for part in parts))


def valid_polygons(shapes: Shapes, progress: Progress = SILENT) -> Valid:
    """Each row's polygons, without Z or M. A row that covers no ground gets None."""

    def read(rows: slice) -> Valid:
        wkb = shapes.wkb[rows]
        proven = plainly_valid(shapes, rows, tolerance(shapes)) if len(shapes) > _MANY_ROWS else None
        return mended(shapely.from_wkb(wkb.to_numpy(), on_invalid="ignore"), full_turn(shapes), wkb, proven)

    size = min(_CHUNK_ROWS, len(shapes) // 8 + 1)  # a few detailed zones are shared among the cores too
    valid = joined(in_parallel(read, chunks(len(shapes), size), progress))
    return _closed_through_poles(valid, shapes) if shapes.geographic else valid


def valid_outlines(shapes: Shapes, progress: Progress = SILENT) -> ValidOutlines:
    """The polygons of `valid_polygons` as arrays. GEOS sees only the rows that are not plainly valid."""
    proven = _proven_as_stored(shapes, progress.part(0, 0.4))
    place = np.arange(len(shapes))
    if proven.all():
        outlines = outlines_of(shapes.wkb) if shapes.turn else shapes.arrays  # the file's x, which `shapes` may move
        return ValidOutlines(shapes.wkb, outlines, place, 0)
    doubtful = shapes_from_wkb(shapes.wkb.filter(~proven), shapes.crs) if proven.any() else shapes
    valid = valid_polygons(doubtful, progress.part(0.4, 0.9))
    wkb = valid.wkb
    if proven.any():
        wkb = pa.chunked_array([*shapes.wkb.cast(wkb.type).chunks, *wkb.chunks])
        place[~proven] = len(shapes) + np.arange(len(doubtful))
    return ValidOutlines(wkb, outlines_of(wkb, progress.part(0.9, 1)), place, valid.repaired)


def _proven_as_stored(shapes: Shapes, progress: Progress) -> np.ndarray:
    """The mask of the rows that are plainly valid with the file's own coordinates."""
    if len(shapes) <= _MANY_ROWS:
        return np.zeros(len(shapes), bool)
    margin = tolerance(shapes)
    blocks = chunks(len(shapes), _CHUNK_ROWS)
    proven = np.concatenate(in_parallel(lambda rows: plainly_valid(shapes, rows, margin), blocks, progress))
    if shapes.turn:  # where a row reaches 180° or 360°, the file's ring may jump though the proof's did not
        west, east = shapes.bounds[:, ::2].T / (shapes.turn / 2)
        proven &= np.ceil(west) > np.floor(east)
    return proven


def _closed_through_poles(valid: Valid, shapes: Shapes) -> Valid:
    """A ring of longitudes and latitudes that goes round a pole holds it, though in the plane it does not."""
    rows = np.flatnonzero(np.abs(shapes.bounds[:, 1::2]).max(axis=1) == shapes.turn / 4)
    if not len(rows):
        return valid
    stored = only_polygons(shapely.from_wkb(shapes.wkb.take(rows).to_numpy(), on_invalid="fix"))
    is_round = np.abs(shapely.bounds(stored)[:, 1::2]).max(axis=1) < shapes.turn / 4
    if not is_round.any():
        return valid
    outlines = outlines_of(to_wkb(stored[is_round]))

    def is_north(ring: int) -> bool:
        return bool(outlines.xy[outlines.ring_start[ring] : outlines.ring_start[ring + 1], 1].mean() >= 0)

    caps = mended(folded(unwound(outlines, shapes.turn, is_north), shapes.turn), math.inf)
    mistaken = mended(stored[is_round], shapes.turn).repaired
    return replace(replaced(valid, rows[is_round], caps.geometries), repaired=valid.repaired - mistaken)


def replaced(valid: Valid, rows: np.ndarray, geometries: np.ndarray) -> Valid:
    """With other valid geometries, or None, in these rows."""
    all_rows = np.arange(len(valid.geometries))
    updated = valid.geometries.copy()
    updated[rows] = geometries
    return Valid(updated, with_new(valid.wkb, all_rows, updated, np.isin(all_rows, rows)), valid.repaired)


def full_turn(shapes: Shapes) -> float:
    """The width of the world in x, which is 360 for degrees and infinite in the plane."""
    return shapes.turn or math.inf


def mended(
    geometries: np.ndarray, turn: float, wkb: pa.ChunkedArray | None = None, proven: np.ndarray | None = None
) -> Valid:
    """The polygons among the geometries, flat and valid. `turn` is the layer's `full_turn`.

    `wkb` is what they were read from. It is used again where nothing changes, and read again where a ring is open.
    `proven` marks those that are known to be valid.
    """
    repaired = geometries.copy()
    changed = (shapely.get_coordinate_dimension(repaired) > 2) | ~np.isin(shapely.get_type_id(repaired), POLYGONS)
    if wkb is not None:
        unread = shapely.is_missing(repaired)
        repaired[unread] = shapely.from_wkb(wkb.filter(unread).to_numpy(), on_invalid="fix")
    repaired[changed] = shapely.force_2d(repaired[changed])
    west, _, east, _ = shapely.bounds(repaired).T
    for i in np.flatnonzero(east - west > 0.75 * turn):
        repaired[i] = _unwrapped(repaired[i], turn)
        changed[i] = True
    invalid = shapely.is_geometry(repaired)
    if proven is not None:
        invalid &= changed | ~proven | (east - west > turn / 2)  # the proof saw these joined across 180°
    invalid[invalid] = ~shapely.is_valid(repaired[invalid])
    for i in np.flatnonzero(invalid):
        repaired[i] = _made_valid(repaired[i])
    repaired = only_polygons(repaired)
    changed |= invalid | shapely.is_missing(repaired)
    wkb = to_wkb(repaired) if wkb is None else with_new(wkb, np.arange(len(repaired)), repaired, changed)
    return Valid(repaired, wkb, int(invalid.sum()))


def _made_valid(geometry: shapely.Geometry) -> shapely.Geometry:
    """By structure, parts that overlap are merged. By linework, they would be cut out of each other."""
    try:
        return shapely.make_valid(geometry, method="structure", keep_collapsed=False)
    except shapely.errors.GEOSException:  # on spikes as thin as rounding errors
        return shapely.union_all(shapely.make_valid(shapely.get_parts(geometry)))


def with_new(wkb: pa.ChunkedArray, rows: np.ndarray, geometries: np.ndarray, new: np.ndarray) -> pa.ChunkedArray:
    """The WKB of `geometries`. Those that are not `new` keep the bytes of these `rows` of `wkb`, which rise."""
    wkb = wkb.cast(pa.large_binary())

    def gather(some: slice) -> pa.Array:
        first, last = rows[some][[0, -1]]
        fresh = shapely.to_wkb(geometries[some][new[some]], byte_order=1)
        both = pa.concat_arrays([*wkb[first : last + 1].chunks, pa.array(fresh, wkb.type)])
        return both.take(np.where(new[some], last - first + np.cumsum(new[some]), rows[some] - first))

    if not new.any() and np.array_equal(rows, np.arange(len(wkb))):
        return wkb
    return pa.chunked_array(in_parallel(gather, chunks(len(rows), _CHUNK_ROWS)), wkb.type)


def _unwrapped(geometry: shapely.Geometry, turn: float) -> shapely.Geometry:
    """A part whose outline steps from 180° to -180° goes on past 180° instead."""
    parts = shapely.get_parts(geometry)
    stepping = False
    for i, part in enumerate(parts):
        steps = np.abs(np.diff(shapely.get_coordinates(part)[:, 0]))
        if ((steps > 0.75 * turn) & (steps < 0.9999999 * turn)).any() and steps.max() < 0.9999999 * turn:
            middle = (part.bounds[0] + part.bounds[2]) / 2
            xy = shapely.get_coordinates(part)
            xy[xy[:, 0] < middle, 0] += turn
            parts[i] = shapely.set_coordinates(part, xy)
            stepping = True
    return shapely.geometrycollections(parts) if stepping else geometry


def only_polygons(geometries: np.ndarray) -> np.ndarray:
    """The geometries without their lines and points, and None where nothing else is left."""
    kinds = shapely.get_type_id(geometries)
    polygonal = np.where(np.isin(kinds, POLYGONS), geometries, np.array(None))
    for i in np.flatnonzero(kinds == GeometryType.GEOMETRYCOLLECTION):
        polygons = only_polygons(shapely.get_parts(geometries[i]))
        polygons = polygons[shapely.is_geometry(polygons)]
        polygonal[i] = polygons[0] if len(polygons) == 1 else shapely.union_all(polygons)
    polygonal[shapely.is_empty(polygonal)] = None
    return polygonal


def to_wkb(geometries: np.ndarray) -> pa.ChunkedArray:
    """Little-endian WKB, made a few at a time since shapely holds the GIL."""
    parts = [shapely.to_wkb(geometries[rows], byte_order=1) for rows in chunks(len(geometries), _CHUNK_ROWS)]
    return pa.chunked_array(parts, pa.large_binary())


def as_multipolygons(wkb: pa.ChunkedArray) -> pa.ChunkedArray:
    """Flat polygons and multipolygons as one type, which a GeoPackage can declare."""
    return pa.chunked_array(in_parallel(_as_multipolygons, wkb.cast(pa.large_binary()).chunks), pa.large_binary())


def _as_multipolygons(wkb: pa.Array) -> pa.Array:
    single = pc.equal(pc.binary_slice(wkb, 0, 5), pa.scalar(_POLYGON_HEADER, wkb.type))
    if not pc.any(single).as_py():
        return wkb
    nothing = pa.scalar(b"", wkb.type)
    return pc.binary_join_element_wise(pc.if_else(single, pa.scalar(_ONE_PART_HEADER, wkb.type), nothing), wkb, nothing)
