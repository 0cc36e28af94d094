"""The cross-table of two indicators."""

from dataclasses import dataclass
from functools import cached_property

from geomatch.analysis.comparison import weighted_in, weighting_name
from geomatch.core.errors import GeomatchError
from geomatch.core.formatting import decimals, number
from geomatch.core.records import ColumnId
from geomatch.core.tables import Field, Result, Table, label_field
from geomatch.document.document import Document
from geomatch.document.state import Weighting
from geomatch.stats.arranged import VALUES, Arranged, arranged, best_partners
from geomatch.stats.labels import Label

MAX_CELLS = 100_000_000


@dataclass(frozen=True)
class CrosstabResult(Result):
    """`values` are `counts`, or the shares of `rows` or `columns`."""

    document: Document
    origin: ColumnId
    target: ColumnId
    values: str = "counts"
    weight_by: Weighting | None = None

    @cached_property
    def arranged(self) -> Arranged:
        """With the best matches on the diagonal."""
        cells = self.document.labels(self.origin).k * self.document.labels(self.target).k
        if cells > MAX_CELLS:
            raise GeomatchError(f"That table would have {cells:,} cells; the limit is {MAX_CELLS:,}. Use partners().")
        return arranged(self.document.crosstab(self.origin, self.target, self.weight_by), self.values)

    @property
    def row_labels(self) -> list[Label]:
        labels = self.document.labels(self.origin).values
        return [labels[code] for code in self.arranged.rows]

    @property
    def column_labels(self) -> list[Label]:
        labels = self.document.labels(self.target).values
        return [labels[code] for code in self.arranged.columns]

    def tables(self) -> list[Table]:
        return [self.cells_table(), self.partners_table()]

    def cells_table(self) -> Table:
        """A row for each cluster of the origin, and a field for each of the target."""
        document = self.document
        origin = document.name(self.origin)
        target = document.name(self.target)
        row_names = document.cluster_names(self.origin)
        column_names = document.cluster_names(self.target)
        shown = number if self.values == "counts" else decimals
        fields = [label_field(f"{origin} \\ {target}", [row_names[code] for code in self.arranged.rows])]
        for code, values in zip(self.arranged.columns, self.arranged.values.T.tolist(), strict=True):
            fields.append(Field(column_names[code], values, shown))
        title = f"{VALUES[self.values]} of {origin} by {target}{weighted_in(document, self.weight_by)}"
        return Table("crosstab", fields, title, f"On {self.arranged.table.n:,} rows.")

    def partners_table(self) -> Table:
        """For each cluster of the origin, that of the target which holds most of it."""
        document = self.document
        partners = best_partners(document.crosstab(self.origin, self.target, self.weight_by))
        origin_labels = document.labels(self.origin).values
        target_labels = document.labels(self.target).values
        fields = [
            label_field(document.name(self.origin), [origin_labels[code] for code in partners]),
            Field("Best partner", [target_labels[partner] for partner, _ in partners.values()], str),
            Field("Jaccard", [jaccard for _, jaccard in partners.values()], decimals),
        ]
        return Table("partners", fields)

    def facts(self) -> dict[str, object]:
        return {
            "origin": self.document.name(self.origin),
            "target": self.document.name(self.target),
            "values": self.values,
            "rows": self.row_labels,
            "columns": self.column_labels,
            "cells": self.arranged.values,
            "n": self.arranged.table.n,
            "weight_by": weighting_name(self.document, self.weight_by),
        }
