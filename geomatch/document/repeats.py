"""Which variables carry on a value that a join or an overlay repeated on several rows."""

import ast
from collections.abc import Iterator, Mapping

import numpy as np

from geomatch.core.records import ColumnId
from geomatch.document.columns import Repetition
from geomatch.document.document import Document
from geomatch.document.functions import FUNCTIONS, called, reads_map


def is_one_to_one(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two arrays part the rows into the same groups."""
    first_values, first_codes = np.unique(first, return_inverse=True)
    second_values, second_codes = np.unique(second, return_inverse=True)
    pairs = np.unique(first_codes * len(second_values) + second_codes)
    return len(pairs) == len(first_values) == len(second_values)


def summed_in(tree: ast.expr) -> Iterator[ast.expr]:
    """The parts of an expression that `sum` adds up."""
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Name(id=name), args=[part]) if name.lower() == "sum":
                yield part


class Repeats:
    """Follows repeated values through a parsed expression. `columns` gives the column of each name in it."""

    def __init__(self, document: Document, columns: Mapping[str, ColumnId]) -> None:
        self._document = document
        self._columns = columns

    def check_sums(self, tree: ast.expr) -> None:
        """Refuse a `sum` of a repeated value."""
        for part in summed_in(tree):
            for column in self._carried(part):
                self._document.check_adds_up(column)

    def of_result(self, tree: ast.expr, values: np.ndarray, piece_of: ColumnId | None) -> Repetition | None:
        """How the `values` of an expression repeat. With `piece_of`, it uses whole polygons' values alone."""
        carried = self._carried(tree)
        if piece_of:  # even a test is then about polygons, and its sum would count their pieces
            carried = [column_id for column_id in self._columns.values() if self._document.column(column_id).repetition]
        amounts = [] if _uses_text(tree) else self._carried(tree)
        if not carried or any(self._is_shared_out(column, values) for column in amounts):
            return "never" if piece_of else None
        sources = map(self._document.column, carried)
        of_polygons = all(column.repetition == "pieces" and column.piece_of is piece_of for column in sources)
        return "pieces" if of_polygons else "rows"

    def _is_shared_out(self, column: ColumnId, parts: np.ndarray) -> bool:
        is_amount = self._document.column(column).values.is_numeric
        return is_amount and _is_shared_out(self._document.numbers(column), parts)

    def _carried(self, node: ast.expr) -> list[ColumnId]:
        """The repeated columns whose amounts pass into a value. One that is only tested passes nothing on."""
        match node:
            case ast.Name(id=name):
                return [self._columns[name]] if self._document.column(self._columns[name]).repetition else []
            case ast.BinOp(op=ast.Mult() | ast.Div()):
                return self._carried_by_product(*_factors(node))
            case ast.BinOp():
                return self._carried_by_any([node.left, node.right])
            case ast.UnaryOp(op=ast.USub() | ast.UAdd()):
                return self._carried(node.operand)
            case ast.Call(func=ast.Name(id=name)) if name.lower() == "ifelse":
                return self._carried_by_any(node.args[1:])
            case ast.Call() if (function := called(node)) and function.gives == "test":
                return []
            case ast.Call(func=ast.Name(id=name)) if name.lower() != "isnull":
                return self._carried_by_any(node.args)
        return []

    def _carried_by_any(self, nodes: list[ast.expr]) -> list[ColumnId]:
        return [column for node in nodes for column in self._carried(node)]

    def _carried_by_product(self, factors: list[ast.expr], divisors: list[ast.expr]) -> list[ColumnId]:
        carried = self._carried_by_any(factors)
        if not carried:
            nodes = [node for factor in factors for node in ast.walk(factor)]
            names = (node.id for node in nodes if isinstance(node, ast.Name))
            is_rows_own = any(name in self._columns for name in names) or any(map(reads_map, nodes))
            return [] if is_rows_own else self._carried_by_any(divisors)
        sources = [self._document.column(column_id) for column_id in carried]
        if any(column.repetition != "pieces" for column in sources):
            return carried
        if FUNCTIONS["area"] in map(called, factors):
            return []
        layers = {column.piece_of for column in sources}
        plain_factors = [self._columns[factor.id] for factor in factors if isinstance(factor, ast.Name)]
        return [] if any(self._measures_pieces(column_id, layers) for column_id in plain_factors) else carried

    def _measures_pieces(self, column_id: ColumnId, layers: set[ColumnId | None]) -> bool:
        """Whether it is an amount of each piece, as its area is, or its share of a polygon of one of these layers."""
        document = self._document
        column = document.column(column_id)
        if column.piece_of or column.repetition:
            return False
        if layer := _layer_of_share(document, column_id):
            return layer in layers
        values = document.numbers(column_id)
        is_flag = np.isin(values[~np.isnan(values)], (0, 1)).all()
        return column.role is None or not is_flag


def _uses_text(tree: ast.expr) -> bool:
    return any(function and function.gives == "text" for function in map(called, ast.walk(tree)))


def _layer_of_share(document: Document, column: ColumnId) -> ColumnId | None:
    """An overlay puts each layer's share straight after the column that numbers its polygons, which is returned."""
    columns = list(document.columns)
    before = columns[columns.index(column) - 1]
    return before if document.column(before).piece_of is before else None


def _factors(node: ast.expr) -> tuple[list[ast.expr], list[ast.expr]]:
    """What a product multiplies, and what it divides by."""
    if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div)):
        return [node], []
    factors, divisors = _factors(node.left)
    above, below = _factors(node.right)
    if isinstance(node.op, ast.Div):
        return factors + below, divisors + above
    return factors + above, divisors + below


def _is_shared_out(repeated: np.ndarray, parts: np.ndarray) -> bool:
    """Whether the rows that repeat a value have `parts` which add up to just that value."""
    known = np.isfinite(repeated) & (repeated != 0)
    totals, groups = np.unique(repeated[known], return_inverse=True)
    if len(totals) == len(groups):
        return False
    return bool(np.allclose(np.bincount(groups, parts[known]), totals, rtol=1e-6, atol=0))
