"""The functions of expressions: on numbers, on text and on the map."""

import ast
import operator
import unicodedata
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geomatch.core.errors import GeomatchError
from geomatch.document.document import Document
from geomatch.geometry.wkb_kernels import POLYGON
from geomatch.stats.fit import near_one

Operation = Callable[..., np.ndarray]
Argument = Literal["number", "text", "count"]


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


def composed(texts: pa.Array) -> pa.Array:
    """With each accent stored in its letter, so that the two count as one character."""
    if pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
        return texts
    coded = pc.dictionary_encode(texts)
    distinct = [unicodedata.normalize("NFC", text) for text in coded.dictionary.to_pylist()]
    return pa.array(distinct, texts.type).take(coded.indices)


def _right(texts: pa.Array, count: int) -> pa.Array:
    return pc.utf8_slice_codeunits(texts, -count)


def _without_right(texts: pa.Array, count: int) -> pa.Array:
    return pc.utf8_slice_codeunits(texts, 0, -count)


def _mid(texts: pa.Array, start: int, count: int) -> pa.Array:
    return pc.utf8_slice_codeunits(texts, start - 1, start - 1 + count)


def _padded(texts: pa.Array, width: int = 0) -> pa.Array:
    """A minus sign stays in front of the zeros."""
    return pc.replace_substring_regex(pc.utf8_lpad(texts, width, "0"), "^(0+)-", r"-\1") if width else texts


def _text_test(test: Callable[[str, str], bool]) -> Operation:
    def apply(texts: pa.Array, parts: pa.Array) -> np.ndarray:
        pairs = zip(texts.to_pylist(), parts.to_pylist(), strict=True)
        return np.array([np.nan if text is None or part is None else test(text, part) for text, part in pairs], float)

    return apply


def _lag(document: Document, values: np.ndarray) -> np.ndarray:
    rows, neighbours = document.graph().pairs()
    known = ~np.isnan(values)[neighbours]
    rows = rows[known]
    counts = np.bincount(rows, minlength=len(values))
    sums = np.bincount(rows, values[neighbours[known]], len(values))
    return np.asarray(sums / np.where(counts, counts, np.nan))


def _in_plane(document: Document) -> np.ndarray:
    """The centroids. Degrees are projected, since those of longitude shrink to the poles and jump at 180°."""
    from geomatch.geometry.equal_area import equal_area_crs
    from geomatch.geometry.route import route

    shapes = document.shapes()
    if shapes.crs is None or not shapes.geographic:
        return shapes.centroids
    return route(shapes.crs, equal_area_crs(shapes)).forward(shapes.centroids)


def _in_degrees(document: Document) -> np.ndarray:
    from geomatch.geometry.crs import parsed_crs
    from geomatch.geometry.route import route

    shapes = document.shapes()
    if shapes.crs is None:
        raise GeomatchError(
            f"{document.layer.name} has no coordinate system, so its longitude and latitude are not known. "
            "Use x() and y(). Name the system with `crs=`."
        )
    longitudes, latitudes = route(shapes.crs, parsed_crs("EPSG:4326")).forward(shapes.centroids).T
    return np.column_stack([np.where(np.abs(longitudes) > 180, (longitudes + 180) % 360 - 180, longitudes), latitudes])


def _area(document: Document) -> np.ndarray:
    from geomatch.geometry.measures import true_area

    shapes = document.shapes()
    if shapes.kind != POLYGON:
        raise GeomatchError(f"{document.layer.name} has no polygons, so its shapes have no area.")
    return np.where(np.isnan(shapes.centres[:, 0]), np.nan, document.in_area_unit(true_area(shapes)))


class Function(NamedTuple):
    """What it `takes` and `gives`, and what it does, in words and in fact. A count is a whole number, typed as such.

    Its last argument may be `optional`, or be `repeated`. One that `reads` the map is given the document first.
    """

    takes: tuple[Argument, ...]
    help: str
    apply: Callable[..., Any]
    gives: Literal["number", "text", "test"] = "number"
    last: Literal["once", "optional", "repeated"] = "once"
    reads: Literal["shapes", "weights"] | None = None
    is_row_by_row: bool = True

    def arguments(self, count: int) -> tuple[Argument, ...] | None:
        """What each of so many arguments is taken as. None if it cannot have that many."""
        extra = count - len(self.takes)
        if extra == 0 or (extra == -1 and self.last == "optional") or (extra > 0 and self.last == "repeated"):
            return (self.takes + self.takes[-1:] * extra)[:count]
        return None


