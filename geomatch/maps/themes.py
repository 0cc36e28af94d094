"""What a map shows: a legend entry for every row. The screen, the figures and the QGIS styles all draw from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from geomatch.core.errors import GeomatchError
from geomatch.core.records import ColumnId
from geomatch.document.packed import LinkShares
from geomatch.document.values import spread
from geomatch.maps.colours import NO_LABEL, OUTSIDE, UNMATCHED, scheme

CLASSES = 5
MAX_CLASSES = 12


@dataclass(frozen=True, eq=False)
class Theme:
    """`codes` gives each row's entry in `texts` and `colours`.

    On a cluster map the first entries are the `labels` of the column `styled`. On a graded one they are the classes
    of `values` between `breaks`. `strength`, from 0 to 1, fades a row, and a line is drawn where `borders` changes.
    `details` end the first lines of the legend.
    With `lasting`, a line between two rows is as strong as their link's share.
    On an overlay, the legend adds up the rows' `sizes` in a `unit`, and shapes are outlined where `outlines` changes.
    A `note` helps to read the map, and a `hint` is for the window alone.
    A short legend leaves out the `unlisted` entries, whose colours say nothing of their own.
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
    details: Sequence[str] = ()
    lasting: LinkShares | None = None
    hint: str = ""
    sizes: np.ndarray | None = None
    unit: str = ""
    outlines: np.ndarray | None = None
    unlisted: frozenset[int] = frozenset()

    @property
    def caption(self) -> str:
        """What the window says under the title."""
        return " · ".join(filter(None, [self.note, self.hint]))

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.texts))

    @cached_property
    def totals(self) -> np.ndarray:
        """For each entry, its `counts` or the sum of its `sizes`."""
        return self.counts if self.sizes is None else np.bincount(self.codes, self.sizes, len(self.texts))

    def entry(self, i: int, selected: np.ndarray | None = None, totals: np.ndarray | None = None) -> str:
        """The text of the i-th line of the legend. `selected`, and other `totals` to show, are like its own."""
        amounts = [one[i] for one in (selected, self.totals if totals is None else totals) if one is not None]
        written = "{:,}".format if self.sizes is None else _amount
        size = "/".join(map(written, amounts))
        if self.detail(i) and amounts[-1] != self.totals[i]:  # a detail is of the whole cluster
            size += f" of {written(self.totals[i])}"
        return f"{self.texts[i]} ({f'{size} {self.unit}'.rstrip()}){self.detail(i)}"

    def totals_of(self, rows: np.ndarray) -> np.ndarray:
        """The `totals` of the rows under a mask."""
        return np.bincount(self.codes[rows], None if self.sizes is None else self.sizes[rows], len(self.texts))

    def detail(self, i: int) -> str:
        """What ends the i-th line of the legend, after its count."""
        i %= len(self.texts)
        return f": {self.details[i]}" if i < len(self.details) and self.details[i] else ""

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
            lasting=self.lasting and self.lasting.spread(inside),
        )


def picked_out(
    flags: np.ndarray, codes: np.ndarray, names: Sequence[str], tints: Sequence[str], rest: str
) -> tuple[np.ndarray, list[str], list[str]]:
    """The codes, texts and colours of a theme in which rows flagged 1 show their cluster, and the `rest` is blank."""
    size = len(names) + 1 + int(np.isnan(flags).any())
    shown = np.select([flags == 1, flags == 0], [codes, len(names)], len(names) + 1).astype(np.int32)
    return shown, [*names, rest, "no label"][:size], [*tints, UNMATCHED, NO_LABEL][:size]


def _amount(size: float) -> str:
    return f"{size:,.0f}" if size >= 99.95 else f"{size:.3g}"


def quantiles(
    title: str, values: np.ndarray, note: str = "", classes: int = CLASSES, among: np.ndarray | None = None
) -> Theme:
    """Classes of `values` with about as many in each, or as many of `among`. Equal values share a class.

    The legend gives the least and the greatest value that a class really holds.
    """
    known = values if among is None else among
    known = np.sort(known[np.isfinite(known)])
    if not len(known):
        raise GeomatchError(f"{title} has no values.")
    cuts = known[-(-np.arange(1, classes + 1) * len(known) // classes) - 1]
    # A value that fills several classes gets one to itself, so that it does not swallow those below it.
    heavy = np.searchsorted(known, cuts[1:][np.diff(cuts) == 0])
    highs = np.unique([*cuts, *known[heavy[heavy > 0] - 1]])
    lows = known[np.append(0, np.searchsorted(known, highs[:-1], "right"))]
    finite = np.where(np.isfinite(values), values, np.nan)
    found = graded(title, finite, np.append(known[0], highs), "sequential", note)
    return replace(found, texts=[*_ranges(lows, highs), *found.texts[len(highs) :]], hint="" if note else "Quantiles")


def _ranges(lows: np.ndarray, highs: np.ndarray) -> list[str]:
    """All limits get more digits than usual where two different ones would read the same."""
    limits = {*lows.tolist(), *highs.tolist()}
    for digits in range(4, 18):
        texts = {limit: _limit_text(limit, digits) for limit in limits}
        if len(set(texts.values())) == len(limits):
            break
    return [
        f"{texts[low]} to {texts[high]}" if low < high else texts[low] for low, high in zip(lows, highs, strict=True)
    ]


def _limit_text(limit: float, digits: int) -> str:
    """So many significant digits, and all of the whole part. One that had to be rounded keeps its last zeros."""
    if 10 ** (digits - 1) <= abs(limit) < 1e15:
        return f"{limit:,.0f}"
    is_exact = math.isclose(limit, float(f"{limit:.{digits}g}"), rel_tol=1e-7)  # also in single precision
    return f"{limit:,.{digits}g}" if is_exact else f"{limit:#,.{digits}g}".removesuffix(".")


def graded(title: str, values: np.ndarray, breaks: np.ndarray, ramp: str, note: str = "") -> Theme:
    """The classes of `values` between `breaks`, in the colours of a ramp. A class takes in its upper limit."""
    classes = len(breaks) - 1
    missing = np.isnan(values)
    codes = np.searchsorted(breaks[1:-1], values).astype(np.int32)
    codes[missing] = classes
    tints = [scheme(ramp)[i] for i in np.linspace(0, len(scheme(ramp)) - 1, classes).round().astype(int)]
    texts = _ranges(breaks[:-1], breaks[1:])
    if missing.any():
        texts.append("no value")
        tints.append(NO_LABEL)
    return Theme(title, codes, texts, tints, note, values=values, breaks=breaks.tolist())
