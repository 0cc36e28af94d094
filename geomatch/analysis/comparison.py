"""The agreement of every pair of a layer's clusterings."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations

import numpy as np

from geomatch.analysis.chance import Chances, reading, verdict
from geomatch.analysis.legends import legend_groups, on_one_legend
from geomatch.analysis.robustness import ari_with_reruns
from geomatch.analysis.scoring import memberships_of
from geomatch.analysis.standing import BEYOND, UNTESTED, WITHIN, standing
from geomatch.core.errors import GeomatchError, listed
from geomatch.core.formatting import decimals
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId, columns_in
from geomatch.document.document import Document
from geomatch.document.state import Weighting
from geomatch.stats.agreement import INDICES, shuffled_ari
from geomatch.stats.all_pairs import crosstabs
from geomatch.stats.chance import CHANCE_INDICES, Level
from geomatch.stats.fuzzy_agreement import fari
from geomatch.stats.labels import Labels

SHUFFLED = "ari_shuffled"
SHUFFLED_TITLE = "ARI of shuffled labels"


@dataclass(frozen=True, eq=False)
class Comparison:
    """A square matrix for each index, and `n`, the number of rows that both of a pair label.

    `weight_by` is the name of the column that weights the rows, or `area`. A weighted ARI comes with `shuffled`,
    what shuffled labels would score, except on an overlay. `chances` holds the chance levels that have been drawn,
    and `weighted` ends titles. People read `titles` in place of `names`. `reruns` has the mean ARI with its own
    reruns of each clustering whose robustness is known.
    """

    columns: list[ColumnId]
    names: list[str]
    titles: list[str]
    matrices: dict[str, np.ndarray]
    n: np.ndarray
    weight_by: str | None
    shuffled: np.ndarray | None = None
    geographies: tuple[ColumnId, ...] = ()
    chances: Chances | None = None
    weighted: str = ""
    reruns: dict[ColumnId, float] = field(default_factory=dict)

    @property
    def can_be_tested(self) -> bool:
        """Whether any of its indices has a chance level."""
        return not set(self.matrices).isdisjoint(CHANCE_INDICES)

    def ceiling(self, index: str, i: int) -> float | None:
        """What a clustering scores with its own reruns, where that is known."""
        return self.reruns.get(self.columns[i]) if index == "ari" else None

    def ceiling_note(self, index: str) -> str:
        """How to read the diagonal, if it holds any `ceiling`."""
        if index != "ari" or not self.reruns:
            return ""
        mean = "unweighted mean" if self.weight_by else "mean"
        return f"The value in square brackets is a clustering's {mean} ARI with its own reruns."

    def reruns_by_name(self) -> dict[str, float]:
        return {name: self.reruns[c] for c, name in zip(self.columns, self.names, strict=True) if c in self.reruns}

    def title(self, index: str) -> str:
        return INDICES[index].title + self.weighted

    def reading(self, index: str) -> str:
        """How to read an index. Weights raise the ARI of shuffled labels above 0, which is said once for all pairs."""
        if index != "ari" or self.shuffled is None:
            return INDICES[index].reading
        levels = self.shuffled[np.triu(self.n > 0, 1) & np.isfinite(self.shuffled)]
        if not len(levels):
            return INDICES[index].brief
        extent = " to ".join(dict.fromkeys(map(decimals, (levels.min(), levels.max()))))
        return (
            f"{INDICES[index].brief} With these weights, shuffled labels would score {extent}. "
            "Unrelated regions of one map score more than that."
        )

    def text(self, index: str, i: int, j: int) -> str:
        """A pair's value as it is shown, or on the diagonal any `ceiling`."""
        if i == j and (ceiling := self.ceiling(index, i)) is not None:
            return f"[{decimals(ceiling)}]"
        return decimals(self.matrices[index][i, j])

    def level(self, index: str, i: int, j: int) -> Level | None:
        """A pair's chance level, where it has been drawn."""
        return self.chances.level(self.columns[i], self.columns[j], index) if self.chances else None

    def line(self, index: str, i: int, j: int) -> str:
        """A pair's value with what chance gives, as far as that is known."""
        if level := self.level(index, i, j):
            return reading(level, index)
        return decimals(self.matrices[index][i, j])

    def reason(self, i: int, j: int) -> str:
        """Why a pair has no chance level, where one was tried."""
        return self.chances.reason(self.columns[i], self.columns[j]) if self.chances else ""

    def conflict(self, i: int, j: int) -> str:
        """Says so where a pair is beyond chance by one of ARI and NID, and not by the other."""
        titles = {standing(self.level(index, i, j)): INDICES[index].title for index in ("ari", "nid")}
        if titles.keys() != {BEYOND, WITHIN}:
            return ""
        return f"ARI and NID disagree: {titles[BEYOND]} is {BEYOND}, but {titles[WITHIN]} is {WITHIN}."

    def verdicts(self) -> dict[str, list[list[str | None]]]:
        """How every pair stands to chance, by each index that can have a level."""
        places = range(len(self.columns))
        return {
            index: [[None if i == j else standing(self.level(index, i, j)) for j in places] for i in places]
            for index in self.matrices
            if index in CHANCE_INDICES
        }

    def lines(self, i: int, j: int) -> list[str]:
        """All that is known of a pair."""
        lines = []
        for index in self.matrices:
            to_chance = f" ({verdict(self.level(index, i, j))})" if index in CHANCE_INDICES else ""
            lines.append(f"{self.title(index)}: {self.line(index, i, j)}{to_chance}")
        if self.shuffled is not None and self.n[i, j]:
            lines.append(f"{SHUFFLED_TITLE}: {decimals(self.shuffled[i, j])}")
        return lines + self.remarks(i, j)

    def remarks(self, i: int, j: int) -> list[str]:
        """What bears on a pair's verdict: why there is none, a conflict, and what reruns reach."""
        remarks = [self.conflict(i, j)]
        if reason := self.reason(i, j):
            remarks.append(f"{UNTESTED.capitalize()}: {reason}")
        known = [k for k in (i, j) if self.columns[k] in self.reruns]
        if ceilings := [f"{self.titles[k]} {decimals(self.reruns[self.columns[k]])}" for k in known]:
            remarks.append(f"ARI with its own reruns: {', '.join(ceilings)}.")
        return list(filter(None, remarks))

    def chance_matrices(self) -> dict[str, dict[str, np.ndarray]]:
        """By index, the `mean`, `low`, `high` and `p` of every pair, with NaN where there is none."""
        return self.chances.matrices(self.columns, self.matrices) if self.chances else {}

    def tables(self) -> dict[str, np.ndarray]:
        """Every matrix, under its key in JSON and in Python."""
        shuffled = {} if self.shuffled is None else {SHUFFLED: self.shuffled}
        return self.matrices | shuffled | {"n": self.n}

    def closeness(self, index: str) -> np.ndarray:
        """Higher is closer, and the diagonal is NaN."""
        matrix = self.matrices[index] if INDICES[index].higher_is_closer else 1 - self.matrices[index]
        return np.where(np.eye(len(matrix), dtype=bool), np.nan, matrix)

    def _among_clusterings(self, index: str) -> np.ndarray:
        """`closeness`, with NaN for the reference geographies, which are no rivals."""
        rival = np.array([column not in self.geographies for column in self.columns])
        return np.where(rival & rival[:, None], self.closeness(index), np.nan)

    def extremes(self, index: str) -> dict[str, tuple[str, str, float]]:
        """The closest and the farthest pair of clusterings, if any pair has rows in common."""
        closeness = self._among_clusterings(index)
        if np.isnan(closeness).all():
            return {}
        cells = {"closest": np.nanargmax(closeness), "farthest": np.nanargmin(closeness)}
        pairs = {key: divmod(int(cell), len(closeness)) for key, cell in cells.items()}
        return {key: (self.names[i], self.names[j], float(self.matrices[index][i, j])) for key, (i, j) in pairs.items()}

    def most_typical(self) -> str | None:
        """The one that agrees best with the others on average. Of two, neither does."""
        closeness = self._among_clusterings(next(iter(self.matrices)))
        pairs = np.isfinite(closeness).sum(axis=1)
        if np.count_nonzero(pairs) < 3:
            return None
        return self.names[np.argmax(np.where(pairs > 0, np.nansum(closeness, axis=1) / np.maximum(pairs, 1), -np.inf))]

    def summary(self, index: str) -> list[str]:
        """A line each on the closest and the farthest pair, if those are two."""
        lines = []
        extremes = self.extremes(index)
        if extremes and extremes["farthest"] == extremes["closest"]:
            del extremes["farthest"]
        for key, (a, b, _) in extremes.items():
            i = self.names.index(a)
            j = self.names.index(b)
            lines.append(f"{key.capitalize()}: {self.titles[i]} and {self.titles[j]} ({self.line(index, i, j)})")
        return lines

    def typical_title(self) -> str | None:
        """The `most_typical`, as people read it."""
        name = self.most_typical()
        return name and self.titles[self.names.index(name)]

    def by_similarity(self) -> "Comparison":
        """Similar clusterings side by side: the leaves of an average-linkage tree."""
        from scipy.cluster.hierarchy import leaves_list, linkage

        apart = 1 - np.nan_to_num(self.closeness(next(iter(self.matrices))))
        condensed = np.maximum((apart + apart.T)[np.triu_indices(len(apart), 1)], 0)
        order = leaves_list(linkage(condensed, "average", optimal_ordering=True))
        at = np.ix_(order, order)
        matrices = {index: matrix[at] for index, matrix in self.matrices.items()}
        columns = [self.columns[i] for i in order]
        names = [self.names[i] for i in order]
        shuffled = None if self.shuffled is None else self.shuffled[at]
        titles = [self.titles[i] for i in order]
        return replace(
            self, columns=columns, names=names, titles=titles, matrices=matrices, n=self.n[at], shuffled=shuffled
        )

    def pairs(self) -> dict[str, list[object]]:
        """One row a pair, as columns."""
        i, j = np.triu_indices(len(self.names), 1)
        names = np.array(self.names, object)
        values = {self.title(index): matrix[i, j].tolist() for index, matrix in self.matrices.items()}
        if self.shuffled is not None:
            values[SHUFFLED_TITLE] = self.shuffled[i, j].tolist()
        for index, figures in self.chance_matrices().items():
            values |= {f"{INDICES[index].title} by chance, {key}": m[i, j].tolist() for key, m in figures.items()}
            verdicts = [standing(self.level(index, *pair)) for pair in combinations(range(len(names)), 2)]
            values[f"{INDICES[index].title}, verdict"] = verdicts
        return {
            "Indicator A": names[i].tolist(),
            "Indicator B": names[j].tolist(),
            **values,
            "Rows": self.n[i, j].tolist(),
        }


