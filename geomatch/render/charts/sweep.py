"""Each validity index against the number of clusters."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from geomatch.analysis.curves import Curves
from geomatch.analysis.validation import MEASURES, OF_MEMBERSHIPS, shown
from geomatch.core.errors import GeomatchError
from geomatch.maps.colours import scheme
from geomatch.render.charts.drawing import LINE, Chart, Drawing, Hit, Mark, Room, Shape, Text, dot, line, text_width
from geomatch.render.charts.legend import LegendEntry, legend
from geomatch.render.charts.scale import Scale
from geomatch.render.ink import Ink
from geomatch.results.sweep import SweepResult

_GAP = 14
_HEIGHT = 170
_NOISE = "The thin grey line is the robustness of noise (random data). Only a k clearly above it can be best."
_UNRANKED = (
    "Fuzzy indices depend on the fuzzifier m, so each curve has its own scale. "
    "Compare values of k along one curve only."
)


def _scale(values: np.ndarray, height: float) -> Scale:
    known = values[np.isfinite(values)]
    return Scale(known.min(), known.max(), height, 0) if len(known) else Scale(np.nan, np.nan, height, 0)


def _stretched(curves: np.ndarray) -> np.ndarray:
    """Each curve from 0 at its lowest to 1 at its highest."""
    return np.array([replace(_scale(curve, 1), start=0, end=1).at(curve) for curve in curves])


def _ends(left: float, right: float, scale: Scale, ink: Ink) -> list[Mark]:
    """In place of ticks, for curves that share no scale."""
    marks: list[Mark] = []
    for word, y in (("low", scale.start), ("high", scale.end)):
        width = text_width(word)
        marks += [
            line(left, y, right, y, ink.rule),
            Text(left - width - 4, y - LINE / 2, width, LINE, word, ink.muted, "right"),
        ]
    return marks


def curves_chart(sweep: Curves, notes: Sequence[str]) -> Chart:
    """The curves of a sweep, with its notes. A hit's value is (series, position of k)."""
    ks = sweep.ks
    title = f"{sweep.method.title}, {ks[0]} to {ks[-1]} clusters"
    series = [settings.title for settings in sweep.series]
    curves = {key: sweep.curve(key) for key in sweep.keys}  # a row for each series and a column for each k
    bests = {key: sweep.bests(key) for key in sweep.keys}
    noise = {"robustness": sweep.curve("noise")} if "robustness" in curves else {}
    note = " ".join([_NOISE, *notes] if noise else notes)
    tints = scheme("standard")
    unranked = [key for key in curves if key in OF_MEMBERSHIPS and len(series) > 1]
    drawn = {key: _stretched(values) if key in unranked else values for key, values in curves.items()}
    if unranked:
        note = f"{_UNRANKED} {note}"
    widest_heading = max(text_width(MEASURES[key].heading, bold=True) for key in curves)
    narrowest = widest_heading + text_width(f"  end of range: {ks[-1]}") + _GAP

    def draw(room: Room) -> Drawing:
        ink = room.ink
        across = int(np.clip(room.width // (200 if room.paper else 270), 1, 4))
        entries = [LegendEntry(name, tints[s], 1) for s, name in enumerate(series)]
        marks, top = legend(entries, room.width, room.height / 4, ink) if len(series) > 1 and room.key else ([], 0)
        while room.fit and (room.height - top) / -(-len(curves) // across) < 80 and room.width / (across + 1) >= 100:
            across += 1
        while len(curves) % across == 1 and room.width / (across + 1) >= narrowest:  # the last would stand alone
            across += 1
        down = -(-len(curves) // across)
        across = -(-len(curves) // down)
        w = (room.width + _GAP) / across
        h = max((room.height - top) / down, 0 if room.fit else 88)
        if room.paper and not room.fit:
            h = min(h, _HEIGHT)
        height = h - 2 * LINE - 16
        if room.paper and height < 16:
            raise GeomatchError(f"The figure is not tall enough for {len(curves)} curves. Make it taller.")
        scales = {key: _scale(np.append(values, noise.get(key, [])), max(height, 16)) for key, values in drawn.items()}
        margin = max(text_width("high") + 6 if key in unranked else scale.label_width for key, scale in scales.items())
        points = []
        for panel, (key, values) in enumerate(drawn.items()):
            left = panel % across * w
            y0 = top + panel // across * h + LINE + 8
            x0 = left + margin
            width = w - _GAP - margin
            scale = replace(scales[key], start=y0 + height, end=y0)
            xs = Scale(ks[0], ks[-1], x0 + 8, x0 + width - 8).at(np.array(ks))
            ys = scale.at(values)
            optima = bests[key]
            verdict = "" if np.isfinite(values).any() else "undefined"
            if len(series) == 1 and optima[0]:
                verdict = f"{optima[0].verdict}: {ks[optima[0].position]}"
            elif key in noise and not any(optima):
                verdict = "like noise"
            heading = MEASURES[key].heading
            y = y0 - LINE - 7
            used = min(text_width(heading, bold=True), w - _GAP)
            marks.append(Text(left, y, used, LINE, heading, ink.text, "left", bold=True))
            if used + text_width(verdict) + 6 <= w - _GAP:
                marks.append(Text(left + used, y, w - _GAP - used, LINE, verdict, ink.muted, "right"))
            marks += _ends(x0, x0 + width, scale, ink) if key in unranked else scale.upright(x0, x0 + width, ink)
            apart = text_width(str(ks[-1])) + 6
            last = -np.inf
            for k, x in zip(ks, xs, strict=True):
                if x - last >= apart:
                    marks.append(Text(x - apart / 2, y0 + height + 5, apart, LINE, str(k), ink.muted))
                    last = x
            for row in noise.get(key, []):
                marks.append(Shape(np.column_stack([xs, scale.at(row)]), None, ink.muted))
            ticks = xs
            for s, row in enumerate(ys):
                if key in unranked:  # side by side, since curves with the same best k meet there
                    xs = ticks + (s - (len(series) - 1) / 2) * min(5, 15 / len(series))
                at = np.flatnonzero(np.isfinite(row)).tolist()
                marks.append(Shape(np.column_stack([xs[at], row[at]]), None, tints[s], 1.6))
                if mark := optima[s]:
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

    key = (
        "A large dot marks the best value. "
        "A ring marks a best value at the end of the range, where a wider range may do better."
    )
    size = 840, _HEIGHT * -(-len(curves) // 3)
    return Chart(title, f"{key} {note}".strip(), draw, size, SweepResult(sweep, notes).tables)
