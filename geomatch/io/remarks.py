"""What a user should know of a layer's text columns before using them as numbers or as labels."""

import unicodedata
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from geomatch.core.errors import GeomatchError, listed
from geomatch.io import cells
from geomatch.io.layer import Layer
from geomatch.stats import detect
from geomatch.stats.labels import is_text
from geomatch.stats.missing import PLAIN_MARKS, code_text


def with_remarks(layer: Layer, decimal: str | None = None) -> Layer:
    """With a note on numbers that have marks, and one on labels that differ only in letter case."""
    columns = zip(layer.table.column_names, layer.table.columns, strict=True)
    texts = {name: column for name, column in columns if is_text(column.type)}
    if marked := [example for name in texts if (example := _marked_number(name, texts[name], decimal))]:
        layer = layer.noting(f"Used as numbers, {listed(marked, 6)}. The text is kept as it is.")
    if alike := [example for name in texts if (example := _labels_alike(name, texts[name]))]:
        layer = layer.noting(f"Labels that differ only in letter case are different clusters: {listed(alike, 6)}.")
    return layer


def _marked_number(name: str, column: pa.ChunkedArray, decimal: str | None) -> str | None:
    if detect.named_like_a_clustering(name) or not cells.starts_as_numbers(column.drop_null()[:64]):
        return None
    row = cells.first_marked(column)
    if row is None:
        return None
    example = f"“{column[row].as_py().strip()}” in {name}"
    with suppress(GeomatchError):  # it is refused, with the cause, when it is used
        return f"{example} is {code_text(cells.text_as_numbers(column, name, decimal)[row])}"
    return None


def _labels_alike(name: str, column: pa.ChunkedArray) -> str | None:
    most = detect.most_categories(name, len(column))
    if len(pc.unique(column[: 2 * int(most) + 64])) > most + 2:
        return None
    labels = pc.unique(column).drop_null()
    if len(labels) > most:
        return None
    spellings: dict[str, str] = {}
    for label in labels.filter(pc.invert(pc.match_substring_regex(labels, PLAIN_MARKS))).to_pylist():
        label = unicodedata.normalize("NFC", label)
        first = spellings.setdefault(label.casefold(), label)
        if first != label:
            return f"“{first:.40}” and “{label:.40}” in {name}"
    return None
