"""The map of where several columns have one and the same label."""

from dataclasses import dataclass

import numpy as np

from geomatch.analysis.legends import entry_names, on_one_legend
from geomatch.core.errors import GeomatchError, counted, listed
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.maps.base import Map
from geomatch.maps.colours import entry_colours
from geomatch.maps.themes import Theme, picked_out
from geomatch.stats import differences
from geomatch.stats.labels import Labels


@dataclass(frozen=True)
class ColocationMap(Map):
    """The rows with one label in all of these indicators, which share a legend, in that label's colour."""

    kind = "colocation"
    variable_name = "COLOCATED"
    variable_role = "selection"

    indicators: tuple[ColumnId, ...]

    def labels(self, document: Document) -> list[Labels]:
        """Those of each indicator, on their one legend."""
        if len(self.indicators) < 2:
            raise GeomatchError("Co-location needs at least two indicators.")
        return on_one_legend(document, self.indicators)

    def theme(self, document: Document, progress: Progress) -> Theme:
        clusterings = self.labels(document)
        labels = clusterings[0]
        values = 1 - differences.changed(clusterings)
        names = entry_names(document, self.indicators[0], labels)
        tints = entry_colours(document, self.indicators[0], labels)
        codes, texts, colours = picked_out(values, labels.codes, names, tints, "labels differ")
        outcome = f"one label in {counted(int(np.nansum(values)), 'shape')}"
        if (ground := document.ground) and (weights := document.row_weights(ground)) is not None:
            outcome = f"one label in {differences.share_of(values, weights):.1%} of {document.weighting_name(ground)}"
        title = f"{listed(map(document.label, self.indicators), 4)}: {outcome}"
        return Theme(title, codes, texts, colours, "Co-location: the same label in each", values=values)
