"""Cluster labels as dense codes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geomatch.core import limits
from geomatch.core.errors import GeomatchError, listed
from geomatch.stats.missing import PLAIN_MARKS

Label = int | str | bool


@dataclass(frozen=True, eq=False)
class Labels:
    """`values` are the k distinct labels in order. A row's code is its label's position there, or k for no label."""

    codes: np.ndarray
    values: list[Label]

    @property
    def k(self) -> int:
        return len(self.values)

    @cached_property
    def texts(self) -> list[str]:
        return [str(value) for value in self.values]

    @cached_property
    def counts(self) -> np.ndarray:
        """The size of each cluster, and then the number of rows without a label."""
        return np.bincount(self.codes, minlength=self.k + 1)

    @property
    def labelled(self) -> np.ndarray:
        return self.codes < self.k

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {_composed(text): code for code, text in enumerate(self.texts)}

    def find(self, label: object) -> int | None:
        """The code of a label as a user would give it: `2`, `"2"` and `2.0` are the same."""
        text = _composed(str(label))
        spellings = [text, text.strip(), re.sub(r"\.0*$", "", text.strip())]
        if self.values and isinstance(self.values[0], bool):
            spellings.append({"1": "True", "0": "False"}.get(spellings[-1], text.capitalize()))
        return next((self._positions[s] for s in spellings if s in self._positions), None)

    def code_of(self, label: object, name: str) -> int:
        code = self.find(label)
        if code is None:
            raise GeomatchError(f"{name} has no cluster {label}. Its clusters are {listed(self.texts, 20)}.")
        return code

    def without(self, texts: Iterable[str]) -> "Labels":
        """The same rows, with these labels counting as none."""
        keep = np.ones(self.k + 1, bool)
        keep[[self._positions[text] for text in map(_composed, texts) if text in self._positions]] = False
        if keep.all():
            return self
        recode = np.where(keep, np.cumsum(keep) - 1, keep.sum() - 1).astype(np.int32)
        return Labels(recode[self.codes], [value for value, kept in zip(self.values, keep, strict=False) if kept])


def natural_key(text: str) -> tuple[Any, ...]:
    """Sorts `-1` before `2` before `10`, and `run2` before `run10`."""
    if re.fullmatch(r"-?[0-9]{1,30}", text):
        return 0, int(text), text
    parts = re.split(r"([0-9]{1,30})", text.casefold())
    return 1, [int(part) if i % 2 else part for i, part in enumerate(parts)], text


def is_text(kind: pa.DataType) -> bool:
    """Whether an Arrow type holds text."""
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def is_number(kind: pa.DataType) -> bool:
    """Whether an Arrow type holds numbers."""
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def can_label(kind: pa.DataType) -> bool:
    """Whether values of an Arrow type can be cluster labels."""
    return is_text(kind) or is_number(kind) or pa.types.is_boolean(kind) or pa.types.is_null(kind)


def encode(column: pa.Array | pa.ChunkedArray, name: str = "The column") -> Labels:
    """Integers, whole floats, text or booleans as labels. Null, NaN and blank text are no label."""
    if not can_label(column.type):
        raise GeomatchError(f"{name} holds {column.type} values. Cluster labels are whole numbers, text or booleans.")
    if pa.types.is_null(column.type):
        return Labels(np.zeros(len(column), np.int32), [])
    if (numbered := _small_numbers(column)) is not None:
        return numbered
    coded = pc.dictionary_encode(column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column)
    labels = [_label(value, name) for value in coded.dictionary[: limits.MAX_CLUSTERS + 1].to_pylist()]
    if len(labels) > limits.MAX_CLUSTERS:
        raise GeomatchError(
            f"{name} has {len(coded.dictionary):,} different values; the limit is {limits.MAX_CLUSTERS:,} clusters."
        )
    if is_text(column.type):
        labels = _in_one_form(_without_marks(labels))
    distinct: list[Any] = list({label for label in labels if label is not None})
    distinct.sort(key=natural_key if is_text(column.type) else None)
    position = {label: code for code, label in enumerate(distinct)}
    recode = np.array([position.get(label, len(distinct)) for label in [*labels, None]], np.int32)
    indices = coded.indices.fill_null(len(labels)) if coded.null_count else coded.indices
    return Labels(recode.take(indices.to_numpy()), distinct)


def _small_numbers(column: pa.Array | pa.ChunkedArray) -> Labels | None:
    """The usual indicator fits a byte a row, and bytes are searched several times faster than a dictionary is built."""
    if not pa.types.is_signed_integer(column.type) or column.null_count or not len(column):
        return None
    values = column.to_numpy()
    least, most = int(values.min()), int(values.max())
    if most - least >= min(256, limits.MAX_CLUSTERS):
        return None
    offsets = values.astype(np.uint8) - np.uint8(least % 256)
    text = offsets.tobytes()
    present = bytes(offset for offset in range(most - least + 1) if offset in text)
    if len(present) <= most - least:
        offsets = np.frombuffer(text.translate(bytes.maketrans(present, bytes(range(len(present))))), np.uint8)
    return Labels(offsets.astype(np.int32), [least + offset for offset in present])


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _in_one_form(labels: list[Label | None]) -> list[Label | None]:
    """An accent may be stored with its letter or after it. A label that is written in only one way stays as it is."""
    spellings = Counter(_composed(label) for label in labels if isinstance(label, str))
    return [
        _composed(label) if isinstance(label, str) and spellings[_composed(label)] > 1 else label for label in labels
    ]


def _without_marks(labels: list[Label | None]) -> list[Label | None]:
    """`<Null>` or `#N/A` is no cluster. Nor is `NA` among numbers, but among words it may be North America."""
    kept = [None if re.match(PLAIN_MARKS, str(label).strip()) else label for label in labels]
    if all(re.fullmatch(r" *-?[0-9.]+ *", str(label)) for label in kept if label):
        return kept
    return [label if label == "NA" else other for label, other in zip(labels, kept, strict=True)]


def _label(value: Any, name: str) -> Label | None:
    if isinstance(value, str):
        return value if value.strip() else None
    if isinstance(value, int):
        return value
    if value != value:
        return None
    if abs(value) == np.inf or value != int(value):
        raise GeomatchError(
            f"{name} is not a cluster indicator: it holds numbers such as {value:g} that are not whole."
        )
    return int(value)


def by_falling_size(codes: np.ndarray) -> np.ndarray:
    """Cluster numbers from 1, largest first; among equals, the one that comes first."""
    _, first, inverse, sizes = np.unique(codes, return_index=True, return_inverse=True, return_counts=True)
    return (np.argsort(np.lexsort((first, -sizes))) + 1)[inverse]
