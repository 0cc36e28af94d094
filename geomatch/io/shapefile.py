"""Shapefiles: finding their parts, and refusing damaged ones."""

import struct
from dataclasses import replace
from pathlib import Path

import numpy as np

from geomatch.core.errors import GeomatchError
from geomatch.geometry.crs import check_no_file
from geomatch.io import dbf_text, odd_cells
from geomatch.io.layer import Layer, check_size
from geomatch.io.reading import Request
from geomatch.io.sidecars import link, sidecars

PARTS = (".shp", ".dbf", ".shx", ".prj", ".cpg")
_HEADER_BYTES = 100
_SAMPLE_ROWS = 50


def read(path: Path, request: Request) -> Layer:
    """Read the shapefile that `path` is a part of, or a lone DBF table."""
    from geomatch.io import gdal

    parts = sidecars(path, PARTS)
    if ".shp" not in parts and ".dbf" not in parts:
        raise GeomatchError(f"{path.name} is only part of a shapefile: {path.stem}.shp is missing.")
    if ".prj" in parts:
        check_no_file(parts[".prj"].read_text("latin-1"))  # GDAL would open a grid that it names
    # GDAL sees links in a scratch folder, so odd names do not matter and the user's folder is never written.
    staged = request.scratch / ("layer.shp" if ".shp" in parts else "layer.dbf")
    for suffix in parts.keys() & {".shp", ".dbf", ".prj"}:
        link(parts[suffix], staged.with_suffix(suffix))
    rows, language = _check_dbf(parts[".dbf"]) if ".dbf" in parts else (None, 0)
    if ".shp" in parts:
        index = _index(parts, rows)
        length = struct.pack(">I", _HEADER_BYTES // 2 + 4 * len(index))
        header = _header(parts[".shp"], _HEADER_BYTES)
        staged.with_suffix(".shx").write_bytes(header[:24] + length + header[28:] + index.tobytes())
        rows = len(index)
    layer = gdal.read(staged, path, None, request, {"ADJUST_TYPE": "YES", "ENCODING": "ISO-8859-1"}, rows or 0)
    if ".dbf" not in parts:
        return layer.noting(f"{path.stem}.dbf is missing, so the layer has no attributes.")
    notes = tuple(note for note in layer.notes if gdal.CHANGED_NUMBER not in note)
    warned = notes != layer.notes
    layer = dbf_text.recoded(
        replace(layer, notes=notes), path.name, request.reading.encoding, parts.get(".cpg"), language
    )
    return odd_cells.in_dbf(layer, parts[".dbf"], warned, request.reading.decimal)


def _header(path: Path, size: int) -> bytes:
    _check_length(path, size)
    with path.open("rb") as file:
        return file.read(size)


def _check_length(path: Path, promised: int) -> None:
    if path.stat().st_size < promised:
        raise GeomatchError(
            f"{path.name} is cut short: it has {path.stat().st_size:,} bytes and needs {promised:,}. "
            "Copy or download it again."
        )


def _check_dbf(path: Path) -> tuple[int, int]:
    """The number of rows, and the language byte."""
    header = _header(path, 32)
    if 0 not in header:  # text, which another of GDAL's drivers might claim
        raise GeomatchError(f"{path.name} is damaged, or is not a DBF table.")
    rows, start, width = struct.unpack_from("<IHH", header, 4)
    check_size(path.name, rows)
    whole = max(path.stat().st_size - start, 0) // max(width, 1)
    if whole < rows:
        raise GeomatchError(f"{path.name} is cut short: it holds {whole:,} of its {rows:,} rows. Copy it again.")
    with path.open("rb") as file:
        dbf_text.refuse_utf16(path.name, file.read(start), file.read(width * min(rows, _SAMPLE_ROWS)), width)
    return rows, header[29]


def _promised_bytes(part: Path) -> int:
    code, words = struct.unpack_from(">i20xI", _header(part, _HEADER_BYTES))
    if code != 9994:
        raise GeomatchError(f"{part.name} is damaged, or is not part of a shapefile.")
    return int(2 * words)


def _index(parts: dict[str, Path], rows: int | None) -> np.ndarray:
    """Each record's offset and length, in words. Some programs overstate a file's length, so the records decide."""
    shp = parts[".shp"]
    shx = parts.get(".shx")
    _promised_bytes(shp)
    check_size(shp.name, 0, shp.stat().st_size)
    promised = _promised_bytes(shx or shp)
    if shx:
        count = max(min(promised, shx.stat().st_size) - _HEADER_BYTES, 0) // 8
        check_size(shp.name, count)
        index = np.fromfile(shx, ">u4", 2 * count, offset=_HEADER_BYTES).reshape(-1, 2)
    else:
        index = _records(shp, min(promised, shp.stat().st_size))
    if len(index):
        _check_length(shp, 2 * int(index.sum(axis=1, dtype=np.int64).max()) + 8)
    if len(index) != rows:
        _check_length(shx or shp, promised)
    if rows not in (None, len(index)):
        raise GeomatchError(
            f"{parts['.dbf'].name} has {rows:,} rows but {shp.name} has {len(index):,} shapes: "
            "they do not belong together, or one is damaged."
        )
    return index


def _records(shp: Path, end: int) -> np.ndarray:
    """The index that a missing .shx would hold."""
    records: list[tuple[int, int]] = []
    at = _HEADER_BYTES
    with shp.open("rb") as file:
        while at + 8 <= end:
            file.seek(at + 4)
            words = int.from_bytes(file.read(4), "big")
            if words < 2:
                raise GeomatchError(f"{shp.name} is damaged at shape {len(records) + 1:,}.")
            records.append((at // 2, words))
            check_size(shp.name, len(records))
            at += 8 + 2 * words
    return np.array(records, ">u4").reshape(-1, 2)
