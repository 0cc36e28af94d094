"""Comparing with another layer, on the pieces that the two cut each other into."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from geomatch import limits
from geomatch.attachments import Attachment
from geomatch.errors import GeomatchError, NeedsChoice, listed
from geomatch.io.reading import Reading
from geomatch.names import find_name, free_name, is_taken
from geomatch.progress import Progress
from geomatch.records import ColumnId, NameOf
from geomatch.steps.apply import apply
from geomatch.steps.base import Made
from geomatch.steps.missing import missing_steps
from geomatch.steps.second_layer import ReadsFile, naming_column, other_document
from geomatch.steps.successor import added, succeeded_by
from geomatch.workspace.columns import Column
from geomatch.workspace.document import Document
from geomatch.workspace.maps.clusters import ClusterMap
from geomatch.workspace.state import TRUE_AREA, State
from geomatch.workspace.values import Values, measurements

if TYPE_CHECKING:
    from geomatch.geometry.overlay import Pieces, Side

ESTIMATE = "estimate"


class Source(NamedTuple):
    """A column of one of the two layers. `side` is 0 for the document and 1 for the other."""

    side: int
    column: ColumnId


@dataclass(frozen=True)
class Overlay(ReadsFile):
    """Become the pieces that this layer and an `other` cut each other into, with the columns of both.

    `spread` names counts to divide among the pieces by area. `indicators` names the label columns, in place of a
    layer's own. `missing`, `layer`, `crs` and the like say how to read the other.
    """

    kind = "overlay"

    other: Attachment
    spread: tuple[str, ...] = ()
    indicators: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    reading: Reading = field(default_factory=Reading)

    def title(self, name_of: NameOf) -> str:
        return f"Overlay with {self.other.name}"

    def run(self, document: Document, progress: Progress) -> Made:
        from geomatch.workspace.boundaries import cut_up

        layers = document, self._other(document, progress.part(0, 0.1))
        sources = column_names(layers)
        labelled = _label_columns(layers, _split(self.indicators, sources))
        counts = {}
        for source in _find(_split(self.spread, sources), sources):
            layers[source.side].check_adds_up(source.column)
            counts[source] = layers[source.side].numbers(source.column)
        pieces, notes = cut_up(*layers, progress.part(0.1, 0.95))
        numbering = ColumnId(), ColumnId()
        columns, made = _columns(layers, pieces, counts, numbering)

        indicators = []
        for side, layer in enumerate(layers):
            indicators.append([made[source] for source in labelled[side]])
            if not labelled[side]:
                naming = naming_column(layer)
                indicators[-1].append(made[Source(side, naming)] if naming else numbering[side])
                notes.append(f"In {layer.layer.name}, each polygon is a zone: {columns[indicators[-1][0]].name}.")
        if counts:
            names = listed(columns[made[source]].name for source in counts)
            notes.append(f"Estimates, spread evenly over each polygon's area: {names}.")
        maps = tuple(ClusterMap(found[0]) for found in indicators)
        state = State(columns, indicators=(*indicators[0], *indicators[1]), weight_by=TRUE_AREA, maps=maps)
        return Made(notes=tuple(notes), edit=succeeded_by("_".join(_stems(layers)), pieces.wkb, state))

    def _other(self, document: Document, progress: Progress) -> Document:
        other = other_document(self.other.given(), self.reading, "other", progress)
        if unknown := set(self.missing) - {*codes_of(document, self.missing), *codes_of(other, self.missing)}:
            raise GeomatchError(f"Neither layer has the column of {listed(unknown)}.")
        return reduce(apply, missing_steps(other, codes_of(other, self.missing)), other)


def _label_columns(layers: Sequence[Document], named: Sequence[str]) -> list[list[Source]]:
    """For each layer, those that are `named` or else its own indicators. With none, each polygon is a zone."""
    numbering = row_names(layers)
    chosen = _find([name for name in named if name not in numbering], column_names(layers))
    labelled = []
    for side, layer in enumerate(layers):
        found = [source for source in chosen if source.side == side]
        if not found and numbering[side] not in named:
            found = [Source(side, column) for column in layer.state.indicators]
        if not found and len(layer) > limits.MAX_CLUSTERS:
            fact = f"{layer.layer.name} has no label column, and too many polygons for each to be a zone."
            raise NeedsChoice(fact, "indicators", map(layer.name, layer.categorical_columns()), "Name one")
        for source in found:
            layer.labels(source.column)
        labelled.append(found)
    return labelled


def _columns(
    layers: Sequence[Document], pieces: "Pieces", counts: dict[Source, np.ndarray], numbering: Sequence[ColumnId]
) -> tuple[dict[ColumnId, Column], dict[Source, ColumnId]]:
    """The columns of the pieces, and which of them each of the layers' has become.

    The `counts` are spread. `numbering` are the identities of the columns that number each layer's polygons.
    """
    sources, sides = column_names(layers), (pieces.first, pieces.second)
    columns: dict[ColumnId, Column] = {}
    made: dict[Source, ColumnId] = {}
    for name, source in sources.items():
        side = sides[source.side]
        if source in counts:
            about = Column(name, measurements(counts[source][side.rows] * side.shares), vouched=True, note=ESTIMATE)
        else:
            about = _on_pieces(layers[source.side].column(source.column), name, side, numbering[source.side])
        made[source] = added(columns, about)
    for side, stem, name, numbers in zip(sides, _stems(layers), row_names(layers), numbering, strict=True):
        columns[numbers] = Column(name, Values(pa.array(side.rows + 1)), vouched=True, piece_of=numbers)
        added(columns, Column(free_name(f"{stem}_share", sources), measurements(side.shares)))
    area = "piece_km2" if layers[0].area_unit == "km²" else "piece_area"
    added(columns, Column(free_name(area, sources), measurements(layers[0].in_area_unit(pieces.area))))
    return columns, made


def _stems(layers: Sequence[Document]) -> tuple[str, str]:
    first, second = (layer.layer.name for layer in layers)
    return first, free_name(second, [first])


def column_names(layers: Sequence[Document]) -> dict[str, Source]:
    """The columns of both layers, by their names on the pieces. A name that the first has gets the second's added."""
    found = {about.name: Source(0, column) for column, about in layers[0].columns.items()}
    for column, about in layers[1].columns.items():
        name = about.name
        if is_taken(name, found):
            name = free_name(f"{name}_{_stems(layers)[1]}", [*found, *layers[1].names])
        found[name] = Source(1, column)
    return found


def row_names(layers: Sequence[Document]) -> list[str]:
    """The columns that number each layer's polygons. As an indicator, one makes each polygon a zone."""
    taken = column_names(layers)
    return [free_name(f"{stem}_row", taken) for stem in _stems(layers)]


def _split(names: Sequence[str], sources: dict[str, Source]) -> list[str]:
    parts = [part for text in names for part in ([text] if text in sources else map(str.strip, text.split(",")))]
    return list(filter(None, parts))


def _find(names: Sequence[str], sources: dict[str, Source]) -> list[Source]:
    return list(dict.fromkeys(sources[find_name(name, sources, "The overlay")] for name in names))


def _on_pieces(about: Column, name: str, side: "Side", shape: ColumnId) -> Column:
    """Each piece with its polygon's value. What the column was made from stays behind, with the polygons."""
    values = Values(about.values.array.take(side.rows))
    return Column(
        name, values, style=about.style, missing=about.missing, vouched=about.vouched, order=about.order, piece_of=shape
    )


def codes_of(layer: Document, missing: Sequence[str]) -> list[str]:
    """Those missing-value codes that name no column, or one of this layer."""
    return [text for text in missing if "=" not in text or is_taken(text.rpartition("=")[0], layer.names)]
