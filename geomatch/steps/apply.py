"""Applying a step to a document: the one way in which work is done.

The slow half, `prepare`, can run on a thread while the user goes on. The quick half, `commit`, takes the document as it
is by then.
"""

from dataclasses import dataclass, replace
from itertools import count

from geomatch.core.errors import GeomatchError
from geomatch.core.names import free_name, is_taken
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId, columns_in, parts_of, with_parts
from geomatch.document import edits
from geomatch.document.columns import Column
from geomatch.document.document import Document
from geomatch.document.history import Entry, StepRecord
from geomatch.document.packed import Rows
from geomatch.document.row_record import order_of
from geomatch.maps import arranging
from geomatch.steps.base import Made, Step
from geomatch.version import VERSION


@dataclass(frozen=True, eq=False)
class Prepared:
    """A step's work, and the `inputs` that it was done on."""

    step: Step
    made: Made
    inputs: object

    def is_stale(self, document: Document) -> bool:
        """Whether the step would now give something else, and must be run `again`. A deleted input is refused."""
        return _inputs(document, self.step) != self.inputs

    def again(self, document: Document) -> Step:
        """The step, with another name if its own has been taken meanwhile."""
        name = getattr(self.step, "name", None)
        return _named(self.step, free_name(name, edits.taken_names(document))) if name else self.step


def apply(document: Document, step: Step, progress: Progress = SILENT) -> Document:
    """The document after the step, which is the last entry of its history."""
    return commit(document, prepare(document, step, progress))


def prepare(document: Document, step: Step, progress: Progress = SILENT) -> Prepared:
    """Do a step's work, and change nothing."""
    _check_order(document, step)
    inputs = _inputs(document, step)
    subset = document.state.subset
    if subset is None or step.sees_all_rows:
        return Prepared(step, step.run(document.whole, progress), inputs)
    made = step.run(document.narrowed(), progress)
    columns = {column: new.spread(subset.rows) for column, new in made.columns.items()}
    return Prepared(step, replace(made, columns=columns), inputs)


def commit(document: Document, prepared: Prepared) -> Document:
    """The document with a step's result, and with the step in its history."""
    made = prepared.made
    before = document
    step = with_parts(made.settled or prepared.step, Rows, lambda rows: replace(rows, order=order_of(before)))
    new = _freely_named(made.columns, edits.taken_names(document))
    notes = list(made.notes)
    leads = [column.name for column in new.values() if column.role != "membership"]
    if len(leads) == 1 and hasattr(step, "name"):
        if step.name not in (None, leads[0]):
            notes.append(f"The name {step.name} was taken, so the variable is called {leads[0]}.")
        step = _named(step, leads[0])
    document = document.having(columns=document.columns | new, indicators=document.state.indicators + made.indicators)
    for spec in made.maps:
        document = arranging.with_map(document, spec)
    if made.edit:
        document = made.edit(document)
    names = {column_id: before.name(column_id) for column_id in columns_in((step, made.outcome))}
    names |= {column_id: column.name for column_id, column in new.items()}
    entry = Entry(step, VERSION, tuple(new), names, tuple(dict.fromkeys(notes)), made.outcome)
    return arranging.repaired(document.having(history=(*document.state.history, entry)))


def _check_order(document: Document, step: Step) -> None:
    for rows in parts_of(step, Rows):
        if rows.order and rows.order.is_shuffled(order_of(document)):
            raise GeomatchError(
                f"{step.title(document.name)}: these rows were picked by hand in a layer whose rows stand in another "
                "order. Give the source that the script was written for, or write it again from the saved document."
            )


def _inputs(document: Document, step: Step) -> object:
    state = document.state
    columns = columns_in(step)
    return document.data([*columns, *document.related(columns)]), state.weights, state.common, state.weight_by


def _named(step: StepRecord, name: str) -> Step:
    named: Step = replace(step, name=name)  # type: ignore[type-var, assignment]
    return named


def _freely_named(columns: dict[ColumnId, Column], taken: list[str]) -> dict[ColumnId, Column]:
    """A name that is taken gets a number. An indicator's new memberships are named after it, and follow it."""
    named: dict[ColumnId, Column] = {}
    for column_id, column in columns.items():
        if column_id in named:
            continue
        group = [column_id, *(member for member in columns_in(column.memberships) if member in columns)]
        for number in count(1):
            stem = column.name if number == 1 else f"{column.name}_{number}"
            names = [stem + columns[member].name.removeprefix(column.name) for member in group]
            if not any(is_taken(name, taken) for name in names):
                break
        taken = [*taken, *names]
        named |= {member: replace(columns[member], name=name) for member, name in zip(group, names, strict=True)}
    return named
