"""The cross-table of two indicators."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from geomatch.analysis.comparison import weighted_in, weighting_name
from geomatch.analysis.legends import share_a_legend
from geomatch.core.errors import GeomatchError
from geomatch.core.formatting import decimals, number
from geomatch.core.records import ColumnId
from geomatch.core.tables import Field, Result, Table, label_field
from geomatch.document.document import Document
from geomatch.document.state import Weighting
from geomatch.results.transition import Transition
from geomatch.stats.arranged import VALUES, Arranged, arranged, best_partners, check_values
from geomatch.stats.crosstab import Crosstab
from geomatch.stats.labels import Label

MAX_CELLS = 100_000_000
_LONGEST_SIDE = 150
_PARTNERS = (
    "A cluster's best partner holds its largest part. Jaccard is the overlap of the two, divided by their union."
)


@dataclass(frozen=True)
class CrosstabResult(Result):
    """`values` are `counts`, or the shares of `rows` or `columns`."""

    document: Document
    origin: ColumnId
    target: ColumnId
    values: str = "counts"
    weight_by: Weighting | None = None

    @cached_property
    def crosstab(self) -> Crosstab:
        return self.document.crosstab(self.origin, self.target, self.weight_by)

    @cached_property
    def transition(self) -> Transition | None:
        """What the table is where the two share a legend."""
        if not share_a_legend(self.document, (self.origin, self.target)):
            return None
        check_values(self.values)
        return Transition(self.document, self.origin, self.target, self.values, self.weight_by)

    @cached_property
    def arranged(self) -> Arranged:
        """With the best matches on the diagonal."""
        _check_size(self.crosstab)
        return arranged(self.crosstab, self.values)

    @property
    def cells(self) -> np.ndarray:
        """The whole table's values, without totals, for its `row_labels` and `column_labels`."""
        if self.transition:
            _check_size(self.transition.crosstab)
            return self.transition.cells(self.transition.first_codes()).values[:-1, :-1]
        return self.arranged.values

    @property
    def subject(self) -> str:
        """Such as `A by B, weighted by area`."""
        document = self.document
        return f"{document.label(self.origin)} by {document.label(self.target)}{weighted_in(document, self.weight_by)}"

    @property
    def row_labels(self) -> list[Label]:
        if self.transition:
            return self.transition.labels[0].values
        labels = self.document.labels(self.origin).values
        return [labels[code] for code in self.arranged.rows]

    @property
    def column_labels(self) -> list[Label]:
        if self.transition:
            return self.row_labels
        labels = self.document.labels(self.target).values
        return [labels[code] for code in self.arranged.columns]

    def tables(self) -> list[Table]:
        """A very large cross-table is listed by its filled cells, so that it takes no more memory than the rows do."""
        if max(self.crosstab.shape) > _LONGEST_SIDE:
            return [self._filled_cells_table(), self.partners_table()]
        if self.transition:
            return self._transition_tables(self.transition)
        return [self.matrix_table(self.arranged), self.partners_table()]

    def text(self) -> list[str | Table]:
        tables = self.tables()
        if self.transition and tables[-1].name != "partners":  # its texts hold the other table's figures too
            return [tables[0].title, tables[0], tables[0].note]
        return [*super().text(), _PARTNERS]

    def _transition_tables(self, transition: Transition) -> list[Table]:
        """The figures that were asked for, and then those that stand beside them."""
        beside = "rows" if self.values == "counts" else "counts"
        second = replace(transition, values=beside).table(f"{VALUES[beside]} of {self.subject}")
        first = transition.table(f"{VALUES[self.values]} of {self.subject}")
        return [first, replace(second, name=VALUES[beside].lower())]

    def matrix_table(self, part: Arranged) -> Table:
        """A row for each cluster of the origin and a field for each of the target, as far as they are in the `part`."""
        document = self.document
        row_names = document.cluster_names(self.origin)
        column_names = document.cluster_names(self.target)
        corner = f"{document.label(self.origin)} \\ {document.label(self.target)}"
        fields = [label_field(corner, [row_names[code] for code in part.rows])]
        for code, values in zip(part.columns, part.values.T.tolist(), strict=True):
            fields.append(self._cell_field(column_names[code], values))
        return self._titled(fields)

    def _filled_cells_table(self) -> Table:
        document = self.document
        crosstab = self.crosstab
        row_names = document.cluster_names(self.origin)
        column_names = document.cluster_names(self.target)
        values = crosstab.size
        if self.values == "rows":
            values = values / crosstab.row_sums[crosstab.row]
        elif self.values == "columns":
            values = values / crosstab.column_sums[crosstab.column]
        fields = [
            label_field(f"{document.label(self.origin)} (row)", [row_names[code] for code in crosstab.row]),
            label_field(f"{document.label(self.target)} (column)", [column_names[code] for code in crosstab.column]),
            self._cell_field(VALUES[self.values], values.tolist()),
        ]
        return self._titled(fields)

    def _cell_field(self, heading: str, values: Sequence[float]) -> Field:
        return Field(heading, values, number if self.values == "counts" else decimals)

    def _titled(self, fields: Sequence[Field]) -> Table:
        return Table("crosstab", fields, f"{VALUES[self.values]} of {self.subject}", f"On {self.crosstab.n:,} rows.")

    def partners_table(self, codes: Sequence[int] | None = None) -> Table:
        """For these clusters of the origin, that of the target which holds most of each. Default: all that have one."""
        document = self.document
        partners = best_partners(self.crosstab)
        codes = list(partners) if codes is None else codes
        origin_labels = document.labels(self.origin).values
        target_labels = document.labels(self.target).values
        best = [target_labels[partners[code][0]] if code in partners else None for code in codes]
        fields = [
            label_field(document.label(self.origin), [origin_labels[code] for code in codes]),
            Field("Best partner", best, ["" if label is None else str(label) for label in best]),
            Field("Jaccard", [partners[code][1] if code in partners else math.nan for code in codes], decimals),
        ]
        return Table("partners", fields)

    def facts(self) -> dict[str, object]:
        facts: dict[str, object] = {
            "origin": self.document.name(self.origin),
            "target": self.document.name(self.target),
            "values": self.values,
            "rows": self.row_labels,
            "columns": self.column_labels,
            "cells": self.cells,
            "n": self.crosstab.n,
            "weight_by": weighting_name(self.document, self.weight_by),
        }
        if self.transition:
            sizes = self.transition.cells(self.transition.first_codes()).sizes
            facts |= {"same_legend": True, "row_totals": sizes[:-1, -1], "column_totals": sizes[-1, :-1]}
        return facts


def _check_size(table: Crosstab) -> None:
    cells = math.prod(table.shape)
    if cells > MAX_CELLS:
        raise GeomatchError(f"That table would have {cells:,} cells; the limit is {MAX_CELLS:,}. Use partners().")
