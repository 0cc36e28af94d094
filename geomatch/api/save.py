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
from geomatch.workspace import edits, stored
from geomatch.workspace.document import Document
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
    """So that a mistake shows before long work, and not after it."""
    path = files.destination(output)
    if _is_csv(path):
        files.check_free(path, overwrite)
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
        layer = layer.rows(rows)
        if state.weights and state.weights.links is not None:
            state = replace(
                state, weights=Weights(state.weights.name, state.weights.links.subset(np.flatnonzero(rows)))
            )
    if _is_csv(path):
        files.check_free(path, overwrite)
        files.publish(delimited.to_file_bytes(layer.table), path, overwrite)
        return layer.name
    layer = replace(layer, metadata=_other_metadata(document) | {WORKSPACE_KEY: stored.to_json(state, layer)})
    opened = document.layer if rows is None and layer.name == document.layer.name else None
    styles = qgis_styles(document, layer, rows, progress.part(0, 0))
    return geopackage.save(layer, path, styles, overwrite=overwrite, opened=opened, progress=progress)


def _other_metadata(document: Document) -> dict[str, str]:
    """A workspace that could not be read is kept under another key, for a newer version or a repair."""
    metadata = dict(document.layer.metadata)
    if (text := metadata.pop(WORKSPACE_KEY, None)) is not None:
        with suppress(GeomatchError):
            stored.restored(replace(document, originals={}, state=State()), text)
            return metadata
        metadata[free_name(f"{WORKSPACE_KEY}_UNREAD", metadata)] = text
    return metadata
