"""What a verb is given: its data, the options that all verbs share, and the source that they become."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import TypeAlias, TypedDict

import numpy as np
import pandas as pd

from geomatch.errors import GeomatchError
from geomatch.io import frames
from geomatch.names import is_taken
from geomatch.progress import SILENT, Progress
from geomatch.records import ColumnId, from_plain
from geomatch.steps.apply import apply
from geomatch.steps.base import Step
from geomatch.steps.judge import JudgeOn
from geomatch.workspace import edits
from geomatch.workspace.document import Document
from geomatch.workspace.history import Entry
from geomatch.workspace.state import Weighting

Names = str | Sequence[str]


def log(note: str) -> None:
    """Where notes go in Python, unless a verb is given `notify`."""
    import logging

    logging.getLogger("geomatch").warning(note)


@dataclass
class Source:
    """A document that a verb works on, the index that its results get, and where its notes and progress go.

    `afterwards` takes back what was asked for this one call and must not be saved, such as `where`.
    `output_layer` is the name that it gets in a GeoPackage, in place of its own.
    """

    document: Document
    index: pd.Index
    notify: Callable[[str], None] = log
    progress: Progress = SILENT
    afterwards: Step | None = None
    output_layer: str | None = None

    def do(self, step: Step, progress: Progress | None = None) -> Entry:
        """Apply a step, pass on its notes, and return its entry in the history."""
        layer, self.document = self.document.layer, apply(self.document, step, progress or self.progress)
        if self.document.layer is not layer:  # other rows, such as an overlay's pieces
            self.index, self.afterwards = pd.RangeIndex(len(self.document)), None
        entry = self.document.state.history[-1]
        for note in entry.notes:
            self.notify(note)
        return entry

    def finished(self) -> Document:
        """The document as it is to be saved."""
        return apply(self.document, self.afterwards) if self.afterwards else self.document

    def series(self, column: ColumnId) -> pd.Series:
        """A column on the caller's index."""
        about = self.document.column(column)
        return frames.to_series(about.values.array, self.index, about.name)

    def weighting(self, weight_by: str | None) -> Weighting | None:
        """What a verb's `weight_by` asks for: a column, `area`, `none`, or by default the document's own weighting."""
        if weight_by is None:
            return self.document.state.weight_by
        if weight_by == "none" or (str(weight_by).lower() == "none" and not is_taken("none", self.document.names)):
            return None
        weighting = from_plain(Weighting, weight_by, self.document.find)
        if weighting.column and self.document.column(weighting.column).note:
            self.notify(f"The weight is {self.document.weighting_name(weighting)}.")
        return weighting

    def judge_on(self, variables: Names | None, standardize: str | None) -> None:
        """Judge all clusterings on these variables, where any are given; or on their own, scaled in another way."""
        document = self.document
        columns = tuple(document.find_all(() if variables is None else variables))
        if columns:
            self.do(JudgeOn.from_keywords(document, {"variables": columns, "standardize": standardize or "z"}))
        elif standardize is not None:
            scaling = JudgeOn.from_keywords(document, {"standardize": standardize}).standardize
            for column, about in document.columns.items():
                if recipe := about.recipe:
                    self.document = edits.changed(self.document, column, recipe=replace(recipe, standardize=scaling))
            common = document.state.common
            self.document = self.document.having(common=common and replace(common, standardize=scaling))


class Held:
    """What `geomatch.open` returns holds a source."""

    _source: Source


Data: TypeAlias = str | PathLike[str] | pd.DataFrame | Held


class Options(TypedDict, total=False):
    """What every verb takes beside its data. `docs/python.md` describes them."""

    sample: str | None
    layer: str | None
    encoding: str | None
    header: int | None
    separator: str | None
    decimal: str | None
    points: Names | None
    crs: object
    join: Data | pd.Series | Sequence[Data] | None
    on: str | Sequence[str] | Mapping[str, str] | None
    by_row_order: bool
    by_location: bool
    join_layer: str | None
    join_encoding: str | None
    join_header: int | None
    join_separator: str | None
    join_decimal: str | None
    join_crs: object
    missing: object
    derive: Names | Mapping[str, str] | None
    where: str | None
    ignore: object
    weights: object
    weights_key: str | None
    geographies: Names | None
    projection: str | None
    context: Data | Sequence[Data] | None
    context_labels: str | None
    label_clusters: bool
    output_layer: str | None
    notify: Callable[[str], None]
    progress: Progress


def unwrapped(data: object) -> object:
    """What a step is given for another layer: of an open document, the document itself."""
    return data._source.document if isinstance(data, Held) else data


def wants_area(weight_by: str | None) -> bool:
    """Whether a verb's `weight_by` needs the shapes."""
    return str(weight_by).lower() == "area"


def as_list(labels: object) -> list[object]:
    """One label or several, as a list."""
    return list(labels) if isinstance(labels, Iterable) and not isinstance(labels, str) else [labels]


def as_mask(selected: object, index: pd.Index) -> np.ndarray:
    """A boolean for each row. A Series is aligned on the index, and null counts as not selected."""
    if isinstance(selected, pd.Series):
        series = selected.astype("boolean")
        selected = (series if series.index.equals(index) else series.reindex(index)).fillna(False)
    mask = np.asarray(selected, bool)
    if mask.shape != (len(index),):
        raise GeomatchError(f"A selection is {len(index):,} booleans, one for each row.")
    return mask
