"""Maps of one numeric column."""

from dataclasses import dataclass, field

import numpy as np

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.maps.base import Map
from geomatch.maps.themes import CLASSES, MAX_CLASSES, Theme, graded, quantiles


@dataclass(frozen=True)
class VariableMap(Map):
    """A map whose classes are ranges of a variable."""

    variable: ColumnId

    @property
    def column(self) -> ColumnId:
        return self.variable


@dataclass(frozen=True)
class ClassedMap(Map):
    """A map whose number of `classes` can be chosen."""

    classes: int = field(default=CLASSES, kw_only=True)

    def __post_init__(self) -> None:
        if not 2 <= self.classes <= MAX_CLASSES:
            raise GeomatchError(f"A map has from 2 to {MAX_CLASSES} classes, not {self.classes}.")


@dataclass(frozen=True)
class QuantileMap(VariableMap, ClassedMap):
    """Classes with about as many rows in each."""

    kind = "quantiles"

    def theme(self, document: Document, progress: Progress) -> Theme:
        return quantiles(document.label(self.variable), document.numbers(self.variable), classes=self.classes)


@dataclass(frozen=True)
class MembershipMap(VariableMap):
    """How far each row belongs to one fuzzy cluster, in tenths."""

    kind = "membership"

    def theme(self, document: Document, progress: Progress) -> Theme:
        title = f"Membership {document.label(self.variable)}"
        return graded(title, document.numbers(self.variable), np.arange(11) / 10, "sequential")
