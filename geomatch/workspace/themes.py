"""What a map shows: a legend entry for every row. The screen, the figures and the QGIS styles all draw from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from geomatch.errors import GeomatchError
from geomatch.formatting import number
from geomatch.records import ColumnId
from geomatch.workspace.colours import NO_LABEL, OUTSIDE, scheme
from geomatch.workspace.values import spread


@dataclass(frozen=True, eq=False)
class Theme:
    """`codes` gives each row's entry in `texts` and `colours`.

    On a cluster map the first entries are the `labels` of the column `styled`. On a graded one they are the classes
    of `values` between `breaks`. `strength`, from 0 to 1, fades a row, and a line is drawn where `borders` changes.
    """

    title: str
    codes: np.ndarray
    texts: list[str]
    colours: list[str]
    note: str = ""
    styled: ColumnId | None = None
    labels: Sequence[str] = ()
    values: np.ndarray | None = None
    breaks: Sequence[float] = ()
    strength: np.ndarray | None = None
    borders: np.ndarray | None = None

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.texts))

    def entry(self, i: int, selected: np.ndarray | None = None) -> str:
        """The text of the i-th line of the legend. `selected` counts the selected rows of each."""
        share = "" if selected is None else f"{selected[i]:,}/"
        return f"{self.texts[i]} ({share}{self.counts[i]:,})"

    def among(self, inside: np.ndarray) -> "Theme":
        """This theme of a subset's rows on all rows, with the others greyed. `inside` is the subset's mask."""

        def on_all_rows(values: np.ndarray | None, fill: float) -> np.ndarray | None:
            return None if values is None else spread(values, inside, len(inside), fill)

        return replace(
            self,
            codes=spread(self.codes, inside, len(inside), len(self.texts)),
            texts=[*self.texts, "outside the subset"],
            colours=[*self.colours, OUTSIDE],
            values=on_all_rows(self.values, np.nan),
            strength=on_all_rows(self.strength, 1),
            borders=on_all_rows(self.borders, -1),
        )


def quantiles(title: str, values: np.ndarray, note: str = "Quantiles") -> Theme:
    """Five classes of `values`, with about as many rows in each."""
    known = values[np.isfinite(values)]
    if not len(known):
        raise GeomatchError(f"{title} has no values.")
    cuts = np.quantile(known, np.linspace(0, 1, 6), method="inverted_cdf")
    breaks = np.array([cuts[0], *np.unique(cuts[1:])])
    return graded(title, values, breaks, "sequential", note)


def graded(title: str, values: np.ndarray, breaks: np.ndarray, ramp: str, note: str = "") -> Theme:
    """The classes of `values` between `breaks`, in the colours of a ramp. A class takes in its upper limit."""
    classes, missing = len(breaks) - 1, np.isnan(values)
    codes = np.searchsorted(breaks[1:-1], values).astype(np.int32)
    codes[missing] = classes
    tints = [scheme(ramp)[i] for i in np.linspace(0, len(scheme(ramp)) - 1, classes).round().astype(int)]
    texts = [f"{number(low)} to {number(high)}" if low < high else number(low) for low, high in pairwise(breaks)]
    if missing.any():
        texts.append("no value")
        tints.append(NO_LABEL)
    return Theme(title, codes, texts, tints, note, values=values, breaks=breaks.tolist())
