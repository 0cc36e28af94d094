"""The shared options that say what labels mean: `ignore` and `same_legend`."""

from collections.abc import Mapping, Sequence

from geomatch.analysis.legends import with_words_in_common, words_note
from geomatch.api.declaring import is_given
from geomatch.api.source import Named, Source, as_list
from geomatch.core.names import is_taken
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.steps.same_legend import SameLegend
from geomatch.steps.style import Restyle


def share_legends(source: Source, same_legend: object) -> None:
    """Each group is a list of names or a text with commas. A list of plain names is one group."""
    groups = as_list(same_legend)
    names = source.document.names
    if len(groups) > 1 and all(isinstance(name, str) and is_taken(name, names) for name in groups):
        groups = [groups]
    for group in groups:
        source.do(SameLegend.from_keywords(source.document, {"columns": group}))


def tell_of_common_words(source: Source, columns: Sequence[ColumnId]) -> None:
    """Name the option where these columns may well share a legend."""
    if alike := with_words_in_common(source.document, columns):
        source.notify(words_note(source.document, alike))


def ignore_labels(source: Source, ignore: object, named: Named) -> None:
    """A label is ignored in the column that it names, or else in every indicator and in the verb's `named` columns."""
    document = source.document.whole
    indicators = list(document.state.indicators)
    for names in named:
        indicators += document.find_all(
            names if isinstance(names, str) else filter(is_given, () if names is None else names)
        )
    ignored: dict[ColumnId, set[str]] = {}
    for column, label in _requests(document, ignore, indicators):
        holders = [other for other in ([column] if column else indicators) if _has(document, other, label)]
        if not holders:
            lacking = f"{document.name(column)} has no label" if column else "No indicator has the label"
            source.notify(f"{lacking} {label}, so nothing is ignored.")
        for holder in holders:
            labels = document.all_labels(holder)
            ignored.setdefault(holder, set()).add(labels.texts[labels.code_of(label, document.name(holder))])
    for column, texts in ignored.items():
        if not texts <= document.style(column).ignored:
            source.do(Restyle(column, ignored=document.style(column).ignored | texts))


def _has(document: Document, column: ColumnId, label: object) -> bool:
    return document.all_labels(column).find(label) is not None


def _requests(
    document: Document, ignore: object, indicators: Sequence[ColumnId]
) -> list[tuple[ColumnId | None, object]]:
    """Each label with its column, if it names one. A label that itself holds = or a comma is taken as it stands."""
    if isinstance(ignore, Mapping):
        return [(document.find(name), label) for name, labels in ignore.items() for label in as_list(labels)]
    requests: list[tuple[ColumnId | None, object]] = []
    for label in as_list(ignore):
        name, sign, text = str(label).partition("=")
        if not (name and sign) or any(_has(document, column, label) for column in indicators):
            requests.append((None, label))
            continue
        column = document.find(name.strip())
        requests += [(column, part) for part in ([text] if _has(document, column, text) else text.split(","))]
    return requests
