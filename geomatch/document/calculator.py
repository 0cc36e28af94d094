"""Computing a parsed expression, for all rows at once. A null in gives a null out, as in SQL."""

import ast
from collections.abc import Callable, Mapping
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geomatch.core.errors import GeomatchError, listed
from geomatch.core.records import ColumnId
from geomatch.document.columns import SuspectedCodes
from geomatch.document.document import Document
from geomatch.io.cells import first_marked
from geomatch.stats.fit import near_one
from geomatch.stats.labels import is_text

Operation = Callable[..., np.ndarray]
CONSTANTS = ("True", "False")
_DEEPEST = 200


def _over_known(operation: Operation) -> Operation:
    """An operation on the whole column, which sees only the rows that have a value."""

    def apply(values: np.ndarray) -> np.ndarray:
        known = ~np.isnan(values)
        result = np.full(len(values), np.nan)
        if known.any():
            result[known] = operation(values[known])
        return result

    return apply


def _one_for_all(operation: Operation) -> Operation:
    """One number from the rows that have a value. Every row gets it, so that it can fill the gaps."""

    def apply(values: np.ndarray) -> np.ndarray:
        known = values[~np.isnan(values)]
        return np.full(len(values), operation(known) if len(known) else np.nan)

    return apply


def _ranks(values: np.ndarray) -> np.ndarray:
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[inverse])


def _z_scores(values: np.ndarray) -> np.ndarray:
    values = near_one(values)
    return np.asarray((values - values.mean()) / (values.std(ddof=1) if np.ptp(values) else np.nan))


def _filled(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), others, values)


class Function(NamedTuple):
    """How many `arguments` it takes, and what it does, in words and in fact."""

    arguments: int
    help: str
    apply: Operation


FUNCTIONS = {
    "log": Function(1, "The natural logarithm", np.log),
    "log10": Function(1, "The logarithm to base 10", np.log10),
    "log1p": Function(1, "log(1 + x), for counts that include 0", np.log1p),
    "exp": Function(1, "e to the power of x", np.exp),
    "sqrt": Function(1, "The square root", np.sqrt),
    "asinh": Function(1, "Like a logarithm, and also for 0 and below", np.arcsinh),
    "abs": Function(1, "The absolute value", np.abs),
    "round": Function(
        1, "The nearest whole number; halves go away from 0", lambda x: np.trunc(x + np.copysign(0.5, x))
    ),
    "floor": Function(1, "The whole number at or below", np.floor),
    "rank": Function(1, "The rank from 1, lowest first; ties share their mean rank", _over_known(_ranks)),
    "z": Function(1, "The z-score", _over_known(_z_scores)),
    "mean": Function(1, "The mean of all rows", _one_for_all(np.mean)),
    "sum": Function(1, "The sum of all rows", _one_for_all(np.sum)),
    "min": Function(2, "The lower of two values", np.minimum),
    "max": Function(2, "The higher of two values", np.maximum),
    "isnull": Function(1, "1 where the value is missing, and else 0", lambda x: np.isnan(x).astype(float)),
    "fill": Function(2, "The first value, or the second where that is missing", _filled),
    "ifelse": Function(
        3,
        "The second value where the first is true, and else the third",
        lambda test, x, y: np.where(np.isnan(test), np.nan, np.where(test != 0, x, y)),
    ),
}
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
            if name.lower() not in FUNCTIONS:
                raise GeomatchError(f"There is no function {name}. Choose from {listed(FUNCTIONS, 30)}.")
            if len(node.args) != (count := FUNCTIONS[name.lower()].arguments):
                raise GeomatchError(f"{name} takes {count} value{'s' if count > 1 else ''}, not {len(node.args)}.")
            parts = node.args
        case _:
            raise GeomatchError("It may hold columns, numbers, quoted text, arithmetic, comparisons and functions.")
    for part in parts:
        check_tree(part, depth + 1)


def has_constant_test(tree: ast.expr) -> bool:
    """Whether any part of a checked tree that is taken as true or false names no column."""

    def names_a_column(parts: list[ast.expr]) -> bool:
        nodes = (node for part in parts for node in ast.walk(part))
        return any(isinstance(node, ast.Name) and node.id.startswith("_") for node in nodes)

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
    return []


def _items(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.List | ast.Tuple) and node.elts else [node]


def _both(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.where((a == 0) | (b == 0), 0.0, np.where(np.isnan(a) | np.isnan(b), np.nan, 1.0))


def _negated(a: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(a), np.nan, a == 0)


def _either(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return _negated(_both(_negated(a), _negated(b)))


class Calculator:
    """`columns` gives the column of each name in the tree. `undefined` marks rows in which values gave no number."""

    def __init__(self, document: Document, columns: Mapping[str, ColumnId]) -> None:
        self._document = document
        self._columns = columns
        self.undefined = np.zeros(len(document), bool)

    @staticmethod
    def is_test(node: ast.expr) -> bool:
        """Whether an expression gives true or false."""
        is_not = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
        return is_not or isinstance(node, ast.Compare | ast.BoolOp)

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
            case ast.Call(func=ast.Name(id=name)):
                return self._applied(FUNCTIONS[name.lower()].apply, *map(self.numbers, node.args))
        raise GeomatchError(f"The text {ast.unparse(node):.40} is no number. Put a column's name between backticks.")

    def _nulls(self, node: ast.expr) -> np.ndarray:
        if not self._is_text(node):
            return np.asarray(np.isnan(self.numbers(node)), float)
        texts = pc.utf8_trim_whitespace(self._texts(node))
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
        return isinstance(node, ast.Constant) and isinstance(node.value, str)

    def _texts(self, node: ast.expr) -> pa.ChunkedArray:
        """In one Unicode form, since an accent may be stored with its letter or after it."""
        if isinstance(node, ast.Name):
            texts = self._document.column(self._columns[node.id]).values.array.cast(pa.large_string())
            return pc.utf8_normalize(texts, "NFD")
        assert isinstance(node, ast.Constant)
        text = pc.utf8_normalize(pa.scalar(node.value, pa.large_string()), "NFD")
        return pa.chunked_array([pa.repeat(text, len(self._document))])

    def _compared(self, test: str, left: ast.expr, right: ast.expr) -> np.ndarray:
        """Text with text is compared as text, but two columns of numbers stored as text as numbers."""
        if self._is_text(left) and self._is_text(right) and not self._are_numbers(test, left, right):
            passes = pc.call_function(test, [self._texts(left), self._texts(right)])
            return np.asarray(passes.cast(pa.float64()).to_numpy())
        a = self.numbers(left)
        b = self.numbers(right)
        return np.where(np.isnan(a) | np.isnan(b), np.nan, getattr(np, test)(a, b))

    def _are_numbers(self, test: str, *sides: ast.expr) -> bool:
        """Labels such as `1+` and `1-` are not equal, though as numbers they would be."""
        if not all(map(self._is_number, sides)):
            return False
        return test not in ("equal", "not_equal") or all(first_marked(self._texts(side)) is None for side in sides)

    def _is_number(self, node: ast.expr) -> bool:
        try:
            self.numbers(node)
        except SuspectedCodes:
            raise
        except GeomatchError:
            return False
        return True
