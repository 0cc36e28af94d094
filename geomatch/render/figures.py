"""Panels laid out as a figure of a true size. The text keeps its size, and the content makes room for it."""

import io
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from threading import RLock
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from geomatch.core.errors import GeomatchError, counted
from geomatch.document.layout import AUTOMATIC, MM_PER_INCH, Layout
from geomatch.render.charts.drawing import FONT_SIZE, LEADING, Chart, Mark, Room, Text, paragraph, wrapped
from geomatch.render.charts.legend import NO_LEGEND, LegendEntry, legend
from geomatch.render.fonts import is_truetype
from geomatch.render.ink import LIGHT
from geomatch.render.sheet import Sheet

_MARGIN = 4
_GAP = 16
_TITLE_SIZE = 13
_TITLE_LEADING = 17
_LEAST_WIDTH = 70
_LEAST_HEIGHT = 45
FORMATS = ("png", "svg", "pdf")
MAX_PIXELS = 200_000_000
_NOTEBOOK_DPI = 120
# matplotlib's settings and its fonts belong to the process, so one figure is saved at a time.
_SAVING = RLock()


class PaperFigure(Figure):
    """A figure that is saved at `print_dpi` with TrueType fonts, and that a notebook shows without pyplot."""

    print_dpi: float = 300
    editable_text = False

    def savefig(self, fname: Any, **options: Any) -> None:
        """As matplotlib's, but `dpi` is the figure's own unless it is given."""
        families = {family for axes in self.axes for text in axes.texts for family in text.get_fontfamily()}
        # matplotlib would declare PostScript outlines as TrueType too, which makes an invalid PDF.
        kind = 42 if all(map(is_truetype, families)) else 3
        with _SAVING, matplotlib.rc_context({"pdf.fonttype": kind, "ps.fonttype": kind, "savefig.bbox": None}):
            matplotlib.rcParams["text.hinting"] = "none"  # or small text at a low dpi outgrows its place
            if self.editable_text:
                matplotlib.rcParams["svg.fonttype"] = "none"
            super().savefig(fname, **{"dpi": self.print_dpi, **options})

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return to_bytes(self, "png", 2 * _NOTEBOOK_DPI), {"width": round(self.get_figwidth() * _NOTEBOOK_DPI)}


def format_of(suffix: str) -> str:
    """The format that a file's ending stands for. One that is not among `FORMATS` is refused."""
    kind = suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise GeomatchError(f"A figure is saved as .png, .svg or .pdf, not “{suffix}”.")
    return kind


def to_bytes(figure: Figure, suffix: str, dpi: float | None = None) -> bytes:
    """The content of a file with this ending, at `dpi` or else at the figure's own."""
    kind = format_of(suffix)
    if dpi is None:
        dpi = figure.print_dpi if isinstance(figure, PaperFigure) else figure.dpi
    buffer = io.BytesIO()
    if kind != "png":
        figure.savefig(buffer, format=kind, dpi=dpi)
        return buffer.getvalue()
    width, height = figure.get_size_inches() * dpi
    if width * height > MAX_PIXELS:
        raise GeomatchError(
            f"That picture would be {width:,.0f} by {height:,.0f} pixels; the limit is {MAX_PIXELS:,} in all. "
            "Lower the dpi, or save it as PDF."
        )
    figure.savefig(buffer, format=kind, dpi=dpi, pil_kwargs={"compress_level": 2})
    return buffer.getvalue()


@dataclass(frozen=True)
class Body:
    """A panel's content once it is laid out. `picture` adds what is no mark, given the sheet and the top left."""

    height: float
    marks: list[Mark]
    picture: Callable[[Sheet, float, float], None] | None = None


@dataclass(frozen=True)
class Panel:
    """`width` suits it best and `narrowest` still does, in pixels. `tall` is its height over its width.

    `for_axes` gives the panel that takes its place on a user's axes. A `shared_legend` is drawn once, under all
    the panels.
    """

    title: str
    note: str
    width: float
    narrowest: float
    tall: float
    lay_out: Callable[[Room], Body]
    for_axes: "Callable[[], Panel] | None" = None
    shared_legend: Sequence[LegendEntry] = ()


