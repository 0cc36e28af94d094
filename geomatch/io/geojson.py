"""GeoJSON and its relatives, which reach GDAL under their driver's name and without links to follow."""

import json
import re
from dataclasses import replace
from pathlib import Path

from geomatch.errors import GeomatchError
from geomatch.io import gdal
from geomatch.io.layer import Layer
from geomatch.io.reading import Request
from geomatch.io.sidecars import link
from geomatch.io.text import decode

_HEAD_BYTES = 6000
_NAMED_CRS = rb'crs"\s*:\s*(?:null|"[^"\\]*"|\{\s*"type"\s*:\s*"name"\s*,\s*"properties"\s*:\s*\{[^{}\\]*\}\s*\})'
_OTHER_CRS = re.compile(rb"(?!" + _NAMED_CRS + rb""")crs["']\s*[:/]""")
_ESCAPED_CRS = re.compile(rb"\\u00(?:00|[46]3|[57][23])")


def read(path: Path, request: Request) -> Layer:
    """Read GeoJSON, also one feature a line, TopoJSON or Esri's JSON."""
    original = data = path.read_bytes()
    if request.reading.encoding or data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        data = decode(data, request.reading.encoding or "utf-16", path.name).encode(errors="replace")
    driver = _driver(data[:_HEAD_BYTES], path.suffix.lower())
    links: list[str] = []
    if _may_link(data.lower()):
        data = _without_links(decode(data, "utf-8-sig", path.name), path.name, links).encode()
    source = request.scratch / "layer.json"
    if data is original:
        link(path, source)
    else:
        source.write_bytes(data)
    del original, data
    options = {"DATE_AS_STRING": "YES"} if driver == "GeoJSON" else {}
    layer = gdal.read_any(f"{driver}:{source}", path, request, options)
    if not links:
        return layer
    if code := re.search(r"(?i)epsg/(?:0/)?([0-9]{4,5})\b", links[0]):
        return replace(layer, crs=f"EPSG:{code[1]}")
    note = f"{path.name} gives its coordinate system as a link, which is not followed. Name it with `crs=`."
    return replace(layer, crs=None, notes=() if request.reading.crs else (note,))


def _driver(head: bytes, suffix: str) -> str:
    if suffix == ".topojson" or re.search(rb'"type"\s*:\s*"Topology"', head):
        return "TopoJSON"
    if suffix not in (".json", ".geojson") or re.match(rb"\x1e|\{.*\}\s*\n\{", head):
        return "GeoJSONSeq"
    if re.search(rb'"(?:geometryType|fieldAliases|attributes)"\s*:', head) and b'"Feature' not in head:
        return "ESRIJSON"
    return "GeoJSON"


def _may_link(lowered: bytes) -> bool:
    """Whether any `crs` member is more than a name. Few are, so few files have to be parsed here."""
    mentions = re.finditer(b"crs", lowered)
    return any(_OTHER_CRS.match(lowered, at.start()) for at in mentions) or bool(_ESCAPED_CRS.search(lowered))


def _without_links(text: str, name: str, links: list[str]) -> str:
    """The same JSON without each `crs` that is a link. Those are added to `links`."""

    def is_link(key: str, value: object) -> bool:
        if not key.lower().startswith("crs") or not isinstance(value, dict):
            return False
        return any(str(kind).lower().startswith(("link", "url")) for kind in value.values())

    def kept(members: dict[str, object]) -> dict[str, object]:
        for key in [key for key, value in members.items() if is_link(key, value)]:
            links.append(str(members.pop(key)))
        return members

    decoder, space = json.JSONDecoder(object_hook=kept, strict=False), re.compile(r"[\s\x1e]*")
    values, at = [], 0
    try:
        while (gap := space.match(text, at)) and gap.end() < len(text):
            value, at = decoder.raw_decode(text, gap.end())
            values.append(json.dumps(value))
    except (ValueError, RecursionError) as error:
        raise GeomatchError(f"{name} cannot be read as JSON: {error}.") from error
    return "\n".join(values)
