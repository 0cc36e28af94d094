"""Sets of rows and of links, packed small enough to stand in JSON."""

import base64
import re
import zlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from geomatch.core import limits
from geomatch.core.errors import GeomatchError
from geomatch.core.records import Custom, Find, NameOf, Plain
from geomatch.geometry.graph import Graph

_MAX_LINK_BYTES = 2**30


@dataclass(frozen=True)
class _Packed(Custom):
    """About a layer of `n` rows. It is unpacked when first used, after `n` has been checked against the layer."""

    n: int
    text: str

    def to_plain(self, name_of: NameOf) -> Plain:
        return f"{self.n}:{self.text}"

    @classmethod
    def from_plain(cls, value: object, find: Find) -> Self:
        n, _, text = str(value).partition(":")
        if not (n.isascii() and n.isdigit() and len(n) < 12 and int(n) <= limits.MAX_ROWS):
            raise GeomatchError(f"“{value!s:.40}” is no packed set of rows.")
        return cls(int(n), text)

    @classmethod
    def _packing(cls, n: int, raw: bytes, level: int = 1) -> Self:
        return cls(n, base64.b64encode(zlib.compress(raw, level)).decode())

    def _unpacked(self, most: int) -> bytes:
        unpacker = zlib.decompressobj()
        try:
            raw = unpacker.decompress(base64.b64decode(self.text), most + 1)
        except (ValueError, zlib.error) as error:
            raise GeomatchError("A packed set of rows is damaged.") from error
        if not unpacker.eof:
            raise GeomatchError("A packed set of rows does not fit the layer.")
        return raw


class Fingerprints(_Packed):
    """32 bits for each row."""

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        """From unsigned integers."""
        return cls._packing(len(values), values.astype("<u4").tobytes(), level=0)

    @property
    def values(self) -> np.ndarray:
        return np.frombuffer(self._unpacked(4 * self.n), "<u4", self.n)


class ByPosition(_Packed):
    """What is stored about rows by their position in the layer."""

    def moved(self, positions: np.ndarray, n: int) -> Self:
        """For a layer of `n` rows, in which each of these rows has a new position, or -1 if it is gone."""
        raise NotImplementedError


def positions_within(inside: np.ndarray) -> np.ndarray:
    """Where each row is in a layer of only those under a mask, or -1."""
    return np.where(inside, np.cumsum(inside) - 1, -1)


@dataclass(frozen=True)
class RowOrder:
    """Checksums of a layer's rows: the `total` in any order, and the `sequence` as they stand."""

    total: int
    sequence: int

    def is_shuffled(self, other: "RowOrder") -> bool:
        """Whether these are the same rows in another order."""
        return self.total == other.total and self.sequence != other.sequence


@dataclass(frozen=True)
class Rows(ByPosition):
    """Some of a layer's rows, such as a selection. Those of a step know the `order` that the layer was in."""

    order: RowOrder | None = field(default=None, compare=False)

    def to_plain(self, name_of: NameOf) -> Plain:
        return f"{self.n}:{self.text}" + (f"@{self.order.total}.{self.order.sequence}" if self.order else "")

    @classmethod
    def of(cls, mask: np.ndarray) -> Self:
        """The rows where a mask is true."""
        return cls._packing(len(mask), np.packbits(mask).tobytes())

    @classmethod
    def from_plain(cls, value: object, find: Find) -> Self:
        if isinstance(value, str):
            packed, _, order = value.partition("@")
            sums = re.fullmatch(r"([0-9]{1,10})\.([0-9]{1,10})", order)
            return replace(super().from_plain(packed, find), order=sums and RowOrder(int(sums[1]), int(sums[2])))
        mask = np.asarray(value)
        if mask.dtype != bool or mask.ndim != 1:
            raise GeomatchError("Give rows as booleans, one for each row.")
        return cls.of(mask)

    @cached_property
    def mask(self) -> np.ndarray:
        """A read-only boolean for each row."""
        bits = np.frombuffer(self._unpacked(self.n // 8 + 1), np.uint8)
        if 8 * len(bits) < self.n:
            raise GeomatchError("A packed set of rows does not fit the layer.")
        mask = np.unpackbits(bits, count=self.n).astype(bool)
        mask.flags.writeable = False
        return mask

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.mask))

    def moved(self, positions: np.ndarray, n: int) -> Self:
        mask = np.zeros(n, bool)
        mask[positions[self.among(len(positions)) & (positions >= 0)]] = True
        return self.of(mask)

    def within(self, kept: "Rows") -> "Rows":
        """These rows in a layer of only those that are `kept`."""
        return Rows.of(self.mask[kept.mask])

    def spread(self, kept: "Rows") -> "Rows":
        """The reverse of `within`."""
        mask = np.zeros(kept.n, bool)
        mask[kept.mask] = self.mask
        return Rows.of(mask)

    def among(self, n: int) -> np.ndarray:
        """The mask, for a layer of `n` rows."""
        if n != self.n:
            raise GeomatchError(f"Those rows were chosen on a layer of {self.n:,} rows, and this one has {n:,}.")
        return self.mask


