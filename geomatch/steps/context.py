"""Layers that are drawn over the maps, and take no part in the numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from typing import Self

import numpy as np
import pandas as pd

from geomatch.core.attachments import Attachment
from geomatch.core.errors import GeomatchError, counted, listed
from geomatch.core.names import find_name, free_name
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import NameOf, Plain, fields_of, record_to_plain
from geomatch.document.display import MAX_CONTEXT, ContextLayer
from geomatch.document.document import Document
from geomatch.document.queries import cell_text
from geomatch.geometry.crs import metres_per_unit
from geomatch.geometry.globe import off_the_map
from geomatch.geometry.packing import pack
from geomatch.geometry.projection import carried
from geomatch.geometry.route import datum_notes, route
from geomatch.geometry.shapes import Shapes, shapes_from_wkb
from geomatch.io import frames
from geomatch.io.layer import Layer
from geomatch.io.read import read_layer
from geomatch.io.reading import Reading
from geomatch.stats import detect
from geomatch.steps.base import Made, Step

NO_LABELS = "none"
_AROUND = 2
_LONGEST_LABEL = 80
_EQUATOR_METRES = 4e7


@dataclass(frozen=True)
class AddContext(Step):
    """Draw the shapes of a `source` over the maps as outlines, lines or points, and keep them in the document.

    `labels` is one of its columns or `"none"`, and by default the column that best names its shapes. `colour` is
    `#rrggbb`. `layer`, `crs` and the like say how to read it.
    """

    kind = "add_context"
    sees_all_rows = True

    source: Attachment
    labels: str | None = None
    colour: str | None = None
    reading: Reading = field(default_factory=Reading)

    def title(self, name_of: NameOf) -> str:
        return f"Draw {self.source.name} over the maps"

    def keywords(self, name_of: NameOf) -> dict[str, Plain]:
        keywords = super().keywords(name_of)
        del keywords["reading"]
        return keywords | record_to_plain(self.reading, name_of)

    @classmethod
    def from_keywords(cls, document: Document, keywords: Mapping[str, object]) -> Self:
        settings = {key: value for key, value in keywords.items() if value is not None}
        settings["reading"] = {
            choice.name: settings.pop(choice.name) for choice in fields_of(Reading) if choice.name in settings
        }
        return super().from_keywords(document, settings)

    def run(self, document: Document, progress: Progress) -> Made:
        ours = document.shapes(progress)
        layer = context_source(self.source.given(), self.reading, progress.part(0, 0.4))
        theirs = shapes_from_wkb(layer.linear or layer.geometry, layer.crs, progress.part(0.4, 0.6))
        rows, size = _around(ours, theirs, (document.layer.name, layer.name))
        progress.update(0.6, f"Packing {layer.name}")
        crs = theirs.crs.to_wkt() if theirs.crs and ours.crs else None
        packed = pack(theirs.geometries(rows), size)
        made = ContextLayer(layer.name, packed, crs, self._labels(layer, rows), self.colour and self.colour.lower())
        notes = list(layer.notes)
        if (theirs.crs is None) != (ours.crs is None):
            lacking = layer.name if theirs.crs is None else document.layer.name
            notes.append(f"{lacking} has no CRS, so both layers were taken to have the same coordinates.")
        if ours.crs and theirs.crs:
            notes += datum_notes(ours.crs, theirs.crs, route(theirs.crs, ours.crs))
        if len(lost := off_the_map(theirs)):
            notes.append(
                f"{counted(len(lost), 'shape')} of {layer.name} cannot be placed on Earth, being off the map of its "
                f"CRS: {listed(f'Row {row + 1:,}' for row in lost)}."
            )
        if far := int(np.isfinite(theirs.bounds[:, 0]).sum()) - len(rows):
            notes.append(f"{counted(far, 'shape')} of {layer.name}, far from {document.layer.name}, were left out.")
        return Made(notes=tuple(notes), edit=partial(_with_context, layer=made))

    def _labels(self, layer: Layer, rows: np.ndarray) -> tuple[str, ...]:
        names = layer.table.column_names
        if self.labels is None:
            column = detect.name_column(layer.table)
        elif self.labels == NO_LABELS and NO_LABELS not in names:
            column = None
        else:
            column = find_name(self.labels, names, layer.name)
        values = layer.table[column].take(rows).to_pylist() if column else []
        return tuple(cell_text(value)[:_LONGEST_LABEL] for value in values)


def context_source(source: object, reading: Reading, progress: Progress = SILENT) -> Layer:
    """A file or a frame as a layer that has shapes."""
    if isinstance(source, pd.DataFrame):
        layer = replace(frames.from_frame(source, True), name="context")
    elif isinstance(source, str | PathLike):
        layer = read_layer(source, reading, progress=progress)
    elif isinstance(source, Layer):
        layer = source
    else:
        raise GeomatchError(f"Give a path or a GeoDataFrame as context, not {type(source).__name__}.")
    if layer.geometry is None or layer.geometry.null_count == len(layer):
        raise GeomatchError(f"{layer.name} is a table without geometry, so it cannot be drawn over the maps.")
    return layer


def _around(ours: Shapes, theirs: Shapes, names: tuple[str, str]) -> tuple[np.ndarray, float]:
    """The rows of `theirs` that lie in or around our layer, and its size in their coordinates."""
    box = carried(ours.extent, ours.crs, theirs.crs) if ours.crs and theirs.crs else ours.extent
    x0, y0, x1, y1 = box or theirs.extent
    size = max(x1 - x0, y1 - y0) or max(theirs.extent[2] - theirs.extent[0], theirs.extent[3] - theirs.extent[1])
    west, south, east, north = theirs.bounds.T
    across = np.abs((west + east - x0 - x1) / 2)
    if theirs.turn:
        across = np.abs((across + theirs.turn / 2) % theirs.turn - theirs.turn / 2)
    gaps = np.maximum(across - (east - west + x1 - x0) / 2, np.maximum(south - y1, y0 - north))
    rows = np.flatnonzero(gaps <= _AROUND * size)
    if not len(rows):
        remedy = "Check that it is the right file, and that each has its true CRS."
        if (ours.crs is None) != (theirs.crs is None):
            remedy = f"{names[ours.crs is not None]} has no CRS: save it with its true one."
        raise GeomatchError(f"{names[1]} lies nowhere near {names[0]}. {remedy}")
    # On a polar map, a layer that reaches the other pole is endless.
    return rows, min(size, _EQUATOR_METRES / metres_per_unit(theirs.crs)) if theirs.crs else size


def _with_context(document: Document, layer: ContextLayer) -> Document:
    """The same shapes again take the place of the first, so that their labels or colour can be changed."""
    display = document.state.display
    others = [other for other in display.context if (other.name, other.shapes) != (layer.name, layer.shapes)]
    if len(others) >= MAX_CONTEXT:
        raise GeomatchError(f"A document holds at most {MAX_CONTEXT} context layers. Remove one first.")
    layer = replace(layer, name=free_name(layer.name, [other.name for other in others]))
    return document.having(display=replace(display, context=(*others, layer)))


@dataclass(frozen=True)
class RemoveContext(Step):
    """Stop drawing the context `layer` of this name."""

    kind = "remove_context"
    sees_all_rows = True

    layer: str

    def title(self, name_of: NameOf) -> str:
        return f"Remove {self.layer} from the maps"

    def run(self, document: Document, progress: Progress) -> Made:
        names = [layer.name for layer in document.state.display.context]
        return Made(
            edit=partial(_without_context, name=find_name(self.layer, names, document.layer.name, "context layer"))
        )


def _without_context(document: Document, name: str) -> Document:
    display = document.state.display
    kept = tuple(layer for layer in display.context if layer.name != name)
    return document.having(display=replace(display, context=kept))
