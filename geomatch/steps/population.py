"""Saying how many people each row holds."""

from dataclasses import dataclass

import numpy as np

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document.document import Document
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class UsePopulation(Step):
    """Take a `column` as each row's population, which chance levels allow for. It weights nothing.

    A row without a value counts as having no people. None names no population.
    """

    kind = "use_population"
    is_quick = True
    sets = "population"

    column: ColumnId | None

    def title(self, name_of: NameOf) -> str:
        return f"Take {name_of(self.column)} as the population" if self.column else "Take no column as the population"

    def run(self, document: Document, progress: Progress) -> Made:
        if self.column:
            document.check_adds_up(self.column)
            people = document.numbers(self.column)
            if (people < 0).any() or np.isinf(people).any() or not (people > 0).any():
                name = document.name(self.column)
                raise GeomatchError(f"{name} is not a count of people: it must be 0 or more, and above 0 somewhere.")
        return Made(edit=lambda document: document.having(population=self.column))
