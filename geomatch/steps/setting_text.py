"""A setting's value as text, and whether a title gives it already."""

import re
from collections.abc import Collection, Iterator, Sequence

from geomatch.core.errors import and_more
from geomatch.core.records import Plain

_LONGEST = 160
_MOST_IN_A_LIST = 30


def says_something(value: Plain) -> bool:
    """Whether it is neither empty nor a switch that is off."""
    return value is not None and value is not False and value not in ([], {})


def in_full(value: Plain, columns: Collection[str] = ()) -> str:
    """A map or a chart is given by its kind and its `columns`."""
    if isinstance(value, dict) and "kind" in value and columns:
        return _of_a_kind(value, columns)
    if isinstance(value, dict | list):
        return ", ".join(_items(value, columns))
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "yes" if value is True else str(value)


def in_brief(value: Plain, columns: Collection[str]) -> str:
    """On one line, without the end of a long text, mapping or list."""
    if isinstance(value, list):
        return _first_of(_items(value, columns), _MOST_IN_A_LIST)
    if isinstance(value, dict) and "kind" not in value:
        items = _items(value, columns)
        fitting = 1
        while fitting < len(items) and len(", ".join(items[: fitting + 1])) <= _LONGEST:
            fitting += 1
        return _first_of(items, fitting)
    return _cut(in_full(value, columns))


def _first_of(items: Sequence[str], most: int) -> str:
    return and_more([_cut(item) for item in items[:most]], len(items))


def _cut(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST else f"{line[:_LONGEST].rstrip()}…"


def _items(value: dict[str, Plain] | list[Plain], columns: Collection[str]) -> list[str]:
    if isinstance(value, list):
        return [in_full(item, columns) for item in value]
    return [
        f"{key} ({in_full(item, columns)})" if isinstance(item, dict) else f"{key} = {in_full(item, columns)}"
        for key, item in value.items()
        if says_something(item)
    ]


def _of_a_kind(record: dict[str, Plain], columns: Collection[str]) -> str:
    """Such as `profile of CL (show = boxes)`."""
    shown: list[str] = []
    options = {}
    for key, value in record.items():
        parts = list(_parts(value))
        if key != "kind" and parts and all(part in columns for part in parts):
            shown += parts
        elif key != "kind" and says_something(value):
            options[key] = value
    text = f"{record['kind']} of {' and '.join(shown)}" if shown else str(record["kind"])
    return f"{text} ({in_full(options, columns)})" if options else text


def _parts(value: Plain) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _parts(item)
    else:
        yield in_full(value)


def gives(said: str, key: str, value: Plain) -> bool:
    """Whether the text has all of a setting. A whole number may be any setting's, so the text must name that too."""
    parts = list(_parts(value))
    if not all(part.isdecimal() for part in parts):
        return all(mentions(said, part) for part in parts)
    is_range = len(parts) > 1 and parts == [str(int(parts[0]) + i) for i in range(len(parts))]
    is_there = all(mentions(said, part) for part in parts) or (is_range and f"{parts[0]} to {parts[-1]}" in said)
    return is_there and key.removesuffix("s") in said


def mentions(text: str, words: str) -> bool:
    """Whether the text has these words, and not only as part of a longer name or number."""
    return bool(re.search(rf"(?<!\w)(?<!\d[.,]){re.escape(words)}(?!\w|[.,]\d)", text, re.IGNORECASE))
