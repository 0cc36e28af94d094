"""Naming, colouring and ignoring clusters."""

from dataclasses import dataclass

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document.columns import Style
from geomatch.document.document import Document
from geomatch.document.legends import restyled
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class Restyle(Step):
    """Set the `names` and `colours` of an indicator's clusters, by label, and the labels `ignored` as not clustered.

    What is not given stays as it is.
    """

    kind = "style"
    is_quick = True
    sees_all_rows = True

    indicator: ColumnId
    names: dict[str, str] | None = None
    colours: dict[str, str] | None = None
    ignored: frozenset[str] | None = None

    def title(self, name_of: NameOf) -> str:
        return f"Edit the clusters of {name_of(self.indicator)}"

    def column_edits(self) -> dict[tuple[ColumnId, str], object]:
        parts = {"names": self.names, "colours": self.colours, "ignored": self.ignored}
        return {(self.indicator, part): value for part, value in parts.items() if value is not None}

    def run(self, document: Document, progress: Progress) -> Made:
        if self.colours and len(set(self.colours.values())) < len(self.colours):
            name = document.name(self.indicator)
            raise GeomatchError(f"You gave that colour to another cluster of {name}. Choose a different one.")
        return Made(edit=self._styled)

    def _styled(self, document: Document) -> Document:
        old = document.style(self.indicator)
        style = Style(
            old.names if self.names is None else self.names,
            old.colours if self.colours is None else self.colours,
            old.ignored if self.ignored is None else self.ignored,
        )
        return document.having(columns=restyled(document.columns, self.indicator, style))
