"""Opening what a verb is given, and applying the options that all verbs share."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TypeAlias, TypedDict, TypeGuard, Unpack

import numpy as np
import pandas as pd

from geomatch.attachments import Attachment
from geomatch.errors import GeomatchError, counted, listed
from geomatch.folders import SAMPLES, bundled
from geomatch.io import frames
from geomatch.io.layer import Layer
from geomatch.io.placing import placed
from geomatch.io.read import read_layer
from geomatch.io.reading import Reading
from geomatch.names import is_taken
from geomatch.progress import SILENT, Progress
from geomatch.records import ColumnId, fields_of, from_plain, record_from_plain
from geomatch.steps.apply import apply
from geomatch.steps.base import Step
from geomatch.steps.geographies import MarkGeographies
from geomatch.steps.judge import JudgeOn
from geomatch.steps.missing import missing_steps
from geomatch.steps.opening import fresh_document
from geomatch.steps.reopening import opened
from geomatch.steps.style import Restyle
from geomatch.steps.subset import Restrict
from geomatch.steps.weights import UseWeights
from geomatch.workspace import edits
from geomatch.workspace.document import Document
from geomatch.workspace.history import Entry
from geomatch.workspace.maps.clusters import ClusterMap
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


def load(
    data: Data | None,
    *,
    geometry: bool = True,
    named: Iterable[Names | None] = (),
    original: bool = False,
    tell_subset: bool = True,
    **options: Unpack[Options],
) -> Source:
    """Open `data` and apply the shared options to it, each as a step.

    Without `geometry`, the shapes are read only where a stored document has them. `named` are the columns that the verb
    takes as indicators, so that `ignore` reaches them too. With `original`, what a document added is left out.
    With `tell_subset`, a subset that was saved with the file gets a note.
    """
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"Unknown options: {listed(unknown)}.")
    weights, key = options.get("weights"), options.get("weights_key")
    source = _opened(data, geometry or weights is not None or bool(options.get("by_location")), original, options)
    source.output_layer = options.get("output_layer")
    source.document.memos.notify = source.notify
    tables = options.get("join")
    keywords = {key: options.get(key) for key in ("on", "by_row_order", "by_location")}
    if tables is None and any(keywords.values()):
        raise GeomatchError("There is no table to match. Give one with `join=`.")
    if tables is not None:
        from geomatch.steps.join import Join

        keywords |= _reading(options, "join_")
        for table in tables if _are_tables(tables, len(source.document)) else [tables]:
            source.do(Join.from_keywords(source.document, {"table": unwrapped(table), **keywords}))
    if (missing := options.get("missing")) is not None:
        for step in missing_steps(source.document.whole, missing):
            source.do(step)
    if weights is not None:
        source.do(UseWeights.of(weights, key))
    elif key is not None:
        raise GeomatchError("There is no weights file to have that key. Give one with `weights=`.")
    if (ignore := options.get("ignore")) is not None:
        _ignore(source, ignore, named)
    _display(source, options)
    subset = source.document.state.subset
    if tell_subset and subset and options.get("where") is None and not isinstance(data, Held):
        rows = f"{subset.rows.count:,} of {counted(len(source.document), 'row')}"
        source.notify(f'A subset is on: {rows}, {subset.description}. Lift it with `where="all"`.')
    _restrict(source, options.get("where"), _formulas(options.get("derive")))
    return source


def unwrapped(data: object) -> object:
    """What a step is given for another layer: of an open document, the document itself."""
    return data._source.document if isinstance(data, Held) else data


def _display(source: Source, options: Options) -> None:
    if (names := options.get("geographies")) is not None:
        source.do(MarkGeographies(tuple(source.document.find_all(names))))
    if (projection := options.get("projection")) is not None:
        from geomatch.steps.project import Project

        source.do(Project(None if projection == "auto" else str(projection)))
    if (context := options.get("context")) is not None:
        from geomatch.steps.context import AddContext

        for layer in context if isinstance(context, list | tuple) else [context]:
            source.do(AddContext(Attachment.of(layer), options.get("context_labels")))
    if options.get("label_clusters"):
        source.document = source.document.having(display=replace(source.document.state.display, cluster_labels=True))


def _opened(data: Data | None, geometry: bool, original: bool, options: Options) -> Source:
    notify, progress, sample = options.get("notify", log), options.get("progress", SILENT), options.get("sample")
    if (data is None) == (sample is None):
        raise GeomatchError(f'Give either a file or a sample. Try `sample="{next(iter(SAMPLES))}"`.')
    reading = reading_of(options)
    if reading != Reading() and (data is None or isinstance(data, Held)):
        given = listed(f"`{name}=`" for name in _reading(options, ""))
        raise GeomatchError(f"A sample or an open document is not read again, so it takes no {given}.")
    if isinstance(data, Held):
        return Source(data._source.document, data._source.index, options.get("notify", data._source.notify), progress)
    if data is None:
        document = _sample(str(sample))
        return Source(document, pd.RangeIndex(len(document)), notify, progress)
    if original and reading.points and _is_saved_with_shapes(data, reading, progress):
        reading = replace(reading, points=None)
    layer = as_layer(data, reading, geometry, progress)
    document, notes = opened(layer, reading, original)
    if not geometry and document.state.weight_by and layer.geometry is None:
        document, notes = opened(as_layer(data, reading, True, progress), reading, original)
    for note in notes:
        notify(note)
    return Source(document, frames.index_of(layer), notify, progress)


def _is_saved_with_shapes(data: object, reading: Reading, progress: Progress) -> bool:
    """A script that makes points from a table may be given the saved document, which has them already."""
    is_geopackage = isinstance(data, str | PathLike) and Path(data).suffix.lower() == ".gpkg"
    return is_geopackage and as_layer(data, replace(reading, points=None), True, progress).geometry is not None


def reading_of(options: Mapping[str, object]) -> Reading:
    """The choices among the options of how the data is read. `points` may be `"X,Y"`, and `crs` pyproj's CRS."""
    given = _reading(options, "")
    if isinstance(points := given.get("points"), str):
        given["points"] = [name.strip() for name in points.split(",")]
    return record_from_plain(Reading, given, _no_columns)


