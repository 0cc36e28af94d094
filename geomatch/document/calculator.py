"""Computing a parsed expression, for all rows at once. A null in gives a null out, as in SQL."""

import ast
from collections.abc import Mapping
from functools import reduce
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geomatch.core.errors import GeomatchError, counted, listed
from geomatch.core.records import ColumnId
from geomatch.document.columns import SuspectedCodes
from geomatch.document.document import Document
from geomatch.document.functions import FUNCTIONS, Argument, Function, Operation, called, composed, reads_map
from geomatch.io.cells import first_marked, text_as_numbers
from geomatch.io.keys import as_written
from geomatch.stats.labels import is_number, is_text
from geomatch.stats.missing import without_codes

CONSTANTS = ("True", "False")
_DEEPEST = 200
_LARGEST_COUNT = 255
_ARITHMETIC: dict[type, Operation] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
}
_COMPARISONS: dict[type, str] = {
    ast.Eq: "equal",
    ast.NotEq: "not_equal",
    ast.Lt: "less",
    ast.LtE: "less_equal",
    ast.Gt: "greater",
    ast.GtE: "greater_equal",
}


def check_tree(node: ast.AST, depth: int = 0) -> None:
    """Refuse all but arithmetic, comparisons, logic, `in` a list, `is None`, and the listed functions."""
    if depth > _DEEPEST:
        raise GeomatchError(f"It has more than {_DEEPEST} operations in a row.")
    parts: list[ast.expr]
    match node:
        case ast.Name(id=name) if name.startswith("_"):
            parts = []
        case ast.Constant(value=int() | float() | str()):
            parts = []
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() | ast.Not()):
            parts = [node.operand]
        case ast.BinOp(op=operator) if type(operator) in _ARITHMETIC:
            parts = [node.left, node.right]
        case ast.BoolOp():
            parts = node.values
        case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[among]):
            parts = [node.left, *_items(among)]
        case ast.Compare(ops=[ast.Is() | ast.IsNot()], comparators=[ast.Constant(value=None)]):
            parts = [node.left]
        case ast.Compare() if all(type(operator) in _COMPARISONS for operator in node.ops):
            parts = [node.left, *node.comparators]
        case ast.Call(func=ast.Name(id=name), keywords=[]):
            _check_call(name, node.args)
            parts = node.args
        case _:
            raise GeomatchError("It may hold columns, numbers, quoted text, arithmetic, comparisons and functions.")
    for part in parts:
        check_tree(part, depth + 1)


def _check_call(name: str, arguments: list[ast.expr]) -> None:
    if name.lower() not in FUNCTIONS:
        raise GeomatchError(f"There is no function {name}. Choose from {listed(FUNCTIONS, len(FUNCTIONS))}.")
    function = FUNCTIONS[name.lower()]
    kinds = function.arguments(len(arguments))
    if kinds is None:
        bound = {"once": "", "optional": "1 or ", "repeated": "at least "}[function.last]
        raise GeomatchError(f"{name} takes {bound}{counted(len(function.takes), 'value')}, not {len(arguments)}.")
    for kind, argument in zip(kinds, arguments, strict=True):
        count = argument.value if isinstance(argument, ast.Constant) else None
        if kind == "count" and not (isinstance(count, int) and 1 <= count <= _LARGEST_COUNT):
            raise GeomatchError(f"{name} counts characters by a whole number from 1 to {_LARGEST_COUNT}.")


def has_constant_test(tree: ast.expr) -> bool:
    """Whether any part of a checked tree that is taken as true or false names no column."""

    def names_a_column(parts: list[ast.expr]) -> bool:
        nodes = (node for part in parts for node in ast.walk(part))
        return any(reads_map(node) or (isinstance(node, ast.Name) and node.id.startswith("_")) for node in nodes)

    return not all(names_a_column(parts) for node in ast.walk(tree) for parts in _tests(node))


def _tests(node: ast.AST) -> list[list[ast.expr]]:
    """For each test that a node makes, what it is made on."""
    match node:
        case ast.Compare():
            return [list(pair) for pair in pairwise([node.left, *node.comparators])]
        case ast.BoolOp():
            return [[value] for value in node.values]
        case ast.UnaryOp(op=ast.Not()):
            return [[node.operand]]
        case ast.Call(func=ast.Name(id=name)) if name.lower() in ("isnull", "ifelse"):
            return [node.args[:1]]
        case ast.Call() if _gives(node) == "test":
            return [node.args]
    return []


