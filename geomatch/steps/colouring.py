"""How the maps are coloured, as a step. The window sets the same fields directly, as they affect no number."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document.document import Document
from geomatch.document.state import Palette, State
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class ColourMaps(Step):
    """Draw maps and figures in this `palette`, with colours `matched` to the `reference` or the first indicator.

    With `label_clusters`, the clusters are named on the maps. `places` gives, by column and label, the place in the
    palette that a cluster has kept through a change to the history, counted from 0.
    """

    kind = "colour_maps"
    is_quick = True
    loose_fields = ("places",)
    sees_all_rows = True

    palette: Palette = "standard"
    matched: bool = True
    reference: ColumnId | None = None
    label_clusters: bool = False
    places: dict[ColumnId, dict[str, int]] = field(default_factory=dict)

    @classmethod
    def as_in(cls, state: State) -> Self:
        """The step that gives the colours of this state."""
        reference = None if state.reference in state.indicators[:1] else state.reference
        places = {column: record.colour_places for column, record in state.columns.items()}
        kept = {column: by_label for column, by_label in places.items() if by_label is not None}
        return cls(state.palette, state.matched, reference, state.display.cluster_labels, kept)

    def title(self, name_of: NameOf) -> str:
        return "Colour the maps"

    def run(self, document: Document, progress: Progress) -> Made:
        if self.reference:
            document.labels(self.reference)
        return Made(edit=self._coloured)

    def _coloured(self, document: Document) -> Document:
        display = replace(document.state.display, cluster_labels=self.label_clusters)
        document = with_colour_places(document, self.places)
        return document.having(palette=self.palette, matched=self.matched, reference=self.reference, display=display)


def with_colour_places(document: Document, places: Mapping[ColumnId, dict[str, int]]) -> Document:
    """The document in which these columns, as far as it has them, have these `colour_places`."""
    placed = {
        column: replace(record, colour_places=places[column])
        for column, record in document.columns.items()
        if column in places
    }
    return document.having(columns=document.columns | placed)
