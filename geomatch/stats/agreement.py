"""Indices of agreement between two clusterings, from their cross-table."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from geomatch.stats.crosstab import Crosstab


def entropy(sizes: np.ndarray) -> float:
    shares = sizes[sizes > 0] / sizes.sum()
    return float(-(shares * np.log(shares)).sum()) + 0.0


def _same_partition(table: Crosstab) -> bool:
    return len(table.size) == np.count_nonzero(table.row_sums) == np.count_nonzero(table.column_sums)


def _entropies(table: Crosstab) -> tuple[float, float, float]:
    """Those of the rows and the columns, and their mutual information."""
    rows, columns = entropy(table.row_sums), entropy(table.column_sums)
    return rows, columns, min(max(rows + columns - entropy(table.size), 0.0), rows, columns)


def ari(table: Crosstab) -> float:
    if _same_partition(table):
        return 1.0
    # Python floats: the products overflow 64-bit integers at about 100,000 rows. The factor 1/2 of pairs cancels.
    cells, rows, columns = (float(np.square(x).sum()) for x in (table.size, table.row_sums, table.column_sums))
    n11, n10, n01 = cells - table.squares, rows - cells, columns - cells
    n00 = float(table.size.sum()) ** 2 - rows - n01
    below = (n00 + n01) * (n01 + n11) + (n00 + n10) * (n10 + n11)
    return 2 * (n00 * n11 - n01 * n10) / below if below else math.nan


def nid(table: Crosstab) -> float:
    if _same_partition(table):
        return 0.0
    rows, columns, shared = _entropies(table)
    return 1 - shared / max(rows, columns)


def homogeneity(table: Crosstab) -> float:
    rows, _, shared = _entropies(table)
    return 1.0 if len(table.size) == np.count_nonzero(table.column_sums) else shared / rows


def completeness(table: Crosstab) -> float:
    _, columns, shared = _entropies(table)
    return 1.0 if len(table.size) == np.count_nonzero(table.row_sums) else shared / columns


def ami(table: Crosstab) -> float:
    if _same_partition(table):
        return 1.0
    rows, columns, shared = _entropies(table)
    expected = _expected_information(table)
    return (shared - expected) / ((rows + columns) / 2 - expected)


def _expected_information(table: Crosstab) -> float:
    """Vinh, Epps and Bailey (2010). Equal sizes are summed once, and only near the mean of each overlap."""
    from scipy.special import gammaln

    n = table.n
    log_factorial = gammaln(np.arange(n + 1) + 1)
    (a_sizes, a_times), (b_sizes, b_times) = (
        np.unique(sums[sums > 0].astype(np.int64), return_counts=True) for sums in (table.row_sums, table.column_sums)
    )
    total = 0.0
    for a, times in zip(a_sizes, a_times, strict=True):
        mean = a * b_sizes / n
        reach = 10 * np.sqrt(mean) + 25
        low = np.maximum(np.maximum(a + b_sizes - n, 1), (mean - reach).astype(np.int64))
        lengths = np.minimum(np.minimum(a, b_sizes), (mean + reach).astype(np.int64)) - low + 1
        b = np.repeat(b_sizes, lengths)
        both = np.arange(lengths.sum()) + np.repeat(low - np.cumsum(lengths) + lengths, lengths)
        log_chance = sum(log_factorial[x] for x in (a, b, n - a, n - b)) - sum(
            log_factorial[x] for x in (n, both, a - both, b - both, n - a - b + both)
        )
        terms = both / n * np.log(n * both / (a * b)) * np.exp(log_chance)
        total += times * float(terms @ np.repeat(b_times, lengths))
    return total


@dataclass(frozen=True)
class Index:
    title: str
    reading: str
    formula: Callable[[Crosstab], float]
    mirror: str
    """The index that gives the same value with the two clusterings swapped."""
    higher_is_closer: bool = True
    takes_weights: bool = True

    def of(self, table: Crosstab) -> float:
        """NaN where the two have no rows in common."""
        return self.formula(table) if len(table.size) else math.nan


INDICES = {
    "ari": Index("ARI", "Adjusted Rand index: 1 is identical, 0 is chance.", ari, "ari"),
    "nid": Index("NID", "Normalised information distance: 0 is identical, 1 is unrelated.", nid, "nid", False),
    "ami": Index(
        "AMI",
        "Adjusted mutual information: 1 is identical, 0 is chance, also with many clusters.",
        ami,
        "ami",
        takes_weights=False,
    ),
    "homogeneity": Index(
        "Homogeneity", "1 when every cluster of the column lies inside one of the row.", homogeneity, "completeness"
    ),
    "completeness": Index(
        "Completeness", "1 when every cluster of the row lies inside one of the column.", completeness, "homogeneity"
    ),
}
