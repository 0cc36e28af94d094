"""GeoParquet, which pyogrio's wheel cannot read."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from geomatch.core.errors import GeomatchError
from geomatch.io import wkb
from geomatch.io.layer import Layer, check_size

if TYPE_CHECKING:
    from pyarrow.parquet import ParquetSchema


def read(path: Path) -> Layer:
    """Read a Parquet file, with its geometry where it declares any."""
    import pyarrow.parquet as pq
    import shapely

    from geomatch.io import frames

    try:
        with pq.ParquetFile(path) as file:
            check_size(path.name, file.metadata.num_rows)
            table = file.read()
            metadata = {**(file.metadata.metadata or {}), **(table.schema.metadata or {})}
            geo = json.loads(metadata.get(b"geo") or _native_geometry(file.schema, metadata))
        orders = frames.orders_in(table)
        table = frames.without_dictionaries(table.replace_schema_metadata())
        if geo is None:
            return Layer(path.stem, table, orders=orders)
        name = geo["primary_column"]
        geometry_metadata = geo["columns"][name]
        geometry = wkb.plain(table[name])
        if geometry_metadata["encoding"] != "WKB":
            import geopandas

            geometry = frames.to_wkb(geopandas.read_parquet(path, columns=[name]).geometry)
        elif wkb.may_have_curves(geometry):
            geometry = frames.to_wkb(shapely.from_wkb(geometry.to_numpy()))
    except (
        ValueError,
        KeyError,
        TypeError,
        NotImplementedError,
        pa.ArrowException,
        shapely.errors.ShapelyError,
    ) as error:
        raise GeomatchError(f"{path.name} cannot be read as GeoParquet: {error}") from error
    check_size(path.name, len(table), geometry.nbytes)
    crs = geometry_metadata.get("crs", "EPSG:4326")
    boxes = {where[0] for where in geometry_metadata.get("covering", {}).get("bbox", {}).values()}
    attributes = table.drop_columns([name, *(boxes & set(table.column_names))])
    return Layer(path.stem, attributes, geometry, json.dumps(crs) if isinstance(crs, dict) else crs, orders=orders)


def _native_geometry(schema: "ParquetSchema", metadata: dict[bytes, bytes]) -> str:
    """The first column of Parquet's own GEOMETRY or GEOGRAPHY type, in the JSON of a `geo` key."""
    for column in schema:
        logical_type = json.loads(column.logical_type.to_json())
        if logical_type.get("Type") in ("Geometry", "Geography") and column.name == column.path:
            crs = logical_type.get("crs") or "EPSG:4326"
            if isinstance(crs, str) and crs.startswith("projjson:"):
                crs = metadata[crs.removeprefix("projjson:").encode()].decode()
            elif isinstance(crs, str) and crs.startswith("srid:"):
                crs = None if crs == "srid:0" else crs.replace("srid", "EPSG")
            described = {column.name: {"encoding": "WKB", "crs": crs}}
            return json.dumps({"primary_column": column.name, "columns": described})
    return "null"
