"""How rows flow from the clusters of one indicator to those of the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from geomatch.analysis.legends import in_legend_order, meanings, share_a_legend
from geomatch.core.errors import GeomatchError
from geomatch.core.formatting import number
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.render.charts.crosstab import axis_of
from geomatch.render.charts.drawing import (
    LEADING,
    Chart,
    Drawing,
    Hit,
    Mark,
    Rect,
    Room,
    Shape,
    Text,
    text_width,
    wrapped_or,
)
from geomatch.render.ink import readable_on
from geomatch.results.flow import FlowResult
from geomatch.stats.crosstab import Crosstab

MAX_RIBBONS = 300
_STEPS = np.linspace(0, 1, 13)
_EASED = _STEPS * _STEPS * (3 - 2 * _STEPS)


def crossings(table: Crosstab, left: np.ndarray, right: np.ndarray) -> float:
    """Between the largest ribbons, weighted by their sizes. `left` and `right` are the clusters' ranks."""
    cells = np.argsort(-table.size, kind="stable")[:MAX_RIBBONS]
    a = left[table.row[cells]]
    b = right[table.column[cells]]
    size = table.size[cells].astype(float)
    return float(size @ ((a[:, None] < a) & (b[:, None] > b)) @ size)


def untangled(tables: Sequence[Crosstab]) -> list[np.ndarray]:
    """Each cluster's rank in its column: the best of some barycentre sweeps, to and fro."""
    ranks = [np.arange(tables[0].shape[0]), *(np.arange(table.shape[1]) for table in tables)]
    best = list(ranks)
    fewest = np.inf
    for sweep in range(9):
        count = sum(crossings(table, *ranks[i : i + 2]) for i, table in enumerate(tables))
        if count < fewest:
            best = list(ranks)
            fewest = count
        back = sweep % 2
        for i, table in list(enumerate(tables))[:: -1 if back else 1]:
            fixed, moving = (table.column, table.row) if back else (table.row, table.column)
            k = len(ranks[i + 1 - back])
            pull = table.size.astype(float) ** 2
            centre = np.bincount(moving, pull * ranks[i + back][fixed], k) / np.maximum(
                np.bincount(moving, pull, k), 1e-300
            )
            ranks[i + 1 - back] = np.argsort(np.lexsort((ranks[i + 1 - back], centre)))
    return best


def _ranks_in_legend(document: Document, indicators: Sequence[ColumnId]) -> list[np.ndarray]:
    """Each cluster's rank in its column, in the order of the legend that they share."""
    entries = [meanings(document, column, document.labels(column)) for column in indicators]
    order = in_legend_order(document, indicators, {entry for held in entries for entry in held})
    place = {entry: i for i, entry in enumerate(order)}
    return [np.argsort(np.argsort([place[entry] for entry in held])) for held in entries]


@dataclass(frozen=True, eq=False)
class _Gap:
    """The ribbons between two columns, largest first, with their offsets in rows from the top of each end's cluster."""

    source: np.ndarray
    goal: np.ndarray
    size: np.ndarray
    offsets: tuple[np.ndarray, np.ndarray]
    codes: np.ndarray


def _offsets(cluster: np.ndarray, other_rank: np.ndarray, size: np.ndarray) -> np.ndarray:
    order = np.lexsort((other_rank, cluster))
    before = np.cumsum(size[order]) - size[order]
    return np.asarray((before - before[np.searchsorted(cluster[order], cluster[order])])[np.argsort(order)])


