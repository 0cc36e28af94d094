"""Each clustering's agreement with a reference as a dot, beside the band that chance gives."""

import math

import numpy as np

from geomatch.analysis.ranking import Ranking
from geomatch.analysis.standing import BEYOND, UNTESTED, WITHIN, standing
from geomatch.core.formatting import decimals
from geomatch.render.charts.drawing import LINE, Chart, Drawing, Hit, Mark, Rect, Room, Text, dot, line, text_width
from geomatch.render.charts.grid import CLOSE
from geomatch.render.charts.scale import Scale
from geomatch.render.ink import Ink
from geomatch.results.chance import NONE_TESTED
from geomatch.results.ranking import RankingResult
from geomatch.stats.agreement import INDICES
from geomatch.stats.chance import CHANCE_INDICES

_STEP = 20
_SIGNS = {BEYOND: "dot", WITHIN: "ring", UNTESTED: "cross"}


def ranking_chart(ranking: Ranking, index: str) -> Chart:
    """A hit's value is the names of the reference and of that row's clustering."""
    pairs = ranking.pairs
    first = ranking.first
    titles = [pair.titles[1] for pair in pairs]
    values = ranking.values(index)
    levels = [pair.level(index, 0, 1) for pair in pairs]
    is_tested = ranking.chances is not None and index in CHANCE_INDICES
    standings = [standing(level) for level in levels]
    lowest = float(np.nanmin([0, *values, *(level.low for level in levels if level)]))
    ceiling = first.reruns.get(first.columns[0]) if index == "ari" else None

    def draw(room: Room) -> Drawing:
        ink = room.ink
        label_width = min(max(map(text_width, titles)), room.longest_label)
        value_width = text_width("-0.000")
        step = min(_STEP, max(room.height - LINE, LINE) / len(pairs)) if room.fit else _STEP
        bottom = step * len(pairs)
        scale = Scale(lowest, 1, label_width + 12, room.width - value_width - 10)
        marks: list[Mark] = scale.level(0, bottom, ink)
        if ceiling is not None:
            marks.append(Rect(float(scale.at(ceiling)) - 1, 0, 2, bottom, ink.text))
        for i, (value, level) in enumerate(zip(values, levels, strict=True)):
            y = (i + 0.5) * step
            radius = min(4, step / 2)
            if i % math.ceil(CLOSE / step) == 0:
                top = y - CLOSE / 2
                marks.append(Text(0, top, label_width, CLOSE, titles[i], ink.text, "right"))
                marks.append(
                    Text(room.width - value_width, top, value_width, CLOSE, decimals(value), ink.text, "right")
                )
            if level:
                low, mean, high = scale.at(np.array([level.low, level.mean, level.high])).tolist()
                marks.append(Rect(low, y - radius - 1, max(high - low, 1), 2 * radius + 2, ink.muted + "55"))
                marks.append(line(mean, y - radius - 1, mean, y + radius + 1, ink.muted))
            if not math.isnan(value):
                marks += _sign(
                    standings[i] if index in CHANCE_INDICES else BEYOND, float(scale.at(value)), y, radius, ink
                )

        def hit(x: float, y: float) -> Hit | None:
            if not 0 <= y < bottom:
                return None
            pair = pairs[int(y // step)]
            lines = [
                " and ".join(pair.titles),
                *pair.lines(0, 1),
                f"on {pair.n[0, 1]:,} rows",
                "Click to map this pair",
            ]
            return Hit("\n".join(lines), value=tuple(pair.names))

        return Drawing(room.width, bottom + LINE, marks, hit)

    sentences = [INDICES[index].brief]
    if is_tested:
        sentences += ["A band shows the range that chance would give."] if any(levels) else []
        sentences += [f"A {sign} means {state}." for state, sign in _SIGNS.items() if state in standings]
    elif index in CHANCE_INDICES:
        sentences.append(NONE_TESTED)
    if ceiling is not None:
        sentences.append(f"The dark line is the reference's mean ARI with its own reruns, {decimals(ceiling)}.")
    title = f"{INDICES[index].title} against {first.titles[0]}{first.weighted}"
    return Chart(title, " ".join(sentences), draw, (420, _STEP * len(pairs) + LINE), RankingResult(ranking).tables)


def _sign(state: str, x: float, y: float, radius: float, ink: Ink) -> list[Mark]:
    if state == UNTESTED:
        return [line(x - radius, y - rise, x + radius, y + rise, ink.text) for rise in (radius, -radius)]
    return [dot(x, y, radius, ink.accent if state == BEYOND else ink.paper, ink.accent)]
