"""The map of how far each cluster is split by another clustering."""

from dataclasses import dataclass, replace

import numpy as np

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.maps.base import Map
from geomatch.maps.themes import Theme, graded
from geomatch.stats.splitting import inhomogeneity


@dataclass(frozen=True)
class SplitMap(Map):
    """Each row has the inhomogeneity of its origin cluster in the target, weighted as the document is."""

    kind = "split"
    variable_name = "SPLIT"

    origin: ColumnId
    target: ColumnId

    @property
    def column(self) -> ColumnId:
        return self.origin

    def theme(self, document: Document, progress: Progress) -> Theme:
        origin = document.label(self.origin)
        target = document.label(self.target)
        table = document.crosstab(self.origin, self.target, document.state.weight_by)
        labels = document.labels(self.origin)
        if not len(table.size):
            raise GeomatchError(
                f"No row has a label in both {document.name(self.origin)} and {document.name(self.target)}."
            )
        by_cluster = inhomogeneity(table)
        breaks = np.array([0, 0, 0.2, 0.4, 0.6, 0.8, max(1, np.nanmax(by_cluster))])
        note = "0 is not split; 1 is as mixed as the map"
        values = np.append(by_cluster, np.nan)[labels.codes]
        found = graded(f"How far {target} splits {origin}", values, breaks, "sequential", note)
        return replace(_without_empty_classes(found), borders=np.where(labels.labelled, labels.codes, -1))


def _without_empty_classes(theme: Theme) -> Theme:
    """The others keep their colours, so that a shade means the same on every such map."""
    used, codes = np.unique(theme.codes, return_inverse=True)
    upper_limits = [theme.breaks[i + 1] for i in used if i + 1 < len(theme.breaks)]
    return replace(
        theme,
        codes=codes.astype(np.int32),
        texts=[theme.texts[i] for i in used],
        colours=[theme.colours[i] for i in used],
        breaks=[theme.breaks[0], *upper_limits],
    )
