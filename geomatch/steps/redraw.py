"""Redrawing a clustering by hand, in a copy."""

import re
from dataclasses import dataclass, replace
from itertools import count
from typing import Self

import numpy as np
import pyarrow as pa

from geomatch.analysis.legends import in_legend_order, meanings
from geomatch.core.errors import GeomatchError, counted, listed
from geomatch.core.names import free_name
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document import edits
from geomatch.document.columns import NO_CLUSTERINGS, Column, Summed
from geomatch.document.document import Document
from geomatch.document.legends import sharing
from geomatch.document.packed import Rows
from geomatch.document.values import Values
from geomatch.maps.clusters import ClusterMap
from geomatch.stats.labels import Label, Labels
from geomatch.steps.base import Follow, Made, Step


@dataclass(frozen=True)
class Move(Step):
    """Move `rows`, given as booleans, `to` a cluster of an `indicator`, or without that to a new one.

    The first change makes a copy of the indicator, called `name`. A copy is itself changed, unless `name` is given.
    """

    kind = "move"
    implied = frozenset({"rows"})
    is_quick = True
    sees_all_rows = True

    indicator: ColumnId
    rows: Rows
    to: Label | None = None
    name: str | None = None

    def title(self, name_of: NameOf) -> str:
        where = "a new cluster" if self.to is None else f"cluster {self.to}"
        return f"Move {counted(self.rows.count, 'row')} to {where} of {name_of(self.indicator)}"

    def column_edits(self) -> dict[tuple[ColumnId, str], object]:
        return {(self.indicator, "values"): self}

    def relabelled(self, follow: Follow) -> Self:
        return self if self.to is None else replace(self, to=follow(self.indicator, self.to))

    def run(self, document: Document, progress: Progress) -> Made:
        labels = _labels(document, self.indicator)
        rows = self.rows.among(len(document))
        if not rows.any():
            raise GeomatchError("Select the shapes to move.")
        order = None
        if self.to is None:
            values = _with_new_label(document, self.indicator)
            order = _order_ending_in(document, self.indicator, str(values[-1]))
            to = labels.k
            codes = labels.codes + ~labels.labelled
        else:
            values = labels.values
            to = labels.code_of(self.to, document.name(self.indicator))
            codes = labels.codes
            if (codes[rows] == to).all():
                raise GeomatchError(f"Those rows are in cluster {self.to} already.")
        return _redrawn(document, self.indicator, Labels(np.where(rows, to, codes), values), self.name, order)


@dataclass(frozen=True)
class Merge(Step):
    """Merge `clusters` of an `indicator` into the first of them, in a copy as `move` does."""

    kind = "merge"
    is_quick = True
    sees_all_rows = True

    indicator: ColumnId
    clusters: tuple[Label, ...]
    name: str | None = None

    def title(self, name_of: NameOf) -> str:
        return f"Merge clusters {listed(self.clusters, 4)} of {name_of(self.indicator)}"

    def column_edits(self) -> dict[tuple[ColumnId, str], object]:
        return {(self.indicator, "values"): self}

    def relabelled(self, follow: Follow) -> Self:
        return replace(self, clusters=tuple(follow(self.indicator, label) for label in self.clusters))

    def run(self, document: Document, progress: Progress) -> Made:
        labels = _labels(document, self.indicator)
        name = document.name(self.indicator)
        merged = [labels.code_of(label, name) for label in self.clusters]
        if len(set(merged)) < 2:
            raise GeomatchError(f"Choose at least two clusters of {name} to merge.")
        codes = np.where(np.isin(labels.codes, merged), merged[0], labels.codes)
        return _redrawn(document, self.indicator, Labels(codes, labels.values), self.name)


def _labels(document: Document, indicator: ColumnId) -> Labels:
    if document.role(indicator) in NO_CLUSTERINGS:
        raise GeomatchError(f"{document.name(indicator)} is not a clustering, so it cannot be redrawn.")
    return document.all_labels(indicator)


def _with_new_label(document: Document, indicator: ColumnId) -> list[Label]:
    """The labels and one more: the next number, or among words `new 1`, that no column of the legend uses or names."""
    labels = document.all_labels(indicator)
    named = document.style(indicator).names
    in_use = [document.all_labels(member) for member in sharing(document.columns, indicator)]
    numbered = all(re.fullmatch("-?[0-9]{1,18}", text) for text in labels.texts)
    first = max([0, *map(int, labels.texts)]) + 1 if numbered else 1
    texts = (str(number) if numbered else f"new {number}" for number in count(first))
    new = next(text for text in texts if text not in named and all(used.find(text) is None for used in in_use))
    if numbered and all(isinstance(value, int) for value in labels.values):
        return [*labels.values, int(new)]
    return [*labels.texts, new]


def _order_ending_in(document: Document, indicator: ColumnId, new: str) -> tuple[str, ...] | None:
    """An order that puts a new label last in a shared legend, if it needs one. Colours go by their place in it."""
    legend = document.column(indicator).legend
    if legend is None or legend.words:
        return None
    members = sharing(document.columns, indicator)
    entries = {entry for member in members for entry in meanings(document, member, document.all_labels(member))}
    *earlier, last = in_legend_order(document, members, entries | {new})
    return None if last == new else (*(entry for entry in earlier if entry != new), last, new)


def _redrawn(
    document: Document, indicator: ColumnId, labels: Labels, name: str | None, order: tuple[str, ...] | None = None
) -> Made:
    old = document.column(indicator)
    order = order or old.order
    values = Values(pa.array(labels.values).take(pa.array(labels.codes, mask=~labels.labelled)))
    if old.original is not None and name is None:
        return Made(edit=lambda current: edits.changed(current, indicator, values=values, order=order))
    name = free_name(f"{old.name}_edit", edits.taken_names(document)) if name is None else name
    edits.check_name(document, name)
    bounded = old.constraints.columns if old.constraints else []
    copy_id = ColumnId()
    summed = old.summed or Summed(next(iter(bounded), None))
    copy = Column(name, values, "clustering", old.style, old.recipe, order=order, constraints=old.constraints)
    copy = replace(copy, original=old.original or indicator, summed=summed, noise=old.noise, legend=old.legend)
    return Made({copy_id: copy}, (copy_id,), (ClusterMap(copy_id),))