_NUMBER: tuple[Argument, ...] = ("number",)
_TEXTS: tuple[Argument, ...] = ("text", "text")
FUNCTIONS = {
    "log": Function(_NUMBER, "The natural logarithm", np.log),
    "log10": Function(_NUMBER, "The logarithm to base 10", np.log10),
    "log1p": Function(_NUMBER, "log(1 + x), for counts that include 0", np.log1p),
    "exp": Function(_NUMBER, "e to the power of x", np.exp),
    "sqrt": Function(_NUMBER, "The square root", np.sqrt),
    "asinh": Function(_NUMBER, "Like a logarithm, and also for 0 and below", np.arcsinh),
    "abs": Function(_NUMBER, "The absolute value", np.abs),
    "round": Function(
        _NUMBER, "The nearest whole number; halves go away from 0", lambda x: np.trunc(x + np.copysign(0.5, x))
    ),
    "floor": Function(_NUMBER, "The whole number at or below", np.floor),
    "rank": Function(
        _NUMBER, "The rank from 1, lowest first; ties share their mean rank", _over_known(_ranks), is_row_by_row=False
    ),
    "z": Function(_NUMBER, "The z-score", _over_known(_z_scores), is_row_by_row=False),
    "mean": Function(_NUMBER, "The mean of all rows", _one_for_all(np.mean), is_row_by_row=False),
    "sum": Function(_NUMBER, "The sum of all rows", _one_for_all(np.sum), is_row_by_row=False),
    "min": Function(_NUMBER * 2, "The lower of two values", np.minimum),
    "max": Function(_NUMBER * 2, "The higher of two values", np.maximum),
    "isnull": Function(_NUMBER, "1 where the value is missing, and else 0", lambda x: np.isnan(x).astype(float)),
    "fill": Function(_NUMBER * 2, "The first value, or the second where that is missing", _filled),
    "ifelse": Function(
        _NUMBER * 3,
        "The second value where the first is true, and else the third",
        lambda test, x, y: np.where(np.isnan(test), np.nan, np.where(test != 0, x, y)),
    ),
    "left": Function(
        ("text", "count"), "The first characters: left(code, 2)", lambda texts, count: _mid(texts, 1, count), "text"
    ),
    "right": Function(("text", "count"), "The last characters: right(code, 3)", _right, "text"),
    "dropright": Function(("text", "count"), "All but the last characters: dropright(name, 5)", _without_right, "text"),
    "mid": Function(("text", "count", "count"), "From the third character, take four: mid(code, 3, 4)", _mid, "text"),
    "lower": Function(("text",), "The text in lower case", pc.utf8_lower, "text"),
    "concat": Function(
        _TEXTS,
        "Texts joined end to end: concat(state, county)",
        lambda *texts: pc.binary_join_element_wise(*texts, ""),
        "text",
        "repeated",
    ),
    "text": Function(
        ("text", "count"), "A number as text, with zeros up to a width: text(county, 3)", _padded, "text", "optional"
    ),
    "number": Function(_NUMBER, "A text as a number", np.positive),
    "startswith": Function(_TEXTS, "Whether the first text starts with the second", _text_test(str.startswith), "test"),
    "endswith": Function(_TEXTS, "Whether the first text ends with the second", _text_test(str.endswith), "test"),
    "contains": Function(_TEXTS, "Whether the first text holds the second", _text_test(operator.contains), "test"),
    "lag": Function(_NUMBER, "The mean of the neighbours", _lag, reads="weights", is_row_by_row=False),
    # Another layer has another plane, so a row's x and y are not its own.
    "x": Function(
        (),
        "How far east the centroid lies",
        lambda document: _in_plane(document)[:, 0],
        reads="shapes",
        is_row_by_row=False,
    ),
    "y": Function(
        (),
        "How far north the centroid lies",
        lambda document: _in_plane(document)[:, 1],
        reads="shapes",
        is_row_by_row=False,
    ),
    "longitude": Function((), "The centroid's longitude", lambda document: _in_degrees(document)[:, 0], reads="shapes"),
    "latitude": Function((), "The centroid's latitude", lambda document: _in_degrees(document)[:, 1], reads="shapes"),
    "area": Function((), "The shape's true area, in km²", _area, reads="shapes"),
}


def called(node: ast.AST) -> Function | None:
    """The function that a node of a checked tree calls, if it is a call."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return FUNCTIONS[node.func.id.lower()]
    return None


def reads_map(node: ast.AST) -> bool:
    """Whether a node calls a function of the shapes or of the neighbours."""
    function = called(node)
    return function is not None and function.reads is not None
