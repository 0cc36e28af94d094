"""The Cluster Match Map: where the members of some clusters of one indicator lie in another."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from geomatch.analysis.comparison import weighting_name
from geomatch.core.errors import GeomatchError, listed
from geomatch.core.names import free_name
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document import edits
from geomatch.document.columns import Column, Matching
from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.document.state import Weighting
from geomatch.document.values import Values
from geomatch.io.storable import storable
from geomatch.maps.clusters import ClusterMap
from geomatch.results.match import MatchResult
from geomatch.stats.differences import MatchCounts, match_counts, ticked_rows
from geomatch.stats.labels import Label
from geomatch.steps.base import Follow, Made, Step

DEFAULT_NAME = "CL_COM"


@dataclass(frozen=True)
class Match(Step):
    """Make a variable with the `target`'s label where the `origin`'s is one of `clusters`, and null elsewhere."""

    kind = "match"

    origin: ColumnId
    target: ColumnId
    clusters: tuple[Label, ...]
    name: str | None = None

    def title(self, name_of: NameOf) -> str:
        return f"Match {name_of(self.origin)} cluster {listed(self.clusters, 4)} in {name_of(self.target)}"

    def codes(self, document: Document) -> list[int]:
        """The clusters' codes among the origin's labels. Text may list several, with commas."""
        origin = document.labels(self.origin)
        name = document.name(self.origin)
        wanted: list[Label] = []
        for label in self.clusters:
            wanted += label.split(",") if isinstance(label, str) and origin.find(label) is None else [label]
        if not wanted:
            raise GeomatchError(f"Choose at least one cluster of {name}.")
        return sorted({origin.code_of(label, name) for label in wanted})

    def ticked(self, document: Document) -> np.ndarray:
        """The mask of the rows in those clusters."""
        return ticked_rows(document.labels(self.origin), self.codes(document))

    def counts(self, document: Document, weight_by: Weighting | None = None) -> MatchCounts:
        """How many of those rows, or how much weight, each of the target's clusters holds."""
        document = document.narrowed()
        return match_counts(self.ticked(document), document.labels(self.target), document.row_weights(weight_by))

    def relabelled(self, follow: Follow) -> Self:
        return replace(self, clusters=tuple(follow(self.origin, label) for label in self.clusters))

    def run(self, document: Document, progress: Progress) -> Made:
        name = self.name
        notes = []
        if name is None:
            name = free_name(DEFAULT_NAME, edits.taken_names(document))
            if name != DEFAULT_NAME:
                notes.append(f"There is already a column {DEFAULT_NAME}, so the variable is called {name}.")
        clusters = tuple(document.labels(self.origin).values[code] for code in self.codes(document))
        edits.check_name(document, name)
        keep = self.ticked(document) & document.labels(self.target).labelled
        values = document.column(self.target).values.array.take(pa.array(np.arange(len(document)), mask=~keep))
        column_id = ColumnId()
        matching = Matching(self.origin, self.target, clusters)
        column = Column(
            name, Values(storable(values)), "match", matching=matching, order=document.column(self.target).order
        )
        return Made(
            {column_id: column},
            maps=(ClusterMap(column_id),),
            notes=tuple(notes),
            settled=replace(self, clusters=clusters),
        )

    def result(self, document: Document, entry: Entry) -> MatchResult:
        weight_by = document.state.weight_by
        return MatchResult(
            name=document.name(entry.made[0]),
            origin=document.name(self.origin),
            target=document.name(self.target),
            clusters=[document.labels(self.origin).values[code] for code in self.codes(document)],
            labels=document.labels(self.target).values,
            counts=self.counts(document, weight_by),
            weight_by=weighting_name(document, weight_by),
            document=document,
        )
