"""Each outcome's R² as a dot, beside the band that chance gives."""

import numpy as np

from geomatch.analysis.outcomes import Outcomes
from geomatch.core.errors import GeomatchError, for_window
from geomatch.core.formatting import decimals
from geomatch.render.charts.drawing import (
    LINE,
    Chart,
    Drawing,
    Hit,
    Mark,
    Rect,
    Room,
    Text,
    dot,
    line,
    text_width,
    wrapped,
)
from geomatch.render.charts.scale import Scale
from geomatch.results.profiles import outcome_tables


def outcome_chart(outcomes: Outcomes) -> Chart:
    """A hit's value is the outcome's name."""
    names = outcomes.profile.variable_titles
    explained = list(outcomes.explained.values())
    figures = [outcome.figures() for outcome in explained]
    texts = [
        decimals(outcome.r2, 2) + (f", p = {outcome.level.p:.2g}" if outcome.level else "") for outcome in explained
    ]
    most = np.nanmax([0.1, *(row[key] for row in figures for key in ("r2", "high"))])

    def draw(room: Room) -> Drawing:
        ink = room.ink
        label_width = min(max(map(text_width, names)), room.longest_label)
        text_room = max(map(text_width, texts))
        if room.width - label_width - text_room < 90:
            text_room = 0
        lines = [wrapped(name, label_width, 3) for name in names]
        step = max(max(map(len, lines)) * 13 + 4, 22)
        if room.fit:
            step = min(step, int(room.height - LINE) // len(names))
            if step < 13:
                raise GeomatchError(f"The figure is too low for {len(names)} outcomes. Make it taller.")
        scale = Scale(0, min(1.08 * most, 1), label_width + 10, room.width - text_room - 10)
        marks: list[Mark] = scale.level(0, step * len(names), ink)
        for i, outcome in enumerate(explained):
            y = (i + 0.5) * step
            words = wrapped(names[i], label_width, step // 13)
            for n, text in enumerate(words):
                marks.append(Text(0, y + (n - len(words) / 2) * 13, label_width, 13, text, ink.text, "right"))
            if level := outcome.level:
                low, mean, high = scale.at(np.clip([level.low, level.mean, level.high], 0, 1))
                marks += [
                    Rect(low, y - 5, max(high - low, 1), 10, ink.muted + "55"),
                    line(mean, y - 5, mean, y + 5, ink.muted),
                ]
            if not np.isnan(outcome.r2):
                inside = ink.accent if level and not level.is_within else ink.paper
                marks.append(dot(float(scale.at(outcome.r2)), y, 4, inside, ink.accent))
            if text_room:
                marks.append(Text(room.width - text_room, y - 6.5, text_room, 13, texts[i], ink.text, "left"))

        def hit(x: float, y: float) -> Hit | None:
            i = int(y // step)
            return (
                Hit(f"{names[i]}: {explained[i].text}\nClick to map it", value=list(outcomes.explained)[i])
                if 0 <= i < len(names)
                else None
            )

        return Drawing(room.width, step * len(names) + LINE, marks, hit)

    key = "A filled dot is beyond chance. The band spans the 5th to the 95th percentile of chance."
    note = for_window(" ".join(filter(None, [key, outcomes.allowance, *outcomes.notes])))
    title = f"Share of the variance that {outcomes.profile.title} explains, R²{outcomes.profile.weighted}"
    return Chart(title, note, draw, (520, LINE + 24 * len(names)), lambda: outcome_tables(outcomes))
