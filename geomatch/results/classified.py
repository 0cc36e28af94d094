"""How many rows each cluster took in."""

from dataclasses import dataclass

from geomatch.core.tables import Field, Result, Table, label_field
from geomatch.stats.labels import Labels


@dataclass(frozen=True)
class ClassifiedResult(Result):
    """The `labels` of the new variable `name`, for which so many `rows` were offered."""

    name: str
    title: str
    labels: Labels
    rows: int

    def tables(self) -> list[Table]:
        fields = [label_field("Cluster", self.labels.values), Field("Size", self.labels.counts[:-1].tolist())]
        return [Table("clusters", fields, f"{self.name}: {self.title}")]

    def facts(self) -> dict[str, object]:
        sizes = self.labels.counts[:-1].tolist()
        counts = dict(zip(self.labels.texts, sizes, strict=True))
        return {"name": self.name, "counts": counts, "unlabelled": self.rows - sum(sizes)}
