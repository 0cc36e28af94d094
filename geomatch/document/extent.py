"""The ground that a figure's map shows."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow.compute as pc

from geomatch.core.errors import GeomatchError, listed
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import Custom, Find, NameOf, Plain, from_plain
from geomatch.document.document import Document
from geomatch.document.expressions import Expression
from geomatch.document.projecting import context_shapes
from geomatch.document.state import Box
from geomatch.geometry.shapes import Shapes, bounds_around
from geomatch.stats.labels import is_text

_FARTHEST = 1e160


@dataclass(frozen=True)
class Extent(Custom):
    """One of: `bounds` in the layer's own coordinates, the rows `where` a condition holds, or named `places`."""

    bounds: Box | None = None
    where: Expression | None = None
    places: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.bounds:
            west, south, east, north = self.bounds
            if not (-_FARTHEST < west < east < _FARTHEST and -_FARTHEST < south < north < _FARTHEST):
                raise GeomatchError("Bounds are west, south, east and north, and must enclose an area.")
        elif not (self.where or self.places):
            raise GeomatchError("Name at least one place.")

    def to_plain(self, name_of: NameOf) -> Plain:
        if self.bounds:
            return list(self.bounds)
        return self.where.to_plain(name_of) if self.where else {"places": list(self.places)}

    @classmethod
    def from_plain(cls, value: object, find: Find) -> Self:
        """Four numbers, the text of a condition, or a dictionary with `places`."""
        if isinstance(value, Mapping):
            places = value.get("places", ())
            if isinstance(places, str):
                places = [name.strip() for name in places.split(",") if name.strip()]
            return cls(places=from_plain(tuple[str, ...], places, find, "places"))
        if isinstance(value, str):
            with suppress(ValueError):
                value = [float(number) for number in value.split(",")]
        if isinstance(value, str):
            return cls(where=Expression.from_plain(value, find))
        return cls(bounds=from_plain(tuple[float, float, float, float], value, find, "extent"))

    def around(self, document: Document, shown: Shapes, progress: Progress = SILENT) -> Box:
        """The box around its rows or its places, in the coordinates of `shown`, the result of `map_shapes`."""
        if self.where:
            bounds = shown.bounds[self.where.test(document.whole)]
        else:
            bounds = np.vstack([_bounds_of_place(document.whole, name, shown, progress) for name in self.places])
        if (box := bounds_around(bounds)) is None:
            what = self.where.to_plain(document.name) if self.where else listed(self.places)
            raise GeomatchError(f"The extent is empty: there is no shape for {what}.")
        return box


def _bounds_of_place(document: Document, name: str, shown: Shapes, progress: Progress) -> np.ndarray:
    """Of the shapes of that name in a context layer, or else in a reference geography, or else in any text column."""
    wanted = name.lower()
    for layer in document.state.display.context:
        if rows := [row for row, label in enumerate(layer.labels) if label.lower() == wanted]:
            return np.asarray(context_shapes(document, layer, shown, progress).bounds[rows])
    for column in document.state.geographies:
        labels = document.all_labels(column)
        if codes := [code for code, text in enumerate(labels.texts) if text.lower() == wanted]:
            return np.asarray(shown.bounds[np.isin(labels.codes, codes)])
    for record in document.columns.values():
        if is_text(record.values.array.type):
            matches = pc.equal(pc.utf8_lower(record.values.array), wanted).fill_null(False).to_numpy()
            if matches.any():
                return np.asarray(shown.bounds[matches])
    raise GeomatchError(
        f"No place is called “{name:.60}”. Places are found among the labels of context layers, and in text columns."
    )
