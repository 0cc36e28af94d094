"""Computing a variable from others."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from geomatch.analysis.sums import passed_over_note
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document import edits
from geomatch.document.columns import Column
from geomatch.document.document import Document
from geomatch.document.expressions import Expression
from geomatch.document.repeats import Repeats, summed_in
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class Derive(Step):
    """Make the variable `name` from an `expression`, such as `log(price)`, `left(code, 2)` or `lag(price)`.

    What has no value, as log(0), is null.
    """

    kind = "derive"

    name: str
    expression: Expression

    def title(self, name_of: NameOf) -> str:
        return f"Derive {self.name} = {self.expression.to_plain(name_of)}"

    @property
    def replayable(self) -> bool:
        return not self.expression.flaw

    def settings_read(self) -> set[str]:
        return super().settings_read() | self.expression.settings_read()

    def run(self, document: Document, progress: Progress) -> Made:
        edits.check_name(document, self.name)
        tree, columns = self.expression.parsed(document)
        result = self.expression.evaluate(document)
        # On an overlay, what is made of whole polygons' values alone describes those polygons too.
        polygons = [document.column(column_id).piece_of for column_id in columns.values()]
        piece_of = polygons[0] if polygons and all(polygons) and not self.expression.reads_map else None
        repeated = Repeats(document, columns).of_result(tree, result.values, piece_of)
        column = Column(self.name, result.as_column, "derived", missing=(), piece_of=piece_of, repeated=repeated)
        return Made({ColumnId(): column}, notes=(*result.notes(self.name), *_passed_over(document, tree, columns)))


def _passed_over(document: Document, tree: ast.expr, columns: Mapping[str, ColumnId]) -> Iterator[str]:
    """A note for each column with missing values that `sum` adds up as it is."""
    for column in (columns[part.id] for part in summed_in(tree) if isinstance(part, ast.Name)):
        if missing := int(np.isnan(document.numbers(column)).sum()):
            yield passed_over_note(document.name(column), missing)
