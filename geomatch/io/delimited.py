"""CSV and its relatives."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from geomatch.errors import GeomatchError
from geomatch.io import cells
from geomatch.io.layer import Layer, check_size
from geomatch.io.storable import is_bytes, storable
from geomatch.io.text import decode, detect_encoding
from geomatch.stats.labels import is_text

_HEAD_ROWS, _HEAD_CHARACTERS = 100, 2_000_000
_FORMULA = r"^(\s*[-=+@]|[\t\r])"


def read(path: Path, encoding: str | None) -> Layer:
    data = path.read_bytes()
    check_size(path.name, data.count(b"\n") - _HEAD_ROWS)
    encoding = encoding or detect_encoding(data)
    table, notes = parse(decode(data, encoding, path.name), path.name)
    return Layer(path.stem, table, encoding=encoding, notes=notes)


def parse(text: str, name: str) -> tuple[pa.Table, tuple[str, ...]]:
    from pyarrow import csv as arrow_csv

    text = text.removeprefix("\ufeff").rstrip("\x1a")
    head = io.StringIO(text[:_HEAD_CHARACTERS], newline="").readlines()
    try:
        declared = re.match(r"sep=([,;|\t])[\r\n]", text)
        head = ["\n", *head[1:]] if declared else head
        delimiter = declared[1] if declared else max(",;\t| ", key=lambda d: _fit(head, d))
        rows, ends = zip(*_rows(head, delimiter), strict=True) if head else ((), ())
    except csv.Error as error:
        raise GeomatchError(f"{name} is not a table of text: {error}.") from error
    first = cells.find_header(rows, name)
    header = list(rows[first])
    width = Counter(len(row) for row in rows[first + 1 :] if any(row)).most_common(1) or [(len(header), 0)]
    if width[0][0] == len(header) + 1:
        header.insert(len(header) if all(not row[-1] for row in rows[first + 1 :] if row) else 0, "")
    while len(header) > width[0][0] and not header[-1]:
        header.pop()
    if len(header) > cells.MAX_COLUMNS:
        raise GeomatchError(f"{name} has {len(header):,} columns; the limit is {cells.MAX_COLUMNS:,}.")
    body = text.split("\n" if "\n" in text[:_HEAD_CHARACTERS] else "\r", ends[first])[ends[first] :]
    names = [str(i) for i in range(len(header))]
    # In Arrow's own memory. Its threads let go after the call, and freeing Python's bytes from there can crash.
    copy = pa.BufferOutputStream()
    copy.write("".join(body).encode(errors="replace"))
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(copy.getvalue()),
            arrow_csv.ReadOptions(column_names=names, block_size=1 << 24),
            arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        columns = [column.combine_chunks() for column in table.columns]
        regular = not any(pc.any(pc.match_substring_regex(column, '^ +"|\n')).as_py() for column in columns)
    except pa.ArrowInvalid:
        regular = False
    if not regular:
        columns = _irregular("".join(body), delimiter, len(header), ends[first], name)
    return cells.typed_table(header, columns, name, points=delimiter in ", ")


def _rows(lines: list[str], delimiter: str) -> Iterator[tuple[list[str], int]]:
    """The first rows, each with the number of its last line."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return (([] if row and row[0].startswith("# ") else row, reader.line_num) for row in islice(reader, _HEAD_ROWS))


def _fit(lines: list[str], delimiter: str) -> tuple[float, int]:
    """How many rows this delimiter cuts to one width. The header counts, which tells it from a decimal comma."""
    widths = Counter(len(row) for row, _ in _rows(lines, delimiter) if len(row) > 1)
    if not widths or 2 * widths.total() < sum(bool(line.strip()) for line in lines[:_HEAD_ROWS]) - 4:
        return 0, 0
    width, rows = widths.most_common(1)[0]
    if delimiter == " ":  # only R's write.table, which quotes its header; elsewhere a space is part of a label
        return (rows - 0.5, width) if re.match(r'"[^"]*" "', lines[0]) else (-1, 0)
    return rows + (0.5 if delimiter != "," else 0), width


def _irregular(body: str, delimiter: str, width: int, first_line: int, name: str) -> list[pa.Array]:
    """Rows of uneven length, row by row. Empty last cells may be left out, and lone notes are passed over."""
    reader = csv.reader(io.StringIO(body, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    columns: list[list[str]] = [[] for _ in range(width)]
    try:
        for row in reader:
            if any(cell.strip() for cell in row[width:]):
                raise GeomatchError(
                    f"Line {first_line + reader.line_num:,} of {name} has {len(row)} cells but the header has {width}. "
                    f"Put quotes around text that holds “{delimiter}”."
                )
            if row and not (len(row) == 1 < width and " " in row[0].strip()):
                for column, cell in zip(columns, row + [""] * width, strict=False):
                    column.append(cell)
    except csv.Error as error:
        raise GeomatchError(f"Line {first_line + reader.line_num:,} of {name} has a stray quote: {error}.") from error
    return [pa.array(column, pa.string()) for column in columns]


def as_text(values: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    guarded = pc.replace_substring_regex(values, _FORMULA, r"'\1")
    return pc.if_else(pc.match_substring_regex(values, r"^-?[0-9]+(\.[0-9]+)?$"), values, guarded)


def to_bytes(table: pa.Table, delimiter: str = ",") -> bytes:
    from pyarrow import csv as arrow_csv

    columns = [storable(column) for column in table.columns]
    for i, column in enumerate(columns):
        if is_bytes(column.type):
            columns[i] = pa.array([value and value.hex() for value in column.to_pylist()], pa.string())
        elif is_text(column.type):
            columns[i] = as_text(column)
    names = as_text(pa.array(table.column_names, pa.string())).to_pylist()
    sink = pa.BufferOutputStream()
    arrow_csv.write_csv(pa.table(columns, names), sink, arrow_csv.WriteOptions(delimiter=delimiter))
    return bytes(sink.getvalue().to_pybytes())


def to_file_bytes(table: pa.Table) -> bytes:
    """With the mark that makes Excel read it as UTF-8."""
    return codecs.BOM_UTF8 + to_bytes(table)