def _no_columns(name: str) -> ColumnId:
    raise GeomatchError(f"There is no column {name} before a file is read.")


def _reading(options: Mapping[str, object], prefix: str) -> dict[str, object]:
    given = {field.name: options.get(prefix + field.name) for field in fields_of(Reading)}
    return {name: str(value) if name == "crs" else value for name, value in given.items() if value is not None}


def _are_tables(join: object, rows: int) -> TypeGuard[Sequence[Data]]:
    """A list holds tables, unless it holds labels: numbers, nulls, or a text for each row that is no file."""
    if not isinstance(join, list | tuple):
        return False
    if all(isinstance(item, str) for item in join):
        return len(join) != rows or any(map(os.path.exists, join[:1]))
    return not any(pd.api.types.is_scalar(item) and not isinstance(item, str) for item in join)


def as_layer(data: object, reading: Reading, geometry: bool = True, progress: Progress = SILENT) -> Layer:
    """A path or a frame as a layer."""
    if isinstance(data, pd.DataFrame):
        layer = replace(frames.from_frame(data, geometry), reading=reading)
        layer = replace(layer, name=str(data.attrs.get("layer", layer.name)))
        return placed(layer, reading) if geometry and (reading.points or reading.crs) else layer
    if not isinstance(data, str | PathLike):
        raise GeomatchError(f"Give a path, a data frame or a document, not {type(data).__name__}.")
    return read_layer(data, reading, geometry=geometry, progress=progress)


def _sample(name: str) -> Document:
    if (name := name.lower().replace("á", "a")) not in SAMPLES:
        raise GeomatchError(f"There is no sample “{name}”. Choose from {listed(SAMPLES)}.")
    folder = bundled("data") / name
    document = fresh_document(read_layer(folder / f"{name}.shp"), Reading())
    document = replace(document, layer=replace(document.layer, path=None))
    if name == "ceara":
        skater, kmeans = document.find_all(["CLskat", "CLkm"])
        document = document.having(maps=(ClusterMap(skater), ClusterMap(kmeans)), reference=skater)
        document = apply(document, UseWeights(sample="ceara"))
    return document


def _formulas(derive: Names | Mapping[str, str] | None) -> list[tuple[str, str]]:
    if isinstance(derive, Mapping):
        return list(derive.items())
    formulas = []
    for text in [] if derive is None else as_list(derive):
        name, _, expression = str(text).partition("=")
        if not expression.strip() or expression.startswith("="):
            raise GeomatchError(f"“{text}” names no new variable. Write it as NAME=EXPRESSION, such as lp=log(price).")
        formulas.append((name.strip(), expression))
    return formulas


def _restrict(source: Source, where: str | None, formulas: list[tuple[str, str]]) -> None:
    """Variables are derived inside the subset, but for those that the subset itself needs."""
    before = source.document.state.subset
    if where is not None:
        if before:
            source.do(Restrict())
        source.afterwards = Restrict(rows=before.rows, chosen_from=before.chosen_from) if before else None
    waiting = where not in (None, "", "all")
    for formula in [*formulas, None]:
        if waiting and (formula is None or _can_restrict(source.document, where)):
            source.do(Restrict.from_keywords(source.document, {"where": where}))
            source.afterwards, waiting = source.afterwards or Restrict(), False
        if formula:
            from geomatch.steps.derive import Derive

            source.do(Derive.from_keywords(source.document, {"name": formula[0], "expression": formula[1]}))


def _can_restrict(document: Document, where: str | None) -> bool:
    try:
        return Restrict.from_keywords(document, {"where": where}) is not None
    except GeomatchError:
        return False


def _ignore(source: Source, ignore: object, named: Iterable[Names | None]) -> None:
    document, labels = source.document.whole, as_list(ignore)
    given = [column for names in named if names is not None for column in document.find_all(names)]
    unused = dict.fromkeys(map(str, labels))
    for column in dict.fromkeys([*document.state.indicators, *given]):
        found = document.all_labels(column)
        hits = {str(label): found.texts[code] for label in labels if (code := found.find(label)) is not None}
        if not set(hits.values()) <= document.style(column).ignored:
            source.do(Restyle(column, ignored=document.style(column).ignored | set(hits.values())))
        unused = {label: None for label in unused if label not in hits}
    for label in unused:
        source.notify(f"No indicator has the label {label}, so nothing is ignored.")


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
