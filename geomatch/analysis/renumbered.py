"""What a renumbered clustering has of its original and of its reference."""

from typing import NamedTuple

from geomatch.core.records import ColumnId, columns_in
from geomatch.document.document import Document


class _Renumbering(NamedTuple):
    """A copy of an `indicator` with the labels of a `reference`."""

    indicator: ColumnId
    reference: ColumnId


def _renumbering(document: Document, column: ColumnId) -> _Renumbering | None:
    entry = document.origin(column)
    return _Renumbering(*columns_in(entry.step)) if entry and entry.step.kind == "renumber" else None


def first_of_series(document: Document, column: ColumnId) -> ColumnId:
    """The clustering that its labels go back to. Where two have the same, a label means the same type in both."""
    while step := _renumbering(document, column):
        column = step.reference
    return column


def original_of(document: Document, column: ColumnId) -> ColumnId:
    """The clustering that this one is a copy of under other labels, which may have been deleted. Or else itself."""
    while step := _renumbering(document, column):
        column = step.indicator
    return column
