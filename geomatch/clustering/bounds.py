"""Bounds on what a region holds, as users write them."""

import math
import re
from dataclasses import dataclass
from typing import ClassVar, Self

from geomatch.core.errors import GeomatchError
from geomatch.core.records import ColumnId, Custom, Find, NameOf, Plain

_AMOUNT = re.compile(r"\s*([0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]{1,2})?)\s*(%|rows?)?\s*")


@dataclass(frozen=True)
class Bound(Custom):
    """An `amount` of a column's sum or, with no column, of rows. With `percent`, it is a percentage of the total."""

    examples: ClassVar[str] = "Write 10 for rows, COLUMN=50000 or COLUMN=5%."

    amount: float
    column: ColumnId | None = None
    percent: bool = False

    def of(self, total: float) -> float:
        """The amount, where the column's total is this."""
        return self.amount / 100 * total if self.percent else self.amount

    def to_plain(self, name_of: NameOf) -> Plain:
        amount = repr(float(self.amount)).removesuffix(".0") + ("%" if self.percent else "")
        return amount if self.column is None else f"{name_of(self.column)}={amount}"

    @classmethod
    def from_plain(cls, value: object, find: Find) -> Self:
        """A number of rows, or `COLUMN=N`. Either may be a percentage."""
        name, _, amount = str(value).rpartition("=")
        match = _AMOUNT.fullmatch(amount)
        if not match:
            raise GeomatchError(f"“{value}” is not understood. {cls.examples}")
        try:
            column = find(name) if name else None
        except GeomatchError:
            if name.lower() not in ("size", "rows"):
                raise
            column = None
        return cls(float(match[1]), column, match[2] == "%")


@dataclass(frozen=True)
class Balance(Bound):
    """How far, in percent, a region's sum may lie from the mean of all regions."""

    examples = "Write 5% for rows, or COLUMN=5%."

    def __post_init__(self) -> None:
        if not self.percent:
            raise GeomatchError(f"A balance is a percentage of the mean, and {self.amount:g} has no %. {self.examples}")


@dataclass(frozen=True)
class Constraints:
    """All that is asked of each region. With `edges_only`, polygons that touch at a corner do not hold it together."""

    floor: tuple[Bound, ...] = ()
    ceiling: tuple[Bound, ...] = ()
    balance: tuple[Balance, ...] = ()
    edges_only: bool = False

    @property
    def columns(self) -> list[ColumnId | None]:
        """What is summed, each once. None stands for the rows."""
        return list(dict.fromkeys(bound.column for bound in (*self.balance, *self.floor, *self.ceiling)))

    def limits(self, column: ColumnId | None, total: float, k: int) -> tuple[float, float]:
        """The least and the most of a column, which has this total, that each of k regions may hold."""
        lows = [bound.of(total) for bound in self.floor if bound.column is column]
        highs = [bound.of(total) for bound in self.ceiling if bound.column is column]
        for balance in self.balance:
            if balance.column is column:
                lows.append(total / k - balance.of(total / k))
                highs.append(total / k + balance.of(total / k))
        return max([0.0, *lows]), min([math.inf, *highs])
