"""Leaving rows out for good, as an export of the selected rows does."""

from dataclasses import dataclass, replace

import numpy as np

from geomatch.core.errors import GeomatchError, counted, listed
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf, with_parts
from geomatch.document import edits
from geomatch.document.document import Document, Memos
from geomatch.document.packed import ByPosition, Rows, positions_within
from geomatch.document.state import Subset
from geomatch.steps.base import Made, Step
from geomatch.steps.new_layer import knowing_its_file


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
        cut = listed(map(document.name, self._losing_bounds(document)))
        notes = (f"The bounds of {cut} were those of all its rows, so they are no longer checked.",) if cut else ()
        return Made(notes=notes, edit=self._kept)

    def _losing_bounds(self, document: Document) -> list[ColumnId]:
        """The clusterings with bounds that lose rows."""
        bounded = [
            column_id
            for column_id, column in document.columns.items()
            if column.constraints and column.constraints.columns
        ]
        return [column_id for column_id in bounded if document.whole.labels(column_id).labelled[~self.rows.mask].any()]

    def _kept(self, document: Document) -> Document:
        for column in self._losing_bounds(document):
            constraints = document.column(column).constraints
            unbounded = constraints and replace(constraints, floor=(), ceiling=(), balance=())
            document = edits.changed(document, column, constraints=unbounded)
        mask = self.rows.mask
        subset = document.state.subset
        state = document.having(subset=Subset(self.rows, "the kept rows")).narrowed().state
        inside = np.count_nonzero(subset.rows.mask[mask]) if subset else 0
        if subset and inside and (inside < self.rows.count or subset.rests_on_two_of(state.indicators)):
            state = replace(state, subset=replace(subset, rows=subset.rows.within(self.rows)))
        layer = replace(document.layer.rows(mask), path=None, in_geopackage=False)
        history = tuple(
            replace(entry, outcome=with_parts(entry.outcome, ByPosition, self._on_kept_rows))
            for entry in knowing_its_file(document)
        )
        return Document(layer, replace(state, history=history), Memos(len(layer)))

    def _on_kept_rows(self, part: ByPosition) -> ByPosition:
        return part.moved(positions_within(self.rows.mask), self.rows.count) if part.n == self.rows.n else part
