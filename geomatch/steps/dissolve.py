"""A clustering's regions, one shape each."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from geomatch.analysis.sums import left_out_note, passed_over_note
from geomatch.core.errors import GeomatchError, counted
from geomatch.core.names import free_name
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document import edits
from geomatch.document.columns import Column, Repetition, Style
from geomatch.document.document import Document
from geomatch.document.repeats import is_one_to_one
from geomatch.document.state import State
from geomatch.document.values import Values, measurements
from geomatch.geometry.wkb_kernels import POLYGON
from geomatch.maps.clusters import ClusterMap
from geomatch.maps.colours import colours
from geomatch.stats.labels import Labels
from geomatch.steps.base import Made, Step
from geomatch.steps.new_layer import added, succeeded_by


@dataclass(frozen=True)
class Dissolve(Step):
    """Become one shape for each cluster of `indicator`, with its label, name and size.

    `sum` and `mean` name columns to add up and to average. Means are weighted as the document is.
    """

    kind = "dissolve"
    replaces_rows = True

    indicator: ColumnId
    sum: tuple[ColumnId, ...] = ()
    mean: tuple[ColumnId, ...] = ()

    def title(self, name_of: NameOf) -> str:
        return f"Dissolve {name_of(self.indicator)}"

    def settings_read(self) -> set[str]:
        return {"subset", "weight_by"}

    def run(self, document: Document, progress: Progress) -> Made:
        labels = document.labels(self.indicator)
        title = document.name(self.indicator)
        if not labels.k:
            raise GeomatchError(f"{title} has no clusters.")
        columns: dict[ColumnId, Column] = {}
        indicator = added(columns, _label_column(document, self.indicator, labels))

        def add(
            name: str,
            values: Values,
            note: str | None = None,
            repeated: Repetition | None = None,
            label: str | None = None,
        ) -> None:
            taken = [column.name for column in columns.values()]
            added(
                columns, Column(free_name(name, taken), values, vouched=True, note=note, repeated=repeated, label=label)
            )

        def label_of(column: ColumnId, statistic: str) -> str | None:
            return document.column(column).label and f"{document.label(column)}, {statistic}"

        names = document.style(self.indicator).names
        add("name", Values(pa.array([names.get(text, text) for text in labels.texts], pa.string())))
        sizes = np.bincount(labels.codes, document.row_weights(document.ground), labels.k + 1)[:-1]
        add("size", Values(pa.array(sizes)))
        for column_id in self.sum:
            sums = _sums(document, column_id, labels)
            add(
                f"{document.name(column_id)}_sum",
                sums,
                document.column(column_id).note,
                label=label_of(column_id, "sum"),
            )
        weights = document.row_weights(document.state.weight_by) if self.mean else None
        for column_id in self.mean:
            means = measurements(_means(document.numbers(column_id), weights, labels))
            repeated = _repetition_of_means(document, column_id, labels)
            add(f"{document.name(column_id)}_mean", means, repeated=repeated, label=label_of(column_id, "mean"))

        geometry, notes = _regions(document, labels, progress)
        if unlabelled := int(labels.counts[-1]):
            notes.append(f"Left out {counted(unlabelled, 'row')} in no cluster.")
        notes += self._uncounted(document, labels)
        if self.mean and document.state.weight_by:
            notes.append(f"Means are weighted by {document.weighting_name(document.state.weight_by)}.")
        state = State(columns, indicators=(indicator,), maps=(ClusterMap(indicator),))
        return Made(notes=tuple(notes), edit=succeeded_by(f"{document.layer.name}_{title}", geometry, state))

    def _uncounted(self, document: Document, labels: Labels) -> Iterator[str]:
        """Notes on what the sums and means leave out."""
        for column in dict.fromkeys([*self.sum, *self.mean]):
            name = document.name(column)
            values = document.numbers(column)
            if column in self.sum and (left_out := np.nansum(values[~labels.labelled])):
                yield left_out_note(name, left_out, np.nansum(values), "in no cluster")
            if missing := int(np.isnan(values[labels.labelled]).sum()):
                figures = [figure for figure, asked in (("sum", self.sum), ("mean", self.mean)) if column in asked]
                yield passed_over_note(name, missing, figures)


def _label_column(document: Document, indicator: ColumnId, labels: Labels) -> Column:
    """Each cluster's label, in its own type, with the name and the colour that the map gives it."""
    column = document.column(indicator)
    first_rows = np.unique(labels.codes, return_index=True)[1][: labels.k]
    shown = dict(zip(document.all_labels(indicator).texts, colours(document, indicator), strict=False))
    style = Style(document.style(indicator).names, {text: shown[text] for text in labels.texts})
    return Column(
        column.name, Values(column.values.array.take(first_rows)), style=style, order=column.order, label=column.label
    )


