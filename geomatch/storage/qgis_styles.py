"""The maps of a workspace as QGIS styles."""

import re
from string import ascii_letters

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress
from geomatch.document.document import Document
from geomatch.io import qgis, wkb
from geomatch.io.database import quoted
from geomatch.io.layer import Layer
from geomatch.io.staging import stored_names
from geomatch.io.storable import storable
from geomatch.maps.base import PlainMap, as_map, theme
from geomatch.maps.clusters import ClusterMap
from geomatch.maps.colours import NO_LABEL
from geomatch.maps.graded import VariableMap
from geomatch.maps.themes import Theme
from geomatch.stats.labels import is_number

_Categories = list[tuple[str, str, str]]


def qgis_styles(document: Document, saved: Layer, rows: np.ndarray | None, progress: Progress) -> list[qgis.QgisStyle]:
    """One for each map that shows something. `saved` holds the `rows` of the layer."""
    if saved.geometry is None or not document.has_geometry or not len(saved):
        return []
    styles = []
    for i, spec in enumerate(document.state.maps):
        if isinstance(spec, PlainMap):
            continue
        try:
            if spec.column and not as_map(spec).is_ready(document):
                spec = ClusterMap(spec.column)  # a save never waits for silhouettes
            shown = theme(document.whole if isinstance(spec, ClusterMap) else document, spec, progress)
        except GeomatchError:
            continue
        if isinstance(spec, ClusterMap) and (values := _printed(saved, document.name(spec.indicator), shown, rows)):
            expression, categories = _by_label(saved, document.name(spec.indicator), shown, values)
        elif isinstance(spec, VariableMap) and _holds_its_numbers(document, spec):
            expression, categories = _by_range(saved, document.name(spec.variable), shown)
        else:
            expression, categories = _by_feature(saved, shown, rows)
        if expression:
            styles.append(
                qgis.QgisStyle(
                    shown.title, expression, categories, wkb.dimension(saved.geometry), i == document.state.active
                )
            )
    return styles


def _printed(saved: Layer, name: str, shown: Theme, rows: np.ndarray | None) -> dict[str, int]:
    """Each value of a column as QGIS compares it with a category, and its label's entry. Empty where none can match."""
    column = storable(saved.table[name])
    codes = shown.codes[slice(None) if rows is None else rows]
    distinct = pc.unique(column)
    entries = np.zeros(len(distinct), int)
    entries[pc.index_in(column, value_set=distinct).to_numpy()] = codes
    printed = {}
    for value, entry in zip(distinct.to_pylist(), entries.tolist(), strict=True):
        if entry >= len(shown.labels):
            continue
        if isinstance(value, float) and abs(value) >= 2**63:
            return {}
        if isinstance(value, str) and re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", value):  # XML cannot hold these
            return {}
        printed[_text(value)] = entry
    return printed


def _text(value: str | float) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, str) else str(int(value))


def _by_label(saved: Layer, name: str, shown: Theme, values: dict[str, int]) -> tuple[str, _Categories]:
    field = stored_names(saved.table.column_names)[name]
    if pa.types.is_floating(saved.table[name].type):
        field = f"to_int({quoted(field)})"  # or QGIS would compare 1e+06 with 1000000
    entries = sorted(values.items(), key=lambda item: item[1])
    rest = (shown.texts[-1], shown.colours[-1]) if len(shown.texts) > len(shown.labels) else ("no label", NO_LABEL)
    return field, [*((value, shown.texts[entry], shown.colours[entry]) for value, entry in entries), ("", *rest)]


def _holds_its_numbers(document: Document, spec: VariableMap) -> bool:
    """Whether QGIS finds in the column the numbers that the map shows, with no text, missing-value code or subset."""
    column = document.column(spec.variable)
    return is_number(column.values.array.type) and not column.missing and document.inside is None


def _lettered(shown: Theme) -> _Categories:
    return [*zip(ascii_letters, shown.texts, shown.colours, strict=False), ("", "no value", NO_LABEL)]


def _by_range(saved: Layer, name: str, shown: Theme) -> tuple[str, _Categories]:
    column = quoted(stored_names(saved.table.column_names)[name])
    last = ascii_letters[len(shown.breaks) - 2]
    limits = zip(shown.breaks[1:-1], ascii_letters, strict=False)
    cases = [f"WHEN {column} <= {limit!r} THEN '{letter}'" for limit, letter in limits]
    return f"CASE {' '.join(cases)} WHEN {column} IS NOT NULL THEN '{last}' END", _lettered(shown)


def _by_feature(saved: Layer, shown: Theme, rows: np.ndarray | None) -> tuple[str, _Categories]:
    """The values are in no column, so the expression holds a letter for each feature id."""
    ids = saved.stored_ids()
    if ids[-1] - ids[0] > 20 * len(ids) + 100_000 or len(shown.texts) > len(ascii_letters):
        return "", []
    letters = np.frombuffer(ascii_letters.encode(), np.uint8)
    text = np.full(ids[-1] - ids[0] + 1, ord("-"), np.uint8)
    text[ids - ids[0]] = letters[shown.codes[slice(None) if rows is None else rows]]
    return f"substr('{text.tobytes().decode()}', $id - ({ids[0] - 1}), 1)", _lettered(shown)
