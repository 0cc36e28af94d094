"""A chart as plain marks in pixels. It is laid out once, and painted by Qt on screen and by matplotlib in figures."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np

from geomatch.core.tables import Table
from geomatch.document.charts import ChartSpec
from geomatch.render.ink import Ink

FONT_SIZE = 11
LINE = 18
LEADING = 14
_WIDTHS = (
    ("iljIJ'", 0.3),
    (" .,", 0.32),
    (":;|/\\-f()[]", 0.37),
    ("tr!", 0.41),
    ("csz–", 0.55),
    ("aeovxykFLPTYE", 0.62),
    ("ABCKRSVXZ", 0.69),
    ("w+=<>#~^&×±−→↑↓M", 0.85),
    ("Wm%@—…æœÆŒ", 1.0),
)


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
    """With `fit`, a chart shrinks to the room and drops what no longer fits. Without, it grows and is scrolled.

    On `paper` it never outgrows the width, and its labels are wrapped. `key` asks for its legend.
    """

    width: float
    height: float
    ink: Ink
    fit: bool = False
    longest_label: float = 130
    paper: bool = False
    key: bool = True


@dataclass
class Drawing:
    """`frozen` is the width and height of the headings, which stay in view.

    `groups` are arrays of codes, each with its number of groups, and `highlight` turns their selected counts into
    marks. `between` gives the rows that a drag from one height to another takes. On an overlay, the rows' `sizes`
    are added up in place of counting them.
    """

    width: float
    height: float
    marks: list[Mark]
    hit: Callable[[float, float], Hit | None] = lambda x, y: None
    frozen: tuple[float, float] = (0, 0)
    groups: list[tuple[np.ndarray, int]] = field(default_factory=list)
    highlight: Callable[[Sequence[np.ndarray]], list[Mark]] = lambda counts: []
    between: Callable[[float, float], np.ndarray] | None = None
    sizes: np.ndarray | None = None


@dataclass(frozen=True)
class Chart:
    """The costly part is done. `draw` lays it out, `size` suits a figure, and `tables` gives its numbers."""

    title: str
    note: str
    draw: Callable[[Room], Drawing]
    size: tuple[float, float] = (640, 420)
    tables: Callable[[], list[Table]] = list


@dataclass(frozen=True, eq=False)
class Drawn(ChartSpec):
    """A chart as it stands, for a panel that no record describes."""

    can_be_kept = False

    chart: Chart


@cache
def _character_width(character: str) -> float:
    """In ems of DejaVu Sans, the figures' font, which is wider than those of windows."""
    if unicodedata.combining(character):
        return 0
    base = unicodedata.normalize("NFD", character)[0]
    for characters, width in _WIDTHS:
        if base in characters:
            return width
    if base > "\u03ff":
        return 1.0 if base > "\u04ff" else 0.8
    return 0.79 if base.isupper() else 0.64


def text_width(text: str, bold: bool = False) -> float:
    """An upper estimate in pixels that needs no font."""
    return FONT_SIZE * sum(map(_character_width, text)) * (1.15 if bold else 1)


def _fitting(text: str, width: float, bold: bool) -> int:
    """How many of the first characters fit the width."""
    used = 0.0
    for count, character in enumerate(text):
        used += text_width(character, bold)
        if used > width + 1e-6:
            return count
    return len(text)


def shortened(text: str, width: float, bold: bool = False) -> str:
    """The text or, if that is too wide, its two ends around an ellipsis."""
    if _fitting(text, width, bold) == len(text):
        return text
    room = width - text_width("…", bold)
    start = text[: _fitting(text, 0.6 * room, bold)]
    return f"{start}…{text[len(text) - _fitting(text[::-1], room - text_width(start, bold), bold) :]}"


def wrapped(text: str, width: float, most: int = 12, bold: bool = False) -> list[str]:
    """At most `most` lines no wider than `width`, broken between words where they can be. The last takes the rest."""
    lines: list[str] = []
    rest = " ".join(text.split())
    while (end := _fitting(rest, width, bold)) < len(rest) and len(lines) < most - 1:
        space = rest.rfind(" ", 0, end + 1)
        joint = max(rest.rfind(sign, 0, end) + 1 for sign in "_-/")
        end = space if space > 0 else joint or max(end, 1)
        lines.append(rest[:end].rstrip())
        rest = rest[end:].lstrip()
    return [*lines, shortened(rest, width, bold)] if rest else lines


def wrapped_or(text: str, brief: str, width: float, most: int) -> list[str]:
    """The text wrapped or, where it would have to be shortened, the `brief` one."""
    lines = wrapped(text, width, most + 1)
    return lines if len(lines) <= most else wrapped(brief, width, most)


def paragraph(x: float, y: float, width: float, text: str, colour: str, bold: bool = False) -> list[Text]:
    """The text wrapped to the width, a mark for each line, `LEADING` apart."""
    lines = wrapped(text, width, bold=bold)
    return [Text(x, y + i * LEADING, width, LEADING, text, colour, "left", bold) for i, text in enumerate(lines)]


def moved(marks: Sequence[Mark], dx: float, dy: float) -> list[Mark]:
    """The marks, `dx` to the right and `dy` down."""
    return [
        mark._replace(points=mark.points + np.array([dx, dy]))
        if isinstance(mark, Shape)
        else mark._replace(x=mark.x + dx, y=mark.y + dy)
        for mark in marks
    ]


def dot(x: float, y: float, radius: float, fill: str, stroke: str | None = None) -> Shape:
    """A disc around a point."""
    angles = np.linspace(0, 2 * np.pi, 17)
    return Shape(np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)]), fill, stroke, 1.5)


def line(x0: float, y0: float, x1: float, y1: float, colour: str) -> Shape:
    """A straight line, one pixel wide."""
    return Shape(np.array([[x0, y0], [x1, y1]], float), None, colour)
