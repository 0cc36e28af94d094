"""Fit against shape, over a range of compactness."""

from collections.abc import Sequence

import numpy as np

from geomatch.analysis.tradeoff import SweepPoint, Tradeoff
from geomatch.core.formatting import decimals
from geomatch.maps.colours import scheme
from geomatch.render.charts.drawing import LINE, Chart, Drawing, Hit, Mark, Room, Shape, Text, dot, text_width
from geomatch.render.charts.scale import Scale
from geomatch.results.sweep import tradeoff_table


def _padded(values: np.ndarray, start: float, end: float) -> Scale:
    margin = 0.08 * np.ptp(values)
    return Scale(values.min() - margin, values.max() + margin, start, end)


def _tip(point: SweepPoint) -> str:
    shape = f"{point.join_count_ratio:.1%} of links inside regions"
    if point.ipq is not None:
        shape += f", mean IPQ {decimals(point.ipq)}"
    return (
        f"Compactness {point.compactness:g}: {point.k:,} regions, BSS/TSS {decimals(point.bss_tss)}\n{shape}\n"
        "Click to add this clustering to the maps"
    )


def tradeoff_chart(tradeoff: Tradeoff, notes: Sequence[str] = ()) -> Chart:
    """A point for each compactness, which is also a hit's value."""
    points = tradeoff.points
    tint = scheme("standard")[0]
    fits, shapes = np.array([(point.bss_tss, point.join_count_ratio) for point in points]).T

    def draw(room: Room) -> Drawing:
        ink = room.ink
        height = room.height if room.fit else max(room.height, 160)
        top = LINE + 4
        bottom = height - 2 * LINE - 2
        upright = _padded(fits, bottom, top)
        left = upright.label_width
        right = room.width - 6
        level = _padded(shapes, left, right)
        marks: list[Mark] = [
            Text(0, 0, room.width, LINE, "Fit: BSS/TSS ↑", ink.text, "left", bold=True),
            Text(0, height - LINE, right, LINE, "Shape: join count ratio →", ink.text, "right", bold=True),
            *upright.upright(left, right, ink),
            *level.level(top, bottom, ink),
        ]
        xs = level.at(shapes)
        ys = upright.at(fits)
        marks.append(Shape(np.column_stack([xs, ys]), None, tint, 1.6))
        marks += [dot(x, y, 4, tint) for x, y in zip(xs, ys, strict=True)]
        labels: list[Text] = []
        for i in dict.fromkeys([0, len(points) - 1, *range(len(points))]):
            text = f"{points[i].compactness:g}"
            width = text_width(text)
            label = Text(min(xs[i] + 5, right - width), ys[i] - LINE, width, LINE, text, ink.text, "left")
            if all(abs(label.x - other.x) > max(width, other.w) or abs(label.y - other.y) > 12 for other in labels):
                labels.append(label)

        def hit(x: float, y: float) -> Hit | None:
            distances = np.hypot(xs - x, ys - y)
            point = points[distances.argmin()]
            return Hit(_tip(point), value=point.compactness) if distances.min() < 14 else None

        return Drawing(room.width, height, [*marks, *labels], hit)

    key = "Each point is one compactness. The join count ratio is the share of links that no border cuts."
    title = f"{tradeoff.title}: what shape costs"
    return Chart(title, " ".join([key, *notes]), draw, (560, 360), lambda: [tradeoff_table(tradeoff)])
