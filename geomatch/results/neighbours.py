"""How the spatial weights link the rows."""

from dataclasses import dataclass

from geomatch.core.errors import counted
from geomatch.core.progress import Progress
from geomatch.core.tables import Field, Result, Table, label_field
from geomatch.document.document import Document
from geomatch.geometry.graph import Graph
from geomatch.io import weights_files


def link_counts(graph: Graph) -> dict[str, int]:
    """The numbers of links, components and islands."""
    return {"links": graph.links, "components": graph.component_count, "islands": int(graph.islands.sum())}


def links_in_words(graph: Graph) -> str:
    """The `link_counts` in a line."""
    return ", ".join(counted(count, name.removesuffix("s")) for name, count in link_counts(graph).items())


@dataclass(frozen=True)
class NeighboursResult(Result):
    """`name` is that of the weights."""

    name: str
    graph: Graph

    def tables(self) -> list[Table]:
        counts = [Field(name.capitalize(), [count]) for name, count in link_counts(self.graph).items()]
        return [Table("weights", [label_field("Weights", [self.name]), *counts])]

    def text(self) -> list[str | Table]:
        return [f"{self.name}: {links_in_words(self.graph)}"]

    def facts(self) -> dict[str, object]:
        return {"weights": self.name, **link_counts(self.graph)}


def gal_bytes(document: Document, key: str | None, progress: Progress) -> bytes:
    """The document's neighbours as a GAL file, with the ids in the column `key`."""
    document = document.narrowed()
    return weights_files.to_gal(document.graph(progress), document.key_table(), document.layer.name, key)
