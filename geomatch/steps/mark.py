"""Saving a selection as a variable."""

from dataclasses import dataclass

from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document import edits
from geomatch.document.columns import Column
from geomatch.document.document import Document
from geomatch.document.packed import Rows
from geomatch.document.values import flags
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class Mark(Step):
    """Make a variable that is 1 in these `rows`, given as booleans, and 0 in the others.

    `chosen_from` are the columns by whose values they were selected.
    """

    kind = "mark"
    is_quick = True
    loose_fields = ("chosen_from",)
    sees_all_rows = True

    rows: Rows
    name: str = "SELECTED"
    chosen_from: tuple[ColumnId, ...] = ()

    def title(self, name_of: NameOf) -> str:
        return f"Save the selection as {self.name}"

    def computed_from(self, makes_variables: bool) -> list[ColumnId]:
        return []

    def run(self, document: Document, progress: Progress) -> Made:
        edits.check_name(document, self.name)
        return Made({ColumnId(): Column(self.name, flags(self.rows.among(len(document))), "selection")})
