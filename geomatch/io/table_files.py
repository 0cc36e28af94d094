"""Tables of results as CSV, as a workbook, or for the clipboard."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from geomatch.core.errors import GeomatchError
from geomatch.core.tables import Field, Table
from geomatch.io import delimited
from geomatch.io.workbook import workbook_bytes

SUFFIXES = {"csv": "CSV table", "xlsx": "Excel workbook"}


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
