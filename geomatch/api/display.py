"""How a result of several tables prints, in a terminal and in a notebook."""

from collections.abc import Mapping
from html import escape

import pandas as pd

from geomatch.formatting import number

_MOST_ROWS = 30


def as_text(parts: Mapping[str, object]) -> str:
    """Each part that is not empty, under the name of its attribute."""
    blocks = [
        f".{name}\n{table.to_string(max_rows=rows, na_rep='–', float_format=number)}"
        for name, table, rows in _tables(parts)
    ]
    return "\n\n".join(blocks)


def as_html(parts: Mapping[str, object]) -> str:
    """Like `as_text`, for a notebook. pandas escapes the labels."""
    blocks = [
        f"<h4><code>.{escape(name)}</code></h4>{table.to_html(max_rows=rows, na_rep='–', float_format=number)}"
        for name, table, rows in _tables(parts)
    ]
    return "\n".join(blocks)


def _tables(parts: Mapping[str, object]) -> list[tuple[str, pd.DataFrame, int]]:
    """Each part as a table, with the number of its rows to show. One with a row for each shape shows only its ends."""
    tables = []
    for name, part in parts.items():
        if not isinstance(part, pd.DataFrame):
            series = pd.Series(part)
            part = series.to_frame("" if series.name is None else series.name)
        if not part.empty:
            tables.append((name, part, _MOST_ROWS if len(part) <= _MOST_ROWS else 6))
    return tables
