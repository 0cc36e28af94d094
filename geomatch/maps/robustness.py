"""The maps of how a clustering survived its reruns."""

from dataclasses import dataclass, replace

import numpy as np

from geomatch.analysis.robustness import Robustness
from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.maps.base import Map
from geomatch.maps.clusters import ClusterMap
from geomatch.maps.graded import VariableMap
from geomatch.maps.themes import Theme, graded

_BREAKS = np.array([0, 0.25, 0.5, 0.75, 0.9, 1])
_PALE = 0.45


def _robustness(document: Document, scores: ColumnId) -> Robustness:
    entry = document.origin(scores)
    if entry is None or not isinstance(entry.outcome, Robustness):
        raise GeomatchError(f"{document.name(scores)} holds no robustness scores.")
    return entry.outcome


@dataclass(frozen=True)
class RobustnessMap(VariableMap):
    """The variable that a robustness step made: how often each row stayed with its cluster."""

    kind = "robustness"

    def theme(self, document: Document, progress: Progress) -> Theme:
        found = _robustness(document, self.variable)
        note = f"Share of {found.runs - found.failed:,} reruns in which a shape stayed with its cluster"
        title = f"Robustness of {document.label(found.indicator)}"
        return graded(title, document.numbers(self.variable), _BREAKS, "sequential", note)


@dataclass(frozen=True)
class LastingBordersMap(Map):
    """An indicator in pale colours, under borders as strong as they lasted in the reruns that gave the `scores`."""

    kind = "lasting_borders"

    scores: ColumnId
    indicator: ColumnId

    @property
    def column(self) -> ColumnId:
        return self.indicator

    def theme(self, document: Document, progress: Progress) -> Theme:
        apart = _robustness(document, self.scores).apart
        inside = (document.narrowed_from or document).inside
        if apart is None or apart.n != len(document.whole):
            raise GeomatchError(f"The reruns of {document.name(self.indicator)} were not made on this map.")
        return replace(
            ClusterMap(self.indicator).theme(document, progress),
            title=f"Lasting borders of {document.label(self.indicator)}",
            note="The stronger a line, the more reruns put its two sides apart",
            hint="",
            strength=np.full(len(document), _PALE),
            outlines=np.zeros(len(document), np.int32),
            lasting=apart if inside is None else apart.within(inside),
        )
