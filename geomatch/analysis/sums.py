"""What each cluster holds, beside its bounds and the mean, and whether it hangs together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from geomatch.clustering.bounds import Constraints
from geomatch.clustering.links import bridged, without_corners
from geomatch.clustering.quotas import ROUNDING, span_text
from geomatch.core.errors import counted
from geomatch.core.formatting import decimals, number
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document.document import Document
from geomatch.document.packed import Rows
from geomatch.geometry.graph import Graph
from geomatch.geometry.wkb_kernels import POLYGON
from geomatch.stats.agreement import ari
from geomatch.stats.labels import Labels

FROM_THE_MEAN = "A percentage in brackets says how far a cluster's sum lies from the mean of all clusters."


@dataclass(frozen=True)
class Sums:
    """Each cluster's sum of a column or, with none, its number of rows, and any bounds on that.

    `missing` counts the rows that they pass over. Under a subset, `mean` is that of all clusters, shown or not.
    """

    column: ColumnId | None
    values: tuple[float, ...]
    low: float | None = None
    high: float | None = None
    missing: int | None = None
    mean: float | None = None

    def name(self, name_of: NameOf) -> str:
        """What is summed."""
        return "rows" if self.column is None else name_of(self.column)

    def heading(self, name_of: NameOf) -> str:
        """Such as `Pop: from 950 to 1,050`."""
        name = "Rows" if self.column is None else name_of(self.column)
        if self.mean is not None:
            name += " of whole clusters"
        if self.missing:
            name += f" (missing in {counted(self.missing, 'row')})"
        if self.low is None and self.high is None:
            return name
        low = self.low or 0
        high = math.inf if self.high is None else self.high
        if self.column is None:
            low = np.ceil(low * (1 - ROUNDING))
            high = np.floor(high * (1 + ROUNDING))
        return f"{name}: {span_text(low, high)}"

    def verdicts(self) -> list[str]:
        """For each cluster `too low`, `too high`, or nothing."""
        values = np.array(self.values)
        low = values < (-math.inf if self.low is None else self.low * (1 - ROUNDING))
        high = values > (math.inf if self.high is None else self.high * (1 + ROUNDING))
        return list(np.select([low, high], ["too low", "too high"], "").tolist())

    def distances(self, suffix: str = "") -> list[str]:
        """How far each cluster lies from the mean, such as `+1.2%` with the `suffix`, and then its verdict."""
        mean = sum(self.values) / max(len(self.values), 1) if self.mean is None else self.mean
        shares = [f"{(value - mean) / abs(mean):+z.1%}{suffix}" if mean else "" for value in self.values]
        return [", ".join(filter(None, pair)) for pair in zip(shares, self.verdicts(), strict=True)]

    def cells(self) -> list[str]:
        """For a table: each sum with its distance."""
        pairs = zip(self.values, self.distances(), strict=True)
        return [f"{number(value)} ({distance})" if distance else number(value) for value, distance in pairs]

    def bounds_record(self, name_of: NameOf) -> dict[str, object]:
        """The bounds as plain values, and whether all clusters meet them."""
        return {"sum_of": self.name(name_of), "low": self.low, "high": self.high, "met": not any(self.verdicts())}


def amounts_of(document: Document, column: ColumnId | None) -> tuple[str, np.ndarray]:
    """What to call a column in a message, and its numbers. Without one, each row counts 1."""
    if column is None:
        return "the number of rows", np.ones(len(document))
    document.check_adds_up(column)
    return document.name(column), document.numbers(column)


def sums_of(document: Document, codes: np.ndarray, k: int, column: ColumnId | None, constraints: Constraints) -> Sums:
    """A column's sums over k clusters, with missing values as 0. Rows with the code k have no label."""
    amounts = amounts_of(document, column)[1]
    values = np.bincount(codes, np.where(np.isfinite(amounts), amounts, 0), k + 1)[:k]
    low, high = constraints.limits(column, float(values.sum()), max(k, 1))
    missing = int(np.count_nonzero(~np.isfinite(amounts) & (codes < k)))
    return Sums(column, tuple(values.tolist()), low or None, high if high < math.inf else None, missing or None)


def cluster_sums(document: Document, indicator: ColumnId, column: ColumnId | None) -> Sums:
    """A column's sums over an indicator's clusters. A subset chooses which are shown, and changes no sum or bound."""
    constraints = document.column(indicator).constraints or Constraints()
    shown = document.labels(indicator)
    if not is_cut_by_subset(document, indicator):
        return sums_of(document, shown.codes, shown.k, column, constraints)
    every = document.whole.labels(indicator)
    sums = sums_of(document.whole, every.codes, every.k, column, constraints)
    values = tuple(sums.values[code] for code in _whole_codes(document, indicator))
    return replace(sums, values=values, mean=sum(sums.values) / every.k)


def is_cut_by_subset(document: Document, indicator: ColumnId) -> bool:
    """Whether the subset leaves out rows that have a cluster."""
    return bool(document.labels(indicator).counts[:-1].sum() != document.whole.labels(indicator).counts[:-1].sum())


