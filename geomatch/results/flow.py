"""How rows flow from the clusters of one indicator to those of the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from geomatch.core.records import ColumnId
from geomatch.core.tables import Field, Result, Table, label_field
from geomatch.document.document import Document


@dataclass(frozen=True)
class FlowResult(Result):
    document: Document
    indicators: Sequence[ColumnId]

    def tables(self) -> list[Table]:
        """One table, with a row for every pair of clusters that share a shape."""
        document = self.document
        flows: list[tuple[str, str, str, str, float]] = []
        for origin, target in pairwise(self.indicators):
            overlap = document.overlap(origin, target)
            origin_names = document.cluster_names(origin)
            target_names = document.cluster_names(target)
            flows += [
                (document.label(origin), origin_names[row], document.label(target), target_names[column], size)
                for row, column, size in zip(overlap.row, overlap.column, overlap.size.tolist(), strict=True)
            ]
        headings = "From", "From cluster", "To", "To cluster"
        fields = [label_field(heading, [flow[i] for flow in flows]) for i, heading in enumerate(headings)]
        sizes = Field("Size" if document.ground else "Rows", [flow[-1] for flow in flows])
        return [Table("flows", [*fields, sizes])]
