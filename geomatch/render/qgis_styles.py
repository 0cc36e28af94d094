"""The maps of a workspace as QGIS styles."""

from string import ascii_letters

import numpy as np
import pyarrow as pa

from geomatch.errors import GeomatchError
from geomatch.io import qgis, wkb
from geomatch.io.database import quoted
from geomatch.io.layer import Layer
from geomatch.io.staging import stored_names
from geomatch.progress import Progress
from geomatch.stats.labels import is_number
from geomatch.workspace.colours import NO_LABEL
from geomatch.workspace.document import Document
from geomatch.workspace.maps.base import PlainMap, as_map, theme
from geomatch.workspace.maps.clusters import ClusterMap
from geomatch.workspace.maps.graded import VariableMap
from geomatch.workspace.themes import Theme

_Categories = list[tuple[str, str, str]]


def qgis_styles(document: Document, saved: Layer, rows: np.ndarray | None, progress: Progress) -> list[qgis.Style]:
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
        if isinstance(spec, ClusterMap):
            expression, categories = _by_label(saved, document.name(spec.indicator), shown)
        elif isinstance(spec, VariableMap) and _holds_its_numbers(document, spec):
            expression, categories = _by_range(saved, document.name(spec.variable), shown)
        else:
            expression, categories = _by_feature(saved, shown, rows)
        if expression:
            styles.append(
                qgis.Style(
                    shown.title, expression, categories, wkb.dimension(saved.geometry), i == document.state.active
                )
            )
    return styles


def _by_label(saved: Layer, name: str, shown: Theme) -> tuple[str, _Categories]:
    values = [text.lower() for text in shown.labels] if pa.types.is_boolean(saved.table[name].type) else shown.labels
    rest = (shown.texts[-1], shown.colours[-1]) if len(shown.texts) > len(values) else ("no label", NO_LABEL)
    return stored_names(saved.table.column_names)[name], [
        *zip(values, shown.texts, shown.colours, strict=False),
        ("", *rest),
    ]


def _holds_its_numbers(document: Document, spec: VariableMap) -> bool:
    """Whether QGIS finds in the column the numbers that the map shows, with no text, missing-value code or subset."""
    about = document.column(spec.variable)
    return is_number(about.values.array.type) and not about.missing and document.inside is None


def _lettered(shown: Theme) -> _Categories:
    return [*zip(ascii_letters, shown.texts, shown.colours, strict=False), ("", "no value", NO_LABEL)]


def _by_range(saved: Layer, name: str, shown: Theme) -> tuple[str, _Categories]:
    column, last = quoted(stored_names(saved.table.column_names)[name]), ascii_letters[len(shown.breaks) - 2]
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
