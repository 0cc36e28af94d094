"""Saying which numbers stand for a missing value."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from geomatch.core.errors import GeomatchError, counted, listed
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document import edits
from geomatch.document.document import Document
from geomatch.stats.missing import code_text, holds
from geomatch.steps.base import Follow, Made, Step


@dataclass(frozen=True)
class Missing(Step):
    """Count these `codes`, such as -999, as missing values in the `columns`. The saved values stay as they are.

    With no codes, or with `complete`, every other value is a true one, even if it looks like a code.
    """

    kind = "missing"
    is_quick = True
    loose_fields = ("columns",)
    sees_all_rows = True

    columns: tuple[ColumnId, ...]
    codes: tuple[float, ...] = ()
    complete: bool = False

    def title(self, name_of: NameOf) -> str:
        names = listed(map(name_of, self.columns), 4)
        if not self.codes:
            return f"Take every value of {names} as true"
        return f"Take {listed(map(code_text, self.codes), 4)} as missing in {names}"

    def column_edits(self) -> dict[tuple[ColumnId, str], object]:
        return {
            (column, part): (self.codes, self.complete) for column in self.columns for part in ("missing", "vouched")
        }

    def relabelled(self, follow: Follow) -> Self:
        """In a clustering, a code is a label."""
        by_column = {
            tuple(_number(str(follow(column, code_text(code)))) for code in self.codes) for column in self.columns
        }
        if len(by_column) > 1:
            raise GeomatchError("Its codes are labels of a clustering, and would no longer be the same in each column.")
        return replace(self, codes=by_column.pop()) if by_column else self

    def run(self, document: Document, progress: Progress) -> Made:
        counts = {column: _count(document, column, self.codes) for column in self.columns}
        row_counts = (f"{counted(count, 'row')} of {document.name(column)}" for column, count in counts.items())
        notes = (
            (f"{listed(map(code_text, self.codes))} counts as missing in {listed(row_counts)}.",) if self.codes else ()
        )
        return Made(notes=notes, edit=self._edit)

    def _edit(self, document: Document) -> Document:
        for column_id in self.columns:
            column = document.column(column_id)
            # As a label, a code is no cluster.
            ignored = column.style.ignored - _labels(column.missing or ()) | _labels(self.codes)
            style = replace(column.style, ignored=ignored)
            vouched = self.complete or not self.codes
            document = edits.changed(document, column_id, missing=self.codes, vouched=vouched, style=style)
        return document


def _labels(codes: Iterable[float]) -> frozenset[str]:
    return frozenset(map(code_text, codes))


def _count(document: Document, column: ColumnId, codes: Iterable[float]) -> int:
    values = document.stored_numbers(column)
    return sum(int(holds(values, code).sum()) for code in codes)


def missing_steps(document: Document, missing: object) -> list[Missing]:
    """The steps for the option `missing`: `CODE`, `COLUMN=CODE` or `none`, a list of them, or codes by column.

    A code without a column is missing wherever it occurs.
    """
    everywhere: list[float | None] = []
    by_column: dict[ColumnId, list[float | None]] = {}
    for name, codes in _pairs(missing):
        wanted = everywhere if name is None else by_column.setdefault(document.find(name), [])
        wanted += parsed_codes(codes)
    for column in document.numeric_columns() if everywhere else ():
        with suppress(GeomatchError):  # text that only starts as numbers
            known = document.column(column).missing or ()
            occurring: list[float | None] = [
                code for code in everywhere if code is not None and _count(document, column, [code])
            ]
            if None in everywhere and document.suspected_codes(column):
                occurring.append(None)
            if occurring:
                by_column[column] = [*by_column.get(column, known), *occurring]
    alike: dict[tuple[tuple[float, ...], bool], list[ColumnId]] = {}
    for column, given in by_column.items():
        choice = tuple(sorted({code for code in given if code is not None})), None in given
        if choice != (document.column(column).missing, bool(document.column(column).vouched)):
            alike.setdefault(choice, []).append(column)
    return [Missing(tuple(columns), *choice) for choice, columns in alike.items()]


def _pairs(missing: object) -> list[tuple[object, object]]:
    """Each column, or None for all, with its codes."""
    if isinstance(missing, Mapping):
        return list(missing.items())
    split = [str(item).rpartition("=") for item in _items(missing)]
    return [(name or None, codes) for name, _, codes in split]


def _items(given: object) -> list[object]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def parsed_codes(given: object) -> list[float | None]:
    """Numbers, or text that lists them with commas. None stands for `none`."""
    texts = [text.strip() for item in _items(given) or [None] for text in str(item).split(",")]
    return [None if text.lower() == "none" else _number(text) for text in texts]


def _number(text: str) -> float:
    with suppress(ValueError):
        if np.isfinite(code := float(text.replace("−", "-"))):
            return code
    raise GeomatchError(f"“{text}” is not a code for a missing value. Give a number such as -999, or none.")
