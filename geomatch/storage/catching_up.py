"""Bringing a stored state in line with what another program has done to its layer."""

from dataclasses import replace

import numpy as np

from geomatch.core.errors import counted, listed
from geomatch.core.records import ColumnId, parts_of, with_parts
from geomatch.document.document import Document
from geomatch.document.history import Entry, Outdated
from geomatch.document.packed import ByPosition, Rows
from geomatch.document.row_record import Changes, order_of
from geomatch.steps import catalogue
from geomatch.steps.opening import Unrecorded
from geomatch.steps.subset import Restrict


def caught_up(document: Document, changes: Changes) -> tuple[Document, list[str]]:
    """The document with all that it stores by position on the right rows, and its outdated results marked."""
    notes: list[str] = []
    if changes.positions is not None:
        document, notes = _following_rows(document, changes.positions)
    marked = with_outdated(document, changes)
    newly = [new for old, new in zip(document.state.history, marked.state.history, strict=True) if new is not old]
    if newly:
        what = "the rows" if changes.other_rows else listed(map(document.name, changes.edited))
        results = listed(listed(map(document.name, entry.made[:1])) or catalogue.title(entry) for entry in newly)
        notes.append(f"Another program has changed {what}, so these results are out of date: {results}.")
    return marked, notes


def with_outdated(document: Document, changes: Changes) -> Document:
    """With a mark on each result that rests on an edited column, or on another such result."""
    causes: dict[ColumnId, tuple[ColumnId, ...]] = {column: (column,) for column in changes.edited}
    of_subset: list[ColumnId] = []
    history = []
    for entry in document.state.history:
        step = catalogue.step_of(entry)
        taken = step.computed_from(bool(entry.made))
        edited_inputs = [cause for column in taken for cause in causes.get(column, ())]
        if taken and not step.sees_all_rows:
            edited_inputs += of_subset
        if isinstance(step, Restrict):
            of_subset = edited_inputs
        edited_inputs = list(dict.fromkeys(edited_inputs))
        edited_outputs = [] if changes.other_rows else [column for column in entry.made if column in changes.edited]
        if edited_inputs:
            causes |= {column: (*causes.get(column, ()), *edited_inputs) for column in entry.made}
        if edited_inputs or edited_outputs:
            entry = _marked(entry, [] if changes.other_rows else edited_inputs + edited_outputs, changes.other_rows)
        history.append(entry)
    return document.having(history=tuple(history))


def _marked(entry: Entry, edited: list[ColumnId], other_rows: bool) -> Entry:
    before = entry.outdated or Outdated()
    all_edited = tuple(dict.fromkeys([*before.edited, *edited]))
    outdated = replace(before, edited=all_edited, other_rows=before.other_rows or other_rows)
    return entry if outdated == entry.outdated else replace(entry, outdated=outdated)


def _following_rows(document: Document, positions: np.ndarray) -> tuple[Document, list[str]]:
    rows = len(document)
    known = int(np.count_nonzero(positions >= 0))
    if not parts_of(document.state, ByPosition):
        return document, []

    def moved(part: ByPosition) -> ByPosition:
        return part.moved(positions, rows) if part.n == len(positions) else part

    state = replace(document.state, history=())
    notes = [_what_happened(len(positions), known, rows)]
    if state.weights and state.weights.links and known < rows:
        state = replace(state, weights=None)
        notes.append("The stored weights have no links for the new rows. Load the weights again.")
    state = with_parts(state, ByPosition, moved)
    if state.subset and not state.subset.rows.count:
        state = replace(state, subset=None)
        notes.append("No row of the subset was found, so it has been turned off.")

    history = list(document.state.history)
    order = order_of(document)
    first = catalogue.first_on_these_rows(history)
    for i, entry in enumerate(history):
        step = entry.step
        if i >= first and parts_of(step, Rows):
            step = with_parts(step, Rows, lambda picked: replace(picked.moved(positions, rows), order=order))
            if not known:
                step = Unrecorded(catalogue.title(entry))
        history[i] = replace(entry, step=step, outcome=with_parts(entry.outcome, ByPosition, moved))
    return replace(document, state=replace(state, history=tuple(history))), notes


def _what_happened(saved: int, known: int, rows: int) -> str:
    if not known:
        return (
            "Another program has changed the rows, and none can be recognised. What was stored about them is dropped."
        )
    deeds = []
    if known < saved:
        deeds.append(f"deleted {counted(saved - known, 'row')}")
    if known < rows:
        deeds.append(f"added {counted(rows - known, 'row')}")
    what = " and ".join(deeds) or "reordered the rows"
    return f"Another program has {what}. The subset, links and hand-picked rows that were stored follow their rows."
