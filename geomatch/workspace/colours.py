"""Which colour each cluster has."""

import json
from collections.abc import Iterator
from functools import cache
from itertools import count, islice

import numpy as np

from geomatch.folders import bundled
from geomatch.records import ColumnId
from geomatch.stats.crosstab import crosstab
from geomatch.stats.labels import Labels, natural_key
from geomatch.workspace.document import Document

NO_LABEL, NOT_CLUSTERED, UNMATCHED = "#c9ccd1", "#8f9399", "#ffffff"
FLAGGED, OUTSIDE = "#d6453d", "#e9eaec"
PALETTES = {"standard": "Standard", "colour_blind": "For colour-blind readers"}


@cache
def scheme(name: str) -> list[str]:
    return list(json.loads((bundled("resources") / "palettes.json").read_text())[name])


def palette(name: str) -> Iterator[str]:
    """The listed colours, and then a walk through the colour cube that never repeats."""
    yield from scheme(name)
    used = {*scheme(name), NO_LABEL, NOT_CLUSTERED, UNMATCHED}
    for i in count(1):
        value = i * 0x9E3779 % 2**24
        parts = value.to_bytes(3)
        if max(parts) - min(parts) > 50 and max(parts) > 110 and (colour := f"#{value:06x}") not in used:
            yield colour


def reference_of(document: Document) -> ColumnId | None:
    """The indicator that the others take their colours from, while colours are matched."""
    return document.state.reference if document.state.matched else None


def colours(document: Document, column: ColumnId) -> list[str]:
    """For each of the column's labels. No two share a colour, except those marked as not clustered.

    A cluster keeps its colour when a subset is turned on.
    """
    whole = document.whole
    tints = dict(zip(whole.all_labels(column).texts, _colours(whole, column), strict=True))
    return [tints[text] for text in document.all_labels(column).texts]


def _colours(document: Document, column: ColumnId) -> list[str]:
    texts, reference = document.labels(column).texts, reference_of(document)
    wanted: dict[str, str] = {}
    reserved: set[str] = set()
    if reference is None:
        by_label = _by_label(document, column)
        wanted, reserved = {text: by_label[text] for text in texts}, set(by_label.values())
    elif reference == column:
        wanted = dict(zip(document.all_labels(column).texts, palette(document.state.palette), strict=False))
    else:
        theirs = dict(zip(document.all_labels(reference).texts, colours(document, reference), strict=True))
        reserved = set(theirs.values())
        partners = _partners(document, document.labels(column), document.labels(reference))
        wanted = {text: theirs[partner] for text, partner in partners.items()}
    given = document.style(column).colours
    chosen = {text: given[text] for text in texts if text in given}
    taken = set(chosen.values())
    final = {text: colour for text, colour in wanted.items() if colour not in taken} | chosen
    reserved |= set(final.values())
    spare = (colour for colour in palette(document.state.palette) if colour not in reserved)
    ignored = document.style(column).ignored
    return [
        NOT_CLUSTERED if text in ignored else final.get(text) or next(spare)
        for text in document.all_labels(column).texts
    ]


def cluster_colours(document: Document, column: ColumnId) -> list[str]:
    """For each label that counts in statistics, and so without those marked as not clustered."""
    tints = dict(zip(document.all_labels(column).texts, colours(document, column), strict=True))
    return [tints[text] for text in document.labels(column).texts]


def _partners(document: Document, labels: Labels, reference: Labels) -> dict[str, str]:
    """Paired by greatest total overlap, where at least half of the smaller cluster lies in the other."""

    def pair() -> dict[str, str]:
        table = crosstab(labels, reference)
        cells = table.paired_cells
        rows, columns = table.row[cells], table.column[cells]
        close = 2 * table.size[cells] >= np.minimum(table.row_sums[rows], table.column_sums[columns])
        return {labels.texts[i]: reference.texts[j] for i, j in zip(rows[close], columns[close], strict=True)}

    return document.memos.results.get(("partners", labels, reference), pair)


def _by_label(document: Document, column: ColumnId) -> dict[str, str]:
    """One colour for each label on any map. 0 and -1 come after the counting numbers, so they shift none."""
    shown = [spec.column for spec in document.state.maps if spec.kind == "clusters" and spec.column]
    texts = {
        text for other in {column, *document.state.indicators, *shown} for text in document.all_labels(other).texts
    }
    ordered = sorted(texts, key=lambda text: (not text.isdecimal() or text == "0", natural_key(text)))
    return dict(zip(ordered, islice(palette(document.state.palette), len(ordered)), strict=True))
