"""The values in a file of JSON, parsed no deeper than is asked for, and tables that are written in it."""

import codecs
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
from msgspec import Raw

from geomatch.core.errors import GeomatchError
from geomatch.io import cells, layout
from geomatch.io.layer import Layer
from geomatch.io.reading import Reading
from geomatch.io.text import decode

Members = dict[str, Raw]
members = msgspec.json.Decoder(Members).decode
elements = msgspec.json.Decoder(list[Raw]).decode
_values = msgspec.json.Decoder(Raw).decode_lines
_NAMED_CRS = rb'crs"\s*:\s*(?:null|"[^"\\]*"|\{\s*"type"\s*:\s*"name"\s*,\s*"properties"\s*:\s*\{[^{}\\]*\}\s*\})'
_OTHER_CRS = re.compile(rb"(?!" + _NAMED_CRS + rb""")crs["']\s*[:/]""")
_ESCAPED_CRS = re.compile(rb"\\u00(?:00|[46]3|[57][23])")
_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+")|,(?=\s*[\]}])')
INFINITY = b"9.99999e99999"  # strict JSON has no word for it
_INFINITY = re.compile(r'("(?:[^"\\]|\\.)*+")|Infinity')


def values_in(path: Path, encoding: str | None, links: list[str]) -> list[Raw]:
    """All the values that follow each other in the file, without each `crs` that is a link. Those go to `links`."""
    data = path.read_bytes()
    if encoding or data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        data = decode(data, encoding or "utf-16", path.name).encode(errors="replace")
    data = data.removeprefix(codecs.BOM_UTF8).replace(b"\x1e", b" ").rstrip(b"\x1a")
    if not _may_link(data.lower()):
        with suppress(msgspec.DecodeError):  # such as for the NaN that Python writes
            return _values(data)
    return _values(_cleaned(data.decode(), path.name, links).encode())


def is_array(value: Raw) -> bool:
    """Whether the value is a list."""
    return memoryview(value)[0] == ord("[")


def value_of(item: Members, key: str) -> Any:
    """One member of an object, or None."""
    return msgspec.json.decode(item[key]) if key in item else None


def _may_link(lowered: bytes) -> bool:
    """Whether any `crs` member is more than a name. Few are, so few files have to be parsed here."""
    mentions = re.finditer(b"crs", lowered)
    return any(_OTHER_CRS.match(lowered, at.start()) for at in mentions) or bool(_ESCAPED_CRS.search(lowered))


def _cleaned(text: str, name: str, links: list[str]) -> str:
    """The same values in strict JSON, with null for NaN, and without each `crs` that is a link."""

    def is_link(key: str, value: object) -> bool:
        if not key.lower().startswith("crs") or not isinstance(value, dict):
            return False
        return any(str(kind).lower().startswith(("link", "url")) for kind in value.values())

    def kept(item: dict[str, object]) -> dict[str, object]:
        for key in [key for key, value in item.items() if is_link(key, value)]:
            links.append(str(item.pop(key)))
        return item

    def constant(word: str) -> float | None:
        return None if word == "NaN" else float(word)

    if re.search(r",\s*[\]}]", text):  # as editing by hand leaves, and GDAL allows
        text = _LAST_COMMA.sub(r"\1", text)
    decoder = json.JSONDecoder(object_hook=kept, parse_constant=constant, strict=False)
    space = re.compile(r"\s*")
    values = []
    at = 0
    try:
        while (gap := space.match(text, at)) and gap.end() < len(text):
            value, at = decoder.raw_decode(text, gap.end())
            written = json.dumps(value)
            values.append(
                _INFINITY.sub(lambda word: word[1] or INFINITY.decode(), written) if "Infinity" in written else written
            )
    except (ValueError, RecursionError) as error:
        raise GeomatchError(f"{name} cannot be read as JSON, and may be cut short: {error}.") from error
    return "\n".join(values)


def table_of(values: list[Raw], path: Path, reading: Reading) -> Layer:
    """Records with names, or rows under a header as the US census's API gives them."""
    if is_array(values[0]):
        rows = list(map(msgspec.json.Decoder(list[Any]).decode, values))
        has_header = all(isinstance(cell, str) for cell in rows[0]) if reading.header is None else reading.header > 0
        rows = rows[max((reading.header or 0) - 1, 0) :] or [[]]
        header = list(map(str, rows[0])) if has_header else layout.numbered_header(len(rows[0]))
        for number, row in enumerate(rows, 1):
            if len(row) != len(header):
                raise GeomatchError(
                    f"Row {number:,} of {path.name} has {len(row)} cells, and the first has {len(header)}."
                )
        columns = [[row[i] for row in rows[has_header:]] for i in range(len(header))]
    else:
        records = list(map(msgspec.json.Decoder(dict[str, Any]).decode, values))
        header = list(dict.fromkeys(name for record in records for name in record))
        if len(header) > cells.MAX_COLUMNS:
            raise GeomatchError(f"{path.name} has {len(header):,} columns; the limit is {cells.MAX_COLUMNS:,}.")
        columns = [[record.get(name) for record in records] for name in header]
    stored = {i for i, column in enumerate(columns) if any(isinstance(cell, float) for cell in column)}
    texts = [cells.trimmed(pa.array(map(_text, column), pa.string())) for column in columns]
    table, notes = cells.typed_table(header, texts, path.name, reading.decimal, points=True, stored=stored)
    return Layer(path.stem, table, notes=tuple(notes))


def _text(cell: object) -> str | None:
    return cell if cell is None or isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)
