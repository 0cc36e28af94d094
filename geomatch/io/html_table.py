"""A table as HTML for the clipboard. A word processor takes its texts, and a spreadsheet its values."""

from html import escape

from geomatch.core.tables import Field, Table
from geomatch.io.sheet_cells import TEXT, Cell, cells_of, is_left

_HEADING_STYLE = "background:#eef1f5;"


def as_html(table: Table) -> str:
    """A whole page, since that is what says its encoding."""
    headings = "".join(map(_heading, table.fields))
    columns = list(map(_cells, table.fields))
    rows = "\n".join(f"<tr>{''.join(cells)}</tr>" for cells in zip(*columns, strict=True))
    return (
        '<html xmlns:x="urn:schemas-microsoft-com:office:excel">'
        '<head><meta http-equiv="Content-Type" content="text/html; charset=utf-8"></head><body>'
        '<table border="1" cellspacing="0" cellpadding="4" style="border-collapse:collapse">\n'
        f"<thead><tr>{headings}</tr></thead>\n<tbody>\n{rows}\n</tbody></table></body></html>"
    )


def _heading(field: Field) -> str:
    cell = Cell(field.heading, field.heading, TEXT)
    return f"<th {_attributes(cell, is_left(field), _HEADING_STYLE)}>{escape(cell.text)}</th>"


def _cells(field: Field) -> list[str]:
    left = is_left(field)
    return [f"<td {_attributes(cell, left)}>{escape(cell.text)}</td>" for cell in cells_of(field)]


def _attributes(cell: Cell, left: bool, style: str = "") -> str:
    """LibreOffice reads `sdnum` and `sdval`, and Excel `mso-number-format` and `x:num`. 1033 is US English."""
    pattern = "".join(sign if sign.isalnum() else f"\\{sign}" for sign in cell.pattern)
    attributes = [
        f'align="{"left" if left else "right"}"',
        f"style=\"{style}mso-number-format:'{pattern}'\"",
        f'sdnum="1033;1033;{cell.pattern}"',
    ]
    if isinstance(cell.value, int | float) and not isinstance(cell.value, bool):
        attributes += [f'sdval="{cell.value!r}"', f'x:num="{cell.value!r}"']
    return " ".join(attributes)
