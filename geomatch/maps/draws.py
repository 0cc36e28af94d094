"""Maps of the draws behind a chance level."""

from dataclasses import replace

import numpy as np

from geomatch.analysis.chance import Pair, chance_ground
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.state import Weighting
from geomatch.geometry.measures import in_space
from geomatch.maps.colours import NO_LABEL, colours
from geomatch.maps.themes import Theme
from geomatch.stats.ground import DRAWS


def redrawn_themes(
    document: Document, pair: Pair, weight_by: Weighting | None, count: int, progress: Progress = SILENT
) -> list[list[Theme]]:
    """For each of a pair on a map, the clustering itself and then the first `count` of its draws."""
    from scipy.spatial import KDTree

    inner = document.narrowed()
    ground, points = chance_ground(inner, weight_by, DRAWS, progress), in_space(inner.shapes(progress))
    used = inner.labels(pair[0]).labelled & inner.labels(pair[1]).labelled & np.isfinite(points).all(axis=1)
    nearest = KDTree(ground.sample(ground.laid_out(used, used)).points).query(points[used])[1]

    def themes(column: ColumnId) -> list[Theme]:
        labels, name = inner.all_labels(column), document.name(column)
        laid, tints = ground.laid_out(labels.codes, used), [*colours(inner, column), NO_LABEL]
        drawn, code_of = ground.redrawn(laid, progress).codes, np.unique(laid.values[ground.sample(laid).chosen])
        found = [Theme(name, np.where(used, labels.codes, labels.k), [*labels.texts, "not compared"], tints)]
        for draw in range(1, count + 1):
            codes = found[0].codes.copy()
            codes[used] = code_of[drawn[draw]][nearest]
            found.append(replace(found[0], title=f"{name}, draw {draw}", codes=codes))
        return found if document.inside is None else [theme.among(document.inside) for theme in found]

    return [themes(column) for column in pair]