def weighted(weight_by: str | None) -> str:
    """The end of a title, for the name of a weighting."""
    return "" if weight_by is None else f", weighted by {weight_by}"


def weighted_in(document: Document, weight_by: Weighting | None) -> str:
    """The end of a title, which also says where the weight is an estimate."""
    return weighted(document.weighting_name(weight_by) if weight_by else None)


def weighting_name(document: Document, weight_by: Weighting | None) -> str | None:
    """A weighting as a user names it, or None where each row counts once."""
    return None if weight_by is None else str(weight_by.to_plain(document.name))


def indicators_or_default(
    document: Document, given: str | Sequence[object] | None, least: int, job: str
) -> list[ColumnId]:
    """The `given` columns or names, or else the document's indicators. Fewer than `least` are refused for the `job`."""
    columns = list(document.state.indicators) if given is None else document.find_all(given)
    if len(columns) < least:
        others = [document.name(column) for column in document.categorical_columns() if column not in columns]
        have = f"only {listed(map(document.name, columns))}" if columns else "none"
        remedy = f" Columns that could serve: {listed(others)}." if others else ""
        wanted = "two cluster indicators" if least == 2 else "one cluster indicator"
        raise GeomatchError(
            f"{job} needs at least {wanted}, and has {have}. "
            f"Name them with `indicators=`, or add some with `join=`.{remedy}"
        )
    return columns


