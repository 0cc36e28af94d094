"""A profile as box plots: a panel for each variable, and in it a box for each cluster."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from geomatch.analysis.profiles import Profile
from geomatch.core.errors import GeomatchError
from geomatch.core.formatting import number
from geomatch.document.document import Document
from geomatch.maps.colours import cluster_colours
from geomatch.render.charts.drawing import (
    LEADING,
    LINE,
    Chart,
    Drawing,
    Hit,
    Mark,
    Rect,
    Room,
    Shape,
    Text,
    line,
    moved,
    paragraph,
    text_width,
    wrapped,
)
from geomatch.render.charts.legend import NO_LEGEND
from geomatch.render.charts.profile import Shown
from geomatch.render.charts.scale import Scale
from geomatch.render.ink import SELECTED, Ink, readable_on
from geomatch.results.profiles import BOX_FIGURES, ProfileResult, box_table
from geomatch.stats.profiles import Summary

_MOST = 40
_GAP = 14
_NARROWEST = 110


def box_chart(document: Document, profile: Profile, subject: str = "", named: bool = True) -> Chart:
    """The box plots of a profile. It takes what `profile_chart` does."""
    shown = Shown(profile, cluster_colours(document, profile.indicator), _MOST)
    variables = list(profile.variables)
    titles = profile.variable_titles
    count = len(shown.headings)

    def draw(room: Room) -> Drawing:
        names = shown.key(room) if named else NO_LEGEND
        room = replace(room, height=room.height - names.height)
        ink = room.ink
        label_width = min(max(map(text_width, shown.headings)), room.longest_label)
        left = label_width + 8
        across = int(np.clip((room.width - left + _GAP) // (_NARROWEST + _GAP), 1, len(variables)))
        needed = count * 13 + 2 * LEADING + LINE + 8
        while (
            room.fit
            and math.ceil(len(variables) / across) * needed > room.height
            and room.width - left > 70 * (across + 1)
        ):
            across += 1
        down = math.ceil(len(variables) / across)
        across = math.ceil(len(variables) / down)
        pitch = (room.width - left - 4 + _GAP) / across
        head = LEADING * max(len(wrapped(name, pitch - _GAP, bold=True)) for name in titles) + 2
        lines = max(len(wrapped(name, label_width, 3 if room.paper else 1)) for name in shown.headings)
        step = min((room.height / down - head - LINE - 6) / count, 24)
        if not room.fit:
            step = max(step, 13 * lines + 1)
        elif step < 13:
            raise GeomatchError(
                f"The figure is not tall enough for {count * len(variables)} boxes. Make it taller or wider."
            )
        depth = head + count * step + LINE + 6
        marks = moved(names.marks, 0, down * depth)
        for panel, (name, summary) in enumerate(zip(titles, profile.variables.values(), strict=True)):
            x = left + panel % across * pitch
            top = panel // across * depth + head
            marks += paragraph(x, top - head, pitch - _GAP, name, ink.text, bold=True)
            marks += _boxes(summary, shown, x, top, pitch - _GAP, step, ink)
        for row in range(down):
            for i, name in enumerate(shown.headings):
                texts = wrapped(name, label_width, int(step // 13))
                y = row * depth + head + (i + 0.5) * step - 6.5 * len(texts)
                marks += [Text(0, y + 13 * n, label_width, 13, text, ink.text, "right") for n, text in enumerate(texts)]

        def hit(x: float, y: float) -> Hit | None:
            panel = int(y // depth) * across + int((x - left) // pitch)
            i = int((y % depth - head) // step)
            if not (0 <= y < down * depth and i < count):
                return None
            if x < left:
                return shown.hit(i) if i >= 0 else None
            if panel >= len(variables) or x >= left + across * pitch:
                return None
            if i < 0:
                return Hit(f"{titles[panel]}\nClick to map it", value=variables[panel])
            summary = profile.variables[variables[panel]]
            code = shown.with_overall[i]
            return shown.hit(
                i,
                f"\n{titles[panel]}: median {number(summary.medians[code])}"
                f"\nquartiles {number(summary.first_quartiles[code])} and {number(summary.third_quartiles[code])}"
                f"\nfrom {number(summary.minima[code])} to {number(summary.maxima[code])}",
            )

        def highlight(counts: Sequence[np.ndarray]) -> list[Mark]:
            return [
                Rect(left - 6, row * depth + head + (i + 1 - share) * step, 3, share * step, SELECTED)
                for i, share in shown.shares(counts).items()
                for row in range(down)
            ]

        return Drawing(room.width, down * depth + names.height, marks, hit, groups=shown.groups, highlight=highlight)

    note = (
        "A box shows the median and the quartiles. Whiskers reach the values within 1.5 times the interquartile range."
    )
    size = 640, math.ceil(len(variables) / 4) * (44 + 15 * count)
    title = f"Distributions{subject} by cluster of {profile.title}{profile.weighted}"
    return Chart(title, note + shown.cut, draw, size, lambda: [box_table(profile), *ProfileResult(profile).tables()])


def _boxes(summary: Summary, shown: Shown, x: float, top: float, width: float, step: float, ink: Ink) -> list[Mark]:
    """One variable's axis and boxes."""
    figures = np.column_stack([getattr(summary, name)[shown.with_overall] for name in BOX_FIGURES])
    if np.isnan(figures).all():
        return [Text(x, top, width, LINE, "no values", ink.muted, "left")]
    scale = Scale(np.nanmin(figures), np.nanmax(figures), x, x + width)
    marks = scale.level(top, top + len(figures) * step, ink)
    half = min(0.36 * step, 7)
    for i, colour in enumerate([*shown.swatches, ink.haze]):
        if not np.isnan(figures[i]).any():
            low, first, median, third, high = scale.at(figures[i])
            y = top + (i + 0.5) * step
            stroke = readable_on(colour) if first + 1.5 < median < third - 1.5 else ink.text
            marks += [
                line(low, y, high, y, ink.muted),
                Rect(first, y - half, max(third - first, 1), 2 * half, colour),
                Shape(np.array([[median, y - half + 0.7], [median, y + half - 0.7]]), None, stroke, 1.5),
            ]
    return marks