def flow_chart(document: Document, indicators: Sequence[ColumnId]) -> Chart:
    """Ribbons from the clusters of each indicator to those of the next."""
    names = [document.label(indicator) for indicator in indicators]
    if len(names) < 2:
        raise GeomatchError("A flow diagram needs at least two indicators.")
    labels = [document.labels(indicator) for indicator in indicators]
    axes = [axis_of(document, column, np.arange(document.labels(column).k)) for column in indicators]
    most_clusters = max(clustering.k for clustering in labels)
    tables = [document.overlap(*pair) for pair in pairwise(indicators)]
    sizes = list(map(document.cluster_sizes, indicators))
    ground = document.row_weights(document.ground)
    total = len(document.narrowed()) if ground is None else float(ground.sum())
    has_one_legend = share_a_legend(document, indicators)
    ranks = _ranks_in_legend(document, indicators) if has_one_legend else untangled(tables)
    gaps = []
    for i, table in enumerate(tables):
        cells = np.argsort(-table.size, kind="stable")[:MAX_RIBBONS]
        ribbons = np.full(len(table.size), len(cells))
        ribbons[cells] = np.arange(len(cells))
        out = _offsets(table.row, ranks[i + 1][table.column], table.size)
        into = _offsets(table.column, ranks[i][table.row], table.size)
        codes = table.per_row(labels[i], labels[i + 1], ribbons, len(cells)).astype(np.int32)
        gaps.append(_Gap(table.row[cells], table.column[cells], table.size[cells], (out[cells], into[cells]), codes))

    def draw(room: Room) -> Drawing:
        ink = room.ink
        widest = max(text_width(text) for axis in axes for text in ["0", *axis.labels[:200]])
        briefest = max(text_width(text) for axis in axes for text in ["0", *axis.brief[:200]])
        # A name gives way to its label before the ribbons lose their room.
        bar = min(widest + 8, room.longest_label / 1.5, max(briefest + 8, 0.5 * room.width / len(names)))
        heading = min(max(text_width(name, bold=True) for name in names), room.longest_label)
        least: float = max(bar + 36, heading / 2 + 4)
        if room.fit or room.paper:
            bar = min(bar, 0.5 * room.width / len(names))
            least = 1
        # Headings that would run into each other take turns on two lines.
        lines = 2 if len(names) * (heading + 4) > room.width else 1
        if lines == 2 and least == 1:
            heading = min(heading, 2 * room.width / (len(names) + 1) - 4)
        top = lines * LEADING + 4
        margin = max(heading - bar, 0) / 2 + 1
        step = max((room.width - 2 * margin - bar) / len(tables), least)
        height = max(room.height - top - 6, 20)
        space = min(5, 0.2 * height / most_clusters if most_clusters else 0)
        scale = (height - space * (most_clusters - 1)) / (total or 1)
        tops = []
        marks = list[Mark]()
        for size, rank in zip(sizes, ranks, strict=True):
            spans = size[np.argsort(rank)] * scale + space
            tops.append((top + 3 + (height + space - spans.sum()) / 2 + np.cumsum(spans) - spans)[rank])

        def ribbon(g: int, r: int, rows: float, colour: str) -> Shape:
            gap = gaps[g]
            start = tops[g][gap.source[r]] + gap.offsets[0][r] * scale
            end = tops[g + 1][gap.goal[r]] + gap.offsets[1][r] * scale
            x = margin + g * step + bar + (step - bar) * _STEPS
            y = start + (end - start) * _EASED
            return Shape(
                np.column_stack([np.append(x, x[::-1]), np.append(y, y[::-1] + max(rows * scale, 0.6))]), colour
            )

        for g, gap in enumerate(gaps):
            marks += [ribbon(g, r, size, axes[g].swatches[gap.source[r]] + "66") for r, size in enumerate(gap.size)]
        for g, axis in enumerate(axes):
            x = margin + g * step
            marks.append(
                Text(x + (bar - heading) / 2, g % lines * LEADING, heading, LEADING, axis.title, ink.text, bold=True)
            )
            for code in np.argsort(-sizes[g][:-1])[:1000].tolist():
                y = tops[g][code]
                h = max(sizes[g][code] * scale, 0.6)
                marks.append(Rect(x, y, bar, h, axis.swatches[code]))
                words = wrapped_or(
                    axis.labels[code], axis.brief[code], bar - 2, 1 if bar < 40 else max(int(h // 12.5), 1)
                )
                for i, text in enumerate(words if h >= 12 else []):
                    middle = y + h / 2 + (i - len(words) / 2) * 12.5
                    marks.append(Text(x, middle, bar, 12.5, text, readable_on(axis.swatches[code])))

        def hit(x: float, y: float) -> Hit | None:
            g = int((x - margin) // step)
            along = (x - margin) % step
            if 0 <= g < len(names) and along <= bar:
                for code in np.flatnonzero((tops[g] - 1 <= y) & (y <= tops[g] + sizes[g][:-1] * scale + 1))[:1]:
                    tip = f"{names[g]} {axes[g].labels[code]} ({number(sizes[g][code])})"
                    return Hit(tip, partial(np.equal, labels[g].codes, code))
            elif 0 <= g < len(gaps):
                gap = gaps[g]
                eased = np.interp((along - bar) / (step - bar), _STEPS, _EASED)
                upper = (tops[g][gap.source] + gap.offsets[0] * scale) * (1 - eased)
                upper += (tops[g + 1][gap.goal] + gap.offsets[1] * scale) * eased
                for r in np.flatnonzero((upper - 0.5 <= y) & (y <= upper + gap.size * scale + 0.5))[-1:]:
                    ends = (
                        f"{names[g]} {axes[g].labels[gap.source[r]]} → {names[g + 1]} {axes[g + 1].labels[gap.goal[r]]}"
                    )
                    return Hit(f"{ends}: {number(gap.size[r])}", partial(np.equal, gap.codes, r))
            return None

        def highlight(counts: Sequence[np.ndarray]) -> list[Mark]:
            veils: list[Mark] = [
                Rect(margin + g * step + bar, top, step - bar, height + 6, ink.paper + "b0") for g in range(len(gaps))
            ]
            return veils + [
                ribbon(g, r, selected[r], axes[g].swatches[gaps[g].source[r]] + "e6")
                for g, selected in enumerate(counts)
                for r in np.flatnonzero(selected[:-1]).tolist()
            ]

        groups = [(gap.codes, len(gap.size) + 1) for gap in gaps]
        width = 2 * margin + bar + step * len(tables)
        return Drawing(width, height + top + 6, marks, hit, (0, 0), groups, highlight, sizes=ground)

    shared = document.weighting_name(document.ground) if document.ground else "number of shapes"
    note = f"A ribbon's width is the {shared} that two clusters share."
    note += " The columns share a legend, and their clusters follow its order." if has_one_legend else ""
    note += f" Shown: the {MAX_RIBBONS} largest of each step." if any(len(t.size) > MAX_RIBBONS for t in tables) else ""
    chart_size = max(140 * len(names), 520), 480
    return Chart("Flow between clusterings", note, draw, chart_size, FlowResult(document, indicators).tables)
