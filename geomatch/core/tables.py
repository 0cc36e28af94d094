"""A result as declared tables. Its text, JSON, CSV, workbook, notebook view and clipboard copy all come from these."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self

from geomatch.core.errors import listed
from geomatch.core.formatting import number


def cell_text(value: object) -> str:
    """A value as people read it, where its field says no more."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Real):
        return number(float(value))
    return "" if value is None else str(value)


@dataclass(frozen=True)
class Field:
    """A column of a table. `shown` makes each value text, or is those texts. `words` are set to the left."""

    heading: str
    values: Sequence[Any]
    shown: Callable[[Any], str] | Sequence[str] = cell_text
    words: bool = False

    @property
    def texts(self) -> Sequence[str]:
        return list(map(self.shown, self.values)) if callable(self.shown) else self.shown

    @property
    def plain_values(self) -> list[object]:
        """As Python's own numbers and text, with None for what is undefined."""
        return [plain(value) for value in self.values]

    @property
    def key(self) -> str:
        """The heading as a key in JSON."""
        return re.sub(r"\W+", "_", self.heading.lower()).strip("_")

    def take(self, rows: Sequence[int]) -> Self:
        """These rows, in this order."""
        shown = self.shown if callable(self.shown) else [self.shown[row] for row in rows]
        return replace(self, values=[self.values[row] for row in rows], shown=shown)


@dataclass(frozen=True)
class Table:
    """`name` is a word or two that tell it from the other tables of its result. The first field names the rows.

    A workbook gives a `filtered` one the buttons that sort and filter its rows.
    """

    name: str
    fields: Sequence[Field]
    title: str = ""
    note: str = ""
    filtered: bool = False

    @classmethod
    def of(cls, name: str, columns: Mapping[str, Sequence[Any]], title: str = "", note: str = "") -> Self:
        """From values by heading."""
        return cls(name, [Field(heading, values) for heading, values in columns.items()], title, note)

    def __len__(self) -> int:
        return len(self.fields[0].values) if self.fields else 0

    def take(self, rows: Sequence[int]) -> Self:
        """These rows, in this order."""
        return replace(self, fields=[field.take(rows) for field in self.fields])

    def under(self, subject: str) -> Self:
        """Named after its subject too, for a result that has such a table of several."""
        return replace(self, name=f"{self.name} {subject}")

    def records(self) -> list[dict[str, object]]:
        """A dictionary for each row."""
        keys = [field.key for field in self.fields]
        rows = zip(*(field.plain_values for field in self.fields), strict=True)
        return [dict(zip(keys, row, strict=True)) for row in rows]


def label_field(heading: str, labels: Iterable[object]) -> Field:
    """Labels and codes are shown as they are, and never as quantities."""
    return Field(heading, list(labels), str, words=True)


class Result:
    """What a verb or a step has found. Only `tables` must be given."""

    def tables(self) -> list[Table]:
        """All its tables. The first is the summary."""
        raise NotImplementedError

    def text(self) -> list[str | Table]:
        """The lines and tables that a terminal shows."""
        blocks: list[str | Table] = []
        for table in self.tables():
            blocks += [""] if blocks else []
            blocks += [table.title] if table.title else []
            blocks.append(table)
            blocks += [table.note] if table.note else []
        return blocks

    def facts(self) -> dict[str, object]:
        """What `--json` prints."""
        return {table.name: table.records() for table in self.tables()}

    def saved(self, variables: Sequence[str], output: str) -> str:
        """The note that its new `variables` are now in a file."""
        return f"Saved {listed(variables, 200)} in {output}." if variables else f"Saved {output}."


@dataclass(frozen=True)
class FileResult(Result):
    """Of work whose outcome is a file, such as a figure. It prints nothing, and makes its tables only when asked."""

    make_tables: Callable[[], list[Table]]

    def tables(self) -> list[Table]:
        return self.make_tables()

    def text(self) -> list[str | Table]:
        return []


def plain(value: Any) -> Any:
    """Arrays, tuples and numpy's numbers as what strict JSON holds."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
