"""A reference geography has no variables of its own, so it is judged on those of the clustering beside it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from geomatch.analysis import scoring
from geomatch.analysis.validation import Validation, validation
from geomatch.core.errors import listed
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document


@dataclass(frozen=True, eq=False)
class Beside:
    """The first of the `clusterings` that has variables lends them to each geography that has none."""

    original: Document
    clusterings: Sequence[ColumnId]

    @cached_property
    def lender(self) -> ColumnId | None:
        document = self.original
        rivals = (column for column in self.clusterings if column not in document.state.geographies)
        return next((column for column in rivals if scoring.usable_recipe(document, column)), None)

    @cached_property
    def borrowers(self) -> list[ColumnId]:
        document = self.original
        geographies = document.state.geographies if self.lender else ()
        return [column for column in geographies if not (document.recipe(column) or document.column(column).piece_of)]

    @cached_property
    def document(self) -> Document:
        """In which the `borrowers` have those variables. It is for judging, and never to be kept."""
        document = self.original
        if self.lender is None or not self.borrowers:
            return document
        recipe = document.recipe(self.lender)
        lent = {column: replace(document.column(column), recipe=recipe) for column in self.borrowers}
        return document.having(columns=document.columns | lent)

    @property
    def note(self) -> str:
        """Says what was lent. Empty if nothing was."""
        if self.lender is None or not self.borrowers:
            return ""
        label = self.original.label
        verb = "is" if len(self.borrowers) == 1 else "are"
        return f"{listed(map(label, self.borrowers))} {verb} judged on the variables of {label(self.lender)}."

    def validation(
        self,
        indicator: ColumnId,
        sample: int | None = None,
        distances: np.ndarray | None = None,
        progress: Progress = SILENT,
    ) -> Validation:
        """That of a clustering or of a geography, whose `basis` says whose variables it has."""
        document = self.document
        judged = validation(document, indicator, sample, distances, progress)
        if self.lender is None or judged.recipe is None or indicator not in self.borrowers:
            return judged
        variables = judged.recipe.describe(document.label)
        return replace(judged, basis=f"the variables of {document.label(self.lender)}: {variables}")
