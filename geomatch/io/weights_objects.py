"""Spatial weights that are already in Python: libpysal's W and Graph, and the frame that `neighbours` returns."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from geomatch.core.errors import GeomatchError, NeedsChoice, listed
from geomatch.core.names import free_name
from geomatch.geometry.graph import Graph
from geomatch.io.weights_keys import FileLinks, on_rows

_SOURCE = "The weights object"


def graph_of(
    weights: object, index: pd.Index, table: pa.Table, key: str | None, places: Callable[[], np.ndarray | None]
) -> tuple[Graph, str | None]:
    """Like `on_rows`. The ids are labels of the `index`, unless they are not, or the map shows that they are not.

    Where they could as well be the rows' positions, and no map tells, the `key` must say which.
    """
    listed_ids, a, b = _ends(weights)
    codes, ids = pd.factorize(pd.Index([*a, *b, *listed_ids], tupleize_cols=False))
    if (codes < 0).any():
        raise GeomatchError("The weights have a link with a missing end.")
    if len(listed_ids) and len(listed_ids) != len(table):
        raise GeomatchError(f"The weights are for {len(listed_ids):,} rows, and the layer has {len(table):,}.")
    first = codes[: len(a)]
    second = codes[len(a) : 2 * len(a)]
    rows = index.get_indexer(ids) if index.is_unique else np.full(len(ids), -1)
    by_index = Graph.from_pairs(len(table), rows[first], rows[second]) if key is None and (rows >= 0).all() else None
    if by_index is not None and isinstance(weights, pd.DataFrame):
        return by_index, None
    links = FileLinks(_SOURCE, len(table), pa.array(map(str, ids), pa.string()), first, second)
    index_key = free_name("index", table.column_names)
    labelled = table.add_column(0, index_key, pa.array(map(str, index), pa.string()))
    if by_index is None:
        if key is None and isinstance(weights, pd.DataFrame) and not index.is_unique:
            raise GeomatchError(f"The index repeats, so it names no rows: {listed(index[index.duplicated()], 5)}.")
        return on_rows(links, table if key is None else labelled, key, places)
    # With use_index=False, libpysal counts rows from 0, and a sorted frame has the same labels in another order.
    try:
        graph, note = on_rows(links, labelled, None, places)
    except NeedsChoice as doubt:
        if {"rows-from-0", index_key} <= set(doubt.candidates):
            raise
        return by_index, None
    return (by_index, None) if np.array_equal(graph.indices, by_index.indices) else (graph, note)


def _ends(weights: object) -> tuple[list[object], list[object], list[object]]:
    """The ids of all rows where they are listed, and the two ends of each link."""
    if isinstance(weights, pd.DataFrame):
        second = next((name for name in ("neighbour", "neighbor") if name in weights), None)
        if "focal" not in weights or second is None:
            raise GeomatchError("A frame of weights needs the columns focal and neighbour.")
        linked = weights[weights["weight"] != 0] if "weight" in weights else weights
        return [], linked["focal"].tolist(), linked[second].tolist()
    adjacency = getattr(weights, "adjacency", None)
    neighbours = getattr(weights, "neighbors", None)
    if isinstance(adjacency, pd.Series):
        pairs = adjacency.index[adjacency.to_numpy() != 0]
        return list(adjacency.index.unique(0)), pairs.get_level_values(0).tolist(), pairs.get_level_values(1).tolist()
    if isinstance(neighbours, Mapping):
        focal = [row_id for row_id, others in neighbours.items() for _ in others]
        return list(neighbours), focal, [other for others in neighbours.values() for other in others]
    raise GeomatchError(
        f"A {type(weights).__name__} is no weights. Give queen, rook, knn:6, a file, libpysal's W or Graph, "
        "or what neighbours() returns."
    )
