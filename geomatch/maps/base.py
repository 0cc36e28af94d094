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
    """A kind of map is a record of its settings. It goes when one of the columns among them does.

    One that is `slow` is announced while it is computed. One with a `variable_name` can be saved as a variable.
    """

    slow: ClassVar[bool] = False
    variable_name: ClassVar[str | None] = None
    variable_role: ClassVar[Role] = "measure"

    borders: ColumnId | None = field(default=None, kw_only=True)

    def theme(self, document: Document, progress: Progress) -> Theme:
        """What it shows, on a document without a subset. Others call the function `theme`."""
        raise NotImplementedError

    def is_ready(self, document: Document) -> bool:
        """Whether its theme would come without a long wait."""
        return True


@dataclass(frozen=True)
class PlainMap(Map):
    """All shapes in one colour."""

    kind = "plain"

    def theme(self, document: Document, progress: Progress) -> Theme:
        # The entry is as short as a cluster's, so that the map stays where it is when the first clustering fills it.
        return Theme(document.layer.name, np.zeros(len(document), np.int32), ["all"], ["#8fb0d6"])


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
    drawn = as_map(spec).theme(narrowed, progress)
    if spec.borders:
        note = " · ".join(filter(None, [f"Borders of {document.label(spec.borders)}", drawn.note]))
        labels = narrowed.labels(spec.borders)
        drawn = replace(drawn, borders=np.where(labels.labelled, labels.codes, -1), note=note)
    origins = filter(None, map(document.origin, columns_in(spec)))
    if any(entry.outdated and entry.outdated.concerns_inputs(entry.made) for entry in origins):
        drawn = replace(drawn, note=" · ".join(filter(None, ["Made from earlier values", drawn.note])))
    if document.inside is not None:
        drawn = drawn.among(document.inside)
    return _on_pieces(drawn, document.having(subset=None), spec, progress) if document.is_overlay else drawn


def _on_pieces(drawn: Theme, document: Document, spec: MapSpec, progress: Progress) -> Theme:
    """The legend shows ground and not pieces, and a map of one layer's column outlines that layer's shapes."""
    drawn = replace(drawn, sizes=document.row_weights(document.ground, progress), unit=document.ground_unit)
    shown = drawn.styled or spec.column  # a Cluster Match Map shows its target
    shapes = shown and document.column(shown).piece_of
    if shapes and document.has(shapes) and spec.kind != "disagreement":
        return replace(drawn, outlines=np.nan_to_num(document.numbers(shapes)).astype(np.int32))
    return drawn
