"""Opening a path, a frame, a sample or a document."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd

from geomatch.api.declaring import is_given
from geomatch.api.notebook import default_progress
from geomatch.api.options import Options
from geomatch.api.source import Data, Held, Source, log
from geomatch.core.errors import GeomatchError, listed
from geomatch.core.folders import SAMPLES, bundled
from geomatch.core.names import is_taken
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import fields_of, no_column, record_from_plain
from geomatch.document.document import Document
from geomatch.document.state import TRUE_AREA
from geomatch.io import frames
from geomatch.io.layer import WORKSPACE_KEY, Layer
from geomatch.io.placing import placed
from geomatch.io.read import read_layer
from geomatch.io.reading import Reading
from geomatch.io.widening import repeated_shapes, widened
from geomatch.maps.clusters import ClusterMap
from geomatch.steps.apply import apply
from geomatch.steps.opening import fresh_document
from geomatch.steps.weights import UseWeights
from geomatch.storage.reopening import opened


def open_source(data: Data | None, geometry: bool, original: bool, options: Options) -> Source:
    """The data as it is, before any option that is a step. `load` describes the arguments."""
    notify = options.get("notify") or log
    progress = options.get("progress") or default_progress()
    sample = options.get("sample")
    if not callable(notify):
        raise GeomatchError("`notify=` takes a function, such as print, which is called with each note.")
    if not isinstance(progress, Progress):
        raise GeomatchError("A notebook shows the progress of long work by itself. Leave out `progress=`.")
    if (data is None) == (sample is None):
        raise GeomatchError(f'Give either a file or a sample. Try `sample="{next(iter(SAMPLES))}"`.')
    reading = reading_of(options)
    if reading != Reading() and (data is None or isinstance(data, Held)):
        given = listed(f"`{name}=`" for name in reading_choices(options, ""))
        raise GeomatchError(f"A sample or an open document is not read again, so it takes no {given}.")
    if isinstance(data, Held):
        return Source(data._source.document, data._source.index, options.get("notify") or data._source.notify, progress)
    if data is None:
        document = _sample(str(sample))
        return Source(document, pd.RangeIndex(len(document)), notify, progress)
    if original and reading.points and _is_saved_with_shapes(data, reading, progress):
        reading = replace(reading, points=None)
    geometry = geometry or reading.widen is not None
    layer = as_layer(data, replace(reading, widen=None), geometry, progress)
    if layer.in_geopackage and not original:  # a script gives its source's choices to the saved document too
        _check_no_text_choices(reading, layer)
    if not (original and _is_saved_wide(layer, reading)):
        layer = widened(layer, reading)
    document, notes = opened(layer, reading, original)
    needs_shapes = document.state.weight_by == TRUE_AREA or document.is_overlay or len(notes) > len(layer.notes)
    if needs_shapes and not geometry:  # rows that another program has changed are known best by their shapes
        document, notes = opened(as_layer(data, reading, True, progress), reading, original)
    if repeated := repeated_shapes(layer):
        notes.append(repeated.note)
    for note in notes:
        notify(note)
    return Source(document, frames.index_of(layer), notify, progress)


def _check_no_text_choices(reading: Reading, layer: Layer) -> None:
    for name in ("header", "separator", "encoding"):
        if getattr(reading, name) is not None:
            raise GeomatchError(f"{layer.name} is a layer of a GeoPackage, so `{name}=` has no effect.")


def _is_saved_wide(layer: Layer, reading: Reading) -> bool:
    """A script that widens its source may be given the saved document, which has no column of times any more."""
    return WORKSPACE_KEY in layer.metadata and not is_taken(reading.widen or "", layer.table.column_names)


def _is_saved_with_shapes(data: object, reading: Reading, progress: Progress) -> bool:
    """A script that makes points from a table may be given the saved document, which has them already."""
    is_geopackage = isinstance(data, str | PathLike) and Path(data).suffix.lower() == ".gpkg"
    return is_geopackage and as_layer(data, replace(reading, points=None), True, progress).geometry is not None


def reading_of(options: Mapping[str, object]) -> Reading:
    """The choices among the options of how the data is read. `points` may be `"X,Y"`, and `crs` pyproj's CRS."""
    given = reading_choices(options, "")
    if isinstance(points := given.get("points"), str):
        given["points"] = [name.strip() for name in points.split(",")]
    return record_from_plain(Reading, given, no_column)


def reading_choices(options: Mapping[str, object], prefix: str) -> dict[str, object]:
    """The options that say how a file is read, by their names without the `prefix`."""
    given = {field.name: options.get(prefix + field.name) for field in fields_of(Reading)}
    return {name: str(value) if name == "crs" else value for name, value in given.items() if is_given(value)}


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
