"""Saying how many people each row holds."""

from dataclasses import dataclass

from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document.document import Document
from geomatch.document.state import Weighting
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class UsePopulation(Step):
    """Take a `column` as each row's population, which chance levels allow for. It weights nothing. None has none."""

    kind = "use_population"
    is_quick = True
    sets = "population"

    column: ColumnId | None

    def title(self, name_of: NameOf) -> str:
        return f"Take {name_of(self.column)} as the population" if self.column else "Take no column as the population"

    def run(self, document: Document, progress: Progress) -> Made:
        if self.column:
            document.row_weights(Weighting(self.column), progress)  # refuses what is no count of people
        return Made(edit=lambda document: document.having(population=self.column))
