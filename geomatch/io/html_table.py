"""A table as HTML for the clipboard. A word processor takes its texts, and a spreadsheet its values."""

from html import escape

from geomatch.core.tables import Field, Table
from geomatch.io.sheet_cells import TEXT, Cell, cells_of

_HEADING_STYLE = "background:#eef1f5;"


def as_html(table: Table) -> str:
    """A whole page, since that is what says its encoding."""
    headings = "".join(_heading(field) for field in table.fields)
    columns = [[_cell(cell, field) for cell in cells_of(field)] for field in table.fields]
    rows = "\n".join(f"<tr>{''.join(cells)}</tr>" for cells in zip(*columns, strict=True))
    return (
        '<html xmlns:x="urn:schemas-microsoft-com:office:excel">'
        '<head><meta http-equiv="Content-Type" content="text/html; charset=utf-8"></head><body>'
        '<table border="1" cellspacing="0" cellpadding="4" style="border-collapse:collapse">\n'
        f"<thead><tr>{headings}</tr></thead>\n<tbody>\n{rows}\n</tbody></table></body></html>"
    )


def _heading(field: Field) -> str:
    cell = Cell(field.heading, field.heading, TEXT)
    return f"<th {_attributes(cell, field, _HEADING_STYLE)}>{escape(cell.text)}</th>"


def _cell(cell: Cell, field: Field) -> str:
    return f"<td {_attributes(cell, field)}>{escape(cell.text)}</td>"


def _attributes(cell: Cell, field: Field, style: str = "") -> str:
    """LibreOffice reads `sdnum` and `sdval`, and Excel `mso-number-format` and `x:num`. 1033 is US English."""
    pattern = "".join(sign if sign.isalnum() else f"\\{sign}" for sign in cell.pattern)
    attributes = [
        f'align="{"left" if field.words else "right"}"',
        f"style=\"{style}mso-number-format:'{pattern}'\"",
        f'sdnum="1033;1033;{cell.pattern}"',
    ]
    if isinstance(cell.value, int | float) and not isinstance(cell.value, bool):
        attributes += [f'sdval="{cell.value!r}"', f'x:num="{cell.value!r}"']
    return " ".join(attributes)
