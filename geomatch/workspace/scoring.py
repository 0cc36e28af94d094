"""The validity indices of a layer's clustering, remembered so that the dock, the plot and the maps share them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from geomatch.errors import GeomatchError
from geomatch.progress import SILENT, Progress
from geomatch.stats.fit import complete_rows, fit, standardised
from geomatch.stats.partition import Partition, checked_memberships
from geomatch.stats.validity import Scores, score_centres, score_silhouettes
from geomatch.workspace.document import Document


def memberships_of(document: Document, name: str) -> np.ndarray | None:
    declared = document.state.memberships.get(name)
    return None if declared is None else checked_memberships({c: document.numbers(c) for c in declared.columns})


def cluster_labels(document: Document, name: str) -> list[object]:
    """The clusters that `scores` reports on. A fuzzy one counts also where it is no row's top cluster."""
    declared = document.state.memberships.get(name)
    return list(document.labels(name).values if declared is None else range(1, len(declared.columns) + 1))


def scores(
    document: Document,
    name: str,
    variables: Sequence[str] = (),
    standardize: str = "z",
    sample: int | None = None,
    distances: np.ndarray | None = None,
    progress: Progress = SILENT,
) -> Scores:
    """On the rows that have a label and all the variables. Values by row are NaN for the others."""

    def compute() -> Scores:
        progress.update(0, "Judging the clustering")
        labels, u = document.labels(name), memberships_of(document, name)
        keep = labels.labelled if u is None else labels.labelled & ~np.isnan(u[:, 0])
        columns = {variable: document.numbers(variable) for variable in variables}
        rows = np.flatnonzero(keep & complete_rows(columns) if columns else keep)
        if not len(rows):
            raise GeomatchError(f"No row has both a label in {name} and a value for every variable.")
        present = np.arange(len(cluster_labels(document, name)))
        if u is None:
            present, codes = np.unique(labels.codes[rows], return_inverse=True)
            partition = Partition(codes, len(present))
        else:
            partition = Partition.fuzzy(u[rows], document.state.memberships[name].fuzzifier)
        found = Scores()
        if u is not None:
            found.overall["pc"] = partition.coefficient()
        if columns:
            x = standardised(columns, rows, standardize)
            found.overall |= fit(x, partition.codes, partition.c).figures() | {"pc": partition.coefficient()}
            score_centres(x, partition, found)
        if distances is not None:
            matrix = distances if len(rows) == len(document) else distances[np.ix_(rows, rows)]
            score_silhouettes(matrix, partition, found, sample, True, progress)
        elif columns:
            score_silhouettes(x, partition, found, sample, False, progress)
        return replace(
            found,
            rows={key: _spread(values, rows, len(document)) for key, values in found.rows.items()},
            clusters={
                key: _spread(v, present, len(cluster_labels(document, name))) for key, v in found.clusters.items()
            },
        )

    if distances is not None:
        return compute()
    return document.memos.rows.get(scores_key(document, name, variables, standardize, sample), compute, progress)


def scores_key(
    document: Document, name: str, variables: Sequence[str], standardize: str, sample: int | None = None
) -> tuple[object, ...]:
    fuzzy = document.state.memberships.get(name)
    columns = tuple(map(document.column, [*variables, *(fuzzy.columns if fuzzy else ())]))
    return "scores", document.labels(name), columns, fuzzy and fuzzy.fuzzifier, standardize, sample


def sample_size(rows: int, clusterings: int) -> int | None:
    """How many rows to estimate from while the exact silhouettes take long. None where they do not."""
    return 400 if rows**2 * clusterings > 2e8 else None


def first_sample(document: Document, names: Sequence[str], variables: Sequence[str], standardize: str) -> int | None:
    known = all(scores_key(document, name, variables, standardize) in document.memos.rows for name in names)
    return None if known or not variables else sample_size(len(document), len(names))


def _spread(values: np.ndarray, at: np.ndarray, size: int) -> np.ndarray:
    spread = np.full(size, np.nan)
    spread[at] = values
    return spread
