"""The fit of a clustering that exists, and the columns with which other rows can take it up."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from geomatch.analysis.renumbered import original_of
from geomatch.analysis.runs import Runs, run_of
from geomatch.clustering.registry import METHODS
from geomatch.clustering.rule import Rule
from geomatch.core.errors import GeomatchError, listed
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, columns_in
from geomatch.document.classifier import Classifier
from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.document.packed import Rows
from geomatch.document.state import Subset
from geomatch.stats.space import Transform
from geomatch.steps.cluster import Cluster
from geomatch.steps.derive import Derive
from geomatch.steps.subset import Restrict

Counterpart = Callable[[ColumnId], ColumnId | None]


def clusterings_in(document: Document) -> list[ColumnId]:
    """The indicators that were clustered here, by any method."""
    made = (column for entry in document.state.history if isinstance(entry.step, Cluster) for column in entry.made)
    return [column for column in made if document.role(column) == "clustering"]


def made_from(document: Document, indicator: ColumnId) -> tuple[tuple[ColumnId, ...], ColumnId | None]:
    """The variables and any parent of a clustering, at its own time. One that cannot classify is refused."""
    _, step = _origin(document, indicator)
    position = _time_of(document, indicator)
    return tuple(family[position] for family in step.recipe.families), step.within[position] if step.within else None


def classifier_of(document: Document, indicator: ColumnId, progress: Progress) -> Classifier:
    """The fit of a clustering, in a document without a subset. It takes the clustering's variables as they are."""
    entry, step = _origin(document, indicator)
    variables, parent = made_from(document, indicator)
    run = run_of(document, indicator)
    if run and run.transforms and run.rules:
        transform = run.transforms[_time_of(document, indicator)]
        rules = run.rules
    else:
        transform, rules = _fitted_again(document, indicator, entry, step, progress)
    names = tuple(map(document.name, variables))
    classifier = Classifier(
        document.name(indicator),
        document.path.name if document.path else document.layer.name,
        names,
        step.standardize,
        transform,
        rules,
        step.components,
        step.whiten,
        document.name(parent) if parent else None,
        names,
    )
    with suppress(GeomatchError):  # a variable may have been deleted since
        values = np.column_stack(list(map(document.numbers, variables)))
        numbers, _ = classifier.assign(values, document.labels(parent) if parent else None, progress)
        labels = document.all_labels(indicator)
        places = {text: number for number, text in enumerate(classifier.labels, 1)}
        recorded = np.array([*(places.get(text, -1) for text in labels.texts), -1])[labels.codes]
        classifier = replace(classifier, recovered=(int((numbers == recorded).sum()), int(labels.labelled.sum())))
    return classifier


def _origin(document: Document, indicator: ColumnId) -> tuple[Entry, Cluster]:
    name = document.column(indicator).name
    entry = document.origin(indicator)
    if (original := original_of(document, indicator)) is not indicator:
        raise GeomatchError(f"{name} is a renumbered copy. Classify with {document.name(original)}, which has the fit.")
    if entry is None or not isinstance(entry.step, Cluster) or document.role(indicator) != "clustering":
        raise GeomatchError(
            f"{name} was not clustered in geomatch, so it has no fitted model to classify with. "
            "Make the clustering in geomatch and save the document, which keeps the fit."
        )
    method = entry.step.method
    if not method.classifies():
        why = "makes regions of one map" if method.makes_regions else "has no centres for other rows to join"
        able = listed(name for name, kind in METHODS.items() if kind.classifies())
        raise GeomatchError(f"{method.title} {why}, so {name} cannot classify other rows. These methods can: {able}.")
    return entry, entry.step


def _time_of(document: Document, indicator: ColumnId) -> int:
    run = run_of(document, indicator)
    return run.indicators.index(indicator) if run else 0


def _fitted_again(
    document: Document, indicator: ColumnId, entry: Entry, step: Cluster, progress: Progress
) -> tuple[Transform, tuple[Rule, ...]]:
    """Older documents kept the step, but not its fit."""
    name = document.name(indicator)
    labels = document.all_labels(indicator)
    if len(step.k) > 1:
        runs = entry.outcome.runs if isinstance(entry.outcome, Runs) else ()
        step = replace(step, k=(next((run.k for run in runs if run.indicator is indicator), labels.k),))
    clustered = document.having(subset=Subset(Rows.of(labels.labelled), "the rows that were clustered")).narrowed()
    refusal = f"This document does not keep the fit of {name}, and running its step again"
    try:
        (clustering,) = step.clusterings(clustered, progress)
    except GeomatchError as error:
        raise GeomatchError(f"{refusal} fails. {error}") from error
    if not np.array_equal(clustering.numbers.astype(str), np.array(labels.texts)[labels.codes[labels.labelled]]):
        raise GeomatchError(f"{refusal} gives other labels. Make the clustering again, and classify with that.")
    return clustering.transforms[0], clustering.rules


def supplied(
    source: Document, variables: Sequence[ColumnId], counterpart: Counterpart
) -> tuple[dict[str, ColumnId], dict[str, str]]:
    """By their names in the `source`: the counterparts that give its `variables`, and the formulas of the others."""
    inputs: dict[str, ColumnId] = {}
    formulas: dict[str, str] = {}
    seen: dict[str, ColumnId] = {}

    def supply(column: ColumnId) -> None:
        name = source.name(column)
        entry = source.origin(column)
        if name in seen and seen[name] is column:
            return
        if seen.setdefault(name, column) is not column:
            raise GeomatchError(
                f"The clustering depends on two columns called {name}. Name its inputs with `variables=`."
            )
        if match := counterpart(column):
            inputs[name] = match
        elif entry is None or not isinstance(entry.step, Derive):
            raise GeomatchError(
                f"The clustering needs {name}, which these rows lack. "
                f"Name the columns that stand for {listed(map(source.name, variables))} with `variables=`."
            )
        elif entry.step.expression.is_row_by_row:
            for part in columns_in(entry.step.expression):
                supply(part)
            formulas[name] = str(entry.step.expression.to_plain(source.name))
        else:
            raise GeomatchError(
                f"The clustering needs {name} = {entry.step.expression.to_plain(source.name)}, which these rows lack. "
                "It depends on which rows come together, so it cannot be derived again. "
                "Name a column for each variable with `variables=`."
            )

    for variable in variables:
        supply(variable)
    return inputs, formulas


def covers_the_rows(document: Document, column: ColumnId) -> bool:
    """Whether a column is there, and was not derived for an earlier subset that leaves out some of these rows."""
    if not document.has(column):
        return False
    entry = document.origin(column)
    if entry is None or not isinstance(entry.step, Derive) or not np.isnan(document.numbers(column)).any():
        return True
    history = document.state.history
    position = history.index(entry)
    before = [other.step for other in history[:position] if isinstance(other.step, Restrict)]
    has_changed = any(isinstance(other.step, Restrict) for other in history[position:])
    return not (has_changed and before and (before[-1].where or before[-1].rows))
