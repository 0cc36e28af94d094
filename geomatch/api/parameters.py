"""Reading and checking the clustering methods' parameters, as users write them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from geomatch.api.source import Names
from geomatch.clustering.registry import PARAMETERS, Method, method_named
from geomatch.clustering.run import Floor, check_given
from geomatch.errors import GeomatchError, listed
from geomatch.names import is_taken
from geomatch.workspace.document import Document

MAX_RUNS = 200
Ks = int | str | Iterable[int] | None


def parse_ks(k: Ks) -> list[int]:
    """`5`, `2..9` or `3,5,8`."""
    if k is None:
        return []
    ks: set[int] = set()
    for part in [str(item) for item in k] if isinstance(k, Iterable) and not isinstance(k, str) else str(k).split(","):
        found = re.fullmatch(r"\s*(-?[0-9]{1,12})(?:\s*(?:\.\.|[-–:])\s*([0-9]{1,12}))?\s*", part)
        span = range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)
        if not span:
            raise GeomatchError(f"k must be a whole number, or a rising range such as 2..9, not “{part}”.")
        if len(ks) + len(span) > MAX_RUNS:
            raise GeomatchError(f"k has more than {MAX_RUNS} values, which is the limit for one run.")
        ks.update(span)
    if not ks:
        raise GeomatchError("k has no values.")
    return sorted(ks)


def parse_floor(document: Document, floor: object) -> Floor:
    """A number of rows, or `COLUMN=N`. Either may be a percentage of the total."""
    column, _, amount = str(floor).rpartition("=")
    found = re.fullmatch(r"\s*([0-9]*\.?[0-9]+(?:[eE]\+?[0-9]{1,2})?)\s*(%|rows?)?\s*", amount)
    if not found:
        raise GeomatchError(f"The floor “{floor}” is not understood. Write 10 for rows, COLUMN=50000 or COLUMN=5%.")
    least, is_share = float(found[1]), found[2] == "%"
    by_rows = not column or (column.lower() in ("size", "rows") and not is_taken(column, document.names))
    name = "the number of rows" if by_rows else document.find(column)
    return Floor(
        name,
        np.ones(len(document)) if by_rows else document.numbers(name),
        least / 100 if is_share else least,
        is_share,
    )


def parse_fuzzifier(text: Any) -> float:
    try:
        return float(text)
    except (TypeError, ValueError):
        raise GeomatchError(f"A fuzzifier is one number, such as 2 or 1.5, not “{text}”.") from None


def methods_named(names: Names) -> list[Method]:
    methods = list(dict.fromkeys(map(method_named, names.split(",") if isinstance(names, str) else names)))
    if not methods:
        raise GeomatchError("Choose at least one method.")
    return methods


def checked(methods: Sequence[Method], given: Mapping[str, Any]) -> dict[str, Any]:
    """Those that were given. One that none of the methods takes is refused."""
    given = {key: value for key, value in given.items() if value is not None}
    for key, value in given.items():
        if key not in PARAMETERS:
            raise TypeError(f"Unknown parameter: {key}.")
        if key not in ("seed", "k") and not any(key in method.parameters for method in methods):
            raise GeomatchError(f"{listed(method.name for method in methods)} takes no {key}.")
        if PARAMETERS[key].choices and value not in PARAMETERS[key].choices:
            raise GeomatchError(f"There is no {key} “{value}”. Choose from {listed(PARAMETERS[key].choices)}.")
    if "fuzzifier" in given:
        given["fuzzifier"] = parse_fuzzifier(given["fuzzifier"])
    if not isinstance(given.get("seed", 0), int | np.integer) or given.get("seed", 0) < 0:
        raise GeomatchError(f"The seed must be a whole number from 0 up, not {given['seed']}.")
    for method in methods:
        check_given(method, given)
    return given


def split_options(options: Mapping[str, Any]) -> tuple[dict[str, Any], Any]:
    """The methods' parameters, and the source's options."""
    return {k: v for k, v in options.items() if k in PARAMETERS}, {
        k: v for k, v in options.items() if k not in PARAMETERS
    }
