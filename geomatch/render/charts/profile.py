"""Each cluster's means, as a heat map."""

from collections.abc import Sequence

import numpy as np

from geomatch.formatting import number, short
from geomatch.records import ColumnId
from geomatch.render.charts.crosstab import axis_of, positions
from geomatch.render.charts.drawing import Chart, Drawing, Hit, Mark, Rect, Room, text_width
from geomatch.render.charts.grid import MAX_SIDE, Axis, Grid, heat
from geomatch.render.ink import SELECTED
from geomatch.workspace.document import Document
from geomatch.workspace.profiles import profiles


def profile_chart(document: Document, indicator: ColumnId, columns: Sequence[ColumnId]) -> Chart:
    """A hit on a variable's heading has that variable as its value."""
    name, variables = document.name(indicator), [document.name(column) for column in columns]
    found, labels = profiles(document, indicator, columns), document.labels(indicator)
    shown = np.sort(np.argsort(-labels.counts[:-1], kind="stable")[:MAX_SIDE])
    down, row = axis_of(document, indicator, shown), positions(labels.codes, shown, labels.k)
    means, deviations = found.means[shown], np.nan_to_num(found.deviations[shown])
    texts = {at: short(value) for at, value in np.ndenumerate(means)}
    widest = max(set(texts.values()), key=text_width, default="")

    def draw(room: Room) -> Drawing:
        grid = Grid(room, down, Axis(variables), widest)
        for (i, j), text in texts.items():
            z = deviations[i, j]
            grid.cell(i, j, heat(abs(z) / 2, room.ink, "#b8322e" if z > 0 else "#1b4f9e"), text)

        def hit(x: float, y: float) -> Hit | None:
            i, j = grid.at(x, y) or (-1, len(variables))
            if i < 0:
                return (
                    Hit(f"{variables[j]}\nClick to map its quantiles", value=columns[j]) if j < len(variables) else None
                )
            tip = f"{name} {down.labels[i]} ({labels.counts[shown[i]]:,})"
            if 0 <= j < len(variables):
                tip += f"\nMean {variables[j]}: {number(means[i, j])} (z = {deviations[i, j]:+.2f})"
            return Hit(tip, lambda: row == i)

        def highlight(counts: Sequence[np.ndarray]) -> list[Mark]:
            marks: list[Mark] = []
            for i in np.flatnonzero(counts[0][:-1]).tolist():
                (x, y, _, h), width = grid.box(i, 0), grid.right - grid.left
                share = counts[0][i] / labels.counts[shown[i]]
                marks.append(Rect(x, y + h - min(h, 3), width * share, min(h, 3), SELECTED))
            return marks

        drawing = grid.drawing()
        drawing.hit, drawing.groups, drawing.highlight = hit, [(row, len(shown) + 1)], highlight
        return drawing

    note = "Red lies above the layer's mean, and blue below."
    note += f" Shown: the {MAX_SIDE} largest of {labels.k:,} clusters." if labels.k > MAX_SIDE else ""
    size = 120 + 72 * len(variables), 60 + 24 * min(len(shown), 28)
    table = {
        f"{name} cluster": document.cluster_names(indicator),
        **dict(zip(variables, found.means.T.tolist(), strict=True)),
    }
    return Chart(f"Means by cluster of {name}", note, draw, size, lambda: table)
