"""Keeping the values of a deleted column out of the stored history."""

from dataclasses import replace

from geomatch.core.records import ColumnId, columns_in
from geomatch.document.history import Entry
from geomatch.document.state import State
from geomatch.steps.delete import Delete
from geomatch.steps.dissolve import Dissolve, SaveNames
from geomatch.steps.join import Join
from geomatch.steps.label import SetLabels
from geomatch.steps.opening import Unrecorded
from geomatch.steps.rename import Rename
from geomatch.steps.style import Restyle


def without_deleted_labels(state: State) -> tuple[Entry, ...]:
    """The history, less the settings and notes that name labels of a deleted column and that nothing rests on."""
    joined = {column for entry in state.history if isinstance(entry.step, Join) for column in entry.made}
    deleted_data = joined - state.columns.keys()
    needed = _needed(state)
    names_were_saved = {entry.step.indicator for entry in state.history if isinstance(entry.step, SaveNames | Dissolve)}
    history = []
    for entry in state.history:
        step = entry.step
        if isinstance(step, Restyle) and step.indicator not in state.columns and step.indicator not in names_were_saved:
            ignored = step.ignored if step.indicator in needed else None
            entry = replace(entry, step=replace(step, names=None, colours=None, ignored=ignored))
        elif entry.made and not deleted_data.isdisjoint(columns_in(step)):
            entry = replace(entry, notes=())
            if needed.isdisjoint(entry.made):
                deleted_data.update(entry.made)
                entry = replace(entry, step=Unrecorded("Work on a column that has been deleted"), outcome=None)
        history.append(entry)
    return tuple(history)


def _needed(state: State) -> set[ColumnId]:
    """The columns that are still there, and those that they or any setting were made from."""
    needed = set(state.columns)
    for entry in reversed(state.history):
        is_setting = not entry.made and not isinstance(entry.step, Rename | Delete | Restyle | SetLabels)
        if is_setting or not needed.isdisjoint(entry.made):
            needed.update(columns_in(entry.step))
    return needed
