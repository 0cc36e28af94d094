"""What a change to the history would do, worked out without running anything."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from geomatch.core.errors import GeomatchError, and_more
from geomatch.core.records import ColumnId, columns_in
from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.steps import catalogue
from geomatch.steps.base import Step
from geomatch.steps.delete import Delete
from geomatch.steps.join import Join
from geomatch.version import VERSION

_MOST_LISTED = 12
_DATA_PARTS = ("values", "missing", "vouched", "per_row", "ignored")
_FIXED_KINDS = {
    "open": "A document has one source. To work on another, run its script on that.",
    "add_context": "A context layer changes no result. Remove it from the maps, and add another.",
    "remove_context": "A context layer changes no result. Add it to the maps again.",
}

Context = dict[object, object]


@dataclass(frozen=True, eq=False)
class Plan:
    """Steps go by their position in the document's history. `steps` has those that stay, in their new order.

    The user has `changed` some. Those and what rests on them `run`, but for the `stranded`, which cannot.
    Others are `revived` only for a variable of theirs that has been deleted and is needed on the way.
    """

    document: Document
    title: str
    steps: dict[int, Step]
    changed: frozenset[int]
    run: frozenset[int]
    stranded: frozenset[int]
    revived: frozenset[int]

    @property
    def history(self) -> tuple[Entry, ...]:
        return self.document.state.history

    @property
    def removed(self) -> list[int]:
        return [position for position in range(len(self.history)) if position not in self.steps]

    @cached_property
    def rerun_columns(self) -> set[ColumnId]:
        """The variables of the steps that run."""
        return {column for position in self.run for column in self.history[position].made}

    @property
    def needs_source(self) -> bool:
        """Whether it reaches back to rows that an overlay, a dissolve or an export has replaced."""
        first = catalogue.first_on_these_rows(self.history)
        return any(position < first for position in (*self.changed, *self.removed))

    def consequences(self, done: bool = False) -> list[str]:
        """A sentence for each kind of thing that it will do to other steps, or has `done`."""
        run = [position for position in self.steps if position in self.run and self._has_result(position)]
        picked = [
            position
            for position, step in self.steps.items()
            if self.rerun_columns.intersection(getattr(step, "chosen_from", ()))
        ]
        groups = {
            "Removed" if done else "Will be removed": self.removed,
            "Ran again" if done else "Will run again": [position for position in run if position not in self.changed],
            "Cannot run again, and marked as made from earlier values": sorted(self.stranded),
            "Still the same rows, though picked from a variable that changes": picked,
            "Recorded by another version, so the result may differ": [
                position for position in run if self.history[position].version != VERSION
            ],
        }
        return [f"{what}: {self._listed(positions)}." for what, positions in groups.items() if positions]

    def _listed(self, positions: Sequence[int]) -> str:
        """With semicolons, since titles hold commas."""
        titles = [numbered(self.history, position) for position in positions[:_MOST_LISTED]]
        return and_more(titles, len(positions), "; ")

    def _has_result(self, position: int) -> bool:
        return has_result(self.history[position], self.steps[position])


def numbered(history: Sequence[Entry], position: int) -> str:
    """A step as the user knows it: its title and its number."""
    return f"{catalogue.title(history[position])} (step {position + 1})"


def has_result(entry: Entry, step: Step) -> bool:
    """Whether it works something out, which a renaming or a choice of colours does not."""
    redraws = any(part == "values" for _, part in step.column_edits())
    return bool(entry.made) or step.keeps_a_result or step.sets == "subset" or redraws


def to_change(document: Document, position: int, step: Step) -> Plan:
    """Put a step in the place of the one at `position`. Later variables that it uses are made before it."""
    check_position(document, position)
    history = document.state.history
    if step.kind != history[position].step.kind:
        raise GeomatchError(f"{numbered(history, position)} can only be changed into a step of its own kind.")
    if edited := _edited_by_hand(history[position]):
        raise GeomatchError(
            f"Another program has edited {document.name(edited[0])}, and changing its step would discard those edits. "
            "Run a copy of the step, or remove it."
        )
    steps = _steps_of(history) | {position: step}
    order = _with_inputs_first(document, steps, position)
    return _planned(document, f"Change Step {position + 1}", {at: steps[at] for at in order}, {position})


def to_remove(document: Document, position: int) -> Plan:
    """Take out the step at `position`, and those that use its variables."""
    check_position(document, position)
    history = document.state.history
    if catalogue.step_of(history[position]).replaces_rows:
        raise GeomatchError(f"{numbered(history, position)} made this layer. Open its source to do without it.")
    gone = set(history[position].made)
    steps = {}
    for at, step in _steps_of(history).items():
        if at != position and (trimmed := without_columns(step, gone)):
            steps[at] = trimmed
        else:
            gone.update(history[at].made)
    return _planned(document, f"Remove Step {position + 1}", steps, set())


def to_update(document: Document, renewed: Mapping[int, Step] | None = None) -> Plan:
    """Run again what another program has outdated, and the `renewed` steps, which have been given their files."""
    steps = _steps_of(document.state.history) | dict(renewed or {})
    return _planned(document, "Update", steps, set(renewed or ()), updating=True)


def without_columns(step: Step, gone: Collection[ColumnId]) -> Step | None:
    """The step without these columns, or None if it needs one or is left with nothing to do."""
    if not any(column in gone for column in columns_in(step)):
        return step
    fields: dict[str, object] = {}
    for name in step.loose_fields:
        value = getattr(step, name)
        kept = [column for column in value if column not in gone]
        fields[name] = {column: value[column] for column in kept} if isinstance(value, dict) else tuple(kept)
    trimmed: Step = replace(step, **fields)  # type: ignore[type-var]
    if any(column in gone for column in columns_in(trimmed)):
        return None
    return None if step.column_edits() and not trimmed.column_edits() else trimmed


def edits_of(entry: Entry, step: Step) -> dict[tuple[ColumnId, str], object]:
    """What the step sets of existing columns. One that redraws a copy leaves the original's values."""
    return {key: value for key, value in step.column_edits().items() if not (entry.made and key[1] == "values")}


