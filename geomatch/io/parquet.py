"""GeoParquet, which pyogrio's wheel cannot read."""

import json
from pathlib import Path

import pyarrow as pa

from geomatch.errors import GeomatchError
from geomatch.io import frames, wkb
from geomatch.io.layer import Layer, check_size


def read(path: Path) -> Layer:
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            check_size(path.name, file.metadata.num_rows)
            table = file.read()
        geo = json.loads((table.schema.metadata or {}).get(b"geo", b"null"))
        table = frames.without_dictionaries(table.replace_schema_metadata())
        if geo is None:
            return Layer(path.stem, table)
        name = geo["primary_column"]
        about = geo["columns"][name]
        geometry = wkb.plain(table[name])
        if about["encoding"] != "WKB" or wkb.may_have_curves(geometry):
            import geopandas

            geometry = frames.to_wkb(geopandas.read_parquet(path, columns=[name]).geometry)
    except (ValueError, KeyError, TypeError, pa.ArrowException) as error:
        raise GeomatchError(f"{path.name} cannot be read as GeoParquet: {error}") from error
    check_size(path.name, len(table), geometry.nbytes)
    crs = about.get("crs", "EPSG:4326")
    boxes = {where[0] for where in about.get("covering", {}).get("bbox", {}).values()}
    attributes = table.drop_columns([name, *(boxes & set(table.column_names))])
    return Layer(path.stem, attributes, geometry, json.dumps(crs) if isinstance(crs, dict) else crs)
