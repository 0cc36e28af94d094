"""The map of where one clustering departs from another."""

from dataclasses import dataclass

import numpy as np

from geomatch.analysis.legends import on_one_legend, share_a_legend
from geomatch.core.errors import counted
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.maps.base import Map
from geomatch.maps.colours import FLAGGED, NO_LABEL, UNMATCHED, cluster_colours
from geomatch.maps.themes import Theme, picked_out
from geomatch.stats import differences


@dataclass(frozen=True)
class DisagreementMap(Map):
    """The rows outside their origin cluster's best partner in the target, or under one legend those that changed."""

    kind = "disagreement"
    variable_name = "DISAGREE"
    variable_role = "disagreement"

    origin: ColumnId
    target: ColumnId

    @property
    def column(self) -> ColumnId:
        return self.origin

    def values(self, document: Document) -> np.ndarray:
        """1 where a row disagrees, 0 where it agrees, and NaN where it lacks either label."""
        pair = self.origin, self.target
        if share_a_legend(document, pair):
            return differences.changed(on_one_legend(document, pair))
        weights = document.row_weights(document.ground)
        return differences.disagreement(document.labels(self.origin), document.labels(self.target), weights)

    def theme(self, document: Document, progress: Progress) -> Theme:
        origin = document.label(self.origin)
        target = document.label(self.target)
        values = self.values(document)
        if share_a_legend(document, (self.origin, self.target)):
            names = [f"changed to {name}" for name in document.cluster_names(self.target)]
            tints = cluster_colours(document, self.target)
            codes, texts, colours = picked_out(values, document.labels(self.target).codes, names, tints, "unchanged")
            outcome = _outcome(document, values, "changed", "changed")
            note = f"Coloured by the label in {target}"
        else:
            codes = np.nan_to_num(1 - values, nan=2).astype(np.int32)
            size = 3 if np.isnan(values).any() else 2
            texts = ["disagrees", "agrees", "no label"][:size]
            colours = [FLAGGED, UNMATCHED, NO_LABEL][:size]
            outcome = _outcome(document, values, "disagrees", "disagree")
            note = f"Outside its {origin} cluster's best partner in {target}"
        return Theme(f"{origin} → {target}: {outcome}", codes, texts, colours, note, values=values)


def _outcome(document: Document, values: np.ndarray, singular: str, plural: str) -> str:
    """How many shapes are flagged, or on an overlay how much of the ground."""
    weights = document.row_weights(document.ground)
    if weights is not None and document.ground:
        return f"{differences.share_of(values, weights):.1%} of {document.weighting_name(document.ground)} {singular}"
    count = int(np.nansum(values))
    return f"{counted(count, 'shape')} {singular if count == 1 else plural}"
