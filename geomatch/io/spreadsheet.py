"""Excel and OpenDocument sheets."""

import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from geomatch.core.errors import GeomatchError, listed
from geomatch.core.names import find_name
from geomatch.core.progress import Progress
from geomatch.core.worker import in_process
from geomatch.io import cells, first_line, layout
from geomatch.io.archives import unzipping
from geomatch.io.layer import Layer, check_size, several_layers
from geomatch.io.reading import Reading

_SMALL_BYTES = 4_000_000
_HEAD_ROWS = 100
_FAR = re.compile(rb'<c r="[A-Z]{3}[0-9]{6,}"[^>]*[^/]>')


def read(path: Path, reading: Reading, progress: Progress) -> Layer:
    """calamine holds the GIL, and aborts when a stray cell far away makes it allocate too much."""
    size = path.stat().st_size
    far = False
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
    is_open_document = path.suffix.lower() == ".ods"  # of which calamine gives no merged cells
    try:
        with CalamineWorkbook.from_path(path) as book:
            names = [find_name(sheet, book.sheet_names, path.name, "sheet")] if sheet else book.sheet_names
            filled = {
                name: worksheet
                for name in names
                if (worksheet := book.get_sheet_by_name(name, load_merged_cells=not is_open_document)).height
            }
            longest = max((worksheet.height for worksheet in filled.values()), default=0)
            # A short sheet of one column beside a table is a note on it.
            filled = {
                name: worksheet
                for name, worksheet in filled.items()
                if worksheet.width > 1 or 4 * worksheet.height > longest
            }
            if len(filled) > 1:
                raise several_layers(path, list(filled))
            rows = [
                row for worksheet in filled.values() for row in worksheet.to_python(skip_empty_area=not reading.header)
            ]
            merged = []
            for worksheet in filled.values():
                corner = (reading.header - 1, 0) if reading.header else worksheet.start or (0, 0)
                merged = (
                    [] if is_open_document else [np.subtract(ends, corner) for ends in worksheet.merged_cell_ranges]
                )
    except CalamineError as error:
        raise GeomatchError(f"{path.name} cannot be read as a spreadsheet: {error}") from error
    check_size(path.name, len(rows) - _HEAD_ROWS)
    rows = rows[max((reading.header or 0) - 1, 0) :]
    head = [[_text(cell) for cell in row] for row in rows[:_HEAD_ROWS]]
    if not head:
        raise GeomatchError(f"{path.name} holds no table.")
    first = layout.find_header(head, path.name) if reading.header is None else 0
    has_header, doubts = (
        first_line.is_header(head[first:], path.name) if reading.header is None else (reading.header > 0, [])
    )
    header = layout.uncommented(head[first]) if has_header else layout.numbered_header(len(head[0]))
    repeated = _fill_merged(rows, merged, first + has_header)
    body = rows[first + has_header :]
    columns = [[row[i] for row in body] for i in range(len(header))]
    stored = {i for i, column in enumerate(columns) if any(isinstance(c, float) and c % 1 for c in column)}
    texts = [pa.array(map(_text, column), pa.string()) for column in columns]
    above = [" ".join(filter(None, row)) for row in head[:first]]
    texts, labels, passed_over = layout.data_rows(header, texts, above, path.name)
    if reading.header is None:
        passed_over += doubts or layout.doubts(header, texts, path.name)
    if repeated:
        passed_over.append(
            f"A merged cell's value was given to each of its rows in {listed(header[i] for i in repeated)}."
        )
    if is_open_document and _has_merged_rows(path):
        passed_over.append(
            f"{path.name} has merged cells, whose value only their first row gets. Save it as XLSX to fill them."
        )
    table, notes = cells.typed_table(header, texts, path.name, reading.decimal, stored=stored, labels=labels)
    return Layer(sheet or path.stem, table, notes=(*passed_over, *notes))


def _fill_merged(rows: list[list[Any]], merged: list[np.ndarray], start: int) -> list[int]:
    """Repeat each merged cell of the data, which begins at row `start`, and return the columns that this changed.

    One that runs along a row from its key is a heading or a note, and stays one cell.
    """
    changed = set()
    for (top, left), (bottom, right) in merged:
        if not (start <= top < len(rows) and 0 <= left < len(rows[top])) or rows[top][left] == "":
            continue
        if right > left and all(cell == "" for cell in rows[top][:left]):
            continue
        for row in rows[top : bottom + 1]:
            for column in range(left, min(right + 1, len(row))):
                row[column] = rows[top][left]
                changed.add(column)
    return sorted(changed)


def _has_merged_rows(path: Path) -> bool:
    with unzipping(path) as archive:
        return bool(re.search(rb'number-rows-spanned="(?!1")', archive.read("content.xml")))


def _text(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
