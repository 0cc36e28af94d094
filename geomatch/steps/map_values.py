"""Saving what a map shows as a variable."""

from dataclasses import dataclass

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document import edits
from geomatch.document.columns import Column
from geomatch.document.document import Document
from geomatch.document.state import MapSpec
from geomatch.document.values import flags, measurements
from geomatch.maps.base import as_map
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class SaveValues(Step):
    """Make a variable of the values of a `map`, such as one of disagreement, stability or silhouettes."""

    kind = "save_values"

    map: MapSpec
    name: str

    def title(self, name_of: NameOf) -> str:
        return f"Save a map's values as {self.name}"

    def settings_read(self) -> set[str]:
        return {"subset", "weights", "weight_by", "common"}

    def run(self, document: Document, progress: Progress) -> Made:
        edits.check_name(document, self.name)
        kind = as_map(self.map)
        values = kind.theme(document, progress).values if kind.variable_name else None
        if values is None:
            raise GeomatchError("That map has no values of its own to save.")
        stored = measurements(values) if kind.variable_role == "measure" else flags(values)
        return Made({ColumnId(): Column(self.name, stored, kind.variable_role)})
