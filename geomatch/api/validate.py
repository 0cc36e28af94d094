"""Judging one clustering, on the map and in its variables."""

from dataclasses import replace
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd

from geomatch.api import display
from geomatch.api.given import Data, Names, Options, Source
from geomatch.api.source import load
from geomatch.errors import GeomatchError, listed
from geomatch.names import free_name
from geomatch.records import ColumnId
from geomatch.steps.memberships import DeclareMemberships
from geomatch.workspace import edits
from geomatch.workspace.scoring import check_own_rows
from geomatch.workspace.validation import Validation, validation


class Validity(NamedTuple):
    """What is undefined is NaN, with its reason in `undefined`. `errors` holds the standard errors of estimates."""

    overall: pd.Series
    clusters: pd.DataFrame
    rows: pd.DataFrame
    undefined: dict[str, str]
    errors: dict[str, float]

    def __repr__(self) -> str:
        return display.as_text(self._asdict())

    def _repr_html_(self) -> str:
        return display.as_html(self._asdict())


def partition_of(source: Source, indicator: str | None, memberships: Names | None, fuzzifier: float | None) -> ColumnId:
    """The indicator that stands for what the caller named. For `memberships`, one is made."""
    document = source.document
    if indicator is not None and memberships is not None:
        raise GeomatchError("Give either `indicator=` or `memberships=`, not both.")
    if memberships is not None:
        name, columns = free_name("top_membership", edits.taken_names(document)), document.find_all(memberships)
        return source.do(DeclareMemberships(tuple(columns), 2.0 if fuzzifier is None else float(fuzzifier), name)).made[
            0
        ]
    if indicator is None and len(document.state.indicators) != 1:
        names = listed(map(document.name, document.state.indicators))
        known = f" The layer's indicators are {names}." if names else ""
        raise GeomatchError(f"Name the clustering, with `indicator=`.{known}")
    column = document.find(indicator or document.state.indicators[0])
    if fuzzifier is not None and (declared := document.column(column).memberships):
        source.document = edits.changed(document, column, memberships=replace(declared, fuzzifier=fuzzifier))
    return column


def _checked_distances(distances: object, n: int) -> np.ndarray:
    matrix = np.asarray(distances, float)
    if matrix.shape != (n, n):
        raise GeomatchError(
            f"The distance matrix must be {n:,} by {n:,}, a row and a column for each row, not {matrix.shape}."
        )
    if not 0 <= matrix.min() <= matrix.max() < np.inf or (matrix.diagonal() > 1e-6 * matrix.max()).any():
        raise GeomatchError("Distances must be finite, not negative, and 0 on the diagonal.")
    return matrix


def validated(
    data: Data | None,
    indicator: str | None,
    variables: Names | None,
    memberships: Names | None = None,
    fuzzifier: float | None = None,
    standardize: str | None = None,
    sample_rows: int | None = None,
    distances: object = None,
    **options: Unpack[Options],
) -> tuple[Source, Validation]:
    """All that can be measured of one clustering."""
    source = load(data, named=[indicator and [indicator]], **options)
    column = partition_of(source, indicator, memberships, fuzzifier)
    if variables is not None:
        check_own_rows(source.document, column)
    source.judge_on(variables, standardize)
    matrix = None if distances is None else _checked_distances(distances, len(source.document))
    return source, validation(source.document, column, sample_rows, matrix, source.progress)


def validate(
    data: Data | None = None,
    indicator: str | None = None,
    variables: Names | None = None,
    *,
    memberships: Names | None = None,
    fuzzifier: float | None = None,
    standardize: str | None = None,
    sample_rows: int | None = None,
    distances: object = None,
    **options: Unpack[Options],
) -> Validity:
    """Spatial measures, BSS/TSS and the seven indices of one clustering.

    In a document it is judged on the variables and scaling that it was made from, unless `variables` are given.
    `distances` replaces them in silhouettes.
    """
    source, found = validated(
        data, indicator, variables, memberships, fuzzifier, standardize, sample_rows, distances, **options
    )
    if found.note:
        source.notify(found.note)
    scores = found.scores
    clusters = pd.DataFrame(found.cluster_records()).set_index("label")
    overall = pd.Series(scores.overall, dtype=float, name=found.name)
    overall.attrs = {"judged_on": found.basis}
    return Validity(overall, clusters, pd.DataFrame(scores.rows, source.index), scores.undefined, scores.errors)
