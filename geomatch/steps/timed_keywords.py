"""The variables and the parent of a run over time, as users write them: `HR{t}`, or a column for each time."""

from collections.abc import Iterable, Sequence

from geomatch.core.errors import GeomatchError, counted
from geomatch.core.records import ColumnId, NameOf, Plain
from geomatch.document.document import Document
from geomatch.document.families import TIME, pattern_of


def family_of(document: Document, given: object, times: Sequence[str]) -> tuple[ColumnId, ...]:
    """The column of each time. A name without `{t}` is the same column at all times."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        columns = tuple(map(document.find, given))
        if len(columns) != len(times):
            raise GeomatchError(f"There are {counted(len(times), 'time')}, so a variable needs a column for each.")
        return columns
    return tuple(document.find(given.replace(TIME, time) if isinstance(given, str) else given) for time in times)


def variables_of(document: Document, given: object, times: Sequence[str]) -> tuple[ColumnId, ...]:
    """The variables of one time after those of another, or without `times` just the variables."""
    if isinstance(given, str) and given not in document.by_name:
        given = [name.strip() for name in given.split(",") if name.strip()]
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not times:
        check_timeless(document, items)
        return tuple(document.find_all(items))
    families = list(dict.fromkeys(family_of(document, item, times) for item in items))
    if families and all(len(set(family)) == 1 for family in families):
        raise GeomatchError(
            f"No variable differs between the times. Write {TIME} in a name where the time stands, as in HR{TIME}."
        )
    return tuple(column for at_time in zip(*families, strict=True) for column in at_time)


def check_timeless(document: Document, names: Iterable[object]) -> None:
    """Refuse `{t}` where no times were given."""
    for name in names:
        if isinstance(name, str) and TIME in name and name not in document.by_name:
            raise GeomatchError(f"{name} stands for a column at each time. Give the times with `times=`.")


def family_keyword(family: Sequence[ColumnId], times: Sequence[str], name_of: NameOf) -> Plain:
    """The reverse of `family_of`."""
    names = list(map(name_of, family))
    return pattern_of(names, times) or [*names]
