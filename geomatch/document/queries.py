"""Finding, ordering and selecting rows by their values."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.io.storable import is_bytes, storable
from geomatch.stats.labels import is_number, is_text

COMPARISONS: dict[str, Callable[..., Any]] = {
    "=": pc.equal,
    "≠": pc.not_equal,
    "<": pc.less,
    "≤": pc.less_equal,
    ">": pc.greater,
    "≥": pc.greater_equal,
}
TESTS = (*COMPARISONS, "contains", "is null", "is not null")


def cell_text(value: object) -> str:
    """A value as the table shows it."""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e16 else f"{value:.10g}"
    if isinstance(value, bytes):
        return f"({len(value):,} bytes)"
    return "" if value is None else str(value)


def rows_where(document: Document, column: ColumnId, test: str, text: str) -> np.ndarray:
    """The mask of rows whose value passes one of `TESTS` against `text`."""
    name = document.name(column)
    values = storable(document.column(column).values.array)
    if test.endswith("null"):
        return np.asarray(pc.is_null(values, nan_is_null=True).to_numpy() == (test == "is null"))
    if is_bytes(values.type):
        raise GeomatchError(f"{name} holds bytes, which cannot be compared.")
    if test == "contains":
        passes = pc.match_substring(values.cast(pa.large_string()), text, ignore_case=True)
    else:
        if is_number(values.type):
            values = values if pa.types.is_floating(values.type) else values.cast(pa.int64())
        try:
            wanted = pa.scalar(text if is_text(values.type) else text.strip()).cast(values.type)
        except pa.ArrowInvalid:
            try:
                wanted = float(text)
                values = document.column(column).values.array.cast(pa.float64(), safe=False)
            except (ValueError, pa.ArrowException):
                kind = "a number, with a decimal point" if is_number(values.type) else f"a {values.type}"
                raise GeomatchError(f"“{text}” cannot be compared with {name}. Give {kind}.") from None
        passes = COMPARISONS[test](values, wanted)
    return np.asarray(passes.fill_null(False).to_numpy())


def rows_with(document: Document, text: str, progress: Progress = SILENT) -> np.ndarray:
    """Where some text holds it, or some number equals it."""
    matches = np.zeros(len(document), bool)
    for i, column in enumerate(document.columns):
        progress.update(i / len(document.columns), "Finding")
        with suppress(GeomatchError):
            matches |= rows_where(
                document, column, "=" if is_number(document.column(column).values.array.type) else "contains", text
            )
    return matches


def row_order(document: Document, column: ColumnId, descending: bool) -> np.ndarray:
    """Nulls come last either way."""
    values = storable(document.column(column).values.array)
    keys = pc.utf8_lower(values) if is_text(values.type) else values
    return np.asarray(
        pc.array_sort_indices(keys, order="descending" if descending else "ascending").to_numpy().astype(np.int64)
    )
