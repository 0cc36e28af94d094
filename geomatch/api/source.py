"""Opening what a verb is given: a path, a frame or a sample, with a table joined to it."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, TypedDict, TypeGuard, Unpack

import numpy as np
import pandas as pd

from geomatch.api.join import Keys, joined, plan_join
from geomatch.errors import GeomatchError, listed
from geomatch.folders import SAMPLES, bundled
from geomatch.io import frames, weights_files
from geomatch.io.layer import WORKSPACE_KEY, Layer
from geomatch.io.read import read_layer
from geomatch.names import is_taken
from geomatch.progress import SILENT, Progress
from geomatch.stats.detect import is_clustering
from geomatch.workspace import edits, stored
from geomatch.workspace.columns import Column
from geomatch.workspace.document import Document
from geomatch.workspace.state import AREA, MapSpec, State, Weights

Data: TypeAlias = str | PathLike[str] | pd.DataFrame
Names = str | Sequence[str]


class Options(TypedDict, total=False):
    """What every verb takes beside its data. `docs/python.md` describes them."""

    sample: str | None
    layer: str | None
    encoding: str | None
    join: Data | Sequence[Data] | None
    on: Keys | None
    by_row_order: bool
    join_layer: str | None
    join_encoding: str | None
    ignore: object
    weights: str | PathLike[str] | None
    notify: Callable[[str], None]
    progress: Progress


@dataclass(frozen=True)
class Source:
    document: Document
    index: pd.Index
    notify: Callable[[str], None]
    progress: Progress


def log(note: str) -> None:
    import logging

    logging.getLogger("geomatch").warning(note)


def load(
    data: Data | None, *, geometry: bool = True, named: Iterable[Names | None] = (), **options: Unpack[Options]
) -> Source:
    """`named` are the columns that the verb takes as indicators, so that `ignore` reaches them too."""
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"Unknown options: {listed(unknown)}.")
    notify, progress, sample = options.get("notify", log), options.get("progress", SILENT), options.get("sample")
    if (data is None) == (sample is None):
        raise GeomatchError(f"Give either a file or a sample: --sample {' or '.join(SAMPLES)}.")
    if data is None:
        document = _sample(str(sample))
    else:
        layer = as_layer(data, options.get("layer"), options.get("encoding"), geometry, progress)
        document, notes = opened(layer)
        for note in notes:
            notify(note)
    tables = options.get("join")
    if tables is None and (options.get("on") or options.get("by_row_order")):
        raise GeomatchError("--on and --by-row-order go with --join TABLE.")
    for table in [] if tables is None else tables if _are_tables(tables, len(document)) else [tables]:
        found = as_table(table, options.get("join_layer"), options.get("join_encoding"))
        plan = plan_join(document, found, options.get("on"), options.get("by_row_order", False))
        document = joined(document, plan)
        notify(plan.describe())
    if (weights := options.get("weights")) is not None:
        document = with_weights(document, weights)
    if (ignore := options.get("ignore")) is not None:
        names = [name for given in named if given is not None for name in document.find_all(given)]
        document = _ignoring(document, [*document.state.indicators, *names], ignore, notify)
    index = data.index if isinstance(data, pd.DataFrame) else pd.RangeIndex(len(document))
    return Source(document, index, notify, progress)


def _are_tables(join: object, rows: int) -> TypeGuard[Sequence[Data]]:
    """A list holds tables, unless it holds labels: numbers, nulls, or a text for each row that is no file."""
    if not isinstance(join, list | tuple):
        return False
    if all(isinstance(item, str) for item in join):
        return len(join) != rows or any(map(os.path.exists, join[:1]))
    return not any(pd.api.types.is_scalar(item) and not isinstance(item, str) for item in join)


def as_layer(
    data: Any, layer: str | None = None, encoding: str | None = None, geometry: bool = True, progress: Progress = SILENT
) -> Layer:
    if isinstance(data, pd.DataFrame):
        return frames.from_frame(data, geometry)
    if not isinstance(data, str | PathLike):
        raise GeomatchError(f"Give a path or a data frame, not {type(data).__name__}.")
    return read_layer(data, layer, encoding, geometry=geometry, progress=progress)


def as_table(data: Any, layer: str | None = None, encoding: str | None = None) -> Layer:
    """A Series or an array, such as scikit-learn's `labels_`, is a table of one column."""
    if not isinstance(data, str | PathLike | pd.DataFrame):
        data = pd.Series(data, name=getattr(data, "name", None) or "CL").to_frame()
    try:
        found = as_layer(data, layer, encoding, geometry=False)
    except GeomatchError as error:
        error.args = (str(error).replace("--layer", "--join-layer").replace("--encoding", "--join-encoding"),)
        raise
    return found if found.path else replace(found, name="table")


