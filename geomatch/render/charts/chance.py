"""What chance gives a pair, as a histogram of the draws."""

from dataclasses import replace

import numpy as np

from geomatch.analysis.chance import Pair, chances, reading, verdict
from geomatch.analysis.comparison import weighted_in
from geomatch.core.errors import GeomatchError, listed
from geomatch.core.formatting import decimals
from geomatch.core.progress import SILENT, Progress
from geomatch.document.document import Document
from geomatch.document.state import Weighting
from geomatch.render.charts.drawing import LINE, Chart, Drawing, Hit, Mark, Rect, Room, Shape, Text, text_width
from geomatch.render.charts.scale import Scale
from geomatch.render.ink import mixed
from geomatch.results.chance import ChanceResult
from geomatch.stats.agreement import INDICES
from geomatch.stats.chance import CHANCE_INDICES, Level

_BARS = 48


def pair_chart(
    document: Document, pair: Pair, index: str, weight_by: Weighting | None, progress: Progress = SILENT
) -> Chart:
    """The `chance_chart` of an index for two indicators. A pair without a chance level is refused, with the reason."""
    if index not in CHANCE_INDICES:
        raise GeomatchError(f"“{index}” has no chance level. Choose from {listed(CHANCE_INDICES)}.")
    drawn = chances(document, pair, weight_by, progress=progress)
    if (level := drawn.level(*pair, index)) is None:
        raise GeomatchError(drawn.notes[0])
    title = f"{INDICES[index].title} of {' and '.join(map(document.label, pair))}"
    chart = chance_chart(title + weighted_in(document, weight_by), level, index)
    return replace(chart, note=f"{chart.note} {drawn.basis}")


def chance_chart(title: str, level: Level, index: str) -> Chart:
    """The draws' histogram over their band, with the observed value of an `index` marked."""
    low = min(level.draws.min(), level.observed)
    high = max(level.draws.max(), level.observed)
    margin = max(0.05 * (high - low), 0.001)
    counts, edges = np.histogram(level.draws, _BARS, (low - margin, high + margin))

    def draw(room: Room) -> Drawing:
        ink = room.ink
        top = LINE + 2
        bottom = max(room.height - LINE, 3 * LINE)
        scale = Scale(edges[0], edges[-1], 4, room.width - 4)
        xs = scale.at(edges)
        heights = counts / counts.max() * (bottom - top - LINE)
        start, end, observed = scale.at(np.array([level.low, level.high, level.observed])).tolist()
        marks: list[Mark] = [Rect(start, top, max(end - start, 1), bottom - top, mixed(ink.paper, ink.muted, 0.16))]
        marks += scale.level(bottom - 3, bottom + 1, ink)
        for i in np.flatnonzero(counts).tolist():
            marks.append(Rect(xs[i], bottom - heights[i], max(xs[1] - xs[0] - 1, 1), heights[i], ink.muted))
        marks.append(Shape(np.array([[observed, LINE], [observed, bottom]]), None, ink.accent, 2))
        labels = (f"observed {decimals(level.observed)}", observed, 0, True), ("chance", (start + end) / 2, top, False)
        for text, middle, y, is_observed in labels:
            width = text_width(text, is_observed)
            x = min(max(middle - width / 2, 0), room.width - width)
            marks.append(Text(x, y, width, LINE, text, ink.accent if is_observed else ink.muted, bold=is_observed))

        def hit(x: float, y: float) -> Hit | None:
            i = int(np.searchsorted(xs, x)) - 1
            if not 0 <= i < _BARS or not counts[i]:
                return None
            return Hit(f"{counts[i]:,} of {len(level.draws):,} draws: {decimals(edges[i])} to {decimals(edges[i + 1])}")

        return Drawing(room.width, bottom + LINE, marks, hit)

    note = f"{reading(level, index)}: {verdict(level)}. The shaded band holds at least 90% of the draws."
    return Chart(title, note, draw, (420, 170), ChanceResult(title, level).tables)
