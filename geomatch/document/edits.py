"""Quick changes to a document. Each returns a new one, and refuses before anything has changed."""

from dataclasses import replace

from geomatch.core.errors import GeomatchError
from geomatch.core.names import free_name, is_taken
from geomatch.core.records import ColumnId
from geomatch.document.document import Document


def taken_names(document: Document) -> list[str]:
    """The names that a new variable cannot have."""
    layer = document.layer
    return [*document.names, *([layer.fid_name, layer.geometry_name] if layer.in_geopackage else [])]


def check_name(document: Document, name: str) -> None:
    """Refuse a name that a new variable cannot have."""
    if not name.strip() or name != name.strip() or not name.isprintable():
        raise GeomatchError("A variable needs a name, on one line and with no space at either end.")
    if is_taken(name, taken_names(document)):
        free = free_name(name, taken_names(document))
        raise GeomatchError(f"There is already a column {name}. Choose another name, such as {free}.")


def changed(document: Document, column: ColumnId, **changes: object) -> Document:
    """With these fields of one column replaced."""
    record = replace(document.column(column), **changes)  # type: ignore[arg-type]
    return document.having(columns=document.columns | {column: record})


def without_column(document: Document, column: ColumnId) -> Document:
    """Without a variable. One that came with the layer is refused."""
    record = document.column(column)
    if record.role is None:
        raise GeomatchError(f"{record.name} came with the layer. Only variables that were added here can be changed.")
    return document.having(columns={key: value for key, value in document.columns.items() if key != column})
