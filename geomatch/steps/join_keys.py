"""The key of a join: on each side a column, or an expression such as `left(code, 6)`."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import pyarrow as pa

from geomatch.core.errors import GeomatchError
from geomatch.core.names import find_name, is_taken
from geomatch.core.records import ColumnId, Custom, Find, NameOf, Plain, from_plain, to_plain
from geomatch.document.document import Document
from geomatch.document.expressions import Expression, split_outside_brackets
from geomatch.io import keys
from geomatch.io.layer import Layer

_OPERATION = re.compile(r"[(`+*/%-]")


@dataclass(frozen=True)
class Key:
    """One part of a key. The `table`'s side is text, since its columns have no identity.

    The `layer`'s side is an expression, which may be just a column. With none, it is the feature ids, called `ids`.
    """

    table: str
    layer: Expression | None = None
    ids: str | None = None

    @property
    def column(self) -> ColumnId | None:
        """The layer's side, where that is just a column."""
        pieces = self.layer.pieces if self.layer else ()
        return pieces[0] if len(pieces) == 1 and isinstance(pieces[0], ColumnId) else None

    def layer_text(self, name_of: NameOf) -> str:
        """The layer's side, as it is typed on its own."""
        if self.column:
            return name_of(self.column)
        return str(self.layer.to_plain(name_of) if self.layer else self.ids)

    def text(self, name_of: NameOf) -> str:
        """As `on` takes it."""
        ours = self.layer_text(name_of)
        if self.layer and _OPERATION.search(self.table):
            ours = str(self.layer.to_plain(name_of))
        return ours if ours == self.table else f"{ours}={self.table}"

    def in_layer(self, document: Document) -> keys.Column:
        """Its value in each of the layer's rows."""
        if self.column:
            return document.column(self.column).values.array
        if self.layer:
            return self.layer.evaluate(document.whole).as_column.array
        table = document.key_table()
        return table[find_name(self.ids, table.column_names, document.layer.name)]

    def in_table(self, table: Layer) -> keys.Column:
        """Its value in each of the table's rows."""
        columns = table.with_ids(table.table)
        if not _is_expression(self.table, columns.column_names):
            return columns[find_name(self.table, columns.column_names, title_of(table))]
        document = Document.of(replace(table, name=title_of(table), table=columns))
        # In a key, 9999 is no code for a missing value.
        document = document.having(
            columns={column_id: replace(column, vouched=True) for column_id, column in document.columns.items()}
        )
        return Expression.from_plain(self.table, document.find).evaluate(document).as_column.array


@dataclass(frozen=True)
class Keys(Custom):
    """A key whose columns have been found, so that it outlasts their renaming."""

    parts: tuple[Key, ...]

    def to_plain(self, name_of: NameOf) -> Plain:
        return to_plain(self.parts, name_of)

    @classmethod
    def from_plain(cls, value: object, find: Find) -> Self:
        return cls(from_plain(tuple[Key, ...], value, find, "The key"))

    @classmethod
    def typed(cls, on: Sequence[str], document: Document, table: Layer) -> Self:
        """From texts such as `ID`, `state,county` or `code=left(Municipio, 6)`."""
        ours = document.key_table().column_names
        theirs = table.with_ids(table.table).column_names
        return cls.paired([pair for text in on for pair in _pairs(text, ours, theirs)], document, table)

    @classmethod
    def paired(cls, pairs: Sequence[tuple[str, str]], document: Document, table: Layer) -> Self:
        """From the layer's side and the table's side of each part."""
        our_names = document.key_table().column_names
        their_names = table.with_ids(table.table).column_names
        parts = []
        for ours, theirs in pairs:
            if not _is_expression(ours, our_names):
                ours = find_name(ours, our_names, document.layer.name)
            if not _is_expression(theirs, their_names):
                theirs = find_name(theirs, their_names, title_of(table))
            if ours in document.by_name:
                parts.append(Key(theirs, Expression((document.find(ours),))))
            elif ours in our_names:
                parts.append(Key(theirs, ids=ours))
            else:
                parts.append(Key(theirs, Expression.from_plain(ours, document.find)))
        return cls(tuple(parts))

    @property
    def expressions(self) -> list[Expression]:
        """The layer's sides."""
        return [part.layer for part in self.parts if part.layer]


def title_of(table: Layer) -> str:
    """What messages call the table."""
    return table.path.name if table.path else "The table"


def missing_key(ours: pa.Table, theirs: pa.Table, title: str) -> GeomatchError:
    """The error that asks for a key, and proposes one."""
    pair = keys.propose_key(ours, theirs)
    hint = f'"{"=".join(dict.fromkeys(pair))}"' if pair else ""
    return GeomatchError(
        f"Name the key that matches {title} to the layer. "
        f"Give `on={hint}`, or `by_row_order=True`. For another layer's zones, give `by_location=True`."
    )


def _is_expression(side: str, names: Collection[str]) -> bool:
    """A column's name may look like an expression, as `Code (2020)` does."""
    return side not in names and not is_taken(side.strip(), names) and bool(_OPERATION.search(side))


def _pairs(text: str, our_names: Sequence[str], their_names: Sequence[str]) -> list[tuple[str, str]]:
    """Commas part the keys, but for those in brackets and in the names of columns."""
    ours, theirs = sides_of(text, our_names)
    if theirs in their_names and (ours in our_names or len(split_outside_brackets(ours, ",")) == 1):
        return [(ours, theirs)]
    return [sides_of(part, our_names) for part in split_outside_brackets(text, ",")]


def sides_of(key: str, names: Sequence[str]) -> tuple[str, str]:
    """`KEY` or `KEY=TABLE_KEY`, where the name of the layer's column may itself hold an equals sign."""
    named = (name for name in names if key == name or key.startswith(f"{name}="))
    ours = max(named, key=len, default=split_outside_brackets(key, "=")[0])
    return ours, key if ours == key else key[len(ours) + 1 :]
