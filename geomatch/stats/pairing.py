"""Which clusters of two clusterings are counterparts, and so may share a colour or a number."""

from dataclasses import replace

import numpy as np

from geomatch.stats.crosstab import Crosstab


def counterparts(table: Crosstab, allowed: np.ndarray | None = None) -> dict[int, int]:
    """The column of each row that has a counterpart, among the cells that are `allowed`.

    Rows and columns are paired by greatest total overlap, and a pair counts if at least half of its smaller cluster
    lies in the other.
    """
    among = table
    if allowed is not None:
        among = replace(table, row=table.row[allowed], column=table.column[allowed], size=table.size[allowed])
    cells = among.paired_cells
    rows, columns = among.row[cells], among.column[cells]
    close = 2 * among.size[cells] >= np.minimum(table.row_sums[rows], table.column_sums[columns])
    return dict(zip(rows[close].tolist(), columns[close].tolist(), strict=True))
