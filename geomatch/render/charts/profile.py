"""A profile as a heat map, and as a line of words for each cluster."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from geomatch.analysis.profiles import OVERALL, STATISTICS, Profile
from geomatch.core.formatting import number, stepped
from geomatch.document.document import Document
from geomatch.maps.colours import cluster_colours
from geomatch.render.charts.crosstab import positions
from geomatch.render.charts.drawing import (
    LEADING,
    LINE,
    Chart,
    Drawing,
    Hit,
    Mark,
    Rect,
    Room,
    Text,
    moved,
    paragraph,
    text_width,
    wrapped,
)
from geomatch.render.charts.grid import MAX_SIDE, Axis, Grid, heat
from geomatch.render.charts.legend import NO_LEGEND, Legend, LegendEntry, colour_bar, legend
from geomatch.render.ink import SELECTED, Ink
from geomatch.results.profiles import ProfileResult

_RED = "#b8322e"
_BLUE = "#1b4f9e"
_LONGEST_HEADING = 120
_LABELS_SHARE = 0.45
_READINGS = {
    "means": "Red lies above the overall mean, and blue below.",
    "medians": "Red lies above the overall median, and blue below.",
    "sds": "Red varies more than all the clusters together, and blue less.",
    "index_scores": "The overall mean is 100. A variable with negative values has no index.",
}


@dataclass(frozen=True, eq=False)
class Shown:
    """The `most` clusters that a chart has room for: the profile's first and then the largest, each in label order."""

    profile: Profile
    colours: Sequence[str]
    most: int = MAX_SIDE
    is_brief: bool = False

    @cached_property
    def codes(self) -> np.ndarray:
        later = ~np.isin(np.arange(self.profile.labels.k), self.profile.first)
        kept = np.lexsort((-self.profile.sizes[:-1], later))[: self.most]
        return kept[np.lexsort((kept, later[kept]))]

    @cached_property
    def with_overall(self) -> np.ndarray:
        """Their rows in the profile's figures, and then the overall one."""
        return np.append(self.codes, self.profile.labels.k)

    @cached_property
    def places(self) -> np.ndarray:
        """Each row's place among them."""
        return positions(self.profile.labels.codes, self.codes, self.profile.labels.k)

    @property
    def groups(self) -> list[tuple[np.ndarray, int]]:
        return [(self.places, len(self.codes) + 1)]

    @cached_property
    def names(self) -> list[str]:
        return [*(self.profile.cluster_names[code] for code in self.codes), OVERALL]

    @cached_property
    def headings(self) -> list[str]:
        """Their names or, where those are long or it `is_brief`, their labels alone."""
        if not self.is_brief and max(map(text_width, self.names)) <= _LONGEST_HEADING:
            return self.names
        return [*(self.profile.labels.texts[code] for code in self.codes), OVERALL]

    def key(self, room: Room) -> Legend:
        """On paper, the names that the headings leave out."""
        if not (room.paper and room.key) or self.headings == self.names:
            return NO_LEGEND
        entries = [LegendEntry(name, colour, 1) for name, colour in zip(self.names, self.swatches, strict=False)]
        return legend(entries, room.width, 0.4 * room.height if room.fit else np.inf, room.ink)

    @cached_property
    def swatches(self) -> list[str]:
        return [self.colours[code] for code in self.codes]

    @property
    def cut(self) -> str:
        """Says so where some are left out."""
        k = self.profile.labels.k
        which = f"{self.most}, the selected first," if self.profile.first else f"the {self.most} largest"
        return f" Shown: {which} of {k:,} clusters." if k > self.most else ""

    def shares(self, counts: Sequence[np.ndarray]) -> dict[int, float]:
        """The selected share of each that has any, from the selected counts of `groups`."""
        sizes = self.profile.sizes[self.codes]
        return {i: counts[0][i] / sizes[i] for i in np.flatnonzero(counts[0][:-1]).tolist()}

    def hit(self, i: int, more: str = "") -> Hit:
        """The i-th of them, or all clusters after the last."""
        tip = f"{self.profile.title} {self.names[i]} ({self.profile.sizes[self.with_overall[i]]:,}){more}"
        return Hit(tip, lambda: self.places == i if i < len(self.codes) else self.profile.labels.labelled)


class _Arranged(NamedTuple):
    grid: Grid
    flipped: bool
    texts: np.ndarray
    names: Legend


