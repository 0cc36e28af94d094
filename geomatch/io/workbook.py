"""Tables as a workbook that is ready to read: a number shows the digits that it has on screen, and keeps them all."""

import datetime
import io
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from tempfile import TemporaryDirectory
from textwrap import wrap
from typing import Any

from geomatch.core.errors import GeomatchError
from geomatch.core.names import free_name
from geomatch.core.progress import SILENT, Progress, chunks
from geomatch.core.tables import Field, Table
from geomatch.io.sheet_cells import TEXT, Cell, cells_of, is_left

_MOST_ROWS = 1_048_575
_MOST_COLUMNS = 16_384
_LONGEST_TEXT = 32_767
_LONGEST_SHEET_NAME = 27  # of Excel's 31, which leaves room for a number
_CELLS_AT_ONCE = 20_000
_ROWS_MEASURED = 2000
# Widths are in characters, and heights in points.
_NARROWEST = 8
_WIDEST = 60
_WIDEST_FOR_A_HEADING = 26
_LINE_HEIGHT = 15
_TALLEST = 409
_LEFT = {"align": "left", "indent": 1}
_RIGHT = {"align": "right"}
_HEADING = {"bold": True, "bottom": 1, "bg_color": "#eef1f5", "text_wrap": True}


def workbook_bytes(tables: Sequence[Table], progress: Progress = SILENT) -> bytes:
    """A sheet for each table. Text stays text, and is never a formula or a link."""
    from xlsxwriter import Workbook

    for table in tables:
        if len(table) > _MOST_ROWS or len(table.fields) > _MOST_COLUMNS:
            raise _too_large(table)
    buffer = io.BytesIO()
    with TemporaryDirectory() as folder, Workbook(buffer, {"constant_memory": True, "tmpdir": folder}) as workbook:
        for i, table in enumerate(tables):
            _Sheet(workbook, table).write(progress.step(i, len(tables)))
    return buffer.getvalue()


class _Sheet:
    """Its headings are in the first row and nothing lies under its table, so that programs can read it too."""

    def __init__(self, workbook: Any, table: Table) -> None:
        self._table = table
        self._sheet = workbook.add_worksheet(_sheet_name(table.name, list(workbook.sheetnames)))
        self._places = [_LEFT if is_left(field) else _RIGHT for field in table.fields]
        self._widths = list(map(_width, table.fields))
        self._style = cache(lambda **properties: workbook.add_format(properties))

    def write(self, progress: Progress) -> None:
        table = self._table
        self._write_headings()
        for rows in chunks(len(table), max(_CELLS_AT_ONCE // (len(table.fields) or 1), 1)):
            progress.check()
            progress.update(rows.start / len(table), "Writing the workbook")
            columns = [cells_of(field, rows) for field in table.fields]
            for row, cells in enumerate(zip(*columns, strict=True), rows.start + 1):
                self._fit_row(row, cells)
                for column, cell in enumerate(cells):
                    self._write_cell(row, column, cell)
        self._write_caption()
        self._sheet.freeze_panes(1, 1)
        self._sheet.repeat_rows(0)
        self._sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        if table.filtered and table.fields:
            self._sheet.autofilter(0, 0, len(table), len(table.fields) - 1)

    def _write_headings(self) -> None:
        fields = self._table.fields
        widths = self._widths
        lines = max((_lines(field.heading, width) for field, width in zip(fields, widths, strict=True)), default=1)
        self._sheet.set_row(0, _LINE_HEIGHT * (min(lines, 8) + self._table.filtered) + 3)
        for column, (field, width) in enumerate(zip(fields, widths, strict=True)):
            self._sheet.set_column(column, column, width + 3)
            # A filter's button lies in the bottom corner.
            place = self._places[column] | {"valign": "top" if self._table.filtered else "bottom"}
            self._write_text(0, column, field.heading, self._style(**_HEADING | place))
        if sum(widths) > 80:
            self._sheet.set_landscape()
        if sum(widths) < 200:
            self._sheet.fit_to_pages(1, 0)

    def _fit_row(self, row: int, cells: Sequence[Cell]) -> None:
        """LibreOffice does not always make room for wrapped text by itself, and then prints it over the next row."""
        lines = [_lines(cell.value, _WIDEST) for cell in cells if isinstance(cell.value, str) and _wraps(cell.value)]
        if lines:
            self._sheet.set_row(row, min(_LINE_HEIGHT * max(lines), _TALLEST))

    def _write_cell(self, row: int, column: int, cell: Cell) -> None:
        value = cell.value
        if value is None:
            return
        place = self._places[column]
        if isinstance(value, str):
            style = self._style(num_format=TEXT, valign="top", text_wrap=_wraps(value), **place)
            self._write_text(row, column, value, style)
            return
        style = self._style(num_format=cell.pattern, valign="top", **place)
        if isinstance(value, bool):
            self._sheet.write_boolean(row, column, value, style)
        elif isinstance(value, datetime.date):
            self._sheet.write_datetime(row, column, value, style)
        else:
            self._sheet.write_number(row, column, value, style)

    def _write_text(self, row: int, column: int, text: str, style: object) -> None:
        if len(text) > _LONGEST_TEXT:
            raise _too_large(self._table)
        if text.startswith("<r>") and text.endswith("</r>"):  # which XlsxWriter would take for its own markup
            self._sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
        else:
            self._sheet.write_string(row, column, text, style)

    def _write_caption(self) -> None:
        """The title and the note float under the table, where they are in no cell."""
        if caption := "\n".join(filter(None, [self._table.title, self._table.note])):
            box = {"width": 520, "height": 18 * _lines(caption, 75) + 16, "line": {"none": True}}
            self._sheet.insert_textbox(len(self._table) + 2, 0, caption, box | {"font": {"size": 10}})


def _width(field: Field) -> int:
    """Enough for its values, and for its heading on about three lines."""
    texts = [cell.text for cell in cells_of(field, slice(_ROWS_MEASURED))]
    longest_word = max(map(len, field.heading.split()), default=0)
    heading = min(max(longest_word + 1, len(field.heading) // 3 + 4), _WIDEST_FOR_A_HEADING)
    return min(max(_NARROWEST, heading, *map(len, texts)), _WIDEST)


def _wraps(text: str) -> bool:
    return len(text) > _WIDEST


@lru_cache(maxsize=256)
def _lines(text: str, width: int) -> int:
    return sum(len(wrap(line, width)) or 1 for line in text[:2000].splitlines())


def _too_large(table: Table) -> GeomatchError:
    return GeomatchError(
        f"The table of {table.name} does not fit a worksheet, which holds {_MOST_ROWS:,} rows, "
        f"{_MOST_COLUMNS:,} columns and {_LONGEST_TEXT:,} characters in a cell. Save it as CSV."
    )


def _sheet_name(name: str, taken: Sequence[str]) -> str:
    allowed = " ".join(re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", name)[:_LONGEST_SHEET_NAME].split())
    return free_name(allowed or "table", [*taken, "History"])  # Excel keeps that name for itself
