"""Geometry that is only to be looked at, packed to a few bytes a vertex."""

import base64
import math
import zlib
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from geomatch.core.errors import GeomatchError

MAX_VERTICES = 10_000_000
_STEPS = 2**22
_MOST_BYTES = 80 * MAX_VERTICES


class _Packed(NamedTuple):
    """`skeletons` are WKB with every coordinate zero. `moves` lead from vertex to vertex, on a grid of `step`."""

    skeletons: list[bytes]
    origin: tuple[float, float]
    step: float
    moves: bytes


def pack(geometries: np.ndarray, detail: float) -> str:
    """Shapely geometries as text. Vertices move by at most an eight-millionth of `detail`, a length."""
    import msgspec
    import shapely

    if (count := int(shapely.get_num_coordinates(geometries).sum())) > MAX_VERTICES:
        raise GeomatchError(f"It has {count:,} vertices, and the limit for a context layer is {MAX_VERTICES:,}.")
    xy = shapely.get_coordinates(geometries)
    origin = xy.min(axis=0)
    step = max(detail / _STEPS, float(np.ptp(xy, axis=0).max()) / 2**30) or 1.0
    moves = np.diff(np.rint((xy - origin) / step).astype(np.int64), axis=0, prepend=0)
    # Signs go to the lowest bit and bytes are grouped by rank, which leaves long runs of zeros.
    planes = ((moves << 1) ^ (moves >> 63)).astype("<u4").view(np.uint8).reshape(-1, 8).T
    skeletons = shapely.to_wkb(shapely.transform(geometries, np.zeros_like), byte_order=1).tolist()
    packed = _Packed(skeletons, (float(origin[0]), float(origin[1])), float(step), planes.tobytes())
    return base64.b64encode(zlib.compress(msgspec.msgpack.encode(packed))).decode()


def unpack(text: str) -> pa.Array:
    """What `pack` was given, as WKB."""
    import msgspec
    import shapely

    try:
        raw = zlib.decompressobj().decompress(base64.b64decode(text), _MOST_BYTES)
        packed = msgspec.msgpack.decode(raw, type=_Packed)
        geometries = shapely.from_wkb(np.array(packed.skeletons, object))
        folded = np.frombuffer(packed.moves, np.uint8).reshape(8, -1).T.copy().view("<u4").astype(np.int64)
        if not math.isfinite(sum(packed.origin) + packed.step):
            raise ValueError
        xy = np.cumsum((folded >> 1) ^ -(folded & 1), axis=0) * packed.step + packed.origin
        return pa.array(shapely.to_wkb(shapely.set_coordinates(geometries, xy), byte_order=1), pa.large_binary())
    except (ValueError, zlib.error, msgspec.DecodeError, shapely.errors.ShapelyError) as error:
        raise GeomatchError("The shapes of a context layer are damaged.") from error
