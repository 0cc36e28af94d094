"""The map of how alike each row's clusters are across several clusterings."""

from dataclasses import dataclass

import numpy as np

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.maps.graded import ClassedMap
from geomatch.maps.themes import Theme, quantiles
from geomatch.stats import differences


@dataclass(frozen=True)
class StabilityMap(ClassedMap):
    """Each row's mean Jaccard index over the pairs of these clusterings."""

    kind = "stability"
    slow = True
    variable_name = "STABILITY"

    indicators: tuple[ColumnId, ...]

    def values(self, document: Document, progress: Progress = SILENT) -> np.ndarray:
        """For each row, with NaN where fewer than two of the clusterings label it."""
        if len(self.indicators) < 2:
            raise GeomatchError("Stability needs at least two clusterings.")
        clusterings = tuple(map(document.labels, self.indicators))
        progress.update(0, "Computing stability")
        key = "stability", clusterings, document.weights_key(document.ground)
        weights = document.row_weights(document.ground)
        return document.memos.results.get(key, lambda: differences.stability(clusterings, progress, weights), progress)

    def theme(self, document: Document, progress: Progress) -> Theme:
        note = "Mean Jaccard index of a shape's clusters, in quantiles. At 1 they never vary"
        title = f"Stability over {len(self.indicators)} clusterings"
        return quantiles(title, self.values(document, progress), note, self.classes)
