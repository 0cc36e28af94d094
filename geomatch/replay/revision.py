"""Carrying out a plan: one walk through the history as it was, and one as it is to be.

What differs between the ends of the two walks is the change. All else stays as the user has it, such as the maps.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import TypeVar

from geomatch.core.errors import GeomatchError, listed
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId, columns_in, fields_of, with_parts
from geomatch.document.columns import Column, Style
from geomatch.document.document import Document
from geomatch.document.expressions import Expression
from geomatch.document.history import Entry, Outdated
from geomatch.maps import arranging
from geomatch.maps.colours import Places
from geomatch.replay.counterparts import counterparts, relabelled, renumberings
from geomatch.replay.plan import Plan, has_result, numbered, without_columns
from geomatch.replay.recolouring import kept_places
from geomatch.replay.walk import Walk
from geomatch.stats.labels import Label
from geomatch.steps import catalogue
from geomatch.steps.base import Step
from geomatch.steps.colouring import with_colour_places
from geomatch.steps.join import Join
from geomatch.steps.style import Restyle

Record = TypeVar("Record")
_SETTINGS = ("subset", "weights", "weight_by", "common", "geographies", "population")


class NoCounterpart(GeomatchError):
    """A step names a cluster of a `column` that none of its new clusters, the `options`, stands for."""

    def __init__(self, document: Document, column: ColumnId, label: str) -> None:
        self.name = document.name(column)
        self.label = label
        self.options = document.column(column).all_labels().values
        super().__init__(f"Cluster {label} of {self.name} has no counterpart among its new clusters.")


class Held(GeomatchError):
    """The later step at `position` cannot follow the change, for a `reason`. The revision can go on from there."""

    def __init__(self, plan: Plan, position: int, reason: GeomatchError) -> None:
        self.position = position
        self.reason = reason
        self.fact = f"The change is held at {numbered(plan.history, position)}. {reason}"
        remedy = f"Leave that step out with `drop={position + 1}`"
        if isinstance(reason, NoCounterpart):
            remedy += f', or give one of {listed(reason.options, 20)} in `choose="{reason.name}:{reason.label}=NEW"`'
        super().__init__(f"{self.fact} {remedy}.")


class Revision:
    """`run` can be called again after `Held`, once the step is among the `dropped` or a label has been `chosen`.

    `chosen` goes by a column's name and its old label. With a `source`, all steps are run on that.
    """

    def __init__(self, plan: Plan, source: Document | None = None) -> None:
        assert plan.needs_source == (source is not None)
        self.plan = plan
        self.dropped: set[int] = set()
        self.chosen: dict[tuple[str, str], str] = {}
        self.notes: list[str] = []
        self._from_source = plan.needs_source
        self._old = Walk(plan.document, source)
        self._new = Walk(plan.document, source)
        self._before: dict[int, Document] = {}
        self._left = [position for position in plan.steps if position >= self._new.first]
        self._left_out: set[int] = set()
        self._gone: set[ColumnId] = set()
        self._unmade: set[ColumnId] = set()
        self._colour_places: dict[ColumnId, Places] = {}

    def run(self, progress: Progress = SILENT) -> None:
        """Do the work, on any thread."""
        if not self._before:
            self._retrace(progress.part(0, 0.5 if self._from_source else 0.05))
        progress = progress.part(0.5 if self._from_source else 0.05, 1)
        slow = [at for at in self._left if at in self.plan.run and not self.plan.steps[at].is_quick]
        while self._left:
            position = self._left[0]
            done = sum(at not in self._left for at in slow)
            part = progress.step(done, len(slow) + 1)
            part.update(0, catalogue.title(self.plan.history[position]))
            try:
                self._take(position, part)
            except GeomatchError as error:
                if position in self.plan.changed:
                    raise
                raise Held(self.plan, position, error) from error
            self._left.pop(0)
        self._new.check_settings()
        rerun = self._new.document.columns if self._from_source else self.plan.rerun_columns
        self._colour_places = kept_places(self.plan.document, self._new.document, rerun)

    def account(self) -> list[str]:
        """What it has done, in sentences."""
        carried_out = replace(self.plan, run=self.plan.run - self._left_out)
        return list(dict.fromkeys([*carried_out.consequences(done=True), *self.notes]))

    def _retrace(self, progress: Progress) -> None:
        """Find the document as each step met it."""
        history = self.plan.history
        before = {}
        for position in range(self._old.first, len(history)):
            before[position] = self._old.document
            step = catalogue.step_of(history[position])
            part = progress.step(position, len(history))
            if self._from_source or position in self.plan.revived:
                self._old.run(position, step, part)
            else:
                self._old.keep(position, step, part, strict=False)
        self._before = before | {len(history): self._old.document}

    def _take(self, position: int, progress: Progress) -> None:
        plan = self.plan
        entry = plan.history[position]
        step = without_columns(plan.steps[position], self._gone)
        if step is None and position not in self.dropped:
            needed = [column for column in columns_in(plan.steps[position]) if column in self._unmade]
            if needed and has_result(entry, plan.steps[position]) and position not in plan.stranded:
                raise GeomatchError(f"It uses {entry.name(needed[0])}, which is no longer made.")
        if step is None or position in self.dropped:
            self._gone.update(entry.made)
            self._left_out.add(position)
            self.notes.append(f"Left out: {numbered(plan.history, position)}.")
        elif position in plan.stranded and not self._from_source:
            outdated = replace(entry.outdated or Outdated(), left_behind=True)
            self._new.take_stored(replace(entry, outdated=outdated))
        else:
            step = step if position in plan.changed else self._following(position, step)
            freed = set(self._before[position].names) - set(self._new.document.names)
            is_rerun = position in plan.run or position in plan.revived or self._from_source
            if is_rerun or _was_numbered(entry, freed):
                self._rerun(position, step, progress)
            elif isinstance(step, Join) and self._before[position].names != self._new.document.names:
                self._new.take_stored(replace(entry, step=step.taking_only(catalogue.made_names(entry))))
            else:
                self._new.keep(position, step, progress, strict=True)

    def _rerun(self, position: int, step: Step, progress: Progress) -> None:
        entry = self.plan.history[position]
        self._new.run(position, step, progress, self._before[position + 1])
        self._new.inherit_marks()
        unmade = {column for column in entry.made if not self._new.document.has(column)}
        self._gone |= unmade
        self._unmade |= unmade
        if has_result(entry, step):
            redone = self._new.document.state.history[-1]
            self.notes += catalogue.further_notes(redone) if position in self.plan.changed else redone.notes
        self.notes += renumberings(self._before[position + 1], self._new.document, entry.made, self._present_name)

    def _present_name(self, column: ColumnId) -> str:
        """A later step may have renamed it."""
        return (self.plan.document if self.plan.document.has(column) else self._new.document).name(column)

    def _following(self, position: int, step: Step) -> Step:
        """The step with the counterpart of each cluster that it names."""
        old = self._before[position]
        new = self._new.document

        @cache
        def mapping(column: ColumnId) -> dict[str, Label] | None:
            return counterparts(old, new, column)

        def follow(column: ColumnId, label: Label) -> Label:
            if (labels := mapping(column)) is None:
                return label
            known = old.column(column).all_labels()
            text = str(label) if (code := known.find(label)) is None else known.texts[code]
            if text in labels:
                return labels[text]
            options = new.column(column).all_labels()
            if code is None and options.find(label) is None:
                return label
            if (choice := self.chosen.get((new.name(column), text))) is None:
                raise NoCounterpart(new, column, text)
            return options.values[options.code_of(choice, new.name(column))]

        def follow_in(expression: Expression) -> Expression:
            followed = relabelled(expression, follow, lambda column: mapping(column) is not None, new)
            return expression if followed == expression else followed

        if isinstance(step, Restyle) and old.has(step.indicator) and new.has(step.indicator):
            restyle = step.carried_over(old.style(step.indicator), new.style(step.indicator), mapping, follow)
            if unplaced := (restyle.unplaced or ())[len(step.unplaced or ()) :]:
                name = self._present_name(step.indicator)
                self.notes.append(
                    f"No new cluster of {name} takes over {listed(unplaced)}. The history keeps that for you to reuse."
                )
            return restyle
        return with_parts(step.relabelled(follow), Expression, follow_in)

    def applied_to(self, document: Document) -> Document:
        """The plan's document with the change. Its maps may have been rearranged meanwhile."""
        return with_colour_places(self._changed(document), self._colour_places)

    def _changed(self, document: Document) -> Document:
        old = self._old.document
        new = self._new.document
        if self._from_source:
            return arranging.repaired(new.having(palette=document.state.palette))
        columns = {column: self._column(document, column) for column in new.columns}
        if lacking := [column for column in columns if column in self._new.stand_ins and not old.has(column)]:
            raise GeomatchError(f"{new.name(lacking[0])} has been deleted, and its step cannot make it again.")
        columns = {
            column: record
            for column, record in columns.items()
            if column not in self._new.stand_ins and (document.has(column) or not old.has(column))
        }
        if list(old.columns) == list(new.columns):
            columns = {column: columns[column] for column in document.columns}
        indicators = _indicators(document.state.indicators, old.state.indicators, new.state.indicators)
        state = _merged(document.state, old.state, new.state, _SETTINGS)
        display = _merged(state.display, old.state.display, new.state.display, ["projection"])
        state = replace(state, columns=columns, history=new.state.history, indicators=indicators, display=display)
        return arranging.repaired(replace(document, state=state))

    def _column(self, document: Document, column: ColumnId) -> Column:
        old = self._old.document
        new = self._new.document
        now = new.column(column)
        if not (document.has(column) and old.has(column)):
            return now
        was = old.column(column)
        stored = document.column(column)
        is_same = was.values is now.values or was.values.array.equals(now.values.array)
        if is_same and column not in self.plan.rerun_columns:
            parts = [part.name for part in fields_of(Column) if part.name not in ("values", "style")]
            style = _merged(stored.style, was.style, now.style, ["names", "colours", "ignored"])
            return replace(_merged(stored, was, now, parts), style=style)
        values = stored.values if stored.values.array.equals(now.values.array) else now.values
        return replace(
            now,
            values=values,
            label=now.label or (None if was.label else stored.label),
            style=self._style(stored, column),
        )

    def _style(self, stored: Column, column: ColumnId) -> Style:
        """The new style, with any names and colours that no step gave, as in a file of the first format."""
        was = self._old.document.column(column).style
        now = self._new.document.column(column).style
        if stored.style != was:
            labels = counterparts(self._old.document, self._new.document, column)
            unrecorded = Restyle(column, stored.style.names, stored.style.colours)
            with suppress(GeomatchError):
                carried = unrecorded.carried_over(was, now, lambda _: labels, lambda _, label: label)
                return Style(carried.names or {}, carried.colours or {}, now.ignored)
        return now


def _indicators(stored: Sequence[ColumnId], old: Sequence[ColumnId], new: Sequence[ColumnId]) -> tuple[ColumnId, ...]:
    """The `new` ones, with the differences that the `stored` have from the `old`, which no step accounts for."""
    if list(stored) == list(old):
        return tuple(new)
    kept = [column for column in stored if column in new or column not in old]
    return (*kept, *(column for column in new if column not in old))


def _was_numbered(entry: Entry, freed: set[str]) -> bool:
    """Whether several variables of a run got a number for a name that is now free, and so would not in a script."""
    if len(entry.made) < 2 or isinstance(entry.step, Join) or not catalogue.step_of(entry).replayable or entry.outdated:
        return False
    return any(re.sub(r"_[0-9]+$", "", name) in freed - {name} for name in catalogue.made_names(entry))


def _merged(stored: Record, old: Record, new: Record, fields: Iterable[str]) -> Record:
    """The stored record, with those fields of the `new` one that differ from the `old`."""
    changes = {name: getattr(new, name) for name in fields if getattr(new, name) != getattr(old, name)}
    return replace(stored, **changes)  # type: ignore[type-var]
