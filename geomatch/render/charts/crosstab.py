"""The cross-table of a pair, as a heat map with the best matches on its diagonal."""

from collections.abc import Sequence

import numpy as np

from geomatch.formatting import decimals, number, short
from geomatch.records import ColumnId
from geomatch.render.charts.drawing import LINE, Chart, Drawing, Hit, Mark, Room, Text, shortened, text_width
from geomatch.render.charts.grid import MAX_SIDE, Axis, Grid, heat
from geomatch.stats.arranged import VALUES, arranged, best_partners
from geomatch.workspace.colours import cluster_colours
from geomatch.workspace.comparison import weighted, weighting_name
from geomatch.workspace.document import Document
from geomatch.workspace.state import Weighting


def axis_of(document: Document, column: ColumnId, codes: np.ndarray) -> Axis:
    """The names and colours of these clusters of a column."""
    names, tints = document.cluster_names(column), cluster_colours(document, column)
    labels, swatches, brief = ([each[code] for code in codes] for each in (names, tints, document.labels(column).texts))
    return Axis(labels, document.name(column), swatches, brief)


def positions(codes: np.ndarray, shown: np.ndarray, k: int) -> np.ndarray:
    """Each row's place among the clusters shown, or the one after the last."""
    place = np.full(k + 1, len(shown), np.int32)
    place[shown] = np.arange(len(shown))
    return np.asarray(place[codes])


def crosstab_chart(
    document: Document,
    first: ColumnId,
    second: ColumnId,
    values: str = "counts",
    weighting: Weighting | None = None,
    selected: np.ndarray | None = None,
) -> Chart:
    """A hit's value is the origin's label in that row. Clusters that hold a `selected` row come first."""
    origin, target, weight_by = document.name(first), document.name(second), weighting_name(document, weighting)
    a, b = document.labels(first), document.labels(second)
    leading = None if selected is None else (a.codes[selected], b.codes[selected])
    found = arranged(document.crosstab(first, second, weighting), values, MAX_SIDE, leading)
    down, across = axis_of(document, first, found.rows), axis_of(document, second, found.columns)
    names = document.cluster_names(first), document.cluster_names(second)
    theirs = best_partners(found.table.transposed())
    row, column = positions(a.codes, found.rows, a.k), positions(b.codes, found.columns, b.k)
    stride = len(found.columns) + 1
    cells = row * stride + column
    ground, sizes = (
        document.row_weights(document.ground),
        (document.cluster_sizes(first), document.cluster_sizes(second)),
    )
    totals = np.bincount(cells, ground, (len(found.rows) + 1) * stride)
    filled = np.argwhere(found.sizes > 0).tolist()
    texts = [short(found.values[i, j]) if values == "counts" else f"{found.values[i, j]:.0%}" for i, j in filled]
    best = [
        f"{shortened(b.texts[partner[0]], 36)}  {decimals(partner[1], 2)}"
        if (partner := found.partners.get(code))
        else ""
        for code in found.rows.tolist()
    ]

    def about(side: int, code: int) -> str:
        partner = (found.partners, theirs)[side].get(code)
        text = f"{(origin, target)[side]} {names[side][code]} ({number(sizes[side][code])})"
        return text + (
            f"\nBest partner: {names[1 - side][partner[0]]}, Jaccard {decimals(partner[1])}" if partner else ""
        )

    def draw(room: Room) -> Drawing:
        extra = min(max(map(text_width, [*best, "Best, J"])), 0.6 * room.longest_label) + 8
        grid, most = (
            Grid(room, down, across, max(texts, key=text_width, default=""), extra),
            found.values.max(initial=0),
        )
        for (i, j), text in zip(filled, texts, strict=True):
            grid.cell(i, j, heat((found.values[i, j] / most) ** 0.6, room.ink), text)
        if grid.h >= 12.5:
            grid.marks.append(Text(grid.right, grid.top - LINE, extra, LINE, "Best, J", room.ink.muted, "right"))
            for i, text in enumerate(best):
                grid.marks.append(
                    Text(grid.right + 8, grid.box(i, 0)[1], extra - 8, grid.h, text, room.ink.text, "right")
                )

        def hit(x: float, y: float) -> Hit | None:
            if (at := grid.at(x, y)) is None:
                return None
            i, j = at
            if i < 0:
                return Hit(about(1, found.columns[j]), lambda: column == j)
            label = a.values[found.rows[i]]
            if not 0 <= j < grid.columns:
                return Hit(about(0, found.rows[i]), lambda: row == i, label)
            size, table = found.sizes[i, j], found.table
            tip = f"{origin} {down.labels[i]} and {target} {across.labels[j]}: {number(size)}{weighted(weight_by)}"
            if size:
                shares = size / table.row_sums[found.rows[i]], size / table.column_sums[found.columns[j]]
                tip += f"\n{shares[0]:.0%} of the row, {shares[1]:.0%} of the column"
            return Hit(tip, lambda: cells == i * stride + j, label)

        def highlight(counts: Sequence[np.ndarray]) -> list[Mark]:
            marks: list[Mark] = []
            for i, j in np.argwhere(counts[0].reshape(-1, stride)[:-1, :-1]).tolist():
                marks += grid.selected(i, j, counts[0][i * stride + j] / totals[i * stride + j])
            return marks

        drawing = grid.drawing()
        drawing.hit, drawing.groups, drawing.highlight = hit, [(cells, len(totals))], highlight
        drawing.sizes = ground
        return drawing

    title = f"{origin} by {target}: {VALUES[values].lower()}{weighted(weight_by)}"
    note = f"On {found.table.n:,} rows. Beside each row: its best partner and their Jaccard index, J.{found.cut}"
    size = 200 + 38 * min(len(found.columns), 24), 70 + 24 * min(len(found.rows), 28)

    def numbers() -> dict[str, Sequence[object]]:
        """A table too large to show whole is listed by its filled cells, so that none is left out."""
        if not found.cut:
            headings = [f"{target} {text}" for text in across.labels]
            return {origin: down.labels, **dict(zip(headings, found.values.T.tolist(), strict=True))}
        table = found.table
        totals = {"rows": table.row_sums[table.row], "columns": table.column_sums[table.column]}
        return {
            f"{origin} (row)": [names[0][code] for code in table.row.tolist()],
            f"{target} (column)": [names[1][code] for code in table.column.tolist()],
            VALUES[values]: (table.size / totals[values] if values in totals else table.size).tolist(),
        }

    return Chart(title, note, draw, size, numbers)
