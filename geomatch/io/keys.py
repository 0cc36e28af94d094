"""Matching the rows of two tables by a key, as people write keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geomatch.errors import GeomatchError, listed
from geomatch.stats.labels import can_label, is_text

Column: TypeAlias = pa.Array | pa.ChunkedArray
_BETWEEN = " | "


@dataclass(frozen=True)
class Matching:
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
        for rows, examples, fate in (
            (len(self.rows), self.layer_examples, "of the layer found no partner and get nulls"),
            (self.table_rows, self.table_examples, "of the table found no partner"),
        ):
            if rows > self.matched:
                text += f" {rows - self.matched:,} {fate}: {listed(examples, 5)}."
        return text


def can_be_key(kind: pa.DataType) -> bool:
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
    text = text if pc.all(pc.string_is_ascii(text)).as_py() else pc.utf8_normalize(text, "NFC")
    return pc.if_else(pc.equal(text, ""), None, text)


def _loosely(column: Column, written: pa.Array) -> pa.Array:
    if not is_text(column.type):
        return written
    return pc.replace_substring_regex(written, r"^\+?0*([0-9]+?)(?:[.,]0*)?$", r"\1")


def _joined(parts: Sequence[pa.Array]) -> pa.Array:
    if len(parts) == 1:
        return parts[0]
    return pc.binary_join_element_wise(*(pc.replace_substring(part, "|", "||") for part in parts), _BETWEEN)


def _repeats(keys: pa.Array) -> list[str]:
    counts = pc.value_counts(keys.drop_null())
    return list(counts.field("values").filter(pc.greater(counts.field("counts"), 1))[:6].to_pylist())


def match_rows(layer: Sequence[Column], table: Sequence[Column], names: tuple[str, str]) -> Matching:
    """`1001`, `01001` and `1001.0` are one key, unless that would make two rows of one side collide."""
    written = [[as_written(column) for column in side] for side in (layer, table)]
    loose = [list(map(_loosely, side, texts)) for side, texts in zip((layer, table), written, strict=True)]
    shown, keys = [_joined(side) for side in written], [_joined(side) for side in loose]
    if any(_repeats(side) for side in keys):
        for side, name in zip(shown, names, strict=True):
            if repeats := _repeats(side):
                raise GeomatchError(
                    f"The key repeats in {name}: {listed(repeats, 5)}. Choose a key that is different in every row."
                )
        parts = [list(side) for side in written]
        for i in range(len(layer)):  # only the columns that cause the collision are taken as written
            trial = [[*side[:i], free[i], *side[i + 1 :]] for side, free in zip(parts, loose, strict=True)]
            parts = parts if any(_repeats(_joined(side)) for side in trial) else trial
        keys = [_joined(side) for side in parts]
    rows = pc.index_in(keys[0], keys[1], skip_nulls=True).fill_null(-1).to_numpy()
    used = np.zeros(len(keys[1]), bool)
    used[rows[rows >= 0]] = True
    left = [
        side.filter(lone)[:6].fill_null("(empty)").to_pylist()
        for side, lone in zip(shown, (rows < 0, ~used), strict=True)
    ]
    if not used.any():
        raise GeomatchError(
            f"No key matches: {names[0]} has {listed(left[0], 3) or 'no rows'} and {names[1]} has "
            f"{listed(left[1], 3) or 'no rows'}. Choose another key."
        )
    return Matching(rows, len(used), *left)


def propose_key(layer: pa.Table, table: pa.Table) -> tuple[str, str] | None:
    """The pair of columns, different in every row, that share the most values. Equal names settle a tie."""

    def candidates(side: pa.Table) -> dict[str, pa.Array]:
        found: dict[str, pa.Array] = {}
        for name in side.column_names:
            if len(found) < 12 and can_label(side[name].type):
                head = as_written(side[name][:2000])
                fractions = pa.types.is_floating(side[name].type) and pc.any(pc.match_substring(head, ".")).as_py()
                if not fractions and 2 * head.null_count < len(head) and not _repeats(head):
                    found[name] = _loosely(side[name], as_written(side[name]))
        return found

    ours, theirs = candidates(layer), candidates(table)
    scores = {}
    for b, right in theirs.items():
        sample = right[:: max(len(right) // 500, 1)].drop_null()
        for a, left in ours.items():
            share = pc.sum(pc.is_in(left, sample), min_count=0).as_py() / max(len(sample), 1)
            # Row numbers match any other row numbers, so they come last.
            counter = b == "row_name" or right[:3].to_pylist() in (["0", "1", "2"], ["1", "2", "3"])
            same = a.casefold() == b.casefold()
            if share:
                scores[a, b] = (share > 0.5 and (same or not counter), round(min(share, 1), 1), not counter, same)
    return max(scores, key=scores.__getitem__, default=None)