def chart_panel(chart: Chart, selected: np.ndarray | None = None) -> Panel:
    """A chart as a panel, with the `selected` rows marked as in the window."""

    def lay_out(room: Room) -> Body:
        drawing = chart.draw(room if room.fit else replace(room, height=min(chart.size[1], 1.1 * room.width)))
        marks = drawing.marks
        if selected is not None and selected.any():
            sizes = None if drawing.sizes is None else drawing.sizes[selected]
            marks = marks + drawing.highlight([np.bincount(codes[selected], sizes, k) for codes, k in drawing.groups])
        return Body(drawing.height, marks)

    width = float(np.clip(chart.size[0], 360, 1400))
    narrowest = float(np.clip(chart.size[0], 300, width))
    return Panel(chart.title, chart.note, width, narrowest, chart.size[1] / width, lay_out)


def figure_of(panels: Sequence[Panel], layout: Layout = AUTOMATIC, axes: Axes | None = None) -> Figure:
    """The panels in a grid on a new figure, or a single one on `axes`, which then give the size."""
    per_inch = 72 * FONT_SIZE / layout.text_size
    if axes is not None and len(panels) == 1 and panels[0].for_axes:
        panels = [replace(panels[0].for_axes(), title=panels[0].title)]
    title, panels = _titled(panels, layout)
    width, height = (None if side is None else side / MM_PER_INCH * per_inch for side in (layout.width, layout.height))
    if axes is not None:
        if len(panels) > 1:
            raise GeomatchError(f"`ax=` takes one panel, and this figure has {len(panels)}. Draw them one at a time.")
        width, height = (side / axes.figure.dpi * per_inch for side in axes.bbox.size)
    across = min(layout.ncols or _columns(panels, width, height), len(panels))
    width = width or _span([panel.width for panel in panels], across) + 2 * _MARGIN
    inner = width - 2 * _MARGIN
    heading = wrapped(title, inner * FONT_SIZE / _TITLE_SIZE, bold=True)
    top = _MARGIN + (len(heading) * _TITLE_LEADING + 6 if heading else 0)
    shared = next((panel.shared_legend for panel in panels if panel.shared_legend), ())
    key = legend(shared, inner, 0.3 * (height or math.inf), LIGHT) if shared and layout.legend else NO_LEGEND
    foot = key.height + _MARGIN if key.marks else 0
    is_free = across == 1 and layout.ncols is None and layout.width is not None and height is None
    rows = _in_pairs(panels, inner) if is_free else _in_grid(panels, across, inner)
    placed, bottom = _placed(rows, layout, None if height is None else height - top - foot - _MARGIN)
    placed.append((0, bottom + _MARGIN, Body(key.height, key.marks)))
    height = height or top + bottom + foot + _MARGIN
    if axes is None:
        figure = PaperFigure((round(width / per_inch, 12), round(height / per_inch, 12)), facecolor=LIGHT.paper)
        figure.print_dpi = layout.dpi
        figure.editable_text = layout.editable_text
        axes = figure.add_axes((0, 0, 1, 1))
    else:
        axes.set_aspect("equal")
    sheet = Sheet(axes, width, height, layout.text_size)
    for i, line in enumerate(heading):
        y: float = _MARGIN + i * _TITLE_LEADING
        sheet.write(Text(_MARGIN, y, inner, _TITLE_LEADING, line, LIGHT.text, "left", bold=True), _TITLE_SIZE)
    for x, y, body in placed:
        sheet.paint(body.marks, _MARGIN + x, top + y)
        if body.picture:
            body.picture(sheet, _MARGIN + x, top + y)
    root = axes.get_figure(root=True)
    assert root is not None
    return root


def _titled(panels: Sequence[Panel], layout: Layout) -> tuple[str, list[Panel]]:
    """The figure's own title, and the panels with the titles, letters and notes that the layout asks for."""
    title = layout.title or ""
    titles = [panel.title for panel in panels]
    if len(panels) == 1 and layout.title is not None:
        titles = [title]
        title = ""
    if layout.letters:
        titles = [f"{_letter(i)} {text}".strip() for i, text in enumerate(titles)]
    notes = [panel.note if layout.notes else "" for panel in panels]
    sharing = [i for i, panel in enumerate(panels) if panel.shared_legend]
    if len({notes[i] for i in sharing}) == 1:  # what is said of one legend is said once
        notes = ["" if i in sharing[1:] else note for i, note in enumerate(notes)]
    return title, [
        replace(panel, title=text, note=note) for panel, text, note in zip(panels, titles, notes, strict=True)
    ]


