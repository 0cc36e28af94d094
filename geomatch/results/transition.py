"""The cross-table of two indicators that share a legend."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from geomatch.analysis.legends import entry_names, on_one_legend
from geomatch.core.formatting import decimals, number
from geomatch.core.records import ColumnId
from geomatch.core.tables import Field, Table, label_field
from geomatch.document.document import Document
from geomatch.document.state import Weighting
from geomatch.stats.agreement import INDICES
from geomatch.stats.crosstab import Crosstab, crosstab
from geomatch.stats.labels import Labels

TOTAL = "Total"


@dataclass(frozen=True, eq=False)
class Cells:
    """Some entries of the legend on both sides, and last the totals of all. `shares` are of rows or of columns."""

    sizes: np.ndarray
    shares: np.ndarray
    leads_with_counts: bool

    @property
    def values(self) -> np.ndarray:
        return self.sizes if self.leads_with_counts else self.shares

    def parts(self, i: int, j: int) -> tuple[str, str]:
        """A cell's leading figure, and the one beside it. An empty cell has no second."""
        count = number(self.sizes[i, j])
        share = f"{self.shares[i, j]:.0%}" if not 0 < self.shares[i, j] < 0.005 else "<1%"
        if not self.sizes[i, j]:
            return "0", ""
        return (count, f"({share})") if self.leads_with_counts else (share, f"({count})")


@dataclass(frozen=True, eq=False)
class Transition:
    """It is square, over the labels that either has, in the legend's order. What stayed lies on the diagonal."""

    document: Document
    origin: ColumnId
    target: ColumnId
    values: str
    weight_by: Weighting | None

    @cached_property
    def labels(self) -> list[Labels]:
        return on_one_legend(self.document, [self.origin, self.target])

    @cached_property
    def crosstab(self) -> Crosstab:
        document = self.document
        before, after = self.labels
        key = "crosstab", before, after, document.weights_key(self.weight_by)
        return document.memos.results.get(key, lambda: crosstab(before, after, document.row_weights(self.weight_by)))

    @cached_property
    def names(self) -> list[str]:
        return entry_names(self.document, self.origin, self.labels[0])

    def first_codes(self, most: int | None = None, selected: np.ndarray | None = None) -> np.ndarray:
        """At most so many entries in the legend's order. If some must go, those with a `selected` row stay."""
        codes = np.arange(self.labels[0].k)
        if selected is not None:
            is_selected = np.isin(codes, [labels.codes[selected] for labels in self.labels])
            codes = np.argsort(~is_selected, kind="stable")
        return np.sort(codes[:most])

    def cells(self, codes: np.ndarray) -> Cells:
        """Those of these entries."""
        table = self.crosstab
        sizes = np.zeros((len(codes) + 1, len(codes) + 1), table.size.dtype)
        sizes[:-1, :-1] = table.dense(codes, codes)
        sizes[:-1, -1] = table.row_sums[codes]
        sizes[-1, :-1] = table.column_sums[codes]
        sizes[-1, -1] = table.size.sum()
        totals = sizes[-1:] if self.values == "columns" else sizes[:, -1:]
        shares = np.divide(sizes, totals, out=np.zeros(sizes.shape), where=totals > 0)
        return Cells(sizes, shares, self.values == "counts")

    def note(self, shown: int) -> str:
        """How to read a table of so many entries."""
        table = self.crosstab
        side = "column" if self.values == "columns" else "row"
        figures = (
            f"Counts, with shares of the {side}" if self.values == "counts" else f"Shares of the {side}, with counts"
        )
        sentences = [f"{figures} in brackets, on {table.n:,} rows."]
        if len(table.size):
            kappa = decimals(INDICES["kappa"].of(table))
            sentences.append(
                f"The diagonal holds those with the same label: {INDICES['same'].of(table):.1%}, kappa {kappa}."
            )
        if shown < table.shape[0]:
            sentences.append(f"Shown: {shown} of {table.shape[0]:,} labels. The totals are of all.")
        return " ".join(sentences)

    def table(self, title: str, most: int | None = None) -> Table:
        """With its totals. Its values are the leading figures, and its texts have both."""
        codes = self.first_codes(most)
        cells = self.cells(codes)
        names = [*(self.names[code] for code in codes), TOTAL]
        fields = [label_field(f"{self.document.label(self.origin)} \\ {self.document.label(self.target)}", names)]
        for j, name in enumerate(names):
            texts = [" ".join(cells.parts(i, j)).strip() for i in range(len(names))]
            fields.append(Field(name, cells.values[:, j].tolist(), texts))
        return Table("crosstab", fields, title, self.note(len(codes)))
