"""A layer's geometry as flat coordinate arrays, for drawing, hit tests and contiguity."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from geomatch.core import limits
from geomatch.core.errors import GeomatchError
from geomatch.core.progress import SILENT, Progress, chunks, in_parallel
from geomatch.geometry import date_line
from geomatch.geometry.crs import parsed_crs
from geomatch.geometry.date_line import Outlines
from geomatch.geometry.wkb_kernels import POINT, measure, unpack

if TYPE_CHECKING:
    from pyproj import CRS

_CHUNK_ROWS = 16_384


@dataclass(frozen=True, eq=False)
class Shapes:
    """Rows hold parts, parts hold rings, and rings hold vertices. Each `*_start` array ends with the total.

    A part is one point, line or polygon; a polygon's first ring is its shell. Rings are as the file has them: of
    either orientation, and closed or not. A row without geometry has no parts, and NaN for its bounds and centre.

    Where x wraps around the world, `turn` is the world's width, and x is moved by whole turns so that shapes across
    180° lie side by side: it may then pass 180. `wkb` is always the file's. `notes` are for the user to read.
    """

    xy: np.ndarray
    ring_start: np.ndarray
    part_start: np.ndarray
    part_kind: np.ndarray
    row_start: np.ndarray
    bounds: np.ndarray
    centres: np.ndarray
    centroids: np.ndarray
    wkb: pa.ChunkedArray
    crs: CRS | None
    turn: float = 0.0
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.bounds)

    @property
    def arrays(self) -> Outlines:
        """The first arguments of the loops that go through the geometry."""
        return Outlines(self.xy, self.ring_start, self.part_start, self.part_kind, self.row_start)

    @property
    def small(self) -> bool:
        """Whether the interpreter can go through it faster than numba starts."""
        return bool(self.wkb.nbytes < 80_000 and len(self) < 500)

    @property
    def has_few_rows(self) -> bool:
        """Whether the interpreter answers the mouse soon enough, for the moment in which numba gets ready."""
        return len(self) < 50_000

    @cached_property
    def kind(self) -> int:
        """POLYGON if any part is one, else LINE, else POINT."""
        return int(self.part_kind.max(initial=POINT))

    @cached_property
    def geographic(self) -> bool:
        return self.crs is not None and self.crs.is_geographic

    @cached_property
    def extent(self) -> tuple[float, float, float, float]:
        return bounds_around(self.bounds) or (0.0, 0.0, 1.0, 1.0)

    @property
    def wraps(self) -> bool:
        """Whether the layer reaches round the world, so that its two edges meet."""
        return 0 < self.turn * (1 - 1e-6) <= self.extent[2] - self.extent[0]

    def geometries(self, rows: np.ndarray) -> np.ndarray:
        """These rows as shapely geometries, on the same side of 180° as `xy`."""
        import shapely

        values = [self.wkb[row].as_py() for row in rows] if len(rows) < 1000 else self.wkb.take(rows).to_numpy()
        geometries = np.asarray(shapely.from_wkb(np.array(values, dtype=object), on_invalid="fix"))
        if self.turn:
            west, east = self.bounds[rows, 0], self.bounds[rows, 2]
            moved = (np.abs(shapely.bounds(geometries)[:, ::2] - self.bounds[rows, ::2]) > self.turn / 4).any(axis=1)
            moved &= east - west < self.turn
            xy, owners = shapely.get_coordinates(geometries[moved], return_index=True)
            xy[:, 0] += np.round((((west + east) / 2)[moved][owners] - xy[:, 0]) / self.turn) * self.turn
            geometries[moved] = shapely.set_coordinates(geometries[moved], xy)
        return geometries


def bounds_around(bounds: np.ndarray) -> tuple[float, float, float, float] | None:
    """The box around boxes, passing over the NaN of rows without geometry."""
    x0, y0 = (float(np.fmin.reduce(bounds[:, i], initial=np.inf)) for i in (0, 1))
    x1, y1 = (float(np.fmax.reduce(bounds[:, i], initial=-np.inf)) for i in (2, 3))
    return (x0, y0, x1, y1) if x0 <= x1 else None


def shapes_from_wkb(
    wkb: pa.Array | pa.ChunkedArray,
    crs: CRS | str | None = None,
    progress: Progress = SILENT,
    middle: float | None = None,
) -> Shapes:
    """Unpack little-endian WKB without curves.

    Coordinates that cannot be the degrees that `crs` says are taken as planar. To go with another layer, give that
    one's `middle` in x: shapes are then moved to within half a turn of it.
    """
    from pyproj import CRS

    wkb = wkb if isinstance(wkb, pa.ChunkedArray) else pa.chunked_array([wkb])
    outlines = outlines_of(wkb, progress.part(0, 0.6))
    shapes = _measured(outlines, wkb, progress.part(0.6, 1))
    if not crs:
        return shapes
    crs = crs if isinstance(crs, CRS) else parsed_crs(str(crs))
    west, south, east, north = shapes.extent
    may_wrap = crs.is_geographic or max(-west, east) > 1e7  # asking a projection takes a while
    turn = date_line.turn_of(crs) if may_wrap else 0.0
    # Grid cells that are centred on a pole reach a little past it.
    if crs.is_geographic and (max(-south, north) > 0.254 * turn or max(-west, east) > 1.5 * turn):
        note = (
            f"The coordinates are labelled as longitude and latitude, but reach {max(-west, east):,.0f} in x and "
            f"{max(-south, north):,.0f} in y. They were taken as planar. Give the true CRS with `crs=`."
        )
        return replace(shapes, notes=(note,))
    if turn and len(shapes.xy) and (east - west > turn / 2 or middle is not None):
        outlines = date_line.side_by_side(date_line.joined(outlines, turn, crs.is_geographic), turn, middle)
        if outlines.xy is not shapes.xy:
            shapes = _measured(outlines, wkb, progress.part(1, 1))
        shapes = _centred_across_the_edge(shapes, turn, progress.part(1, 1))
    return replace(shapes, crs=crs, turn=turn)


def _centred_across_the_edge(shapes: Shapes, turn: float, progress: Progress) -> Shapes:
    """On a map of the world, Fiji has parts at both edges, and its centroid does not lie halfway between them."""
    split = np.flatnonzero(shapes.bounds[:, 2] - shapes.bounds[:, 0] > turn / 2)
    if not len(split):
        return shapes
    whole = _measured(date_line.rows_in_one_piece(shapes.arrays, turn), shapes.wkb, progress)
    west = shapes.bounds[split, 0]
    for points in (whole.centres, whole.centroids):
        points[split, 0] = west + (points[split, 0] - west) % turn
    return replace(shapes, centres=whole.centres, centroids=whole.centroids)


def outlines_of(wkb: pa.ChunkedArray, progress: Progress = SILENT) -> Outlines:
    """The arrays of little-endian WKB without curves, as it stands."""
    pieces = [_buffers(chunk[rows]) for chunk in wkb.chunks for rows in chunks(len(chunk), _CHUNK_ROWS)]
    first_row = np.cumsum([0] + [len(offsets) - 1 for _, offsets in pieces])
    counts = np.zeros((len(pieces) + 1, 3), np.int64)
    row_start = np.empty(len(wkb) + 1, np.int64)

    def count(i: int) -> None:
        bad = unpack(*pieces[i], counts[i + 1], False, *_allocate(0, 0, 0), row_start)
        if bad >= 0:
            raise GeomatchError(f"The geometry of row {first_row[i] + bad + 1:,} is damaged and cannot be read.")

    in_parallel(count, range(len(pieces)), progress.part(0, 0.3))
    counts = counts.cumsum(axis=0)
    if counts[-1, 0] > limits.MAX_VERTICES:
        raise GeomatchError(f"The layer has {counts[-1, 0]:,} vertices; the limit is {limits.MAX_VERTICES:,}.")
    arrays = _allocate(*counts[-1])
    row_start[-1] = counts[-1, 2]
    in_parallel(
        lambda i: unpack(*pieces[i], counts[i].copy(), True, *arrays, row_start[first_row[i] :]),
        range(len(pieces)),
        progress.part(0.3, 1),
    )
    return Outlines(*arrays, row_start)


def _measured(outlines: Outlines, wkb: pa.ChunkedArray, progress: Progress) -> Shapes:
    xy, ring_start, part_start, part_kind, row_start = outlines
    bounds, centres, centroids = (np.full((len(wkb), width), np.nan) for width in (4, 2, 2))

    def measure_rows(rows: slice) -> None:
        starts = row_start[rows.start : rows.stop + 1]
        measure(xy, ring_start, part_start, part_kind, starts, bounds[rows], centres[rows], centroids[rows])

    in_parallel(measure_rows, chunks(len(wkb), _CHUNK_ROWS), progress)
    np.copyto(centroids, centres, where=np.isnan(centroids))
    return Shapes(*outlines, bounds, centres, centroids, wkb, None)


def _allocate(vertices: int, rings: int, parts: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    return np.empty((vertices, 2)), np.full(rings + 1, vertices), np.full(parts + 1, rings), np.empty(parts, np.int8)


def _buffers(array: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    if array.null_count:
        array = array.fill_null(b"")
    _, offsets, data = array.buffers()
    width = np.int64 if pa.types.is_large_binary(array.type) else np.int32
    starts = np.frombuffer(offsets, width, len(array) + 1, array.offset * width().nbytes)
    values = np.frombuffer(data or b"", np.uint8)
    values.flags.writeable = False  # one array type, so one compiled version
    return values, starts.astype(np.int64)
