"""Which row each id of a weights file stands for. Many files name no key."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from geomatch.core.errors import GeomatchError, NeedsChoice, listed
from geomatch.core.names import find_name
from geomatch.geometry.graph import Graph
from geomatch.io import keys

ROW_NUMBERS = {"rows-from-1": 1, "rows-from-0": 0}
_NO_KEY = ("unknown", "ogc_fid")  # libpysal's word for none, and GeoDa's for the order of the rows
_FEWEST_ROWS_TO_JUDGE = 30


@dataclass(frozen=True, eq=False)
class FileLinks:
    """Links from `ids[a]` to `ids[b]`, among so many `rows`. `named` are the ways to read the key that is declared."""

    source: str
    rows: int
    ids: pa.Array
    a: np.ndarray
    b: np.ndarray
    named: tuple[str, ...] = ()


def on_rows(
    links: FileLinks, table: pa.Table, key: str | None = None, places: Callable[[], np.ndarray | None] = lambda: None
) -> tuple[Graph, str | None]:
    """The links between the table's rows, and a note where the key had to be worked out.

    `key` is a column, or one of `ROW_NUMBERS`. Without it, and if the file names none of the table's columns, the key
    is the one whose links join near shapes. `places` gives each row's coordinates for that, or None without a map.
    """
    names = table.column_names
    if key is not None:
        return _graph(links, table, key if key in ROW_NUMBERS else find_name(key, names, "The layer")), None
    declared = links.named[-1] if links.named and links.named[-1].casefold() not in _NO_KEY else None
    if declared:
        for spelling in links.named:
            if any(spelling.casefold() == name.casefold() for name in names):
                return _graph(links, table, find_name(spelling, names, "The layer")), None
    _check_rows(links, table)
    fact = f"{links.source} names no key"
    if declared:
        fact = f"{links.source} is keyed on “{declared}”, which the layer lacks"
    graphs = _fitting(links, table)
    if not graphs:
        raise GeomatchError(
            f"{fact}, and its ids are neither row numbers nor those of a column: {listed(links.ids[:6], 5)}. "
            "It may belong to another layer."
        )
    where = places()
    if where is None:
        chosen = list(graphs) if len(graphs) == 1 and not declared else []
        doubt = "there is no map to check them against"
    else:
        near = {name: graph for name, graph in graphs.items() if not _is_scattered(graph, where)}
        chosen = [a for a in near if all(_is_nearer(near[a], near[b], where) for b in near if b != a)]
        doubt = "the map does not tell which" if near else "its links would then join shapes that lie far apart"
    if not chosen:
        raise NeedsChoice(f"{fact}. Its ids could be {' or '.join(graphs)}, but {doubt}.", "weights_key", graphs)
    return graphs[chosen[0]], f"{fact}. Its ids were read as {in_words(chosen[0])}."


def in_words(key: str) -> str:
    """A key, as a message names it."""
    return f"row numbers from {ROW_NUMBERS[key]}" if key in ROW_NUMBERS else f"the layer's {key}"


def _check_rows(links: FileLinks, table: pa.Table) -> None:
    if links.rows != len(table):
        raise GeomatchError(f"{links.source} is for {links.rows:,} rows, and the layer has {len(table):,}.")


def _graph(links: FileLinks, table: pa.Table, key: str) -> Graph:
    rows = _rows(links.ids, _column(table, key), (links.source, in_words(key)))
    _check_rows(links, table)
    return Graph.from_pairs(len(table), rows[links.a], rows[links.b])


def _column(table: pa.Table, key: str) -> keys.Column:
    return pa.array(np.arange(len(table)) + ROW_NUMBERS[key]) if key in ROW_NUMBERS else table[key]


def _rows(ids: pa.Array, column: keys.Column, names: tuple[str, str]) -> np.ndarray:
    matching = keys.match_rows([ids], [column], names)
    if matching.matched < len(ids):
        raise GeomatchError(
            f"{names[0]} has ids that are not in {names[1]}: {listed(matching.layer_examples, 5)}. "
            "It may belong to another layer."
        )
    return matching.rows


def _fitting(links: FileLinks, table: pa.Table) -> dict[str, Graph]:
    """Each key that holds all the ids, but for those that give the same links as an earlier one."""
    graphs: dict[str, Graph] = {}
    for key in [*ROW_NUMBERS, *keys.key_columns(table)]:
        with suppress(GeomatchError):
            graph = _graph(links, table, key)
            if not any(np.array_equal(_codes(graph), _codes(other)) for other in graphs.values()):
                graphs[key] = graph
    return graphs


def _codes(graph: Graph) -> np.ndarray:
    """One number for each link, in rising order."""
    a, b = graph.pairs()
    return np.asarray(a.astype(np.int64) * len(graph) + b)


def _mean_length(codes: np.ndarray, places: np.ndarray) -> float:
    a, b = np.divmod(codes, len(places))
    lengths = np.linalg.norm(places[a] - places[b], axis=1)
    lengths = lengths[np.isfinite(lengths)]
    return float(lengths.mean()) if len(lengths) else np.nan


def _is_scattered(graph: Graph, places: np.ndarray) -> bool:
    """Whether the links are about as long as those between any two rows. Few rows, or many links, always are."""
    n = len(graph)
    if n < _FEWEST_ROWS_TO_JUDGE or 4 * graph.links > n * n:
        return False
    any_two = np.random.default_rng(0).integers(n * n, size=20_000)
    return _mean_length(_codes(graph), places) > 0.8 * _mean_length(any_two, places)


def _is_nearer(graph: Graph, other: Graph, places: np.ndarray) -> bool:
    """By the links on which they differ: a grid that is shifted by one row keeps most of its links."""
    ours = _codes(graph)
    theirs = _codes(other)
    only_ours = np.setdiff1d(ours, theirs, True)
    only_theirs = np.setdiff1d(theirs, ours, True)
    return 1.5 * _mean_length(only_ours, places) < _mean_length(only_theirs, places)
