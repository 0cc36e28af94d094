"""A table's values as a spreadsheet holds them, whether they arrive in a workbook or from the clipboard."""

import datetime
import re
from typing import NamedTuple

from geomatch.core.formatting import number
from geomatch.core.tables import Field, cell_text, plain

TEXT = "@"
_EXACT_BELOW = 10**15
_FIRST_DAY = datetime.date(1900, 3, 1)  # spreadsheets disagree on earlier days
_NUMERAL = re.compile(r"[-+]?(?P<whole>\d[\d,]*)(\.(?P<fraction>\d+))?(?P<exponent>e[-+]\d+)?(?P<percent>%)?")


class Cell(NamedTuple):
    """`text` is what people read, and `pattern` is the number format that makes a spreadsheet show the `value` so."""

    value: str | float | datetime.date | None
    text: str
    pattern: str


def cells_of(field: Field, rows: slice = slice(None)) -> list[Cell]:
    """The cells of these rows."""
    values = field.values[rows]
    shown = field.shown
    if shown is cell_text and any(isinstance(value, float) and value % 1 > 0 for value in values):
        shown = _four_digits
    texts = map(shown, values) if callable(shown) else shown[rows]
    return [_cell(plain(value), text) for value, text in zip(values, texts, strict=True)]


def is_left(field: Field) -> bool:
    """Whether it is set to the left, as is also a field of text that does not say so."""
    return field.words or (len(field.values) > 0 and all(isinstance(value, str) for value in field.values[:100]))


def _four_digits(value: object) -> str:
    """With the zeros at its end, so that numbers of one size line up."""
    if isinstance(value, float) and 1e-4 <= abs(value) < 999.95:
        return f"{value:#.4g}"
    return cell_text(value)


def _cell(value: object, text: str) -> Cell:
    if value is None:
        return Cell(None, "", "General")
    if isinstance(value, bool):
        return Cell(value, text, "General")
    if isinstance(value, float) or (isinstance(value, int) and abs(value) < _EXACT_BELOW):
        return Cell(value, text, _pattern(value, text) or _pattern(value, number(value)) or "General")
    if isinstance(value, datetime.date) and value.toordinal() >= _FIRST_DAY.toordinal():
        return Cell(value, text, "yyyy-mm-dd hh:mm:ss" if isinstance(value, datetime.datetime) else "yyyy-mm-dd")
    return Cell(str(value), text if isinstance(value, str) else str(value), TEXT)


def _pattern(value: float, text: str) -> str | None:
    """None where the text is more than the number, such as one with its error or its unit."""
    parts = _NUMERAL.fullmatch(text)
    if parts is None:
        return None
    whole = "#,##0" if "," in parts["whole"] else "0"
    fraction = "." + "0" * len(parts["fraction"]) if parts["fraction"] else ""
    if parts["percent"]:
        is_share = abs(float(text[:-1].replace(",", "")) - 100 * value) <= 0.5001
        return f"{whole}{fraction}%" if is_share else None
    return whole + fraction + ("E+00" if parts["exponent"] else "")
