"""Choosing what an indicator's legend adds up."""

from dataclasses import dataclass

from geomatch.analysis.sums import amounts_of
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document import edits
from geomatch.document.columns import Summed
from geomatch.document.document import Document
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class ShowSums(Step):
    """In an `indicator`'s legend, show each cluster's sum `of` a column, or without one its rows, unless `hidden`."""

    kind = "show_sums"
    is_quick = True
    sees_all_rows = True

    indicator: ColumnId
    of: ColumnId | None = None
    hidden: bool = False

    def title(self, name_of: NameOf) -> str:
        if self.hidden:
            return f"Hide the sums of {name_of(self.indicator)}"
        return f"Add up {name_of(self.of) if self.of else 'the rows'} in the legend of {name_of(self.indicator)}"

    def column_edits(self) -> dict[tuple[ColumnId, str], object]:
        return {(self.indicator, "summed"): (self.of, self.hidden)}

    def run(self, document: Document, progress: Progress) -> Made:
        amounts_of(document, self.of)  # refuses a column that cannot be added up
        summed = None if self.hidden else Summed(self.of)
        return Made(edit=lambda current: edits.changed(current, self.indicator, summed=summed))
