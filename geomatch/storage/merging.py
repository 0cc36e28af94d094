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
    base, theirs = stored_in(ours.layer), stored_in(current)
    shared: dict[ColumnId, ColumnId] = {}  # their column, and the same one of ours
    foreign: dict[ColumnId, Column] = {}
    for column, about in theirs.columns.items():
        mine, old = _named(ours, about.name), _named(base, about.name)
        if mine and (mine.role is None or _same_values(mine, old) or _same_values(mine, about)):
            shared[column] = ours.by_name[about.name]
        elif old is None or _was_edited(about, base):
            foreign[column] = about
    names = [about.name for about in foreign.values()]
    renames, notes = [], []
    for column in ours.variables:
        if is_taken(name := ours.name(column), names):
            renames.append(Rename(column, free_name(name, [*edits.taken_names(ours), *names])))
            ours = apply(ours, renames[-1])
            notes.append(f"Another program has saved a {name}, so this one is now called {renames[-1].to}.")
    if foreign:
        notes.append(f"The file also keeps what another program has saved in it: {listed(names)}.")
    edited = tuple(shared[column] for column in shared if _was_edited(theirs.columns[column], base))
    if edited:
        changed = listed(map(ours.name, edited))
        notes.append(f"Another program has changed values of {changed}. They are kept, but were not used here.")
        ours = with_outdated(ours, Changes(edited=edited))

    # What we left as it was, and they deleted, stays deleted.
    columns = {
        column: about
        for column, about in ours.columns.items()
        if about.role is not None and not _same_values(about, _named(base, about.name))
    }
    for their_column, column in shared.items():
        mine, other = ours.columns[column], theirs.columns[their_column]
        old = _named(base, mine.name)
        style = other.style if old and old.style == mine.style else mine.style
        columns[column] = replace(mine, values=other.values, style=style)
    columns = {column: columns[column] for column in ours.columns if column in columns}

    def key(column: ColumnId) -> str:
        return str(id(column))

    find = defaultdict(ColumnId, {key(column): own for column, own in shared.items()}).__getitem__
    for column, about in foreign.items():
        plain = record_to_plain(about, key, ["values"])
        columns[find(key(column))] = record_from_plain(Column, plain, find, values=about.values)
    entries = [from_plain(Entry, to_plain(entry, key), find) for entry in _new_entries(theirs, base)]
    indicators = [find(key(column)) for column in theirs.state.indicators if column in foreign]
    both = replace(ours, layer=current).having(
        columns=columns, history=(*ours.state.history, *entries), indicators=(*ours.state.indicators, *indicators)
    )
    return Merged(arranging.repaired(both), renames, notes)


def stored_in(layer: Layer) -> Document:
    """The layer with its workspace, or without a history where it has none that can be read."""
    if WORKSPACE_KEY in layer.metadata:
        with suppress(GeomatchError):
            return stored.restored(layer, layer.metadata[WORKSPACE_KEY])[0]
    return Document.of(layer)


def _named(document: Document, name: str) -> Column | None:
    return document.columns[document.by_name[name]] if name in document.by_name else None


def _same_values(one: Column, other: Column | None) -> bool:
    return other is not None and (one.values.array is other.values.array or one.values.array == other.values.array)


def _was_edited(about: Column, base: Document) -> bool:
    """Another type alone is no edit, since a GeoPackage gives some values back in one."""
    old = _named(base, about.name)
    return old is not None and old.values.array.type == about.values.array.type and not _same_values(old, about)


def _new_entries(theirs: Document, base: Document) -> list[Entry]:
    """The steps of their history that the history which we opened lacks."""

    def text(entry: Entry) -> str:
        return json.dumps(to_plain(entry.step, entry.name))

    known, found = Counter(map(text, base.state.history)), []
    for entry in theirs.state.history:
        known[text(entry)] -= 1
        if known[text(entry)] < 0 and not isinstance(entry.step, Open):
            found.append(entry)
    return found
