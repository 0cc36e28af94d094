"""The cross-table of a pair, as a heat map with the best matches on its diagonal."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from geomatch.analysis.comparison import weighted_in
from geomatch.core.formatting import decimals, number, short
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.state import TRUE_AREA, Weighting
from geomatch.maps.colours import cluster_colours
from geomatch.render.charts.drawing import LINE, Chart, Drawing, Hit, Mark, Room, Text, moved, shortened, text_width
from geomatch.render.charts.grid import CLOSE, MAX_SIDE, Axis, Grid, heat
from geomatch.render.charts.legend import colour_bar
from geomatch.render.charts.transition import transition_chart
from geomatch.results.crosstab import CrosstabResult
from geomatch.results.spots_in_clusters import where_spots_lie
from geomatch.stats.arranged import VALUES, arranged, best_partners

_PAGE_HEIGHT = 940  # 240 mm, with text of 8 pt


def axis_of(document: Document, column: ColumnId, codes: np.ndarray) -> Axis:
    """The names and colours of these clusters of a column."""
    names = document.cluster_names(column)
    tints = cluster_colours(document, column)
    brief = document.labels(column).texts
    return Axis(
        [names[code] for code in codes],
        document.label(column),
        [tints[code] for code in codes],
        [brief[code] for code in codes],
    )


def positions(codes: np.ndarray, shown: np.ndarray, k: int) -> np.ndarray:
    """Each row's place among the clusters shown, or the one after the last."""
    place = np.full(k + 1, len(shown), np.int32)
    place[shown] = np.arange(len(shown))
    return np.asarray(place[codes])


