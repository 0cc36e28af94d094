"""Saving a layer with its variables and its workspace."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from os import PathLike
from pathlib import Path

import numpy as np

from geomatch.core.attachments import Attachment
from geomatch.core.errors import GeomatchError, listed
from geomatch.core.names import free_name
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import fields_of
from geomatch.document.document import Document
from geomatch.document.packed import Rows
from geomatch.io import database, files, geopackage
from geomatch.io.files import NeedsConsent
from geomatch.io.geopackage import Content, ProtectedLayer
from geomatch.io.layer import WORKSPACE_KEY, Layer
from geomatch.io.reading import Reading
from geomatch.maps import arranging
from geomatch.steps.apply import apply
from geomatch.steps.keep_rows import KeepRows
from geomatch.steps.rename import Rename
from geomatch.storage import returning, stored
from geomatch.storage.merging import merged
from geomatch.storage.qgis_styles import qgis_styles

Output = str | PathLike[str]


@dataclass(frozen=True)
class Saved:
    """The `name` that the layer has in the file, and `notes` on what the file has gained, kept or lost.

    After a save in place, the document goes on with `renames` applied and with `layer` as the one that it opened.
    Where it `is_merged`, the file also holds another program's work.
    """

    name: str
    notes: Sequence[str] = ()
    renames: Sequence[Rename] = ()
    layer: Layer | None = None
    is_merged: bool = False


def check_output(document: Document, output: Output, overwrite: bool, name: str | None = None) -> None:
    """Raise what saving there would, so that a mistake shows before long work, and not after it."""
    path = files.destination(output)
    if _is_own_layer(document, path, name := _name_in(path, document, name)):
        geopackage.check_in_place(document.layer.name, path)
    else:
        check_new_layer(document, path, name, overwrite)


def check_new_layer(document: Document, output: Output, name: str, overwrite: bool) -> Path:
    """Raise what saving another layer, which was made from the document, would. It never replaces an input."""
    path = files.destination(output)
    for source, layer in _input_layers(document):
        if not (files.same_file(source, path) and database.is_geopackage(path)):
            continue
        for read in database.sources(path, layer) if layer else geopackage.attributes(path):
            if read.casefold() == geopackage.layer_name(name).casefold():
                raise ProtectedLayer(
                    f"The layer “{read}” in {path.name} is an input, so it is never written over. "
                    "Choose another file or layer. Name a layer with `output_layer=`."
                )
    return geopackage.check_destination(path, name, overwrite)


def _input_layers(document: Document) -> Iterator[tuple[Path, str | None]]:
    """Each file that the document was made from, and the layer that was read from it, where that is known."""
    if document.layer.path:
        yield document.layer.path, document.layer.name if document.layer.in_geopackage else document.layer.reading.layer
    for entry in document.state.history:
        for field in fields_of(entry.step):
            if isinstance(taken := getattr(entry.step, field.name), Attachment) and taken.path:
                read = taken.source.name if isinstance(taken.source, Layer) else None
                yield taken.path, read or getattr(entry.step, "reading", Reading()).layer


def _is_own_layer(document: Document, path: Path, name: str) -> bool:
    return geopackage.is_source(document.layer, path) and name.casefold() == document.layer.name.casefold()


def _name_in(path: Path, document: Document, name: str | None) -> str:
    """A frame has no name. It takes that of the file's only layer if it has all of that layer's columns."""
    if name is None and document.layer.path is None and document.layer.name == "layer":
        layers = geopackage.attributes(path)
        for only, columns in layers.items():
            if len(layers) == 1 and columns and set(columns) <= set(document.names):
                return only
    return name or document.layer.name


def write(
    document: Document,
    output: Output,
    *,
    rows: np.ndarray | None = None,
    name: str | None = None,
    overwrite: bool = False,
    progress: Progress = SILENT,
) -> Saved:
    """Save a document, or the `rows` under a mask. `name` stands in for the layer's own."""
    path = files.destination(output)
    document = arranging.repaired(document)
    name = _name_in(path, document, name)
    if rows is not None or not _is_own_layer(document, path, name):
        check_new_layer(document, path, name, overwrite)
    elif saved := _in_place(document, path, progress):
        return saved
    elif not overwrite:
        raise NeedsConsent(f"Another program has changed the rows or shapes of “{name}” in {path.name}.")
    name = geopackage.layer_name(name)
    layers = list(geopackage.attributes(path))
    replaced = next((layer for layer in layers if layer.lower() == name.lower()), None)
    notes = []
    if replaced:
        is_frame = document.layer.index is not None
        lost: list[str] = []
        if is_frame and rows is None and (saved := _frame_in_place(document, path, replaced, lost, progress)):
            return saved
        notes += _losses(document, path, replaced, lost)
    elif layers:
        notes.append(
            f"The layer “{name}” was added to {path.name}, which also holds {listed(layers)}. "
            f'Open it with `layer="{name}"`.'
        )
    layer, styles = _content(document, rows, progress)
    notes += geopackage.save(replace(layer, name=name), path, styles, overwrite=overwrite, progress=progress)
    return Saved(name, notes)


