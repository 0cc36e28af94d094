"""The layout that all heat maps share."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from geomatch.render.charts.drawing import LEADING, LINE, Drawing, Mark, Rect, Room, Text, text_width, wrapped
from geomatch.render.ink import DARK, SELECTED, Ink, mixed, readable_on

MAX_SIDE = 150
CLOSE = 12.5
_SWATCH = 9
_WORD = re.compile(r"[^\s_/-]+|[_/-]")


@dataclass(frozen=True)
class Axis:
    """The `brief` labels stand in for those that are too long to show."""

    labels: Sequence[str]
    title: str = ""
    swatches: Sequence[str] = ()
    brief: Sequence[str] = ()

    @property
    def margin(self) -> float:
        """The room that the title and the swatches take."""
        return (LINE if self.title else 0) + (_SWATCH if self.swatches else 0)

    def part(self, start: int, stop: int) -> "Axis":
        """The axis of some of the labels."""
        return Axis(self.labels[start:stop], self.title, self.swatches[start:stop], self.brief[start:stop])


class Grid:
    """`widest` is the longest text of a cell, and `extra` the room that is kept to the right of the last column.

    The rows' labels give up width, down to the `narrowest`, where that lets all the columns fit.
    Long labels are wrapped. Where the rows or columns are too close for that, they are shortened and then thinned.
    """

    def __init__(
        self, room: Room, rows: Axis, columns: Axis, widest: str, extra: float = 0, narrowest: float = math.inf
    ) -> None:
        self.ink = room.ink
        self.rows = len(rows.labels)
        self.columns = len(columns.labels)
        self._needs = text_width(widest) + 2
        down = min(max(map(text_width, rows.labels), default=0), room.longest_label)
        spare = room.width - rows.margin - 5 - extra - self._needs * self.columns
        if spare >= narrowest or (room.paper and spare >= 0.65 * down):
            down = min(down, spare)
        self.left = rows.margin + down + 4
        free = (room.width - self.left - extra - 1) / max(self.columns, 1)
        self.w = min(
            max(free, 0.5 if room.fit or room.paper else self._needs), max(math.inf if room.paper else 76, self._needs)
        )
        self.top, headings = self._column_headings(columns, room)
        lines = max((len(wrapped(label, down, _most_lines(room))) for label in rows.labels), default=1)
        least = max(15, lines * CLOSE + 2)
        self.h = min(max((room.height - self.top - 1) / max(self.rows, 1), 0.2 if room.fit else least), max(30, least))
        self.right = self.left + self.w * self.columns
        self.bottom = self.top + self.h * self.rows
        self.width = self.right + extra + 1
        self.marks: list[Mark] = [
            Rect(self.left, self.top, self.right - self.left, self.bottom - self.top, self.ink.canvas),
            *headings,
            *self._row_headings(rows, room, down),
        ]

    @property
    def has_numbers(self) -> bool:
        """Whether the cells are large enough for their texts."""
        return self.w >= self._needs - 1 and self.h >= CLOSE

    @property
    def is_level(self) -> bool:
        """Whether no heading is turned. The rows' title always is."""
        return not any(isinstance(mark, Text) and mark.turned and not mark.bold for mark in self.marks)

    def _row_headings(self, axis: Axis, room: Room, width: float) -> list[Mark]:
        marks: list[Mark] = []
        if axis.title:
            shown = self.bottom if room.paper else min(self.bottom, room.height)
            top = max(min(self.top, shown - text_width(axis.title, bold=True)), 0)
            marks.append(Text(0, top, LEADING, shown - top, axis.title, self.ink.muted, bold=True, turned=True))
        for i in range(0, self.rows, math.ceil(CLOSE / self.h)):
            lines = wrapped(axis.labels[i], width, max(int(self.h // CLOSE), 1))
            for text, y in _centred(lines, self.top + (i + 0.5) * self.h):
                marks.append(Text(LINE if axis.title else 0, y, width, CLOSE, text, self.ink.text, "right"))
        for i, colour in enumerate(axis.swatches):
            _, y, _, height = self.box(i, 0)
            marks.append(Rect(self.left - _SWATCH, y, _SWATCH - 2, height, colour))
        return marks

    def _column_headings(self, axis: Axis, room: Room) -> tuple[float, list[Mark]]:
        """Their height and their marks. They are wrapped, and turned only where a word outgrows its column."""
        start = LINE if axis.title else 0
        marks = list[Mark]()
        if axis.title:
            end = min(self.left + self.w * self.columns, room.width)
            width = min(max(end - self.left, text_width(axis.title, bold=True)), room.width)
            left = min(self.left, room.width - width)
            marks.append(Text(left, 0, width, LINE, axis.title, self.ink.muted, bold=True))
        if axis.brief and max(map(text_width, axis.labels)) > room.longest_label:
            axis = replace(axis, labels=axis.brief)
        level = [wrapped(label, self.w - 2, 6 if room.paper else 3) for label in axis.labels]
        if all(map(_keeps_words, level, axis.labels)):
            depth: float = max(map(len, level), default=1) * CLOSE
            for j, lines in enumerate(level):
                for text, y in _centred(lines, start + depth - len(lines) * CLOSE / 2):
                    marks.append(Text(self.left + j * self.w, y, self.w - 1, CLOSE, text, self.ink.text))
        else:
            depth = min(max(map(text_width, axis.labels)), room.longest_label, room.height / 3 if room.fit else 200)
            for j in range(0, self.columns, math.ceil(CLOSE / self.w)):
                lines = wrapped(axis.labels[j], depth, max(int(self.w // CLOSE), 1))
                for text, x in _centred(lines, self.left + (j + 0.5) * self.w):
                    marks.append(Text(x, start, CLOSE, depth, text, self.ink.text, "left", turned=True))
        top = axis.margin + depth + 4
        for j, colour in enumerate(axis.swatches):
            marks.append(Rect(self.left + j * self.w, top - _SWATCH, max(self.w - 1, 0.5), _SWATCH - 2, colour))
        return top, marks

    def box(self, i: int, j: int) -> tuple[float, float, float, float]:
        gap = 1 if min(self.w, self.h) > 8 else 0
        return self.left + j * self.w, self.top + i * self.h, self.w - gap, self.h - gap

    def cell(self, i: int, j: int, fill: str, text: str, bold: bool = False) -> None:
        x, y, w, h = self.box(i, j)
        self.marks.append(Rect(x, y, w, h, fill))
        if text and self.has_numbers:
            self.marks.append(Text(x - 4, y, w + 8, h, text, readable_on(fill), bold=bold))

    def selected(self, i: int, j: int, share: float, across: int = 1) -> list[Mark]:
        """A bar along the lower edge of `across` cells, clear of their digits, for the `share` that is selected."""
        x, y, w, h = self.box(i, j)
        width = w + (across - 1) * self.w
        depth = min(h, 3) if h >= 18 or not self.has_numbers else 2
        track = mixed(SELECTED, self.ink.paper, 0.6)
        return [
            Rect(x, y + h - depth + 1, width, depth, track),
            Rect(x, y + h - depth + 1, max(width * share, 1), depth, SELECTED),
        ]

    def at(self, x: float, y: float) -> tuple[int, int] | None:
        """-1 stands for a heading, and the column after the last for the room beside it."""
        i = max(int((y - self.top) // self.h), -1)
        j = min(max(int((x - self.left) // self.w), -1), self.columns)
        return None if i >= self.rows or x > self.width or (i < 0 and j in (-1, self.columns)) else (i, j)

    def drawing(self) -> Drawing:
        return Drawing(self.width, self.bottom + 1, self.marks, frozen=(self.left, self.top))


def _keeps_words(lines: Sequence[str], label: str) -> bool:
    """Whether the lines hold all of the label, broken only at spaces and after joints such as an underscore."""
    return _WORD.findall(" ".join(lines)) == _WORD.findall(label)


def _most_lines(room: Room) -> int:
    return 6 if room.paper else 2


def _centred(lines: Sequence[str], middle: float) -> list[tuple[str, float]]:
    """Each line with where it starts, so that the block is centred on `middle`."""
    return [(text, middle + (i - len(lines) / 2) * CLOSE) for i, text in enumerate(lines)]


def heat(strength: float, ink: Ink, hue: str = "#1b4f9e") -> str:
    """A cell's colour, from nearly the background at a `strength` of 0 to the `hue` at 1."""
    hue = mixed(hue, "#ffffff", 0.3) if ink is DARK else hue
    return mixed(ink.canvas, hue, 0.08 + 0.92 * min(max(strength, 0), 1))
