"""Expressions over columns, such as `log(price)` or `SOUTH == 1`. They are parsed, and never run as code."""

import ast
import keyword
import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import pyarrow as pa

from geomatch.core.errors import GeomatchError, counted
from geomatch.core.quiet import quiet
from geomatch.core.records import ColumnId, Custom, Find, NameOf, Plain
from geomatch.document.calculator import CONSTANTS, Calculator, check_tree, has_constant_test
from geomatch.document.document import Document
from geomatch.document.functions import FUNCTIONS, Function
from geomatch.document.repeats import Repeats
from geomatch.document.values import Values, flags, measurements

MAX_LENGTH = 2000
_TOKEN = re.compile(
    r"""(?P<text>"[^"\\]*"|'[^'\\]*')|`(?P<quoted>(?:[^`]|``)+)`|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?!\w))"""
    r"|(?P<null>(?i:is\s+(?:not\s+)?null)\b)"
    r"|(?P<call>(?!(?i:and|or|not|in)\b)\w+\s*(?=\())|(?P<word>\w+)|(?P<sign><=|>=|==|!=|<>|&&|\|\||.)",
    re.DOTALL,
)
# As people who know SQL, R, pandas or a spreadsheet write them. Python's own & and | would bind before a comparison.
_SIGNS = {"=": "==", "<>": "!=", "^": "**", "&": " and ", "&&": " and ", "|": " or ", "||": " or ", "!": " not "}
_SIGNS |= {"~": " not ", "\n": " ", "−": "-", "≤": "<=", "≥": ">=", "≠": "!="}
_WORDS = ("and", "or", "not", "in")
_NO_COLUMN = (
    "has a test that names no column, and so is the same in every row. "
    "Write a column's name without quotes or between backticks, as in `median income` > 0."
)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Floats, with NaN for null. A test gives 1 and 0. `undefined` rows had values, which gave no number.

    `lonely` rows had no neighbour with a value. Where it gives `texts`, the floats are 0 in the rows that have one.
    """

    values: np.ndarray
    is_test: bool
    undefined: int
    lonely: int = 0
    texts: pa.Array | None = None

    @property
    def as_column(self) -> Values:
        """As a variable holds them."""
        if self.texts is not None:
            return Values(self.texts)
        return flags(self.values) if self.is_test else measurements(self.values)

    def notes(self, name: str) -> tuple[str, ...]:
        """How many rows of the variable `name` are null, and why."""
        notes = []
        missing = int(np.isnan(self.values).sum()) - self.undefined - self.lonely
        if self.undefined:
            why = "such as a division by zero or the log of zero"
            notes.append(f"{name} is null in {counted(self.undefined, 'row')} where it is undefined, {why}.")
        if self.lonely:
            notes.append(f"{name} is null in {counted(self.lonely, 'row')} with no neighbour that has a value.")
        if missing:
            notes.append(f"{name} is null in {counted(missing, 'row')} with a missing value.")
        return tuple(notes)


@dataclass(frozen=True)
class Expression(Custom):
    """The text as it was typed, in pieces, with each column's identity in the place of its name."""

    pieces: tuple[str | ColumnId, ...]

    @classmethod
    def from_plain(cls, value: object, find: Find) -> Self:
        """A name that is no plain word stands between backticks.

        Where no column is named otherwise, double quotes name columns, as in SQL. Elsewhere they hold text.
        """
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
        if cls(tuple(pieces)).is_constant:
            pieces = [_as_in_sql(piece, find) for piece in pieces]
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
            elif (token := _TOKEN.match(piece)) and token["null"]:
                source += " is not None " if "not" in piece.lower() else " is None "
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

    @property
    def _functions(self) -> list[Function]:
        """A word that is no column is a function, since `from_plain` has found all others."""
        words = (piece.strip().lower() for piece in self.pieces if isinstance(piece, str))
        return [FUNCTIONS[word] for word in words if word in FUNCTIONS]

    @property
    def is_row_by_row(self) -> bool:
        """Whether a row's value is the same whichever other rows come with it."""
        return all(function.is_row_by_row for function in self._functions)

    @property
    def reads_map(self) -> bool:
        """Whether it uses the shapes, or the neighbours."""
        return any(function.reads for function in self._functions)

    @property
    def is_constant(self) -> bool:
        """Whether it uses neither a column nor the map."""
        return not self.reads_map and not any(isinstance(piece, ColumnId) for piece in self.pieces)

    def settings_read(self) -> set[str]:
        """The fields of the state that its value rests on."""
        return {"weights" for function in self._functions if function.reads == "weights"}

    @property
    def flaw(self) -> str:
        """Why it cannot mean what it seems to, if so. It is refused when it is used, so that a stored one opens."""
        if has_constant_test(self._tree("")):
            return _NO_COLUMN
        if any(_is_text(first) and _is_text(second) for first, second in pairwise(self.pieces)):
            return "has two texts in a row. Put a text that holds an apostrophe between double quotes."
        return ""

    def parsed(self, document: Document) -> tuple[ast.expr, dict[str, ColumnId]]:
        """Its tree, and the column of each name in that."""
        columns = {f"_{i}": piece for i, piece in enumerate(self.pieces) if isinstance(piece, ColumnId)}
        return self._tree(str(self.to_plain(document.name))), columns

    def evaluate(self, document: Document) -> Evaluation:
        """The value in each row."""
        if self.flaw:
            raise GeomatchError(f"“{self.to_plain(document.name)!s:.80}” {self.flaw}")
        tree, columns = self.parsed(document)
        Repeats(document, columns).check_sums(tree)
        calculator = Calculator(document, columns)
        # A text that stands alone is most likely meant as a column's name, and `numbers` says so.
        texts = calculator.texts(tree) if calculator.gives_text(tree) and not isinstance(tree, ast.Constant) else None
        values = calculator.numbers(tree) if texts is None else np.where(texts.is_null(), np.nan, 0.0)
        undefined = np.isnan(values) & calculator.undefined
        lonely = np.isnan(values) & calculator.lonely & ~undefined
        return Evaluation(values, calculator.is_test(tree), int(undefined.sum()), int(lonely.sum()), texts)

    def test(self, document: Document) -> np.ndarray:
        """The mask of rows where it is true. A null is not true."""
        shown = self.to_plain(document.name)
        if self.is_constant:
            raise GeomatchError(f"“{shown!s:.80}” {_NO_COLUMN}")
        result = self.evaluate(document)
        if result.texts is not None:
            raise GeomatchError(f'“{shown}” gives text, and not true or false. Compare it, as in {shown} == "a".')
        values = result.values
        if not np.isin(values[~np.isnan(values)], (0, 1)).all():
            raise GeomatchError(f"“{shown}” gives numbers, and not true or false. Compare it, as in {shown} > 0.")
        return np.asarray(values == 1)


