"""A chart as plain marks in pixels. It is laid out once, and painted by Qt on screen and by matplotlib in figures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from geomatch.render.ink import Ink

FONT_SIZE = 11
LINE = 18


class Rect(NamedTuple):
    """Colours are #rrggbb or #rrggbbaa."""

    x: float
    y: float
    w: float
    h: float
    fill: str | None
    stroke: str | None = None


class Shape(NamedTuple):
    """A polygon if it has a fill, else a line."""

    points: np.ndarray
    fill: str | None
    stroke: str | None = None
    width: float = 1.0


class Text(NamedTuple):
    """Centred across its box. Turned text reads upwards, and `left` is then the bottom."""

    x: float
    y: float
    w: float
    h: float
    text: str
    colour: str
    align: Literal["left", "center", "right"] = "center"
    bold: bool = False
    turned: bool = False


Mark = Rect | Shape | Text


class Hit(NamedTuple):
    """What lies under the pointer: its tooltip, the rows that a click selects, and a value for the chart's owner."""

    tip: str
    rows: Callable[[], np.ndarray] | None = None
    value: Any = None


@dataclass(frozen=True)
class Room:
    """With `fit`, a chart shrinks to the room and drops what no longer fits. Without, it grows and is scrolled."""

    width: float
    height: float
    ink: Ink
    fit: bool = False
    longest_label: float = 130


@dataclass
class Drawing:
    """`frozen` is the width and height of the headings, which stay in view.

    `groups` are arrays of codes, each with its number of groups, and `highlight` turns their selected counts into
    marks. `between` gives the rows that a drag from one height to another takes.
    """

    width: float
    height: float
    marks: list[Mark]
    hit: Callable[[float, float], Hit | None] = lambda x, y: None
    frozen: tuple[float, float] = (0, 0)
    groups: list[tuple[np.ndarray, int]] = field(default_factory=list)
    highlight: Callable[[Sequence[np.ndarray]], list[Mark]] = lambda counts: []
    between: Callable[[float, float], np.ndarray] | None = None


@dataclass(frozen=True)
class Chart:
    """The costly part is done. `draw` lays it out, `size` suits a figure, and `table` gives its numbers."""

    title: str
    note: str
    draw: Callable[[Room], Drawing]
    size: tuple[float, float] = (640, 420)
    table: Callable[[], Mapping[str, Sequence[Any]]] = dict


def text_width(text: str) -> float:
    """An upper estimate that needs no font."""
    return FONT_SIZE * sum(
        0.33 if c in " .,:;'|!iljI()" else 0.98 if c in "MWmw%@→" or c > "\u2e7f" else 0.72 if c.isupper() else 0.63
        for c in text
    )


def dot(x: float, y: float, radius: float, fill: str, stroke: str | None = None) -> Shape:
    angles = np.linspace(0, 2 * np.pi, 17)
    return Shape(np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)]), fill, stroke, 1.5)


def line(x0: float, y0: float, x1: float, y1: float, colour: str) -> Shape:
    return Shape(np.array([[x0, y0], [x1, y1]], float), None, colour)
