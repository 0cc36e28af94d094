"""Maps of one numeric column."""

from dataclasses import dataclass

import numpy as np

from geomatch.progress import Progress
from geomatch.records import ColumnId
from geomatch.workspace.document import Document
from geomatch.workspace.maps.base import Map
from geomatch.workspace.themes import Theme, graded, quantiles


@dataclass(frozen=True)
class VariableMap(Map):
    """A map whose classes are ranges of a variable."""

    variable: ColumnId

    @property
    def column(self) -> ColumnId:
        return self.variable


@dataclass(frozen=True)
class QuantileMap(VariableMap):
    """Classes with about as many rows in each."""

    kind = "quantiles"

    def theme(self, document: Document, progress: Progress) -> Theme:
        return quantiles(document.name(self.variable), document.numbers(self.variable))


@dataclass(frozen=True)
class MembershipMap(VariableMap):
    """How far each row belongs to one fuzzy cluster, in tenths."""

    kind = "membership"

    def theme(self, document: Document, progress: Progress) -> Theme:
        title = f"Membership {document.name(self.variable)}"
        return graded(title, document.numbers(self.variable), np.arange(11) / 10, "sequential")