class Links(ByPosition):
    """The links of a weights file."""

    @classmethod
    def of(cls, graph: Graph) -> Self:
        """The links of a graph."""
        a, b = graph.pairs()
        steps = np.concatenate([np.diff(a[a < b], prepend=0), (b - a)[a < b]]).astype("<i4")
        links = cls._packing(len(graph), steps.tobytes())
        vars(links)["graph"] = graph
        return links

    @cached_property
    def graph(self) -> Graph:
        raw = self._unpacked(min(4 * self.n**2 + 8, _MAX_LINK_BYTES))
        steps, offsets = np.frombuffer(raw, "<i4", len(raw) // 8 * 2).astype(np.int64).reshape(2, -1)
        a = np.cumsum(steps)
        if len(raw) % 8 or (steps < 0).any() or (offsets <= 0).any() or (a + offsets >= self.n).any():
            raise GeomatchError("The stored links do not fit the layer.")
        return Graph.from_pairs(self.n, a, a + offsets)

    def moved(self, positions: np.ndarray, n: int) -> Self:
        a, b = (positions[end] for end in self.graph.pairs())
        is_kept = (a >= 0) & (b >= 0)
        return self.of(Graph.from_pairs(n, a[is_kept], b[is_kept]))


class LinkShares(ByPosition):
    """A share from 0 to 1 for some links, to within half a per cent."""

    @classmethod
    def of(cls, n: int, a: np.ndarray, b: np.ndarray, shares: np.ndarray) -> Self:
        """From links that are given from both ends. Those whose share is 0 or NaN are left out."""
        keep = np.flatnonzero((a < b) & (shares > 0))
        keep = keep[np.lexsort((b[keep], a[keep]))]
        steps = [np.diff(a[keep], prepend=0), (b - a)[keep], np.round(100 * shares[keep])]
        return cls._packing(n, np.concatenate(steps).astype("<i4").tobytes())

    @cached_property
    def _table(self) -> tuple[np.ndarray, np.ndarray]:
        raw = self._unpacked(min(6 * self.n**2 + 12, _MAX_LINK_BYTES))
        steps, offsets, percents = np.frombuffer(raw, "<i4", len(raw) // 12 * 3).astype(np.int64).reshape(3, -1)
        a = np.cumsum(steps)
        if len(raw) % 12 or (steps < 0).any() or (offsets <= 0).any() or (a + offsets >= self.n).any():
            raise GeomatchError("The stored borders do not fit the layer.")
        return np.append(a * self.n + a + offsets, self.n**2), np.append(percents / 100, 0)

    def moved(self, positions: np.ndarray, n: int) -> Self:
        keys, shares = self._table
        a, b = (positions[end] for end in np.divmod(keys[:-1], self.n))
        low = np.minimum(a, b)
        return self.of(n, low, np.maximum(a, b), np.where(low >= 0, shares[:-1], 0))

    def within(self, inside: np.ndarray) -> Self:
        """The links among the rows of a mask, which are numbered from 0."""
        return self.moved(positions_within(inside), int(inside.sum()))

    def spread(self, inside: np.ndarray) -> Self:
        """The reverse of `within`."""
        return self.moved(np.flatnonzero(inside), len(inside))

    def between(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The share of the link between each row of `a` and of `b`, or 0 where there is none."""
        keys, shares = self._table
        wanted = np.minimum(a, b).astype(np.int64) * self.n + np.maximum(a, b)
        at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        return np.where(keys[at] == wanted, shares[at], 0)
