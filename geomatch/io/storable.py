"""Columns in the types that a GeoPackage holds. What has no such type becomes text, so that no value changes."""

import json

import pyarrow as pa
import pyarrow.compute as pc

from geomatch.stats.labels import is_text


def storable(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The column in a type that a GeoPackage holds."""
    kind = column.type
    types = pa.types
    if types.is_uint64(kind) or types.is_decimal(kind):
        return _exactly(column, pa.int64())
    if types.is_timestamp(kind) and kind.tz:  # as text, since Arrow on Windows may know no zone, not even UTC
        return pc.binary_join_element_wise(_in_utc(column).cast(pa.string()), "Z", "")
    if types.is_timestamp(kind):
        return _in_utc(column)
    if types.is_float16(kind):
        return column.cast(pa.float32())
    if types.is_null(kind) or types.is_time(kind):
        return column.cast(pa.string())
    if types.is_date(kind):
        return column.cast(pa.date32())
    if any(test(kind) for test in (types.is_integer, types.is_floating, types.is_boolean, is_text, is_bytes)):
        return column
    if types.is_nested(kind):
        texts = [v if v is None else json.dumps(v, default=str, ensure_ascii=False) for v in column.to_pylist()]
    else:
        texts = [v if v is None else str(v) for v in column.to_pylist()]
    return pa.chunked_array([texts], pa.string())


def is_datetime(column: pa.ChunkedArray) -> bool:
    """Whether a GeoPackage's DATETIME holds these values, which is to the millisecond."""
    return bool(pa.types.is_timestamp(column.type) and pa.types.is_timestamp(_in_utc(column).type))


def _in_utc(times: pa.ChunkedArray) -> pa.ChunkedArray:
    return _exactly(times.cast(pa.timestamp(times.type.unit)), pa.timestamp("ms"))


def is_bytes(kind: pa.DataType) -> bool:
    """Whether values of this type are blobs."""
    return bool(pa.types.is_binary(kind) or pa.types.is_large_binary(kind))


def _exactly(column: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    try:
        return pc.cast(column, kind, safe=True)
    except pa.ArrowInvalid:
        return column.cast(pa.string())
