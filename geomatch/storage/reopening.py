"""A layer as a document, in the state that its file stores."""

from contextlib import suppress
from dataclasses import replace

from geomatch.core.errors import GeomatchError
from geomatch.document.document import Document, Memos
from geomatch.document.state import NamedCrs
from geomatch.io.layer import WORKSPACE_KEY, Layer
from geomatch.io.placing import placed
from geomatch.io.reading import Reading
from geomatch.steps.opening import fresh_document, remembering


def opened(layer: Layer, reading: Reading, original: bool = False) -> tuple[Document, list[str]]:
    """A layer in the state that its file stores, and notes on it. With `original`, as it was before any work."""
    document, notes = _as_stored(layer, reading, original)
    document = remembering(document, reading)
    layer = document.layer
    stored = document.state.crs
    if layer.geometry is None:
        return document, notes
    if reading.crs and layer.crs:
        return document.having(crs=NamedCrs(layer.crs, layer.declared_crs)), notes
    if stored and stored.declared == layer.declared_crs:
        with suppress(GeomatchError):
            layer = placed(layer, Reading(crs=stored.named))
            return replace(document, layer=layer, memos=Memos(len(layer))), notes
    return document.having(crs=None), notes


def _as_stored(layer: Layer, reading: Reading, original: bool) -> tuple[Document, list[str]]:
    notes = list(layer.notes)
    if WORKSPACE_KEY in layer.metadata:
        from geomatch.storage import stored

        try:
            document, more = stored.restored(layer, layer.metadata[WORKSPACE_KEY])
        except GeomatchError as error:
            notes.append(f"{layer.name} was opened as plain data. {error}")
        else:
            if not original:
                return stored.with_aliases(document), notes + more
            if document.is_overlay:
                raise GeomatchError(
                    f"{layer.name} holds the pieces of an overlay, and not the layer that the work began on. "
                    "Give that layer as the source."
                )
            attributes = layer.table.drop_columns([document.name(variable) for variable in document.variables])
            # To a save in place, the variables that are left out are another program's, and so they stay.
            metadata = {key: text for key, text in layer.metadata.items() if key != WORKSPACE_KEY}
            return fresh_document(replace(layer, table=attributes, metadata=metadata), reading), notes
    return fresh_document(layer, reading), notes
