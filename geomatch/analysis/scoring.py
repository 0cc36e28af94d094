"""The validity indices of a document's clustering, remembered so that the views and the maps share them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Literal

import numpy as np

from geomatch.clustering.run import Clustering
from geomatch.core.errors import GeomatchError
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.recipe import Recipe
from geomatch.document.values import spread
from geomatch.stats.fit import complete_rows, fit
from geomatch.stats.labels import Label
from geomatch.stats.partition import Partition, checked_memberships
from geomatch.stats.space import Points, Space
from geomatch.stats.validity import Scores, score_centres, score_silhouettes

MAX_EXACT_ROWS = 50_000
DEFAULT_SAMPLE = 5_000


def space_of(document: Document, recipe: Recipe) -> Space:
    """The numbers that a recipe stands for."""
    variables = {document.name(variable): document.numbers(variable) for variable in recipe.variables}
    space = Space(variables, recipe.standardize, recipe.components, recipe.whiten, fitted=recipe.fitted)
    if not recipe.times:
        return space
    complete_rows(variables)  # so that a column without values is refused under its own name
    stacked = [np.concatenate([variables[document.name(column)] for column in family]) for family in recipe.families]
    variables = dict(zip(recipe.names(document.name), stacked, strict=True))
    return replace(space, variables=variables, times=recipe.times, scale_over=recipe.scale_over or "each")


def points_of(document: Document, indicator: ColumnId, recipe: Recipe, rows: np.ndarray) -> Points:
    """Where these rising `rows` of a clustering lie. On its own recipe, its noise is scaled too, as in its run."""
    column = document.column(indicator)
    space = space_of(document, recipe)
    if recipe.fitted and not np.ptp(space.values(rows), axis=0).any():
        raise GeomatchError(f"{column.name} has fewer than two different rows, so its fit cannot be measured.")
    if not (column.noise and column.noise.n == len(document) and column.recipe and column.recipe.space == recipe.space):
        return space.points(rows)
    among = np.union1d(rows, np.flatnonzero(column.noise.mask & complete_rows(space.variables)))
    return space.points(among).of(np.searchsorted(among, rows))


def judged_rows(document: Document, recipe: Recipe | None, labelled: np.ndarray) -> np.ndarray:
    """Those of the `labelled` rows that have all the recipe's variables."""
    return np.flatnonzero(labelled & complete_rows(space_of(document, recipe).variables) if recipe else labelled)


def needed_recipe(document: Document, indicator: ColumnId) -> Recipe:
    """What a clustering is judged on. One that has no recipe, or has lost a variable of it, is refused."""
    check_own_rows(document, indicator)
    recipe = document.recipe(indicator)
    name = document.name(indicator)
    if recipe is None or not recipe.variables:
        raise GeomatchError(
            f"The variables that {name} was made from are not known, and its fit cannot be measured without some. "
            "Give `variables=`."
        )
    for variable in recipe.variables:
        if not document.has(variable):
            raise GeomatchError(f"{name} was made from {document.name(variable)}, which has been deleted.")
    return recipe


def check_own_rows(document: Document, indicator: ColumnId) -> None:
    """Refuse to judge a clustering of polygons on the pieces that an overlay has cut them into."""
    if document.column(indicator).piece_of:
        raise GeomatchError(
            f"On an overlay, each polygon of {document.name(indicator)} would count once for each of its pieces. "
            "Evaluate it in its original layer."
        )


def usable_recipe(document: Document, indicator: ColumnId) -> Recipe | None:
    """Like `needed_recipe` and `check_own_rows`, with None in place of a refusal."""
    if document.column(indicator).piece_of:
        return None
    recipe = document.recipe(indicator)
    return recipe if recipe and recipe.variables and all(map(document.has, recipe.variables)) else None


def memberships_of(document: Document, indicator: ColumnId) -> np.ndarray | None:
    """Rows by clusters, for an indicator that is fuzzy."""
    declared = document.column(indicator).memberships
    if declared is None:
        return None
    return checked_memberships({document.name(column): document.numbers(column) for column in declared.columns})


def cluster_labels(document: Document, indicator: ColumnId) -> list[Label]:
    """The clusters that `scores` reports on. A fuzzy one counts also where it is no row's top cluster."""
    declared = document.column(indicator).memberships
    return list(document.labels(indicator).values if declared is None else range(1, len(declared.columns) + 1))


def check_sample(sample: object) -> None:
    """Refuse what is no number of rows to estimate silhouettes from. None asks for the exact ones."""
    if sample is not None and not (isinstance(sample, Integral) and int(sample) >= 2):
        raise GeomatchError(
            f"A sample is a whole number of rows, from 2 up, and not {sample!r:.40}. "
            "For exact silhouettes, set `sample_rows=` to all."
        )


