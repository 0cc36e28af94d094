"""Expressions over columns, such as `log(price)` or `SOUTH == 1`. They are parsed, and never run as code."""

import ast
import keyword
import re
import unicodedata
from dataclasses import dataclass
from typing import Self

import numpy as np

from geomatch.errors import GeomatchError, counted
from geomatch.quiet import quiet
from geomatch.records import ColumnId, Custom, Find, NameOf, Plain
from geomatch.workspace.calculator import CONSTANTS, Calculator, check_tree
from geomatch.workspace.document import Document

MAX_LENGTH = 2000
_TOKEN = re.compile(
    r"""(?P<text>"[^"\\]*"|'[^'\\]*')|`(?P<quoted>(?:[^`]|``)+)`|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?!\w))"""
    r"|(?P<call>(?!(?i:and|or|not|in)\b)\w+\s*(?=\())|(?P<word>\w+)|(?P<sign><=|>=|==|!=|<>|&&|\|\||.)",
    re.DOTALL,
)
# As people who know SQL, R, pandas or a spreadsheet write them. Python's own & and | would bind before a comparison.
_SIGNS = {"=": "==", "<>": "!=", "^": "**", "&": " and ", "&&": " and ", "|": " or ", "||": " or ", "!": " not "}
_SIGNS |= {"~": " not ", "\n": " ", "−": "-", "≤": "<=", "≥": ">=", "≠": "!="}
_WORDS = ("and", "or", "not", "in")


@dataclass(frozen=True, eq=False)
class Result:
    """Floats, with NaN for null. A test gives 1 and 0. `undefined` rows had values, which gave no number."""

    values: np.ndarray
    is_test: bool
    undefined: int

    def notes(self, name: str) -> tuple[str, ...]:
        """How many rows of the variable `name` are null, and why."""
        notes, missing = [], int(np.isnan(self.values).sum()) - self.undefined
        if self.undefined:
            why = "such as a division by zero or the log of zero"
            notes.append(f"{name} is null in {counted(self.undefined, 'row')} where it is undefined, {why}.")
        if missing:
            notes.append(f"{name} is null in {counted(missing, 'row')} with a missing value.")
        return tuple(notes)


@dataclass(frozen=True)
class Expression(Custom):
    """The text as it was typed, in pieces, with each column's identity in the place of its name."""

    pieces: tuple[str | ColumnId, ...]

    @classmethod
    def from_plain(cls, value: object, find: Find) -> Self:
        """A name that is no plain word stands between backticks."""
        text = str(value).strip()
        if len(text) > MAX_LENGTH:
            raise GeomatchError(f"An expression may have at most {MAX_LENGTH:,} characters.")
        pieces: list[str | ColumnId] = []
        for token in _TOKEN.finditer(text):
            if token["quoted"]:
                pieces.append(find(token["quoted"].replace("``", "`")))
            elif token["word"] and token["word"].lower() not in _WORDS and token["word"] not in CONSTANTS:
                pieces.append(find(token["word"]))
            else:
                pieces.append(token[0])
        expression = cls(tuple(pieces))
        expression._tree(text)
        return expression

    def to_plain(self, name_of: NameOf) -> Plain:
        return "".join(piece if isinstance(piece, str) else quoted(name_of(piece)) for piece in self.pieces)

    def _tree(self, shown: str) -> ast.expr:
        source = ""
        for i, piece in enumerate(self.pieces):
            if isinstance(piece, ColumnId):
                source += f" _{i} "
            elif piece.lower() in _WORDS:
                source += piece.lower()
            elif piece in ("#", "\\", "`"):
                raise GeomatchError(f"“{shown:.80}” is not understood: it has a stray {piece}.")
            else:
                source += _SIGNS.get(piece, piece)
        try:
            with quiet():
                tree = ast.parse(source.strip(), mode="eval").body
            check_tree(tree)
        except (SyntaxError, RecursionError, MemoryError, ValueError) as error:
            why = str(error) if isinstance(error, GeomatchError) else "Check its brackets and operators."
            raise GeomatchError(f"“{shown:.80}” is not understood. {why}") from None
        return tree

    def evaluate(self, document: Document) -> Result:
        """The value in each row."""
        columns = {f"_{i}": piece for i, piece in enumerate(self.pieces) if isinstance(piece, ColumnId)}
        calculator, tree = Calculator(document, columns), self._tree(str(self.to_plain(document.name)))
        values = calculator.numbers(tree)
        undefined = int(np.count_nonzero(np.isnan(values) & calculator.undefined))
        return Result(values, calculator.is_test(tree), undefined)

    def test(self, document: Document) -> np.ndarray:
        """The mask of rows where it is true. A null is not true."""
        values = self.evaluate(document).values
        if not np.isin(values[~np.isnan(values)], (0, 1)).all():
            shown = self.to_plain(document.name)
            raise GeomatchError(f"“{shown}” gives numbers, and not true or false. Compare it, as in {shown} > 0.")
        return np.asarray(values == 1)


def quoted(name: str) -> str:
    """A column's name as an expression has it."""
    plain = re.fullmatch(r"\w+", name) and name.isidentifier() and unicodedata.is_normalized("NFKC", name)
    reserved = keyword.iskeyword(name) or name.lower() in _WORDS or name in CONSTANTS
    return name if plain and not reserved else f"`{name.replace('`', '``')}`"
