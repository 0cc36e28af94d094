"""Knowing rows and values again after another program has rewritten a layer.

A fingerprint is 32 bits for each row. It rests on what a change of format leaves alone. `docs/format.md` defines it.
"""

import zlib
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geomatch.io.storable import storable
from geomatch.stats.labels import is_number, is_text

_TAIL_BYTES = 64
_POINT_BYTES = 16
_HEADER_BYTES = 9


def of_shapes(geometry: pa.ChunkedArray) -> np.ndarray:
    """From each shape's last coordinates, which stay the same when a polygon is saved as a multipolygon."""
    end = 2**31 - 1
    is_long = pc.greater_equal(pc.binary_length(geometry), _TAIL_BYTES + _HEADER_BYTES)
    tails = pc.binary_slice(geometry, -_TAIL_BYTES, end)
    points = pc.binary_slice(geometry, -_POINT_BYTES, end)
    return _of_bytes(pc.if_else(is_long, tails, points))


def has_fingerprints(values: pa.ChunkedArray) -> bool:
    """Whether these are numbers or text. Dates and the like come back from files in other forms."""
    return is_number(values.type) or is_text(values.type) or pa.types.is_boolean(values.type)


def of_values(values: pa.ChunkedArray) -> np.ndarray:
    """Equal numbers have one fingerprint whatever their type, and empty text has that of null."""
    values = storable(values)
    if is_text(values.type):
        return _of_bytes(values.cast(pa.large_binary()))
    if not has_fingerprints(values):
        return np.zeros(len(values), np.uint32)
    numbers = values.cast(pa.float64(), safe=False).to_numpy() + 0.0  # no negative zero
    return _mixed(np.where(np.isnan(numbers), np.uint64(1), numbers.view(np.uint64)))


def of_columns(columns: Iterable[pa.ChunkedArray], rows: int) -> np.ndarray:
    """From each row's cells in these columns."""
    fingerprints = np.zeros(rows, np.uint32)
    for values in columns:
        fingerprints = _mixed(_paired(fingerprints, of_values(values)))
    return fingerprints


def in_order(fingerprints: np.ndarray) -> int:
    """A checksum of the fingerprints as they stand."""
    return zlib.crc32(fingerprints.astype("<u4").tobytes())


def in_any_order(rows: np.ndarray, values: np.ndarray) -> int:
    """A checksum of which row has which value, by the fingerprints of both."""
    return int(_mixed(_paired(rows, values)).sum(dtype=np.uint32))


def new_positions(old: Sequence[np.ndarray], new: Sequence[np.ndarray], twins_are_alike: bool = False) -> np.ndarray:
    """Where each old row now is, or -1. Each side has one or two kinds of fingerprint, the more trusted first.

    Rows that are alike in both kinds pair off in their order. The rest pair where one kind leaves no doubt. If
    `twins_are_alike`, rows with the same first fingerprint cannot be told apart by anything, and so pair off too.
    """
    if all(map(np.array_equal, old, new)):
        return np.arange(len(old[0]))
    positions = _pair_off(_paired(old[0], old[-1]), _paired(new[0], new[-1]))
    for kind, (old_prints, new_prints) in enumerate(zip(old, new, strict=True)):
        is_taken = np.zeros(len(new_prints), bool)
        is_taken[positions[positions >= 0]] = True
        old_rows = np.flatnonzero(positions < 0)
        new_rows = np.flatnonzero(~is_taken)
        if kind or not twins_are_alike:
            old_rows = _without_twins(old_rows, old_prints)
            new_rows = _without_twins(new_rows, new_prints)
        partners = _pair_off(old_prints[old_rows], new_prints[new_rows])
        positions[old_rows[partners >= 0]] = new_rows[partners[partners >= 0]]
    return positions


def _pair_off(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """The i-th old row with some fingerprint becomes the i-th new one that has it."""
    old_order = np.argsort(old, kind="stable")
    new_order = np.argsort(new, kind="stable")
    old_sorted = old[old_order]
    new_sorted = new[new_order]
    rank = np.arange(len(old)) - np.searchsorted(old_sorted, old_sorted)
    partner = np.searchsorted(new_sorted, old_sorted) + rank
    has_partner = partner < np.searchsorted(new_sorted, old_sorted, "right")
    positions = np.full(len(old), -1)
    positions[old_order[has_partner]] = new_order[partner[has_partner]]
    return positions


def _without_twins(rows: np.ndarray, fingerprints: np.ndarray) -> np.ndarray:
    _, first, counts = np.unique(fingerprints[rows], return_index=True, return_counts=True)
    return np.asarray(rows[first[counts == 1]])


def _of_bytes(values: pa.ChunkedArray) -> np.ndarray:
    return np.fromiter(map(zlib.crc32, values.fill_null(b"").to_numpy()), np.uint32, len(values))


def _paired(high: np.ndarray, low: np.ndarray) -> np.ndarray:
    return np.asarray((high.astype(np.uint64) << np.uint64(32)) | low)


def _mixed(bits: np.ndarray) -> np.ndarray:
    """32 bits that depend on all of 64."""
    factor = np.uint64(0x9E3779B97F4A7C15)
    half = np.uint64(32)
    bits = (bits ^ (bits >> half)) * factor
    bits = (bits ^ (bits >> half)) * factor
    return np.asarray(bits >> half, np.uint32)