def asked_sample(sample_rows: object) -> int | Literal["all"] | None:
    """What a user gave as `sample_rows`, checked. From a command, a number comes as text."""
    if isinstance(sample_rows, str) and sample_rows == "all":
        return "all"
    if isinstance(sample_rows, str) and re.fullmatch("-?[0-9]{1,18}", sample_rows):
        sample_rows = int(sample_rows)
    check_sample(sample_rows)
    return int(sample_rows) if isinstance(sample_rows, Integral) else None


def chosen_sample(sample_rows: object, rows: int) -> int | None:
    """The `sample` for silhouettes of this many rows: the one asked for, or else none where exact ones are quick."""
    asked = asked_sample(sample_rows)
    if asked is None:
        return DEFAULT_SAMPLE if rows > MAX_EXACT_ROWS else None
    return None if asked == "all" else asked


def scores(
    document: Document,
    indicator: ColumnId,
    recipe: Recipe | None,
    sample: int | None = None,
    distances: np.ndarray | None = None,
    progress: Progress = SILENT,
) -> Scores:
    """The indices on the rows that have a label and all the recipe's variables. Values by row are NaN for the others.

    `sample` rows give estimates of the silhouettes, and `distances` replace the recipe in them.
    """
    check_sample(sample)

    def compute() -> Scores:
        progress.update(0, "Judging the clustering")
        if recipe or distances is not None:
            check_own_rows(document, indicator)
        labels = document.labels(indicator)
        u = memberships_of(document, indicator)
        keep = labels.labelled if u is None else labels.labelled & ~np.isnan(u[:, 0])
        rows = judged_rows(document, recipe, keep)
        if not len(rows):
            raise GeomatchError(
                f"No row has both a label in {document.name(indicator)} and a value for every variable."
            )
        clusters = len(cluster_labels(document, indicator))
        result = Scores()
        declared = document.column(indicator).memberships
        if u is None or declared is None:
            present, codes = np.unique(labels.codes[rows], return_inverse=True)
            partition = Partition(codes, len(present))
        else:
            present = np.arange(clusters)
            partition = Partition.fuzzy(u[rows], declared.fuzzifier)
            result.overall["pc"] = partition.coefficient()
        if recipe:
            points = points_of(document, indicator, recipe, rows)
            _score_fit(points, partition, result)
        if distances is not None:
            matrix = distances if len(rows) == len(document) else distances[np.ix_(rows, rows)]
            score_silhouettes(matrix, partition, result, sample, True, progress)
        elif recipe:
            score_silhouettes(points.x, partition, result, sample, False, progress)
        return replace(
            result,
            rows={key: spread(values, rows, len(document)) for key, values in result.rows.items()},
            clusters={key: spread(values, present, clusters) for key, values in result.clusters.items()},
        )

    if distances is not None:
        return compute()
    return document.memos.results.get(_key(document, indicator, recipe, sample), compute, progress)


def _score_fit(points: Points, partition: Partition, result: Scores) -> None:
    result.overall |= fit(points.x, partition.codes, partition.c).figures() | {"pc": partition.coefficient()}
    if points.components:
        result.overall["bss_tss_original"] = fit(points.scaled, partition.codes, partition.c).figures()["bss_tss"]
    score_centres(points.x, partition, result)


def stacked_scores(
    space: Space, clustering: Clustering, power: float, sample: int | None, progress: Progress
) -> Scores:
    """The indices of a clustering of all the times of a space together. `power` is that of its memberships."""
    rows = np.flatnonzero(clustering.numbers)
    if clustering.u is None:
        partition = Partition(clustering.numbers[rows].astype(np.intp) - 1, int(clustering.numbers.max()))
    else:
        partition = Partition.fuzzy(clustering.u[rows], power)
    points = space.points(rows)
    result = Scores()
    _score_fit(points, partition, result)
    score_silhouettes(points.x, partition, result, sample, False, progress)
    return result


def _key(document: Document, indicator: ColumnId, recipe: Recipe | None, sample: int | None) -> tuple[object, ...]:
    fuzzy = document.column(indicator).memberships
    columns = [indicator, *(recipe.variables if recipe else ()), *(fuzzy.columns if fuzzy else ())]
    return "scores", document.data(columns), recipe, fuzzy, sample


def is_known(document: Document, indicator: ColumnId, recipe: Recipe | None) -> bool:
    """Whether the exact scores have been computed, and are still remembered."""
    return _key(document, indicator, recipe, None) in document.memos.results


def sample_size(rows: int, clusterings: int) -> int | None:
    """How many rows to estimate from while the exact silhouettes take long. None where they do not."""
    return 400 if rows**2 * clusterings > 2e8 else None


def first_sample(document: Document, indicators: Sequence[ColumnId]) -> int | None:
    """Like `sample_size`, for those of these clusterings that have a recipe and no exact scores yet."""
    recipes = {indicator: usable_recipe(document, indicator) for indicator in indicators}
    waiting = [
        indicator for indicator, recipe in recipes.items() if recipe and not is_known(document, indicator, recipe)
    ]
    return sample_size(len(document.narrowed()), len(waiting))
