"""Between pandas and layers."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from geomatch.core.errors import GeomatchError, listed
from geomatch.core.names import free_name
from geomatch.core.progress import chunks
from geomatch.io import wkb
from geomatch.io.layer import Layer, check_size, no_columns
from geomatch.io.remarks import with_remarks


def from_frame(frame: pd.DataFrame, geometry: bool = True) -> Layer:
    """A named index becomes a column, so that it can be a key and is saved."""
    check_size("The frame", len(frame))
    if frame.columns.has_duplicates:
        raise GeomatchError(
            f"The frame has several columns called {listed(frame.columns[frame.columns.duplicated()])}."
        )
    active = getattr(frame, "active_geometry_name", None)
    active = active if active in frame.columns else None
    levels = {n: frame.index.get_level_values(n) for n in frame.index.names if n is not None and n not in frame}
    columns = {
        str(name): _to_arrow(values) for name, values in (levels | dict(frame.items())).items() if name != active
    }
    table = pa.table(columns) if columns else no_columns(len(frame))
    layer = with_remarks(Layer("layer", without_dictionaries(table), index=frame.index, orders=orders_in(table)))
    if active is None or not geometry:
        return layer
    return replace(layer, geometry=to_wkb(frame[active]), crs=frame[active].crs and frame[active].crs.to_wkt())


def index_of(layer: Layer) -> pd.Index:
    """The index of the frame that the layer came from, or else its row numbers."""
    return pd.RangeIndex(len(layer)) if layer.index is None else layer.index


def orders_in(table: pa.Table) -> dict[str, tuple[str, ...]]:
    """For each column of ordered categories, its labels as text, in their order."""
    orders = {}
    for field, column in zip(table.schema, table.columns, strict=True):
        if pa.types.is_dictionary(field.type) and field.type.ordered:
            labels = column.unify_dictionaries().combine_chunks().dictionary.to_pylist()
            whole = (int(label) if isinstance(label, float) and label.is_integer() else label for label in labels)
            orders[field.name] = tuple(map(str, whole))
    return orders


def to_wkb(series: Any) -> pa.ChunkedArray:
    """Shapely geometries as little-endian ISO WKB."""
    import shapely

    shapes = np.asarray(series)
    pieces = [shapely.to_wkb(shapes[rows], byte_order=1, flavor="iso") for rows in chunks(len(shapes), 10_000)]
    return pa.chunked_array(pieces, pa.binary())


def _to_arrow(values: Any) -> pa.Array:
    if isinstance(values.dtype, np.dtype) and values.dtype.kind == "i" and values.dtype.isnative:
        return pa.array(values.to_numpy(copy=True))  # as below, without pandas' slower ways
    if values.dtype.name == "geometry":
        return to_wkb(values)
    if values.dtype.name == "category" and values.dtype.categories.dtype.name == "interval":  # as pd.cut makes
        values = pd.Categorical(values).rename_categories(str)
    with suppress(pa.ArrowException, OverflowError):
        # A copy, since Arrow shares numpy's memory and the caller may go on to change the frame.
        array = pa.array(values.copy(), from_pandas=True)
        if not isinstance(getattr(array.type, "value_type", array.type), pa.BaseExtensionType):
            return array
    return pa.array([None if pd.isna(value) is True else str(value) for value in values], pa.string())


def without_dictionaries(table: pa.Table) -> pa.Table:
    """The table with plain values in place of categories and views."""
    for i, field in enumerate(table.schema):
        if pa.types.is_dictionary(field.type):
            table = table.set_column(i, field.name, table[i].cast(field.type.value_type))
        elif pa.types.is_string_view(field.type):
            table = table.set_column(i, field.name, table[i].cast(pa.large_string()))
        elif pa.types.is_binary_view(getattr(field.type, "storage_type", field.type)):
            table = table.set_column(i, field.name, wkb.plain(table[i]).cast(pa.large_binary()))
    return table


def to_series(values: pa.Array | pa.ChunkedArray, index: pd.Index, name: str) -> pd.Series:
    """Integers and booleans with nulls keep their type."""
    nullable = None
    if values.null_count and pa.types.is_integer(values.type):
        nullable = pd.api.types.pandas_dtype(str(values.type).replace("uint", "UInt").replace("int", "Int"))
    elif values.null_count and pa.types.is_boolean(values.type):
        nullable = pd.BooleanDtype()
    return values.to_pandas(types_mapper=lambda _: nullable).copy().set_axis(index).rename(name)


def to_frame(layer: Layer, index: pd.Index) -> pd.DataFrame:
    """A GeoDataFrame where there is geometry."""
    frame = pd.DataFrame({name: to_series(layer.table[name], index, name) for name in layer.table.column_names}, index)
    if layer.geometry is None:
        return frame
    import geopandas
    import shapely

    name = free_name("geometry", layer.table.column_names)
    shapes = shapely.from_wkb((layer.linear or layer.geometry).to_numpy(), on_invalid="fix")
    return geopandas.GeoDataFrame(frame.assign(**{name: shapes}), geometry=name, crs=layer.crs)