def _sums(document: Document, column: ColumnId, labels: Labels) -> Values:
    """Missing values are passed over. A cluster with no value at all has no sum."""
    document.check_adds_up(column)
    values = document.numbers(column)
    known = ~np.isnan(values)
    sums = np.bincount(labels.codes[known], values[known], labels.k + 1)[:-1]
    empty = np.bincount(labels.codes[known], minlength=labels.k + 1)[:-1] == 0
    is_whole = pa.types.is_integer(document.column(column).values.array.type) and np.abs(sums).max() < 2**53
    return Values(pa.array(sums.astype(np.int64 if is_whole else float), mask=empty))


def _means(values: np.ndarray, weights: np.ndarray | None, labels: Labels) -> np.ndarray:
    known = ~np.isnan(values)
    weights = np.ones(known.sum()) if weights is None else weights[known]
    sums, sizes = (np.bincount(labels.codes[known], w, labels.k + 1)[:-1] for w in (values[known] * weights, weights))
    return np.asarray(np.divide(sums, sizes, out=np.full(labels.k, np.nan), where=sizes > 0))


def _repetition_of_means(document: Document, column: ColumnId, labels: Labels) -> Repetition | None:
    """Regions still repeat a repeated value, unless each has gathered all the rows of one."""
    if not document.column(column).repetition:
        return None
    values = document.numbers(column)
    known = labels.labelled & ~np.isnan(values)
    return None if is_one_to_one(values[known], labels.codes[known]) else "rows"


def _regions(document: Document, labels: Labels, progress: Progress) -> tuple[pa.ChunkedArray, list[str]]:
    from geomatch.analysis.overlay import repair_note
    from geomatch.geometry import repair
    from geomatch.geometry.contiguity import tolerance
    from geomatch.geometry.dissolve import collect, dissolve

    progress.update(0, "Dissolving")
    shapes = document.shapes(progress.part(0, 0.1))
    if shapes.kind != POLYGON:
        return repair.to_wkb(collect(shapes, labels.codes, labels.k)), []
    valid = repair.valid_outlines(shapes, progress.part(0.1, 0.4))
    regions = dissolve(valid, labels.codes, labels.k, tolerance(shapes), progress.part(0.4, 1))
    notes = [repair_note(document, valid.repaired)] if valid.repaired else []
    return repair.as_multipolygons(repair.to_wkb(regions)), notes


@dataclass(frozen=True)
class SaveNames(Step):
    """Make a text variable of the names of the clusters of `indicator`. A cluster without a name gives its label."""

    kind = "save_names"
    is_quick = True
    sees_all_rows = True

    indicator: ColumnId
    name: str | None = None

    def title(self, name_of: NameOf) -> str:
        return f"Save the cluster names of {name_of(self.indicator)}"

    def run(self, document: Document, progress: Progress) -> Made:
        if self.name is not None:
            edits.check_name(document, self.name)
        labels = document.all_labels(self.indicator)
        names = document.style(self.indicator).names
        texts = pa.array([*(names.get(text, text) for text in labels.texts), None], pa.string())
        name = self.name or f"{document.name(self.indicator)}_name"
        return Made({ColumnId(): Column(name, Values(texts.take(labels.codes)), "derived")})
