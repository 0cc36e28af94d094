"""Going through a history again, with stored results wherever a step need not run."""

from dataclasses import replace
from typing import Any

import pyarrow as pa

from geomatch.analysis.runs import run_of
from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, columns_in, fields_of, with_parts
from geomatch.document.columns import Column, SharedLegend, Style
from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.document.legends import recognised
from geomatch.document.state import State
from geomatch.document.values import Values
from geomatch.replay.counterparts import counterparts
from geomatch.replay.plan import edits_of, has_result
from geomatch.steps import catalogue
from geomatch.steps.apply import apply
from geomatch.steps.base import Step


class Walk:
    """`document` is as it is after the steps so far. A variable that is deleted later may be only a `stand_in`.

    It starts where the `final` document got its rows, or else on a `source`, where every step has to be run.
    """

    def __init__(self, final: Document, source: Document | None = None) -> None:
        self._final = final
        self._history = final.state.history
        self._unknown: dict[str, GeomatchError] = {}
        self._edited: dict[ColumnId, set[str]] = {}
        self.stand_ins: set[ColumnId] = set()
        self.first = 1 if source else catalogue.first_on_these_rows(self._history)
        for entry in self._history[self.first :]:
            for column, part in edits_of(entry, catalogue.step_of(entry)):
                self._edited.setdefault(column, set()).add(part)
        self.document = self._with_known_columns(source, 1) if source else self._rewound()

    def _rewound(self) -> Document:
        final = self._final
        entries = self._history[self.first :]
        made = {column for entry in entries for column in entry.made}
        names = {column: name for entry in reversed(entries) for column, name in entry.names.items()}
        columns = {column: self._unedited(column, names.get(column)) for column in final.columns if column not in made}
        settings = {
            setting: getattr(State(), setting) for entry in entries if (setting := catalogue.step_of(entry).sets)
        }
        return final.having(
            columns=columns,
            history=self._history[: self.first],
            indicators=tuple(column for column in final.state.indicators if column in columns),
            display=replace(final.state.display, projection=None),
            **settings,
        )

    def _unedited(self, column: ColumnId, name: str | None) -> Column:
        """The stored column, before any step had set a part of it."""
        record = self._final.column(column)
        parts = self._edited.get(column, set())
        if "missing" in parts:
            parts = parts | {"ignored"}
        if record.legend:
            parts = parts.union(*(self._edited[other] & {"names", "colours"} for other in self._sharers(record)))
        style = {part.name: getattr(Style(), part.name) for part in fields_of(Style) if part.name in parts}
        emptied: dict[str, Any] = dict.fromkeys(parts - {"name", "values", *style})
        if "missing" in parts and record.role == "derived":
            emptied["missing"] = ()
        record = replace(record, name=name or record.name, style=replace(record.style, **style), **emptied)
        if "legend" not in parts:
            return record
        run = run_of(self._final, column)
        return replace(record, legend=SharedLegend(run.indicator)) if run and run.times else recognised(record)

    def _sharers(self, record: Column) -> list[ColumnId]:
        columns = self._final.columns
        return [column for column in self._edited if column in columns and columns[column].legend == record.legend]

    def _with_known_columns(self, document: Document, position: int) -> Document:
        """The columns of a layer that has been made afresh get the identities by which later steps know them."""
        known: dict[str, ColumnId] = {}
        seen: set[ColumnId] = set()
        for entry in self._history[position:]:
            seen.update(entry.made)
            known = {name: column for column, name in entry.names.items() if column not in seen} | known
            seen.update(entry.names)
            if catalogue.step_of(entry).replaces_rows:
                break
        else:
            known = {name: column for name, column in self._final.by_name.items() if column not in seen} | known
        swaps = {column: known[name] for name, column in document.by_name.items() if name in known}
        state = with_parts(replace(document.state, history=()), ColumnId, lambda column: swaps.get(column, column))
        return replace(document, state=replace(state, history=document.state.history))

    def run(self, position: int, step: Step, progress: Progress, old: Document | None = None) -> None:
        """Run a step, whose variables keep their identities. `old` is the document after its earlier run."""
        lacking = [column for column in step.computed_from(True) if column in self.stand_ins]
        if lacking and (step.sets or has_result(self._history[position], step)):
            raise GeomatchError(f"{self.document.name(lacking[0])} has been deleted, and cannot be made again.")
        for setting in step.settings_read() & self._unknown.keys():
            raise self._unknown[setting]
        after = apply(self.document, step, progress)
        self._unknown.pop(step.sets or "", None)
        if step.replaces_rows:
            self.document = self._with_known_columns(after, position + 1)
            return
        entry = self._history[position]
        made = after.state.history[-1].made
        leads = _paired(entry, after, old or self._final, by_name_only=step.kind == "join")
        after = _swapped(after, leads)
        if old is None:
            members = {new: was for new in made for was in entry.made if entry.name(was) == after.name(new)}
        else:
            members = {new: was for lead in leads.values() for new, was in _memberships(old, after, lead).items()}
        self.document = _swapped(after, members)

    def keep(self, position: int, step: Step, progress: Progress, strict: bool) -> None:
        """Take a step's stored result. A quick one is done again, and if that fails, only a `strict` walk stops."""
        entry = self._history[position]
        is_last_setter = step.sets and all(
            catalogue.step_of(later).sets != step.sets for later in self._history[position + 1 :]
        )
        is_redone = (step.is_quick and not (entry.outdated and entry.made)) or (step.sets and not is_last_setter)
        if is_redone:
            try:
                self.run(position, step, progress)
            except GeomatchError as error:
                is_whole = all(
                    self.document.has(column) and column not in self.stand_ins for column in columns_in(step)
                )
                if strict and is_whole and step.is_quick and step.replayable:
                    raise
                if step.sets and not is_last_setter:
                    self._unknown[step.sets] = error
            else:
                *earlier, redone = self.document.state.history
                kept = _called(entry, redone.names) if redone.step == entry.step else redone
                self.document = self.document.having(history=(*earlier, kept))
                return
        if step.sets and is_last_setter:
            self._unknown.pop(step.sets, None)
            self.document = self.document.having(**{step.sets: getattr(self._final.state, step.sets)})
        self.take_stored(entry)

    def take_stored(self, entry: Entry) -> None:
        """Add an entry, with the values that are stored for its variables."""
        document = self.document
        made = {}
        for column in entry.made:
            name = entry.names.get(column) or self._final.name(column)
            if name in document.by_name:
                raise GeomatchError(f"There would be two columns called {name}.")
            if self._final.has(column):
                made[column] = self._unedited(column, name)
            else:
                made[column] = Column(name, Values(pa.nulls(len(document), pa.int32())), "derived")
                self.stand_ins.add(column)
        names = {column: document.name(column) for column in entry.names if document.has(column)}
        compared = [column for column in made if column in self._final.state.indicators]
        self.document = document.having(
            columns=document.columns | made,
            indicators=(*document.state.indicators, *compared),
            history=(*document.state.history, _called(entry, names)),
        )

    def inherit_marks(self) -> None:
        """The last step is out of date too if it has run on a result that an update would change."""
        *earlier, entry = self.document.state.history
        inputs = catalogue.step_of(entry).computed_from(bool(entry.made))
        for origin in filter(None, map(self.document.origin, inputs)):
            mark = origin.outdated
            if mark and not mark.left_behind and mark.concerns_inputs(origin.made):
                self.document = self.document.having(history=(*earlier, replace(entry, outdated=mark)))

    def check_settings(self) -> None:
        """Refuse to end on a setting that could not be made again, such as the links of a file that is gone."""
        for error in self._unknown.values():
            raise error


