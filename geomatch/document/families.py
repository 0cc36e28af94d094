"""A variable at several times, such as HR60, HR70 and HR80, which users write as `HR{t}`."""

import re
from collections.abc import Iterable, Mapping, Sequence

from geomatch.core.errors import GeomatchError, listed
from geomatch.core.records import ColumnId
from geomatch.stats.labels import natural_key

TIME = "{t}"


def parse_times(times: object) -> tuple[str, ...]:
    """The times of `60,70` or of a list."""
    parts = times if isinstance(times, Iterable) and not isinstance(times, str) else str(times).split(",")
    return tuple(text for part in parts if (text := str(part).strip()))


def check_times(times: Sequence[str]) -> None:
    """Refuse what cannot be stacked."""
    if len(times) < 2:
        raise GeomatchError("A typology over time needs at least two times, such as 60,70.")
    if len({time.casefold() for time in times}) < len(times):
        raise GeomatchError(f"Each time can be given only once, and these are {listed(times)}.")


def pattern_of(names: Sequence[str], times: Sequence[str]) -> str | None:
    """What gives each of the `names` with its time in the place of `{t}`. None where nothing does."""
    first = names[0]
    patterns = [first[:i] + first[i:].replace(times[0], TIME, 1) for i in range(len(first))]
    for pattern in dict.fromkeys([first, *patterns, first.replace(times[0], TIME)]):
        if [pattern.replace(TIME, time) for time in times] == list(names):
            return pattern
    return None


def stems_of(families: Sequence[Sequence[str]], times: Sequence[str]) -> list[str]:
    """A name for each family of names: HR for HR60 and HR70, or all of them where they follow no pattern."""
    in_full = [pattern_of(names, times) or "/".join(names) for names in families]
    stems = [re.sub(r"[_ .-]?\{t\}", "", name).strip("_ .-") or name for name in in_full]
    return [stem if stems.count(stem) == 1 else name for stem, name in zip(stems, in_full, strict=True)]


def shared_label(labels: Sequence[str | None]) -> str | None:
    """A label for a whole family: `Income` for `Income (1960)` and `Income (1970)`.

    None where a member has no label, or where the labels differ in more than their numbers.
    """
    if not all(labels):
        return None
    parts = [re.split("([0-9]+(?:[-–/][0-9]+)*)", str(label)) for label in labels]
    if len({tuple(pieces[::2]) for pieces in parts}) > 1:
        return None
    pattern = "".join(same[0] if len(set(same)) == 1 else TIME for same in zip(*parts, strict=True))
    without_times = re.sub(r"[,:_ -]*(?:\b(?:in|of|for) )?\{t\}", "", pattern)
    tidied = re.sub(r"\(\s*\)|\[\s*\]|(?<=\()[, ]+|[, ]+(?=\))", "", without_times)
    return " ".join(tidied.split()).strip(",:-– ") or None


def find_families(names: Mapping[ColumnId, str]) -> dict[str, dict[str, ColumnId]]:
    """By its pattern, each set of columns whose names differ in one number, with the column of each time."""
    families: dict[str, dict[str, ColumnId]] = {}
    for column, name in names.items():
        for number in re.finditer("[0-9]+", name):
            families.setdefault(name[: number.start()] + TIME + name[number.end() :], {})[number[0]] = column
    return {
        pattern: {time: members[time] for time in sorted(members, key=natural_key)}
        for pattern, members in families.items()
        if len(members) > 1
    }
