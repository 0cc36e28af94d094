"""Guessing what a column is for, from its name and its values."""

import math
import re
from typing import Protocol

import pyarrow as pa
import pyarrow.compute as pc

from geomatch.errors import GeomatchError
from geomatch.stats.labels import Labels, can_label, is_text

_METHODS = (
    "kmeans?|kmedians?|kmedoids?|hclust|hierarchical|schc|skater|redcap|azp|maxp|h?dbscan|gmm|fcm|cmeans|spectral"
    "|louvain|leiden|agglomerative"
)
# km2 is an area.
_ANY_CASE = re.compile(
    rf"clust|(?<![a-z])(?:{_METHODS})(?![a-z])|^(?:cl|clu|clus)(?![a-z])|^(?:km|hc)_?(?!2$)\d+$|_cl\d*$|^k_?\d+$"
)
# GeoDa's habit, CL and a suffix. CLASS, CLOUDS and Climate are words, so other spellings need a known suffix.
_CL_PREFIX = re.compile(rf"CL[a-z]|(?i:cl(?:km|hc|ward|skat|red|azpi|{_METHODS})(?![a-z]))")
_NOT_A_CLUSTERING = re.compile(r"^cl_com|(?<![a-z])(?:size|count|dist|distance|prob|area|pop)(?![a-z])")
_NAMES = re.compile(r"^name$|^nome?$|^nombre$|name|^nm_|nom", re.IGNORECASE)


def named_like_a_clustering(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
    words = re.sub(r"\b(k|c|max)[-_. ](?=me|p\b)", r"\1", words)
    return bool(_ANY_CASE.search(words) or _CL_PREFIX.match(name)) and not _NOT_A_CLUSTERING.search(words)


class Encodable(Protocol):
    """A column that remembers its labels, so that looking at them is not work done twice."""

    values: pa.ChunkedArray

    def labels(self, name: str) -> Labels: ...


def _holds_labels(name: str, column: Encodable, most: float) -> bool:
    """Whether the values are labels, and there are from 1 to `most` different ones."""
    head = column.values[: 2 * int(min(most, 2500)) + 64]  # enough to rule out nearly every measurement
    try:
        return can_label(head.type) and len(pc.unique(head)) <= most + 2 and 0 < column.labels(name).k <= most
    except GeomatchError:
        return False


def is_clustering(name: str, column: Encodable) -> bool:
    """A column with a different value in nearly every row is an identifier, whatever it is called."""
    return named_like_a_clustering(name) and _holds_labels(name, column, max(0.8 * len(column.values), 12))


def is_categorical(name: str, column: Encodable) -> bool:
    n = len(column.values)
    return is_clustering(name, column) or _holds_labels(name, column, max(min(n / 2, 4 * math.sqrt(n), 2500), 3))


def name_column(table: pa.Table) -> str | None:
    """The column that best names a shape: text, called a name if one is, and with the most different values."""
    head = table.slice(0, 500)
    texts = [field.name for field in table.schema if is_text(field.type)]
    distinct = {name: pc.count_distinct(head[name]).as_py() for name in texts}
    telling = [name for name in texts if 2 * distinct[name] > len(head)]
    return max(telling, key=lambda name: (bool(_NAMES.search(name)), distinct[name]), default=None)
