"""Computing a variable from others."""

from dataclasses import dataclass

from geomatch.progress import Progress
from geomatch.records import ColumnId, NameOf, columns_in
from geomatch.steps.base import Made, Step
from geomatch.workspace import edits
from geomatch.workspace.columns import Column
from geomatch.workspace.document import Document
from geomatch.workspace.expressions import Expression
from geomatch.workspace.values import flags, measurements


@dataclass(frozen=True)
class Derive(Step):
    """Make the variable `name` from an `expression`, such as `log(price)`. What has no value, as log(0), is null."""

    kind = "derive"

    name: str
    expression: Expression

    def title(self, name_of: NameOf) -> str:
        return f"Derive {self.name} = {self.expression.to_plain(name_of)}"

    def run(self, document: Document, progress: Progress) -> Made:
        edits.check_name(document, self.name)
        result = self.expression.evaluate(document)
        values = flags(result.values) if result.is_test else measurements(result.values)
        # On an overlay, what is made of whole polygons' values alone is repeated on their pieces, as they are.
        polygons = [document.column(column).piece_of for column in columns_in(self.expression)]
        piece_of = polygons[0] if polygons and all(polygons) else None
        made = Column(self.name, values, "derived", missing=(), piece_of=piece_of)
        return Made({ColumnId(): made}, notes=result.notes(self.name))
