"""Matching the rows of two tables by a key, as people write keys."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geomatch.core.errors import GeomatchError, counted, listed
from geomatch.stats.labels import can_label, is_text

Column: TypeAlias = pa.Array | pa.ChunkedArray
_MOST_CANDIDATES = 12
_BETWEEN = " | "
_CENSUS_PREFIX = "[0-9]{3}[0-9A-Z]{2,4}US"  # the kind of area, as in 1400000US01001020100


class RepeatedKey(GeomatchError):
    """Several rows of a table have one key."""


@dataclass(frozen=True)
class RowMatching:
    """For each row of the layer, its row in the table or -1; with some keys of each side that found no partner."""

    rows: np.ndarray
    table_rows: int
    layer_examples: list[str]
    table_examples: list[str]

    @property
    def matched(self) -> int:
        return int(np.count_nonzero(self.rows >= 0))

    def describe(self) -> str:
        text = f"{self.matched:,} of {len(self.rows):,} rows match."
        used = np.count_nonzero(np.bincount(self.rows[self.rows >= 0]))
        if used < self.matched:
            text += f" They share {counted(used, 'row')} of the table."
        for lone, examples, fate in (
            (
                len(self.rows) - self.matched,
                self.layer_examples,
                "of the layer's rows have no match and get missing values",
            ),
            (self.table_rows - used, self.table_examples, "of the table's rows have no match"),
        ):
            if lone:
                text += f" {lone:,} {fate}: {listed(examples, 5)}."
        return text


def can_be_key(kind: pa.DataType) -> bool:
    """Whether a column of this type can be matched on."""
    return can_label(kind) or pa.types.is_temporal(kind)


def as_written(column: Column) -> pa.Array:
    """Keys as text, with whole floats as integers."""
    column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    if pa.types.is_floating(column.type):
        whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**63))
        integers = pc.if_else(whole, column, None).cast(pa.int64(), safe=False).cast(pa.string())
        return pc.coalesce(integers, pc.if_else(pc.is_nan(column), None, column).cast(pa.string()))
    if not is_text(column.type):
        if not can_be_key(column.type):
            raise GeomatchError(f"A column of {column.type} values cannot be a key.")
        return column.cast(pa.string())
    text = pc.utf8_trim_whitespace(column.cast(pa.string()))
    if not pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.replace_substring(pc.utf8_normalize(text, "NFC"), "\N{NO-BREAK SPACE}", " ")
    return pc.if_else(pc.equal(text, ""), None, text)


def _loosely(column: Column, written: pa.Array) -> pa.Array:
    if not is_text(column.type):
        return written
    return pc.replace_substring_regex(written, rf"^(?:{_CENSUS_PREFIX}|\+)?0*([0-9]+?)(?:[.,]0*)?$", r"\1")


def _joined(parts: Sequence[pa.Array]) -> pa.Array:
    if len(parts) == 1:
        return parts[0]
    return pc.binary_join_element_wise(*(pc.replace_substring(part, "|", "||") for part in parts), _BETWEEN)


def spellings(columns: Sequence[Column]) -> tuple[pa.Array, pa.Array]:
    """A key of one or more columns as one text: loosely, so that `1001` is `01001`, and as it is written."""
    written = list(map(as_written, columns))
    return _joined(list(map(_loosely, columns, written))), _joined(written)


def _repeats(keys: pa.Array) -> list[str]:
    counts = pc.value_counts(keys.drop_null())
    return list(counts.field("values").filter(pc.greater(counts.field("counts"), 1))[:6].to_pylist())


def _distinct(keys: pa.Array) -> int:
    return int(pc.count_distinct(keys).as_py())


def match_rows(layer: Sequence[Column], table: Sequence[Column], names: tuple[str, str]) -> RowMatching:
    """Find each row's partner in the table, by one or more key columns. Many rows may take the same one.

    `1001`, `01001` and `1001.0` are one key, unless that would make two different keys of one side collide.
    """
    written = [[as_written(column) for column in side] for side in (layer, table)]
    loose = [list(map(_loosely, side, texts)) for side, texts in zip((layer, table), written, strict=True)]
    shown = [_joined(side) for side in written]
    keys = [_joined(side) for side in loose]
    distinct = list(map(_distinct, shown))
    if distinct[1] < len(shown[1]) - shown[1].null_count:
        raise RepeatedKey(
            f"The key repeats in {names[1]}: {listed(_repeats(shown[1]), 5)}. "
            "Choose a key that is different in every row."
        )
    if keys != shown and list(map(_distinct, keys)) != distinct:
        parts = [list(side) for side in written]
        for i in range(len(layer)):  # only the columns that cause the collision are taken as written
            trial = [[*side[:i], free[i], *side[i + 1 :]] for side, free in zip(parts, loose, strict=True)]
            if [_distinct(_joined(side)) for side in trial] == distinct:
                parts = trial
        keys = [_joined(side) for side in parts]
    rows = pc.index_in(keys[0], keys[1], skip_nulls=True).fill_null(-1).to_numpy()
    used = np.zeros(len(keys[1]), bool)
    used[rows[rows >= 0]] = True
    left = [
        pc.unique(side.filter(lone)[:1000])[:6].fill_null("(empty)").to_pylist()
        for side, lone in zip(shown, (rows < 0, ~used), strict=True)
    ]
    if not used.any():
        raise GeomatchError(
            f"No key matches: {names[0]} has {listed(left[0], 3) or 'no rows'} and {names[1]} has "
            f"{listed(left[1], 3) or 'no rows'}. Choose another key."
        )
    return RowMatching(rows, len(used), *left)


def key_columns(table: pa.Table, repeating: bool = False) -> Iterator[str]:
    """The columns whose first rows look like keys: mostly filled, not fractions, and, unless `repeating`, distinct."""
    for name in table.column_names:
        if can_label(table[name].type):
            head = as_written(table[name][:2000])
            fractions = pa.types.is_floating(table[name].type) and pc.any(pc.match_substring(head, ".")).as_py()
            if not fractions and 2 * head.null_count < len(head) and (repeating or not _repeats(head)):
                yield name


class _Fit(NamedTuple):
    """How well two columns would serve as a key. The earlier fields count for more."""

    namesakes: bool
    plausible: bool
    share: float
    more_than_row_numbers: bool
    same_name: bool


def propose_key(layer: pa.Table, table: pa.Table) -> tuple[str, str] | None:
    """The likeliest pair of key columns: one of the same name on both sides, or else those that match most rows."""

    def loose(side: pa.Table, name: str) -> pa.Array:
        return _loosely(side[name], as_written(side[name]))

    theirs = {name: loose(table, name) for name in islice(key_columns(table), _MOST_CANDIDATES)}
    their_names = {name.casefold() for name in theirs}
    repeating = list(key_columns(layer, repeating=True))
    names = [name for name in repeating if name.casefold() in their_names]
    names += islice(key_columns(layer), _MOST_CANDIDATES)
    if len(table) < len(layer):
        names += repeating[: 4 * _MOST_CANDIDATES]
    fits = {}
    for a in dict.fromkeys(names):
        left = loose(layer, a)
        for b, right in theirs.items():
            shares = _share_in(left, right), _share_in(right, left)
            if any(shares):
                same = a.casefold() == b.casefold()
                good = max(shares) > 0.5
                share = shares[0] * shares[1]
                # Row numbers match any other row numbers, so they come last.
                telling = b != "row_name" and not (_counts_rows(left) and _counts_rows(right))
                plausible = good and (same or (telling and not _counts_rows(right)))
                fits[a, b] = _Fit(good and same and telling, plausible, round(share, 1), telling, same)
    best = max(fits, key=fits.__getitem__, default=None)
    return best if best and fits[best].plausible else _key_of_long(layer, table) or best


def _key_of_long(layer: pa.Table, table: pa.Table) -> tuple[str, str] | None:
    """A key of the layer, and the column in which a longer table has most of its values, and little else."""
    if len(table) <= len(layer):
        return None
    their_names = islice(key_columns(table, repeating=True), _MOST_CANDIDATES)
    theirs = {name: pc.unique(spellings([table[name]])[0]) for name in their_names}
    fits = {}
    for a in islice(key_columns(layer), _MOST_CANDIDATES):
        left = spellings([layer[a]])[0]
        for b, right in theirs.items():
            share = _share_in(left, right)
            same = a.casefold() == b.casefold()
            if share > 0.5 and len(right) < len(table) and (same or not _counts_rows(left)):
                fits[a, b] = same, share * _share_in(right, left)
    return max(fits, key=fits.__getitem__, default=None)


def _share_in(keys: pa.Array, others: pa.Array) -> float:
    """About what share of the keys are among the others."""
    sample = keys[:: max(len(keys) // 500, 1)].drop_null()
    shared = others.filter(pc.is_in(others, sample))
    return float(pc.sum(pc.is_in(sample, shared), min_count=0).as_py() / max(len(sample), 1))


def _counts_rows(keys: pa.Array) -> bool:
    return keys[:3].to_pylist() in (["0", "1", "2"], ["1", "2", "3"])