def departures(profile: Profile, statistic: str) -> np.ndarray:
    """How far each figure lies from the overall one, as the strength of its colour from -1 to 1."""
    figures = profile.figures(statistic)
    spread = profile.figures("sds")[-1]
    with np.errstate(all="ignore"):
        if statistic == "sds":
            return np.asarray(np.clip(np.nan_to_num(figures / spread - 1, posinf=0), -1, 1))
        centres = profile.figures("medians" if statistic == "medians" else "means")
        strengths = np.where(np.isnan(figures) | (spread == 0), 0, (centres - centres[-1]) / spread / 2)
    return np.asarray(np.clip(np.nan_to_num(strengths), -1, 1))


def tint(strength: float, ink: Ink) -> str:
    """Blue at -1, and red at 1."""
    return heat(abs(strength), ink, _RED if strength > 0 else _BLUE) if strength else ink.canvas


def figure_texts(profile: Profile, statistic: str, brief: bool = False, coarse: bool = False) -> np.ndarray:
    """A statistic in words. A variable's figures have the same decimals: enough to tell its clusters apart.

    So they follow its spread and not its size, or all years would read 2k. `coarse` drops the last digit.
    """
    columns = []
    for figures, sd in zip(profile.figures(statistic).T, profile.figures("sds")[-1], strict=True):
        sizes = np.abs(figures[np.isfinite(figures) & (figures != 0)])
        spread = min(2 * np.median(sizes), sd if sd > 0 else np.inf) if len(sizes) else 50
        step = 1 if statistic == "index_scores" else 10 ** np.floor(np.log10(spread / (5 if coarse else 50)))
        columns.append([stepped(value, step, brief) for value in figures])
    return np.array(columns, str).reshape(len(columns), profile.labels.k + 1).T


def profile_chart(
    document: Document, profile: Profile, statistic: str = "means", subject: str = "", named: bool = True
) -> Chart:
    """One statistic as a heat map. `subject` says what the variables are, and a heading's hit has its name.

    Unless it is to be `named`, long names of clusters are left to a chart beside it.
    """
    shown = Shown(profile, cluster_colours(document, profile.indicator))
    variables = list(profile.variables)
    titles = profile.variable_titles
    sizes = [f"{size:,}" for size in profile.sizes]
    strengths = departures(profile, statistic)[shown.with_overall]
    measures = Axis(["Rows", *titles])
    wordings = [
        np.c_[sizes, figure_texts(profile, statistic, True, coarse)][shown.with_overall] for coarse in (False, True)
    ]
    widest = [max(set(texts.flat), key=text_width) for texts in wordings]
    can_flip = len(variables) >= len(shown.names) - 1

    def arrangements(room: Room, headed: Shown, flips: Sequence[bool]) -> Iterator[_Arranged]:
        names = headed.key(room) if named else NO_LEGEND
        room = replace(room, height=room.height - names.height)
        beside = replace(room, longest_label=_LABELS_SHARE * room.width) if headed.is_brief else room
        clusters = Axis(headed.headings, swatches=headed.swatches)
        for texts, text in zip(wordings, widest, strict=True):
            for flipped in flips:
                grid = Grid(beside, measures, clusters, text) if flipped else Grid(room, clusters, measures, text)
                yield _Arranged(grid, flipped, texts, names)

    def arranged(room: Room) -> _Arranged:
        """The first that has room for its numbers: as it is or flipped, with all digits or one less.

        On paper, one with level headings comes first, even if the clusters' names must go to a legend for it.
        """

        def fits(arrangement: _Arranged) -> bool:
            return arrangement.grid.has_numbers and arrangement.grid.width <= room.width + 1

        usual = partial(arrangements, room, shown, (False, True) if can_flip else (False,))
        if room.paper:
            brief = arrangements(room, replace(shown, is_brief=True), (True,)) if can_flip and room.key else ()
            for arrangement in chain(usual(), brief):
                if fits(arrangement) and arrangement.grid.is_level:
                    return arrangement
        for arrangement in usual():
            if fits(arrangement):
                break
        return arrangement

    def draw(room: Room) -> Drawing:
        bar = LINE + 2 if room.paper and room.key else 0
        grid, flipped, texts, names = arranged(replace(room, height=room.height - bar))
        for (i, j), text in np.ndenumerate(texts):
            fill = tint(strengths[i, j - 1], room.ink) if j else room.ink.paper
            grid.cell(*((j, i) if flipped else (i, j)), fill, str(text))

        def hit(x: float, y: float) -> Hit | None:
            i, j = (grid.at(x, y) or (-1, -1))[:: -1 if flipped else 1]
            on_variable = 1 <= j <= len(variables)
            if not 0 <= i < len(shown.names):
                return Hit(f"{titles[j - 1]}\nClick to map it", value=variables[j - 1]) if on_variable else None
            if not on_variable:
                return shown.hit(i)
            summary = profile.variables[variables[j - 1]]
            code = shown.with_overall[i]
            return shown.hit(
                i,
                f"\n{titles[j - 1]}: mean {number(summary.means[code])} (z = {summary.z_scores[code]:+.2f}), "
                f"median {number(summary.medians[code])}, SD {number(summary.sds[code])}"
                f"\non {summary.counts[code]:,} rows",
            )

        def highlight(counts: Sequence[np.ndarray]) -> list[Mark]:
            shares = shown.shares(counts).items()
            if flipped:
                return [mark for i, share in shares for mark in grid.selected(0, i, share)]
            return [mark for i, share in shares for mark in grid.selected(i, 0, share, grid.columns)]

        drawing = grid.drawing()
        drawing.hit = hit
        drawing.groups = shown.groups
        drawing.highlight = highlight
        if bar:
            ends = ("no spread", "twice the overall") if statistic == "sds" else ("−2 SD", "+2 SD")
            marks = colour_bar(0, room.width, lambda at: tint(2 * at - 1, room.ink), ends, room.ink)
            drawing.marks += moved([*marks, *moved(names.marks, 0, bar)], 0, grid.bottom + 3)
            drawing.height += bar + names.height
        return drawing

    title = f"{STATISTICS[statistic]}{subject} by cluster of {profile.title}{profile.weighted}"
    size = min(170 + 56 * len(variables), 680), 80 + 21 * min(max(len(shown.names), len(variables)), 28)
    return Chart(title, _READINGS[statistic] + shown.cut, draw, size, ProfileResult(profile).tables)