def default_indices(document: Document, columns: Sequence[ColumnId]) -> list[str]:
    """ARI and NID. Equal labels and kappa lead where all share a legend, and follow where only some do."""
    largest = max(map(len, legend_groups(document, columns)), default=0)
    if largest < 2:
        return ["ari", "nid"]
    return ["same", "kappa", "ari", "nid"] if largest == len(columns) else ["ari", "nid", "same", "kappa"]


def comparison(
    document: Document,
    indicators: str | Sequence[object] | None = None,
    indices: str | Sequence[str] | None = None,
    weight_by: Weighting | None = None,
    progress: Progress = SILENT,
) -> Comparison:
    """These `indices` for every pair of the indicators, which default to the document's."""
    columns = indicators_or_default(document, indicators, 2, "Comparing")
    indices = default_indices(document, columns) if indices is None else indices
    indices = [index.strip().lower() for index in (indices.split(",") if isinstance(indices, str) else indices)]
    for index in indices or [""]:
        if index not in INDICES:
            raise GeomatchError(f"There is no index “{index}”. Choose from {listed(INDICES)}.")
        if weight_by and not INDICES[index].takes_weights:
            raise GeomatchError(f"{INDICES[index].title} has no weighted form. Leave out the index or the weights.")
    weights = document.row_weights(weight_by, progress)
    weights_key = document.weights_key(weight_by)
    labels = tuple(document.labels(column) for column in columns)
    # How an overlay happens to cut the ground says nothing of chance, so its pieces are never shuffled.
    shuffles = weights is not None and "ari" in indices and not document.is_overlay
    general = [index for index in indices if not INDICES[index].needs_legend]
    key = "comparison", labels, weights_key, tuple(general)
    scores = document.memos.results.get(key, lambda: _scores(labels, general, weights, shuffles, progress), progress)
    if of_legend := [index for index in indices if index not in general]:
        scores = scores | _legend_scores(document, columns, of_legend, weight_by, progress)
    if "fari" in indices:
        scores = scores | {"fari": _with_memberships(document, columns, scores["fari"], weight_by, progress)}
    return Comparison(
        columns,
        [document.name(column) for column in columns],
        [document.label(column) for column in columns],
        {index: scores[index] for index in indices},
        scores["n"],
        weighting_name(document, weight_by),
        scores.get(SHUFFLED),
        document.state.geographies,
        weighted=weighted_in(document, weight_by),
        reruns={column: ari for column in columns if (ari := ari_with_reruns(document, column)) is not None},
    )


