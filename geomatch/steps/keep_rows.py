"""Leaving rows out for good, as an export of the selected rows does."""

from dataclasses import dataclass, replace

import numpy as np

from geomatch.errors import GeomatchError, counted
from geomatch.progress import Progress
from geomatch.records import NameOf, with_parts
from geomatch.steps.base import Made, Step
from geomatch.steps.successor import knowing_its_file
from geomatch.workspace.document import Document, Memos
from geomatch.workspace.packed import ByPosition, Rows, positions_within
from geomatch.workspace.state import Subset


@dataclass(frozen=True)
class KeepRows(Step):
    """Become a document of only these `rows`, given as booleans. Unlike a subset, it is saved without the others."""

    kind = "keep_rows"
    sees_all_rows = True
    replaces_rows = True

    rows: Rows

    def title(self, name_of: NameOf) -> str:
        return f"Keep {self.rows.count:,} of {counted(self.rows.n, 'row')}"

    def run(self, document: Document, progress: Progress) -> Made:
        if not self.rows.among(len(document)).any():
            raise GeomatchError("Choose at least one row to keep.")
        return Made(edit=self._kept)

    def _kept(self, document: Document) -> Document:
        mask, subset = self.rows.mask, document.state.subset
        state = document.having(subset=Subset(self.rows, "the kept rows")).narrowed().state
        if subset and 0 < np.count_nonzero(subset.rows.mask[mask]) < self.rows.count:
            state = replace(state, subset=replace(subset, rows=subset.rows.within(self.rows)))
        layer = replace(document.layer.rows(mask), path=None, in_geopackage=False)
        history = tuple(
            replace(entry, outcome=with_parts(entry.outcome, ByPosition, self._on_kept_rows))
            for entry in knowing_its_file(document)
        )
        return Document(layer, replace(state, history=history), Memos(len(layer)))

    def _on_kept_rows(self, part: ByPosition) -> ByPosition:
        return part.moved(positions_within(self.rows.mask), self.rows.count) if part.n == self.rows.n else part
