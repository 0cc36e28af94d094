"""Judging one clustering, on the map and in its variables."""

from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from geomatch.api.source import Data, Names, Options, Source, load
from geomatch.errors import GeomatchError, listed
from geomatch.names import free_name
from geomatch.stats.partition import Partition, checked_memberships
from geomatch.workspace import edits
from geomatch.workspace.columns import Variable, cluster_numbers
from geomatch.workspace.document import Document
from geomatch.workspace.state import Memberships
from geomatch.workspace.validation import Validation, validation


class Validity(NamedTuple):
    """What is undefined is NaN, with its reason in `undefined`. `errors` holds the standard errors of estimates."""

    overall: pd.Series
    clusters: pd.DataFrame
    rows: pd.DataFrame
    undefined: dict[str, str]
    errors: dict[str, float]


def with_memberships(document: Document, columns: Names, fuzzifier: float, name: str) -> Document:
    """Declare columns to be one fuzzy partition. `name` is its new top-membership indicator."""
    columns = document.find_all(columns)
    u = checked_memberships({column: document.numbers(column) for column in columns})
    numbers = np.where(np.isnan(u[:, 0]), 0, Partition.fuzzy(u, fuzzifier).codes + 1)
    variable = Variable(cluster_numbers(numbers), "clustering", {"memberships": columns, "fuzzifier": float(fuzzifier)})
    return edits.added(document, {name: variable}, [name], {name: Memberships(tuple(columns), float(fuzzifier))})


def partition_of(
    document: Document, indicator: str | None, memberships: Names | None, fuzzifier: float | None
) -> tuple[Document, str]:
    """The indicator that stands for what the caller named."""
    if indicator is not None and memberships is not None:
        raise GeomatchError("Give either --indicator or --memberships, not both.")
    if memberships is not None:
        name = free_name("top_membership", edits.taken_names(document))
        return with_memberships(document, memberships, 2.0 if fuzzifier is None else fuzzifier, name), name
    if indicator is None and len(document.state.indicators) != 1:
        known = f" The layer's indicators are {listed(document.state.indicators)}." if document.state.indicators else ""
        raise GeomatchError(f"Name the clustering, with --indicator or --memberships.{known}")
    name = document.find(indicator or document.state.indicators[0])
    if fuzzifier is not None and name in document.state.memberships:
        document = document.having(
            memberships=document.state.memberships
            | {name: Memberships(document.state.memberships[name].columns, fuzzifier)}
        )
    return document, name


def _checked_distances(distances: Any, n: int) -> np.ndarray:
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
    standardize: str = "z",
    sample_rows: int | None = None,
    distances: Any = None,
    **options: Unpack[Options],
) -> tuple[Source, Validation]:
    source = load(data, named=[indicator and [indicator]], **options)
    document, name = partition_of(source.document, indicator, memberships, fuzzifier)
    matrix = None if distances is None else _checked_distances(distances, len(document))
    return source, validation(
        document, name, document.find_all(variables or ()), standardize, sample_rows, matrix, source.progress
    )


def validate(
    data: Data | None = None,
    indicator: str | None = None,
    variables: Names | None = None,
    *,
    memberships: Names | None = None,
    fuzzifier: float | None = None,
    standardize: str = "z",
    sample_rows: int | None = None,
    distances: Any = None,
    **options: Unpack[Options],
) -> Validity:
    """Spatial measures and, with variables, BSS/TSS and the seven indices. `distances` replaces them in silhouettes."""
    source, found = validated(
        data, indicator, variables, memberships, fuzzifier, standardize, sample_rows, distances, **options
    )
    scores = found.scores
    clusters = pd.DataFrame(found.cluster_records()).set_index("label")
    overall = pd.Series(scores.overall, dtype=float, name=found.name)
    return Validity(overall, clusters, pd.DataFrame(scores.rows, source.index), scores.undefined, scores.errors)
