"""The map of which shapes would fit better across the border next to them."""

from dataclasses import dataclass, replace

import numpy as np

from geomatch.analysis import scoring
from geomatch.analysis.boundary_silhouette import boundary_key, boundary_scores
from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.maps.base import Map
from geomatch.maps.colours import UNMATCHED
from geomatch.maps.silhouettes import BREAKS
from geomatch.maps.themes import Theme, graded


@dataclass(frozen=True)
class BoundaryMap(Map):
    """Each border row's boundary silhouette, on what the document judges the clustering on."""

    kind = "boundary_silhouettes"
    slow = True
    variable_name = "BOUNDARY_SIL"

    indicator: ColumnId

    @property
    def column(self) -> ColumnId:
        return self.indicator

    def is_ready(self, document: Document) -> bool:
        inner = document.narrowed()
        return boundary_key(inner, self.indicator, scoring.usable_recipe(inner, self.indicator)) in inner.memos.results

    def theme(self, document: Document, progress: Progress) -> Theme:
        name = document.name(self.indicator)
        recipe = scoring.needed_recipe(document, self.indicator)
        scores = boundary_scores(document, self.indicator, recipe, progress=progress)
        if scores.undefined:
            raise GeomatchError(f"{name} has no boundary silhouettes: {scores.undefined['boundary_sil']}.")
        mean = scores.overall["boundary_sil"]
        share = scores.overall["border_share"]
        note = (
            f"Below 0, a shape fits better across the border. Mean {mean:.3f} for the {share:.0%} of rows on a border"
        )
        found = graded(
            f"Boundary silhouette of {document.label(self.indicator)}",
            scores.rows["boundary_sil"],
            BREAKS,
            "diverging",
            note,
        )
        labels = document.labels(self.indicator)
        return replace(
            found,
            codes=np.where(scores.rows["border"] == 0, len(found.texts), found.codes),
            texts=[*found.texts, "not on a border"],
            colours=[*found.colours, UNMATCHED],
            borders=np.where(labels.labelled, labels.codes, -1),
        )
