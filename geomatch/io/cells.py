"""From a grid of text cells, as people lay them out, to a typed table."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geomatch.errors import GeomatchError, listed
from geomatch.names import free_name

ROW_NAMES = "row_name"
MAX_COLUMNS = 20_000
_MISSING = pa.array(["NA", "N/A", "#N/A", "n/a", "NaN", "nan", "<NA>", "NULL", "null", "None", ".", "-"])
_SPACES = " \u00a0\u202f'’"


def _number(decimal: str, groups: str) -> str:
    """A pattern for numbers. A leading zero marks a code such as `01`, which stays text."""
    whole = rf"(?:0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[{groups}{_SPACES}][0-9]{{3}})+)"
    return rf"^[-+−]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?$"


_POINT, _COMMA = _number(".", ","), _number(",", ".")


def find_header(rows: Sequence[Sequence[str]], name: str) -> int:
    """The first row that is full, or half full above numbers. A title is emptier, or set apart by an empty row."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    widths = Counter(count for count in filled if count)
    if not widths:
        raise GeomatchError(f"{name} holds no table.")
    usual = max(widths, key=lambda count: (widths[count] * min(count, 4), count))
    used = [i for i, count in enumerate(filled) if count]
    for i, below, third in zip(used, used[1:], [*used[2:], None], strict=False):
        cells = filled[i] + (not rows[i][0].strip())  # R and pandas leave the row names' column unnamed
        set_apart = below > i + 1 and filled[below] >= usual and third == below + 1 and _has_numbers(rows[third])
        if _has_numbers(rows[below]) and not _has_numbers(rows[i]):
            if cells >= min(max(usual / 2, 2), usual):
                return i
        elif cells >= usual and not (set_apart and not _has_numbers(rows[below])):
            return i
    return next(i for i in used if filled[i] >= usual)


def _has_numbers(row: Sequence[str]) -> bool:
    return any(re.match(_POINT, cell.strip()) for cell in row)


def typed_table(
    header: Sequence[str], columns: Sequence[pa.Array], name: str, *, points: bool = False, stored: Collection[int] = ()
) -> tuple[pa.Table, tuple[str, ...]]:
    """The table, and notes on it. Columns that can be read only one way tell whether the others have a decimal comma.

    `points` is for formats where a point usually marks decimals. `stored` columns hold fractions that a sheet kept as
    numbers: theirs is a decimal point, whatever its author would type.
    """
    columns = [_trimmed(column) for column in columns]
    if len(columns) > 1:
        keep = reduce(pc.or_, [column.is_valid() for column in columns])
        repeats = reduce(
            pc.and_, [pc.equal(c, h.strip()).fill_null(not h.strip()) for c, h in zip(columns, header, strict=True)]
        )
        keep = pc.and_not(keep, repeats)  # empty rows, and the header again where files were stacked
        columns = columns if pc.all(keep).as_py() else [column.filter(keep) for column in columns]
    numeric = [_without(column, _MISSING) for column in columns]
    forms = [_forms(column, i in stored) for i, column in enumerate(numeric)]
    evidence = {comma for i, (point, comma) in enumerate(forms) if point != comma and i not in stored}
    table: dict[str, pa.Array] = {}
    doubtful: dict[str, str] = {}
    for i, (title, text, values, (point, comma)) in enumerate(zip(header, columns, numeric, forms, strict=True)):
        title = re.sub(r"^'(?=[-=+@])", "", " ".join(title.split()))
        if not title and text.null_count == len(text):
            continue
        title = title or (f"column_{i + 1}" if i else ROW_NAMES)
        title = free_name(title, table) if title in table else title
        if point and comma and (example := _first_with(values, ",") or _first_with(values, ".")):
            readings = evidence | {False} if points and "." in example else evidence
            if len(readings) != 1:
                table[title], doubtful[title] = values, example
                continue
            point = False in readings
        table[title] = _numbers(values, not point) if point or comma else _not_numbers(text, values)
    if not table:
        raise GeomatchError(f"{name} holds no table.")
    if not doubtful:
        return pa.table(table), ()
    title, example = next(iter(doubtful.items()))
    return pa.table(table), (f"Kept as text: {listed(doubtful)}. {in_doubt(example, title)}",)