def needs_shapes(text: str) -> bool:
    """Whether the text of an expression, whose columns are not known yet, calls a function of the map."""
    return Expression(tuple(token["call"] for token in _TOKEN.finditer(text) if token["call"])).reads_map


def split_outside_brackets(text: str, sign: str) -> list[str]:
    """The parts of a text between the signs that stand outside all brackets and quotes."""
    parts = [""]
    depth = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in ("(", "[")) - (token[0] in (")", "]"))
        if token[0] == sign and depth <= 0:
            parts.append("")
        else:
            parts[-1] += token[0]
    return parts


def _is_text(piece: str | ColumnId) -> bool:
    return isinstance(piece, str) and len(piece) > 1 and piece[0] in "'\""


def _as_in_sql(piece: str | ColumnId, find: Find) -> str | ColumnId:
    """The column that double quotes name. In a stored expression they held text, which single quotes keep it."""
    if not (isinstance(piece, str) and _is_text(piece) and piece[0] == '"'):
        return piece
    if not _is_stored(find):
        return find(piece[1:-1])
    return piece if "'" in piece else f"'{piece[1:-1]}'"


def _is_stored(find: Find) -> bool:
    """The stored form refers to columns by identity, deleted ones too, so its `find` refuses nothing."""
    try:
        find("\0")
    except GeomatchError:
        return False
    return True


def quoted(name: str) -> str:
    """A column's name as an expression has it."""
    plain = re.fullmatch(r"\w+", name) and name.isidentifier() and unicodedata.is_normalized("NFKC", name)
    reserved = keyword.iskeyword(name) or name.lower() in _WORDS or name in CONSTANTS
    return name if plain and not reserved else f"`{name.replace('`', '``')}`"
