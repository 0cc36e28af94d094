"""The first entry of a history, and those that stand for work of which too little is known."""

from dataclasses import dataclass, field, replace

from geomatch.core.attachments import Attachment
from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress
from geomatch.core.records import NameOf, Plain, record_to_plain
from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.document.legends import recognised
from geomatch.io.layer import Layer
from geomatch.io.reading import Reading
from geomatch.maps import arranging
from geomatch.maps.clusters import ClusterMap
from geomatch.stats.detect import is_clustering
from geomatch.steps.base import Made, Step
from geomatch.version import VERSION


@dataclass(frozen=True)
class Open(Step):
    """The `source` that the document was made from, and how it was read."""

    kind = "open"

    source: Attachment
    reading: Reading = field(default_factory=Reading)

    def title(self, name_of: NameOf) -> str:
        return f"Open {self.source.name}"

    def keywords(self, name_of: NameOf) -> dict[str, Plain]:
        return record_to_plain(self.reading, name_of)

    def run(self, document: Document, progress: Progress) -> Made:
        raise GeomatchError("A document has one source. Open the file to start another.")


@dataclass(frozen=True)
class Unrecorded(Step):
    """Work of which only the `description` is known."""

    kind = "unrecorded"

    description: str

    @property
    def replayable(self) -> bool:
        return False

    def title(self, name_of: NameOf) -> str:
        return self.description

    def keywords(self, name_of: NameOf) -> dict[str, Plain]:
        return {}

    def run(self, document: Document, progress: Progress) -> Made:
        raise GeomatchError("Too little of this step was recorded to run it again.")


def fresh_document(layer: Layer, reading: Reading) -> Document:
    """A layer on which nothing has been done, with its plain clusterings on two maps."""
    document = Document.of(layer)
    document = document.having(columns={key: recognised(column) for key, column in document.columns.items()})
    indicators = tuple(
        column_id for column_id, column in document.columns.items() if is_clustering(column.name, column.values)
    )
    opening = Entry(Open(Attachment(layer.path.name if layer.path else layer.name), reading), VERSION)
    maps = tuple(ClusterMap(column_id) for column_id in indicators[:2])
    return arranging.repaired(document.having(history=(opening,), indicators=indicators, maps=maps))


def remembering(document: Document, given: Reading) -> Document:
    """Keep the choices that outlast the source, its CRS and its decimal mark, for the next opening and the script."""
    layer = document.layer
    history = list(document.state.history)
    for i, entry in enumerate(history):
        if isinstance(entry.step, Open):
            was = entry.step.reading
            reading = replace(was, crs=given.crs or was.crs, decimal=given.decimal or was.decimal)
            history[i] = replace(entry, step=replace(entry.step, reading=reading))
            layer = replace(layer, reading=replace(layer.reading, decimal=reading.decimal))
    return replace(document, layer=layer).having(history=tuple(history))
