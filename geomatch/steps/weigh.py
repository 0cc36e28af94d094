"""Choosing what a row counts for."""

from dataclasses import dataclass

from geomatch.core.progress import Progress
from geomatch.core.records import NameOf
from geomatch.document.document import Document
from geomatch.document.state import Weighting
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class Weigh(Step):
    """Weight rows `by` a column or by `"area"` in indices and counts. None counts each once."""

    kind = "weigh"
    is_quick = True
    sets = "weight_by"

    by: Weighting | None

    def title(self, name_of: NameOf) -> str:
        if self.by is None:
            return "Count each row once"
        return f"Weight rows by {name_of(self.by.column) if self.by.column else 'area'}"

    def run(self, document: Document, progress: Progress) -> Made:
        document.row_weights(self.by, progress)
        return Made(edit=lambda document: document.having(weight_by=self.by))
