"""From columns of text cells to a typed table."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geomatch.core.errors import GeomatchError, NeedsChoice, listed
from geomatch.core.names import free_name
from geomatch.io.layer import LABEL_KEY
from geomatch.stats.missing import MARKS, PLAIN_MARKS

ROW_NAMES = "row_name"
MAX_COLUMNS = 20_000
_SPACES = " \u00a0\u202f'’"


def _number(decimal: str, groups: str) -> str:
    """A pattern for numbers. A leading zero marks a code such as `01`, which stays text."""
    whole = rf"(?:0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[{groups}{_SPACES}][0-9]{{3}})+)"
    return rf"^[-+−]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?$"


_POINT = _number(".", ",")
_COMMA = _number(",", ".")
_PADDED = r"^([-+]?)0+([0-9]+)([.,][0-9]*)?$"
_GAP = "[ \u00a0\u202f]?"
_CURRENCY = r"(?:[A-Z]{0,2}\$|\p{Sc})"
# A top or bottom code, or Eurostat's flags. Other letters, as in `5 km` and `5 bn`, change what the number means.
_TRAILING = "(?:[-+]| [cdefinprsuvz][bcdefinprsuvz]{0,3}| b(?:[cdefiprsuvz][cdefinprsuvz]{0,2})?)"
_MARKED = rf"^[-+−]?{_CURRENCY}{_GAP}[-−]?[0-9.,]|[0-9]{_GAP}(?:%|{_CURRENCY})|[0-9]{_TRAILING}\s*$"
# The comma of $1,200 and 250,000+ marks no decimals. That of 1,459 € may, as in a price of fuel.
_HAS_THOUSANDS = rf"^[-+−]?{_CURRENCY}.*,|,[0-9]{{3}}[-+]$"


def is_numeral(cell: str) -> bool:
    """Whether a cell is a number, or a code of digits."""
    cell = cell.strip()
    return bool(cell.isdigit() or re.match(_POINT, cell) or re.match(_COMMA, cell))


def all_numerals(column: pa.Array) -> bool:
    """Whether a column holds numbers, and nothing else but the marks of a missing value."""
    values = _bare(_unmarked(column))
    return values.null_count < len(values) and _all_match(values, f"^[0-9]+$|{_POINT}|{_COMMA}")


def typed_table(
    header: Sequence[str],
    columns: Sequence[pa.Array],
    name: str,
    decimal: str | None,
    *,
    points: bool = False,
    stored: Collection[int] = (),
    labels: Sequence[str] = (),
) -> tuple[pa.Table, list[str]]:
    """The table, and notes on it. Columns that can be read only one way tell whether the others have a decimal comma.

    `decimal` is the user's word on that. `points` is for formats where a point usually marks decimals. `stored`
    columns hold fractions that a sheet kept as numbers: theirs is a decimal point, whatever its author would type.
    """
    columns = [_unwrapped(column) for column in columns]
    numeric = [_unmarked(column) for column in columns]
    forms = [_forms(column, i in stored, decimal) for i, column in enumerate(numeric)]
    evidence = {comma for i, (point, comma) in enumerate(forms) if point != comma and i not in stored}
    table: dict[str, pa.Array] = {}
    hints: dict[str, dict[bytes, str]] = {}
    doubtful: dict[str, str] = {}
    marks: dict[str, None] = {}
    for i, (title, text, values, (point, comma)) in enumerate(zip(header, columns, numeric, forms, strict=True)):
        title = re.sub(r"^'(?=[-=+@])", "", " ".join(title.split()))
        if not title and text.null_count == len(text):
            continue
        title = title or (f"column_{i + 1}" if i else ROW_NAMES)
        title = free_name(title, table) if title in table else title
        if labels:
            hints[title] = {LABEL_KEY: labels[i]}
        if point and comma and (example := _first_with(values, ",") or _first_with(values, ".")):
            readings = evidence | {False} if points and "." in example else evidence
            if len(readings) != 1:
                table[title] = values
                doubtful[title] = example
                continue
            point = False in readings
        table[title] = _numbers(values, not point) if point or comma else _not_numbers(text, values)
        if table[title].null_count > text.null_count:
            marks |= dict.fromkeys(pc.unique(text.filter(table[title].is_null())).drop_null().to_pylist())
    if not table:
        raise GeomatchError(f"{name} holds no table.")
    notes = []
    if unusual := [f"“{mark}”" for mark in marks if not re.match(PLAIN_MARKS, mark)]:
        notes.append(f"Read as missing in {name}: {listed(unusual)}.")
    if doubtful:
        title, example = next(iter(doubtful.items()))
        notes.append(f"Kept as text: {listed(doubtful)}. {_in_doubt(example, title)}")
    fields = [pa.field(title, values.type, metadata=hints.get(title)) for title, values in table.items()]
    return pa.table(table, pa.schema(fields)), notes


def _in_doubt(example: str, column: str) -> NeedsChoice:
    fact = f"“{example}” in {column} could have decimals or thousands."
    return NeedsChoice(fact, "decimal", ".,", "Name the decimal mark")


def text_as_numbers(
    column: pa.Array | pa.ChunkedArray, name: str, decimal: str | None = None, marks: bool = True
) -> np.ndarray:
    """Numbers that are stored as text, as floats with NaN for the marks of a missing value. Other text is refused.

    With `marks`, they may be written as in `5%`, `$1,200`, `250,000+` and `10.0 p`.
    """
    column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    written = _unmarked(trimmed(column))
    values = pc.replace_substring_regex(_bare(written) if marks else written, _PADDED, r"\1\2\3")
    point, comma = _forms(values, False, decimal)
    if not point and not comma:
        odd = written.filter(pc.invert(pc.match_substring_regex(values, _COMMA if decimal == "," else _POINT)))
        raise GeomatchError(f"{name} is not numeric: it holds text, such as “{odd[0]}”.")
    example = (_first_with(values, ",") or _first_with(values, ".")) if point and comma else None
    if example and not (marks and pc.any(pc.match_substring_regex(written, _HAS_THOUSANDS)).as_py()):
        raise _in_doubt(example, name)
    numbers = np.asarray(_numbers(values, not point).cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
    _check_bottom_codes(written, numbers, name)
    return numbers


def _check_bottom_codes(written: pa.Array, numbers: np.ndarray, name: str) -> None:
    """`2,500-` means that much or less. Where less is in the column, it is how accounts write a negative number."""
    rows = np.flatnonzero(pc.ends_with(written, "-").fill_null(False))
    if len(rows) and numbers[rows].max() > np.nanmin(numbers):
        example = written[int(rows[numbers[rows].argmax()])]
        raise GeomatchError(f"{name} is not numeric: “{example}” may be a negative number. If so, put its sign first.")


def starts_as_numbers(column: pa.ChunkedArray) -> bool:
    """Whether the first values of a text column are numbers, and no codes with leading zeros."""
    head = _bare(_unmarked(trimmed(column[:2000].combine_chunks())))
    return head.null_count < len(head) and any(_forms(head, False, None))


def first_marked(column: pa.Array | pa.ChunkedArray) -> int | None:
    """The first row whose number has a mark, such as % or a flag."""
    row = pc.index(pc.match_substring_regex(column, _MARKED), True).as_py()
    return None if row < 0 else int(row)


def _bare(values: pa.Array) -> pa.Array:
    """Without trailing marks, and without a currency sign or % if every value has that same one."""
    if first_marked(values) is None:
        return values
    values = pc.replace_substring_regex(values, rf"([0-9%\p{{Sc}}]){_TRAILING}$", r"\1")
    first = values.drop_null()[:1]
    unit = pc.extract_regex(first, rf"(?P<unit>%|{_CURRENCY})")[0].as_py()
    if unit is None:
        return values
    sign = unit["unit"].replace("$", r"\$")
    before = rf"^([-+−]?){sign}{_GAP}"
    if sign != "%" and _all_match(values, before):
        return pc.replace_substring_regex(values, before, r"\1")
    after = f"{_GAP}{sign}$"
    return pc.replace_substring_regex(values, after, "") if _all_match(values, after) else values


def plain_numbers(texts: pa.Array, decimal: str | None) -> pa.Array | None:
    """The cells as numbers and nulls, if all can be read so in only one way."""
    values = _unmarked(texts)
    point, comma = _forms(values, False, decimal)
    if not (point or comma) or (point and comma and _first_with(values, ",")):
        return None
    numbers = _numbers(values, not point)
    return None if numbers.type == texts.type else numbers


def trimmed(column: pa.Array) -> pa.Array:
    """Cells without the spaces around them, and null where nothing else is left."""
    column = pc.utf8_trim_whitespace(column)
    return _without(column, pc.equal(column, ""))


def _unwrapped(column: pa.Array) -> pa.Array:
    """`="01001"` is how a code is written so that a spreadsheet keeps its zeros."""
    if not pc.any(pc.starts_with(column, '="')).as_py():
        return column
    return trimmed(pc.replace_substring_regex(column, '^="([^"]*)"$', r"\1"))


def _unmarked(column: pa.Array) -> pa.Array:
    """With null for the marks of a missing value. Where there is nothing else, an `X` or a `-` may be a label."""
    marked = pc.match_substring_regex(column, MARKS)
    return _without(column, pc.match_substring_regex(column, PLAIN_MARKS) if pc.all(marked).as_py() else marked)


def _without(column: pa.Array, mask: pa.Array) -> pa.Array:
    return pc.if_else(mask, None, column) if pc.any(mask).as_py() else column


def _all_match(values: pa.Array, pattern: str) -> bool:
    return all(pc.all(pc.match_substring_regex(part, pattern), min_count=0).as_py() for part in (values[:64], values))


def _forms(values: pa.Array, stored: bool, decimal: str | None) -> tuple[bool, bool]:
    """Whether every value is a number with a decimal point, and with a decimal comma."""
    if stored:  # a text 1,234 among number cells could be either
        doubtful = decimal != "." and pc.any(pc.match_substring_regex(values, "^[^.,]*,[^.,]*$")).as_py()
        return _all_match(values, _POINT) and not doubtful, False
    return decimal != "," and _all_match(values, _POINT), decimal != "." and _all_match(values, _COMMA)


def _first_with(values: pa.Array, sign: str) -> str | None:
    at = pc.index(pc.match_substring(values, sign), True).as_py()
    return None if at < 0 else values[at].as_py()


def _not_numbers(text: pa.Array, values: pa.Array) -> pa.Array:
    if _all_match(values, "^(?i:true|false)$"):
        return pc.equal(pc.utf8_lower(values), "true")
    if _all_match(values, "^[-+0-9.,]+$"):
        return values
    # Among two-letter codes, NA is Namibia or North America.
    if not _all_match(text, "^[A-Z]{2}$"):
        text = _without(text, pc.match_substring_regex(text, PLAIN_MARKS))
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
