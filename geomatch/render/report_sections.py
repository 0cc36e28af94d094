"""The sections that a report can have."""

from collections.abc import Iterable, Sequence

from geomatch.core.errors import GeomatchError
from geomatch.core.names import find_name
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.legends import spot_key

SECTIONS = {
    "clusters": "What the clusters are",
    "places": "Which places are of which type",
    "differences": "Where the clusterings differ",
    "profiles": "The clusters in numbers",
    "agreement": "How far the clusterings agree",
    "validity": "How sound the clusters are",
    "methods": "Methods",
}


def rivals_among(document: Document, indicators: Sequence[ColumnId], geographies: Sequence[ColumnId]) -> list[ColumnId]:
    """The indicators that are clusterings, and no reference geographies."""
    return [column for column in indicators if column not in (*document.state.geographies, *geographies)]


def of_one_kind(document: Document, indicators: Sequence[ColumnId]) -> list[ColumnId]:
    """Those that can be said to differ: the clusterings if there are several, or else the hot spots.

    Most rows of every cluster are not significant, so a clustering differs from hot spots just where those lie.
    """
    clusterings = without_hot_spots(document, indicators)
    return clusterings if len(clusterings) > 1 else [column for column in indicators if column not in clusterings]


def without_hot_spots(document: Document, indicators: Sequence[ColumnId]) -> list[ColumnId]:
    """The indicators that were made to group like rows."""
    return [column for column in indicators if not spot_key(document.column(column))]


def lacking(document: Document, indicators: Sequence[ColumnId], geographies: Sequence[ColumnId]) -> dict[str, str]:
    """For each section that would be empty, what it needs."""
    rivals = rivals_among(document, indicators, geographies)
    needs = {}
    if not geographies:
        needs["places"] = "a reference geography"
    elif not rivals:
        needs["places"] = "a clustering"
    if len(rivals) < 2:
        needs["differences"] = "two clusterings"
    elif len(of_one_kind(document, rivals)) < 2:
        needs["differences"] = "two clusterings, or the hot spots of two variables"
    if len(indicators) < 2:
        needs["agreement"] = "two clusterings"
    return needs


def chosen_sections(given: str | Iterable[str] | None, needs: dict[str, str]) -> list[str]:
    """In the report's order. The default is all that have something to say."""
    if given is None:
        return [key for key in SECTIONS if key not in needs]
    words = given.split(",") if isinstance(given, str) else map(str, given)
    keys = {find_name(word.strip(), SECTIONS, "A report", "section") for word in words if word.strip()}
    if not keys:
        raise GeomatchError("Choose at least one section.")
    for key, need in needs.items():
        if key in keys:
            raise GeomatchError(f"The section “{SECTIONS[key]}” needs {need}.")
    return [key for key in SECTIONS if key in keys]