def _called(entry: Entry, names: dict[ColumnId, str]) -> Entry:
    return entry if names.items() <= entry.names.items() else replace(entry, names=entry.names | names)


def _paired(entry: Entry, after: Document, old: Document, by_name_only: bool) -> dict[ColumnId, ColumnId]:
    """The old variable that each new one stands for: its namesake, or else the one in its place."""
    new = [column for column in after.state.history[-1].made if after.role(column) != "membership"]
    was = [column for column in entry.made if old.role(column) != "membership"]
    by_name = {entry.name(column): column for column in was}
    namesakes = {column: by_name[after.name(column)] for column in new if after.name(column) in by_name}
    if namesakes or by_name_only or len(new) != len(was):
        return namesakes
    return dict(zip(new, was, strict=True))


def _memberships(old: Document, new: Document, indicator: ColumnId) -> dict[ColumnId, ColumnId]:
    """The old column of memberships that each new one stands for: that of its cluster's counterpart."""
    was = old.has(indicator) and old.column(indicator).memberships
    now = new.column(indicator).memberships
    if not was or not now or not set(now.columns) <= set(new.state.history[-1].made):
        return {}
    labels = counterparts(old, new, indicator)
    if labels is None:
        return dict(zip(now.columns, was.columns, strict=False))
    return {now.columns[int(label) - 1]: was.columns[int(text) - 1] for text, label in labels.items()}


def _swapped(document: Document, swaps: dict[ColumnId, ColumnId]) -> Document:
    """With other identities for variables of the last step."""
    if not swaps:
        return document
    *earlier, entry = document.state.history
    made = {column: document.column(column) for column in entry.made}
    others = {column: record for column, record in document.columns.items() if column not in made}
    recent = replace(document.state, columns=made, history=(entry,))
    state = with_parts(recent, ColumnId, lambda column: swaps.get(column, column))
    return replace(document, state=replace(state, columns=others | state.columns, history=(*earlier, *state.history)))
