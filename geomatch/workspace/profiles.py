"""What each cluster is like."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from geomatch.errors import GeomatchError
from geomatch.records import ColumnId
from geomatch.stats.fit import cluster_means
from geomatch.workspace.document import Document


@dataclass(frozen=True, eq=False)
class Profiles:
    """Clusters by variables. `deviations` are the means as z-scores of the whole layer."""

    means: np.ndarray
    deviations: np.ndarray


def profiles(document: Document, indicator: ColumnId, variables: Sequence[ColumnId]) -> Profiles:
    """The mean of each variable in each cluster of an indicator."""
    if not variables:
        raise GeomatchError("Choose at least one variable.")
    labels = document.labels(indicator)
    means, deviations = np.empty((2, labels.k, len(variables)))
    for j, variable in enumerate(variables):
        values = document.numbers(variable)
        values = np.where(np.isfinite(values), values, np.nan)
        known = values[~np.isnan(values)]
        means[:, j] = cluster_means(values, labels.codes, labels.k)
        deviations[:, j] = (means[:, j] - known.mean()) / known.std(ddof=1) if len(known) and np.ptp(known) else 0
    return Profiles(means, deviations)
