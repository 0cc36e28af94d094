"""A layer and its state at one moment, which a job on any thread can read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import pyarrow as pa

from geomatch.core.attachments import Attachment
from geomatch.core.errors import GeomatchError, counted
from geomatch.core.names import find_name
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId, columns_in, fields_of
from geomatch.document.columns import NO_CLUSTERINGS, Column, RepeatedValues, Role, Style, SuspectedCodes
from geomatch.document.history import CarriedOver, Entry
from geomatch.document.legends import label_of, resolved_style
from geomatch.document.memo import Memo
from geomatch.document.packed import Links
from geomatch.document.recipe import Recipe
from geomatch.document.state import TRUE_AREA, State, Weighting, Weights
from geomatch.document.values import Values, spread
from geomatch.geometry.graph import Graph
from geomatch.geometry.shapes import Shapes, shapes_from_wkb
from geomatch.geometry.wkb_kernels import POINT, POLYGON
from geomatch.io.layer import LABEL_KEY, Layer, no_columns
from geomatch.stats import detect
from geomatch.stats.crosstab import Crosstab, crosstab
from geomatch.stats.labels import Label, Labels
from geomatch.stats.missing import holds, without_codes

if TYPE_CHECKING:
    from geomatch.geometry.contiguity import Contacts

Amount = TypeVar("Amount", float, np.ndarray)


class Memos:
    """`fixed` holds what the layer needs once, such as its shapes, and `results` all else, within a budget.

    `notify` hears what is noticed only when the shapes are first unpacked.
    """

    def __init__(self, rows: int) -> None:
        self.fixed = Memo(np.inf)
        self.results = Memo(64 * 2**20 + 600 * rows)
        self.subset = Memo(0)
        self.notify: Callable[[str], None] = lambda note: None


@dataclass(frozen=True, eq=False)
class Document:
    """`layer` is the file as it was read, and `state` has the columns as they are now.

    While a subset is on, labels, numbers, row weights and links are those of its rows, with none for the others.
    """

    layer: Layer
    state: State
    memos: Memos
    narrowed_from: Document | None = field(default=None, repr=False)

    @classmethod
    def of(cls, layer: Layer) -> Document:
        """A layer with its own columns, and nothing done to it."""
        labels = layer.labels
        columns = {
            ColumnId(): Column(name, Values(layer.table[name]), order=layer.orders.get(name), label=labels.get(name))
            for name in layer.table.column_names
        }
        return cls(layer, State(columns), Memos(len(layer)))

    def __len__(self) -> int:
        return len(self.layer)

    def having(self, **changes: object) -> Document:
        """With these fields of the state replaced."""
        return replace(self, state=replace(self.state, **changes))  # type: ignore[arg-type]

    @property
    def columns(self) -> dict[ColumnId, Column]:
        return self.state.columns

    @property
    def variables(self) -> list[ColumnId]:
        """The columns that were added here."""
        return [column_id for column_id, column in self.columns.items() if column.role is not None]

    @cached_property
    def by_name(self) -> dict[str, ColumnId]:
        return {column.name: column_id for column_id, column in self.columns.items()}

    @property
    def names(self) -> list[str]:
        return list(self.by_name)

    def has(self, column: ColumnId | None) -> bool:
        """Whether the column is there, and has not been deleted."""
        return column in self.columns

    def find(self, name: object) -> ColumnId:
        """The column of that name. Letter case may differ when only one fits."""
        return name if isinstance(name, ColumnId) else self.by_name[find_name(name, self.by_name, self.layer.name)]

    def find_all(self, names: str | Iterable[object]) -> list[ColumnId]:
        """The columns of a list of names, or of text with commas. Repeats are dropped."""
        if isinstance(names, str):
            names = [names] if names in self.by_name else [name.strip() for name in names.split(",") if name.strip()]
        return list(dict.fromkeys(self.find(name) for name in names))

    def column(self, column: ColumnId) -> Column:
        """All that is known of a column, on every row of the layer."""
        if column not in self.columns:
            raise GeomatchError(f"{self.name(column)} has been deleted.")
        return self.columns[column]

    def name(self, column: ColumnId) -> str:
        """What a column is called, or was last called before it was deleted."""
        if column in self.columns:
            return self.columns[column].name
        history = reversed(self.state.history)
        return next((entry.names[column] for entry in history if column in entry.names), "A column")

    def label(self, column: ColumnId) -> str:
        """What people read: the column's label, or else its name. One that another column shares gets the name too."""
        name = self.name(column)
        label = label_of(self.columns, self.columns[column]) if self.has(column) else None
        if label in (None, name):
            return name
        return f"{label} ({name})" if self._label_counts[label] > 1 else str(label)

    @cached_property
    def _label_counts(self) -> Counter[str | None]:
        return Counter(label_of(self.columns, column) or column.name for column in self.columns.values())

    def role(self, column: ColumnId | None) -> Role | None:
        """What a variable is for. None for a column that came with the layer."""
        return self.columns[column].role if column in self.columns else None

    def style(self, column: ColumnId) -> Style:
        """The names, colours and ignored labels that the user gave a column's clusters, or gave its legend."""
        record = self.column(column)
        return resolved_style(self.columns, column) if record.legend else record.style

    def origin(self, column: ColumnId) -> Entry | None:
        """The step that made a variable."""
        return next((entry for entry in self.state.history if column in entry.made), None)

    def sources(self, columns: Iterable[ColumnId]) -> list[ColumnId]:
        """These columns, and all that they were made from."""
        sources = dict.fromkeys(columns)
        for entry in reversed(self.state.history):
            if any(column in sources for column in entry.made):
                sources |= dict.fromkeys(columns_in(entry.step))
            if isinstance(entry.outcome, CarriedOver):
                made_from = entry.outcome.sources
                sources |= {source: None for column in sources for source in made_from.get(column, ())}
        return list(sources)

    def recipe(self, column: ColumnId) -> Recipe | None:
        """What a clustering is judged on: the common variables where they were chosen, or else its own."""
        return self.state.common or self.column(column).recipe

    @property
    def path(self) -> Path | None:
        """The file that the layer was read from."""
        return self.layer.path

    @property
    def input_paths(self) -> list[Path]:
        """The files that the document was made from, as far as they are known."""
        steps = [entry.step for entry in self.state.history]
        values = [getattr(step, field.name) for step in steps for field in fields_of(step)]
        paths = [self.layer.path, *(value.path for value in values if isinstance(value, Attachment))]
        return list(dict.fromkeys(path for path in paths if path is not None))

    def related(self, columns: Iterable[ColumnId | None]) -> list[ColumnId]:
        """These columns with their memberships and the variables that judge or bound them, less any that are gone."""
        present = [column for column in columns if column in self.columns]
        records = [
            (self.columns[column].memberships, self.columns[column].constraints, self.recipe(column))
            for column in present
        ]
        return [column for column in dict.fromkeys([*present, *columns_in(records)]) if column in self.columns]

    def data(self, columns: Iterable[ColumnId]) -> tuple[object, ...]:
        """Equal where these columns give the same numbers, whatever they are called: a key for `memos`."""
        records = [self.column(column) for column in columns]
        return self.state.subset, *(
            (record.values, record.style.ignored, record.missing, record.vouched, record.repetition)
            for record in records
        )

    def table(self) -> pa.Table:
        """All columns and all rows."""
        if not self.columns:
            return no_columns(len(self))
        as_read = {field.name: field.metadata for field in self.layer.table.schema}
        fields = []
        for column_id, column in self.columns.items():
            hints = {} if column.role else dict(as_read.get(column.name) or {})
            hints.pop(LABEL_KEY, None)
            if column.note and not column.role:
                hints[b"GDAL:OGR:comment"] = column.note
            if column.label:
                hints[LABEL_KEY] = self.label(column_id)
            fields.append(pa.field(column.name, column.values.array.type, metadata=hints or None))
        arrays = [column.values.array for column in self.columns.values()]
        return pa.Table.from_arrays(arrays, schema=pa.schema(fields))

    def key_table(self) -> pa.Table:
        """The table with a GeoPackage's feature ids, which can be a key."""
        return self.layer.with_ids(self.table())

    @property
    def inside(self) -> np.ndarray | None:
        """The mask of the subset, while one is on."""
        return self.state.subset.rows.mask if self.state.subset else None

    @property
    def whole(self) -> Document:
        """With every row, whether this has a subset on or was narrowed to one."""
        whole = self.narrowed_from or self
        return whole.having(subset=None) if whole.state.subset else whole

    def narrowed(self) -> Document:
        """The document that a file of only the subset's rows would give."""
        if self.state.subset is None:
            return self
        rows = self.state.subset.rows
        weights = self.state.weights

        def cut() -> tuple[Layer, Memos]:
            return replace(self.layer, table=no_columns(len(self))).rows(rows.mask), Memos(rows.count)

        layer, memos = self.memos.subset.get(rows, cut)
        if weights and (links := weights.links):
            kept = memos.results.get(links, lambda: Links.of(links.graph.subset(np.flatnonzero(rows.mask))))
            weights = Weights(weights.name, kept)
        columns = {column_id: column.narrowed(rows) for column_id, column in self.columns.items()}
        return Document(layer, replace(self.state, columns=columns, weights=weights, subset=None), memos, self)

    def spread(self, values: np.ndarray, fill: float = np.nan) -> np.ndarray:
        """Values for the rows of `narrowed()`, on all rows, with `fill` outside the subset."""
        return values if self.inside is None else spread(values, self.inside, len(self), fill)

    def labels(self, column: ColumnId) -> Labels:
        """For statistics: a label marked as not clustered counts as none."""
        return self._labels(column, self.column(column).style.ignored)

    def all_labels(self, column: ColumnId) -> Labels:
        """With the labels that are marked as not clustered."""
        return self._labels(column, frozenset())

    def _labels(self, column_id: ColumnId, ignored: frozenset[str]) -> Labels:
        column = self.column(column_id)
        subset = self.state.subset
        if subset is None:
            return column.values.labels(column.name, ignored, column.order)
        inner = column.values.within(subset.rows).labels(column.name, ignored, column.order)
        return self.memos.results.get(
            ("spread", inner), lambda: Labels(self.spread(inner.codes, inner.k), inner.values)
        )

    def cluster_names(self, column: ColumnId, labels: Labels | None = None) -> list[str]:
        """Each label as text, with the name that the user gave it."""
        given = self.style(column).names
        return [f"{text} {given[text]}" if text in given else text for text in (labels or self.labels(column)).texts]

    def named_clusters(self, column: ColumnId, labels: Iterable[Label]) -> list[Label]:
        """These labels for a table. One that has a name is text as in `cluster_names`, and the others are unchanged."""
        given = self.style(column).names if self.has(column) else {}
        if not given:
            return list(labels)
        known = self.whole.all_labels(column)
        names = zip(known.values, known.texts, self.cluster_names(column, known), strict=True)
        named = {label: name for label, text, name in names if text in given}
        return [named.get(label, label) for label in labels]

    def numbers(self, column: ColumnId) -> np.ndarray:
        """Floats, with NaN where a value is missing. What looks like a code for that raises `SuspectedCodes`."""
        record = self.column(column)
        if self.state.subset:
            return self.spread(self.narrowed().numbers(column))
        values = self.stored_numbers(column)
        counts = {code: int(holds(values, code).sum()) for code in self.suspected_codes(column)}
        if any(counts.values()):
            raise SuspectedCodes(column, record.name, tuple(counts), sum(counts.values()))
        return without_codes(values, record.missing or ())

    def stored_numbers(self, column: ColumnId) -> np.ndarray:
        """Floats on all rows, with any codes for a missing value as the file has them."""
        record = self.column(column)
        return record.values.numbers(record.name, self.layer.reading.decimal)

    def suspected_codes(self, column: ColumnId) -> tuple[float, ...]:
        """The values of a column from a file that look like codes, judged on all its rows, and need an answer."""
        record = self.whole.columns.get(column) or self.column(column)
        if record.vouched or record.role not in (None, "joined"):
            return ()
        return record.values.suspected(record.name, record.missing or (), self.layer.reading.decimal)

    def numeric_columns(self) -> list[ColumnId]:
        """The columns that can be used as numbers."""
        return [column_id for column_id, column in self.columns.items() if column.values.is_numeric]

    def categorical_columns(self) -> list[ColumnId]:
        """The columns that could be indicators."""

        def fits(column_id: ColumnId, column: Column) -> bool:
            if column_id in (*self.state.indicators, *self.state.geographies) or column.role == "clustering":
                return True
            key = "categorical", column.values, column.name
            return self.memos.results.get(key, lambda: detect.is_categorical(column.name, column.values))

        return [
            column_id
            for column_id, column in self.columns.items()
            if column.role not in NO_CLUSTERINGS and fits(column_id, column)
        ]

    @property
    def naming(self) -> str | None:
        """The layer's column that best tells its shapes apart: their names, or else their codes."""
        table = self.layer.table
        return self.memos.fixed.get("name", lambda: detect.name_column(table) or detect.code_column(table))

    def row_name(self, row: int) -> str:
        """What a shape is called: its name, its code or its row."""
        value = self.layer.table[self.naming][row].as_py() if self.naming else None
        if isinstance(value, int | float):
            return f"{self.naming} {value:.0f}"
        return value or f"Row {row + 1:,}"

    def crosstab(self, a: ColumnId, b: ColumnId, weight_by: Weighting | None = None) -> Crosstab:
        """The cross-table of two indicators, in rows or in weights."""
        first = self.labels(a)
        second = self.labels(b)
        key = "crosstab", first, second, self.weights_key(weight_by)
        return self.memos.results.get(key, lambda: crosstab(first, second, self.row_weights(weight_by)))

    def weighting_name(self, weight_by: Weighting, by_name: bool = False) -> str:
        """A weighting in words: with its column's label or, for messages and programs, `by_name`."""
        if weight_by.column is None:
            return "true area" if self.has_geometry and self.shapes().crs else "area"
        note = self.has(weight_by.column) and self.column(weight_by.column).note
        return (self.name if by_name else self.label)(weight_by.column) + (f" ({note})" if note else "")

    @cached_property
    def is_overlay(self) -> bool:
        """Whether the rows are the pieces that two layers cut each other into."""
        return any(column.piece_of for column in self.columns.values())

    @property
    def ground(self) -> Weighting | None:
        """What stands in for a count of rows on an overlay, where the number of pieces means nothing."""
        return (self.state.weight_by or TRUE_AREA) if self.is_overlay else None

    @property
    def ground_unit(self) -> str:
        """What the `ground` is measured in. Empty where rows are counted."""
        if self.ground is None:
            return ""
        return self.area_unit if self.ground == TRUE_AREA else self.weighting_name(self.ground)

    def overlap(self, a: ColumnId, b: ColumnId) -> Crosstab:
        """The cross-table by which clusters are paired: in rows, or on an overlay in `ground`."""
        return self.crosstab(a, b, self.ground)

    def cluster_sizes(self, column: ColumnId) -> np.ndarray:
        """Each cluster's rows, or on an overlay its `ground`, and last those of no cluster."""
        labels = self.labels(column)
        return np.bincount(labels.codes, self.row_weights(self.ground), labels.k + 1) if self.ground else labels.counts

    def check_adds_up(self, column: ColumnId) -> None:
        """Refuse to add up a value once for each of the rows that a join or an overlay repeated it on."""
        if self.column(column).repetition:
            raise RepeatedValues(column, self.column(column))

    @property
    def area_unit(self) -> str:
        """Square kilometres, unless the coordinates have no known unit."""
        return "km²" if self.shapes().crs else "square units"

    def in_area_unit(self, areas: Amount) -> Amount:
        """True areas in the `area_unit`."""
        return areas / 1e6 if self.shapes().crs else areas

    def weights_key(self, weight_by: Weighting | None) -> object:
        """Stands for `row_weights` in a key of `memos`."""
        return weight_by and self.data(columns_in(weight_by))

    def row_weights(self, weight_by: Weighting | None, progress: Progress = SILENT) -> np.ndarray | None:
        """What each row counts for. None where each counts once."""
        return None if weight_by is None else self._row_weights(weight_by, progress)

    def _row_weights(self, weight_by: Weighting, progress: Progress) -> np.ndarray:
        def compute() -> np.ndarray:
            if self.state.subset:
                return self.spread(self.narrowed()._row_weights(weight_by, progress), 0)
            name = self.weighting_name(weight_by, by_name=True)
            if weight_by.column:
                self.check_adds_up(weight_by.column)
            weights = self._areas(progress) if weight_by.column is None else self.numbers(weight_by.column)
            if wrong := np.count_nonzero(~(weights >= 0) | np.isinf(weights)):
                raise GeomatchError(f"{name} cannot be a weight: it is negative or null in {counted(wrong, 'row')}.")
            if weights.max() > np.finfo(float).max / len(weights):
                raise GeomatchError(f"The values of {name} are too large to add up. Divide them by a common factor.")
            if not weights.any():
                raise GeomatchError(f"{name} cannot be a weight: it is 0 in every row.")
            return weights

        return self.memos.results.get(("weights", self.weights_key(weight_by)), compute, progress)

    def _areas(self, progress: Progress) -> np.ndarray:
        from geomatch.geometry.measures import true_area

        shapes = self.shapes(progress)
        if shapes.kind != POLYGON:
            raise GeomatchError(f"{self.layer.name} has no polygons, so it cannot be weighted by area.")
        return np.where(np.isnan(shapes.centres[:, 0]), np.nan, self.in_area_unit(true_area(shapes, progress)))

    @property
    def has_geometry(self) -> bool:
        return self.layer.geometry is not None and self.layer.geometry.null_count < len(self)

    def shapes(self, progress: Progress = SILENT) -> Shapes:
        """The geometry of every row."""
        if not self.has_geometry:
            raise GeomatchError(
                f"{self.layer.name} is a table without geometry, and this needs a map. "
                "If it has coordinates, name their columns with `points=`."
            )
        wkb = self.layer.linear or self.layer.geometry

        def unpacked() -> Shapes:
            shapes = shapes_from_wkb(wkb, self.layer.crs, progress)
            for note in shapes.notes:
                self.whole.memos.notify(note)
            return shapes

        return self.memos.fixed.get("shapes", unpacked, progress)

    def contacts(self, progress: Progress = SILENT) -> Contacts:
        """Which of all the shapes touch, and along how much border."""
        from geomatch.geometry.contiguity import contacts

        return self.memos.fixed.get("contacts", lambda: contacts(self.shapes(progress), progress), progress)

    def weights(self) -> Weights:
        """The spatial weights that were chosen, or the default for this kind of shape."""
        return self.state.weights or Weights("knn:6" if self.shapes().kind == POINT else "queen")

    def graph(self, progress: Progress = SILENT) -> Graph:
        """The links of the spatial weights."""
        weights = self.weights()

        def build() -> Graph:
            if self.inside is not None:
                a, b = (np.flatnonzero(self.inside)[end] for end in self.narrowed().graph(progress).pairs())
                return Graph.from_pairs(len(self), a, b)
            if weights.links is not None:
                return weights.links.graph
            if weights.name == "rook":
                return self.contacts(progress).graph(rook=True)
            if weights.name == "queen":
                from geomatch.geometry.contiguity import queen

                return self.memos.fixed.get("queen", lambda: queen(self.shapes(progress), progress), progress)
            from geomatch.geometry.nearest import nearest_neighbours

            k = int(weights.name.partition(":")[2])
            layer_arrays = (column.values.array for column in self.columns.values() if column.role is None)
            return nearest_neighbours(self.shapes(progress), k, progress, self.state.weights is None, layer_arrays)

        return self.memos.results.get(("graph", self.state.weights, self.state.subset), build, progress)
