"""A column's values, and the forms that are derived from them once."""

from dataclasses import dataclass, field
from typing import Any, Literal, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geomatch.errors import GeomatchError
from geomatch.io.cells import in_doubt
from geomatch.stats.labels import Labels, encode, is_number, is_text

Role = Literal["clustering", "match", "selection", "disagreement", "membership", "measure", "joined"]
ROLES = get_args(Role)
NO_CLUSTERINGS = ("match", "selection", "disagreement")


class Column:
    """Never changed, so its identity stands for its values in caches."""

    def __init__(self, values: pa.Array | pa.ChunkedArray) -> None:
        self.values = values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])
        self._labels: dict[frozenset[str], Labels] = {}

    def labels(self, name: str, ignored: frozenset[str] = frozenset()) -> Labels:
        if ignored not in self._labels:
            found = self.labels(name).without(ignored) if ignored else encode(self.values, name)
            self._labels.setdefault(ignored, found)
        return self._labels[ignored]

    def numbers(self, name: str) -> np.ndarray:
        """Floats, with NaN for null."""
        kind = self.values.type
        if not (is_number(kind) or pa.types.is_boolean(kind) or pa.types.is_null(kind)):
            values = self.values.drop_null()
            if is_text(kind):
                odd = values.filter(pc.invert(pc.match_substring_regex(values, r"^-?(0|[1-9]\d*)(\.\d+)?$")))
                values = odd if len(odd) else values
                doubtful = values.filter(pc.match_substring_regex(values, r"^-?[1-9]\d{0,2}[.,]\d{3}$"))
                if len(doubtful) and len(odd) in (0, len(doubtful)):
                    raise GeomatchError(f"{name} is not numeric: it holds text. {in_doubt(doubtful[0], name)}")
            example = f", such as “{values[0]}”" if len(values) else ""
            raise GeomatchError(f"{name} is not numeric: it holds {'text' if is_text(kind) else kind}{example}.")
        return np.asarray(self.values.cast(pa.float64(), safe=False).to_numpy())


@dataclass(frozen=True)
class Variable:
    """A column that was added here. `made` records how, in plain JSON values."""

    column: Column
    role: Role
    made: dict[str, Any] = field(default_factory=dict)

    def summary(self) -> str:
        made = self.made
        return (
            f"{made['method']}, k = {made.get('k')}"
            if "method" in made
            else f"from {made['table']}"
            if "table" in made
            else ""
        )

    def describe(self) -> str:
        def text(value: object) -> str:
            return ", ".join(map(str, value)) if isinstance(value, list) else str(value)

        how = "; ".join(f"{key.replace('_', ' ')}: {text(value)}" for key, value in self.made.items())
        return self.role.capitalize() + (f" ({how})" if how else "")


def flags(values: np.ndarray) -> Column:
    """1, 0, and null for NaN."""
    values = np.asarray(values, float)
    return Column(pa.array(np.nan_to_num(values).astype(np.int32), mask=np.isnan(values)))


def measurements(values: np.ndarray) -> Column:
    return Column(pa.array(np.ascontiguousarray(values), mask=np.isnan(values)))


def cluster_numbers(numbers: np.ndarray) -> Column:
    """With null for 0."""
    return Column(pa.array(numbers.astype(np.int32), mask=numbers == 0))