def _blocks(room: Room, down: Axis, across: Axis, widest: str, extra: float) -> list[Grid]:
    """One grid or, where paper is too narrow for a label on each column, several to be set one under another."""
    whole = Grid(room, down, across, widest, extra)
    if not room.paper or room.fit or whole.w >= CLOSE:
        return [whole]
    count = math.ceil(whole.columns / max((whole.right - whole.left) // CLOSE, 1))
    per_block = math.ceil(whole.columns / count)
    room = replace(room, height=room.height / count)
    width = (whole.right - whole.left) / per_block
    parts = [across.part(start, start + per_block) for start in range(0, whole.columns, per_block)]
    if count * Grid(room, down, parts[0], widest, extra).bottom > _PAGE_HEIGHT:
        return [whole]
    return [Grid(room, down, part, widest, extra + (per_block - len(part.labels)) * width) for part in parts]


def crosstab_chart(
    document: Document,
    first: ColumnId,
    second: ColumnId,
    values: str = "counts",
    weighting: Weighting | None = None,
    selected: np.ndarray | None = None,
) -> Chart:
    """A hit's value is the origin's label in that row. Clusters that hold a `selected` row come first."""
    result = CrosstabResult(document, first, second, values, weighting)
    if result.transition:
        return transition_chart(result, selected)
    origin = document.label(first)
    target = document.label(second)
    weighted = weighted_in(document, weighting)
    a = document.labels(first)
    b = document.labels(second)
    leading = None if selected is None else (a.codes[selected], b.codes[selected])
    shown = arranged(result.crosstab, values, MAX_SIDE, leading)
    down = axis_of(document, first, shown.rows)
    across = axis_of(document, second, shown.columns)
    names = document.cluster_names(first), document.cluster_names(second)
    column_partners = best_partners(shown.table.transposed())
    row = positions(a.codes, shown.rows, a.k)
    column = positions(b.codes, shown.columns, b.k)
    stride = len(shown.columns) + 1
    cells = row * stride + column
    ground = document.row_weights(document.ground)
    sizes = document.cluster_sizes(first), document.cluster_sizes(second)
    totals = np.bincount(cells, ground, (len(shown.rows) + 1) * stride)
    filled = np.argwhere(shown.sizes > 0).tolist()
    texts = [short(shown.values[i, j]) if values == "counts" else f"{shown.values[i, j]:.0%}" for i, j in filled]
    most = shown.values.max(initial=0)
    partners = {i: shown.partners[code] for i, code in enumerate(shown.rows.tolist()) if code in shown.partners}
    spots = where_spots_lie(result)  # against hot spots, the best partner of nearly every cluster is Not significant

    def cluster_tip(side: int, code: int) -> str:
        partner = (shown.partners, column_partners)[side].get(code)
        text = f"{(origin, target)[side]} {names[side][code]} ({number(sizes[side][code])})"
        return text + (
            f"\nBest partner: {names[1 - side][partner[0]]}, Jaccard {decimals(partner[1])}" if partner else ""
        )

    def draw(room: Room) -> Drawing:
        best = {
            i: f"{shortened(b.texts[code], max(0.8 * room.longest_label - 32, 52))}  {decimals(jaccard, 2)}"
            for i, (code, jaccard) in partners.items()
        }
        extra = 0 if spots else max(map(text_width, [*best.values(), "Best, J"])) + 8
        widest = max(texts, key=text_width, default="")
        grids = _blocks(room, down, across, widest, extra)
        keyed = room.paper and room.key and not grids[0].has_numbers
        if keyed and room.fit:
            grids = _blocks(replace(room, height=room.height - LINE), down, across, widest, extra)
        grid = grids[0]
        last = grids[-1]
        tops = np.cumsum([0, *(block_grid.bottom + 8 for block_grid in grids)]).tolist()
        for (i, j), text in zip(filled, texts, strict=True):
            block, place = divmod(j, grid.columns)
            grids[block].cell(i, place, heat((shown.values[i, j] / most) ** 0.6, room.ink), text)
        if last.h >= CLOSE and not spots:
            last.marks.append(Text(last.right, last.top - LINE, extra, LINE, "Best, J", room.ink.muted, "right"))
            for i, text in best.items():
                last.marks.append(
                    Text(last.right + 8, last.box(i, 0)[1], extra - 8, last.h, text, room.ink.text, "right")
                )

        def hit(x: float, y: float) -> Hit | None:
            if (at := grid.at(x, y)) is None:
                return None
            i, j = at
            if i < 0:
                return Hit(cluster_tip(1, shown.columns[j]), lambda: column == j)
            label = a.values[shown.rows[i]]
            if not 0 <= j < grid.columns:
                return Hit(cluster_tip(0, shown.rows[i]), lambda: row == i, label)
            size = shown.sizes[i, j]
            table = shown.table
            tip = f"{origin} {down.labels[i]} and {target} {across.labels[j]}: {number(size)}{weighted}"
            if size:
                shares = size / table.row_sums[shown.rows[i]], size / table.column_sums[shown.columns[j]]
                tip += f"\n{shares[0]:.0%} of the row, {shares[1]:.0%} of the column"
            return Hit(tip, lambda: cells == i * stride + j, label)

        def highlight(counts: Sequence[np.ndarray]) -> list[Mark]:
            marks: list[Mark] = []
            for i, j in np.argwhere(counts[0].reshape(-1, stride)[:-1, :-1]).tolist():
                block, place = divmod(j, grid.columns)
                share = counts[0][i * stride + j] / totals[i * stride + j]
                marks += moved(grids[block].selected(i, place, share), 0, tops[block])
            return marks

        drawing = grid.drawing()
        for block_grid, top in zip(grids[1:], tops[1:], strict=False):
            drawing.marks += moved(block_grid.marks, 0, top)
            drawing.height = top + block_grid.bottom + 1
        if keyed:
            ends = "0", number(most) if values == "counts" else f"{most:.0%}"
            drawing.marks += colour_bar(drawing.height, room.width, lambda at: heat(at**0.6, room.ink), ends, room.ink)
            drawing.height += LINE
        drawing.hit = hit
        drawing.groups = [(cells, len(totals))]
        drawing.highlight = highlight
        drawing.sizes = ground
        return drawing

    title = f"{origin} by {target}: {VALUES[values].lower()}{weighted}"
    unit = f"Areas are in {document.area_unit}. " if weighting == TRUE_AREA and values == "counts" else ""
    reading = spots or "Beside each row is the cluster that holds most of it, with their overlap J (Jaccard index)."
    note = f"On {shown.table.n:,} rows. {unit}{reading}{shown.cut}"
    size = 200 + 38 * min(len(shown.columns), 24), 70 + 24 * min(len(shown.rows), 28)
    return Chart(title, note, draw, size, result.tables)
