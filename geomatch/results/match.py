"""How much of some clusters of one indicator each cluster of another holds."""

from dataclasses import dataclass

from geomatch.analysis.comparison import weighted
from geomatch.core.tables import Field, Result, Table, label_field
from geomatch.document.document import Document
from geomatch.stats.differences import MatchCounts
from geomatch.stats.labels import Label


@dataclass(frozen=True, eq=False)
class MatchResult(Result):
    """`name` is the variable's. `counts.by_target` follows `labels`, the target's.

    The `document` has the labels and the clusters' names that people read.
    """

    name: str
    origin: str
    target: str
    clusters: list[Label]
    labels: list[Label]
    counts: MatchCounts
    weight_by: str | None
    document: Document

    def tables(self) -> list[Table]:
        document = self.document
        origin = document.find(self.origin)
        target = document.find(self.target)
        target_title = document.label(target)
        rows = [*zip(document.named_clusters(target, self.labels), self.counts.by_target.tolist(), strict=True)]
        if self.counts.no_target:
            rows.append((f"no label in {target_title}", self.counts.no_target))
        rows.append(("unmatched", self.counts.unmatched))
        labels, sizes = zip(*rows, strict=True)
        fields = [label_field(target_title, labels), Field("Weight" if self.weight_by else "Rows", sizes)]
        clusters = ", ".join(map(str, document.named_clusters(origin, self.clusters)))
        title = f"{document.label(origin)} cluster {clusters} in {target_title}{weighted(self.weight_by)}"
        return [Table("counts", fields, title)]

    def text(self) -> list[str | Table]:
        origin = self.document.label(self.document.find(self.origin))
        return [*super().text(), f"Unmatched is what lies outside the chosen clusters of {origin}."]

    def facts(self) -> dict[str, object]:
        return {
            "name": self.name,
            "origin": self.origin,
            "target": self.target,
            "clusters": self.clusters,
            "counts": dict(zip(self.labels, self.counts.by_target.tolist(), strict=True)),
            "no_target": self.counts.no_target,
            "unmatched": self.counts.unmatched,
            "weight_by": self.weight_by,
        }
