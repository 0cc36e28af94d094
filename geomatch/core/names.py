"""Finding and choosing the names of columns and layers."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from itertools import count

from geomatch.core.errors import GeomatchError, listed


def find_name(name: object, names: Collection[str], owner: str, noun: str = "column") -> str:
    """The name as it is spelled among `names`. Letter case may differ when only one fits."""
    name = str(name)
    if name in names:
        return name
    fits = [other for other in names if other.casefold() == name.strip().casefold()]
    if len(fits) == 1:
        return fits[0]
    if fits:
        raise GeomatchError(f"“{name}” could be any of {listed(fits)} in {owner}. Give the exact letter case.")
    close = get_close_matches(name, list(names), 1)
    hint = f" Did you mean {close[0]}?" if close else ""
    raise GeomatchError(f"{owner} has no {noun} “{name}”.{hint} Its {noun}s are: {listed(names, 30) or 'none'}.")


def tidy_label(text: str) -> str:
    """On one line, and without the control characters that no file or font can hold."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text).split())


def is_taken(name: str, names: Collection[str]) -> bool:
    """Letter case does not tell names apart in a GeoPackage."""
    return name.casefold() in {other.casefold() for other in names}


def free_name(name: str, names: Collection[str]) -> str:
    """`name`, or the first of `name_2`, `name_3`, ... that is not taken."""
    taken = {other.casefold() for other in names}
    return next(new for i in count(1) if (new := name if i == 1 else f"{name}_{i}").casefold() not in taken)
