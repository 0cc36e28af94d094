"""Tables of results as CSV, as a workbook, or for the clipboard."""

import io
import re
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from geomatch.core.errors import GeomatchError
from geomatch.core.names import free_name
from geomatch.core.tables import Field, Table
from geomatch.io import delimited

SUFFIXES = {"csv": "CSV table", "xlsx": "Excel workbook"}
_MOST_ROWS = 1_048_575
_MOST_COLUMNS = 16_384
_LONGEST_TEXT = 32_767
_LONGEST_SHEET_NAME = 27  # of Excel's 31, which leaves room for a number


def check_suffix(path: Path) -> None:
    """Refuse a name that no table can be saved under."""
    if path.suffix.lower()[1:] not in SUFFIXES:
        raise GeomatchError(f"A table is saved as CSV or as a workbook, so {path.name} must end in .csv or .xlsx.")


def file_bytes(tables: Sequence[Table], suffix: str) -> bytes:
    """A workbook holds all the tables, and a CSV file the first."""
    return workbook_bytes(tables) if suffix.lower() == ".xlsx" else delimited.to_file_bytes(as_arrow(tables[0]))


def as_text(table: Table, delimiter: str = ",") -> str:
    """As CSV, or with tabs for a spreadsheet."""
    return delimited.to_bytes(as_arrow(table), delimiter).decode()


def as_arrow(table: Table) -> pa.Table:
    """A field that mixes numbers and text, such as labels with `All`, becomes text."""
    return pa.table([_array(field) for field in table.fields], [field.heading for field in table.fields])


def _array(field: Field) -> pa.Array:
    values = field.plain_values
    if any(isinstance(value, str) for value in values):
        values = [None if value is None else str(value) for value in values]
    return pa.array(values)


def workbook_bytes(tables: Sequence[Table]) -> bytes:
    """A sheet for each table. Text stays text, and is never a formula or a link."""
    from xlsxwriter import Workbook

    buffer = io.BytesIO()
    with Workbook(buffer, {"in_memory": True}) as workbook:
        bold = workbook.add_format({"bold": True, "bottom": 1})
        for table in tables:
            _check_size(table)
            sheet = workbook.add_worksheet(_sheet_name(table.name, list(workbook.sheetnames)))
            for column, field in enumerate(table.fields):
                sheet.write_string(0, column, field.heading, bold)
                for row, value in enumerate(field.plain_values, 1):
                    if isinstance(value, bool):
                        sheet.write_boolean(row, column, value)
                    elif isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**15):
                        sheet.write_number(row, column, value)
                    elif value is not None:
                        sheet.write_string(row, column, str(value))
            sheet.freeze_panes(1, 1)
            sheet.autofit()
    return buffer.getvalue()


def _check_size(table: Table) -> None:
    is_long = any(isinstance(v, str) and len(v) > _LONGEST_TEXT for field in table.fields for v in field.values)
    if len(table) > _MOST_ROWS or len(table.fields) > _MOST_COLUMNS or is_long:
        raise GeomatchError(
            f"The table of {table.name} does not fit a worksheet, which holds {_MOST_ROWS:,} rows, "
            f"{_MOST_COLUMNS:,} columns and {_LONGEST_TEXT:,} characters in a cell. Save it as CSV."
        )


def _sheet_name(name: str, taken: Sequence[str]) -> str:
    allowed = " ".join(re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", name)[:_LONGEST_SHEET_NAME].split())
    return free_name(allowed or "table", [*taken, "History"])  # Excel keeps that name for itself
