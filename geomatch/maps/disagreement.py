"""The map of where one clustering departs from another."""

from dataclasses import dataclass

import numpy as np

from geomatch.core.errors import counted
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.maps.base import Map
from geomatch.maps.colours import FLAGGED, NO_LABEL, UNMATCHED
from geomatch.maps.themes import Theme
from geomatch.stats import differences


@dataclass(frozen=True)
class DisagreementMap(Map):
    """The rows outside their origin cluster's best partner in the target."""

    kind = "disagreement"
    variable_name = "DISAGREE"
    variable_role = "disagreement"

    origin: ColumnId
    target: ColumnId

    @property
    def column(self) -> ColumnId:
        return self.origin

    def theme(self, document: Document, progress: Progress) -> Theme:
        origin = document.name(self.origin)
        target = document.name(self.target)
        weights = document.row_weights(document.ground)
        values = differences.disagreement(document.labels(self.origin), document.labels(self.target), weights)
        codes = np.nan_to_num(1 - values, nan=2).astype(np.int32)
        size = 3 if np.isnan(values).any() else 2
        count = int(np.count_nonzero(codes == 0))
        outcome = f"{counted(count, 'shape')} {'disagrees' if count == 1 else 'disagree'}"
        if weights is not None and document.ground:
            share = weights[codes == 0].sum() / (weights[codes < 2].sum() or 1)
            outcome = f"{share:.1%} of {document.weighting_name(document.ground)} disagrees"
        return Theme(
            f"{origin} → {target}: {outcome}",
            codes,
            ["disagrees", "agrees", "no label"][:size],
            [FLAGGED, UNMATCHED, NO_LABEL][:size],
            f"Outside its {origin} cluster's best partner in {target}",
            values=values,
        )
