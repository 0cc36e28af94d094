"""Marking states, districts and the like, which clusterings are held against but do not compete with."""

from dataclasses import dataclass

from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document.document import Document
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class MarkGeographies(Step):
    """Make these `columns`, and no others, the reference geographies. With `compare`, they are indicators too.

    One is never in the closest or farthest pair, the most typical clustering, or the reference for colours.
    """

    kind = "geographies"
    is_quick = True
    sets = "geographies"
    loose_fields = ("columns",)
    sees_all_rows = True

    columns: tuple[ColumnId, ...] = ()
    compare: bool = False

    def title(self, name_of: NameOf) -> str:
        return "Mark reference geographies"

    def run(self, document: Document, progress: Progress) -> Made:
        for column in self.columns:
            document.labels(column)
        return Made(edit=self._marked)

    def _marked(self, document: Document) -> Document:
        clusterings = tuple(column for column in document.state.indicators if column not in self.columns)
        indicators = (*clusterings, *self.columns) if self.compare else clusterings
        return document.having(geographies=self.columns, indicators=indicators)
