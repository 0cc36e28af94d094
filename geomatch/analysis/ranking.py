"""Any number of clusterings, each against one reference."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from geomatch.analysis.chance import Chances, chances
from geomatch.analysis.comparison import Comparison, comparison, default_indices
from geomatch.core.errors import GeomatchError
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.state import Weighting
from geomatch.stats.ground import DRAWS


@dataclass(frozen=True, eq=False)
class Ranking:
    """Each of `pairs` compares the reference, first, with one clustering. The closest by the first index leads."""

    pairs: list[Comparison]
    chances: Chances | None = None

    @property
    def first(self) -> Comparison:
        """It stands for all in what they have in common: the reference, the indices and the weighting."""
        return self.pairs[0]

    def values(self, index: str) -> list[float]:
        return [float(pair.matrices[index][0, 1]) for pair in self.pairs]

    def with_chances(
        self, document: Document, weight_by: Weighting | None, draws: int = DRAWS, progress: Progress = SILENT
    ) -> "Ranking":
        """With the chance level of each clustering against the reference."""
        columns = [self.first.columns[0], *(pair.columns[1] for pair in self.pairs)]
        pairs = [(columns[0], rival) for rival in columns[1:]]
        levels = chances(document, columns, weight_by, draws, progress, pairs=pairs)
        return Ranking([replace(pair, chances=levels) for pair in self.pairs], levels)


def ranking(
    document: Document,
    reference: ColumnId,
    indicators: str | Sequence[object] | None = None,
    indices: str | Sequence[str] | None = None,
    weight_by: Weighting | None = None,
    progress: Progress = SILENT,
) -> Ranking:
    """The indicators, which default to the document's, by their agreement with the reference."""
    columns = document.state.indicators if indicators is None else document.find_all(indicators)
    rivals = [column for column in columns if column is not reference]
    if not rivals:
        raise GeomatchError(
            f"There is no clustering to rank against {document.name(reference)}. Name some with `indicators=`."
        )
    if indices is None:
        legend = document.column(reference).legend
        has_sharers = legend and any(document.column(rival).legend == legend for rival in rivals)
        indices = default_indices(document, [reference, *rivals] if has_sharers else [])
    pairs = [
        comparison(document, [reference, rival], indices, weight_by, progress.step(i, len(rivals)))
        for i, rival in enumerate(rivals)
    ]
    index = next(iter(pairs[0].matrices))
    closeness = np.array([pair.closeness(index)[0, 1] for pair in pairs])
    return Ranking([pairs[i] for i in np.argsort(-closeness, kind="stable")])
