"""Each cluster's robustness, beside that of noise."""

import numpy as np

from geomatch.analysis.robustness import KEY, Robustness
from geomatch.core.formatting import decimals
from geomatch.document.document import Document
from geomatch.maps.colours import NO_LABEL, colours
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
    shortened,
    text_width,
)
from geomatch.render.charts.scale import Scale
from geomatch.results.robustness import RobustnessResult
from geomatch.stats.robustness import DISSOLVED, STABLE

_MOST = 150


def robustness_chart(document: Document, robustness: Robustness) -> Chart:
    """A bar for each cluster's score, with a diamond where noise gets. A hit selects the cluster."""
    name = document.label(robustness.indicator)
    clusters = robustness.clusters[:_MOST]
    labels = document.all_labels(robustness.indicator)
    codes = [labels.k if (code := labels.find(cluster.label)) is None else code for cluster in clusters]
    names = document.cluster_names(robustness.indicator, labels)
    tints = [*colours(document, robustness.indicator), NO_LABEL]
    texts = [
        names[code] if code < labels.k else str(cluster.label) for code, cluster in zip(codes, clusters, strict=True)
    ]
    readings = [f"{decimals(cluster.jaccard.value, 2)} {cluster.reading}" for cluster in clusters]

    def draw(room: Room) -> Drawing:
        ink = room.ink
        top = LINE + 2
        longest = max(map(text_width, texts))
        beside = min(room.longest_label, room.width / 4)
        has_height = not room.fit or room.height >= top + LINE + (LINE + 16) * len(clusters)
        above = LINE if longest > beside and has_height else 0  # long names get a line of their own
        left = 6 if above else min(longest, beside) + 6
        right = max(room.width - max(map(text_width, readings)) - 10, left + 40)
        step = float(np.clip((room.height - top - LINE) / len(clusters) - above, 1 if room.fit else 16, 26))
        scale = Scale(0, 1, left, right)
        bottom = top + (above + step) * len(clusters)
        marks: list[Mark] = [
            _diamond(left + 5, LINE / 2, ink.paper, ink.text),
            Text(left + 14, 0, 40, LINE, "noise", ink.muted, "left"),
        ]
        for value in 0, DISSOLVED, STABLE, 1:
            x = float(scale.at(value))
            marks.append(Shape(np.array([[x, top], [x, bottom]]), None, ink.rule))
            if value in (DISSOLVED, STABLE) or right - left > 110:
                marks.append(Text(x - 15, bottom, 30, LINE, f"{value:g}", ink.muted))
        for i, cluster in enumerate(clusters):
            y = top + i * (above + step) + above
            marks.append(
                Rect(left, y + 0.15 * step, float(scale.at(cluster.jaccard.value)) - left, 0.7 * step, tints[codes[i]])
            )
            marks.append(_diamond(float(scale.at(cluster.jaccard.noise)), y + step / 2, ink.paper, ink.text))
            if above:
                wide = room.width - left
                marks.append(Rect(0, y - above + 2, room.width, above - 2, ink.paper))
                marks.append(Text(left, y - above + 2, wide, above, shortened(texts[i], wide), ink.text, "left"))
            elif step >= 12:
                marks.append(Text(0, y, left - 6, step, shortened(texts[i], left - 6), ink.text, "right"))
            if step >= 12:
                colour = ink.text if cluster.is_finding else ink.muted
                marks.append(Text(right + 10, y, room.width - right - 10, step, readings[i], colour, "left"))

        def hit(x: float, y: float) -> Hit | None:
            i = int((y - top) // (above + step))
            if not 0 <= i < len(clusters):
                return None
            cluster = clusters[i]
            score = clusters[i].jaccard
            tip = f"Cluster {texts[i]}, {cluster.size:,} rows: {cluster.reading}\n"
            tip += f"{decimals(score.value)}; noise gets {decimals(score.noise)}"
            return Hit(tip, (lambda: labels.codes == codes[i]) if codes[i] < labels.k else None)

        return Drawing(room.width, bottom + LINE, marks, hit)

    cut = (
        f" Shown: the first {_MOST} of {len(robustness.clusters):,} clusters."
        if len(robustness.clusters) > _MOST
        else ""
    )
    size = 520, 45 + 22 * min(len(clusters), 40)
    caveats = [
        text for entry in document.state.history if entry.outcome is robustness for text in entry.caveats(document.name)
    ]
    summary = caveats[0] if caveats else robustness.summary(name)
    return Chart(
        f"Robustness of {name}", f"{summary} {KEY}{cut}", draw, size, RobustnessResult.of(document, robustness).tables
    )


def _diamond(x: float, y: float, fill: str, stroke: str) -> Shape:
    return Shape(np.array([[x - 4.5, y], [x, y - 4.5], [x + 4.5, y], [x, y + 4.5]]), fill, stroke, 1.2)
