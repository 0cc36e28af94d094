"""Saving a layer with its variables and its workspace."""

from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from geomatch.api.source import Data, Options, load
from geomatch.errors import GeomatchError
from geomatch.io import delimited, files, frames, geopackage
from geomatch.io.layer import WORKSPACE_KEY
from geomatch.names import free_name
from geomatch.progress import SILENT, Progress
from geomatch.render.qgis_styles import qgis_styles
from geomatch.steps import stored
from geomatch.workspace import edits
from geomatch.workspace.document import Document
from geomatch.workspace.packed import Links, Rows
from geomatch.workspace.state import State, Weights

Output = str | PathLike[str]


def read(data: Data | None = None, **options: Unpack[Options]) -> pd.DataFrame:
    """The layer as a GeoDataFrame, or a DataFrame if it has no geometry, with any joined columns."""
    source = load(data, **options)
    return frames.to_frame(replace(source.document.layer, table=source.document.table()), source.index)


def save(data: Data | None, output: Output, *, overwrite: bool = False, **options: Unpack[Options]) -> None:
    """Write the layer, with any joined columns, to a GeoPackage or a CSV file."""
    source = load(data, **options)
    write(source.document, output, overwrite=overwrite, progress=source.progress)


def check_output(document: Document, output: Output, overwrite: bool) -> None:
    """Raise what saving there would, so that a mistake shows before long work, and not after it."""
    path = files.destination(output)
    if _is_csv(path):
        files.check_output(path, document.input_paths, overwrite)
    elif not geopackage.is_source(document.layer, path):
        geopackage.check_destination(path, document.layer.name, overwrite)


def _is_csv(path: Path) -> bool:
    if path.suffix.lower() not in (".csv", ".gpkg"):
        raise GeomatchError(f"{path.name} must end in .gpkg for a GeoPackage, or in .csv for the table alone.")
    return path.suffix.lower() == ".csv"


def write(
    document: Document,
    output: Output,
    *,
    rows: np.ndarray | None = None,
    name: str | None = None,
    overwrite: bool = False,
    progress: Progress = SILENT,
) -> str:
    """Returns the name that the layer has there. `rows` is a mask, and `name` stands in for the layer's own."""
    path, document = files.destination(output), edits.repaired(document)
    layer, state = replace(document.layer, table=document.table(), name=name or document.layer.name), document.state
    if rows is not None:
        layer, state = layer.rows(rows), _of_rows(state, rows)
    if _is_csv(path):
        files.publish(delimited.to_file_bytes(layer.table), path, overwrite, document.input_paths)
        return layer.name
    layer = replace(layer, metadata=_other_metadata(document) | {WORKSPACE_KEY: stored.to_json(state, layer)})
    opened = document.layer if rows is None and layer.name == document.layer.name else None
    styles = qgis_styles(document, layer, rows, progress.part(0, 0))
    return geopackage.save(layer, path, styles, overwrite=overwrite, opened=opened, progress=progress)


def _of_rows(state: State, rows: np.ndarray) -> State:
    """The state of a file that holds only these rows."""
    if state.weights and state.weights.links:
        links = Links.of(state.weights.links.graph.subset(np.flatnonzero(rows)))
        state = replace(state, weights=Weights(state.weights.name, links))
    if state.subset:
        inside = state.subset.rows.mask[rows]
        state = replace(
            state, subset=replace(state.subset, rows=Rows.of(inside)) if 0 < inside.sum() < len(inside) else None
        )
    return state


def _other_metadata(document: Document) -> dict[str, str]:
    """A workspace that could not be read is kept under another key, for a newer version or a repair."""
    metadata = dict(document.layer.metadata)
    if (text := metadata.pop(WORKSPACE_KEY, None)) is not None:
        with suppress(GeomatchError):
            stored.restored(document.layer, text)
            return metadata
        metadata[free_name(f"{WORKSPACE_KEY}_UNREAD", metadata)] = text
    return metadata
