"""CSV and its relatives."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from geomatch.core.errors import GeomatchError
from geomatch.io import cells, first_line, layout
from geomatch.io.layer import Layer, check_size
from geomatch.io.reading import Reading
from geomatch.io.storable import is_bytes, storable
from geomatch.io.text import decode, detect_encoding
from geomatch.stats.labels import is_text

_HEAD_ROWS = 100
_HEAD_CHARACTERS = 2_000_000
_FORMULA = r"^(\s*[-=+@]|[\t\r])"


def read(path: Path, reading: Reading) -> Layer:
    """Read a table of text."""
    data = path.read_bytes()
    check_size(path.name, data.count(b"\n") - _HEAD_ROWS)
    encoding = reading.encoding or detect_encoding(data)
    table, notes = parse(decode(data, encoding, path.name), path.name, reading)
    return Layer(path.stem, table, encoding=encoding, notes=notes)


def parse(text: str, name: str, reading: Reading) -> tuple[pa.Table, tuple[str, ...]]:
    """The table in the text, and notes on what was passed over or left in doubt."""
    text = text.removeprefix("\ufeff").rstrip("\x1a")
    if declared := re.match(r"sep=([,;|\t])[\r\n]", text):
        text = text[declared.end(1) :]
    lines = io.StringIO(text[:_HEAD_CHARACTERS], newline="").readlines()
    skipped = max((reading.header or 0) - 1, 0)
    head = lines[skipped:]
    if not any(line.strip() for line in head):
        raise GeomatchError(f"{name} holds no table{f' from line {reading.header:,} on' if skipped else ''}.")
    try:
        delimiter = reading.delimiter or (declared[1] if declared else max(",;\t| ", key=lambda d: _fit(head, d)))
        rows, ends = zip(*_rows(head, delimiter), strict=True)
    except csv.Error as error:
        raise GeomatchError(f"{name} is not a table of text: {error}.") from error
    first = layout.find_header(rows, name) if reading.header is None else 0
    has_header, doubts = (
        first_line.is_header(rows[first:], name) if reading.header is None else (reading.header > 0, [])
    )
    if not has_header:
        header = layout.numbered_header(max(map(len, rows[first:])))
        start = ends[first - 1] if first else 0
    else:
        header = _fitted(layout.uncommented(rows[first]), rows[first + 1 :])
        start = skipped + ends[first]
    if len(header) > cells.MAX_COLUMNS:
        raise GeomatchError(f"{name} has {len(header):,} columns; the limit is {cells.MAX_COLUMNS:,}.")
    body = text[sum(map(len, lines[:start])) :]
    columns = _regular(body, delimiter, len(header)) or _irregular(body, delimiter, len(header), start, name)
    if _ends_in_a_row(body, delimiter, len(header)):
        doubts.append(
            f"The last line of {name} has fewer cells than the others and no line break. The file may be cut short."
        )
    above = head[: ends[first - 1]] if first else []
    columns, labels, passed_over = layout.data_rows(
        header, columns, [line.strip(delimiter + "\r\n") for line in above], name
    )
    if reading.header is None and not doubts:
        doubts = layout.doubts(header, columns, name)
    table, notes = cells.typed_table(header, columns, name, reading.decimal, points=delimiter in ", ", labels=labels)
    return table, (*passed_over, *doubts, *notes)


def _rows(lines: list[str], delimiter: str) -> Iterator[tuple[list[str], int]]:
    """The first rows, each with the number of its last line."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return ((_whole_comment(row, delimiter), reader.line_num) for row in islice(reader, _HEAD_ROWS))


def _whole_comment(row: list[str], delimiter: str) -> list[str]:
    """Where spaces separate, the `#` of a comment is no cell of its own."""
    return [f"# {row[1]}", *row[2:]] if delimiter == " " and len(row) > 1 and row[0] == "#" else row


def _fit(lines: list[str], delimiter: str) -> tuple[float, int]:
    """How many rows this delimiter cuts to one width. The header counts, which tells it from a decimal comma."""
    rows = [row for row, _ in _rows(lines, delimiter) if row and not layout.is_comment(row)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths or 2 * widths.total() < len(rows) - 4:
        return 0, 0
    width, count = widths.most_common(1)[0]
    if delimiter == " ":  # only R's write.table, which quotes its header, and numpy's savetxt
        by_numpy = lines[0].startswith("# ") and all(cells.is_numeral(cell) for cell in rows[0])
        return (count - 0.5, width) if by_numpy or re.match(r'"[^"]*" "', lines[0]) else (-1, 0)
    return count + (0.5 if delimiter != "," else 0), width


def _fitted(header: list[str], rows: Sequence[list[str]]) -> list[str]:
    """The header at the width of its rows, which may start with R's row names or end with a separator."""
    widths = Counter(len(row) for row in rows if any(row))
    width = widths.most_common(1)[0][0] if widths else len(header)
    if width == len(header) + 1:
        header.insert(len(header) if all(not row[-1] for row in rows if row) else 0, "")
    while len(header) > width and not header[-1]:
        header.pop()
    return header or [""]


def _ends_in_a_row(body: str, delimiter: str, width: int) -> bool:
    """Whether the text stops inside its last row, under one that is complete."""
    lines = body[-_HEAD_CHARACTERS:].rsplit("\n", 2)[-2:]
    return len(lines) == 2 and 0 < lines[1].count(delimiter) < width - 1 <= lines[0].count(delimiter)


def _regular(body: str, delimiter: str, width: int) -> list[pa.Array] | None:
    """The columns, where every row has all its cells and nothing is quoted oddly."""
    from pyarrow import csv as arrow_csv

    names = [str(i) for i in range(width)]
    # In Arrow's own memory. Its threads let go after the call, and freeing Python's bytes from there can crash.
    copy = pa.BufferOutputStream()
    copy.write(body.encode(errors="replace"))
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(copy.getvalue()),
            arrow_csv.ReadOptions(column_names=names, block_size=1 << 24),
            arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    columns = [column.combine_chunks() for column in table.columns]
    return None if any(pc.any(pc.match_substring_regex(column, '^ +"|\n')).as_py() for column in columns) else columns


def _irregular(body: str, delimiter: str, width: int, skipped: int, name: str) -> list[pa.Array]:
    """Rows of uneven length, row by row. Empty last cells may be left out."""
    reader = csv.reader(io.StringIO(body, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    columns: list[list[str]] = [[] for _ in range(width)]
    try:
        for row in reader:
            if layout.is_comment(_whole_comment(row, delimiter)) and len(row) != width:
                row = [delimiter.join(row)]
            if any(cell.strip() for cell in row[width:]):
                raise GeomatchError(
                    f"Line {skipped + reader.line_num:,} of {name} has {len(row)} cells but the header has {width}. "
                    f"Put quotes around text that holds “{delimiter}”. "
                    "If the table was misread, name its `header=` line or its `separator=`."
                )
            if row or width > 1:
                for column, cell in zip(columns, row + [""] * width, strict=False):
                    column.append(cell)
    except csv.Error as error:
        raise GeomatchError(f"Line {skipped + reader.line_num:,} of {name} has a stray quote: {error}.") from error
    return [pa.array(column, pa.string()) for column in columns]


def as_text(values: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    guarded = pc.replace_substring_regex(values, _FORMULA, r"'\1")
    return pc.if_else(pc.match_substring_regex(values, r"^-?[0-9]+(\.[0-9]+)?$"), values, guarded)


def to_bytes(table: pa.Table, delimiter: str = ",") -> bytes:
    """The table as UTF-8 text, in which no cell is a formula."""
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
