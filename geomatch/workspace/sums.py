"""What each cluster holds, beside its bounds and the mean, and whether it hangs together."""

import math
from dataclasses import dataclass

import numpy as np

from geomatch.clustering.bounds import Constraints
from geomatch.clustering.links import bridged, without_corners
from geomatch.clustering.quotas import ROUNDING, span_text
from geomatch.errors import counted
from geomatch.formatting import decimals, number
from geomatch.geometry.graph import Graph
from geomatch.geometry.wkb_kernels import POLYGON
from geomatch.progress import Progress
from geomatch.records import ColumnId, NameOf
from geomatch.stats.agreement import ari
from geomatch.stats.labels import Labels
from geomatch.workspace.document import Document
from geomatch.workspace.packed import Rows


@dataclass(frozen=True)
class Sums:
    """Each cluster's sum of a column or, with none, its number of rows, and any bounds on that."""

    column: ColumnId | None
    values: tuple[float, ...]
    low: float | None = None
    high: float | None = None

    def name(self, name_of: NameOf) -> str:
        """What is summed."""
        return "rows" if self.column is None else name_of(self.column)

    def heading(self, name_of: NameOf) -> str:
        """Such as `Pop: from 950 to 1,050`."""
        name = "Rows" if self.column is None else name_of(self.column)
        if self.low is None and self.high is None:
            return name
        low, high = self.low or 0, math.inf if self.high is None else self.high
        if self.column is None:
            low, high = np.ceil(low * (1 - ROUNDING)), np.floor(high * (1 + ROUNDING))
        return f"{name}: {span_text(low, high)}"

    def verdicts(self) -> list[str]:
        """For each cluster `too low`, `too high`, or nothing."""
        values = np.array(self.values)
        low = values < (-math.inf if self.low is None else self.low * (1 - ROUNDING))
        high = values > (math.inf if self.high is None else self.high * (1 + ROUNDING))
        return list(np.select([low, high], ["too low", "too high"], "").tolist())

    def distances(self) -> list[str]:
        """How far each cluster lies from the mean, such as `+1.2%`, and then its verdict."""
        mean = sum(self.values) / max(len(self.values), 1)
        shares = [f"{(value - mean) / abs(mean):+z.1%}" if mean else "" for value in self.values]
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
    return Sums(column, tuple(values.tolist()), low or None, high if high < math.inf else None)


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


def legend_of(document: Document, indicator: ColumnId, progress: Progress) -> tuple[list[str], list[str]]:
    """What a cluster map adds to each of its entries, and to its note, on a document without a subset."""
    about, labels = document.column(indicator), document.labels(indicator)
    details: dict[str, str] = {}
    notes = []
    if about.original and document.has(about.original):
        table = document.crosstab(about.original, indicator)
        notes.append(f"ARI {decimals(ari(table) if table.n else math.nan)} with {document.name(about.original)}")
    if about.summed and (about.summed.column is None or document.has(about.summed.column)):
        constraints = about.constraints or Constraints()
        sums = sums_of(document, labels.codes, labels.k, about.summed.column, constraints)
        parts = np.ones(labels.k, int)
        if document.has_geometry:
            parts = parts_of(document, labels, constraints.edges_only, progress)
        for label, value, distance, count in zip(labels.texts, sums.values, sums.distances(), parts, strict=True):
            words = number(value) if sums.column else "", distance, f"in {count:,} parts" if count > 1 else ""
            details[label] = ", ".join(filter(None, words))
        notes.append(f"{sums.heading(document.name)}; % from the mean")
        if apart := np.count_nonzero(parts > 1):
            rule = " (corners do not join)" if constraints.edges_only else ""
            notes.insert(0, f"{counted(apart, 'cluster')} in several parts{rule}")
    return [details.get(label, "") for label in document.all_labels(indicator).texts], notes
