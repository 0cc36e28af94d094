"""One index of all pairs, as a heat map."""

from collections.abc import Sequence

import numpy as np

from geomatch.formatting import decimals
from geomatch.render.charts.drawing import Chart, Drawing, Hit, Rect, Room
from geomatch.render.charts.grid import Axis, Grid, heat
from geomatch.render.ink import SELECTED
from geomatch.stats.agreement import INDICES
from geomatch.workspace.comparison import Comparison


def agreement_chart(found: Comparison, index: str, pair: Sequence[str | None] = ()) -> Chart:
    """Darker is closer, whichever way the index runs. A hit's value is its pair, and `pair` is outlined."""
    names, matrix, closeness = found.names, found.matrices[index], found.closeness(index)
    hue = "#1b4f9e" if INDICES[index].higher_is_closer else "#0e6b62"
    texts = {(i, j): found.text(index, i, j) for i, j in np.ndindex(matrix.shape)}
    widest = max("0.000", *texts.values(), key=len)

    def draw(room: Room) -> Drawing:
        grid = Grid(room, Axis(names), Axis(names), widest)
        for (i, j), text in texts.items():
            if i != j:
                grid.cell(i, j, heat(np.nan_to_num(closeness[i, j]), room.ink, hue), text)
        if len(set(pair)) == 2 and set(pair) <= set(names):
            grid.marks.append(Rect(*grid.box(*(names.index(str(name)) for name in pair)), None, SELECTED))

        def hit(x: float, y: float) -> Hit | None:
            i, j = grid.at(x, y) or (0, 0)
            if i == j or j == len(names):
                return None
            if min(i, j) < 0:
                return Hit(names[max(i, j)])
            values = [f"{found.title(key)}: {decimals(m[i, j])}" for key, m in found.matrices.items()]
            if found.shuffled is not None:
                values.append(f"ARI of shuffled labels: {decimals(found.shuffled[i, j])}")
            lines = [f"{names[i]} and {names[j]}", *values, f"on {found.n[i, j]:,} rows", "Click to map this pair"]
            return Hit("\n".join(lines), value=(names[i], names[j]))

        drawing = grid.drawing()
        drawing.hit = hit
        return drawing

    size = 100 + (22 + 6 * len(widest)) * len(names), 60 + 26 * len(names)
    return Chart(found.title(index), found.reading(index), draw, size)
