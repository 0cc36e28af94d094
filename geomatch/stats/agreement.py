"""Indices of agreement between two clusterings, from their cross-table."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from geomatch.stats.crosstab import Crosstab, chance_apart


def entropy(sizes: np.ndarray) -> float:
    """-Σ p ln p of the shares of these sizes."""
    shares = sizes / sizes.sum()
    shares = shares[shares > 0]
    logs = np.log(shares)
    if len(shares) and shares[largest := shares.argmax()] > 0.999:  # it may have been rounded to 1
        logs[largest] = math.log1p(-np.delete(shares, largest).sum())
    return 0.0 - float(np.add.reduce(shares * logs))


def _same_partition(table: Crosstab) -> bool:
    cells = len(table.size)
    return cells <= min(table.shape) and cells == np.count_nonzero(table.row_sums) == np.count_nonzero(
        table.column_sums
    )


def _entropies(table: Crosstab) -> tuple[float, float, float]:
    """Those of the rows and the columns, and their mutual information."""
    rows, columns = entropy(table.row_sums), entropy(table.column_sums)
    return rows, columns, min(max(rows + columns - entropy(table.size), 0.0), rows, columns)


def _adjusted(rows: float, columns: float, cells: float) -> float:
    """ARI from the shares of all pairs that lie in different rows, columns and cells of the table."""
    by_chance = rows + columns - 2 * rows * columns
    return 1 - (2 * cells - rows - columns) / by_chance if by_chance else 1.0


def ari(table: Crosstab) -> float:
    """The adjusted Rand index. A weighted row stands for ground or people, so the pairs inside it count too."""
    if _same_partition(table):
        return 1.0
    margins = table.row_sums, table.column_sums, table.size
    if table.lumps:
        return _adjusted(*(chance_apart(sizes) for sizes in margins))
    # Python integers are exact, where these products overflow 64 bits at about 100,000 rows.
    rows, columns, cells = (table.n**2 - int(sizes.dot(sizes)) for sizes in margins)
    pairs = table.n * (table.n - 1)
    return 2 * (pairs * (rows + columns - cells) - rows * columns) / (pairs * (rows + columns) - 2 * rows * columns)


def shuffled_ari(table: Crosstab) -> float:
    """The ARI to expect when the labels of one clustering are shuffled among the rows: the mean of both ways.

    It is 0 without weights. With them it is higher, since the ground or people of one row always stay together.
    """
    if not len(table.size):
        return math.nan
    if not table.lumps or table.n < 2:
        return 0.0
    levels = []
    for kept, counts in ((table.row_sums, table.lumps.column_counts), (table.column_sums, table.lumps.row_counts)):
        parted = chance_apart(counts) * table.n / (table.n - 1)
        apart = chance_apart(kept)
        shuffled = parted * table.lumps.apart
        levels.append(_adjusted(apart, shuffled, apart + shuffled - parted * apart))
    return sum(levels) / 2


def nid(table: Crosstab) -> float:
    """The normalised information distance: 1 - I / max(H(rows), H(columns))."""
    if _same_partition(table):
        return 0.0
    rows, columns, shared = _entropies(table)
    return 1 - shared / max(rows, columns)


def v_measure(table: Crosstab) -> float:
    """2 I / (H(rows) + H(columns)), the harmonic mean of homogeneity and completeness."""
    if _same_partition(table):
        return 1.0
    rows, columns, shared = _entropies(table)
    return 2 * shared / (rows + columns)


def homogeneity(table: Crosstab) -> float:
    """I / H(rows): 1 when each column lies inside one row."""
    rows, _, shared = _entropies(table)
    return 1.0 if len(table.size) == np.count_nonzero(table.column_sums) else shared / rows


def completeness(table: Crosstab) -> float:
    """I / H(columns): 1 when each row lies inside one column."""
    _, columns, shared = _entropies(table)
    return 1.0 if len(table.size) == np.count_nonzero(table.row_sums) else shared / columns


def ami(table: Crosstab) -> float:
    """The adjusted mutual information, of a table of counts."""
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


def same(table: Crosstab) -> float:
    """The share with equal labels, of a table that has one legend on both sides."""
    return float(table.size[table.row == table.column].sum() / table.size.sum())


def kappa(table: Crosstab) -> float:
    """Cohen's (1960), of a table that has one legend on both sides. Undefined where all have one label."""
    total = table.size.sum()
    unlike_by_chance = float((table.row_sums / total) @ (1 - table.column_sums / total))
    unlike = float(table.size[table.row != table.column].sum() / total)
    return 1 - unlike / unlike_by_chance if unlike_by_chance > 0 else math.nan


@dataclass(frozen=True)
class Index:
    title: str
    reading: str
    formula: Callable[[Crosstab], float]
    mirror: str
    """The index that gives the same value with the two clusterings swapped."""
    higher_is_closer: bool = True
    takes_weights: bool = True
    needs_legend: bool = False
    """Whether it is defined only for two columns that share a legend."""

    @property
    def brief(self) -> str:
        """The first sentence of its reading."""
        return f"{self.reading.partition('. ')[0].rstrip('.')}."

    def of(self, table: Crosstab) -> float:
        """NaN where the two have no rows in common."""
        return self.formula(table) if len(table.size) else math.nan


INDICES = {
    "ari": Index(
        "ARI",
        "Adjusted Rand index: 1 is identical. Shuffled, unweighted labels score 0, but unrelated regions of one map "
        "reach 0.2 to 0.4.",
        ari,
        "ari",
    ),
    "nid": Index(
        "NID",
        "Normalised information distance: 0 is identical. Shuffled, unweighted labels score near 1 if clusters are "
        "large; unrelated regions of one map score well below that.",
        nid,
        "nid",
        higher_is_closer=False,
    ),
    "v": Index("V-measure", "The harmonic mean of homogeneity and completeness: 1 is identical.", v_measure, "v"),
    "ami": Index(
        "AMI",
        "Adjusted mutual information: 1 is identical. Shuffled labels score 0, also with many clusters; unrelated "
        "regions of one map score well above that.",
        ami,
        "ami",
        takes_weights=False,
    ),
    "homogeneity": Index(
        "Homogeneity",
        "It is 1 when each cluster of the column's clustering lies inside one cluster of the row's.",
        homogeneity,
        "completeness",
    ),
    "completeness": Index(
        "Completeness",
        "It is 1 when each cluster of the row's clustering lies inside one cluster of the column's.",
        completeness,
        "homogeneity",
    ),
    "same": Index(
        "Same label",
        "The share of the map that has the same label in both: 1 is identical.",
        same,
        "same",
        needs_legend=True,
    ),
    "kappa": Index(
        "Kappa",
        "Cohen's kappa: 1 is identical, and 0 is the agreement expected from the clusters' sizes alone.",
        kappa,
        "kappa",
        needs_legend=True,
    ),
    # Of crisp labels, which are all that a cross-table holds, it is ARI.
    "fari": Index(
        "FARI",
        "Frobenius ARI compares fuzzy memberships: 1 is identical. "
        "A difference in fuzziness also lowers it, so read it beside ARI. For two crisp clusterings it equals ARI.",
        ari,
        "fari",
    ),
}
