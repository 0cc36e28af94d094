"""Damage in GML, MapInfo and geodatabase files of which GDAL says nothing."""

import re
from pathlib import Path
from xml.parsers import expat

import pyarrow as pa

from geomatch.core.errors import GeomatchError
from geomatch.io.layer import Layer
from geomatch.stats.labels import is_number

_WHOLE = re.compile(r"\s*(?:[-+]?[0-9]+(?:\.0*)?)?\s*")
_REAL = re.compile(r"(?i)\s*(?:[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?|nan|inf))?\s*")


def check_whole(layer: Layer, source: Path, path: Path) -> None:
    """Refuse a layer that is not all that `source` holds. That stands for the user's `path`."""
    if source.suffix in (".gml", ".xml"):
        _check_gml(layer, source, path)
    if source.suffix == ".mif" and source.with_suffix(".mid").exists():
        _check_mid(layer, source.with_suffix(".mid"), path)
    if source.suffix == ".gdb" and not len(layer) and not layer.table.num_columns:
        raise GeomatchError(f"{path.name} is damaged, or its layer {layer.name} has neither rows nor columns.")


def _check_gml(layer: Layer, source: Path, path: Path) -> None:
    """Without a schema, GDAL takes a broken file for an empty one. With one, it reads `NA` among numbers as 0."""
    fields = [field for field in layer.table.schema if is_number(field.type)]
    patterns = {field.name: _WHOLE if pa.types.is_integer(field.type) else _REAL for field in fields}
    parser = expat.ParserCreate()
    inside = [""]
    text: list[str] = []

    def start(tag: str, _attributes: object) -> None:
        inside.append(tag.rpartition(":")[2])
        text.clear()

    def end(_tag: str) -> None:
        name = inside.pop()
        if inside[-1] == layer.name and name in patterns and not patterns[name].fullmatch(cell := "".join(text)):
            raise GeomatchError(
                f"Line {parser.CurrentLineNumber:,} of {path.name} has “{cell:.40}” in {name}, which its schema "
                "declares to be a number. Correct it."
            )

    if patterns and any(source.with_suffix(schema).exists() for schema in (".xsd", ".gfs")):
        parser.StartElementHandler = start
        parser.EndElementHandler = end
        parser.CharacterDataHandler = text.append
    try:
        with source.open("rb") as file:
            parser.ParseFile(file)
    except expat.ExpatError as error:
        raise GeomatchError(f"{path.name} is damaged or cut short, and cannot be read whole: {error}.") from error


def _check_mid(layer: Layer, mid: Path, path: Path) -> None:
    """GDAL stops where the shapes end, however many rows of attributes are left."""
    rows = len(re.sub(rb'"[^"]*"', b"text", mid.read_bytes()).rstrip(b"\x1a\r\n ").splitlines())
    if rows > len(layer):
        raise GeomatchError(f"{path.name} is cut short: it has {len(layer):,} shapes for {rows:,} rows of attributes.")
