"""A point may be someone's home, so the page tells nothing of the values of a few."""

from dataclasses import replace

import numpy as np

from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.edits import changed
from geomatch.document.legends import restyled
from geomatch.render.page.contents import FEWEST_POINTS, PageContents


def _points_by_cluster(contents: PageContents, column: ColumnId, variable: ColumnId | None = None) -> np.ndarray:
    """Those that count in a mean: they have some weight, and a value of the variable."""
    document = contents.document
    labels = document.labels(column)
    rows = labels.labelled
    if (weights := document.row_weights(contents.weight_by)) is not None:
        rows = rows & (weights > 0)
    if variable:
        rows = rows & np.isfinite(document.numbers(variable))
    return np.bincount(labels.codes[rows], minlength=labels.k)


def _small_clusters(contents: PageContents, column: ColumnId) -> set[str]:
    texts = contents.document.labels(column).texts
    return {texts[code] for code in np.flatnonzero(_points_by_cluster(contents, column) < FEWEST_POINTS)}


def without_telling_names(contents: PageContents) -> PageContents:
    """Small clusters keep only their labels, since a name may have been made from a profile."""
    document = contents.document
    for column in contents.indicators:
        style = document.style(column)
        small = _small_clusters(contents, column)
        names = {label: name for label, name in style.names.items() if label not in small}
        document = document.having(columns=restyled(document.columns, column, replace(style, names=names)))
    return replace(contents, document=document)


def without_few_points(contents: PageContents, column: ColumnId) -> tuple[Document, list[ColumnId], str]:
    """The document and the variables in which no mean rests on a few points, and a note of what is left out.

    Small clusters leave the overall figures too, or their means could be had by subtraction.
    """
    small = _small_clusters(contents, column)
    style = contents.document.style(column)
    document = changed(contents.document, column, style=replace(style, ignored=style.ignored | small))
    contents = replace(contents, document=document)
    variables = contents.describing(column)
    safe = []
    for variable in variables:
        known = _points_by_cluster(contents, column, variable)
        if not ((known > 0) & (known < FEWEST_POINTS)).any():
            safe.append(variable)
    notes = []
    if small:
        notes.append(f"A cluster of fewer than {FEWEST_POINTS} points has no profile, and is not part of All.")
    if len(safe) < len(variables):
        notes.append(f"A variable is left out where a cluster has fewer than {FEWEST_POINTS} values of it.")
    return document, safe, " ".join(notes)
