"""The labels of columns that share a legend, as one list."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from geomatch.core.errors import GeomatchError, listed
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.legends import meaning
from geomatch.stats.labels import Label, Labels, natural_key
from geomatch.stats.spot_words import SPOT_ORDER


def share_a_legend(document: Document, columns: Sequence[ColumnId]) -> bool:
    """Whether a label means the same in all of these."""
    legends = {document.column(column).legend for column in columns}
    return len(legends) == 1 and None not in legends


def legend_groups(document: Document, columns: Sequence[ColumnId]) -> list[list[ColumnId]]:
    """Those of the columns that have a legend, by legend."""
    groups = defaultdict(list)
    for column in columns:
        if legend := document.column(column).legend:
            groups[legend].append(column)
    return list(groups.values())


def meanings(document: Document, column: ColumnId, labels: Labels) -> list[str]:
    """The legend's entry for each of these labels of a column."""
    legend = document.column(column).legend
    return [meaning(legend, text) for text in labels.texts]


def in_legend_order(document: Document, columns: Sequence[ColumnId], entries: set[str]) -> list[str]:
    """Hot spots stand in their usual order, and other entries in the columns' own, or else in their natural order."""
    legend = document.column(columns[0]).legend
    ordered = list(SPOT_ORDER) if legend and legend.words else []
    for column, record in document.columns.items():
        if column in columns:
            ordered += [meaning(legend, text) for text in record.order or ()]
    place = {entry: i for i, entry in enumerate(dict.fromkeys(ordered))}
    return sorted(entries, key=lambda entry: (place.get(entry, len(place)), natural_key(entry)))


def on_one_legend(document: Document, columns: Sequence[ColumnId]) -> list[Labels]:
    """The labels of columns that share a legend, over all that any of them has, so that equal codes mean the same."""
    if not share_a_legend(document, columns):
        names = [document.name(column) for column in columns]
        raise GeomatchError(
            f"{listed(names)} do not share a legend, so equal labels may mean different things. "
            f'If a label means the same in each, give `same_legend="{",".join(names)}"`.'
        )
    separate = tuple(map(document.labels, columns))

    def recoded() -> list[Labels]:
        entries = [meanings(document, column, labels) for column, labels in zip(columns, separate, strict=True)]
        values: dict[str, Label] = {}
        for column_entries, labels in zip(entries, separate, strict=True):
            values = dict(zip(column_entries, labels.values, strict=True)) | values
        order = in_legend_order(document, columns, set(values))
        code_of = {entry: code for code, entry in enumerate(order)}
        union = [values[entry] for entry in order]
        recodes = [np.array([*map(code_of.get, column_entries), len(order)], np.int32) for column_entries in entries]
        return [Labels(recode[labels.codes], union) for recode, labels in zip(recodes, separate, strict=True)]

    return document.memos.results.get(("one legend", separate, document.column(columns[0]).legend), recoded)


def entry_names(document: Document, column: ColumnId, labels: Labels) -> list[str]:
    """As `cluster_names`, for labels `on_one_legend`, which the column may lack or spell in another way."""
    legend = document.column(column).legend
    given = {meaning(legend, text): name for text, name in document.style(column).names.items()}
    entries = zip(labels.texts, meanings(document, column, labels), strict=True)
    return [f"{text} {given[entry]}" if entry in given else text for text, entry in entries]


def with_words_in_common(document: Document, columns: Sequence[ColumnId]) -> list[ColumnId]:
    """Some of these that have a word in common, yet share no legend. None once the user has said that they do not."""
    steps = [entry.step for entry in document.state.history]
    if any(step.kind == "same_legend" and not getattr(step, "shared", True) for step in steps):
        return []
    holders = defaultdict(list)
    for column in dict.fromkeys(columns):
        for label in document.labels(column).values:
            if isinstance(label, str) and label.lstrip()[:1].isalpha():
                holders[meaning(None, label)].append(column)
    groups = dict.fromkeys(tuple(group) for group in holders.values() if len(group) > 1)
    unshared = [list(group) for group in groups if not share_a_legend(document, group)]
    return max(unshared, key=len, default=[])


def words_note(document: Document, columns: Sequence[ColumnId]) -> str:
    """Says that these have words in common, and how to make them mean the same."""
    names = [document.name(column) for column in columns]
    return (
        f"{listed(names)} have labels in common, but their clusters are paired by overlap. "
        f'If a label means the same in each, give `same_legend="{",".join(names)}"`.'
    )
