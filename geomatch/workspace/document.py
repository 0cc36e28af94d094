"""A layer and its state at one moment, which a job on any thread can read."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from geomatch.errors import GeomatchError, counted
from geomatch.geometry.graph import Graph
from geomatch.geometry.shapes import Shapes, shapes_from_wkb
from geomatch.geometry.wkb_kernels import POINT, POLYGON
from geomatch.io.layer import Layer, no_columns
from geomatch.names import find_name
from geomatch.progress import SILENT, Progress
from geomatch.stats import detect
from geomatch.stats.crosstab import Crosstab, crosstab
from geomatch.stats.labels import Labels, is_number
from geomatch.workspace.columns import NO_CLUSTERINGS, Column
from geomatch.workspace.memo import Memo
from geomatch.workspace.state import AREA, State, Style, Weights

if TYPE_CHECKING:
    from geomatch.geometry.contiguity import Contacts


@dataclass(frozen=True, eq=False)
class Memos:
    """By cost in memory: what the layer needs once, results with a value a row, and small ones."""

    fixed: Memo = field(default_factory=lambda: Memo(16))
    rows: Memo = field(default_factory=lambda: Memo(24))
    small: Memo = field(default_factory=lambda: Memo(20_000))


@dataclass(frozen=True, eq=False)
class Document:
    """`layer` is as it was read. `originals` are its columns, less those that are variables in `state`."""

    layer: Layer
    originals: dict[str, Column]
    state: State
    memos: Memos = field(default_factory=Memos)

    def __len__(self) -> int:
        return len(self.layer)

    def having(self, **fields: Any) -> Document:
        return replace(self, state=replace(self.state, **fields))

    @property
    def names(self) -> list[str]:
        return [*self.originals, *self.state.variables]

    def has(self, name: str | None) -> bool:
        return name in self.originals or name in self.state.variables

    def find(self, name: object) -> str:
        return name if isinstance(name, str) and self.has(name) else find_name(name, self.names, self.layer.name)

    def find_all(self, names: str | Iterable[object]) -> list[str]:
        """Of a list, or of text with commas. Repeats are dropped."""
        if isinstance(names, str):
            names = [names] if self.has(names) else [name.strip() for name in names.split(",") if name.strip()]
        return list(dict.fromkeys(self.find(name) for name in names))

    def column(self, name: str) -> Column:
        name = self.find(name)
        return self.originals[name] if name in self.originals else self.state.variables[name].column

    def inputs(self, names: Iterable[str | None]) -> tuple[object, ...]:
        """Equal for two snapshots where these columns mean the same, so that a view knows when it is stale."""
        state = self.state
        return tuple(
            (name, self.column(name), self.style(name).ignored, state.memberships.get(name))
            for name in names
            if name is not None and self.has(name)
        )

    def colour_inputs(self) -> tuple[object, ...]:
        state = self.state
        labelled = None if state.matched else (state.indicators, state.maps)
        return state.variables, state.styles, state.memberships, state.matched, state.reference, state.palette, labelled

    def table(self) -> pa.Table:
        names = self.names
        if not names:
            return no_columns(len(self))
        columns = [self.column(name).values for name in names]
        hints = {field.name: field.metadata for field in self.layer.table.schema if field.name in self.originals}
        fields = [pa.field(name, c.type, metadata=hints.get(name)) for name, c in zip(names, columns, strict=True)]
        return pa.Table.from_arrays(columns, schema=pa.schema(fields))

    def key_table(self) -> pa.Table:
        return self.layer.with_ids(self.table())

    def role(self, name: str | None) -> str | None:
        return self.state.variables[name].role if name in self.state.variables else None

    def style(self, name: str) -> Style:
        return self.state.styles.get(name, Style())

    def labels(self, name: str) -> Labels:
        """For statistics: a label marked as not clustered counts as none."""
        return self.column(name).labels(name, self.style(name).ignored)

    def all_labels(self, name: str) -> Labels:
        return self.column(name).labels(name)

    def cluster_names(self, name: str, labels: Labels | None = None) -> list[str]:
        given = self.style(name).names
        return [f"{text} {given[text]}" if text in given else text for text in (labels or self.labels(name)).texts]

    def numbers(self, name: str) -> np.ndarray:
        return self.column(name).numbers(name)

    def numeric_names(self) -> list[str]:
        return [name for name in self.names if is_number(self.column(name).values.type)]

    def categorical_names(self) -> list[str]:
        """The columns that could be indicators."""

        def fits(name: str) -> bool:
            column = self.column(name)
            return self.memos.small.get(("categorical", column, name), lambda: detect.is_categorical(name, column))

        named = [name for name in self.names if self.role(name) not in NO_CLUSTERINGS]
        return [
            name for name in named if name in self.state.indicators or self.role(name) == "clustering" or fits(name)
        ]

    def row_name(self, row: int) -> str:
        column = self.memos.fixed.get("name", lambda: detect.name_column(self.layer.table))
        return (column and self.layer.table[column][row].as_py()) or f"Row {row + 1:,}"

    def crosstab(self, a: str, b: str, weight_by: str | None = None) -> Crosstab:
        first, second = self.labels(a), self.labels(b)
        key = "crosstab", first, second, self.weights_key(weight_by)
        return self.memos.rows.get(key, lambda: crosstab(first, second, self.row_weights(weight_by)))

    def weights_key(self, weight_by: str | None) -> object:
        return weight_by if weight_by is None or weight_by == AREA else self.column(weight_by)

    def row_weights(self, weight_by: str | None, progress: Progress = SILENT) -> np.ndarray | None:
        if weight_by is None:
            return None
        return self.memos.rows.get(("weights", self.weights_key(weight_by)), lambda: self._weights(weight_by, progress))

    def _weights(self, name: str, progress: Progress) -> np.ndarray:
        if name == AREA:
            from geomatch.geometry.measures import true_area

            shapes = self.shapes(progress)
            if shapes.kind != POLYGON:
                raise GeomatchError(f"{self.layer.name} has no polygons, so it cannot be weighted by area.")
            weights = np.where(np.isnan(shapes.centres[:, 0]), np.nan, true_area(shapes, progress) / 1e6)
        else:
            weights = self.numbers(name)
        if wrong := np.count_nonzero(~(weights >= 0) | np.isinf(weights)):
            raise GeomatchError(f"{name} cannot be a weight: it is negative or null in {counted(wrong, 'row')}.")
        if not weights.any():
            raise GeomatchError(f"{name} cannot be a weight: it is 0 in every row.")
        return weights

    @property
    def has_geometry(self) -> bool:
        return self.layer.geometry is not None and self.layer.geometry.null_count < len(self)

    def shapes(self, progress: Progress = SILENT) -> Shapes:
        if not self.has_geometry:
            raise GeomatchError(f"{self.layer.name} is a table without geometry, and this needs a map.")
        wkb = self.layer.linear or self.layer.geometry
        return self.memos.fixed.get("shapes", lambda: shapes_from_wkb(wkb, self.layer.crs, progress), progress)

    def contacts(self, progress: Progress = SILENT) -> Contacts:
        from geomatch.geometry.contiguity import contacts

        return self.memos.fixed.get("contacts", lambda: contacts(self.shapes(progress), progress), progress)

    def weights(self) -> Weights:
        return self.state.weights or Weights("knn:6" if self.shapes().kind == POINT else "queen")

    def graph(self, progress: Progress = SILENT) -> Graph:
        weights = self.weights()

        def build() -> Graph:
            if weights.name in ("queen", "rook"):
                return self.contacts(progress).graph(weights.name == "rook")
            from geomatch.geometry.nearest import nearest_neighbours

            k = int(weights.name.partition(":")[2])
            return nearest_neighbours(self.shapes(progress), k, progress, fewer=self.state.weights is None)

        return weights.links if weights.links is not None else self.memos.rows.get(weights, build, progress)
