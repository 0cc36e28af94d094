"""Whether a table has a header, or starts with its data."""

import re
from collections.abc import Sequence

import numpy as np

from geomatch.io.cells import is_numeral
from geomatch.io.layout import Row, is_comment, is_word


def is_header(rows: Sequence[Row], name: str) -> tuple[bool, list[str]]:
    """Whether the first of a table's `rows` is its header, and a note unless that is plain."""
    first = rows[0]
    below = [
        row for row in rows[1:] if len(row) == len(first) and row != first and sum(map(bool, row)) >= min(len(row), 2)
    ]
    if not below or not first[0].strip() or is_comment(first) or list(first) == list(map(str, range(len(first)))):
        return True, []
    numbers: list[tuple[str, list[str]]] = []
    words: list[tuple[str, list[str]]] = []
    for i, cell in enumerate(map(str.strip, first)):
        column = [row[i].strip() for row in below if row[i].strip()]
        if is_numeral(cell):
            numbers.append((cell, list(filter(is_numeral, column))))
        elif is_word(cell):
            if 2 * sum(map(is_numeral, column)) > len(column):
                return True, []
            words.append((cell, column))
    like_names = _are_like_names([cell for cell, _ in numbers])
    in_range = all(_is_in_range(*pair) for pair in numbers)
    if words and all(_is_one_of(*pair) for pair in words):
        is_data = len(words) > 1 if not numbers else in_range or not like_names
    else:
        is_data = bool(numbers) and in_range and not like_names and all(_looks_like(*pair) for pair in words)
    if is_data:
        return False, [f"{name} seems to have no header, so its first line is a row. If it has one, give `header=1`."]
    if numbers and (not words or not like_names or (in_range and all(_looks_like(*pair) for pair in words))):
        held = "numbers" if words else "only numbers"
        return True, [
            f"The first line of {name} holds {held}, and was taken for the header. If there is none, give `header=0`."
        ]
    return True, []


def _value(numeral: str) -> float:
    """Near enough for a comparison, with either decimal mark."""
    try:
        return float(numeral.replace(",", ".").replace("−", "-"))
    except ValueError:
        return np.nan


def _are_like_names(numerals: Sequence[str]) -> bool:
    """Years and months name columns, and so do even steps such as the values of k."""
    if all(re.fullmatch(r"(?:1[89]|20)[0-9]{2}(?:\.?[01][0-9](?:[0-3][0-9])?)?", cell) for cell in numerals):
        return True
    steps = np.diff([_value(cell) for cell in numerals])
    return bool(len(steps) > 1 and steps[0] > 0 and np.allclose(steps, steps[0]))


def _is_in_range(numeral: str, column: Sequence[str]) -> bool:
    """Whether the number could be one of the column's, which may be few and sorted."""
    values = np.array([_value(cell) for cell in column])
    value = _value(numeral)
    if not len(values) or (value % 1 and not (values % 1).any()):
        return False
    reach = 2 * max(values.max() - values.min(), 1)
    return bool(values.min() - reach <= value <= values.max() + reach)


def _shape(word: str) -> str:
    return "".join(
        "9" if sign.isdigit() else "A" if sign.isupper() else "a" if sign.isalpha() else sign for sign in word
    )


def _is_one_of(word: str, column: Sequence[str]) -> bool:
    """Whether it comes again in its column, or is a code with digits that is built as the others are."""
    return word in column or ("9" in _shape(word) and 2 * list(map(_shape, column)).count(_shape(word)) > len(column))


def _looks_like(word: str, column: Sequence[str]) -> bool:
    """Whether some value has the same runs of capitals, small letters and digits."""
    runs = [re.sub(r"(.)\1+", r"\1", _shape(text)) for text in (word, *column)]
    return runs[0] in runs[1:]
