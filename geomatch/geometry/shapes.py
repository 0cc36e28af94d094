"""A layer's geometry as flat coordinate arrays, for drawing, hit tests and contiguity."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from geomatch import limits
from geomatch.errors import GeomatchError
from geomatch.geometry import wkb_kernels
from geomatch.kernels import Kernels
from geomatch.progress import SILENT, Progress, chunks, in_parallel

if TYPE_CHECKING:
    from pyproj import CRS

KERNELS = Kernels(wkb_kernels)
_CHUNK_ROWS = 16_384


@dataclass(frozen=True, eq=False)
class Shapes:
    """Rows hold parts, parts hold rings, and rings hold vertices. Each `*_start` array ends with the total.

    A part is one point, line or polygon; a polygon's first ring is its shell. Rings are as the file has them: of
    either orientation, and closed or not. A row without geometry has no parts, and NaN for its bounds and centre.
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

    def __len__(self) -> int:
        return len(self.bounds)

    @property
    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The first arguments of the loops that go through the geometry."""
        return self.xy, self.ring_start, self.part_start, self.part_kind, self.row_start

    @property
    def small(self) -> bool:
        """Whether the interpreter can go through it faster than numba starts."""
        return _is_small(self.wkb)

    @cached_property
    def kind(self) -> int:
        """POLYGON if any part is one, else LINE, else POINT."""
        return int(self.part_kind.max(initial=wkb_kernels.POINT))

    @cached_property
    def geographic(self) -> bool:
        return self.crs is not None and self.crs.is_geographic

    @cached_property
    def extent(self) -> tuple[float, float, float, float]:
        return bounds_around(self.bounds) or (0.0, 0.0, 1.0, 1.0)

    def geometries(self, rows: np.ndarray) -> np.ndarray:
        """These rows as shapely geometries."""
        import shapely

        values = [self.wkb[row].as_py() for row in rows] if len(rows) < 1000 else self.wkb.take(rows).to_numpy()
        return np.asarray(shapely.from_wkb(np.array(values, dtype=object), on_invalid="fix"))


def bounds_around(bounds: np.ndarray) -> tuple[float, float, float, float] | None:
    """The box around boxes, passing over the NaN of rows without geometry."""
    x0, y0 = (float(np.fmin.reduce(bounds[:, i], initial=np.inf)) for i in (0, 1))
    x1, y1 = (float(np.fmax.reduce(bounds[:, i], initial=-np.inf)) for i in (2, 3))
    return (x0, y0, x1, y1) if x0 <= x1 else None


def shapes_from_wkb(
    wkb: pa.Array | pa.ChunkedArray, crs: CRS | str | None = None, progress: Progress = SILENT
) -> Shapes:
    """Unpack little-endian WKB without curves."""
    from pyproj import CRS

    wkb = wkb if isinstance(wkb, pa.ChunkedArray) else pa.chunked_array([wkb])
    small = _is_small(wkb)
    unpack, measure = KERNELS.get("unpack", small), KERNELS.get("measure", small)
    pieces = [_buffers(chunk[rows]) for chunk in wkb.chunks for rows in chunks(len(chunk), _CHUNK_ROWS)]
    first_row = np.cumsum([0] + [len(offsets) - 1 for _, offsets in pieces])
    counts = np.zeros((len(pieces) + 1, 3), np.int64)
    row_start = np.empty(len(wkb) + 1, np.int64)

    def count(i: int) -> None:
        bad = unpack(*pieces[i], counts[i + 1], False, *_allocate(0, 0, 0), row_start)
        if bad >= 0:
            raise GeomatchError(f"The geometry of row {first_row[i] + bad + 1:,} is damaged and cannot be read.")

    in_parallel(count, range(len(pieces)), progress.part(0, 0.2))
    counts = counts.cumsum(axis=0)
    if counts[-1, 0] > limits.MAX_VERTICES:
        raise GeomatchError(f"The layer has {counts[-1, 0]:,} vertices; the limit is {limits.MAX_VERTICES:,}.")
    arrays = _allocate(*counts[-1])
    row_start[-1] = counts[-1, 2]
    in_parallel(
        lambda i: unpack(*pieces[i], counts[i].copy(), True, *arrays, row_start[first_row[i] :]),
        range(len(pieces)),
        progress.part(0.2, 0.6),
    )
    bounds, centres, centroids = (np.full((len(wkb), width), np.nan) for width in (4, 2, 2))
    in_parallel(
        lambda rows: measure(
            *arrays, row_start[rows.start : rows.stop + 1], bounds[rows], centres[rows], centroids[rows]
        ),
        chunks(len(wkb), _CHUNK_ROWS),
        progress.part(0.6, 1),
    )
    np.copyto(centroids, centres, where=np.isnan(centroids))
    return Shapes(*arrays, row_start, bounds, centres, centroids, wkb, CRS.from_user_input(crs) if crs else None)


def _is_small(wkb: pa.ChunkedArray) -> bool:
    return wkb.nbytes < 80_000 and len(wkb) < 500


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
