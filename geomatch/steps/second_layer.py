"""Reading the other file of a step."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from typing import Self

import pandas as pd

from geomatch.core.errors import GeomatchError, NeedsChoice
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf, Plain, fields_of
from geomatch.document.document import Document
from geomatch.io import frames
from geomatch.io.layer import Layer
from geomatch.io.placing import placed
from geomatch.io.read import read_layer
from geomatch.io.reading import Reading
from geomatch.io.widening import widened
from geomatch.stats import detect
from geomatch.steps.base import Step
from geomatch.storage.reopening import opened

_CHOICES = [choice.name for choice in fields_of(Reading)]


class ReadsFile(Step):
    """A step with a field `reading`, whose choices are keywords of the step's verb."""

    def keywords(self, name_of: NameOf) -> dict[str, Plain]:
        keywords = super().keywords(name_of)
        reading = keywords.pop("reading")
        assert isinstance(reading, dict)
        return keywords | reading

    @classmethod
    def from_keywords(cls, document: Document, keywords: Mapping[str, object]) -> Self:
        settings = {key: value for key, value in keywords.items() if value is not None}
        settings["reading"] = {choice: settings.pop(choice) for choice in _CHOICES if choice in settings}
        return super().from_keywords(document, settings)


def with_prefix(message: str, prefix: str) -> str:
    """With the options that say how the other file is read, such as `join_layer`, in place of the layer's own."""
    return re.sub(f"`({'|'.join(_CHOICES)})=", rf"`{prefix}_\1=", message)


def other_layer(data: object, reading: Reading, prefix: str, progress: Progress, geometry: bool = True) -> Layer:
    """A file or a frame as a layer. Its options begin with `prefix`."""
    try:
        if isinstance(data, str | PathLike):
            return read_layer(data, reading, geometry=geometry, progress=progress)
        if isinstance(data, pd.DataFrame):
            name = data.attrs.get("layer", "other" if geometry else "table")
            data = replace(frames.from_frame(data, geometry or reading.widen is not None), name=str(name))
        if isinstance(data, Document):
            data = replace(data.layer, table=data.table())
        if not isinstance(data, Layer):
            raise GeomatchError(f"Give the other layer as a path or a GeoDataFrame, not {type(data).__name__}.")
        return widened(placed(data, reading) if geometry and reading.crs else data, reading)
    except GeomatchError as error:
        error.args = (with_prefix(str(error), prefix),)
        if isinstance(error, NeedsChoice):
            error.option = f"{prefix}_{error.option}" if error.option in _CHOICES else error.option
        raise


def other_document(data: object, reading: Reading, prefix: str, progress: Progress) -> Document:
    """A file, a frame or a document with its shapes, and with the indicators, names and colours that it stores."""
    if isinstance(data, Document) and reading.widen is None:
        return data.whole
    return opened(other_layer(data, reading, prefix, progress), reading)[0].whole


def naming_column(document: Document) -> ColumnId | None:
    """The column that gives each row a name of its own."""
    name = detect.name_column(document.table())
    with suppress(GeomatchError):
        if name is not None and document.labels(document.find(name)).k == len(document):
            return document.find(name)
    return None
