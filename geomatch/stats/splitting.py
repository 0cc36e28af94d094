"""How far each cluster is split by another clustering (Nowosad and Stepinski 2018)."""

import numpy as np

from geomatch.stats.agreement import entropy
from geomatch.stats.crosstab import Crosstab


def inhomogeneity(table: Crosstab) -> np.ndarray:
    """For each row of the table, its entropy over that of the column totals. NaN for an empty row.

    0 is a cluster that lies in one cluster of the other clustering, and 1 a cluster as mixed as the whole map.
    """
    shares = table.size / table.row_sums[table.row]
    mixing = np.bincount(table.row, -shares * np.log(shares), table.shape[0]) + 0.0
    overall = entropy(table.column_sums) if len(shares) else 0.0
    return np.where(table.row_sums > 0, mixing / overall if overall else 0.0, np.nan)
