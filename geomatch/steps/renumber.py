"""Renumbering a clustering after a reference, so that a type keeps its number."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Annotated

import pyarrow as pa

from geomatch.core.errors import GeomatchError, listed
from geomatch.core.names import free_name
from geomatch.core.progress import Progress
from geomatch.core.records import About, ColumnId, NameOf
from geomatch.document import edits
from geomatch.document.columns import Column, Style
from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.document.values import Values
from geomatch.maps.clusters import ClusterMap
from geomatch.results.renumbering import RenumberingResult
from geomatch.stats.labels import Label
from geomatch.stats.pairing import inherited
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class Renumber(Step):
    """Give clusters the numbers of their counterparts in a reference.

    It makes a copy of the indicator, in which a cluster with no counterpart has a new number. The copy takes the
    original's place among the indicators and on the maps. The verb returns it, with each new label in
    `attrs["labels"]`.
    """

    kind = "renumber"
    is_quick = True
    is_verb = True

    indicator: Annotated[ColumnId, About("Clustering", "The clustering to renumber.")]
    reference: Annotated[ColumnId, About("Reference", "The clustering whose numbers it takes.")]
    name: Annotated[str | None, About("Name", "The new variable's name. Default: the old one with _R.")] = None

    def title(self, name_of: NameOf) -> str:
        return f"Renumber {name_of(self.indicator)} after {name_of(self.reference)}"

    def new_labels(self, document: Document) -> dict[str, Label]:
        """The new label of each old one, by its text. One that means not clustered stays, if it is free."""
        if self.indicator == self.reference:
            raise GeomatchError(f"Choose another clustering than {document.name(self.indicator)} as the reference.")
        ours = document.labels(self.indicator)
        theirs = document.labels(self.reference)
        table = document.crosstab(self.indicator, self.reference)
        if not table.n:
            names = f"{document.name(self.indicator)} and {document.name(self.reference)}"
            raise GeomatchError(f"No row has a label in both {names}.")
        numeric = type(theirs.values[0]) is int
        copies = _copies(document)
        siblings = [copy for copy, step in copies.items() if step.reference == self.reference]
        earlier = [self.reference, *siblings]
        tokens = inherited(
            [document.labels(column).texts for column in earlier],
            lambda i: document.crosstab(self.indicator, earlier[i]),
        )
        new_labels: dict[str, Label] = {
            ours.texts[code]: int(text) if numeric else text for code, text in tokens.items()
        }
        every = document.all_labels(self.indicator)
        ignored = document.style(self.indicator).ignored
        for text, value in zip(every.texts, every.values, strict=True):
            if (
                text in ignored
                and theirs.find(text) is None
                and text not in tokens.values()
                and (type(value) is int or not numeric)
            ):
                new_labels[text] = value if numeric else text
        series = filter(document.has, [self.reference, *copies, *(step.reference for step in copies.values())])
        used = [label for column in series for label in document.all_labels(column).values]
        fresh = _fresh_labels([*used, *new_labels.values()], numeric)
        return {text: new_labels[text] if text in new_labels else next(fresh) for text in every.texts}

    def run(self, document: Document, progress: Progress) -> Made:
        old = document.column(self.indicator)
        reference = document.name(self.reference)
        name = free_name(f"{old.name}_R", edits.taken_names(document)) if self.name is None else self.name
        edits.check_name(document, name)
        labels = self.new_labels(document)
        texts = {text: str(label) for text, label in labels.items()}
        style = Style(
            {texts[text]: given for text, given in old.style.names.items() if text in texts},
            ignored=frozenset(texts[text] for text in old.style.ignored if text in texts),
        )
        values = pa.array([*labels.values(), None]).take(document.all_labels(self.indicator).codes)
        column_id = ColumnId()
        theirs = document.labels(self.reference)
        alone = [
            f"{text} is now {texts[text]}"
            for text in document.labels(self.indicator).texts
            if theirs.find(texts[text]) is None
        ]
        notes = [f"Clusters with no counterpart in {reference} have other labels: {listed(alone)}."] if alone else []
        if old.memberships:
            notes.append(f"The memberships stay with {old.name}.")
        column = Column(name, Values(values), "clustering", style, old.recipe)
        column = replace(column, constraints=old.constraints, summed=old.summed, noise=old.noise)
        return Made(
            {column_id: column},
            (column_id,),
            notes=tuple(notes),
            edit=lambda document: self._in_place(document, column_id),
        )

    def result(self, document: Document, entry: Entry) -> RenumberingResult:
        old = document.all_labels(self.indicator)
        new = document.all_labels(entry.made[0])
        new_codes = dict(zip(old.codes.tolist(), new.codes.tolist(), strict=True))
        labels = {
            label: new.values[new_codes[code]] for code, label in enumerate(old.values) if new_codes[code] < new.k
        }
        return RenumberingResult(document.name(self.indicator), document.name(entry.made[0]), labels)

    def _in_place(self, document: Document, new: ColumnId) -> Document:
        state = document.state
        maps = tuple(
            replace(spec, indicator=new) if isinstance(spec, ClusterMap) and spec.indicator == self.indicator else spec
            for spec in state.maps
        )
        indicators = tuple(new if indicator == self.indicator else indicator for indicator in state.indicators)
        reference = self.reference if state.reference == self.indicator else state.reference
        return document.having(indicators=indicators, maps=maps, reference=reference)


def _copies(document: Document) -> dict[ColumnId, Renumber]:
    """The clusterings that have been renumbered before, whose new labels must keep their meaning."""
    made = {entry.made[0]: entry.step for entry in document.state.history if entry.made}
    return {copy: step for copy, step in made.items() if isinstance(step, Renumber) and document.has(copy)}


def _fresh_labels(used: list[Label], numeric: bool) -> Iterator[Label]:
    if numeric:
        return count(max([0, *(label for label in used if isinstance(label, int))]) + 1)
    taken = set(map(str, used))
    return (label for i in count(1) if (label := f"new {i}") not in taken)