def _whole_codes(document: Document, indicator: ColumnId) -> np.ndarray:
    """Each cluster's code in the whole layer. It goes by rows and not by labels, whose type may differ in a subset."""
    shown = document.labels(indicator)
    every = document.whole.labels(indicator)
    inside = (document.narrowed_from or document).inside
    whole_code = np.zeros(shown.k + 1, int)
    whole_code[shown.codes] = every.codes[inside] if document.narrowed_from else every.codes
    return whole_code[:-1]


def sums_with_bounds(document: Document, indicator: ColumnId) -> tuple[Sums, ...]:
    """The `cluster_sums` that an indicator's constraints bound, less any whose column has been deleted."""
    constraints = document.column(indicator).constraints or Constraints()
    columns = [column for column in constraints.columns if column is None or document.has(column)]
    return tuple(cluster_sums(document, indicator, column) for column in columns)


def left_out_note(name: str, left_out: float, total: float, where: str) -> str:
    """How much of a count lies `where` it is not counted."""
    share = f" ({left_out / total:.1%})" if total and 0.001 <= left_out / total <= 1 else ""
    return f"Of the {number(total)} in {name}, {number(left_out)}{share} lie {where} and are left out."


def passed_over_note(name: str, rows: int, figures: Sequence[str] = ("sum",)) -> str:
    """That these `figures` of a column leave out the rows where it is missing."""
    verb = "leaves" if len(figures) == 1 else "leave"
    return f"{name} is missing in {counted(rows, 'row')}, which its {' and '.join(figures)} {verb} out."


def bounded_sums(document: Document, codes: np.ndarray, k: int, constraints: Constraints) -> tuple[Sums, ...]:
    """The sums that the constraints bound, less any whose column has been deleted."""
    columns = [column for column in constraints.columns if column is None or document.has(column)]
    return tuple(sums_of(document, codes, k, column, constraints) for column in columns)


def holding_graph(document: Document, edges_only: bool, progress: Progress) -> Graph:
    """The links that hold a region together, on a document without a subset."""
    graph = document.graph(progress)
    if not edges_only or not document.has_geometry or document.shapes().kind != POLYGON:
        return graph
    key = "without corners", document.state.weights
    return document.memos.results.get(key, lambda: without_corners(graph, document.contacts(progress)), progress)


def parts_of(document: Document, labels: Labels, edges_only: bool, progress: Progress) -> np.ndarray:
    """The number of pieces that each cluster lies in, with islands linked as the region methods link them."""
    rows = np.flatnonzero(labels.labelled)

    def linked() -> Graph:
        graph = holding_graph(document, edges_only, progress).subset(rows)
        if graph.component_count > 1 and document.has_geometry:
            return bridged(graph, rows, document.shapes(), progress)
        return graph

    key = "linked", document.state.weights, edges_only, Rows.of(labels.labelled)
    pieces = document.memos.results.get(key, linked, progress).within(labels.codes[rows]).components
    return np.bincount(labels.codes[rows][np.unique(pieces, return_index=True)[1]], minlength=labels.k)


def legend_of(
    document: Document, indicator: ColumnId, lists_entries: bool, progress: Progress
) -> tuple[list[str], list[str]]:
    """What a cluster map adds to each of its entries, and to its note, on a document without a subset."""
    column = document.column(indicator)
    labels = document.labels(indicator)
    details: dict[str, str] = {}
    notes = []
    if column.original and document.has(column.original):
        table = document.crosstab(column.original, indicator)
        notes.append(f"ARI {decimals(ari(table) if table.n else math.nan)} with {document.name(column.original)}")
    if column.summed and (column.summed.column is None or document.has(column.summed.column)):
        constraints = column.constraints or Constraints()
        sums = cluster_sums(document, indicator, column.summed.column)
        parts = np.ones(labels.k, int)
        if document.has_geometry and is_cut_by_subset(document, indicator):
            whole = document.whole
            parts = parts_of(whole, whole.labels(indicator), constraints.edges_only, progress)
            parts = parts[_whole_codes(document, indicator)]
        elif document.has_geometry:
            parts = parts_of(document, labels, constraints.edges_only, progress)
        distances = sums.distances("" if lists_entries else " from the mean")
        for label, value, distance, count in zip(labels.texts, sums.values, distances, parts, strict=True):
            words = number(value) if sums.column else "", distance, f"in {count:,} parts" if count > 1 else ""
            details[label] = ", ".join(filter(None, words))
        heading = sums.heading(document.name)
        notes.append(f"{heading}; % from the mean" if lists_entries else heading)
        if apart := np.count_nonzero(parts > 1):
            rule = " (corners do not join)" if constraints.edges_only else ""
            notes.insert(0, f"{counted(apart, 'cluster')} in several parts{rule}")
    return [details.get(label, "") for label in document.all_labels(indicator).texts], notes
