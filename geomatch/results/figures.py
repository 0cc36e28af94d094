"""The list of a document's kept figures."""

from dataclasses import dataclass

from geomatch.core.tables import Result, Table


@dataclass(frozen=True)
class FiguresResult(Result):
    """`folder` is where they were saved, if they were."""

    table: Table
    folder: str | None

    def tables(self) -> list[Table]:
        return [self.table]

    def text(self) -> list[str | Table]:
        if not len(self.table):
            return ["No figure is kept."]
        return [self.table, *([] if self.folder is None else [f"Saved in {self.folder}."])]
