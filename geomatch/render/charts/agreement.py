"""One index of all pairs, as a heat map."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from geomatch.analysis.comparison import Comparison
from geomatch.analysis.standing import BEYOND, UNTESTED, WITHIN, standing
from geomatch.core.formatting import decimals
from geomatch.render.charts.drawing import LINE, Chart, Drawing, Hit, Rect, Room, Text, line, text_width
from geomatch.render.charts.grid import CLOSE, Axis, Grid, heat
from geomatch.render.charts.legend import colour_bar
from geomatch.render.ink import SELECTED, mixed
from geomatch.results.agreement import AgreementResult
from geomatch.results.chance import NONE_TESTED
from geomatch.stats.agreement import INDICES
from geomatch.stats.chance import CHANCE_INDICES

_SHORT_NAME = 56
_LOWEST_ROW = 15
_LOOKS = {BEYOND: "Filled", WITHIN: "Hatched", UNTESTED: "Hollow"}


def agreement_chart(comparison: Comparison, index: str, pair: Sequence[str | None] = ()) -> Chart:
    """Darker is closer. Once chance is drawn, a cell has one of three looks.

    A hit's value is the names of its pair, and `pair` is outlined.
    """
    names = comparison.names
    titles = comparison.titles
    matrix = comparison.matrices[index]
    closeness = comparison.closeness(index)
    hue = "#1b4f9e" if INDICES[index].higher_is_closer else "#0e6b62"
    texts = {(i, j): comparison.text(index, i, j) for i, j in np.ndindex(matrix.shape)}
    widest = max("0.000", *texts.values(), key=len)
    is_tested = comparison.chances is not None and index in CHANCE_INDICES
    lowest = "0 or less" if (matrix < 0).any() else "0"
    ends = (lowest, "1") if INDICES[index].higher_is_closer else ("1", "0")

    def draw(room: Room) -> Drawing:
        grid = Grid(room, *_axes(titles, room, widest), widest)
        keyed = room.paper and room.key and not grid.has_numbers
        if keyed and room.fit:
            grid = Grid(replace(room, height=room.height - LINE), *_axes(titles, room, widest), widest)
        for (i, j), text in texts.items():
            state = standing(comparison.level(index, i, j)) if is_tested else BEYOND
            colour = heat(np.nan_to_num(closeness[i, j]), room.ink, hue)
            if i == j:
                if comparison.ceiling(index, i) is not None:
                    grid.cell(i, j, room.ink.canvas, text)
            elif np.isnan(matrix[i, j]):
                grid.cell(i, j, room.ink.canvas, text)
            elif state == WITHIN:
                _hatched(grid, i, j, text)
            elif state == UNTESTED:
                _hollow(grid, i, j, colour, text)
            else:
                grid.cell(i, j, colour, text)
        if len(set(pair)) == 2 and set(pair) <= set(names):
            grid.marks.append(Rect(*grid.box(*(names.index(str(name)) for name in pair)), None, SELECTED))

        def hit(x: float, y: float) -> Hit | None:
            i, j = grid.at(x, y) or (0, 0)
            if j == len(names) or (i == j and not grid.at(x, y)):
                return None
            if i == j:
                if (ceiling := comparison.ceiling(index, i)) is None:
                    return None
                return Hit(f"{titles[i]} and its own reruns on disturbed data\nMean ARI: {decimals(ceiling)}")
            if min(i, j) < 0:
                return Hit(titles[max(i, j)])
            title = f"{titles[i]} and {titles[j]}"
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
    return Chart(comparison.title(index), _note(comparison, index), draw, size, AgreementResult(comparison).tables)


def _axes(names: Sequence[str], room: Room, widest: str) -> tuple[Axis, Axis]:
    """On screen, long names over narrow columns become numbers, as upright ones would take the cells' room."""
    longest = max(map(text_width, names))
    cells = len(names) * (text_width(widest) + 2)
    are_level = longest <= min((room.width - longest - 5) / len(names), 76) - 2
    above_rows = room.height - _LOWEST_ROW * len(names) - 5
    hide_rows = CLOSE <= above_rows < longest and longest + cells + 28 <= room.width
    if room.paper or are_level or (longest <= _SHORT_NAME and not hide_rows):
        return Axis(names), Axis(names)
    if longest + cells + 28 > room.width and all(name.startswith("CL_") for name in names):
        names = [name.removeprefix("CL_") for name in names]
    numbers = [str(number) for number in range(1, len(names) + 1)]
    return Axis([f"{name} ({number})" for name, number in zip(names, numbers, strict=True)]), Axis(
        [f"({number})" for number in numbers]
    )


def _note(comparison: Comparison, index: str) -> str:
    """How to read the chart. The map's own chance levels take the place of what is said of chance in general."""
    sentences = [comparison.reading(index)]
    if comparison.chances and index in CHANCE_INDICES:
        pairs = combinations(range(len(comparison.names)), 2)
        counts = Counter(standing(comparison.level(index, *pair)) for pair in pairs)
        if index != "ari" or comparison.shuffled is None or not counts[UNTESTED]:
            sentences = [INDICES[index].brief]
        sentences += [
            f"{look} pairs ({counts[state]:,}) are {state}." for state, look in _LOOKS.items() if counts[state]
        ]
    elif index in CHANCE_INDICES:
        sentences.append(NONE_TESTED)
    elif INDICES[index].needs_legend and np.isnan(comparison.matrices[index]).any():
        sentences.append("It is undefined for a pair that shares no legend.")
    return " ".join([*sentences, comparison.ceiling_note(index)]).strip()


def _hollow(grid: Grid, i: int, j: int, colour: str, text: str) -> None:
    """A cell with its colour only as a frame."""
    x, y, w, h = grid.box(i, j)
    frame = min(2, w / 4, h / 4)
    grid.cell(i, j, colour, "")
    grid.marks.append(Rect(x + frame, y + frame, w - 2 * frame, h - 2 * frame, grid.ink.paper))
    if grid.has_numbers:
        grid.marks.append(Text(x - 4, y, w + 8, h, text, grid.ink.muted))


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