def _losses(document: Document, path: Path, name: str, lost: list[str]) -> list[str]:
    """A note on what goes with a layer that is replaced, beside what is known to be `lost`."""
    lost = [*lost, *geopackage.built_on(path, name)]
    if document.layer.fids is None and geopackage.ids_matter(path, name):
        lost.append("its feature ids, which now count from 1, so that a table which refers to them meets other rows")
    return [f"“{name}” in {path.name} was replaced as a whole. Lost with it: {'; '.join(lost)}."] if lost else []


def _in_place(document: Document, path: Path, progress: Progress) -> Saved | None:
    """None if the file's rows or shapes are no longer those that were opened."""
    opened = document.layer
    saved = Saved(opened.name)

    def revise(current: Layer) -> Content | None:
        nonlocal saved
        if not geopackage.has_same_rows(opened, current):
            return None
        if (
            current.metadata == opened.metadata
            and current.labels == opened.labels
            and current.table.equals(opened.table)
        ):
            content = _content(document, None, progress)
            saved = Saved(opened.name, layer=content.layer)
            return content
        both, renames, notes = merged(document, current)
        ours = reduce(apply, renames, document)
        saved = Saved(opened.name, notes, renames, as_saved(ours), is_merged=bool(notes))
        return _content(both, None, progress)

    if not path.exists():
        return None
    reading = replace(opened.reading, layer=opened.name)
    notes = geopackage.update(path, reading, opened.geometry is not None, revise, progress)
    return None if notes is None else replace(saved, notes=[*saved.notes, *notes])


def _frame_in_place(document: Document, path: Path, name: str, lost: list[str], progress: Progress) -> Saved | None:
    """None if the frame has other rows or shapes than the layer. What it cannot carry is then put in `lost`."""
    notes: list[str] = []

    def revise(current: Layer) -> Content | None:
        returned = returning.returned(document, current)
        if returned is None:
            lost[:] = returning.not_carried(document, current)
            return None
        notes[:] = returned.notes
        return _content(returned.document, None, progress)

    left = geopackage.update(path, Reading(name), True, revise, progress)
    return None if left is None else Saved(name, notes + left)


def _content(document: Document, rows: np.ndarray | None, progress: Progress) -> Content:
    layer = as_saved(document, rows)
    return Content(layer, qgis_styles(document, layer, rows, progress.part(0, 0)))


def as_saved(document: Document, rows: np.ndarray | None = None) -> Layer:
    """The document, or the `rows` under a mask, as a layer with its variables and its workspace."""
    layer = replace(document.layer, table=document.table())
    state = document.state
    if rows is not None:
        layer = layer.rows(rows)
        state = apply(document, KeepRows(Rows.of(rows))).state
    return replace(layer, metadata=_other_metadata(document) | {WORKSPACE_KEY: stored.to_json(state, layer)})


def _other_metadata(document: Document) -> dict[str, str]:
    """A workspace that could not be read is kept under another key, for a newer version or a repair."""
    metadata = dict(document.layer.metadata)
    if (text := metadata.pop(WORKSPACE_KEY, None)) is not None:
        with suppress(GeomatchError):
            stored.restored(document.layer, text)
            return metadata
        metadata[free_name(f"{WORKSPACE_KEY}_UNREAD", metadata)] = text
    return metadata
