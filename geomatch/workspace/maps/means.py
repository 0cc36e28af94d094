"""The map of each cluster's mean of a variable."""

from dataclasses import dataclass, replace

import numpy as np

from geomatch.progress import Progress
from geomatch.records import ColumnId
from geomatch.workspace.document import Document
from geomatch.workspace.maps.graded import ClassedMap
from geomatch.workspace.profiles import summary_of
from geomatch.workspace.state import Weighting
from geomatch.workspace.themes import Theme, quantiles


@dataclass(frozen=True)
class MeansMap(ClassedMap):
    """Each row in the colour of its cluster's mean, within the clusters' borders."""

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
        title = f"Mean {document.name(self.variable)} by cluster of {document.name(self.indicator)}"
        note = f"Weighted by {document.weighting_name(self.weight_by)}" if self.weight_by else ""
        found = quantiles(title, np.append(means, np.nan)[labels.codes], note, self.classes, among=means)
        return replace(found, borders=np.where(labels.labelled, labels.codes, -1))
