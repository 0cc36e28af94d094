"""GeoJSON and its relatives, which reach GDAL under their driver's name and without links to follow.

GDAL passes over what it does not understand, renumbers ids and may sort by them. So the features are counted here, and
handed on as one plain collection without their ids.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
from msgspec import Raw

from geomatch.core.errors import GeomatchError, NeedsChoice, counted
from geomatch.core.names import free_name
from geomatch.io import gdal, json_text, odd_cells
from geomatch.io.json_text import Members, elements, members, value_of
from geomatch.io.layer import Layer, check_size
from geomatch.io.reading import Request
from geomatch.io.text import wrong_encoding
from geomatch.stats.labels import is_number

_SHAPES = ("point", "linestring", "polygon", "multipoint", "multilinestring", "multipolygon", "geometrycollection")
_EMPTY_COLLECTION = {"type": Raw(b'"FeatureCollection"')}


def read(path: Path, request: Request) -> Layer:
    """Read GeoJSON, also one feature a line, TopoJSON, Esri's JSON, or a table of rows or records."""
    links: list[str] = []
    try:
        layer = _read_values(json_text.values_in(path, request.reading.encoding, links), path, request)
    except UnicodeError as error:
        raise wrong_encoding(f"The text of {path.name} is not UTF-8, as its format requires.") from error
    except (msgspec.DecodeError, RecursionError) as error:
        raise GeomatchError(f"{path.name} cannot be read: it is damaged, or is not what its name says.") from error
    if not links:
        return layer
    if code := re.search(r"(?i)epsg/(?:0/)?([0-9]{4,5})\b", links[0]):
        return replace(layer, crs=f"EPSG:{code[1]}")
    note = f"{path.name} gives its coordinate system as a link, which is not followed. Name it with `crs=`."
    return replace(layer if request.reading.crs else layer.noting(note), crs=None)


def _read_values(values: list[Raw], path: Path, request: Request) -> Layer:
    is_list = len(values) != 1 or json_text.is_array(values[0])
    if len(values) == 1 and is_list:
        values = elements(values[0])
    if not values:
        raise GeomatchError(f"{path.name} holds no features and no table.")
    if json_text.is_array(values[0]):
        return json_text.table_of(values, path, request.reading)
    first = members(values[0])
    if _kind(first) in ("feature", *_SHAPES) and first.keys() & {"geometry", "properties", "coordinates", "geometries"}:
        return _read_features({} if is_list else first, values, path, request)
    if "features" not in first and _kind(first) != "topology":
        if not is_list:
            raise GeomatchError(f"{path.name} cannot be read: it holds no features and no table.")
        return json_text.table_of(values, path, request.reading)
    if len(values) > 1:
        raise GeomatchError(f"{path.name} holds several collections, one after another. Save each as its own file.")
    if _kind(first) == "topology":
        return gdal.read_any(f"TopoJSON:{_staged(request, [values[0]])}", path, request)
    return _read_collection(first, path, request)


def _kind(item: Members) -> str:
    return str(value_of(item, "type")).lower()


def _read_collection(collection: Members, path: Path, request: Request) -> Layer:
    features = elements(collection["features"])
    check_size(path.name, len(features))
    is_partial = _is_partial(collection)
    fact = f"{path.name} holds only the first {counted(len(features), 'row')} of what the server has."
    if is_partial and not request.reading.partial:
        raise NeedsChoice(f"{fact} Download all of it.", "partial", ["True"], "Or accept this part")
    has_attributes = bool(features) and "attributes" in members(features[0])
    if "type" not in collection and (has_attributes or collection.keys() & {"geometryType", "fieldAliases"}):
        layer = _read_esri(collection, features, path, request)
    else:
        layer = _read_features(collection, features, path, request)
    return layer.noting(fact) if is_partial else layer


def _is_partial(collection: Members) -> bool:
    """As ArcGIS says it in its own JSON and in GeoJSON, and as OGC's services do."""
    properties = value_of(collection, "properties")
    if isinstance(properties, dict) and properties.get("exceededTransferLimit"):
        return True
    matched = value_of(collection, "numberMatched")
    returned = value_of(collection, "numberReturned")
    if isinstance(matched, int) and isinstance(returned, int) and returned < matched:
        return True
    return bool(value_of(collection, "exceededTransferLimit"))


def _staged(request: Request, pieces: Iterable[bytes | Raw]) -> Path:
    source = request.scratch / "layer.json"
    with source.open("wb") as file:
        file.writelines(bytes(piece).replace(json_text.INFINITY, b"Infinity") for piece in pieces)
    return source


def _read_features(collection: Members, features: list[Raw], path: Path, request: Request) -> Layer:
    ids: list[Any] = []

    def pieces() -> Iterable[bytes]:
        kept = {key: collection[key] for key in ("name", "crs") if key in collection}
        yield msgspec.json.encode(_EMPTY_COLLECTION | kept)[:-1] + b',"features":['
        for number, text in enumerate(features, 1):
            feature = members(text)
            ids.append(value_of(feature, "id"))
            feature.pop("id", None)
            kind = _kind(feature)
            if kind in _SHAPES:
                feature = {"properties": Raw(b"{}"), "geometry": text}
            elif kind != "feature" and not feature.keys() & {"geometry", "properties"}:
                raise GeomatchError(f"Item {number:,} of {path.name} is no feature, so the file cannot be read whole.")
            feature["type"] = Raw(b'"Feature"')
            yield msgspec.json.encode(feature) + (b",\n" if number < len(features) else b"")
        yield b"]}"

    source = f"GeoJSON:{_staged(request, pieces())}"
    layer = gdal.read_counted(source, path, request, {"DATE_AS_STRING": "YES"}, len(features))
    return _with_ids(layer, ids)


def _with_ids(layer: Layer, ids: list[Any]) -> Layer:
    table = layer.table
    if all(value is None for value in ids):
        return layer
    texts = [value if value is None else str(value) for value in ids]
    if "id" in table.column_names and texts == [
        value if value is None else str(value) for value in table["id"].to_pylist()
    ]:
        return layer
    are_whole = all(value is None or (type(value) is int and abs(value) < 2**63) for value in ids)
    column = pa.array(ids, pa.int64()) if are_whole else pa.array(texts, pa.string())
    return replace(layer, table=table.add_column(0, free_name("id", table.column_names), column))


def _read_esri(collection: Members, features: list[Raw], path: Path, request: Request) -> Layer:
    """Its fields declare their types, and GDAL forces each value into that."""
    if "fields" in collection:  # GDAL would sort the rows by such a field
        collection["fields"] = Raw(bytes(collection["fields"]).replace(b"esriFieldTypeOID", b"esriFieldTypeInteger"))
    source = f"ESRIJSON:{_staged(request, [msgspec.json.encode(collection)])}"
    layer = gdal.read_counted(source, path, request, {}, len(features))
    records = [value_of(members(feature), "attributes") for feature in features]
    for field in layer.table.schema:
        if is_number(field.type):
            written = [record.get(field.name) if isinstance(record, dict) else None for record in records]
            pairs = enumerate(zip(written, layer.table[field.name].to_pylist(), strict=True))
            rows = [row for row, (value, as_read) in pairs if _was_changed(value, as_read, field.type)]
            texts = [str(written[row]) for row in rows]
            layer = odd_cells.mended(layer, field.name, np.array(rows, int), texts, request.reading.decimal)
    return layer


def _was_changed(value: object, as_read: object, kind: pa.DataType) -> bool:
    is_rounded = pa.types.is_floating(kind) and isinstance(value, int | float)
    return value is not None and value != as_read and not is_rounded
