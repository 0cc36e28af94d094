"""The list of a document's kept figures."""

from dataclasses import dataclass

from geomatch.core.errors import counted
from geomatch.core.tables import Result, Table


@dataclass(frozen=True)
class FiguresResult(Result):
    """With `were_saved`, each has just been written to its file."""

    table: Table
    were_saved: bool

    def tables(self) -> list[Table]:
        return [self.table]

    def text(self) -> list[str | Table]:
        if not len(self.table):
            return ["No figure is kept."]
        return [self.table, *([f"Saved {counted(len(self.table), 'figure')}."] if self.were_saved else [])]
