"""How well each cluster and each row fits."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from geomatch.analysis.scoring import cluster_labels
from geomatch.analysis.validation import MEASURES
from geomatch.core.formatting import decimals
from geomatch.core.records import ColumnId
from geomatch.core.tables import Field, Result, Table, label_field
from geomatch.document.document import Document
from geomatch.stats.validity import Scores


@dataclass(frozen=True)
class SilhouetteResult(Result):
    """The silhouettes of one `kind`, `sil` or `gsil`, among an indicator's scores."""

    document: Document
    indicator: ColumnId
    scores: Scores
    kind: str

    def tables(self) -> list[Table]:
        title = MEASURES[self.kind].title
        named = partial(self.document.named_clusters, self.indicator)
        by_cluster = [label_field("Cluster", named(cluster_labels(self.document, self.indicator)))]
        for key in (self.kind, f"{self.kind}_se"):
            if key in self.scores.clusters:
                by_cluster.append(Field(MEASURES[key].title, self.scores.clusters[key].tolist(), decimals))
        labels = self.document.labels(self.indicator)
        silhouettes = self.scores.rows[self.kind]
        rows = np.flatnonzero(~np.isnan(silhouettes))
        by_row = [
            label_field("Row", (rows + 1).tolist()),
            label_field("Cluster", named(labels.values[code] for code in labels.codes[rows])),
            Field(title, silhouettes[rows].tolist(), decimals),
        ]
        return [Table("clusters", by_cluster), Table("rows", by_row)]