def _letter(position: int) -> str:
    """(a) to (z), then (aa)."""
    return f"({chr(ord('a') + position % 26) * math.ceil((position + 1) / 26)})"


def _widest(widths: Sequence[float], across: int) -> list[float]:
    """For each column of the grid, the greatest of its panels' widths."""
    return [max(widths[column::across]) for column in range(across)]


def _span(widths: Sequence[float], across: int) -> float:
    return sum(_widest(widths, across)) + (across - 1) * _GAP


def _columns(panels: Sequence[Panel], width: float | None, height: float | None) -> int:
    """As many as suit the panels and fit the width, spread evenly over the rows."""
    if width is not None and height is not None:
        tall = panels[0].tall
        counts = range(1, int(np.clip((width - 2 * _MARGIN + _GAP) // (_LEAST_WIDTH + _GAP), 1, len(panels))) + 1)
        return max(counts, key=lambda across: min(width / across, height / math.ceil(len(panels) / across) / tall))
    most = len(panels) if len(panels) < 4 else math.ceil(math.sqrt(len(panels)))
    narrowest = [panel.narrowest for panel in panels]
    if width is not None:
        most = max((across for across in range(1, most + 1) if _span(narrowest, across) <= width), default=1)
    elif all(panel.narrowest >= panel.width for panel in panels):
        most = 1
    return math.ceil(len(panels) / math.ceil(len(panels) / most))


class _Row(NamedTuple):
    panels: Sequence[Panel]
    widths: list[float]


def _in_grid(panels: Sequence[Panel], across: int, width: float) -> list[_Row]:
    wishes = _widest([panel.width for panel in panels], across)
    widths = [(width - (across - 1) * _GAP) * wish / sum(wishes) for wish in wishes]
    rows = []
    for start in range(0, len(panels), across):
        row = panels[start : start + across]
        are_alike = len(row) == across and len({panel.width for panel in row}) == 1  # maps, which need one scale
        rows.append(_Row(row, [sum(widths) / across] * across if are_alike else widths))
    return rows


def _in_pairs(panels: Sequence[Panel], width: float) -> list[_Row]:
    """Where wide charts rule out a grid, neighbours that fit beside each other, such as two maps, still share a row."""
    rows: list[_Row] = []
    start = 0
    while start < len(panels):
        pair = panels[start : start + 2]
        across = len(pair) if _span([panel.narrowest for panel in pair], len(pair)) <= width else 1
        rows += _in_grid(pair[:across], across, width)
        start += across
    return rows


def _placed(
    rows: Sequence[_Row], layout: Layout, height: float | None
) -> tuple[list[tuple[float, float, Body]], float]:
    """Each panel's heading and content with its top left, and the height of them all."""
    panel_count = sum(len(row.panels) for row in rows)
    placed = []
    y = 0.0
    for row, cells in rows:
        headings = [_heading(panel, cell) for panel, cell in zip(row, cells, strict=False)]
        head = max(heading.height for heading in headings)
        free = math.inf if height is None else (height + _GAP) / len(rows) - _GAP - head
        is_too_narrow = min(cells) < _LEAST_WIDTH
        if is_too_narrow or free < _LEAST_HEIGHT:
            raise GeomatchError(
                f"The figure is too {'narrow' if is_too_narrow else 'low'} for {counted(panel_count, 'panel')} "
                f"with text of {layout.text_size:g} pt. Make it larger, or the text smaller."
            )
        bodies = [
            panel.lay_out(Room(cell, free, LIGHT, height is not None, 0.36 * cell, paper=True, key=layout.legend))
            for panel, cell in zip(row, cells, strict=False)
        ]
        for i, (heading, body) in enumerate(zip(headings, bodies, strict=True)):
            x = sum(cells[:i]) + i * _GAP
            placed += [(x, y, heading), (x, y + head, body)]
        y += head + _GAP + (max(body.height for body in bodies) if height is None else free)
    return placed, y - _GAP


def _heading(panel: Panel, width: float) -> Body:
    title = paragraph(0, 0, width, panel.title, LIGHT.text, bold=True)
    note = paragraph(0, len(title) * LEADING, width, panel.note, LIGHT.muted)
    lines: list[Mark] = [*title, *note]
    return Body(len(lines) * LEADING + 5 if lines else 0, lines)