def check_position(document: Document, position: int) -> None:
    """Refuse a step that is not there, or is of a kind that cannot be changed."""
    history = document.state.history
    if not 0 <= position < len(history):
        raise GeomatchError(f"There is no step {position + 1}. The history has steps 1 to {len(history)}.")
    if reason := _FIXED_KINDS.get(history[position].step.kind):
        raise GeomatchError(reason)


def _steps_of(history: Sequence[Entry]) -> dict[int, Step]:
    return dict(enumerate(map(catalogue.step_of, history)))


def _with_inputs_first(document: Document, steps: dict[int, Step], position: int) -> list[int]:
    """The positions, with the later steps that make or prepare the changed step's new columns moved before it."""
    history = document.state.history
    own = set(history[position].made)
    wanted = set(columns_in(steps[position])) - set(columns_in(history[position].step))
    earlier: list[int] = []
    for at in reversed(range(position + 1, len(history))):
        prepared = {column for column, part in edits_of(history[at], steps[at]) if part in _DATA_PARTS[:4]}
        if wanted.intersection(history[at].made) or (wanted & prepared and own.isdisjoint(columns_in(steps[at]))):
            wanted.update(columns_in(steps[at]))
            earlier.append(at)
    if circular := wanted & own:
        name = document.name(circular.pop())
        raise GeomatchError(f"{numbered(history, position)} makes {name}, so it cannot use that or what rests on it.")
    later = [at for at in range(position + 1, len(history)) if at not in earlier]
    return [*range(position), *reversed(earlier), position, *later]


class _Inputs:
    """Follows a history, and gives each step a context that is equal wherever it has the same inputs."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._tokens: Context = {}
        self._setters: dict[str, Step] = {}

    def context(self, step: Step) -> Context:
        settings = step.settings_read()
        columns = step.computed_from(True)
        columns += columns_in(
            [self._document.column(column).recipe for column in columns if self._document.has(column)]
        )
        columns += columns_in([self._setters.get(setting) for setting in settings - {"subset"}])
        keys = [*settings, *((column, part) for column in columns for part in _DATA_PARTS)]
        return {key: token for key in keys if (token := self._tokens.get(key))}

    def record(self, entry: Entry, step: Step, token: object) -> None:
        self._tokens |= {(column, "values"): token for column in entry.made}
        for (column, part), value in edits_of(entry, step).items():
            self._tokens[column, part] = token if part == "values" else value
        if step.sets:
            self._tokens[step.sets] = token
            self._setters[step.sets] = step


def _planned(document: Document, title: str, steps: dict[int, Step], changed: set[int], updating: bool = False) -> Plan:
    history = document.state.history
    old = _Inputs(document)
    contexts = []
    for position, step in _steps_of(history).items():
        contexts.append(old.context(step))
        old.record(history[position], step, ("kept", position))
    new = _Inputs(document)
    run = set()
    stranded: set[int] = set()
    first = catalogue.first_on_these_rows(history)
    for position, step in steps.items():
        entry = history[position]
        is_outdated = updating and entry.outdated is not None and entry.outdated.concerns_inputs(entry.made)
        if position in changed:
            run.add(position)
        elif (is_outdated and position >= first) or new.context(step) != contexts[position]:
            (run if _can_rerun(entry, step) else stranded).add(position)
        new.record(entry, step, ("run" if position in run else "kept", position))
    stranded = {position for position in stranded if has_result(history[position], steps[position])}
    revived = _revived(document, steps, run)
    return Plan(document, title, steps, frozenset(changed), frozenset(run), frozenset(stranded), frozenset(revived))


def _can_rerun(entry: Entry, step: Step) -> bool:
    """A join keeps its stored values, and so does a variable that was edited by hand in another program."""
    return step.replayable and not isinstance(step, Join) and not _edited_by_hand(entry)


def _edited_by_hand(entry: Entry) -> list[ColumnId]:
    return [column for column in entry.made if entry.outdated and column in entry.outdated.edited]


def _revived(document: Document, steps: dict[int, Step], run: set[int]) -> Iterable[int]:
    history = document.state.history
    undeleted = [
        entry.step for at, entry in enumerate(history) if isinstance(entry.step, Delete) and steps.get(at) != entry.step
    ]
    needed = set(columns_in(undeleted))
    for position, step in reversed(steps.items()):
        entry = history[position]
        is_lacking = any(column in needed and not document.has(column) for column in entry.made)
        is_revived = is_lacking and not step.is_quick and _can_rerun(entry, step)
        if is_revived:
            yield position
        if is_revived or ((position in run or step.is_quick) and has_result(entry, step)):
            needed.update(columns_in((step, entry.step)))
