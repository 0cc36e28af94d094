"""One index of all pairs, as a heat map."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from geomatch.analysis.comparison import Comparison
from geomatch.core.errors import counted
from geomatch.render.charts.drawing import LINE, Chart, Drawing, Hit, Rect, Room, Text, line, text_width
from geomatch.render.charts.grid import Axis, Grid, heat
from geomatch.render.charts.legend import colour_bar
from geomatch.render.ink import SELECTED, mixed
from geomatch.results.agreement import AgreementResult
from geomatch.stats.agreement import INDICES
from geomatch.stats.chance import CHANCE_INDICES

_SHORT_NAME = 56


def agreement_chart(comparison: Comparison, index: str, pair: Sequence[str | None] = ()) -> Chart:
    """Darker is closer, and a pair within chance is hatched. A hit's value is its pair, and `pair` is outlined."""
    names = comparison.names
    matrix = comparison.matrices[index]
    closeness = comparison.closeness(index)
    hue = "#1b4f9e" if INDICES[index].higher_is_closer else "#0e6b62"
    texts = {(i, j): comparison.text(index, i, j) for i, j in np.ndindex(matrix.shape)}
    widest = max("0.000", *texts.values(), key=len)
    if " " in widest:  # wider than the space inside a cell's text, or neighbours would read as one
        widest += "00"
    within = {cell for cell in texts if (level := comparison.level(index, *cell)) and level.is_within}
    lowest = "0 or less" if (matrix < 0).any() else "0"
    ends = (lowest, "1") if INDICES[index].higher_is_closer else ("1", "0")

    def draw(room: Room) -> Drawing:
        grid = Grid(room, *_axes(names, room, widest), widest)
        keyed = room.paper and room.key and not grid.has_numbers
        if keyed and room.fit:
            grid = Grid(replace(room, height=room.height - LINE), *_axes(names, room, widest), widest)
        for (i, j), text in texts.items():
            if (i, j) in within:
                _hatched(grid, i, j, text)
            elif i != j:
                grid.cell(i, j, heat(np.nan_to_num(closeness[i, j]), room.ink, hue), text)
        if len(set(pair)) == 2 and set(pair) <= set(names):
            grid.marks.append(Rect(*grid.box(*(names.index(str(name)) for name in pair)), None, SELECTED))

        def hit(x: float, y: float) -> Hit | None:
            i, j = grid.at(x, y) or (0, 0)
            if i == j or j == len(names):
                return None
            if min(i, j) < 0:
                return Hit(names[max(i, j)])
            title = f"{names[i]} and {names[j]}"
            rows = f"on {comparison.n[i, j]:,} rows"
            lines = [title, *comparison.lines(i, j), rows, "Click to map this pair"]
            return Hit("\n".join(lines), value=(names[i], names[j]))

        drawing = grid.drawing()
        if keyed:
            drawing.marks += colour_bar(drawing.height, room.width, lambda at: heat(at, room.ink, hue), ends, room.ink)
            drawing.height += LINE
        drawing.hit = hit
        return drawing

    size = 100 + (22 + 6 * len(widest)) * len(names), 60 + 26 * len(names)
    return Chart(
        comparison.title(index),
        _note(comparison, index, len(within) // 2),
        draw,
        size,
        AgreementResult(comparison).tables,
    )


def _axes(names: Sequence[str], room: Room, widest: str) -> tuple[Axis, Axis]:
    """On screen, long names over narrow columns become numbers, as upright ones would take the cells' room."""
    longest = max(map(text_width, names))
    cells = len(names) * (text_width(widest) + 2)
    if room.paper or longest <= max(min((room.width - longest - 5) / len(names), 76) - 2, _SHORT_NAME):
        return Axis(names), Axis(names)
    if longest + cells + 28 > room.width and all(name.startswith("CL_") for name in names):
        names = [name.removeprefix("CL_") for name in names]
    numbers = [str(number) for number in range(1, len(names) + 1)]
    return Axis([f"{name} ({number})" for name, number in zip(names, numbers, strict=True)]), Axis(
        [f"({number})" for number in numbers]
    )


def _note(comparison: Comparison, index: str, within: int) -> str:
    """How to read the chart. The map's own chance levels take the place of what is said of chance in general."""
    reading = comparison.reading(index)
    pairs = list(combinations(range(len(comparison.names)), 2))
    if comparison.chances and index in CHANCE_INDICES and (index != "ari" or comparison.shuffled is None):
        reading = f"{reading.partition('. ')[0].rstrip('.')}."
    drawn = sum(comparison.level(index, *pair) is not None for pair in pairs)
    if within:
        return f"{reading} Hatched: within chance, {within:,} of {counted(drawn, 'pair')}."
    return f"{reading} No pair is within chance." if drawn == len(pairs) > 1 else reading


def _hatched(grid: Grid, i: int, j: int, text: str) -> None:
    """A cell without colour, under diagonal lines that stay clear of its digits."""
    x, y, w, h = grid.box(i, j)
    ink = grid.ink
    grid.cell(i, j, ink.paper, "")
    for reach in np.arange(min(w, h, 6) / 2, w + h, 6).tolist():
        low = min(reach, h)
        high = min(reach, w)
        grid.marks.append(line(x + reach - low, y + low, x + high, y + reach - high, mixed(ink.paper, ink.muted, 0.55)))
    if grid.has_numbers:
        width = min(text_width(text), w)
        height = min(h, 11)
        grid.marks.append(Rect(x + (w - width) / 2, y + (h - height) / 2, width, height, ink.paper))
        grid.marks.append(Text(x - 4, y, w + 8, h, text, ink.text))
