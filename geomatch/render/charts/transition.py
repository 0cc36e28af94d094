"""The transition table of a pair that shares a legend, as a heat map with totals."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from geomatch.analysis.comparison import weighted_in
from geomatch.core.formatting import number
from geomatch.document.state import TRUE_AREA
from geomatch.maps.colours import entry_colours
from geomatch.render.charts.drawing import Chart, Drawing, Hit, Mark, Rect, Room, Text, line, text_width
from geomatch.render.charts.grid import CLOSE, MAX_SIDE, Axis, Grid, heat
from geomatch.render.ink import readable_on
from geomatch.results.crosstab import CrosstabResult
from geomatch.results.transition import TOTAL

_NARROWEST_NAMES = 70


def transition_chart(result: CrosstabResult, selected: np.ndarray | None = None) -> Chart:
    """The diagonal, which holds what stayed, is outlined. A hit's value is the origin's label in that row."""
    transition = result.transition
    assert transition
    document = result.document
    origin = document.label(result.origin)
    target = document.label(result.target)
    weighted = weighted_in(document, result.weight_by)
    before, after = transition.labels
    codes = transition.first_codes(MAX_SIDE, selected)
    last = len(codes)
    cells = transition.cells(codes)
    names = [*(transition.names[code] for code in codes), TOTAL]
    brief = [*(before.texts[code] for code in codes), TOTAL]
    tints = entry_colours(document, result.origin, before)
    swatches = [tints[code] for code in codes]
    place = np.full(before.k + 1, last, np.int32)
    place[codes] = np.arange(last)
    rows = place[before.codes]
    columns = place[after.codes]
    groups = rows * (last + 1) + columns
    ground = document.row_weights(document.ground)
    totals = np.bincount(groups, ground, (last + 1) ** 2)
    parts = {(i, j): cells.parts(i, j) for i, j in np.argwhere(cells.sizes > 0).tolist()}
    widest = max((text for texts in parts.values() for text in texts), key=text_width, default="")
    most = cells.values[:-1, :-1].max(initial=0)
    origin_labels = document.labels(result.origin)

    def hit_of(i: int, j: int) -> Hit | None:
        if i < 0 or i == last:
            if not 0 <= j < last:
                return None
            return Hit(f"{target} {names[j]} ({number(cells.sizes[last, j])})", lambda: columns == j)
        code = origin_labels.find(brief[i])
        label = None if code is None else origin_labels.values[code]
        if not 0 <= j < last:
            return Hit(f"{origin} {names[i]} ({number(cells.sizes[i, last])})", lambda: rows == i, label)
        size = cells.sizes[i, j]
        tip = f"{origin} {names[i]} → {target} {names[j]}: {number(size)}{weighted}"
        if size:
            tip += f"\n{size / cells.sizes[i, last]:.0%} of the row, {size / cells.sizes[last, j]:.0%} of the column"
        return Hit(tip, lambda: (rows == i) & (columns == j), label)

    def draw(room: Room) -> Drawing:
        ink = room.ink
        if not room.fit:  # two lines a cell
            room = replace(room, height=max(room.height, 30 * len(names) + 100))
        down = Axis(names, origin, swatches, brief)
        across = Axis(names, target, swatches, brief)
        grid = Grid(room, down, across, widest + " ", narrowest=_NARROWEST_NAMES)
        for i, j in [*((i, last) for i in range(last + 1)), *((last, j) for j in range(last))]:
            grid.cell(i, j, ink.paper, "")
        for (i, j), (leading, beside) in parts.items():
            fill = ink.paper if last in (i, j) else heat((cells.values[i, j] / most) ** 0.6, ink)
            has_two_lines = grid.has_numbers and grid.h >= 2 * CLOSE
            grid.cell(i, j, fill, "" if has_two_lines else leading)
            if has_two_lines:
                x, y, w, h = grid.box(i, j)
                for text, top in ((leading, y + h / 2 - CLOSE), (beside, y + h / 2)):
                    grid.marks.append(Text(x - 4, top, w + 8, CLOSE, text, readable_on(fill)))
        grid.marks += [Rect(*grid.box(i, i), None, ink.text) for i in range(last)]
        x, y, _, _ = grid.box(last, last)
        grid.marks += [line(x, grid.top, x, grid.bottom, ink.muted), line(grid.left, y, grid.right, y, ink.muted)]

        def hit(x: float, y: float) -> Hit | None:
            at = grid.at(x, y)
            return hit_of(*at) if at else None

        def highlight(counts: Sequence[np.ndarray]) -> list[Mark]:
            shares = (counts[0] / np.where(totals > 0, totals, 1)).reshape(last + 1, last + 1)
            filled = np.argwhere(shares[:-1, :-1]).tolist()
            return [mark for i, j in filled for mark in grid.selected(i, j, shares[i, j])]

        return replace(grid.drawing(), hit=hit, groups=[(groups, len(totals))], highlight=highlight, sizes=ground)

    unit = f" Areas are in {document.area_unit}." if result.weight_by == TRUE_AREA else ""
    size = 160 + 56 * min(len(names), 24), 70 + 30 * min(len(names), 28)
    return Chart(f"From {origin} to {target}{weighted}", transition.note(last) + unit, draw, size, result.tables)
