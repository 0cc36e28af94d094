"""The keys of joins, which versions 1 and 2 of the format stored by name."""

from collections.abc import Mapping
from dataclasses import replace

from geomatch.core.errors import GeomatchError
from geomatch.core.names import find_name
from geomatch.core.records import ColumnId, columns_in
from geomatch.document.expressions import Expression
from geomatch.document.history import Entry
from geomatch.document.state import State
from geomatch.steps.delete import Delete
from geomatch.steps.join import Join
from geomatch.steps.join_keys import Key, Keys, sides_of
from geomatch.steps.rename import Rename


def with_keys_found(state: State) -> State:
    """Each join that was keyed on a variable rests on it, whatever that has been called since."""
    names = {column_id: column.name for column_id, column in state.columns.items() if column.role is None}
    variables = {column for entry in state.history for column in entry.made}
    history = []
    for entry in state.history:
        step = entry.step
        history.append(_with_key_found(entry, names, variables))
        names |= {column: entry.name(column) for column in entry.made}
        if isinstance(step, Rename):
            names[step.column] = step.to
        if isinstance(step, Delete):
            names.pop(step.column, None)
    return replace(state, history=tuple(history))


def _with_key_found(entry: Entry, names: Mapping[ColumnId, str], variables: set[ColumnId]) -> Entry:
    step = entry.step
    if not isinstance(step, Join) or isinstance(step.on, Keys):
        return entry
    columns = {name: column for column, name in names.items()}
    pairs = [sides_of(part, list(columns)) for text in step.on for part in text.split(",")]
    try:
        on = Keys(tuple(Key(theirs, Expression((columns[find_name(ours, columns, "")],))) for ours, theirs in pairs))
    except GeomatchError:  # such as the feature ids, which are no column
        return entry
    if variables.isdisjoint(columns_in(on)):
        return entry
    key_names = {column: names[column] for column in columns_in(on)}
    return replace(entry, step=replace(step, on=on), names=entry.names | key_names)
