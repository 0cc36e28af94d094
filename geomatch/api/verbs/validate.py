"""Judging one clustering, on the map and in its variables."""

from dataclasses import dataclass
from typing import Annotated, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from geomatch.analysis.beside import Beside
from geomatch.analysis.scoring import check_own_rows, chosen_sample
from geomatch.api.call import Call
from geomatch.api.declaring import verb
from geomatch.api.frames import ShowsTables, Tables
from geomatch.api.options import Indicator, Memberships, Option, OwnVariables, SampleRows, Standardize, TableOptions
from geomatch.api.source import Data
from geomatch.core.errors import GeomatchError
from geomatch.results.validity import ValidityResult


@dataclass(frozen=True, eq=False, repr=False)
class Validity(ShowsTables):
    """What is undefined is NaN, with its reason in `undefined`. `errors` holds the standard errors of estimates."""

    overall: pd.Series
    clusters: pd.DataFrame
    rows: pd.DataFrame
    undefined: dict[str, str]
    errors: dict[str, float]
    tables: Tables


@verb("validate")
def validate(
    data: Data | None = None,
    indicator: Indicator = None,
    variables: OwnVariables = None,
    *,
    memberships: Memberships = None,
    fuzzifier: Annotated[float | None, Option("M", "The fuzzifier of the memberships. Default: 2.")] = None,
    standardize: Standardize = None,
    sample_rows: SampleRows = None,
    distances: ArrayLike | None = None,
    **options: Unpack[TableOptions],
) -> Validity:
    """Spatial measures, silhouettes and other indices.

    The result has `overall`, `clusters`, `rows` (the silhouettes), `undefined` (reasons) and `errors`. In a document,
    a clustering is judged on the variables and scaling that it was made from, unless `variables` are given.
    `distances`, an n by n matrix, replaces them in silhouettes. Where silhouettes are estimated, `rows` has only
    those of the sample.
    """
    call = Call(data, options, named=[[indicator]])
    column = call.clustering(indicator, memberships, fuzzifier)
    if variables is not None:
        check_own_rows(call.document, column)
    call.source.judge_on(variables, standardize)
    matrix = None if distances is None else _checked_distances(distances, len(call.document))
    sample = chosen_sample(sample_rows, len(call.document.narrowed()))
    judged = Beside(call.document, call.document.state.indicators).validation(column, sample, matrix, call.progress)
    if judged.note:
        call.source.notify(judged.note)
    result = ValidityResult(judged)
    call.finish(result)
    scores = judged.scores
    overall = pd.Series(scores.overall, dtype=float, name=judged.name)
    overall.attrs = {"judged_on": judged.basis}
    clusters = pd.DataFrame(judged.cluster_records()).set_index("label")
    rows = pd.DataFrame(scores.rows, call.source.index)
    return Validity(overall, clusters, rows, scores.undefined, scores.errors, Tables(result))


def _checked_distances(distances: ArrayLike, n: int) -> np.ndarray:
    matrix = np.asarray(distances, float)
    if matrix.shape != (n, n):
        raise GeomatchError(
            f"The distance matrix must be {n:,} by {n:,}, a row and a column for each row, not {matrix.shape}."
        )
    if not 0 <= matrix.min() <= matrix.max() < np.inf or (matrix.diagonal() > 1e-6 * matrix.max()).any():
        raise GeomatchError("Distances must be finite, not negative, and 0 on the diagonal.")
    return matrix
