"""Excel and OpenDocument sheets."""

import re
import zipfile
from pathlib import Path

import pyarrow as pa

from geomatch.errors import GeomatchError
from geomatch.io import cells, layout
from geomatch.io.archives import unzipping
from geomatch.io.layer import Layer, check_size, several_layers
from geomatch.io.reading import Reading
from geomatch.names import find_name
from geomatch.progress import Progress
from geomatch.worker import in_process

_SMALL_BYTES = 4_000_000
_FAR = re.compile(rb'<c r="[A-Z]{3}[0-9]{6,}"[^>]*[^/]>')


def read(path: Path, reading: Reading, progress: Progress) -> Layer:
    """calamine holds the GIL, and aborts when a stray cell far away makes it allocate too much."""
    size, far = path.stat().st_size, False
    if zipfile.is_zipfile(path):
        with unzipping(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            far = size <= _SMALL_BYTES and any(_FAR.search(archive.read(member)) for member in archive.infolist())
    if far:
        raise GeomatchError(f"{path.name} has a stray cell far below and to the right of its table. Delete it.")
    return _read(path, reading) if size <= _SMALL_BYTES else in_process(_read, (path, reading), progress)


def _read(path: Path, reading: Reading) -> Layer:
    from python_calamine import CalamineError, CalamineWorkbook

    sheet = reading.layer
    try:
        with CalamineWorkbook.from_path(path) as book:
            names = [find_name(sheet, book.sheet_names, path.name, "sheet")] if sheet else book.sheet_names
            filled = {
                name: found for name in names if (found := book.get_sheet_by_name(name, load_merged_cells=False)).height
            }
            longest = max((found.height for found in filled.values()), default=0)
            # A short sheet of one column beside a table is a note on it.
            filled = {name: found for name, found in filled.items() if found.width > 1 or 4 * found.height > longest}
            if len(filled) > 1:
                raise several_layers(path, list(filled))
            rows = [row for found in filled.values() for row in found.to_python(skip_empty_area=not reading.header)]
    except CalamineError as error:
        raise GeomatchError(f"{path.name} cannot be read as a spreadsheet: {error}") from error
    check_size(path.name, len(rows))
    rows = rows[max((reading.header or 0) - 1, 0) :]
    head = [[_text(cell) for cell in row] for row in rows[:100]]
    if not head:
        raise GeomatchError(f"{path.name} holds no table.")
    first = layout.find_header(head, path.name) if reading.header is None else 0
    if reading.header == 0:
        header, body = layout.numbered_header(len(head[0])), rows
    else:
        header, body = layout.uncommented(head[first]), rows[first + 1 :]
    columns = [[row[i] for row in body] for i in range(len(header))]
    stored = {i for i, column in enumerate(columns) if any(isinstance(c, float) and c % 1 for c in column)}
    texts = [pa.array(map(_text, column), pa.string()) for column in columns]
    above = [" ".join(filter(None, row)) for row in head[:first]]
    texts, passed_over = layout.data_rows(header, texts, above, path.name)
    if reading.header is None:
        passed_over += layout.doubts(header, texts, path.name)
    table, notes = cells.typed_table(header, texts, path.name, reading.decimal, stored=stored)
    return Layer(sheet or path.stem, table, notes=(*passed_over, *notes))


def _text(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
