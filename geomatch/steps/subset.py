"""Restricting work to some rows."""

from dataclasses import dataclass

from geomatch.core.errors import GeomatchError, counted
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf, columns_in
from geomatch.document.document import Document
from geomatch.document.expressions import Expression
from geomatch.document.packed import Rows
from geomatch.document.state import Subset
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class Restrict(Step):
    """Work only on the rows `where` an expression is true, or on these `rows`, given as booleans. With neither, on all.

    `chosen_from` are the columns by whose values the rows were selected.
    """

    kind = "subset"
    is_quick = True
    sets = "subset"
    loose_fields = ("chosen_from",)
    sees_all_rows = True

    where: Expression | None = None
    rows: Rows | None = None
    chosen_from: tuple[ColumnId, ...] = ()

    def title(self, name_of: NameOf) -> str:
        if self.where:
            return f"Work on the rows where {self.where.to_plain(name_of)}"
        return "Work on the selected rows" if self.rows else "Work on all rows"

    @property
    def replayable(self) -> bool:
        """Earlier releases took a test that names no column, which is now refused."""
        return self.where is None or (not self.where.flaw and not self.where.is_constant)

    def computed_from(self, makes_variables: bool) -> list[ColumnId]:
        return columns_in(self.where)

    def settings_read(self) -> set[str]:
        return super().settings_read() | (self.where.settings_read() if self.where else set())

    def run(self, document: Document, progress: Progress) -> Made:
        if self.where and self.rows:
            raise GeomatchError("Choose a subset either by an expression or by its rows, not both.")
        if self.where:
            rows = Rows.of(self.where.test(document))
            description = str(self.where.to_plain(document.name))
        elif self.rows:
            rows = Rows.of(self.rows.among(len(document)))
            description = "the selected rows"
        else:
            return Made(edit=lambda document: document.having(subset=None))
        if not rows.count:
            raise GeomatchError(f"The subset would be empty: there is no row for {description}.")
        subset = Subset(rows, description, tuple(document.sources(columns_in(self))))
        note = f"Working on {rows.count:,} of {counted(len(document), 'row')}: {description}."
        return Made(notes=(note,), edit=lambda document: document.having(subset=subset))
