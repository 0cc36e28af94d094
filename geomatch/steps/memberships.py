"""Declaring columns to be a fuzzy partition."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from geomatch.core.names import free_name
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document import edits
from geomatch.document.columns import Column, Memberships
from geomatch.document.document import Document
from geomatch.document.values import cluster_numbers
from geomatch.maps.clusters import ClusterMap
from geomatch.stats.partition import Partition, checked_memberships
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class DeclareMemberships(Step):
    """Take these `columns`, one a cluster, as a fuzzy partition, and make its top-membership indicator."""

    kind = "declare_memberships"

    columns: tuple[ColumnId, ...]
    fuzzifier: float = 2.0
    name: str = "CL_fuzzy"

    def title(self, name_of: NameOf) -> str:
        return f"Declare the memberships of {self.name}"

    def run(self, document: Document, progress: Progress) -> Made:
        edits.check_name(document, self.name)
        u = checked_memberships({document.name(column): document.numbers(column) for column in self.columns})
        numbers = np.where(np.isnan(u[:, 0]), 0, Partition.fuzzy(u, self.fuzzifier).codes + 1)
        memberships = Memberships(self.columns, self.fuzzifier)
        new = ColumnId()
        column = Column(self.name, cluster_numbers(numbers), "clustering", memberships=memberships)
        return Made({new: column}, (new,), (ClusterMap(new),))


def declared_partition(document: Document, names: str | Sequence[str], fuzzifier: float | None) -> DeclareMemberships:
    """The step for a verb's `memberships` and `fuzzifier`."""
    name = free_name("top_membership", edits.taken_names(document))
    return DeclareMemberships(tuple(document.find_all(names)), 2.0 if fuzzifier is None else float(fuzzifier), name)
