"""Telling a table's header and data from the titles, labels and notes that people put around them."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geomatch.core.errors import GeomatchError, counted, listed
from geomatch.io.cells import all_numerals, first_marked, is_numeral, trimmed
from geomatch.stats.missing import MARKS, PLAIN_MARKS

Row = Sequence[str]
_TOTAL = r"(?i)(?:grand )?total[se]?:?|insgesamt"
_NOTE = r"^# |^\*|^(?i:sources?|notes?|fonte|fuente|quelle)\s*:"
_UNIT = r"[(\[]?(?:in )?(?:[%‰$€£¥]|(?i:per ?cent))[)\]]?"


def is_comment(row: Row) -> bool:
    """Whether the line starts with `# `."""
    return bool(row) and row[0].startswith("# ")


def uncommented(row: Row) -> list[str]:
    """The header without the `# ` that numpy puts before it."""
    return [row[0].removeprefix("# "), *row[1:]] if row else []


def numbered_header(width: int) -> list[str]:
    """Names for the columns of a table that has none."""
    return [f"column_{i + 1}" for i in range(width)]


def find_header(rows: Sequence[Row], name: str) -> int:
    """The first row that is full, or half full above numbers. A title is emptier, or set apart by an empty row.

    A comment is the header only where data of its width starts right under it.
    """
    filled = [0 if is_comment(row) else sum(bool(cell.strip()) for cell in row) for row in rows]
    widths = Counter(count for count in filled if count)
    if not widths:
        raise GeomatchError(f"{name} holds no table.")
    usual = max(widths, key=lambda count: (widths[count] * min(count, 4), count))
    used = [i for i, count in enumerate(filled) if count]
    top = used[0]
    if top and is_comment(rows[top - 1]) and len(rows[top - 1]) == len(rows[top]) and _is_data(rows[top : top + 2]):
        return top - 1
    full = next(i for i in used if filled[i] >= usual)
    under = [rows[i] for i in used if i > full][:1]
    if full > top and not any(rows[full - 1]) and _names_numbers(rows[full], under):
        return full
    for i, below, third in zip(used, used[1:], [*used[2:], None], strict=False):
        cells = filled[i] + (not rows[i][0].strip())  # R and pandas leave the row names' column unnamed
        set_apart = below > i + 1 and filled[below] >= usual and third == below + 1 and _has_numbers(rows[third])
        if _has_numbers(rows[below]) and not _has_numbers(rows[i]):
            if cells >= min(max(usual / 2, 2), usual):
                return i
        elif cells >= usual and not (set_apart and not _has_numbers(rows[below])):
            return i
    return full


def _names_numbers(row: Row, under: Sequence[Row]) -> bool:
    """Whether the row is all words, with numbers under it."""
    return all(map(is_word, filter(None, row))) and any(map(_has_numbers, under))


def doubts(header: Row, columns: Sequence[pa.Array], name: str) -> list[str]:
    """A note where the line that was taken for the header does not look like all of one."""
    unnamed = sum(not cell.strip() and c.null_count < len(c) for cell, c in zip(header[1:], columns[1:], strict=True))
    if unnamed:
        return [
            f"The header of {name} leaves {counted(unnamed, 'column')} unnamed. "
            "If it is another line, name that with `header=`."
        ]
    return []


def _has_numbers(row: Row) -> bool:
    return any(map(is_numeral, row))


def _is_data(rows: Sequence[Row]) -> bool:
    """Whether the first row has numbers, and no word where the next has a number."""
    above_numbers = [cell for cell, below in zip(rows[0], rows[-1], strict=False) if is_numeral(below)]
    return _has_numbers(rows[0]) and not any(map(is_word, above_numbers))


def is_word(cell: str | None) -> bool:
    """Whether a cell is neither empty, nor a number, nor the mark of a missing one."""
    return bool(cell and not is_numeral(cell) and not re.match(MARKS, cell))


def data_rows(
    header: Row, columns: Sequence[pa.Array], above: Sequence[str], name: str
) -> tuple[list[pa.Array], list[str], list[str]]:
    """The columns with only their data, the labels under the header, if any, and a note on all that is no data.

    That includes the lines `above` the header, and totals.
    """
    labels: list[str] = []
    columns = [trimmed(column) for column in columns]
    passed = [line for line in above if line.strip()]
    remedy = " If the header is among them, name its line with `header=`." if passed else ""
    if len(columns) > 1 and len(columns[0]):
        empty = _mask(reduce(pc.and_, [column.is_null() for column in columns]))
        same = [pc.equal(c, h.strip()).fill_null(not h.strip()) for c, h in zip(columns, header, strict=True)]
        other = _mask(reduce(pc.and_, same)) & ~empty  # the header again, where files were stacked
        other |= _remarks(columns, empty, other)
        if _has_labels(columns, ~(other | empty)):
            other[0] = True
            labels = _as_labels([column[0].as_py() or "" for column in columns])
        for last in np.flatnonzero(~(other | empty))[1:][-1:]:
            other[last] = bool(re.fullmatch(_TOTAL, columns[0][last].as_py() or ""))
        for row in np.flatnonzero(other):
            passed.append(", ".join(filter(None, (column[row].as_py() for column in columns[:8]))))
        if (other | empty).any():
            columns = [column.filter(~(other | empty)) for column in columns]
    if not passed:
        return columns, labels, []
    shown = (f"“{textwrap.shorten(line, 60, placeholder='…')}”" for line in passed)
    return columns, labels, [f"{counted(len(passed), 'line')} of {name} skipped: {listed(shown, 4)}.{remedy}"]


def _as_labels(cells: Row) -> list[str]:
    """Nothing for a row of units, which has no label for the key or is mostly single words."""
    phrases = [cell for cell in cells if re.search(r"\w\W*( |!!)\W*\w", cell) and not re.fullmatch(_UNIT, cell)]
    return list(map(census_label, cells)) if cells[0] and 2 * len(phrases) >= len(cells) - 1 else []


def census_label(text: str) -> str:
    """`Estimate!!Total:!!Male:` reads `Total: Male`. Any other text stays as it is."""
    if "!!" not in text:
        return text
    return ": ".join(part.strip(": ") for part in text.removeprefix("Estimate!!").split("!!") if part.strip(": "))


def _mask(flags: pa.Array) -> np.ndarray:
    return np.array(flags.fill_null(False).to_numpy(zero_copy_only=False), bool)


def _remarks(columns: Sequence[pa.Array], empty: np.ndarray, headers: np.ndarray) -> np.ndarray:
    """Rows of one cell that cannot be data: words among numbers, a marked note, or what follows the table's end."""
    first = columns[0]
    lone = reduce(np.add, (_mask(column.is_valid()).astype(np.int16) for column in columns)) == 1
    full = ~(lone | empty | headers)
    if not lone.any() or not full.any():
        return np.zeros(len(first), bool)
    after_the_end = np.cumsum(empty & (np.arange(len(first)) > np.flatnonzero(full)[-1])) > 0
    is_note = _mask(pc.match_substring_regex(first, _NOTE)) | after_the_end | all_numerals(first.filter(full))
    remarks = lone & is_note & (_mask(first.is_valid()) | after_the_end)
    texts = pc.coalesce(*(column.filter(remarks) for column in columns))
    remarks[remarks] = [is_word(cell) for cell in texts.to_pylist()]
    return np.asarray(remarks)


def _has_labels(columns: Sequence[pa.Array], data: np.ndarray) -> bool:
    """Whether the first row describes the columns, as in the census's downloads, or gives their units.

    One word above numbers may be a label such as `noise`, so it counts only in a row that has no key.
    """
    cells = [column[0].as_py() or "" for column in columns]
    if not data[0] or _has_numbers(cells) or first_marked(pa.array(cells, pa.string())) is not None:
        return False
    if cells[0] in ("Geography", "id", "Id") and any("!!" in cell or cell.startswith("Geograph") for cell in cells):
        return True
    rest = np.append(False, data[1:])
    labels = [cell for cell, column in zip(cells, columns, strict=True) if all_numerals(column.filter(rest))]
    words = list(filter(is_word, labels))
    if words and all(re.fullmatch(_UNIT, word) for word in words):
        return True
    if not cells[0]:
        return any(label and not re.match(PLAIN_MARKS, label) for label in labels)
    return len(set(words)) > 1 and len(words) == len(labels)
