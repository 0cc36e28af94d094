"""The map of each cluster's mean of a variable."""

from dataclasses import dataclass, replace

import numpy as np

from geomatch.analysis.profiles import summary_of
from geomatch.core.formatting import heading_of
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.state import Weighting
from geomatch.maps.graded import ClassedMap
from geomatch.maps.themes import Theme, quantiles

_MOST_NAMED = 6


@dataclass(frozen=True)
class MeansMap(ClassedMap):
    """Each row in the colour of its cluster's mean, within the clusters' borders. The legend names a few clusters."""

    kind = "means"
    variable_name = "MEAN"

    indicator: ColumnId
    variable: ColumnId
    weight_by: Weighting | None = None

    @property
    def column(self) -> ColumnId:
        return self.indicator

    def theme(self, document: Document, progress: Progress) -> Theme:
        labels = document.labels(self.indicator)
        means = summary_of(document, self.indicator, self.variable, self.weight_by).means[:-1]
        title = f"Mean {document.label(self.variable)} by cluster of {document.label(self.indicator)}"
        note = f"Weighted by {document.weighting_name(self.weight_by)}" if self.weight_by else ""
        found = quantiles(title, np.append(means, np.nan)[labels.codes], note, self.classes, among=means)
        classes = np.full(labels.k + 1, -1)
        classes[labels.codes] = found.codes
        members = [np.flatnonzero(classes[:-1] == i) for i in range(len(found.breaks) - 1)]
        details = []
        if max(map(len, members)) <= _MOST_NAMED:
            cluster_names = document.cluster_names(self.indicator)
            for codes in members:
                names = ", ".join(
                    heading_of(cluster_names[code]) for code in codes[np.argsort(means[codes], kind="stable")]
                )
                details.append(f"clusters {names}" if len(codes) > 1 else f"cluster {names}")
        return replace(found, borders=np.where(labels.labelled, labels.codes, -1), details=details)
