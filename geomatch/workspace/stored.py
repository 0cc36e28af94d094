"""The workspace as JSON, which is kept in the layer's metadata. `docs/format.md` describes it."""

import base64
import json
import re
import zlib
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from geomatch.errors import GeomatchError
from geomatch.geometry.graph import Graph
from geomatch.io.layer import Layer
from geomatch.stats.fit import SCALINGS
from geomatch.workspace.colours import PALETTES
from geomatch.workspace.columns import ROLES, Variable
from geomatch.workspace.document import Document
from geomatch.workspace.edits import repaired
from geomatch.workspace.state import MAP_KINDS, MAX_MAPS, MapSpec, Memberships, State, Style, Weights

VERSION = 1
_MAX_LINK_BYTES = 2**30
_SETTINGS = {
    "active": int,
    "linked": bool,
    "matched": bool,
    "reference": str | None,
    "palette": str,
    "weight_by": str | None,
}


def to_json(state: State, layer: Layer) -> str:
    """ASCII only, so that any label survives the XML that GDAL wraps it in."""
    weights: dict[str, Any] | None = {"name": state.weights.name} if state.weights else None
    if weights and state.weights and state.weights.links is not None:
        a, b = state.weights.links.pairs()
        steps = np.concatenate([np.diff(a[a < b], prepend=0), (b - a)[a < b]]).astype("<i4")
        weights |= {"ids": _checksum(layer), "links": base64.b64encode(zlib.compress(steps.tobytes(), 1)).decode()}
    return json.dumps(
        {
            "version": VERSION,
            "variables": {name: {"role": v.role, "made": v.made} for name, v in state.variables.items()},
            "indicators": state.indicators,
            "styles": {name: asdict(s) | {"ignored": sorted(s.ignored)} for name, s in state.styles.items()},
            "memberships": {name: asdict(group) for name, group in state.memberships.items()},
            "maps": [asdict(spec) | {"viewport": box} for spec, box in zip(state.maps, state.viewports, strict=True)],
            **{name: getattr(state, name) for name in _SETTINGS},
            "weights": weights,
        },
        allow_nan=False,
    )


def restored(plain: Document, text: str) -> tuple[Document, list[str]]:
    """The layer in its stored state, with notes on what no longer fits it."""
    try:
        stored = _typed(json.loads(text), dict)
        if _typed(stored["version"], int) > VERSION:
            raise _Newer
        return _restore(plain, stored)
    except _Newer:
        raise GeomatchError("Its workspace was saved by a newer geomatch; upgrade to see its maps.") from None
    except (ValueError, KeyError, TypeError, IndexError, OverflowError, RecursionError, zlib.error) as error:
        raise GeomatchError(f"Its workspace is damaged ({type(error).__name__}: {str(error)[:80]}).") from error


class _Newer(Exception):
    pass


def _typed(value: Any, kind: Any, allowed: Any = None) -> Any:
    if not isinstance(value, kind) or (allowed is not None and value not in allowed):
        raise ValueError(f"unexpected {value!r:.40}")
    return value


def _texts(values: Any) -> tuple[str, ...]:
    return tuple(_typed(value, str) for value in _typed(values, list))


def _items(stored: dict[str, Any], key: str, kind: type = dict) -> list[tuple[str, Any]]:
    return [(name, _typed(value, kind)) for name, value in _typed(stored[key], dict).items()]


