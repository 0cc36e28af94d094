"""A document's rows as people read them: under labels, with their clusters' names and few decimals."""

import math
from collections.abc import Callable, Sequence
from typing import Any, overload

import numpy as np
import pyarrow as pa

from geomatch.core.records import ColumnId
from geomatch.core.tables import Field, Table, cell_text, label_field
from geomatch.document.document import Document
from geomatch.document.legends import spot_key
from geomatch.io.storable import is_bytes, storable
from geomatch.stats import detect
from geomatch.stats.labels import is_number
from geomatch.stats.missing import holds

_FEW_COLUMNS = 12
_MOST_DECIMALS = 8


def suggested_columns(document: Document) -> list[ColumnId]:
    """What says where a row is, and its clusters. All the columns where they are few, or where none is a clustering."""
    state = document.state
    if len(document.columns) <= _FEW_COLUMNS or not state.indicators:
        return list(document.columns)
    names = [detect.key_column(document.layer.table), document.naming]
    naming = [document.by_name[name] for name in names if name in document.by_name]
    return list(dict.fromkeys([*naming, *state.geographies, *state.indicators]))


def row_table(document: Document, columns: Sequence[ColumnId], rows: np.ndarray | None = None) -> Table:
    """These columns, on all rows or those under a mask."""
    fields = [_field(document.whole, column, rows) for column in columns]
    return Table(document.layer.name, fields, filtered=True)


def column_table(document: Document, columns: Sequence[ColumnId]) -> Table:
    """The name behind each heading, and what the labels of any hot spots mean."""
    names = label_field("Name", map(document.name, columns))
    keys = dict.fromkeys(spot_key(document.column(column)) for column in columns)
    return Table("columns", [names, label_field("Label", map(document.label, columns))], note=" ".join(keys).strip())


class _Values(Sequence[Any]):
    """A column whose values become Python's only as they are asked for, since a layer has millions."""

    def __init__(self, array: pa.ChunkedArray, convert: Callable[[Any], object] | None = None) -> None:
        self._array = array
        self._convert = convert

    def __len__(self) -> int:
        return len(self._array)

    @overload
    def __getitem__(self, rows: int) -> Any: ...
    @overload
    def __getitem__(self, rows: slice) -> list[Any]: ...
    def __getitem__(self, rows: int | slice) -> Any:
        if not isinstance(rows, slice):
            return self[rows : rows + 1 or None][0]
        values = self._array[rows].to_pylist()
        return values if self._convert is None else [None if v is None else self._convert(v) for v in values]


def _field(document: Document, column: ColumnId, rows: np.ndarray | None) -> Field:
    array = _without_codes(document, column)
    is_indicator = column in (*document.state.indicators, *document.state.geographies)
    if document.style(column).names:
        labels = document.all_labels(column)
        names = pa.array([*document.cluster_names(column, labels), None], pa.string())
        array = pa.chunked_array([names.take(labels.codes)])
    if rows is not None:
        array = array.filter(rows)
    heading = document.label(column)
    if is_number(array.type):
        return Field(heading, _Values(array), _with_decimals(array), words=is_indicator)
    return Field(heading, _Values(array, bytes.hex if is_bytes(array.type) else None), words=True)


def _without_codes(document: Document, column: ColumnId) -> pa.ChunkedArray:
    """A code such as -999 would pass for a value, and go into a reader's sums."""
    array = storable(document.column(column).values.array)
    codes = document.column(column).missing
    if not codes:
        return array
    numbers = document.stored_numbers(column)
    is_code = np.any([holds(numbers, code) for code in codes], axis=0)
    return array.take(pa.array(np.arange(len(array)), mask=is_code))


def _with_decimals(array: pa.ChunkedArray) -> Callable[[Any], str]:
    """Whole numbers may be codes or years, so they get no commas. Others show three digits of a typical value."""
    numbers = array.cast(pa.float64(), safe=False).to_numpy()
    sizes = np.abs(numbers[np.isfinite(numbers) & (numbers != 0)])
    pattern = "d" if pa.types.is_integer(array.type) else "z.0f"
    if (sizes % 1).any():
        places = max(2 - math.floor(math.log10(np.median(sizes))), 0)
        # Where a few more digits show every value in full, as in a price, none is cut off.
        exact = (more for more in range(max(places, 2) + 1) if np.allclose(sizes, sizes.round(more), 1e-7, 0))
        places = next(exact, places)
        pattern = f"z,.{places}f" if places <= _MOST_DECIMALS else ".2e"
    return lambda value: format(value, pattern) if value is not None and math.isfinite(value) else cell_text(None)
