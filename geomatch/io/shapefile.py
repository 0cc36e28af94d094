"""Shapefiles: finding their parts, refusing damaged ones, and getting their text right."""

import codecs
import re
import struct
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyogrio

from geomatch.errors import GeomatchError
from geomatch.io import gdal
from geomatch.io.layer import Layer, check_size
from geomatch.io.text import decode, detect_encoding
from geomatch.stats.labels import is_text

PARTS = (".shp", ".dbf", ".shx", ".prj", ".cpg")
# Language bytes that say nothing: none, and "ANSI", which many programs write whatever the text is.
_UNDECLARED = (0, 87)


def read(path: Path, request: gdal.Request) -> Layer:
    parts = _parts(path)
    if ".shp" not in parts and ".dbf" not in parts:
        raise GeomatchError(f"{path.name} is only part of a shapefile: {path.stem}.shp is missing.")
    # GDAL sees links in a scratch folder, so odd names do not matter and the user's folder is never written.
    staged = request.scratch / ("layer.shp" if ".shp" in parts else "layer.dbf")
    for suffix, part in parts.items():
        gdal.link(part, staged.with_suffix(suffix))
    rows, language = _check_dbf(parts[".dbf"]) if ".dbf" in parts else (None, 0)
    if ".shp" in parts:
        shapes = _count_shapes(parts, staged)
        if rows not in (None, shapes):
            raise GeomatchError(
                f"{parts['.dbf'].name} has {rows:,} rows but {parts['.shp'].name} has {shapes:,} shapes: "
                "they do not belong together, or one is damaged."
            )
        rows = shapes
    encoding = request.encoding or (_declared(parts[".cpg"]) if ".cpg" in parts else None)
    by_gdal = encoding is None and language not in _UNDECLARED
    raw = replace(request, layer=None, encoding=None)
    layer = gdal.read(staged, path, raw, rows or 0, ADJUST_TYPE="YES", ENCODING=None if by_gdal else "ISO-8859-1")
    if by_gdal:
        layer = replace(layer, encoding=pyogrio.read_info(staged)["encoding"])
    else:
        layer = _recode(layer, encoding, path.name)
    if ".dbf" not in parts:
        layer = replace(layer, notes=(f"{path.stem}.dbf is missing, so the layer has no attributes.",))
    return layer


def _parts(path: Path) -> dict[str, Path]:
    """The exact name wins over one in another letter case."""
    siblings = [p for p in path.parent.iterdir() if p.stem.lower() == path.stem.lower() and p.suffix.lower() in PARTS]
    return {p.suffix.lower(): p for p in sorted(siblings, key=lambda p: (p.stem == path.stem, p == path))}


def _header(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        header = file.read(size)
    _check_length(path, size)
    return header


def _check_length(path: Path, promised: int) -> None:
    if path.stat().st_size < promised:
        raise GeomatchError(
            f"{path.name} is cut short: it has {path.stat().st_size:,} bytes and needs {promised:,}. "
            "Copy or download it again."
        )


def _check_dbf(path: Path) -> tuple[int, int]:
    header = _header(path, 32)
    rows, start, width = struct.unpack_from("<IHH", header, 4)
    check_size(path.name, rows)
    whole = max(path.stat().st_size - start, 0) // max(width, 1)
    if whole < rows:
        raise GeomatchError(f"{path.name} is cut short: it holds {whole:,} of its {rows:,} rows. Copy it again.")
    return rows, header[29]


def _count_shapes(parts: dict[str, Path], staged: Path) -> int:
    for part in (parts[suffix] for suffix in (".shp", ".shx") if suffix in parts):
        code, words = struct.unpack(">i20xI", _header(part, 100)[:28])
        if code != 9994:
            raise GeomatchError(f"{part.name} is damaged, or is not part of a shapefile.")
        check_size(part.name, 0, 2 * words)
        _check_length(part, 2 * words)
    index = staged.with_suffix(".shx")
    if ".shx" not in parts:
        pyogrio.set_gdal_config_options({"SHAPE_RESTORE_SHX": True})
        try:
            with gdal.explained(parts[".shp"], staged):
                pyogrio.list_layers(staged)
        finally:
            pyogrio.set_gdal_config_options({"SHAPE_RESTORE_SHX": None})
    shapes = (2 * struct.unpack_from(">I", _header(index, 100), 24)[0] - 100) // 8
    check_size(parts[".shp"].name, shapes)
    if shapes > 0:
        with index.open("rb") as file:
            file.seek(92 + 8 * shapes)
            offset, words = struct.unpack(">II", file.read(8))
        _check_length(parts[".shp"], 2 * (offset + words) + 8)
    return int(shapes)


def _declared(cpg: Path) -> str | None:
    """A .cpg holds a name or a code page, such as `UTF-8`, `ANSI 1250` or `88591`."""
    name = cpg.read_bytes()[:64].decode("ascii", "ignore").strip()
    name = re.sub(r"^(?:ISO ?)?8859-?(\d+)$", r"iso8859-\1", name, flags=re.IGNORECASE)
    name = re.sub(r"^(?:ANSI|OEM)? ?(\d+)$", r"cp\1", name, flags=re.IGNORECASE)
    try:
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        return None


def _recode(layer: Layer, encoding: str | None, name: str) -> Layer:
    """The table was read as Latin-1, which keeps every byte. Decode what is not ASCII."""
    table = layer.table
    texts = [i for i, field in enumerate(table.schema) if is_text(field.type)]
    odd = {i: pc.unique(table[i].filter(pc.invert(pc.string_is_ascii(table[i])))) for i in texts}
    if encoding is None:
        sample = [column for column in table.column_names if not column.isascii()]
        sample += [value for values in odd.values() for value in values[:2000].to_pylist()]
        if not sample:
            return layer
        encoding = detect_encoding("\n".join(sample).encode("latin-1"))
    decode(b"", encoding, name)

    def right(text: str) -> str:
        return decode(text.encode("latin-1"), encoding, name, final=False)

    for i, values in odd.items():
        if len(values):
            fixed = pa.array(map(right, values.to_pylist()), values.type).take(pc.index_in(table[i], values))
            table = table.set_column(i, table.field(i), pc.coalesce(fixed, table[i]))
    if not all(column.isascii() for column in table.column_names):
        table = table.rename_columns([right(column) for column in table.column_names])
    return replace(layer, table=table, encoding=encoding)