def _restore(plain: Document, stored: dict[str, Any]) -> tuple[Document, list[str]]:
    originals, notes = dict(plain.originals), []
    variables = {
        name: Variable(originals.pop(name), _typed(about["role"], str, ROLES), _typed(about["made"], dict))
        for name, about in _items(stored, "variables")
        if name in originals
    }
    json.dumps([variable.made for variable in variables.values()], allow_nan=False)
    maps = [_typed(spec, dict) for spec in _typed(stored["maps"], list)[:MAX_MAPS]]
    state = State(
        variables,
        tuple(dict.fromkeys(_texts(stored["indicators"]))),
        {name: _style(style) for name, style in _items(stored, "styles")},
        {name: _memberships(group) for name, group in _items(stored, "memberships")},
        tuple(map(_map, maps)),
        tuple(_box(spec["viewport"]) for spec in maps),
        **{name: _typed(stored[name], kind) for name, kind in _SETTINGS.items()},
    )
    _typed(state.palette, str, PALETTES)
    if stored["weights"] is not None:
        weights = _weights(_typed(stored["weights"], dict), plain.layer)
        state = replace(state, weights=weights)
        if weights is None:
            notes.append("Rows were added or deleted since the weights were stored. Load the weights again.")
    # Another program may have deleted a column, or filled it with something else.
    unfit = [name for name in dict.fromkeys([*state.indicators, state.reference]) if name and not _labels(plain, name)]
    if unfit:
        notes.append(f"No longer there, or no longer cluster labels: {', '.join(unfit)}.")
    state = replace(
        state,
        indicators=tuple(name for name in state.indicators if name not in unfit),
        maps=tuple(MapSpec() if spec.column in unfit and plain.has(spec.column) else spec for spec in state.maps),
        reference=None if state.reference in unfit else state.reference,
    )
    return repaired(replace(plain, originals=originals, state=state)), notes


def _labels(plain: Document, name: str) -> bool:
    try:
        return plain.has(name) and plain.labels(name) is not None
    except GeomatchError:
        return False


def _style(stored: dict[str, Any]) -> Style:
    colours = dict(_items(stored, "colours", str))
    if not all(re.fullmatch("#[0-9a-f]{6}", colour) for colour in colours.values()):
        raise ValueError("a colour is not #rrggbb")
    return Style(dict(_items(stored, "names", str)), colours, frozenset(_texts(stored["ignored"])))


def _memberships(stored: dict[str, Any]) -> Memberships:
    if not 1 <= _typed(stored["fuzzifier"], int | float) < np.inf:
        raise ValueError("a fuzzifier is below 1")
    return Memberships(_texts(stored["columns"]), float(stored["fuzzifier"]))


def _map(stored: dict[str, Any]) -> MapSpec:
    spec = MapSpec(
        _typed(stored["column"], str | None),
        _typed(stored["kind"], str, MAP_KINDS),
        _texts(stored["others"]),
        _typed(stored["borders"], str | None),
        _typed(stored["faded"], bool),
        _typed(stored["standardize"], str, SCALINGS),
    )
    if spec.kind in ("disagreement", "sil", "gsil") and not spec.others:
        raise ValueError(f"a {spec.kind} map lacks its other columns")
    return spec


def _box(stored: Any) -> tuple[float, float, float, float] | None:
    if stored is None:
        return None
    x0, y0, x1, y1 = (float(_typed(value, int | float)) for value in _typed(stored, list))
    if not (-1e160 < x0 < x1 < 1e160 and -1e160 < y0 < y1 < 1e160):
        raise ValueError("a viewport is empty")
    return x0, y0, x1, y1


def _checksum(layer: Layer) -> int:
    return zlib.crc32(layer.stored_ids().astype("<i8").tobytes())


def _weights(stored: dict[str, Any], layer: Layer) -> Weights | None:
    name = _typed(stored["name"], str)
    if "links" not in stored:
        if not re.fullmatch("queen|rook|knn:[0-9]{1,9}", name):
            raise ValueError("unknown weights")
        return Weights(name)
    if stored["ids"] != _checksum(layer):
        return None
    unpacker = zlib.decompressobj()
    raw = unpacker.decompress(
        base64.b64decode(_typed(stored["links"], str)), min(4 * len(layer) ** 2 + 8, _MAX_LINK_BYTES)
    )
    steps, offsets = np.frombuffer(raw, "<i4").astype(np.int64).reshape(2, -1)
    a = np.cumsum(steps)
    if not unpacker.eof or (steps < 0).any() or (offsets <= 0).any() or (a + offsets >= len(layer)).any():
        raise ValueError("the links do not fit the layer")
    return Weights(name, Graph.from_pairs(len(layer), a, a + offsets))
