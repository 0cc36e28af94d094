"""Saying that labels mean the same in several columns, or that they do not."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from geomatch.core.errors import GeomatchError, listed
from geomatch.core.names import is_taken
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document.columns import SharedLegend
from geomatch.document.document import Document
from geomatch.document.legends import resolved_style, sharing
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class SameLegend(Step):
    """Make a label mean the same in these `columns`, and in all that share a legend with one of them already.

    With `shared=False`, their labels are arbitrary again. `"none"` does that to every column.
    """

    kind = "same_legend"
    is_quick = True
    sees_all_rows = True
    loose_fields = ("columns",)

    columns: tuple[ColumnId, ...] = ()
    shared: bool = True

    @classmethod
    def from_keywords(cls, document: Document, keywords: Mapping[str, object]) -> Self:
        columns = keywords.get("columns")
        if isinstance(columns, str) and columns.lower() == "none" and not is_taken(columns, document.names):
            return cls(shared=False)
        step = super().from_keywords(document, keywords)
        if step.shared and len(set(step.columns)) < 2:
            raise GeomatchError('A legend is shared by two columns or more. Name them, or give "none".')
        return step

    def title(self, name_of: NameOf) -> str:
        names = listed(map(name_of, self.columns))
        if self.shared:
            return f"Share a legend among {names}"
        return f"Share no legend with {names}" if self.columns else "Share no legend"

    def column_edits(self) -> dict[tuple[ColumnId, str], object]:
        return {(column, "legend"): self for column in self.columns}

    def run(self, document: Document, progress: Progress) -> Made:
        for column in self.columns:
            document.labels(column)
        columns = self.columns
        if self.shared:
            members = [member for column in columns for member in sharing(document.columns, column)]
            columns = tuple(dict.fromkeys([*columns, *members]))
        elif not columns:
            columns = tuple(column for column, record in document.columns.items() if record.legend)
        legend = _legend_for(document, columns) if self.shared and columns else None
        return Made(edit=partial(_with_legend, columns, legend), settled=replace(self, columns=columns))


def _legend_for(document: Document, columns: tuple[ColumnId, ...]) -> SharedLegend:
    """That of hot spots if one of them has it, else any that one has, else one that no other column has."""
    existing = [legend for column in columns if (legend := document.column(column).legend)]
    if existing:
        return min(existing, key=lambda legend: legend.words is None)
    taken = {record.legend.first for record in document.columns.values() if record.legend}
    return SharedLegend(next((column for column in columns if column not in taken), ColumnId()))


def _with_legend(columns: tuple[ColumnId, ...], legend: SharedLegend | None, document: Document) -> Document:
    """A column keeps the names and colours that it had from its former legend."""
    changed = {
        column: replace(document.column(column), legend=legend, style=resolved_style(document.columns, column))
        for column in columns
    }
    return document.having(columns=document.columns | changed)
