"""Computing a variable from others."""

from dataclasses import dataclass

from geomatch.progress import Progress
from geomatch.records import ColumnId, NameOf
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
        return Made({ColumnId(): Column(self.name, values, "derived", missing=())}, notes=result.notes(self.name))
