"""Each validity index against the number of clusters."""

from collections.abc import Mapping, Sequence

import numpy as np

from geomatch.formatting import short
from geomatch.render.charts.drawing import LINE, Chart, Drawing, Hit, Mark, Room, Shape, Text, dot, line
from geomatch.stats.optima import Best
from geomatch.workspace.colours import scheme
from geomatch.workspace.validation import MEASURES, shown


def sweep_chart(
    title: str,
    note: str,
    ks: Sequence[int],
    series: Sequence[str],
    curves: Mapping[str, np.ndarray],
    bests: Mapping[str, Sequence[Best | None]],
) -> Chart:
    """Each curve has a row for each series and a column for each k. A hit's value is (series, position of k)."""
    tints = scheme("standard")

    def draw(room: Room) -> Drawing:
        ink, across = room.ink, int(np.clip(room.width // 270, 1, 4))
        down, top = -(-len(curves) // across), LINE * (len(series) > 1)
        w, h = room.width / across, max((room.height - top) / down, 50 if room.fit else 92)
        marks: list[Mark] = []
        for s, name in enumerate(series if len(series) > 1 else []):
            marks += [dot(52 + 76 * s, LINE / 2, 4, tints[s]), Text(60 + 76 * s, 0, 64, LINE, name, ink.text, "left")]
        points = []
        for panel, (key, values) in enumerate(curves.items()):
            x0, y0 = panel % across * w + 46, top + panel // across * h + LINE + 8
            width, height, known = w - 60, h - 2 * LINE - 18, values[np.isfinite(values)]
            low, high = (known.min(), known.max()) if len(known) else (np.nan, np.nan)
            xs = x0 + 6 + (np.array(ks) - ks[0]) / max(ks[-1] - ks[0], 1) * (width - 12)
            ys = y0 + height * (1 - (values - low) / ((high - low) or 1))
            found = bests[key]
            verdict = "undefined" if not len(known) else ""
            if len(series) == 1 and found[0]:
                verdict = f"{found[0].verdict}: {ks[found[0].position]}"
            marks += [
                Text(x0 - 42, y0 - LINE - 6, width, LINE, MEASURES[key].heading, ink.text, "left", bold=True),
                Text(x0, y0 - LINE - 6, width, LINE, verdict, ink.muted, "right"),
            ]
            for y, value in ((y0, high), (y0 + height, low)):
                marks += [
                    line(x0, y, x0 + width, y, ink.rule),
                    Text(x0 - 46, y - 9, 42, LINE, short(value), ink.muted, "right"),
                ]
            for i in range(0, len(ks), -int(-len(ks) * 24 // max(width, 1))):
                marks.append(Text(xs[i] - 16, y0 + height + 4, 32, LINE, str(ks[i]), ink.muted))
            for s, row in enumerate(ys):
                at = np.flatnonzero(np.isfinite(row)).tolist()
                marks.append(Shape(np.column_stack([xs[at], row[at]]), None, tints[s], 1.6))
                if mark := found[s]:
                    inside = ink.paper if mark.verdict == "end of range" else tints[s]
                    marks.append(dot(xs[mark.position], row[mark.position], 6, inside, tints[s]))
                marks += [dot(xs[i], row[i], 2.8, tints[s]) for i in at]
                points += [(xs[i], row[i], key, s, i) for i in at]

        def hit(x: float, y: float) -> Hit | None:
            near = [
                (distance, *point[2:]) for point in points if (distance := np.hypot(point[0] - x, point[1] - y)) < 12
            ]
            if not near:
                return None
            _, key, s, i = min(near)
            mark = bests[key][s]
            verdict = f" ({mark.verdict})" if mark and mark.position == i else ""
            where = ", ".join(filter(None, [f"{ks[i]} clusters", series[s]]))
            value = f"{MEASURES[key].title} {shown(key, curves[key][s, i])}{verdict}"
            return Hit(f"{where}: {value}\nClick to add this clustering to the maps", value=(s, i))

        return Drawing(room.width, top + down * h, marks, hit)

    key = "A large dot marks the best value. A ring marks one at the end of the range, which is no optimum."
    return Chart(title, f"{key} {note}".strip(), draw, (840, 170 * -(-len(curves) // 3)))
