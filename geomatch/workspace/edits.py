"""Changes to a snapshot. Each returns a new one, and refuses before anything has changed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from geomatch.errors import GeomatchError
from geomatch.names import free_name, is_taken
from geomatch.workspace.columns import Variable
from geomatch.workspace.document import Document
from geomatch.workspace.state import AREA, MAX_MAPS, MapSpec, Memberships

_NAMES_IN_RECORDS = ("origin", "target", "indicator", "start", "variables", "memberships")


def taken_names(document: Document) -> list[str]:
    layer = document.layer
    return [*document.names, *([layer.fid_name, layer.geometry_name] if layer.in_geopackage else [])]


def check_name(document: Document, name: str) -> None:
    if not name.strip() or name != name.strip() or not name.isprintable():
        raise GeomatchError("A variable needs a name, on one line and with no space at either end.")
    if is_taken(name, taken_names(document)):
        free = free_name(name, taken_names(document))
        raise GeomatchError(f"There is already a column {name}. Choose another name, such as {free}.")


def added(
    document: Document,
    variables: Mapping[str, Variable],
    indicators: Sequence[str] = (),
    memberships: Mapping[str, Memberships] | None = None,
) -> Document:
    for name, variable in variables.items():
        check_name(document, name)
        document = document.having(variables=document.state.variables | {name: variable})
    for name in indicators:
        document.labels(name)
    return document.having(
        indicators=tuple(dict.fromkeys([*document.state.indicators, *indicators])),
        memberships={**document.state.memberships, **(memberships or {})},
    )


def deleted(document: Document, name: str) -> Document:
    _check_new(document, name)
    return repaired(
        document.having(variables={key: value for key, value in document.state.variables.items() if key != name})
    )


def renamed(document: Document, old: str, new: str) -> Document:
    if old == new:
        return document
    check_name(deleted(document, old), new)
    state = document.state

    def swap(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(map(swap, value))
        return new if value == old else value

    def record(made: dict[str, Any]) -> dict[str, Any]:
        return {key: swap(value) if key in _NAMES_IN_RECORDS else value for key, value in made.items()}

    return document.having(
        variables={swap(name): replace(v, made=record(v.made)) for name, v in state.variables.items()},
        indicators=swap(state.indicators),
        styles={swap(name): style for name, style in state.styles.items()},
        memberships={swap(name): replace(m, columns=swap(m.columns)) for name, m in state.memberships.items()},
        maps=tuple(
            replace(m, column=swap(m.column), others=swap(m.others), borders=swap(m.borders)) for m in state.maps
        ),
        reference=swap(state.reference),
        weight_by=swap(state.weight_by),
    )


def _check_new(document: Document, name: str) -> None:
    if name not in document.state.variables:
        raise GeomatchError(f"{name} came with the layer. Only variables that were added here can be changed.")


def styled(document: Document, name: str, **changes: Any) -> Document:
    style = replace(document.style(name), **changes)
    if len(set(style.colours.values())) < len(style.colours):
        raise GeomatchError(f"You gave that colour to another cluster of {name}. Choose a different one.")
    return document.having(styles=document.state.styles | {name: style})


def with_map(document: Document, spec: MapSpec, index: int | None = None) -> Document:
    """In place of the map at `index`; or as a new one, which takes an empty map's place, or the last when full."""
    maps = list(document.state.maps)
    if index is None:
        index = maps.index(MapSpec()) if MapSpec() in maps and spec != MapSpec() else min(len(maps), MAX_MAPS - 1)
    maps[index : index + 1] = [spec]
    return document.having(maps=tuple(maps), active=index)


def filling_maps(document: Document, names: Sequence[str]) -> Document:
    """With these indicators on the maps, until two maps show something."""
    for name in names:
        if sum(spec != MapSpec() for spec in document.state.maps) < 2 and MapSpec(name) not in document.state.maps:
            document = with_map(document, MapSpec(name))
    return repaired(document)


def without_map(document: Document, index: int) -> Document:
    state = document.state
    return document.having(
        maps=state.maps[:index] + state.maps[index + 1 :],
        viewports=state.viewports[:index] + state.viewports[index + 1 :],
        active=state.active - (index < state.active),
    )


def repaired(document: Document) -> Document:
    """Without references to columns that are gone, and with a map and a viewport to look at."""
    state, has = document.state, document.has
    indicators = tuple(filter(has, state.indicators))
    memberships = {name: m for name, m in state.memberships.items() if has(name) and all(map(has, m.columns))}
    kept = [i for i, spec in enumerate(state.maps) if all(map(has, spec.columns))]
    maps = [
        replace(
            spec, borders=spec.borders if has(spec.borders) else None, faded=spec.faded and spec.column in memberships
        )
        for spec in (state.maps[i] for i in kept)
    ] or [MapSpec(next(iter(indicators), None))]
    active = kept.index(state.active) if state.active in kept else max(min(state.active, len(maps) - 1), 0)
    known = state.viewports or (None,)
    viewports = [known[0] if state.linked else known[min(i, len(known) - 1)] for i in kept or [0]]
    return document.having(
        indicators=indicators,
        styles={name: style for name, style in state.styles.items() if has(name)},
        memberships=memberships,
        maps=tuple(maps),
        viewports=tuple(viewports),
        active=active,
        reference=state.reference if has(state.reference) else next(iter(indicators), None),
        weight_by=state.weight_by
        if state.weight_by == AREA or is_taken(str(state.weight_by), document.names)
        else None,
    )
