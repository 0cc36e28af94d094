"""Putting maps in a document and taking them out. Each function returns a new document."""

from collections.abc import Sequence

from geomatch.core.records import ColumnId, columns_in
from geomatch.document.document import Document
from geomatch.document.edits import changed
from geomatch.document.state import MAX_MAPS, MapSpec
from geomatch.maps.base import PlainMap, with_borders
from geomatch.maps.clusters import ClusterMap


def with_map(document: Document, spec: MapSpec, index: int | None = None) -> Document:
    """With a map in place of the one at `index`; or as a new one, in an empty map's place, or the last when full."""
    maps = list(document.state.maps)
    if index is None and PlainMap() in maps and spec != PlainMap():
        index = maps.index(PlainMap())
    if index is None:
        index = min(len(maps), MAX_MAPS - 1)
    maps[index : index + 1] = [spec]
    return document.having(maps=tuple(maps), active=index)


def filling_maps(document: Document, indicators: Sequence[ColumnId]) -> Document:
    """With these indicators on the maps, until two maps show something."""
    for indicator in indicators:
        maps = document.state.maps
        if sum(spec != PlainMap() for spec in maps) < 2 and ClusterMap(indicator) not in maps:
            document = with_map(document, ClusterMap(indicator))
    return repaired(document)


def without_map(document: Document, index: int) -> Document:
    """Without the map at `index`."""
    state = document.state
    return document.having(
        maps=state.maps[:index] + state.maps[index + 1 :],
        viewports=state.viewports[:index] + state.viewports[index + 1 :],
        active=state.active - (index < state.active),
    )


def repaired(document: Document) -> Document:
    """Without settings that need a column which is gone, and with a map and a viewport to look at."""

    def whole(record: object) -> bool:
        return all(map(document.has, columns_in(record)))

    for column, about in document.columns.items():
        if about.memberships and not whole(about.memberships):
            document = changed(document, column, memberships=None)
    state = document.state
    indicators = tuple(dict.fromkeys(filter(document.has, state.indicators)))
    specs = [spec if whole(spec.borders) else with_borders(spec, None) for spec in state.maps[:MAX_MAPS]]
    kept = [i for i, spec in enumerate(specs) if whole(spec)]
    maps = [specs[i] for i in kept] or [ClusterMap(indicators[0]) if indicators else PlainMap()]
    known = state.viewports or (None,)
    references = [column for column in (state.reference, *indicators) if column not in state.geographies]
    return document.having(
        indicators=indicators,
        maps=tuple(maps),
        viewports=tuple(known[0] if state.linked else known[min(i, len(known) - 1)] for i in kept or [0]),
        active=kept.index(state.active) if state.active in kept else max(min(state.active, len(maps) - 1), 0),
        reference=next(filter(document.has, references), None),
        geographies=tuple(filter(document.has, state.geographies)),
        weight_by=state.weight_by if whole(state.weight_by) else None,
        population=state.population if whole(state.population) else None,
        common=state.common if whole(state.common) else None,
    )
