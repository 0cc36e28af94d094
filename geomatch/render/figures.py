"""Charts as matplotlib figures, and figures as files."""

import io
import textwrap
import warnings
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from geomatch.errors import GeomatchError
from geomatch.render.charts.drawing import FONT_SIZE, LINE, Chart, Mark, Rect, Room, Shape, Text, text_width
from geomatch.render.ink import LIGHT

FORMATS = ("png", "svg", "pdf")
PIXELS_PER_INCH = 96
MARGIN = 12
_POINTS = 72 / PIXELS_PER_INCH
_FALLBACKS = ("Noto Sans CJK SC", "Microsoft YaHei", "PingFang SC", "Hiragino Sans", "Arial Unicode MS", "Noto Sans")


@cache
def _families() -> list[str]:
    installed = set(font_manager.get_font_names())
    return ["DejaVu Sans", *(name for name in _FALLBACKS if name in installed)]


def page(width: float, height: float) -> tuple[Figure, Axes]:
    """A figure, with axes over all of it that count pixels from the top left."""
    figure = Figure((width / PIXELS_PER_INCH, height / PIXELS_PER_INCH), PIXELS_PER_INCH, facecolor=LIGHT.paper)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0), zorder=1)
    axes.set_axis_off()
    return figure, axes


def write(axes: Axes, x: float, y: float, text: str, size: float = FONT_SIZE, **style: Any) -> None:
    """Users' text is never read as mathematics."""
    axes.text(
        x, y, text, fontsize=size * _POINTS, family=_families(), parse_math=False, usetex=False, zorder=9, **style
    )


def wrapped(text: str, width: float) -> list[str]:
    return textwrap.wrap(text, max(int(len(text) * width / (text_width(text) or 1)), 10))


def heading(axes: Axes, x: float, y: float, title: str, notes: Sequence[str]) -> None:
    write(axes, x, y + 10, title, 14, weight="bold", va="center", color=LIGHT.text)
    for i, note in enumerate(notes):
        write(axes, x, y + 29 + 15 * i, note, va="center", color=LIGHT.muted)


def paint(axes: Axes, marks: Sequence[Mark], dx: float = 0, dy: float = 0) -> None:
    def kind(mark: Mark) -> str:
        return "line" if isinstance(mark, Shape) and mark.fill is None else "area"

    for mark in marks:
        if isinstance(mark, Text):
            along = {"left": 0, "center": 0.5, "right": 1}[mark.align]
            x, y = (0.5, 1 - along) if mark.turned else (along, 0.5)
            style: dict[str, Any] = {
                "ha": mark.align,
                "va": "center",
                "rotation": 90 * mark.turned,
                "rotation_mode": "anchor",
            }
            weight = "bold" if mark.bold else "normal"
            write(
                axes,
                dx + mark.x + x * mark.w,
                dy + mark.y + y * mark.h,
                mark.text,
                color=mark.colour,
                weight=weight,
                **style,
            )
    for what, run in groupby((mark for mark in marks if not isinstance(mark, Text)), kind):
        shapes = [_as_shape(mark) for mark in run]
        points = [shape.points + np.array([dx, dy]) for shape in shapes]
        if what == "line":
            for shape, xy in zip(shapes, points, strict=True):
                axes.add_line(Line2D(*xy.T, color=shape.stroke, linewidth=shape.width * _POINTS, zorder=2))
        else:
            fills, strokes = [s.fill or "none" for s in shapes], [s.stroke or "none" for s in shapes]
            widths = [shape.width * _POINTS for shape in shapes]
            axes.add_collection(
                PolyCollection(points, facecolors=fills, edgecolors=strokes, linewidths=widths, zorder=2), False
            )


def _as_shape(mark: Rect | Shape) -> Shape:
    if isinstance(mark, Shape):
        return mark
    corners = np.array([[0, 0], [mark.w, 0], [mark.w, mark.h], [0, mark.h]]) + np.array([mark.x, mark.y])
    return Shape(corners, mark.fill, mark.stroke)


def chart_figure(charts: Sequence[Chart], selected: np.ndarray | None = None) -> Figure:
    """One under another."""
    drawings = [chart.draw(Room(*chart.size, LIGHT, longest_label=600)) for chart in charts]
    width = max(360, *(d.width for d in drawings), *(1.42 * text_width(chart.title) for chart in charts))
    notes = [wrapped(chart.note, width) for chart in charts]
    heads = [LINE + 12 + 15 * len(lines) for lines in notes]
    figure, axes = page(width + 2 * MARGIN, sum(heads) + sum(d.height + MARGIN for d in drawings) + MARGIN)
    y: float = MARGIN
    for chart, drawing, lines, head in zip(charts, drawings, notes, heads, strict=True):
        heading(axes, MARGIN, y, chart.title, lines)
        marks = drawing.marks
        if selected is not None and selected.any():
            marks = marks + drawing.highlight([np.bincount(c[selected], minlength=k) for c, k in drawing.groups])
        paint(axes, marks, MARGIN, y + head)
        y += head + drawing.height + MARGIN
    return figure


def to_bytes(figure: Figure, suffix: str, dpi: float = 2 * PIXELS_PER_INCH) -> bytes:
    kind = suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise GeomatchError(f"A figure is saved as .png, .svg or .pdf, not “{suffix}”.")
    buffer = io.BytesIO()
    options = {"pil_kwargs": {"compress_level": 2}} if kind == "png" else {}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(buffer, format=kind, dpi=min(dpi, 8000 / max(figure.get_size_inches())), **options)  # type: ignore[arg-type]
    return buffer.getvalue()
