"""Whether the rows on a cluster's border would fit better across it."""

import numpy as np

from geomatch.analysis import scoring
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.recipe import Recipe
from geomatch.document.values import spread
from geomatch.stats.fit import cluster_means
from geomatch.stats.partition import Partition
from geomatch.stats.sampling import Sample
from geomatch.stats.validity import Scores


def boundary_scores(
    document: Document,
    indicator: ColumnId,
    recipe: Recipe | None,
    sample: int | None = None,
    distances: np.ndarray | None = None,
    progress: Progress = SILENT,
) -> Scores:
    """`boundary_sil`, whose means are over the border rows, and `border_share`, on a document without a subset.

    By row, `border` is 1 on a border and 0 inside, where the silhouette is 0 too. Both are NaN for a row that lacks a
    label or a variable. `sample` border rows give an estimate, and `distances` replace the recipe.
    """
    from geomatch.stats.silhouette import border_rows, silhouettes

    def compute() -> Scores:
        progress.update(0, "Judging the borders")
        scoring.check_own_rows(document, indicator)
        labels = document.labels(indicator)
        rows = scoring.judged_rows(document, recipe, labels.labelled)
        codes = labels.codes[rows]
        graph = document.graph(progress.part(0, 0.1)).subset(rows)
        border = border_rows(graph, codes)
        scores = Scores({"border_share": len(border) / max(len(rows), 1)})
        is_border = np.zeros(len(rows))
        is_border[border] = 1
        if not len(border):
            scores.refuse("no two clusters are neighbours", "boundary_sil")
            return scores
        if distances is not None:
            x = distances[np.ix_(rows, rows)]
        else:
            assert recipe is not None
            x = scoring.points_of(document, indicator, recipe, rows).x
        drawn = Sample.of(codes[border], sample)
        scored = border[drawn.rows]
        values = silhouettes(x, codes, scored, distances is not None, progress.part(0.1, 1), graph)
        scores.add_values("boundary_sil", drawn, values, Partition(codes[scored], labels.k))
        by_row = np.zeros(len(rows))
        by_row[border] = scores.rows["boundary_sil"]
        scores.clusters["border_share"] = cluster_means(is_border, codes, labels.k)
        scores.rows["boundary_sil"] = spread(by_row, rows, len(document))
        scores.rows["border"] = spread(is_border, rows, len(document))
        return scores

    if distances is not None:
        return compute()
    return document.memos.results.get(boundary_key(document, indicator, recipe, sample), compute, progress)


def boundary_key(
    document: Document, indicator: ColumnId, recipe: Recipe | None, sample: int | None = None
) -> tuple[object, ...]:
    """Under which the scores are remembered."""
    data = document.data([indicator, *(recipe.variables if recipe else ())])
    return "boundary", data, recipe, document.state.weights, sample
