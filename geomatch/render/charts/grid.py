"""The layout that all heat maps share."""

from collections.abc import Sequence
from dataclasses import dataclass

from geomatch.render.charts.drawing import LINE, Drawing, Mark, Rect, Room, Text, text_width
from geomatch.render.ink import DARK, Ink, mixed, readable_on

MAX_SIDE = 150


@dataclass(frozen=True)
class Axis:
    labels: Sequence[str]
    title: str = ""
    swatches: Sequence[str] = ()


class Grid:
    """`widest` is the longest text of a cell, and `extra` the room that is kept to the right of the last column."""

    def __init__(self, room: Room, rows: Axis, columns: Axis, widest: str, extra: float = 0) -> None:
        self.ink, self.rows, self.columns = room.ink, len(rows.labels), len(columns.labels)
        across, down = (max(map(text_width, axis.labels), default=0) for axis in (columns, rows))
        self.left = LINE * bool(rows.title) + min(down, room.longest_label) + 6 + 9 * bool(rows.swatches)
        self._needs = text_width(widest) + 3
        free = (room.width - self.left - extra - 1) / max(self.columns, 1)
        self.w = min(max(free, 2 if room.fit else self._needs), max(76, self._needs))
        turned = across > self.w + 5
        self.top: float = LINE * bool(columns.title) + 9 * bool(columns.swatches)
        self.top += min(across, room.longest_label) + 6 if turned else LINE
        self.h = min(max((room.height - self.top - 1) / max(self.rows, 1), 2 if room.fit else 15), 30)
        self.right, self.bottom = self.left + self.w * self.columns, self.top + self.h * self.rows
        self.width = self.right + extra + 1
        self.marks: list[Mark] = [
            Rect(self.left, self.top, self.right - self.left, self.bottom - self.top, self.ink.canvas)
        ]
        self._label_rows(rows, room)
        self._label_columns(columns, room, turned)

    def _label_rows(self, axis: Axis, room: Room) -> None:
        start, chip = LINE * bool(axis.title), 9 * bool(axis.swatches)
        if axis.title:
            height = min(self.bottom, room.height) - self.top
            height = max(height, text_width(axis.title) * 1.15)
            self.marks.append(Text(0, self.top, LINE, height, axis.title, self.ink.muted, bold=True, turned=True))
        for i in range(0, self.rows, -int(-11 // self.h)):
            y = self.top + (i + 0.5) * self.h - LINE / 2
            self.marks.append(
                Text(start, y, self.left - start - chip - 4, LINE, axis.labels[i], self.ink.text, "right")
            )
        for i, colour in enumerate(axis.swatches):
            self.marks.append(Rect(self.left - 9, self.top + i * self.h, 7, self.h - 1, colour))

    def _label_columns(self, axis: Axis, room: Room, turned: bool) -> None:
        start, chip = LINE * bool(axis.title), 9 * bool(axis.swatches)
        if axis.title:
            width = max(min(self.right, room.width) - self.left, text_width(axis.title) * 1.15)
            self.marks.append(Text(self.left, 0, width, LINE, axis.title, self.ink.muted, bold=True))
        for j in range(0, self.columns, -int(-11 // self.w)):
            middle, text = self.left + (j + 0.5) * self.w, axis.labels[j]
            if turned:
                height = self.top - start - chip - 4
                self.marks.append(
                    Text(middle - LINE / 2, start, LINE, height, text, self.ink.text, "left", turned=True)
                )
            else:
                self.marks.append(Text(middle - self.w / 2 - 4, start, self.w + 8, LINE, text, self.ink.text))
        for j, colour in enumerate(axis.swatches):
            self.marks.append(Rect(self.left + j * self.w, self.top - 9, self.w - 1, 7, colour))

    def box(self, i: int, j: int) -> tuple[float, float, float, float]:
        gap = 1 if min(self.w, self.h) > 8 else 0
        return self.left + j * self.w, self.top + i * self.h, self.w - gap, self.h - gap

    def cell(self, i: int, j: int, fill: str, text: str, bold: bool = False) -> None:
        x, y, w, h = self.box(i, j)
        self.marks.append(Rect(x, y, w, h, fill))
        if text and self.w >= self._needs - 3 and self.h >= 12:
            self.marks.append(Text(x - 4, y, w + 8, h, text, readable_on(fill), bold=bold))

    def at(self, x: float, y: float) -> tuple[int, int] | None:
        """-1 stands for a heading, and the column after the last for the room beside it."""
        i, j = max(int((y - self.top) // self.h), -1), min(max(int((x - self.left) // self.w), -1), self.columns)
        return None if i >= self.rows or x > self.width or (i < 0 and j in (-1, self.columns)) else (i, j)

    def drawing(self) -> Drawing:
        return Drawing(self.width, self.bottom + 1, self.marks, frozen=(self.left, self.top))


def heat(strength: float, ink: Ink, hue: str = "#1b4f9e") -> str:
    hue = mixed(hue, "#ffffff", 0.3) if ink is DARK else hue
    return mixed(ink.canvas, hue, 0.08 + 0.92 * min(max(strength, 0), 1))
