"""Adding the columns of a table to a layer."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from geomatch.errors import GeomatchError, listed
from geomatch.io import keys
from geomatch.io.cells import ROW_NAMES
from geomatch.io.layer import Layer
from geomatch.io.storable import storable
from geomatch.names import find_name, free_name, is_taken
from geomatch.stats import detect
from geomatch.stats.labels import is_text
from geomatch.workspace import edits
from geomatch.workspace.columns import Column, Variable
from geomatch.workspace.document import Document

Keys = str | Sequence[str] | Mapping[str, str]


@dataclass(frozen=True)
class JoinPlan:
    """What a join would add, under the names that it would have. Nothing has changed yet."""

    table: str
    matching: keys.Matching
    variables: dict[str, Variable]
    indicators: list[str]
    categorical: list[str]
    notes: tuple[str, ...]

    def outcome(self) -> str:
        return " ".join([self.matching.describe(), *self.notes])

    def describe(self) -> str:
        others = [name for name in self.variables if name not in self.indicators]
        text = f"{self.table}: {self.outcome()} New indicators: {listed(self.indicators) or 'none'}."
        return text + (f" Other new columns: {listed(others)}." if others else "")


def plan_join(document: Document, table: Layer, on: Keys | None, by_row_order: bool = False) -> JoinPlan:
    title = table.path.name if table.path else "The table"
    if by_row_order:
        if on:
            raise GeomatchError("Match rows either by a key or by their order, not both.")
        pairs, matching = [], _in_order(len(document), table, title)
    else:
        ours, theirs = document.key_table(), table.with_ids(table.table)
        pairs = _key_pairs(ours, theirs, on, (document.layer.name, title))
        sides = [ours[a] for a, _ in pairs], [theirs[b] for _, b in pairs]
        matching = keys.match_rows(*sides, (document.layer.name, title))
    rows = pa.array(matching.rows, mask=matching.rows < 0)
    variables: dict[str, Variable] = {}
    plain, categorical = [], []
    key = [a if a == b else f"{a}={b}" for a, b in pairs] or "row order"
    for name in table.table.column_names:
        if name == ROW_NAMES or name in (b for _, b in pairs):
            continue
        column = Column(storable(table.table[name].take(rows)))
        is_plain = detect.is_clustering(name, column)
        namesakes = [document.column(old) for old in document.names if old.casefold() == name.casefold()]
        if not is_plain and any(_repeats(old, column, matching) for old in namesakes):
            continue
        taken = [*edits.taken_names(document), *variables]
        new = " ".join(name.split()) or "column"
        new = free_name(f"{new}_{table.name}", taken) if is_taken(new, taken) else new
        variables[new] = Variable(column, "joined", {"table": title, "column": name, "key": key})
        plain += [new] * is_plain
        categorical += [new] * (detect.is_categorical(name, column) and not name.upper().startswith("CL_COM"))
    if not variables:
        raise GeomatchError(f"{title} has no column that the layer lacks.")
    return JoinPlan(title, matching, variables, plain or categorical, categorical, table.notes)


def joined(document: Document, plan: JoinPlan) -> Document:
    return edits.filling_maps(edits.added(document, plan.variables, plan.indicators), plan.indicators)


def _repeats(old: Column, new: Column, matching: keys.Matching) -> bool:
    """Whether the table only repeats one of the layer's columns, as it does its names."""
    kinds = old.values.type, new.values.type
    if is_text(kinds[0]) != is_text(kinds[1]) or not all(map(keys.can_be_key, kinds)):
        return False
    return bool(
        keys.as_written(old.values.filter(matching.rows >= 0)) == keys.as_written(new.values.filter(matching.rows >= 0))
    )


def _in_order(n: int, table: Layer, title: str) -> keys.Matching:
    if len(table) != n:
        headless = len(table) == n - 1 and all(re.match(r"-?\d", name) for name in table.table.column_names)
        hint = " Its first line was taken for the header: put a line with column names above it." if headless else ""
        raise GeomatchError(
            f"Matching by row order needs equal counts: {title} has {len(table):,} rows, not {n:,}.{hint}"
        )
    return keys.Matching(np.arange(n), n, [], [])


def _key_pairs(ours: pa.Table, theirs: pa.Table, on: Keys | None, titles: tuple[str, str]) -> list[tuple[str, str]]:
    names = ours.column_names
    if not on:
        pair = keys.propose_key(ours, theirs)
        hint = f", such as --on {pair[0] if pair[0] == pair[1] else '='.join(pair)}" if pair else ""
        raise GeomatchError(f"Name the key that matches {titles[1]} to the layer{hint}, or ask for --by-row-order.")
    if isinstance(on, Mapping):
        pairs = list(on.items())
    else:
        texts = [
            part
            for text in ([on] if isinstance(on, str) else on)
            for part in ([text] if text in names else text.split(","))
        ]
        pairs = [(text, text) if text in names or "=" not in text else text.partition("=")[::2] for text in texts]
    return [(find_name(a, names, titles[0]), find_name(b, theirs.column_names, titles[1])) for a, b in pairs]
