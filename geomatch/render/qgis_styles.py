"""The maps of a workspace as QGIS styles."""

import numpy as np
import pyarrow as pa

from geomatch.errors import GeomatchError
from geomatch.io import qgis, wkb
from geomatch.io.database import quoted
from geomatch.io.layer import Layer
from geomatch.io.staging import stored_names
from geomatch.progress import Progress
from geomatch.workspace import scoring
from geomatch.workspace.colours import NO_LABEL
from geomatch.workspace.document import Document
from geomatch.workspace.state import MapSpec
from geomatch.workspace.themes import SILHOUETTES, Theme, theme

_Categories = list[tuple[str, str, str]]


def qgis_styles(document: Document, saved: Layer, rows: np.ndarray | None, progress: Progress) -> list[qgis.Style]:
    """One for each map that shows something. `saved` holds the `rows` of the layer."""
    if saved.geometry is None or not document.has_geometry or not len(saved):
        return []
    styles = []
    for i, spec in enumerate(document.state.maps):
        if spec == MapSpec():
            continue
        try:
            if (
                spec.kind in SILHOUETTES
                and scoring.scores_key(document, str(spec.column), spec.others, spec.standardize)
                not in document.memos.rows
            ):
                spec = MapSpec(spec.column)  # a save never waits for silhouettes
            shown = theme(document, spec, progress)
        except GeomatchError:
            continue
        if spec.kind == "clusters":
            expression, categories = _by_label(saved, str(spec.column), shown)
        else:
            expression, categories = _by_class(saved, spec, shown, rows)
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


def _by_class(saved: Layer, spec: MapSpec, shown: Theme, rows: np.ndarray | None) -> tuple[str, _Categories]:
    letters = [chr(ord("a") + i) for i in range(len(shown.texts))]
    categories = [*zip(letters, shown.texts, shown.colours, strict=True), ("", "no value", NO_LABEL)]
    if spec.kind in ("quantiles", "membership"):
        column, last = quoted(stored_names(saved.table.column_names)[str(spec.column)]), len(shown.breaks) - 2
        cases = [
            f"WHEN {column} <= {limit!r} THEN '{letter}'"
            for limit, letter in zip(shown.breaks[1:-1], letters, strict=False)
        ]
        return f"CASE {' '.join(cases)} WHEN {column} IS NOT NULL THEN '{letters[last]}' END", categories
    # The values are in no column, so the expression holds a letter for each feature id.
    ids = saved.stored_ids()
    if ids[-1] - ids[0] > 20 * len(ids) + 100_000:
        return "", []
    text = np.full(ids[-1] - ids[0] + 1, ord("-"), np.uint8)
    text[ids - ids[0]] = ord("a") + shown.codes[slice(None) if rows is None else rows]
    return f"substr('{text.tobytes().decode()}', $id - ({ids[0] - 1}), 1)", categories