def description_chart(document: Document, profile: Profile) -> Chart:
    """Each cluster's size, and the variables that set it apart."""
    shown = Shown(profile, cluster_colours(document, profile.indicator))
    masses = profile.sizes if profile.totals is None else profile.totals
    shares = [f"{share:.0%}" if share >= 0.005 else "<1%" for share in masses[shown.codes] / (masses[-1] or 1)]
    lines = []
    for name, code in zip(shown.names, shown.codes, strict=False):
        words = profile.descriptions[code]
        if profile.is_named_by_description(code):
            lines.append(f"{profile.labels.texts[code]} {words}")
        else:
            lines.append(f"{name}: {words}")

    def draw(room: Room) -> Drawing:
        marks: list[Mark] = []
        left = 20 + max(map(text_width, shares)) + 8
        tops = [0.0]
        for i, text in enumerate(lines):
            y = tops[-1]
            depth = len(wrapped(text, room.width - left)) * LEADING + 4
            if room.fit and y + depth + (LEADING if i < len(lines) - 1 else 0) > room.height:
                marks.append(
                    Text(left, y, room.width - left, LEADING, f"and {len(lines) - i} more", room.ink.muted, "left")
                )
                break
            marks += [
                Rect(0, y + 1.5, 11, 11, shown.swatches[i]),
                Text(16, y, left - 24, LEADING, shares[i], room.ink.muted, "right"),
                *paragraph(left, y, room.width - left, text, room.ink.text),
            ]
            tops.append(y + depth)

        def hit(x: float, y: float) -> Hit | None:
            return shown.hit(int(np.searchsorted(tops, y, "right")) - 1) if 0 <= y < tops[-1] else None

        def highlight(counts: Sequence[np.ndarray]) -> list[Mark]:
            chosen = shown.shares(counts).items()
            return [
                Rect(0, tops[i] + LEADING, (left - 8) * share, 2, SELECTED) for i, share in chosen if i < len(tops) - 1
            ]

        return Drawing(room.width, tops[-1], marks, hit, groups=shown.groups, highlight=highlight)

    note = "“High” and “low” are at least 0.5 standard deviations from the overall mean. “Very” is at least 1.5."
    title = f"The clusters of {profile.title}{profile.weighted}"
    return Chart(title, note + shown.cut, draw, (520, LINE * len(lines)), ProfileResult(profile).tables)
