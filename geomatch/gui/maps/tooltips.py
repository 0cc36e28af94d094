"""What the pointer tells of a shape."""

from geomatch.core.formatting import number
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.queries import cell_text
from geomatch.geometry.wkb_kernels import POLYGON
from geomatch.maps.clusters import ClusterMap
from geomatch.maps.themes import Theme
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.hits import row_at
from geomatch.render.maps.scene import Scene

_MOST_INDICATORS = 14
_LONGEST = 200


def _name_column(document: Document) -> ColumnId | None:
    return document.by_name.get(document.naming or "")


def tooltip_columns(document: Document) -> list[ColumnId]:
    """The fields that the user chose, or else the shapes' name or code and the reference geographies."""
    chosen = document.state.display.tooltip
    columns = (_name_column(document), *document.state.geographies) if chosen is None else chosen
    return [column for column in dict.fromkeys(columns) if column and document.has(column)]


def row_lines(document: Document, theme: Theme | None, row: int) -> list[str]:
    """A shape's fields, its value on the map of this theme, and its clusters."""

    def line(column: ColumnId, null: str) -> str:
        about = document.column(column)
        value = about.values.array[row].as_py()
        text = cell_text(value)[:_LONGEST]
        if text and isinstance(value, str) and column == _name_column(document):
            return text
        return f"{document.label(column)}: {text or null} {document.style(column).names.get(text, '')}".rstrip()

    fields = tooltip_columns(document)
    lines = [line(column, "no value") for column in fields] or [f"Row {row + 1:,}"]
    if theme is not None and theme.values is not None:
        lines.append(number(theme.values[row]) if theme.breaks else theme.texts[theme.codes[row]])
    mapped = [spec.indicator for spec in document.state.maps if isinstance(spec, ClusterMap)]
    indicators = [column for column in dict.fromkeys([*mapped, *document.state.indicators]) if column not in fields]
    return lines + [line(column, "no label") for column in indicators[:_MOST_INDICATORS]]


def context_lines(scene: Scene, camera: Camera, x: float, y: float) -> list[str]:
    """The names of the context layers' shapes at a pixel, whether or not their labels found room."""
    lines = []
    for context in scene.context:
        row = row_at(context.shapes, camera, x, y) if context.labels else None
        if row is not None and context.labels[row].strip():
            lines.append(f"{'In' if context.shapes.kind == POLYGON else 'At'} {context.labels[row]}")
    return lines
