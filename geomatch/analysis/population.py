"""Which column says how many people each row holds."""

import re
from collections.abc import Iterable

import numpy as np

from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.state import Weighting

_PEOPLE = re.compile(
    r"(?:^|_|tot|total)(?:pop(?:ul\w*|n|tot\w*|est\w*)?|pob(?:lacion|tot)?|persons|people|residents|inhabitants)(?![a-z])"
    r"|^(?:habitant|einwohner|inwoners)|^po_?\d\d(?:\d\d)?$"
)
_NO_COUNT = re.compile(
    r"%|dens|pct|perc|rate|ratio|share|prop|change|growth|rank|km|sq|(?<![a-z])(?:per|den|log|ln|chg|id|code)(?![a-z])"
)


def population_of(document: Document, weight_by: Weighting | None, clusterings: Iterable[ColumnId]) -> ColumnId | None:
    """The column that was named as such, or else the weighting's, or else one that these clusterings are bounded on."""
    constraints = filter(None, (document.column(clustering).constraints for clustering in clusterings))
    bounded = {column for bounds in constraints for column in bounds.columns}
    candidates = (
        document.state.population,
        weight_by and weight_by.column,
        *filter(bounded.__contains__, document.columns),
    )
    present = (column for column in candidates if column and document.has(column))
    return next((column for column in present if not document.column(column).repetition), None)


def people_in(document: Document, column: ColumnId) -> np.ndarray:
    """Each row's population, as a share of the largest. A row whose number is missing has none."""
    numbers = document.numbers(column)
    people = np.where(np.isfinite(numbers) & (numbers > 0), numbers, 0)
    return np.asarray(people / (people.max() or 1))


def likely_population(document: Document) -> ColumnId | None:
    """Of the columns that are named like a count of people and could be one, that with the most."""
    totals = {}
    for column in document.numeric_columns():
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|[ .-]", "_", document.name(column)).lower()
        if not _PEOPLE.search(words) or _NO_COUNT.search(words):
            continue
        if document.column(column).repetition or document.suspected_codes(column):
            continue
        numbers = document.numbers(column)
        if np.isfinite(numbers).all() and 0 <= numbers.min() < numbers.max() > 1:
            totals[column] = np.sum(numbers / len(numbers))
    return max(totals, key=totals.__getitem__, default=None)
