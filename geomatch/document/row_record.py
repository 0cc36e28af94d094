"""What a saved document notes of its rows and values, so that it can tell what another program has done to them."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geomatch.core.records import ColumnId, columns_in, parts_of
from geomatch.document import fingerprints
from geomatch.document.document import Document
from geomatch.document.packed import ByPosition, Fingerprints, RowOrder
from geomatch.stats.labels import is_text

Key = tuple[ColumnId, ...]
SHAPE: Key = ()
_MOST_CELLS = 32


class Changes(NamedTuple):
    """What has happened to a layer since it was saved.

    `positions` says where each of its rows now is, or -1. It is None where all are in place, or nothing needs it.
    `edited` are the columns whose values differ, and `other_rows` says that they may do so because rows came or went.
    """

    positions: np.ndarray | None = None
    edited: tuple[ColumnId, ...] = ()
    other_rows: bool = False


@dataclass(frozen=True)
class RowRecord:
    """Rows are known by one or two `keys`, the more trusted first: the shape, or some of the layer's own columns.
    The last is `counted` if it only counts the rows.

    `orders` has a checksum of the rows as they stood, by each key. Each column that a step took or made has two
    `checksums`: of its values in order, and of which row has which. `fingerprints` are kept only while something is
    stored by position.
    """

    count: int
    keys: tuple[Key, ...]
    orders: tuple[RowOrder, ...]
    checksums: dict[ColumnId, tuple[int, int]]
    fingerprints: tuple[Fingerprints, ...] = ()
    counted: bool = False

    @classmethod
    def of(cls, document: Document) -> Self | None:
        """None where the document stores nothing about its rows or their values."""
        in_history = columns_in([(entry.step, entry.made) for entry in document.state.history])
        used = list(filter(document.has, in_history))
        stores_positions = bool(parts_of(document.state, ByPosition))
        if not used and not stores_positions:
            return None
        keys = keys_of(document, 2)
        by_key = [fingerprints_by(document, key) for key in keys]
        checksums = {}
        for column in used:
            values = fingerprints.of_values(document.column(column).values.array)
            checksums[column] = fingerprints.in_order(values), fingerprints.in_any_order(by_key[0], values)
        packed = tuple(map(Fingerprints.of, by_key)) if stores_positions else ()
        counted = len(keys[-1]) == 1 and _counts_rows(document.column(keys[-1][0]).values.array)
        return cls(len(document), keys, tuple(map(_order, by_key)), checksums, packed, counted)

    def changes(self, document: Document) -> Changes:
        """How the document's layer differs from the one that was saved."""
        now = [fingerprints_by(document, key) if _is_usable(document, key) else None for key in self.keys]
        in_place = self._are_in_place(now)
        rows = now[0]
        edited = []
        for column, (in_order, by_row) in self.checksums.items():
            if document.has(column) and fingerprints.has_fingerprints(document.column(column).values.array):
                values = fingerprints.of_values(document.column(column).values.array)
                if in_place and fingerprints.in_order(values) == in_order:
                    continue
                if rows is None or fingerprints.in_any_order(rows, values) != by_row:
                    edited.append(column)
        same_rows = len(document) == self.count if rows is None else _order(rows).total == self.orders[0].total
        return Changes(self._positions(now), tuple(edited), other_rows=not (same_rows or in_place))

    def _are_in_place(self, now: list[np.ndarray | None]) -> bool:
        """The first key that still finds the same rows says whether they have moved."""
        for rows, saved in zip(now, self.orders, strict=True):
            if rows is not None and (order := _order(rows)).total == saved.total:
                return order == saved
        return False

    def _positions(self, now: list[np.ndarray | None]) -> np.ndarray | None:
        if not self.fingerprints:
            return None
        if any(packed.n != self.count for packed in self.fingerprints):
            raise ValueError("the fingerprints do not fit the rows")
        old = [packed.values for packed, rows in zip(self.fingerprints, now, strict=True) if rows is not None]
        new = [rows for rows in now if rows is not None]
        if not new:
            return np.full(self.count, -1)
        positions = fingerprints.new_positions(old, new, twins_are_alike=self.counted and self.keys[0] != SHAPE)
        return None if np.array_equal(positions, np.arange(len(new[0]))) else positions


def keys_of(document: Document, most: int) -> tuple[Key, ...]:
    """The best ways to know a row: its shape, a unique column, all its cells, or a column that counts the rows.

    Variables take no part, since they can be deleted, and nothing of them may then remain.
    """
    keys = [SHAPE] if document.has_geometry else []
    if len(keys) == most:
        return tuple(keys)
    arrays = {column_id: column.values.array for column_id, column in document.columns.items() if column.role is None}
    counters = [column_id for column_id, values in arrays.items() if _counts_rows(values)]
    cells = [
        column_id
        for column_id, values in arrays.items()
        if column_id not in counters and fingerprints.has_fingerprints(values)
    ]
    if unique := next((column_id for column_id in cells if _is_unique(arrays[column_id])), None):
        keys.append((unique,))
    keys += filter(None, [tuple(cells[:_MOST_CELLS]), tuple(counters[:1])])
    return tuple(dict.fromkeys(keys))[:most] or (SHAPE,)


def fingerprints_by(document: Document, key: Key) -> np.ndarray:
    """Each row's fingerprint. With neither a shape nor a column to go by, all rows are alike."""
    if key == SHAPE and document.layer.geometry is not None:
        return fingerprints.of_shapes(document.layer.geometry)
    return fingerprints.of_columns((document.column(column).values.array for column in key), len(document))


def order_of(document: Document) -> RowOrder:
    """Of the rows as they stand."""
    return document.memos.fixed.get("order", lambda: _order(fingerprints_by(document, keys_of(document, 1)[0])))


def _order(rows: np.ndarray) -> RowOrder:
    return RowOrder(fingerprints.in_any_order(rows, rows), fingerprints.in_order(rows))


def _is_usable(document: Document, key: Key) -> bool:
    if key == SHAPE:
        return keys_of(document, 1) == (SHAPE,)
    return all(map(document.has, key))


def _counts_rows(values: pa.ChunkedArray) -> bool:
    """Programs number such a column afresh when they sort a layer."""
    return bool(pa.types.is_integer(values.type) and not values.null_count and (np.diff(values.to_numpy()) == 1).all())


def _is_unique(values: pa.ChunkedArray) -> bool:
    if not (pa.types.is_integer(values.type) or is_text(values.type)):
        return False
    return all(pc.count_distinct(part).as_py() == len(part) for part in (values[:1000], values))
