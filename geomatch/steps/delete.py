"""Deleting a variable."""

from dataclasses import dataclass
from functools import partial

from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document import edits
from geomatch.document.document import Document
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class Delete(Step):
    """Delete the variable `column`. What was made from it keeps its values."""

    kind = "delete"
    is_quick = True
    sees_all_rows = True

    column: ColumnId

    def title(self, name_of: NameOf) -> str:
        return f"Delete {name_of(self.column)}"

    def run(self, document: Document, progress: Progress) -> Made:
        return Made(edit=partial(edits.without_column, column=self.column))
