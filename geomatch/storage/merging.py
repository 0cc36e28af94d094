"""A document's work together with what another program has saved in its layer since it was opened."""

import json
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from geomatch.core.errors import GeomatchError, listed
from geomatch.core.names import free_name, is_taken
from geomatch.core.records import ColumnId, from_plain, record_from_plain, record_to_plain, to_plain
from geomatch.document import edits
from geomatch.document.columns import Column
from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.document.row_record import Changes
from geomatch.io.layer import WORKSPACE_KEY, Layer
from geomatch.maps import arranging
from geomatch.steps.apply import apply
from geomatch.steps.opening import Open
from geomatch.steps.rename import Rename
from geomatch.storage import stored
from geomatch.storage.catching_up import with_outdated


class Merged(NamedTuple):
    """`both` is what the file is to hold. `renames` make way in our document for the other program's names."""

    both: Document
    renames: list[Rename]
    notes: list[str]


def merged(ours: Document, current: Layer) -> Merged:
    """Our document on the `current` layer, which has the same rows. Only what we changed replaces what is there."""
    base = stored_in(ours.layer)
    theirs = stored_in(current)
    shared: dict[ColumnId, ColumnId] = {}  # their column, and the same one of ours
    foreign: dict[ColumnId, Column] = {}
    for column_id, column in theirs.columns.items():
        mine = _named(ours, column.name)
        old = _named(base, column.name)
        if mine and (mine.role is None or _same_values(mine, old) or _same_values(mine, column)):
            shared[column_id] = ours.by_name[column.name]
        elif old is None or _was_edited(column, base):
            foreign[column_id] = column
    names = [column.name for column in foreign.values()]
    renames = []
    notes = []
    for column_id in ours.variables:
        if is_taken(name := ours.name(column_id), names):
            renames.append(Rename(column_id, free_name(name, [*edits.taken_names(ours), *names])))
            ours = apply(ours, renames[-1])
            notes.append(f"Another program has saved a {name}, so this one is now called {renames[-1].to}.")
    if foreign:
        notes.append(f"The file also keeps what another program has saved in it: {listed(names)}.")
    edited = tuple(shared[column_id] for column_id in shared if _was_edited(theirs.columns[column_id], base))
    if edited:
        changed = listed(map(ours.name, edited))
        notes.append(f"Another program has changed values of {changed}. They are kept, but were not used here.")
        ours = with_outdated(ours, Changes(edited=edited))

    # What we left as it was, and they deleted, stays deleted.
    columns = {
        column_id: column
        for column_id, column in ours.columns.items()
        if column.role is not None and not _same_values(column, _named(base, column.name))
    }
    for their_id, column_id in shared.items():
        mine = ours.columns[column_id]
        other = theirs.columns[their_id]
        old = _named(base, mine.name)
        style = other.style if old and old.style == mine.style else mine.style
        label = other.label if old and old.label == mine.label else mine.label
        columns[column_id] = replace(mine, values=other.values, style=style, label=label)
    columns = {column_id: columns[column_id] for column_id in ours.columns if column_id in columns}

    def key(column_id: ColumnId) -> str:
        return str(id(column_id))

    find = defaultdict(ColumnId, {key(column_id): our_id for column_id, our_id in shared.items()}).__getitem__
    for column_id, column in foreign.items():
        plain = record_to_plain(column, key, ["values"])
        columns[find(key(column_id))] = record_from_plain(Column, plain, find, values=column.values)
    entries = [from_plain(Entry, to_plain(entry, key), find) for entry in _new_entries(theirs, base)]
    indicators = [find(key(column_id)) for column_id in theirs.state.indicators if column_id in foreign]
    both = replace(ours, layer=current).having(
        columns=columns, history=(*ours.state.history, *entries), indicators=(*ours.state.indicators, *indicators)
    )
    return Merged(arranging.repaired(both), renames, notes)


def stored_in(layer: Layer) -> Document:
    """The layer with its workspace, or without a history where it has none that can be read."""
    if WORKSPACE_KEY in layer.metadata:
        with suppress(GeomatchError):
            return stored.with_aliases(stored.restored(layer, layer.metadata[WORKSPACE_KEY])[0])
    return Document.of(layer)


def _named(document: Document, name: str) -> Column | None:
    return document.columns[document.by_name[name]] if name in document.by_name else None


def _same_values(column: Column, other: Column | None) -> bool:
    return other is not None and (
        column.values.array is other.values.array or column.values.array == other.values.array
    )


def _was_edited(column: Column, base: Document) -> bool:
    """Another type alone is no edit, since a GeoPackage gives some values back in one."""
    old = _named(base, column.name)
    return old is not None and old.values.array.type == column.values.array.type and not _same_values(old, column)


def _new_entries(theirs: Document, base: Document) -> list[Entry]:
    """The steps of their history that the history which we opened lacks."""

    def text(entry: Entry) -> str:
        return json.dumps(to_plain(entry.step, entry.name))

    known = Counter(map(text, base.state.history))
    entries = []
    for entry in theirs.state.history:
        known[text(entry)] -= 1
        if known[text(entry)] < 0 and not isinstance(entry.step, Open):
            entries.append(entry)
    return entries
