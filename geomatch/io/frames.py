"""Between pandas and layers."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from geomatch.errors import GeomatchError, listed
from geomatch.io.layer import Layer, check_size, no_columns
from geomatch.names import free_name
from geomatch.progress import chunks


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
    table = without_dictionaries(pa.table(columns)) if columns else no_columns(len(frame))
    if active is None or not geometry:
        return Layer("layer", table)
    return Layer("layer", table, to_wkb(frame[active]), frame[active].crs and frame[active].crs.to_wkt())


def to_wkb(series: Any) -> pa.ChunkedArray:
    import shapely

    shapes = np.asarray(series)
    pieces = [shapely.to_wkb(shapes[rows], byte_order=1, flavor="iso") for rows in chunks(len(shapes), 10_000)]
    return pa.chunked_array(pieces, pa.binary())


def _to_arrow(values: Any) -> pa.Array:
    if values.dtype.name == "geometry":
        return to_wkb(values)
    with suppress(pa.ArrowException, OverflowError):
        # A copy, since Arrow shares numpy's memory and the caller may go on to change the frame.
        array = pa.array(values.copy(), from_pandas=True)
        if not isinstance(getattr(array.type, "value_type", array.type), pa.BaseExtensionType):
            return array
    return pa.array([None if pd.isna(value) is True else str(value) for value in values], pa.string())


def without_dictionaries(table: pa.Table) -> pa.Table:
    for i, field in enumerate(table.schema):
        if pa.types.is_dictionary(field.type):
            table = table.set_column(i, field.name, table[i].cast(field.type.value_type))
        elif pa.types.is_string_view(field.type):
            table = table.set_column(i, field.name, table[i].cast(pa.large_string()))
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
