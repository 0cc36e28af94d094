"""Giving columns the words that people read in place of their names."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from typing import Self

from geomatch.core.errors import GeomatchError, counted
from geomatch.core.names import tidy_label
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document.document import Document
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class SetLabels(Step):
    """Give columns the `labels` that people read in place of their names. An empty one takes a label away.

    They come as a mapping by column, or from a data dictionary: a file or a frame that lists names and labels.
    """

    kind = "label"
    is_quick = True
    loose_fields = ("labels",)
    sees_all_rows = True

    labels: dict[ColumnId, str]

    def title(self, name_of: NameOf) -> str:
        if len(self.labels) != 1:
            return f"Label {counted(len(self.labels), 'column')}"
        [(column, text)] = self.labels.items()
        return f"Label {name_of(column)} as “{text}”" if text else f"Remove the label of {name_of(column)}"

    def column_edits(self) -> dict[tuple[ColumnId, str], object]:
        return {(column, "label"): text for column, text in self.labels.items()}

    @classmethod
    def from_keywords(cls, document: Document, keywords: Mapping[str, object]) -> Self:
        labels = _by_name(document, keywords.get("labels"))
        if not labels:
            raise GeomatchError("Give a label for at least one column.")
        texts = {name: "" if text is None else text for name, text in labels.items()}
        return super().from_keywords(document, {**keywords, "labels": texts})

    def run(self, document: Document, progress: Progress) -> Made:
        tidied = SetLabels({column: tidy_label(text) for column, text in self.labels.items()})
        return Made(edit=tidied._labelled, settled=tidied)

    def _labelled(self, document: Document) -> Document:
        labelled = {
            column: replace(document.column(column), label=text or None) for column, text in self.labels.items()
        }
        return document.having(columns=document.columns | labelled)


def _by_name(document: Document, given: object) -> Mapping[str, object]:
    import pandas as pd

    from geomatch.io import frames
    from geomatch.io.dictionary import dictionary_in, read_dictionary

    if isinstance(given, Mapping):
        return given
    if isinstance(given, pd.Series):
        return {str(name): text for name, text in given.dropna().items()}
    if isinstance(given, pd.DataFrame):
        dictionary = dictionary_in([frames.from_frame(given.reset_index(), False)], document.names)
    elif isinstance(given, str | PathLike):
        dictionary = read_dictionary(given, document.names)
    else:
        raise GeomatchError(f"Labels come as a mapping by column, a file or a frame, not as {type(given).__name__}.")
    if dictionary.unknown:
        document.memos.notify(dictionary.note)
    return dictionary.labels


def label_steps(document: Document, dictionary: object, label: object) -> list[SetLabels]:
    """The step for the options `labels` and `label`, if it changes any. A label of the second prevails."""
    labels: dict[ColumnId, str] = {}
    for given in (dictionary, None if label is None else _typed(document, label)):
        if given is not None:
            labels |= SetLabels.from_keywords(document, {"labels": given}).labels
    changes = any(tidy_label(text) != (document.column(column).label or "") for column, text in labels.items())
    return [SetLabels(labels)] if changes else []


def _typed(document: Document, label: object) -> Mapping[str, object]:
    """`COLUMN=TEXT`, a list of those, or a mapping. Both a name and a label may hold `=`."""
    if isinstance(label, Mapping):
        return label
    labels = {}
    for pair in map(str, label if isinstance(label, Iterable) and not isinstance(label, str) else [label]):
        if "=" not in pair:
            raise GeomatchError(f"“{pair}” gives no label. Write it as COLUMN=TEXT, such as “pop=Residents in 2020”.")
        fitting = [name for name in document.names if pair.startswith(f"{name}=")]
        name = max(fitting, key=len, default=pair.partition("=")[0])
        labels[name] = pair[len(name) + 1 :]
    return labels
