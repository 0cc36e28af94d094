"""The new label of each cluster of a renumbered clustering."""

from dataclasses import dataclass

from geomatch.core.tables import Field, Result, Table, label_field
from geomatch.stats.labels import Label


@dataclass(frozen=True)
class RenumberingResult(Result):
    original: str
    name: str
    labels: dict[Label, Label]

    def tables(self) -> list[Table]:
        fields = [label_field(self.original, self.labels), Field(self.name, list(self.labels.values()), str)]
        return [Table("labels", fields)]

    def facts(self) -> dict[str, object]:
        return {"name": self.name, "labels": self.labels}
