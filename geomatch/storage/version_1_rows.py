"""Whether a file of workspace format 1 holds only some of the rows that its clusterings were made on.

0.1.0 exported selected rows with the whole workspace, and did not record that it had. So this goes by what that leaves.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from geomatch.core.errors import GeomatchError
from geomatch.document.document import Document
from geomatch.io.layer import Layer
from geomatch.stats.fit import standardised

_ROWS_TRIED = 1000
_MISPLACED = 0.005  # more than a run leaves by stopping early


def has_lost_rows(variables: Mapping[str, Mapping[str, Any]], layer: Layer) -> bool:
    """`variables` are those of the stored workspace."""
    runs = {name: variable["made"] for name, variable in variables.items() if variable["role"] == "clustering"}
    runs = {name: made for name, made in runs.items() if "method" in made and name in layer.table.column_names}
    if not runs:
        return False
    has_gaps = (layer.stored_ids() != np.arange(1, len(layer) + 1)).any()
    if has_gaps or (layer.path and layer.path.stem == f"{layer.name}_selection"):
        return True
    document = Document.of(layer)
    return not all(_fits(document, name, made) for name, made in runs.items())


def _fits(document: Document, name: str, made: Mapping[str, Any]) -> bool:
    """Whether a clustering is as its run left it: numbered by falling size, and settled around its centres."""

    def numbers(column: str) -> np.ndarray:
        return document.stored_numbers(document.find(column))

    try:
        labels = document.labels(document.find(name))
        if labels.values != list(range(1, labels.k + 1)) or (np.diff(labels.counts[:-1]) > 0).any():
            return False
        if made["method"] != "fcm" and labels.k < made["k"]:
            return False
        members = [f"{name}_u{i + 1}" for i in range(made["k"])] if made["method"] == "fcm" else []
        if made["method"] not in ("kmeans", "fcm") or not {*made["variables"], *members} <= set(document.names):
            return True
        rows = np.flatnonzero(labels.labelled)
        x = standardised({column: numbers(column) for column in made["variables"]}, rows, made["standardize"])
        if not members:
            return _misplaced(x, labels.codes[rows]) <= _MISPLACED
        u = np.column_stack([numbers(column)[rows] for column in members])
        return _misplaced_memberships(x, u, made["fuzzifier"]) <= _MISPLACED
    except GeomatchError:
        return False


def _misplaced(x: np.ndarray, codes: np.ndarray) -> float:
    """The share of rows that are not in the cluster with the nearest mean."""
    centres = np.column_stack([np.bincount(codes, column) for column in x.T]) / np.bincount(codes)[:, None]
    tried = slice(None, None, len(x) // _ROWS_TRIED + 1)
    return float(np.mean(_squares(x[tried], centres).argmin(axis=1) != codes[tried]))


def _misplaced_memberships(x: np.ndarray, u: np.ndarray, fuzzifier: float) -> float:
    """The share of all membership that one more step of fuzzy c-means would move."""
    powered = u**fuzzifier
    tried = slice(None, None, len(x) // _ROWS_TRIED + 1)
    with np.errstate(all="ignore"):
        squares = np.maximum(_squares(x[tried], powered.T @ x / powered.sum(axis=0)[:, None]), 1e-300)
        pulls = (squares.min(axis=1, keepdims=True) / squares) ** (1 / np.float64(fuzzifier - 1))
    return float(np.abs(pulls / pulls.sum(axis=1, keepdims=True) - u[tried]).sum(axis=1).mean() / 2)


def _squares(x: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.column_stack([np.square(x - centre).sum(axis=1) for centre in centres])
