"""The state as JSON, which is kept in the layer's metadata. `docs/format.md` describes it.

It is data: it is checked as it is read, and no step in it is run.
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from geomatch.core.errors import GeomatchError, listed
from geomatch.core.records import (
    ColumnId,
    Find,
    Plain,
    from_plain,
    parts_of,
    record_from_plain,
    record_to_plain,
    to_plain,
)
from geomatch.document.columns import Column, Style
from geomatch.document.document import Document, Memos
from geomatch.document.packed import ByPosition
from geomatch.document.row_record import Changes, RowRecord
from geomatch.document.state import State
from geomatch.io.layer import Layer
from geomatch.maps import arranging
from geomatch.maps.base import PlainMap
from geomatch.steps.catalogue import first_on_these_rows, step_kinds
from geomatch.storage.catching_up import caught_up
from geomatch.storage.forgetting import without_deleted_labels
from geomatch.storage.named_keys import with_keys_found
from geomatch.storage.version_1 import migrated

VERSION = 3


class _Newer(Exception):
    pass


def to_json(state: State, layer: Layer, for_other_programs: bool = True) -> str:
    """The state of a layer. It is ASCII only, so that any label survives the XML that GDAL wraps it in.

    Where the file is `for_other_programs` to change too, it has a record of its rows.
    """
    numbers = {column_id: str(i) for i, column_id in enumerate(state.columns, 1)}

    def number(column_id: ColumnId) -> str:
        return numbers.setdefault(column_id, str(len(numbers) + 1))

    columns: dict[str, Plain] = {
        number(column_id): record_to_plain(
            column, number, ["values"] if column.style != Style() else ["values", "style"]
        )
        for column_id, column in state.columns.items()
    }
    rest = record_to_plain(replace(state, history=without_deleted_labels(state)), number, ["columns"])
    rows = to_plain(RowRecord.of(Document(layer, state, Memos(0))), number) if for_other_programs else None
    return json.dumps({"version": VERSION, "columns": columns, **rest, "rows": rows}, allow_nan=False)


def restored(layer: Layer, text: str) -> tuple[Document, list[str]]:
    """The layer in its stored state, with notes on what no longer fits it."""
    try:
        stored = json.loads(text)
        version = stored.pop("version")
        if version > VERSION:
            raise _Newer
        return _restore(Document.of(layer), migrated(stored, layer) if version == 1 else stored)
    except _Newer:
        raise GeomatchError("Its workspace was saved by a newer geomatch; upgrade to see its maps.") from None
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise GeomatchError(f"Its workspace is damaged ({type(error).__name__}: {str(error)[:80]}).") from error


def with_aliases(document: Document) -> Document:
    """A restored document with the aliases that another program has since given its file's columns as their labels."""
    aliases = document.layer.labels
    relabelled = {
        column_id: replace(column, label=aliases[column.name])
        for column_id, column in document.columns.items()
        if column.name in aliases and aliases[column.name] != document.label(column_id)
    }
    return document.having(columns=document.columns | relabelled)


def _restore(plain: Document, stored: dict[str, object]) -> tuple[Document, list[str]]:
    step_kinds()
    find: Find = defaultdict[str, ColumnId](ColumnId).__getitem__
    columns = stored.pop("columns")
    ids = stored.pop("ids", None)
    rows = stored.pop("rows", None)
    if not isinstance(columns, Mapping):
        raise TypeError("the columns are no dictionary")
    known = {stored_column["name"]: (find(number), stored_column) for number, stored_column in columns.items()}
    state = record_from_plain(State, stored, find, columns=_columns(plain, known, find))
    for box in filter(None, state.viewports):
        if not (-1e160 < box[0] < box[2] < 1e160 and -1e160 < box[1] < box[3] < 1e160):
            raise ValueError("a viewport is empty")
    document = replace(plain, state=with_keys_found(state))
    changes = _changes_by_ids(document, ids) if rows is None else from_plain(RowRecord, rows, find).changes(document)
    document, notes = caught_up(document, changes)
    _check_positions(document)
    # Another program may have deleted a column, or filled it with something else.
    names = {column: name for name, (column, _) in known.items()}
    labelled = filter(None, dict.fromkeys([*state.indicators, state.reference]))
    if unfit := [column for column in labelled if not _holds_labels(document, column)]:
        notes.append(f"No longer there, or no longer cluster labels: {listed(names.get(c, '?') for c in unfit)}.")
    document = document.having(
        indicators=tuple(column for column in state.indicators if column not in unfit),
        maps=tuple(PlainMap() if spec.column in unfit and document.has(spec.column) else spec for spec in state.maps),
        reference=None if state.reference in unfit else state.reference,
    )
    return arranging.repaired(document), notes


def _columns(
    plain: Document, known: Mapping[str, tuple[ColumnId, Mapping[str, object]]], find: Find
) -> dict[ColumnId, Column]:
    """The layer's own columns in the file's order, and then the variables in the order in which they were made."""
    columns = {}
    for column_id, column in plain.columns.items():
        if column.name in known:
            column_id, stored = known[column.name]
            column = record_from_plain(Column, stored, find, values=column.values)
        columns[column_id] = column
    variables = [column_id for column_id, _ in known.values() if column_id in columns and columns[column_id].role]
    return {column_id: column for column_id, column in columns.items() if not column.role} | {
        column_id: columns[column_id] for column_id in variables
    }


def _changes_by_ids(document: Document, ids: object) -> Changes:
    """Versions 1 and 2 knew their rows only by a checksum of the feature `ids`."""
    if ids is None or ids == zlib.crc32(document.layer.stored_ids().astype("<i8").tobytes()):
        return Changes()
    history = document.state.history
    recent = history[first_on_these_rows(history) :]
    stored_rows = parts_of(replace(document.state, history=recent), ByPosition)
    positions = np.full(stored_rows[0].n, -1) if stored_rows else None
    return Changes(positions, tuple(document.columns), other_rows=True)


def _check_positions(document: Document) -> None:
    """So that damage shows now."""
    state = document.state
    if any(part.n != len(document) for part in parts_of((state.weights, state.subset), ByPosition)):
        raise ValueError("the stored rows do not fit the layer")
    if state.weights and state.weights.links:
        document.whole.graph()
    if state.subset and not state.subset.rows.count:
        raise ValueError("the subset is empty")


def _holds_labels(document: Document, column: ColumnId) -> bool:
    try:
        return document.column(column).labels() is not None
    except GeomatchError:
        return False
