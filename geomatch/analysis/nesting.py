"""Clusterings that were made within one another, as groups and their subgroups are within supergroups."""

from geomatch.core.records import ColumnId
from geomatch.document.document import Document


def lineage(document: Document, column: ColumnId) -> list[ColumnId]:
    """A clustering, the one that it divides, and so on upwards."""
    columns = [column]
    while (parent := document.column(columns[-1]).within) and document.has(parent) and parent not in columns:
        columns.append(parent)
    return columns


def are_nested(document: Document, first: ColumnId, second: ColumnId) -> bool:
    """Whether one of two different clusterings was made within the other."""
    return first in lineage(document, second)[1:] or second in lineage(document, first)[1:]
