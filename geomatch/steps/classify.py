"""Giving rows the labels of a clustering that exists."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from geomatch.core.errors import GeomatchError, counted, listed
from geomatch.core.names import find_name, free_name, is_taken
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document import edits
from geomatch.document.classifier import Classifier
from geomatch.document.columns import Column, SharedLegend, Style
from geomatch.document.document import Document
from geomatch.document.expressions import Expression
from geomatch.document.history import Entry
from geomatch.document.recipe import Recipe
from geomatch.io.reading import Reading
from geomatch.maps.clusters import ClusterMap
from geomatch.maps.colours import colours
from geomatch.results.classified import ClassifiedResult
from geomatch.stats.fit import complete_rows, scale_of
from geomatch.steps.base import Made, Step
from geomatch.steps.cluster_columns import indicator_columns
from geomatch.steps.derive import Derive
from geomatch.steps.fits import classifier_of, clusterings_in, covers_the_rows, made_from, supplied
from geomatch.steps.second_layer import other_document


@dataclass(frozen=True)
class Classify(Step):
    """Give rows the labels of the clustering `indicator`, without fitting it again, as `geomatch.classify` does.

    `using` is the saved or open document that has the clustering, if this one does not. The step then keeps the fit.
    """

    kind = "classify"

    indicator: ColumnId | None = None
    variables: tuple[ColumnId, ...] = ()
    using: Classifier | None = None
    within: ColumnId | None = None
    rescale: bool = False
    name: str | None = None

    def __post_init__(self) -> None:
        if self.indicator is None and self.using is None:
            raise GeomatchError("Name the clustering to classify with, with `indicator=`.")
        if self.indicator and self.using:
            raise GeomatchError(f"The step has the fit of {self.using.title}, so it takes no other clustering.")

    def title(self, name_of: NameOf) -> str:
        return f"Classify with {self.using.title if self.using else name_of(self.indicator or ColumnId())}"

    @classmethod
    def from_keywords(cls, document: Document, keywords: Mapping[str, object]) -> Self:
        settings = {key: value for key, value in keywords.items() if value is not None}
        layer = settings.pop("using_layer", None)
        using = settings.get("using")
        if isinstance(using, Mapping | Classifier):
            return super().from_keywords(document, settings)
        settings.pop("using", None)
        source = document
        if using is not None:
            source = other_document(using, Reading(layer=None if layer is None else str(layer)), "using", SILENT)
        named = settings.pop("indicator", None)
        indicator = _only_clustering(source) if named is None else source.find(named)
        if source is document or _is_same_clustering(document, source, indicator):
            return super().from_keywords(document, settings | {"indicator": source.name(indicator)})
        classifier = foreign_classifier(source, indicator, SILENT)
        return (
            super().from_keywords(document, settings | {"using": classifier}).taking_from(document, source, indicator)
        )

    def taking_from(self, document: Document, source: Document, indicator: ColumnId) -> Self:
        """Where no variables were named, with the columns that are called as those of the `source` are."""
        if self.variables or self.using is None:
            return self

        def namesake(column: ColumnId) -> ColumnId | None:
            name = source.name(column)
            is_there = is_taken(name, document.names) and covers_the_rows(document, document.find(name))
            return document.find(name) if is_there else None

        inputs, formulas = supplied(source, made_from(source, indicator)[0], namesake)
        using = replace(self.using, inputs=tuple(inputs), formulas=formulas)
        return replace(self, using=using, variables=tuple(inputs.values()))

    def run(self, document: Document, progress: Progress) -> Made:
        if self.name is not None:
            edits.check_name(document, self.name)
        classifier, inputs = self._classifier(document, progress.part(0, 0.5))
        derived, variables = _variables(document, classifier, inputs)
        working = document.having(columns=document.columns | derived)
        by_name = {working.name(variable): working.numbers(variable) for variable in variables}
        complete = complete_rows(by_name)
        if self.rescale:
            scale = scale_of(by_name, np.flatnonzero(complete), classifier.standardize)
            classifier = replace(classifier, transform=replace(classifier.transform, scale=scale))
        parent = self._parent(document, classifier)
        parents = document.labels(parent) if parent else None
        numbers, u = classifier.assign(np.column_stack(list(by_name.values())), parents, progress.part(0.5, 1))
        if not numbers.any():
            nested = f" and a cluster of {classifier.parent}" if parent else ""
            raise GeomatchError(f"No row has a value for all of {listed(by_name)}{nested}.")
        name = self.name or free_name(classifier.name + ("" if self.using else "_NEW"), edits.taken_names(working))
        recipe = Recipe(
            variables, classifier.standardize, classifier.components, classifier.whiten, fitted=classifier.transform
        )
        labels = classifier.labels if parents else None
        columns = indicator_columns(name, numbers, labels, u, classifier.rules[0].fuzzifier or 1.0, recipe)
        column_id, column = next(iter(columns.items()))
        legend = self._legend(document) or SharedLegend(first=column_id)
        columns[column_id] = replace(column, legend=legend, style=classifier.style, within=parent)
        return Made(
            columns | derived,
            (column_id,),
            (ClusterMap(column_id),),
            _notes(classifier, derived, int(np.count_nonzero(numbers == 0))),
            edit=lambda current: edits.changed(current, self.indicator, legend=legend) if self.indicator else current,
            settled=replace(self, name=name),
        )

    def result(self, document: Document, entry: Entry) -> ClassifiedResult:
        column = entry.made[0]
        labels = document.all_labels(column)
        return ClassifiedResult(document.name(column), self.title(document.label), labels, len(document.narrowed()))

    def _classifier(self, document: Document, progress: Progress) -> tuple[Classifier, Sequence[ColumnId]]:
        """The fit, and the columns that are its inputs."""
        if self.using:
            return self.using, self.variables
        assert self.indicator
        classifier = classifier_of(document.whole, self.indicator, progress)
        classifier = replace(classifier, style=Style(ignored=document.style(self.indicator).ignored))
        if self.variables:
            return classifier, self.variables
        variables, _ = made_from(document, self.indicator)
        inputs, formulas = supplied(
            document, variables, lambda column: column if covers_the_rows(document, column) else None
        )
        return replace(classifier, inputs=tuple(inputs), formulas=formulas), list(inputs.values())

    def _parent(self, document: Document, classifier: Classifier) -> ColumnId | None:
        if classifier.parent is None:
            if self.within:
                raise GeomatchError(f"{classifier.name} is not nested, so `within=` has no effect.")
            return None
        parent = self.within
        if parent is None and self.indicator and not self.variables:
            _, parent = made_from(document, self.indicator)
        if parent is None:
            raise GeomatchError(
                f"{classifier.name} is nested in {classifier.parent}, so the rows need their cluster of that first. "
                "Name its column with `within=`."
            )
        return parent

    def _legend(self, document: Document) -> SharedLegend | None:
        """That of the clustering, or of another column that was classified by the same fit."""
        if self.indicator:
            return document.column(self.indicator).legend or SharedLegend(first=self.indicator)
        for entry in document.state.history:
            earlier = entry.step.using if isinstance(entry.step, Classify) else None
            if earlier and self.using and earlier.rules == self.using.rules and document.has(entry.made[0]):
                return document.column(entry.made[0]).legend
        return None


def foreign_classifier(source: Document, indicator: ColumnId, progress: Progress) -> Classifier:
    """The fit of another document's clustering, with the names and colours that its clusters have there."""
    classifier = classifier_of(source, indicator, progress)
    labels = source.all_labels(indicator)
    shown = dict(zip(labels.texts, source.cluster_names(indicator, labels), strict=True))
    names = {text: name.removeprefix(f"{text} ") for text, name in shown.items() if name != text}
    tints = dict(zip(labels.texts, colours(source, indicator), strict=True))
    return replace(classifier, style=Style(names, tints, source.style(indicator).ignored))