def _legend_scores(
    document: Document,
    columns: Sequence[ColumnId],
    indices: Sequence[str],
    weight_by: Weighting | None,
    progress: Progress,
) -> dict[str, np.ndarray]:
    """NaN for the pairs that share no legend."""
    matrices = {index: np.full((len(columns), len(columns)), np.nan) for index in indices}
    for group in legend_groups(document, columns):
        labels = tuple(on_one_legend(document, group))
        key = "comparison", labels, document.weights_key(weight_by), tuple(indices)
        compute = partial(_scores, labels, indices, document.row_weights(weight_by), False, progress)
        scores = document.memos.results.get(key, compute, progress)
        places = [columns.index(column) for column in group]
        for index in indices:
            matrices[index][np.ix_(places, places)] = scores[index]
    return matrices


def _with_memberships(
    document: Document, columns: Sequence[ColumnId], crisp: np.ndarray, weight_by: Weighting | None, progress: Progress
) -> np.ndarray:
    """The matrix of FARI: that of the `crisp` labels, but for the pairs with a fuzzy clustering."""

    def compute() -> np.ndarray:
        matrix = crisp.copy()
        weights = document.row_weights(weight_by)
        memberships = [memberships_of(document, column) for column in columns]
        pairs = list(combinations(range(len(columns)), 2))
        for done, pair in enumerate(pairs):
            progress.update(done / len(pairs), "Comparing memberships")
            i, j = pair if memberships[pair[0]] is not None else pair[::-1]
            fuzzy = memberships[i]
            other = memberships[j]
            if fuzzy is None:
                continue
            labels = document.labels(columns[j])
            rows = document.labels(columns[i]).labelled & labels.labelled & ~np.isnan(fuzzy[:, 0])
            if other is not None:
                rows &= ~np.isnan(other[:, 0])
            second = Labels(labels.codes[rows], labels.values) if other is None else other[rows]
            matrix[i, j] = matrix[j, i] = fari(fuzzy[rows], second, None if weights is None else weights[rows])
        return matrix

    declared = tuple(document.column(column).memberships for column in columns)
    key = "fari", document.data([*columns, *columns_in(declared)]), declared, document.weights_key(weight_by)
    return document.memos.results.get(key, compute, progress)


def _scores(
    labels: Sequence[Labels], indices: Sequence[str], weights: np.ndarray | None, shuffles: bool, progress: Progress
) -> dict[str, np.ndarray]:
    size = len(labels)
    scores = {index: np.empty((size, size)) for index in indices} | {"n": np.empty((size, size), np.int64)}
    if shuffles:
        scores[SHUFFLED] = np.empty((size, size))
    for done, (i, j, table) in enumerate(crosstabs(labels, weights)):
        progress.update(2 * done / (size * (size + 1)), "Comparing clusterings")
        scores["n"][i, j] = scores["n"][j, i] = table.n
        for name in indices:
            index = INDICES[name]
            matrix = scores[name]
            matrix[i, j] = index.of(table)
            matrix[j, i] = matrix[i, j] if index.mirror == name else INDICES[index.mirror].of(table)
        if SHUFFLED in scores:
            scores[SHUFFLED][i, j] = scores[SHUFFLED][j, i] = shuffled_ari(table)
    return scores