def in_doubt(example: object, column: str) -> str:
    return (
        f"“{example}” in {column} could have decimals or thousands. "
        "To use it as a number, save the table as XLSX with number cells."
    )


def text_as_numbers(column: pa.Array | pa.ChunkedArray, name: str) -> np.ndarray:
    """Numbers that are stored as text, as floats with NaN for the marks of a missing value. Other text is refused."""
    column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    values = pc.replace_substring_regex(_without(_trimmed(column), _MISSING), "^0+([0-9]+)$", r"\1")
    point, comma = _forms(values, False)
    if not point and not comma:
        odd = values.filter(pc.invert(pc.match_substring_regex(values, _POINT)))
        raise GeomatchError(f"{name} is not numeric: it holds text, such as “{odd[0]}”.")
    if point and comma and (example := _first_with(values, ",") or _first_with(values, ".")):
        raise GeomatchError(f"{name} is not numeric: it holds text. {in_doubt(example, name)}")
    return np.asarray(_numbers(values, not point).cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))


def _trimmed(column: pa.Array) -> pa.Array:
    return _without(pc.utf8_trim_whitespace(column), pa.array([""]))


def _without(column: pa.Array, values: pa.Array) -> pa.Array:
    found = pc.is_in(column, values)
    return pc.if_else(found, None, column) if pc.any(found).as_py() else column


def _all_match(values: pa.Array, pattern: str) -> bool:
    return all(pc.all(pc.match_substring_regex(part, pattern), min_count=0).as_py() for part in (values[:64], values))


def _forms(values: pa.Array, stored: bool) -> tuple[bool, bool]:
    """Whether every value is a number with a decimal point, and with a decimal comma."""
    if stored:  # a text 1,234 among number cells could be either
        doubtful = pc.any(pc.match_substring_regex(values, "^[^.,]*,[^.,]*$")).as_py()
        return _all_match(values, _POINT) and not doubtful, False
    return _all_match(values, _POINT), _all_match(values, _COMMA)


def _first_with(values: pa.Array, sign: str) -> str | None:
    at = pc.index(pc.match_substring(values, sign), True).as_py()
    return None if at < 0 else values[at].as_py()


def _not_numbers(text: pa.Array, values: pa.Array) -> pa.Array:
    if _all_match(values, "^(?i:true|false)$"):
        return pc.equal(pc.utf8_lower(values), "true")
    if _all_match(values, "^[-+0-9.,]+$"):
        return values
    # Among two-letter codes, NA is Namibia or North America.
    text = text if _all_match(text, "^[A-Z]{2}$") else _without(text, pa.array(["NA", "#N/A", "<NA>"]))
    return pc.replace_substring_regex(text, "^'([-=+@])", r"\1")


def _numbers(values: pa.Array, comma: bool) -> pa.Array:
    digits = values
    if not _all_match(values, "^[-0-9]+$" if comma else "^[-0-9.]+$"):
        digits = pc.replace_substring_regex(values, rf"^\+|[{'.' if comma else ','}{_SPACES}]", "")
        digits = pc.replace_substring(pc.replace_substring(digits, ",", "."), "−", "-")
    if not _all_match(digits, r"^-?[0-9]+(?:\.0*)?$"):
        return digits.cast(pa.float64())
    if pc.any(pc.match_substring(digits, ".")).as_py():
        digits = pc.replace_substring_regex(digits, r"\.0*$", "")
    try:
        return digits.cast(pa.int64())
    except pa.ArrowInvalid:
        return values  # too wide for an integer, and a float would change it
