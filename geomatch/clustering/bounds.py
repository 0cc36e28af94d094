"""A bound on what a region holds, as users write it."""

import re
from dataclasses import dataclass
from typing import Self

from geomatch.errors import GeomatchError
from geomatch.records import ColumnId, Custom, Find, NameOf, Plain

_AMOUNT = re.compile(r"\s*([0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]{1,2})?)\s*(%|rows?)?\s*")


@dataclass(frozen=True)
class Bound(Custom):
    """An `amount` of a column's sum or, with no column, of rows. With `percent`, it is a percentage of the total."""

    amount: float
    column: ColumnId | None = None
    percent: bool = False

    def to_plain(self, name_of: NameOf) -> Plain:
        amount = repr(float(self.amount)).removesuffix(".0") + ("%" if self.percent else "")
        return amount if self.column is None else f"{name_of(self.column)}={amount}"

    @classmethod
    def from_plain(cls, value: object, find: Find) -> Self:
        """A number of rows, or `COLUMN=N`. Either may be a percentage."""
        name, _, amount = str(value).rpartition("=")
        found = _AMOUNT.fullmatch(amount)
        if not found:
            raise GeomatchError(f"“{value}” is not understood. Write 10 for rows, COLUMN=50000 or COLUMN=5%.")
        try:
            column = find(name) if name else None
        except GeomatchError:
            if name.lower() not in ("size", "rows"):
                raise
            column = None
        return cls(float(found[1]), column, found[2] == "%")
