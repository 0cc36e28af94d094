"""Guessing what a column is for, from its name and its values."""

import math
import re
from typing import Protocol

import pyarrow as pa
import pyarrow.compute as pc

from geomatch.core.errors import GeomatchError
from geomatch.stats.labels import Labels, can_label, is_text

_METHODS = (
    "kmeans?|kmedians?|kmedoids?|hclust|hierarchical|schc|skater|redcap|azp|maxp|h?dbscan|gmm|fcm|cmeans|spectral"
    "|louvain|leiden|agglomerative"
)
_ANY_CASE = re.compile(
    rf"clust|(?<![a-z])(?:{_METHODS})(?![a-z])|^(?:cl|clu|clus)(?![a-z])|_cl\d*$|^(?:ss_group|zone_id)$"
)
# A method's initials with a k or a year. But km2 is an area, and HC7984 counts homicides.
_INITIALS = re.compile(r"(?i)(?:km|hc|k)_?(?:\d{1,2}|(?:19|20)\d\d)(?<!km2)(?<!km_2)")
# GeoDa's habit, CL and a suffix. CLASS, CLOUDS and Climate are words, so other spellings need a known suffix.
_CL_PREFIX = re.compile(rf"CL[a-z]|(?i:cl(?:km|hc|ward|skat|red|azpi|{_METHODS})(?![a-z]))")
_MEASURES = ("size", "count", "dist", "distance", "prob", "area", "pop", "population", "total", "share", "rank")
_PLACES = re.compile(
    r"fips|geo_?id|^(?:state|county|cnty|country|province|tract|zip|postcode|year)|^(?:st|uf|co)(?![a-z])|^st(?:usps|fid)"
)
_NAMES = re.compile(r"^name$|^nome?$|^nombre$|name|^nm_|nom", re.IGNORECASE)
_CODES = re.compile(r"fips|geo_?id|tract|(?<![a-z])(?:code|codigo|cod|cd)(?![a-z])")
_IDS = re.compile(r"(?<![a-z])(?:object|f)?id(?![a-z])")
_DBF_NAME_LENGTH = 10


def _words(name: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
    return re.sub(r"\b(k|c|max)[-_. ](?=me|p\b)", r"\1", words)


def _named_like_a_measure(name: str) -> bool:
    """Also where a shapefile has cut the name short, as in CLUSTER_SI."""
    words = re.findall("[a-z]+", re.sub("(clust(?:ers?(?![a-z])|er)?)", r"\1_", _words(name)))
    if len(name) == _DBF_NAME_LENGTH and words and len(words[-1]) > 1 and name[-1].isalpha():
        words += [measure for measure in _MEASURES if measure.startswith(words[-1])]
    return name.lower().startswith("cl_com") or any(word in _MEASURES for word in words)


def named_like_a_key(name: str) -> bool:
    """Whether the name suggests a code for a row or a place, and so no measurement."""
    words = _words(name)
    return bool(_PLACES.search(words) or re.search(r"(?<![a-z])(?:f?id|objectid|code|key)(?![a-z])", words))


def named_like_a_clustering(name: str) -> bool:
    """Whether the name alone suggests cluster labels."""
    suggests = _ANY_CASE.search(_words(name)) or _CL_PREFIX.match(name) or _INITIALS.fullmatch(name)
    return bool(suggests) and not _named_like_a_measure(name)


class Encodable(Protocol):
    """A column that remembers its labels, so that looking at them is not work done twice."""

    @property
    def array(self) -> pa.ChunkedArray: ...

    def labels(self, name: str) -> Labels: ...


def _holds_labels(name: str, column: Encodable, most: float) -> bool:
    """Whether the values are labels, and there are from 1 to `most` different ones."""
    head = column.array[: 2 * int(min(most, 2500)) + 64]  # enough to rule out nearly every measurement
    try:
        return can_label(head.type) and len(pc.unique(head)) <= most + 2 and 0 < column.labels(name).k <= most
    except GeomatchError:
        return False


def is_clustering(name: str, column: Encodable) -> bool:
    """A column with a different value in nearly every row is an identifier, whatever it is called."""
    if not named_like_a_clustering(name) or not _holds_labels(name, column, max(0.8 * len(column.array), 12)):
        return False
    if not _INITIALS.fullmatch(name):
        return True
    labels = column.labels(name)  # initials say little, so the labels must be numbered as clusters are
    return all(isinstance(label, str) or -1 <= label <= labels.k for label in labels.values)


def is_categorical(name: str, column: Encodable) -> bool:
    """Whether the column has few enough values to be offered as an indicator."""
    return _holds_labels(name, column, most_categories(name, len(column.array)))


def most_categories(name: str, rows: int) -> float:
    """How many different values a column can have and still be offered as an indicator."""
    if named_like_a_clustering(name):
        return max(0.8 * rows, 12)
    return max(min(rows / 2, 4 * math.sqrt(rows), 2500), 3)


def may_be_clustering(name: str, column: Encodable) -> bool:
    """For a table in which nothing is named like a clustering: categories, but no place, name, count or constant."""
    is_something_else = _PLACES.search(_words(name)) or _NAMES.search(name) or _named_like_a_measure(name)
    if is_something_else or re.fullmatch(r"(?i)hc\d+", name):
        return False
    return is_categorical(name, column) and column.labels(name).k > 1


def name_column(table: pa.Table) -> str | None:
    """The column that best names a shape: text, called a name if one is, and with the most different values."""
    head = table.slice(0, 500)
    texts = [field.name for field in table.schema if is_text(field.type)]
    distinct = {name: pc.count_distinct(head[name]).as_py() for name in texts}
    telling = [name for name in texts if 2 * distinct[name] > len(head)]
    return max(telling, key=lambda name: (bool(_NAMES.search(name)), distinct[name]), default=None)


def key_column(table: pa.Table) -> str | None:
    """The column that best serves to join the rows to others. A code that is kept as text has its zeros."""
    head = table.slice(0, 500)
    coded = [field.name for field in table.schema if is_text(field.type) and _CODES.search(_words(field.name))]
    return next((name for name in coded if pc.count_distinct(head[name]).as_py() == len(head)), code_column(table))


def code_column(table: pa.Table) -> str | None:
    """The column of whole numbers that best identifies a shape: an official code if there is one, or else an id."""
    ranks = {}
    for name in table.column_names:
        head = table[name][:500]
        is_code = bool(_CODES.search(_words(name)))
        is_number = pa.types.is_integer(head.type) or pa.types.is_floating(head.type)
        if is_number and (is_code or _IDS.search(_words(name))):
            values = set(head.drop_null().to_pylist())
            if 2 * len(values) > len(head) and all(value % 1 == 0 for value in values):
                ranks[name] = is_code, len(values), max(values)  # the longer code is the full one
    return max(ranks, key=ranks.__getitem__, default=None)
