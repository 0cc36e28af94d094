"""Declaring that a value which a join repeated holds for each row."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from geomatch.core.errors import GeomatchError, listed
from geomatch.core.names import is_taken
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf, columns_in
from geomatch.document import edits
from geomatch.document.document import Document
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class PerRow(Step):
    """Declare that the values of `columns`, which a join or an overlay repeated, hold for each row.

    They can then be added up, as persons per type of dwelling can. `holds=False` takes that back.
    """

    kind = "per_row"
    is_quick = True
    loose_fields = ("columns",)
    sees_all_rows = True

    columns: tuple[ColumnId, ...]
    holds: bool = True

    def title(self, name_of: NameOf) -> str:
        names = listed(map(name_of, self.columns), 4)
        return f"Take {names} to hold for each row" if self.holds else f"No longer take {names} to hold for each row"

    def column_edits(self) -> dict[tuple[ColumnId, str], object]:
        return {(column, "per_row"): self.holds for column in self.columns}

    def run(self, document: Document, progress: Progress) -> Made:
        if not self.columns:
            raise GeomatchError("Name at least one column that holds for each row.")
        return Made(edit=self._edit)

    def _edit(self, document: Document) -> Document:
        for column in self.columns:
            document = edits.changed(document, column, per_row=self.holds or None)
            if document.column(column).repetition and column in _added_up(document):
                raise GeomatchError(
                    f"{document.name(column)} is in use as a weight, a bound or a legend's sum. Change that first."
                )
        return document


def _added_up(document: Document) -> list[ColumnId]:
    sums = [(column.constraints, column.summed) for column in document.columns.values()]
    return columns_in((document.state.weight_by, sums))


def per_row_steps(
    document: Document, per_row: str | Sequence[str] | None, coming: Collection[str] = ()
) -> list[PerRow]:
    """The steps for the option `per_row`: a name, names with commas, or a list of those.

    Names among those that are still `coming`, as derived variables are, are left for a later call.
    """
    names: list[str] = []
    for text in [per_row] if isinstance(per_row, str) else map(str, per_row or ()):
        names += [text] if is_taken(text, [*document.names, *coming]) else map(str.strip, text.split(","))
    columns = document.find_all([name for name in names if not is_taken(name, coming)])
    repeated = tuple(column for column in columns if document.column(column).repetition)
    return [PerRow(repeated)] if repeated else []
