"""A cross-table in the order in which it is shown."""

from dataclasses import dataclass

import numpy as np

from geomatch.core.errors import GeomatchError, listed
from geomatch.stats.crosstab import Crosstab

VALUES = {"counts": "Counts", "rows": "Row shares", "columns": "Column shares"}


@dataclass(frozen=True, eq=False)
class Arranged:
    """`rows` and `columns` are cluster codes in the order shown. `partners` has each row's best column and Jaccard."""

    table: Crosstab
    rows: np.ndarray
    columns: np.ndarray
    sizes: np.ndarray
    values: np.ndarray
    partners: dict[int, tuple[int, float]]

    @property
    def cut(self) -> str:
        whole = self.table.shape
        if self.sizes.shape == whole:
            return ""
        return f" Shown: the best-matched {len(self.rows)} by {len(self.columns)} of {whole[0]:,} by {whole[1]:,}."


def check_values(values: str) -> None:
    """Refuse what the cells cannot hold."""
    if values not in VALUES:
        raise GeomatchError(f"A cross-table shows one of {listed(VALUES)}, not “{values}”.")


def best_partners(table: Crosstab) -> dict[int, tuple[int, float]]:
    """For each row of the table, the column that it overlaps best, and their Jaccard index."""
    return {int(table.row[c]): (int(table.column[c]), float(table.jaccard[c])) for c in table.best_cells}


def arranged(
    table: Crosstab, values: str = "counts", most: int | None = None, first: tuple[np.ndarray, np.ndarray] | None = None
) -> Arranged:
    """At most `most` rows and columns, with the best matches on the diagonal, after those whose codes are `first`."""
    check_values(values)
    rows, columns = table.diagonal_order()
    if first is not None:
        rows = rows[np.argsort(~np.isin(rows, first[0]), kind="stable")]
        columns = columns[np.argsort(~np.isin(columns, first[1]), kind="stable")]
    rows, columns = rows[:most], columns[:most]
    sizes = shown = table.dense(rows, columns)
    if values != "counts":
        totals = table.row_sums[rows, None] if values == "rows" else table.column_sums[columns]
        shown = np.divide(sizes, totals, out=np.zeros(sizes.shape), where=totals > 0)
    return Arranged(table, rows, columns, sizes, shown, best_partners(table))
