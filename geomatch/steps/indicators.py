"""Choosing which columns are compared."""

from dataclasses import dataclass

from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document.document import Document
from geomatch.maps import arranging
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class ChooseIndicators(Step):
    """Compare these `indicators`, and no others, as clusterings."""

    kind = "choose_indicators"
    is_quick = True
    loose_fields = ("indicators",)
    sees_all_rows = True

    indicators: tuple[ColumnId, ...]

    def title(self, name_of: NameOf) -> str:
        return "Choose indicators"

    def run(self, document: Document, progress: Progress) -> Made:
        for indicator in self.indicators:
            document.labels(indicator)
        return Made(edit=self._chosen)

    def _chosen(self, document: Document) -> Document:
        reference = document.state.reference if document.state.reference in self.indicators else None
        return arranging.filling_maps(document.having(indicators=self.indicators, reference=reference), self.indicators)
