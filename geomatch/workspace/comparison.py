"""The agreement of every pair of a layer's clusterings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations_with_replacement

import numpy as np

from geomatch.errors import GeomatchError, listed
from geomatch.formatting import decimals
from geomatch.progress import SILENT, Progress
from geomatch.records import ColumnId
from geomatch.stats.agreement import INDICES
from geomatch.stats.crosstab import crosstab
from geomatch.workspace.document import Document
from geomatch.workspace.state import Weighting


@dataclass(frozen=True, eq=False)
class Comparison:
    """A square matrix for each index, and `n`, the number of rows that both of a pair label.

    `weight_by` is the name of the column that weights the rows, or `area`.
    """

    columns: list[ColumnId]
    names: list[str]
    matrices: dict[str, np.ndarray]
    n: np.ndarray
    weight_by: str | None

    def title(self, index: str) -> str:
        return INDICES[index].title + weighted(self.weight_by)

    def closeness(self, index: str) -> np.ndarray:
        """Higher is closer, and the diagonal is NaN."""
        matrix = self.matrices[index] if INDICES[index].higher_is_closer else 1 - self.matrices[index]
        return np.where(np.eye(len(matrix), dtype=bool), np.nan, matrix)

    def extremes(self, index: str) -> dict[str, tuple[str, str, float]]:
        """The closest and the farthest pair, if any pair has rows in common."""
        closeness = self.closeness(index)
        if np.isnan(closeness).all():
            return {}
        cells = {"closest": np.nanargmax(closeness), "farthest": np.nanargmin(closeness)}
        pairs = {key: divmod(int(cell), len(closeness)) for key, cell in cells.items()}
        return {key: (self.names[i], self.names[j], float(self.matrices[index][i, j])) for key, (i, j) in pairs.items()}

    def most_typical(self) -> str | None:
        """The one that agrees best with the others on average. Of two, neither does."""
        closeness = self.closeness(next(iter(self.matrices)))
        pairs = np.isfinite(closeness).sum(axis=1)
        if np.count_nonzero(pairs) < 3:
            return None
        return self.names[np.argmax(np.where(pairs > 0, np.nansum(closeness, axis=1) / np.maximum(pairs, 1), -np.inf))]

    def summary(self, index: str) -> list[str]:
        return [
            f"{key.capitalize()}: {a} and {b} ({decimals(value)})"
            for key, (a, b, value) in self.extremes(index).items()
        ]

    def by_similarity(self) -> "Comparison":
        """Similar clusterings side by side: the leaves of an average-linkage tree."""
        from scipy.cluster.hierarchy import leaves_list, linkage

        apart = 1 - np.nan_to_num(self.closeness(next(iter(self.matrices))))
        condensed = np.maximum((apart + apart.T)[np.triu_indices(len(apart), 1)], 0)
        order = leaves_list(linkage(condensed, "average", optimal_ordering=True))
        at = np.ix_(order, order)
        matrices = {index: matrix[at] for index, matrix in self.matrices.items()}
        columns, names = [self.columns[i] for i in order], [self.names[i] for i in order]
        return replace(self, columns=columns, names=names, matrices=matrices, n=self.n[at])

    def pairs(self) -> dict[str, list[object]]:
        """One row a pair, as columns."""
        i, j = np.triu_indices(len(self.names), 1)
        names = np.array(self.names, object)
        values = {self.title(index): matrix[i, j].tolist() for index, matrix in self.matrices.items()}
        return {
            "Indicator A": names[i].tolist(),
            "Indicator B": names[j].tolist(),
            **values,
            "Rows": self.n[i, j].tolist(),
        }


def weighted(weight_by: str | None) -> str:
    """The end of a title, for the name of a weighting."""
    return "" if weight_by is None else f", weighted by {'true area' if weight_by == 'area' else weight_by}"


def weighting_name(document: Document, weight_by: Weighting | None) -> str | None:
    """A weighting as a user names it, or None where each row counts once."""
    return None if weight_by is None else str(weight_by.to_plain(document.name))


def indicators_or_default(
    document: Document, given: str | Sequence[object] | None, least: int, job: str
) -> list[ColumnId]:
    """The `given` columns or names, or else the document's indicators. Fewer than `least` are refused for the `job`."""
    found = list(document.state.indicators) if given is None else document.find_all(given)
    if len(found) < least:
        others = [document.name(column) for column in document.categorical_columns() if column not in found]
        have = f"only {listed(map(document.name, found))}" if found else "none"
        remedy = f" Columns that could serve: {listed(others)}." if others else ""
        wanted = "two cluster indicators" if least == 2 else "one cluster indicator"
        raise GeomatchError(
            f"{job} needs at least {wanted}, and has {have}. "
            f"Name them with `indicators=`, or add some with `join=`.{remedy}"
        )
    return found


def comparison(
    document: Document,
    indicators: str | Sequence[object] | None = None,
    indices: str | Sequence[str] = ("ari", "nid"),
    weight_by: Weighting | None = None,
    progress: Progress = SILENT,
) -> Comparison:
    """These `indices` for every pair of the indicators, which default to the document's."""
    columns = indicators_or_default(document, indicators, 2, "Comparing")
    indices = [index.strip().lower() for index in (indices.split(",") if isinstance(indices, str) else indices)]
    for index in indices or [""]:
        if index not in INDICES:
            raise GeomatchError(f"There is no index “{index}”. Choose from {listed(INDICES)}.")
        if weight_by and not INDICES[index].takes_weights:
            raise GeomatchError(f"{INDICES[index].title} has no weighted form. Leave out the index or the weights.")
    weights, weights_key = document.row_weights(weight_by, progress), document.weights_key(weight_by)
    labels = [document.labels(column) for column in columns]
    wanted = tuple({*indices, *(INDICES[index].mirror for index in indices)})

    def score(i: int, j: int) -> tuple[int, dict[str, float]]:
        table = crosstab(labels[i], labels[j], weights)
        return table.n, {index: INDICES[index].of(table) for index in wanted}

    size = len(columns)
    matrices, n = {index: np.empty((size, size)) for index in indices}, np.empty((size, size), np.int64)
    for done, (i, j) in enumerate(combinations_with_replacement(range(size), 2)):
        progress.update(2 * done / (size * (size + 1)), "Comparing clusterings")
        rows, values = document.memos.results.get((labels[i], labels[j], weights_key, wanted), partial(score, i, j))
        n[i, j] = n[j, i] = rows
        for index, matrix in matrices.items():
            matrix[i, j], matrix[j, i] = values[index], values[INDICES[index].mirror]
    names = [document.name(column) for column in columns]
    return Comparison(columns, names, matrices, n, weighting_name(document, weight_by))
