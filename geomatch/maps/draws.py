"""Maps of the draws behind a chance level."""

from typing import NamedTuple

import numpy as np

from geomatch.analysis.chance import Pair, chance_ground, sample_key
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.state import Weighting
from geomatch.geometry.measures import in_space
from geomatch.maps.colours import NO_LABEL, colours
from geomatch.maps.themes import Theme
from geomatch.stats.ground import DRAWS, Laid


class Redrawn(NamedTuple):
    """For each of a pair, the clustering itself and then some of its draws, which may be drawn `as_districts`."""

    themes: list[list[Theme]]
    as_districts: bool


def redrawn_maps(
    document: Document, pair: Pair, weight_by: Weighting | None, count: int, progress: Progress = SILENT
) -> Redrawn:
    """A pair on a map, with the first `count` draws of each."""
    inner = document.narrowed()
    key = "redrawn", inner.data(pair), sample_key(inner, weight_by, DRAWS, pair), count
    codes, as_districts = inner.memos.results.get(
        key, lambda: _redrawn_codes(inner, pair, weight_by, count, progress), progress
    )

    def themes(column: ColumnId, real_and_drawn: list[np.ndarray]) -> list[Theme]:
        name = document.label(column)
        titles = [name, *(f"{name}, draw {draw}" for draw in range(1, count + 1))]
        texts = [*inner.all_labels(column).texts, "not compared"]
        tints = [*colours(inner, column), NO_LABEL]
        maps = [Theme(title, codes, texts, tints) for title, codes in zip(titles, real_and_drawn, strict=True)]
        return maps if document.inside is None else [theme.among(document.inside) for theme in maps]

    return Redrawn(list(map(themes, pair, codes)), as_districts)


def _redrawn_codes(
    document: Document, pair: Pair, weight_by: Weighting | None, count: int, progress: Progress
) -> tuple[list[list[np.ndarray]], bool]:
    from scipy.spatial import KDTree

    ground = chance_ground(document, weight_by, DRAWS, progress, pair)
    points = in_space(document.shapes(progress))
    used = document.labels(pair[0]).labelled & document.labels(pair[1]).labelled & np.isfinite(points).all(axis=1)
    laid_pair = ground.laid_pair(document.all_labels(pair[0]).codes, document.all_labels(pair[1]).codes, used)
    nearest = KDTree(ground.sample(laid_pair[0]).points).query(points[used])[1]

    def real_and_drawn(column: ColumnId, laid: Laid) -> list[np.ndarray]:
        labels = document.all_labels(column)
        drawn = ground.redrawn(laid, progress).codes
        code_of = np.unique(laid.values[ground.sample(laid).chosen])
        maps = [np.where(used, labels.codes, labels.k) for _ in range(count + 1)]
        for draw in range(1, count + 1):
            maps[draw][used] = code_of[drawn[draw]][nearest]
        return maps

    return list(map(real_and_drawn, pair, laid_pair)), laid_pair[0].districts > 0
