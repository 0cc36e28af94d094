"""A frame that is saved over a layer with the same rows. It goes on with that layer's ids, types and workspace."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeVar

from geomatch.core.errors import listed
from geomatch.core.records import ColumnId, fields_of, record_from_plain, record_to_plain
from geomatch.document.columns import Column
from geomatch.document.document import Document
from geomatch.document.state import State
from geomatch.io.layer import Layer
from geomatch.io.same_rows import is_declared_datetime, on_rows_of
from geomatch.maps import arranging
from geomatch.stats.labels import is_text
from geomatch.steps.apply import apply
from geomatch.steps.delete import Delete
from geomatch.steps.opening import fresh_document
from geomatch.storage import stored
from geomatch.storage.merging import stored_in

Record = TypeVar("Record", State, Column)


class Returned(NamedTuple):
    """What the file is to hold, and notes on what of its workspace does not stay."""

    document: Document
    notes: list[str]


def returned(ours: Document, current: Layer) -> Returned | None:
    """The document of a frame on the file's `current` layer. None if it has other rows or shapes."""
    theirs = stored_in(current)
    layer = on_rows_of(current, ours.layer) if _has_same_crs(ours.layer, theirs) else None
    if layer is None:
        return None
    gone = [column for column in theirs.variables if theirs.name(column) not in layer.table.column_names]
    starts_afresh = bool(ours.variables) and bool(gone) and len(gone) == len(theirs.variables)
    if starts_afresh or not theirs.state.history:
        base = Document.of(layer).having(history=ours.state.history[:1])
        base = _with_work(_labelled_as(base, theirs), ours, Document.of(ours.layer))
        lost = _work_in(theirs)
        return Returned(base, [f"The work on “{current.name}” starts afresh. Lost: {'; '.join(lost)}."] if lost else [])
    for column in gone:
        theirs = apply(theirs, Delete(column))
    base, notes = stored.restored(layer, stored.to_json(theirs.state, replace(current, table=theirs.table())))
    untouched = fresh_document(ours.layer, ours.layer.reading)
    known = [column for column in untouched.state.indicators if untouched.name(column) in current.table.column_names]
    return Returned(_with_work(base, ours, untouched.having(indicators=tuple(known))), notes)


def _labelled_as(document: Document, theirs: Document) -> Document:
    """A frame carries no labels, so its columns keep those that they have in the file."""
    labels = {column.name: column.label for column in theirs.columns.values()}
    columns = {key: replace(column, label=labels.get(column.name)) for key, column in document.columns.items()}
    return document.having(columns=columns)


def not_carried(ours: Document, current: Layer) -> list[str]:
    """What the `current` layer has, and a frame that replaces it does not, in words."""
    lost = _work_in(stored_in(current))
    if labelled := [name for name in current.labels if name in ours.by_name and ours.label(ours.find(name)) == name]:
        lost.append(f"the labels of {listed(labelled)}")
    texts = [field.name for field in ours.layer.table.schema if is_text(field.type)]
    if times := [field.name for field in current.table.schema if is_declared_datetime(field) and field.name in texts]:
        lost.append(f"the DATETIME type of {listed(times)}")
    if current.geometry is not None and ours.layer.geometry is None:
        lost.append("its shapes")
    return lost


def _work_in(document: Document) -> list[str]:
    work = ["its history, maps and settings"] if len(document.state.history) > 1 else []
    if named := [column.name for column in document.columns.values() if column.style.names]:
        work.append(f"the cluster names of {listed(named)}")
    return work


def _has_same_crs(frame: Layer, theirs: Document) -> bool:
    from pyproj import CRS

    crs = theirs.state.crs.named if theirs.state.crs else theirs.layer.crs
    if crs is None or frame.crs is None:
        return crs == frame.crs
    return CRS(crs).equals(frame.crs)


def _with_work(base: Document, ours: Document, untouched: Document) -> Document:
    """`base` with all in which our document differs from the `untouched` frame."""
    find = defaultdict(ColumnId, base.by_name).__getitem__
    before = _translated(untouched, find)
    after = _translated(ours, find)
    columns = dict(base.columns)
    for column_id, column in after.columns.items():
        if column_id in columns and column_id in before.columns:
            column = _with_changes(columns[column_id], before.columns[column_id], column, "values")
        columns[column_id] = column
    state = _with_changes(base.state, before, after, "columns", "history", "indicators")
    unchosen = set(before.indicators) - set(after.indicators)
    indicators = [column_id for column_id in base.state.indicators if column_id not in unchosen]
    indicators += [column_id for column_id in after.indicators if column_id not in before.indicators]
    history = (*base.state.history, *after.history[1:])
    state = replace(state, columns=columns, history=history, indicators=tuple(indicators))
    return arranging.repaired(replace(base, state=state))


def _translated(document: Document, find: Callable[[str], ColumnId]) -> State:
    """The state, with each column known by the id that `find` gives for its name."""

    def key(column_id: ColumnId) -> str:
        return document.name(column_id) if document.has(column_id) else f"\0{id(column_id)}"

    columns = {
        find(column.name): record_from_plain(
            Column, record_to_plain(column, key, ["values"]), find, values=column.values
        )
        for column in document.columns.values()
    }
    return record_from_plain(State, record_to_plain(document.state, key, ["columns"]), find, columns=columns)


def _with_changes(base: Record, before: Record, after: Record, *left_out: str) -> Record:
    names = [field.name for field in fields_of(base) if field.name not in left_out]
    return replace(
        base, **{name: getattr(after, name) for name in names if getattr(after, name) != getattr(before, name)}
    )