def _only_clustering(document: Document) -> ColumnId:
    clusterings = clusterings_in(document)
    if not clusterings:
        raise GeomatchError(
            f"{document.layer.name} has no clustering that was made in geomatch. "
            "Name the saved document that has one with `using=`."
        )
    if len(clusterings) > 1:
        raise GeomatchError(f"Name one of {listed(map(document.name, clusterings))} with `indicator=`.")
    return clusterings[0]


def _is_same_clustering(document: Document, source: Document, indicator: ColumnId) -> bool:
    """Whether the source is this very document, opened again."""
    if document.has(indicator):
        return True
    if not (document.path and source.path and document.path.resolve() == source.path.resolve()):
        return False
    namesake = document.by_name.get(source.name(indicator))
    if namesake is None or document.layer.name != source.layer.name:
        return False
    return bool(document.column(namesake).values.array.equals(source.column(indicator).values.array))


def _variables(
    document: Document, classifier: Classifier, inputs: Sequence[ColumnId]
) -> tuple[dict[ColumnId, Column], tuple[ColumnId, ...]]:
    """The columns that had to be derived again, and the column of each of the classifier's variables."""
    if len(inputs) != len(classifier.inputs):
        raise GeomatchError(
            f"{classifier.name} takes {counted(len(classifier.inputs), 'variable')}, and not {len(inputs):,}. "
            f"Give a column for each of {listed(classifier.inputs, 30)}, in that order."
        )
    known = dict(zip(classifier.inputs, inputs, strict=True))
    derived: dict[ColumnId, Column] = {}

    def find(name: str) -> ColumnId:
        return known[find_name(name, known, classifier.title)]

    for name, formula in classifier.formulas.items():
        working = document.having(columns=document.columns | derived)
        step = Derive(free_name(name, edits.taken_names(working)), Expression.from_plain(formula, find))
        derived |= step.run(working, SILENT).columns
        known[name] = next(reversed(derived))
    variables = tuple(map(find, classifier.variables))
    if len(set(variables)) < len(variables):
        raise GeomatchError(f"Each of {listed(classifier.variables, 30)} needs a column of its own.")
    return derived, variables


def _notes(classifier: Classifier, derived: dict[ColumnId, Column], unlabelled: int) -> tuple[str, ...]:
    pairs = zip(derived.values(), classifier.formulas.values(), strict=True)
    notes = [f"{column.name} was derived again, as {formula}." for column, formula in pairs]
    if unlabelled:
        parent = f" or no known cluster of {classifier.parent}" if classifier.parent else ""
        notes.append(f"{counted(unlabelled, 'row')} with a missing value{parent} got no label.")
    recovered, clustered = classifier.recovered or (0, 0)
    if recovered < clustered:
        notes.append(
            f"Classified in this way, {recovered:,} of the {clustered:,} rows of {classifier.name} get their own label."
        )
    return tuple(notes)
