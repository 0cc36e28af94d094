"""The silhouette plot: a bar for each row, by cluster and then by falling value."""

from collections.abc import Sequence

import numpy as np

from geomatch.core.errors import GeomatchError
from geomatch.core.formatting import decimals
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.maps.silhouettes import SILHOUETTES
from geomatch.render.charts.crosstab import axis_of
from geomatch.render.charts.drawing import (
    LINE,
    Chart,
    Drawing,
    Hit,
    Mark,
    Rect,
    Room,
    Shape,
    Text,
    line,
    text_width,
    wrapped_or,
)
from geomatch.render.charts.scale import Scale
from geomatch.render.ink import SELECTED
from geomatch.results.silhouettes import SilhouetteResult
from geomatch.stats.validity import Scores

_BINS = 1000


def silhouette_chart(document: Document, indicator: ColumnId, scores: Scores, kind: str) -> Chart:
    """The silhouettes of one `kind`, `sil` or `gsil`, among an indicator's scores."""
    name = document.label(indicator)
    if kind not in scores.rows:
        raise GeomatchError(f"{document.name(indicator)} has no silhouettes: {scores.undefined[kind]}.")
    labels = document.labels(indicator)
    values = scores.rows[kind]
    axis = axis_of(document, indicator, np.arange(labels.k))
    rows = np.flatnonzero(~np.isnan(values))
    rows = rows[np.lexsort((-values[rows], labels.codes[rows]))]
    edges = np.searchsorted(labels.codes[rows], np.arange(labels.k + 1))
    bins = min(len(rows), _BINS)
    groups = np.full(len(document), bins, np.int32)
    groups[rows] = np.arange(len(rows)) * bins // len(rows)
    sizes = np.bincount(groups, minlength=bins + 1)[:-1]
    low = min(np.floor(values[rows].min() * 4) / 4, 0)
    mean = scores.overall[kind]

    def draw(room: Room) -> Drawing:
        ink = room.ink
        height = max(room.height - LINE - 8, 16)
        left = min(max(map(text_width, axis.labels[:200])), room.longest_label) + 20
        width = max(room.width - left - 12, 40)
        pitch = height / len(rows)

        def x_of(value: np.ndarray | float) -> np.ndarray:
            return np.asarray(left + (np.asarray(value) - low) / (1 - low) * width)

        def y_of(position: np.ndarray | float) -> np.ndarray:
            return np.asarray(4 + np.asarray(position) * pitch)

        def stairs(start: float, x: np.ndarray, at: np.ndarray, colour: str) -> Shape:
            return Shape(np.column_stack([np.r_[start, np.repeat(x, 2), start], np.repeat(y_of(at), 2)]), colour)

        marks = Scale(low, 1, left, left + width).level(4, height + 4, ink)
        for code in np.flatnonzero(np.diff(edges)).tolist():
            start, stop = edges[code : code + 2]
            at = np.linspace(start, stop, min(stop - start, int((stop - start) * pitch) + 1) + 1).astype(int)
            marks.append(stairs(float(x_of(0)), x_of(values[rows[(at[:-1] + at[1:]) // 2]]), at, axis.swatches[code]))
            if (room_for := int((stop - start) * pitch // 12.5)) >= 1:
                words = wrapped_or(axis.labels[code], axis.brief[code], left - 16, room_for)
                for i, text in enumerate(words):
                    y = float(y_of((start + stop) / 2)) + (i - len(words) / 2) * 12.5
                    marks.append(Text(0, y, left - 16, 12.5, text, ink.text, "right"))
        marks.append(line(float(x_of(mean)), 4, float(x_of(mean)), height + 4, ink.text))

        def between(y0: float, y1: float) -> np.ndarray:
            first, last = (int(np.clip((y - 4) // pitch, -1, len(rows))) for y in sorted([y0, y1]))
            mask = np.zeros(len(document), bool)
            mask[rows[max(first, 0) : last + 1]] = True
            return mask

        def hit(x: float, y: float) -> Hit | None:
            if not 4 <= y < height + 4:
                return None
            row = rows[int((y - 4) // pitch)]
            code = labels.codes[row]
            if x < left - 12:
                return Hit(f"{name} {axis.labels[code]} ({labels.counts[code]:,})", lambda: labels.codes == code)
            return Hit(
                f"{document.row_name(row)}\n{name} {axis.labels[code]}: {decimals(values[row])}", lambda: between(y, y)
            )

        def highlight(counts: Sequence[np.ndarray]) -> list[Mark]:
            """A strip beside the bars shows the selected share, and bars with none are veiled."""
            at = np.append(0, np.cumsum(sizes))
            share = counts[0][:-1] / sizes
            ends = y_of(at[np.flatnonzero(np.diff(np.r_[0, share == 0, 0]))]).reshape(-1, 2).tolist()
            veils: list[Mark] = [Rect(left, top, width, bottom - top, ink.paper + "b8") for top, bottom in ends]
            return [*veils, stairs(left - 12, left - 12 + 10 * share, at, SELECTED)]

        return Drawing(
            left + width + 12, height + LINE + 8, marks, hit, (0, 0), [(groups, bins + 1)], highlight, between
        )

    title = f"{SILHOUETTES[kind]} of {name}: mean {decimals(mean)}"
    note = f"{np.count_nonzero(values < 0):,} of {len(rows):,} rows are negative: nearer to another cluster."
    if kind in scores.errors:
        title += f" ± {scores.errors[kind]:.3f} (estimate)"
        note = f"An estimate from a sample of {len(rows):,} rows, with its standard error."
    return Chart(title, note, draw, (520, 520), SilhouetteResult(document, indicator, scores, kind).tables)