def _gives(node: ast.AST) -> str | None:
    function = called(node)
    return function.gives if function else None


def _choices(node: ast.expr) -> list[ast.expr]:
    """The values between which `ifelse` or `fill` chooses."""
    return (
        node.args[-2:]
        if isinstance(node, ast.Call) and called(node) in (FUNCTIONS["ifelse"], FUNCTIONS["fill"])
        else []
    )


def _items(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.List | ast.Tuple) and node.elts else [node]


def _both(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.where((a == 0) | (b == 0), 0.0, np.where(np.isnan(a) | np.isnan(b), np.nan, 1.0))


def _negated(a: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(a), np.nan, a == 0)


def _either(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return _negated(_both(_negated(a), _negated(b)))


class Calculator:
    """`columns` gives the column of each name in the tree. `undefined` marks rows in which values gave no number.

    `lonely` marks those for which `lag` found no neighbour with a value.
    """

    def __init__(self, document: Document, columns: Mapping[str, ColumnId]) -> None:
        self._document = document
        self._columns = columns
        self.undefined = np.zeros(len(document), bool)
        self.lonely = np.zeros(len(document), bool)

    @staticmethod
    def is_test(node: ast.expr) -> bool:
        """Whether an expression gives true or false."""
        is_not = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
        return is_not or isinstance(node, ast.Compare | ast.BoolOp) or _gives(node) == "test"

    def gives_text(self, node: ast.expr) -> bool:
        """Whether an expression gives text. A column of numbers that are stored as text gives numbers."""
        if isinstance(node, ast.Name):
            values = self._document.column(self._columns[node.id]).values
            return self._is_text(node) and not values.is_numeric and not self._is_number(node)
        if isinstance(node, ast.Constant):
            return isinstance(node.value, str)
        return _gives(node) == "text" or any(map(self.gives_text, _choices(node)))

    def texts(self, node: ast.expr) -> pa.Array:
        """The value of a checked tree in each row, as text. A column's blank text is null, and 7.0 is `7`."""
        if len(set(map(self._is_text, _choices(node)))) > 1:
            raise GeomatchError(
                "The expression would give text in some rows, and numbers in others. "
                "Put a column's name between backticks, or convert one side with text(x) or number(x)."
            )
        match node:
            case ast.Name(id=name):
                return self._column_as_text(self._columns[name])
            case ast.Constant(value=str() as text):
                return composed(pa.array([text], pa.string())).take(np.zeros(len(self._document), np.int8))
            case ast.Call(args=[test, first, second]) if _choices(node):
                passes = self.numbers(test)
                return pc.if_else(pa.array(passes != 0, mask=np.isnan(passes)), self.texts(first), self.texts(second))
            case ast.Call(args=[first, second]) if _choices(node):
                return pc.coalesce(self.texts(first), self.texts(second))
            case ast.Call() if (function := called(node)) and function.gives == "text":
                return function.apply(*self._arguments(function, node))
        return as_written(pa.array(self.numbers(node) + 0.0))

    def _column_as_text(self, column_id: ColumnId) -> pa.Array:
        """Not by way of floats, which would lose the last digits of a long code."""
        column = self._document.column(column_id)
        texts = composed(as_written(column.values.array))
        if column.missing and (is_number(column.values.array.type) or column.values.is_numeric):
            is_missing = np.isnan(without_codes(self._document.stored_numbers(column_id), column.missing))
            return pc.if_else(is_missing, None, texts)
        return texts

    def _arguments(self, function: Function, call: ast.Call) -> list[object]:
        kinds = function.arguments(len(call.args)) or ()
        return [self._argument(kind, node) for kind, node in zip(kinds, call.args, strict=True)]

    def _argument(self, kind: Argument, node: ast.expr) -> object:
        if kind == "count":
            return int(ast.literal_eval(node))
        return self.texts(node) if kind == "text" else self.numbers(node)

    def _called(self, function: Function, call: ast.Call) -> np.ndarray:
        if function.gives == "test":
            return np.asarray(function.apply(*self._arguments(function, call)))
        if self.gives_text(call):
            name = f"What {ast.unparse(call.func)} gives"
            return text_as_numbers(self.texts(call), name, self._document.layer.reading.decimal)
        arguments = list(map(self.numbers, call.args))
        if function.reads is None:
            return self._applied(function.apply, *arguments)
        with np.errstate(all="ignore"):
            values = function.apply(self._document, *arguments)
        if function.reads == "weights":
            self.lonely |= np.isnan(values)
        return np.where(np.isfinite(values), values, np.nan)

    def numbers(self, node: ast.expr) -> np.ndarray:
        """The value of a checked tree in each row, with NaN for null."""
        match node:
            case ast.Name(id=name):
                return self._applied(np.positive, self._document.numbers(self._columns[name]))
            case ast.Constant(value=int() | float() as value):
                return self._applied(
                    np.positive, np.full(len(self._document), float(value if value < 2**1023 else np.inf))
                )
            case ast.UnaryOp(op=ast.Not()):
                return _negated(self.numbers(node.operand))
            case ast.UnaryOp():
                return np.asarray(self.numbers(node.operand) * (-1 if isinstance(node.op, ast.USub) else 1))
            case ast.BinOp():
                a = self.numbers(node.left)
                b = self.numbers(node.right)
                return np.where(np.isnan(a) | np.isnan(b), np.nan, self._applied(_ARITHMETIC[type(node.op)], a, b))
            case ast.BoolOp():
                return reduce(_both if isinstance(node.op, ast.And) else _either, map(self.numbers, node.values))
            case ast.Compare(ops=[ast.In() | ast.NotIn()]):
                is_among = reduce(
                    _either, (self._compared("equal", node.left, item) for item in _items(node.comparators[0]))
                )
                return is_among if isinstance(node.ops[0], ast.In) else _negated(is_among)
            case ast.Compare(ops=[ast.Is()]):
                return self._nulls(node.left)
            case ast.Compare(ops=[ast.IsNot()]):
                return _negated(self._nulls(node.left))
            case ast.Compare():
                pairs = zip(node.ops, pairwise([node.left, *node.comparators]), strict=True)
                return reduce(_both, [self._compared(_COMPARISONS[type(test)], *pair) for test, pair in pairs])
            case ast.Call(func=ast.Name(id=name), args=[first]) if name.lower() == "isnull":
                return self._nulls(first)
            case ast.Call() if function := called(node):
                return self._called(function, node)
        raise GeomatchError(
            f"The text {ast.unparse(node):.40} is not a number. Put a column's name between backticks. "
            "To join texts, use concat(a, b)."
        )

    def _nulls(self, node: ast.expr) -> np.ndarray:
        if not self._is_text(node):
            return np.asarray(np.isnan(self.numbers(node)), float)
        texts = pc.utf8_trim_whitespace(self._comparable(node))
        return np.asarray(pc.equal(texts, "").fill_null(True).to_numpy(), float)

    def _applied(self, operation: Operation, *arguments: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            values = operation(*arguments)
        known = np.isfinite(values)
        self.undefined |= ~known & ~np.logical_or.reduce([np.isnan(argument) for argument in arguments])
        return np.where(known, values, np.nan)

    def _is_text(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Name):
            return is_text(self._document.column(self._columns[node.id]).values.array.type)
        return self.gives_text(node)

    def _comparable(self, node: ast.expr) -> pa.ChunkedArray:
        """In one Unicode form, since an accent may be stored with its letter or after it."""
        if isinstance(node, ast.Name):
            texts = self._document.column(self._columns[node.id]).values.array.cast(pa.large_string())
            return pc.utf8_normalize(texts, "NFD")
        return pa.chunked_array([pc.utf8_normalize(self.texts(node).cast(pa.large_string()), "NFD")])

    def _compared(self, test: str, left: ast.expr, right: ast.expr) -> np.ndarray:
        """Text with text is compared as text, but two columns of numbers stored as text as numbers."""
        if self._is_text(left) and self._is_text(right) and not self._are_numbers(test, left, right):
            passes = pc.call_function(test, [self._comparable(left), self._comparable(right)])
            return np.asarray(passes.cast(pa.float64()).to_numpy())
        a = self.numbers(left)
        b = self.numbers(right)
        return np.where(np.isnan(a) | np.isnan(b), np.nan, getattr(np, test)(a, b))

    def _are_numbers(self, test: str, *sides: ast.expr) -> bool:
        """Labels such as `1+` and `1-` are not equal, though as numbers they would be."""
        if not all(isinstance(side, ast.Name) and self._is_number(side) for side in sides):
            return False
        return test not in ("equal", "not_equal") or all(first_marked(self._comparable(side)) is None for side in sides)

    def _is_number(self, node: ast.expr) -> bool:
        try:
            self.numbers(node)
        except SuspectedCodes:
            raise
        except GeomatchError:
            return False
        return True