def opened(layer: Layer) -> tuple[Document, list[str]]:
    """In the state that its file stores, or else with its plain clusterings on two maps."""
    document = Document(layer, {name: Column(layer.table[name]) for name in layer.table.column_names}, State())
    notes = list(layer.notes)
    if WORKSPACE_KEY in layer.metadata:
        try:
            document, more = stored.restored(document, layer.metadata[WORKSPACE_KEY])
            return document, notes + more
        except GeomatchError as error:
            notes.append(f"{layer.name} was opened as plain data. {error}")
    found = tuple(name for name, column in document.originals.items() if is_clustering(name, column))
    return edits.repaired(document.having(indicators=found, maps=tuple(map(MapSpec, found[:2])))), notes


def _sample(name: str) -> Document:
    if (name := name.lower().replace("á", "a")) not in SAMPLES:
        raise GeomatchError(f"There is no sample “{name}”. Choose from {listed(SAMPLES)}.")
    folder = bundled("data") / name
    document = opened(replace(read_layer(folder / f"{name}.shp"), path=None))[0]
    if name == "ceara":
        gal = folder / "ceara_queen.gal"
        weights = Weights(gal.name, weights_files.parse(gal.read_text("ascii"), gal.name, document.layer.table))
        document = document.having(weights=weights, maps=(MapSpec("CLskat"), MapSpec("CLkm")), reference="CLskat")
    return edits.repaired(document)


def with_weights(document: Document, weights: str | PathLike[str]) -> Document:
    """`queen`, `rook`, `knn:6`, or a GAL or GWT file."""
    name = str(weights).strip().lower()
    if name == "knn":
        name = "knn:6"
    if re.fullmatch(r"queen|rook|knn:[0-9]{1,9}", name):
        return document.having(weights=Weights(name))
    return document.having(
        weights=Weights(Path(weights).name, weights_files.read_weights(weights, document.key_table()))
    )


def weight_column(document: Document, weight_by: str | None) -> str | None:
    """`area` always means the true area. A column of that name is reached in another letter case, which is kept."""
    if weight_by is None or weight_by == AREA:
        return weight_by
    if wants_area(weight_by) and not is_taken(weight_by, document.names):
        return AREA
    return weight_by if document.find(weight_by) == AREA else document.find(weight_by)


def wants_area(weight_by: str | None) -> bool:
    return str(weight_by).lower() == AREA


def as_list(labels: object) -> list[Any]:
    return list(labels) if isinstance(labels, Iterable) and not isinstance(labels, str) else [labels]


def as_mask(selected: Any, index: pd.Index) -> np.ndarray:
    """A Series is aligned on the index, and null counts as not selected."""
    if isinstance(selected, pd.Series):
        selected = selected.astype("boolean")
        selected = (selected if selected.index.equals(index) else selected.reindex(index)).fillna(False)
    mask = np.asarray(selected, bool)
    if mask.shape != (len(index),):
        raise GeomatchError(f"A selection is {len(index):,} booleans, one for each row.")
    return mask


def _ignoring(document: Document, names: list[str], ignore: object, notify: Callable[[str], None]) -> Document:
    for label in as_list(ignore):
        hits = {name: code for name in names if (code := document.all_labels(name).find(label)) is not None}
        for name, code in hits.items():
            document = edits.styled(
                document, name, ignored=document.style(name).ignored | {document.all_labels(name).texts[code]}
            )
        if not hits:
            notify(f"No indicator has the label {label}, so nothing is ignored.")
    return document
