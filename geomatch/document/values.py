"""A column's values, and the forms that are derived from them once."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from geomatch.core.errors import GeomatchError
from geomatch.document.packed import Rows
from geomatch.io.cells import starts_as_numbers, text_as_numbers
from geomatch.stats.labels import Labels, encode, is_number, is_text
from geomatch.stats.missing import suspected_codes, without_codes

Array: TypeAlias = pa.Array | pa.ChunkedArray


class Values:
    """Never changed, so its identity stands for its values in caches. Given a function, it calls it when first read."""

    def __init__(self, array: Array | Callable[[], Array]) -> None:
        self._array = array
        self._labels: dict[tuple[frozenset[str], tuple[str, ...] | None], Labels] = {}
        self._suspected: dict[tuple[float, ...], tuple[float, ...]] = {}
        self._within: tuple[Rows, Values] | None = None

    @cached_property
    def array(self) -> pa.ChunkedArray:
        array = self._array() if callable(self._array) else self._array
        return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])

    def labels(self, name: str, ignored: frozenset[str] = frozenset(), order: tuple[str, ...] | None = None) -> Labels:
        """As cluster labels in their natural or the given `order`, with those in `ignored` counting as none."""
        if (ignored, order) not in self._labels:
            if ignored:
                labels = self.labels(name, order=order).without(ignored)
            else:
                labels = _in_order(self.labels(name), order) if order else encode(self.array, name)
            self._labels.setdefault((ignored, order), labels)
        return self._labels[ignored, order]

    @cached_property
    def is_numeric(self) -> bool:
        """Whether to offer it as a variable: it holds numbers, even if as text."""
        return is_number(self.array.type) or (is_text(self.array.type) and starts_as_numbers(self.array))

    def suspected(self, name: str, known: tuple[float, ...], decimal: str | None) -> tuple[float, ...]:
        """The values that look like codes for a missing value, once the `known` ones are gone."""
        if known not in self._suspected:
            self._suspected[known] = suspected_codes(without_codes(self.numbers(name, decimal), known))
        return self._suspected[known]

    def numbers(self, name: str, decimal: str | None = None) -> np.ndarray:
        """As floats, with NaN for null. `name` is for messages, and `decimal` for numbers that are stored as text."""
        kind = self.array.type
        if is_text(kind):
            return text_as_numbers(self.array, name, decimal)
        if not (is_number(kind) or pa.types.is_boolean(kind) or pa.types.is_null(kind)):
            raise GeomatchError(f"{name} is not numeric: it holds {kind} values.")
        return np.asarray(self.array.cast(pa.float64(), safe=False).to_numpy())

    def within(self, rows: Rows) -> "Values":
        """The values of those rows alone."""
        if self._within is None or self._within[0] != rows:
            array = self.array
            self._within = rows, Values(lambda: array.filter(rows.mask))
        return self._within[1]

    def spread(self, rows: Rows) -> "Values":
        """The reverse of `within`, with null in the other rows."""
        return Values(self.array.take(pa.array(np.cumsum(rows.mask) - 1, mask=~rows.mask)))


def _in_order(labels: Labels, order: tuple[str, ...]) -> Labels:
    place = {text: i for i, text in enumerate(order)}
    codes = sorted(range(labels.k), key=lambda code: place.get(labels.texts[code], len(order)))
    recode = np.append(np.argsort(codes), labels.k).astype(np.int32)
    return Labels(recode[labels.codes], [labels.values[code] for code in codes])


def flags(values: np.ndarray) -> Values:
    """1, 0, and null for NaN."""
    values = np.asarray(values, float)
    return Values(pa.array(np.nan_to_num(values).astype(np.int32), mask=np.isnan(values)))


def measurements(values: np.ndarray) -> Values:
    """Floats, with null for NaN."""
    return Values(pa.array(np.ascontiguousarray(values), mask=np.isnan(values)))


def cluster_numbers(numbers: np.ndarray) -> Values:
    """Whole numbers, with null for 0."""
    return Values(pa.array(numbers.astype(np.int32), mask=numbers == 0))


def spread(values: np.ndarray, at: np.ndarray, size: int, fill: float = np.nan) -> np.ndarray:
    """An array of `size` rows with `values` at those that `at` picks, and `fill` in the others."""
    result = np.full((size, *values.shape[1:]), fill, float if np.isnan(fill) else values.dtype)
    result[at] = values
    return result
