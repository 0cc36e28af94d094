"""What all kinds of map share."""

from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId, columns_in
from geomatch.document.columns import Role
from geomatch.document.document import Document
from geomatch.document.state import MapSpec
from geomatch.maps.themes import Theme


@dataclass(frozen=True)
class Map(MapSpec):
    """A kind of map is a record of its settings. It depends on the columns among them, and goes when one of those does.

    One that is `slow` is announced while it is computed. One with a `variable_name` can be saved as a variable.
    """

    slow: ClassVar[bool] = False
    variable_name: ClassVar[str | None] = None
    variable_role: ClassVar[Role] = "measure"

    borders: ColumnId | None = field(default=None, kw_only=True)

    def theme(self, document: Document, progress: Progress) -> Theme:
        """What it shows, on a document without a subset. Others call the function `theme`."""
        raise NotImplementedError

    def inputs(self, document: Document) -> object:
        """Equal for two documents on which the map looks the same."""
        return self, document.inputs(columns_in(self))

    def is_ready(self, document: Document) -> bool:
        """Whether its theme would come without a long wait."""
        return True


@dataclass(frozen=True)
class PlainMap(Map):
    """All shapes in one colour."""

    kind = "plain"

    def theme(self, document: Document, progress: Progress) -> Theme:
        return Theme(document.layer.name, np.zeros(len(document), np.int32), ["all shapes"], ["#8fb0d6"])


def as_map(spec: MapSpec) -> Map:
    """One of the state's maps, with what it can do."""
    assert isinstance(spec, Map)
    return spec


def with_borders(spec: MapSpec, borders: ColumnId | None) -> Map:
    """The same map with the borders of another indicator, or with none."""
    return replace(as_map(spec), borders=borders)


def theme(document: Document, spec: MapSpec, progress: Progress = SILENT) -> Theme:
    """What a map shows. Under a subset, that is what its rows alone would show, and the others are greyed."""
    narrowed = document.narrowed()
    found = as_map(spec).theme(narrowed, progress)
    if spec.borders:
        note = " · ".join(filter(None, [f"Borders of {document.name(spec.borders)}", found.note]))
        labels = narrowed.labels(spec.borders)
        found = replace(found, borders=np.where(labels.labelled, labels.codes, -1), note=note)
    origins = filter(None, map(document.origin, columns_in(spec)))
    if any(entry.outdated and entry.outdated.concerns_inputs(entry.made) for entry in origins):
        found = replace(found, note=" · ".join(filter(None, ["Made from earlier values", found.note])))
    if document.inside is not None:
        found = found.among(document.inside)
    return _on_pieces(found, document.having(subset=None), spec, progress) if document.is_overlay else found


def _on_pieces(found: Theme, document: Document, spec: MapSpec, progress: Progress) -> Theme:
    """The legend shows ground and not pieces, and a map of one layer's column outlines that layer's shapes."""
    found = replace(found, sizes=document.row_weights(document.ground, progress), unit=document.ground_unit)
    shown = found.styled or spec.column  # a Cluster Match Map shows its target
    shapes = shown and document.column(shown).piece_of
    if shapes and document.has(shapes) and spec.kind != "disagreement":
        return replace(found, outlines=np.nan_to_num(document.numbers(shapes)).astype(np.int32))
    return found
