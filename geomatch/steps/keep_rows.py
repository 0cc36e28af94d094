"""Leaving rows out for good, as an export of the selected rows does."""

from dataclasses import dataclass, replace

import numpy as np

from geomatch.errors import GeomatchError, counted
from geomatch.progress import Progress
from geomatch.records import NameOf
from geomatch.steps.base import Made, Step
from geomatch.steps.successor import knowing_its_file
from geomatch.workspace.document import Document, Memos
from geomatch.workspace.packed import Rows
from geomatch.workspace.state import Subset


@dataclass(frozen=True)
class KeepRows(Step):
    """Become a document of only these `rows`, given as booleans. Unlike a subset, it is saved without the others."""

    kind = "keep_rows"
    sees_all_rows = True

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
        return Document(layer, replace(state, history=knowing_its_file(document)), Memos(len(layer)))
