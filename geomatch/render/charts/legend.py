"""Legends of figures: swatches in columns, and the colour bar of a heat map."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from geomatch.render.charts.drawing import LEADING, LINE, Mark, Rect, Text, paragraph, text_width
from geomatch.render.ink import Ink

MAX_ENTRIES = 120
_SWATCH = 15
_GUTTER = 10


class LegendEntry(NamedTuple):
    """Where there is no room for all, the entries of least `size` are left out."""

    text: str
    colour: str
    size: float


class Legend(NamedTuple):
    marks: list[Mark]
    height: float


NO_LEGEND = Legend([], 0)


def column_width(entries: Sequence[LegendEntry]) -> float:
    """The width of a column in which none of the entries is wrapped."""
    return _SWATCH + _GUTTER + max((text_width(entry.text) for entry in _largest(entries, MAX_ENTRIES)), default=0)


def legend(entries: Sequence[LegendEntry], width: float, height: float, ink: Ink) -> Legend:
    """The entries in as many columns as fit `width`. Those that `height` has no room for are counted instead."""
    largest = _largest(entries, MAX_ENTRIES)
    for count in range(len(largest), 0, -1):
        marks, depth = _columns(_largest(largest, count), width, ink)
        if left_out := len(entries) - count:
            marks.append(Text(0, depth, width, LEADING, f"and {left_out:,} smaller", ink.muted, "left"))
            depth += LEADING
        if depth <= height:
            return Legend(marks, depth)
    return NO_LEGEND


def _largest(entries: Sequence[LegendEntry], count: int) -> list[LegendEntry]:
    sizes = np.array([entry.size for entry in entries], float)
    return [entries[i] for i in np.sort(np.argsort(-sizes, kind="stable")[:count])]


def _columns(entries: Sequence[LegendEntry], width: float, ink: Ink) -> Legend:
    natural = column_width(entries)
    across = max(int((width + _GUTTER) // natural), 1)
    down = math.ceil(len(entries) / across)
    pitch = min((width + _GUTTER) / across, natural + 20)
    marks: list[Mark] = []
    depth = 0.0
    for column, start in enumerate(range(0, len(entries), down)):
        x = column * pitch
        y = 0.0
        for entry in entries[start : start + down]:
            lines = paragraph(x + _SWATCH, y, pitch - _SWATCH - _GUTTER, entry.text, ink.text)
            marks += [Rect(x, y + 1.5, 11, 11, entry.colour, ink.muted + "80"), *lines]
            y += max(len(lines), 1) * LEADING + 2
        depth = max(depth, y)
    return Legend(marks, depth)


def colour_bar(y: float, width: float, tint: Callable[[float], str], ends: tuple[str, str], ink: Ink) -> list[Mark]:
    """A ramp between its two `ends`, one `LINE` high. `tint` gives the colour from 0 to 1 along it."""
    before, after = (text_width(text) + 5 for text in ends)
    step = min(width - before - after, 99) / 9
    if step < 3:
        return []
    return [
        Text(0, y, before - 5, LINE, ends[0], ink.muted, "left"),
        *(Rect(before + i * step, y + 5, step, 8, tint(i / 8)) for i in range(9)),
        Text(before + 9 * step + 5, y, after - 5, LINE, ends[1], ink.muted, "left"),
    ]
