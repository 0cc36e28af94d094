"""Telling whether a frame still has the rows of a GeoPackage's layer, and which of its columns it has changed."""

from contextlib import suppress
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from geomatch.io import frames
from geomatch.io.layer import Layer, no_columns
from geomatch.stats.labels import is_text

_DATETIME = r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,3})?(Z|[+-]\d\d:\d\d)?$"


def on_rows_of(current: Layer, frame: Layer) -> Layer | None:
    """The `current` layer with the frame's columns, or None if the frame has other rows or shapes.

    A column that has only been through pandas stays exactly as the file has it.
    """
    if len(current) != len(frame) or current.fids is None or not _has_same_shapes(current, frame):
        return None
    shared = [name for name in frame.table.column_names if name in current.table.column_names]
    as_read = replace(current, table=current.table.select(shared), geometry=None)
    through_pandas = frames.from_frame(frames.to_frame(as_read, pd.RangeIndex(len(current)))).table
    unchanged = [name for name in shared if through_pandas[name].equals(frame.table[name])]
    if unchanged != shared and not _tells_rows_apart(current, unchanged):
        return None
    table = no_columns(len(current))
    for field, values in zip(frame.table.schema, frame.table.columns, strict=True):
        if field.name in unchanged:
            table = table.append_column(current.table.field(field.name), current.table[field.name])
        elif field.name in shared:
            table = table.append_column(*_as_declared(current.table.field(field.name), values))
        else:
            table = table.append_column(field, values)
    return replace(current, table=table)


def is_declared_datetime(field: pa.Field) -> bool:
    """Whether a column, which is read as text, is a DATETIME in its file."""
    return (field.metadata or {}).get(b"GDAL:OGR:type") == b"DateTime"


def _has_same_shapes(current: Layer, frame: Layer) -> bool:
    import shapely

    if current.geometry is None or frame.geometry is None:
        return current.geometry is frame.geometry
    if current.geometry == frame.geometry:
        return True
    as_read = shapely.from_wkb((current.linear or current.geometry).to_numpy(), on_invalid="fix")
    return bool(frames.to_wkb(as_read) == frame.geometry)


def _tells_rows_apart(layer: Layer, names: list[str]) -> bool:
    """Rows that agree in their shape and in these columns may have changed places unseen."""
    keys = [] if layer.geometry is None else [layer.geometry]
    if keys and len(pc.unique(keys[0])) == len(layer):
        return True
    keys += [layer.table[name] for name in names]
    table = pa.table({str(i): key for i, key in enumerate(keys)})
    return bool(keys) and len(table.group_by(table.column_names).aggregate([])) == len(layer)


def _as_declared(field: pa.Field, values: pa.ChunkedArray) -> tuple[pa.Field, pa.ChunkedArray]:
    """Edited values in the type of the file's column, where that holds them."""
    if any(is_kind(field.type) and is_kind(values.type) for is_kind in (pa.types.is_integer, is_text)):
        with suppress(pa.ArrowInvalid):
            values = values.cast(field.type)
    fits = values.type == field.type
    if fits and is_declared_datetime(field):
        fits = pc.all(pc.match_substring_regex(values, _DATETIME), min_count=0).as_py()
    return field if fits else pa.field(field.name, values.type), values
