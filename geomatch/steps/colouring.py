"""How the maps are coloured, as a step. The window sets the same fields directly, as they affect no number."""

from dataclasses import dataclass, replace
from typing import Self

from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document.document import Document
from geomatch.document.state import Palette, State
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class ColourMaps(Step):
    """Draw maps and figures in this `palette`, with colours `matched` to the `reference` or the first indicator.

    With `label_clusters`, the clusters are named on the maps.
    """

    kind = "colour_maps"
    is_quick = True
    sees_all_rows = True

    palette: Palette = "standard"
    matched: bool = True
    reference: ColumnId | None = None
    label_clusters: bool = False

    @classmethod
    def as_in(cls, state: State) -> Self:
        """The step that gives the colours of this state."""
        reference = None if state.reference in state.indicators[:1] else state.reference
        return cls(state.palette, state.matched, reference, state.display.cluster_labels)

    def title(self, name_of: NameOf) -> str:
        return "Colour the maps"

    def run(self, document: Document, progress: Progress) -> Made:
        if self.reference:
            document.labels(self.reference)
        return Made(edit=self._coloured)

    def _coloured(self, document: Document) -> Document:
        display = replace(document.state.display, cluster_labels=self.label_clusters)
        return document.having(palette=self.palette, matched=self.matched, reference=self.reference, display=display)
