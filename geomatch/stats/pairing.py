"""Which clusters of two clusterings are counterparts, and so may share a colour or a number."""

from collections.abc import Callable, Sequence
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


def inherited(tokens: Sequence[Sequence[str]], table_with: Callable[[int], Crosstab]) -> dict[int, str]:
    """The token, such as a colour, that each cluster of a new clustering takes over from earlier ones.

    `tokens` has one for each cluster of each of those, the reference's first, and `table_with` gives the new one's
    cross-table with the i-th. A cluster without a counterpart in the reference seeks one in the others, the last first,
    whose token is not the reference's and is had only by clusters that it overlaps.
    """
    first = table_with(0)
    token_by_row = {row: tokens[0][column] for row, column in counterparts(first).items()}
    others = range(len(tokens) - 1, 0, -1)
    places = {i: {token: column for column, token in enumerate(tokens[i])} for i in others}
    for i in others:
        if len(token_by_row) == first.shape[0]:
            break
        table = table_with(i)
        taken = {*tokens[0], *token_by_row.values()}
        free = np.array([token not in taken for token in tokens[i]], bool)
        for row, column in counterparts(table, ~np.isin(table.row, list(token_by_row)) & free[table.column]).items():
            token = tokens[i][column]
            if all(_overlap(table_with(j), row, places[j][token]) for j in others if token in places[j]):
                token_by_row[row] = token
    return token_by_row


def _overlap(table: Crosstab, row: int, column: int) -> bool:
    start, stop = np.searchsorted(table.row, [row, row + 1])
    return column in table.column[start:stop]
