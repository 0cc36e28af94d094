"""What a saved document notes of its rows and values, so that it can tell what another program has done to them."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geomatch.core.records import ColumnId, columns_in, parts_of
from geomatch.document import fingerprints
from geomatch.document.document import Document
from geomatch.document.packed import ByPosition, Fingerprints
from geomatch.stats.labels import is_text

Key = tuple[ColumnId, ...]
SHAPE: Key = ()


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

    `total` is a checksum of the rows in any order. Each column that a step took or made has two `checksums`: of its
    values in order, and of which row has which. `fingerprints` are kept only while something is stored by position.
    """

    count: int
    keys: tuple[Key, ...]
    total: int
    checksums: dict[ColumnId, tuple[int, int]]
    fingerprints: tuple[Fingerprints, ...] = ()

    @classmethod
    def of(cls, document: Document) -> Self | None:
        """None where the document stores nothing about its rows or their values."""
        history = document.state.history
        used = [
            column for column in columns_in([(entry.step, entry.made) for entry in history]) if document.has(column)
        ]
        stores_positions = bool(parts_of(document.state, ByPosition))
        if not used and not stores_positions:
            return None
        keys = keys_of(document, 2 if stores_positions else 1)
        by_key = [fingerprints_by(document, key) for key in keys]
        rows = by_key[0]
        checksums = {}
        for column in used:
            values = fingerprints.of_values(document.column(column).values.array)
            checksums[column] = fingerprints.in_order(values), fingerprints.in_any_order(rows, values)
        packed = tuple(map(Fingerprints.of, by_key)) if stores_positions else ()
        return cls(len(document), keys, fingerprints.in_any_order(rows, rows), checksums, packed)

    def changes(self, document: Document) -> Changes:
        """How the document's layer differs from the one that was saved."""
        differing = {}
        for column, (in_order, _) in self.checksums.items():
            if document.has(column) and fingerprints.has_fingerprints(document.column(column).values.array):
                values = fingerprints.of_values(document.column(column).values.array)
                if fingerprints.in_order(values) != in_order:
                    differing[column] = values
        positions = self._positions(document)
        if not differing:
            return Changes(positions)
        if not _is_usable(document, self.keys[0]):
            return Changes(positions, tuple(differing), len(document) != self.count)
        rows = fingerprints_by(document, self.keys[0])
        edited = [
            c for c, values in differing.items() if fingerprints.in_any_order(rows, values) != self.checksums[c][1]
        ]
        return Changes(positions, tuple(edited), fingerprints.in_any_order(rows, rows) != self.total)

    def _positions(self, document: Document) -> np.ndarray | None:
        if not self.fingerprints:
            return None
        if any(packed.n != self.count for packed in self.fingerprints):
            raise ValueError("the fingerprints do not fit the rows")
        usable = [pair for pair in zip(self.keys, self.fingerprints, strict=True) if _is_usable(document, pair[0])]
        if not usable:
            return np.full(self.count, -1)
        old = [packed.values for _, packed in usable]
        new = [fingerprints_by(document, key) for key, _ in usable]
        positions = fingerprints.new_positions(old, new)
        return None if np.array_equal(positions, np.arange(len(document))) else positions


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
    keys += filter(None, [tuple(cells), tuple(counters[:1])])
    return tuple(dict.fromkeys(keys))[:most] or (SHAPE,)


def fingerprints_by(document: Document, key: Key) -> np.ndarray:
    """Each row's fingerprint. With neither a shape nor a column to go by, all rows are alike."""
    if key == SHAPE and document.layer.geometry is not None:
        return fingerprints.of_shapes(document.layer.geometry)
    return fingerprints.of_columns((document.column(column).values.array for column in key), len(document))


def order_of(document: Document) -> int:
    """A checksum of the rows as they stand."""
    return fingerprints.in_order(fingerprints_by(document, keys_of(document, 1)[0]))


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
