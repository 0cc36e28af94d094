"""The new layers that an overlay and a dissolve make."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from geomatch.core.errors import counted
from geomatch.core.tables import Field, Result, Table, label_field
from geomatch.document.document import Document


@dataclass(frozen=True)
class RegionsResult(Result):
    """A `document` with one shape for each cluster."""

    document: Document

    def tables(self) -> list[Table]:
        return [Table.of("regions", self.document.table().to_pydict())]

    def text(self) -> list[str | Table]:
        return []

    def saved(self, variables: Sequence[str], output: str) -> str:
        return f"Saved {counted(len(self.document), 'region')} in {output}."


@dataclass(frozen=True)
class PiecesResult(Result):
    """A `document` of the pieces that two layers cut each other into."""

    document: Document

    def tables(self) -> list[Table]:
        """A row for each combination of the indicators' labels that has any ground."""
        document = self.document
        indicators = document.state.indicators
        labels = [document.all_labels(indicator) for indicator in indicators]
        combinations, of_piece = np.unique(
            np.column_stack([clustering.codes for clustering in labels]), axis=0, return_inverse=True
        )
        fields = []
        for indicator, known, codes in zip(indicators, labels, combinations.T, strict=True):
            values = [*known.values, None]
            fields.append(label_field(document.name(indicator), [values[code] for code in codes]))
        fields.append(Field("Pieces", np.bincount(of_piece.ravel()).tolist()))
        sizes = np.bincount(of_piece.ravel(), document.row_weights(document.ground))
        return [Table("overlaps", [*fields, Field(document.ground_unit, sizes.tolist())])]

    def text(self) -> list[str | Table]:
        return []

    def saved(self, variables: Sequence[str], output: str) -> str:
        return (
            f"Saved {output}, with the indicators {', '.join(map(self.document.name, self.document.state.indicators))}."
        )
