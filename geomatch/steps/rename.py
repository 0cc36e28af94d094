"""Renaming a variable."""

from dataclasses import dataclass

from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document import edits
from geomatch.document.document import Document
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class Rename(Step):
    """Call the variable `column` by the name `to`. Nothing else changes."""

    kind = "rename"
    is_quick = True
    sees_all_rows = True

    column: ColumnId
    to: str

    def title(self, name_of: NameOf) -> str:
        return f"Rename {name_of(self.column)} to {self.to}"

    def column_edits(self) -> dict[tuple[ColumnId, str], object]:
        return {(self.column, "name"): self.to}

    def run(self, document: Document, progress: Progress) -> Made:
        return Made(edit=self._renamed)

    def _renamed(self, document: Document) -> Document:
        edits.check_name(edits.without_column(document, self.column), self.to)
        return edits.changed(document, self.column, name=self.to)
