"""How a clustering and each of its clusters survived the reruns."""

from dataclasses import dataclass, replace
from typing import Self

from geomatch.analysis.robustness import KEY, Robustness
from geomatch.core.formatting import decimals
from geomatch.core.tables import Field, Result, Table, label_field
from geomatch.document.document import Document
from geomatch.stats.labels import Label


@dataclass(frozen=True)
class RobustnessResult(Result):
    """`name` is the clustering's. People read its `title` and its `cluster_names`."""

    name: str
    robustness: Robustness
    title: str
    cluster_names: list[Label]

    @classmethod
    def of(cls, document: Document, robustness: Robustness) -> Self:
        """With the names that the document now has."""
        indicator = robustness.indicator
        names = document.named_clusters(indicator, [cluster.label for cluster in robustness.clusters])
        return cls(document.name(indicator), robustness, document.label(indicator), names)

    def cluster_table(self) -> Table:
        """Each cluster's score beside that of noise."""
        clusters = self.robustness.clusters
        fields = [
            label_field("Cluster", self.cluster_names),
            Field("Size", [cluster.size for cluster in clusters]),
            Field("Jaccard", [cluster.jaccard.value for cluster in clusters], decimals),
            Field("Noise", [cluster.jaccard.noise for cluster in clusters], decimals),
            Field("Reading", [cluster.reading for cluster in clusters]),
        ]
        return Table("clusters", fields, self.robustness.summary(self.title), KEY)

    def tables(self) -> list[Table]:
        robustness = self.robustness
        clusters = self.cluster_table()
        beyond_noise = Field("Beyond noise", [cluster.jaccard.beyond_noise for cluster in robustness.clusters])
        overall = [
            label_field("Clustering", [self.title]),
            Field("Reruns", [robustness.runs]),
            Field("Failed", [robustness.failed]),
            Field("Mean ARI", [robustness.ari.value], decimals),
            Field("Noise", [robustness.ari.noise], decimals),
            Field("Beyond noise", [robustness.ari.beyond_noise]),
        ]
        return [replace(clusters, fields=[*clusters.fields, beyond_noise]), Table("overall", overall)]

    def text(self) -> list[str | Table]:
        table = self.cluster_table()
        return [table.title, "", table, "", table.note]

    def facts(self) -> dict[str, object]:
        robustness = self.robustness
        return {
            "indicator": self.name,
            "runs": robustness.runs,
            "failed": robustness.failed,
            "ari": robustness.ari.value,
            "noise": robustness.ari.noise,
            "beyond_noise": robustness.ari.beyond_noise,
            "clusters": robustness.records(),
        }
