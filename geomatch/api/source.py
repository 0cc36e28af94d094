"""What a verb is given as its data, and the source that it becomes."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import TypeAlias

import numpy as np
import pandas as pd

from geomatch.api.options import Names, Output
from geomatch.core.errors import GeomatchError
from geomatch.core.names import is_taken
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId, from_plain
from geomatch.document import edits
from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.document.state import Weighting
from geomatch.io import frames
from geomatch.steps.apply import apply
from geomatch.steps.base import Step
from geomatch.steps.judge import JudgeOn
from geomatch.steps.per_row import per_row_steps
from geomatch.steps.weigh import Weigh
from geomatch.storage.exporting import export_rows, is_table
from geomatch.storage.saving import Saved, write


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
        self.become(apply(self.document, step, progress or self.progress))
        entry = self.document.state.history[-1]
        for note in entry.notes:
            self.notify(note)
        return entry

    def become(self, document: Document) -> None:
        """Take on a changed document."""
        if document.layer is not self.document.layer:  # other rows, such as an overlay's pieces
            self.index = pd.RangeIndex(len(document))
            self.afterwards = None
        self.document = document

    def finished(self) -> Document:
        """The document as it is to be saved."""
        return apply(self.document, self.afterwards) if self.afterwards else self.document

    def save(self, output: Output, overwrite: bool, columns: Names | None = None) -> Saved:
        """Save what a verb has made, and pass on the notes. A table may have only some `columns`."""
        check_columns(output, columns)
        document = self.finished()
        if is_table(output):
            chosen = None if columns is None else document.find_all(columns)
            saved = export_rows(document, output, chosen, overwrite=overwrite, progress=self.progress)
        else:
            saved = write(document, output, name=self.output_layer, overwrite=overwrite, progress=self.progress)
        for note in saved.notes:
            self.notify(note)
        return saved

    def series(self, column: ColumnId) -> pd.Series:
        """A column on the caller's index."""
        record = self.document.column(column)
        return frames.to_series(record.values.array, self.index, record.name)

    def frame(self) -> pd.DataFrame:
        """All rows and columns on the caller's index. It knows the name of a GeoPackage's layer, to be saved under."""
        layer = self.document.layer
        frame = frames.to_frame(replace(layer, table=self.document.table()), self.index)
        if layer.in_geopackage:
            frame.attrs["layer"] = layer.name
        return frame

    def weigh(self, weight_by: str | None) -> None:
        """Make `weight_by` the document's own weighting."""
        weighting = self.weighting(weight_by)
        if weighting != self.document.state.weight_by:
            self.do(Weigh(weighting))

    def declare_per_row(self, per_row: Names | None, coming: Collection[str] = ()) -> None:
        """Declare that these joined columns hold for each row. Those that are still `coming` are passed over."""
        for step in per_row_steps(self.document, per_row, coming):
            self.do(step)

    def use_fuzzifier(self, indicator: ColumnId, fuzzifier: float) -> None:
        """Judge a fuzzy clustering with another fuzzifier than its own."""
        memberships = self.document.column(indicator).memberships
        if memberships is None:
            raise GeomatchError(f"{self.document.name(indicator)} has no memberships, so `fuzzifier=` has no effect.")
        self.document = edits.changed(self.document, indicator, memberships=replace(memberships, fuzzifier=fuzzifier))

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
            for column, record in document.columns.items():
                if record.recipe and record.recipe.standardize != scaling:
                    recipe = replace(record.recipe, standardize=scaling, fitted=None)
                    self.document = edits.changed(self.document, column, recipe=recipe)
            common = document.state.common
            self.document = self.document.having(common=common and replace(common, standardize=scaling))


class Held:
    """What `geomatch.open` returns holds a source."""

    _source: Source


Data: TypeAlias = str | PathLike[str] | pd.DataFrame | Held


Named: TypeAlias = Iterable[str | Sequence[str | None] | None]


def check_columns(output: Output, columns: Names | None) -> None:
    """Refuse a choice of columns that the output cannot follow."""
    if columns is None:
        return
    if not is_table(output):
        raise GeomatchError("A GeoPackage keeps every column, so `columns=` needs an output in .csv or .xlsx.")
    if not any(str(name).strip(", ") for name in columns):
        raise GeomatchError("Name at least one column in `columns=`.")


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
