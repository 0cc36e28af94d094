"""What steps that give a document other rows, such as an overlay's pieces, have in common."""

from collections.abc import Callable
from dataclasses import replace

import pyarrow as pa

from geomatch.core.attachments import Attachment
from geomatch.core.records import ColumnId
from geomatch.document.columns import Column
from geomatch.document.document import Document, Memos
from geomatch.document.history import Entry
from geomatch.document.state import State
from geomatch.io.layer import Layer, no_columns
from geomatch.io.reading import Reading
from geomatch.steps.opening import Open
from geomatch.version import VERSION


def succeeded_by(name: str, geometry: pa.ChunkedArray, state: State) -> Callable[[Document], Document]:
    """The edit that makes a new layer of these shapes and this state, which carries on the document's history."""

    def edit(document: Document) -> Document:
        table = pa.table({column.name: column.values.array for column in state.columns.values()})
        layer = Layer(
            name, table, geometry, document.layer.crs, reading=Reading(decimal=document.layer.reading.decimal)
        )
        kept = replace(state, history=knowing_its_file(document), palette=document.state.palette)
        return Document(layer, kept, Memos(len(layer)))

    return edit


def knowing_its_file(document: Document) -> tuple[Entry, ...]:
    """The history, whose opening leads to the layer's file, so that it stays an input that is never written over."""
    history = document.state.history
    layer = document.layer
    if layer.path is None:
        return history
    if not any(isinstance(entry.step, Open) for entry in history):
        history = (Entry(Open(Attachment(layer.path.name)), VERSION), *history)
    where = Layer(layer.name, no_columns(0), path=layer.path)
    return tuple(
        replace(entry, step=replace(entry.step, source=Attachment(entry.step.source.name, where)))
        if isinstance(entry.step, Open)
        else entry
        for entry in history
    )


def added(columns: dict[ColumnId, Column], about: Column) -> ColumnId:
    """Put a column among these, and return its identity."""
    column_id = ColumnId()
    columns[column_id] = about
    return column_id
