"""The rows as points in the plane of two variables, which are drawn and brushed just as a map's shapes are."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from geomatch.analysis.scoring import space_of
from geomatch.core.errors import GeomatchError
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.recipe import Recipe
from geomatch.document.values import spread
from geomatch.geometry.shapes import Shapes, shapes_from_wkb
from geomatch.stats.components import principal_components
from geomatch.stats.fit import complete_rows, standardised

# A variable, or the number of a principal component.
Axis = ColumnId | int
_WKB_POINT = np.dtype([("little_endian", "u1"), ("kind", "<u4"), ("xy", "<f8", 2)])


@dataclass(frozen=True, eq=False)
class Scatter:
    """`points` lie in the unit square, whose lower left corner stands for `low` and whose sides for `span`.

    A row that lacks a value has no point.
    """

    titles: tuple[str, str]
    points: Shapes
    low: np.ndarray
    span: np.ndarray

    def values(self, x: float, y: float) -> np.ndarray:
        """The two values that a place in the unit square stands for."""
        return np.asarray(self.low + self.span * (x, y))


def _placed(xy: np.ndarray, titles: tuple[str, str], progress: Progress = SILENT) -> Scatter:
    """The scatter of an array with two columns."""
    known = np.isfinite(xy).all(axis=1)
    if not known.any():
        raise GeomatchError(f"No row has a value of both {titles[0]} and {titles[1]}.")
    values = xy[known]
    low = values.min(axis=0)
    span = np.ptp(values, axis=0)
    constant = span == 0
    low = np.where(constant, low - 0.5, low)
    span = np.where(constant, 1, span)
    points = np.ones(len(values), _WKB_POINT)
    points["xy"] = (values - low) / span
    offsets = np.append(0, np.cumsum(known)) * _WKB_POINT.itemsize
    buffers = [
        pa.py_buffer(np.packbits(known, bitorder="little")),
        pa.py_buffer(offsets),
        pa.py_buffer(points.tobytes()),
    ]
    wkb = pa.Array.from_buffers(pa.large_binary(), len(xy), buffers)
    return Scatter(titles, shapes_from_wkb(wkb, None, progress), low, span)


def scatter_of(
    document: Document, axes: tuple[Axis, Axis], recipe: Recipe | None, progress: Progress = SILENT
) -> Scatter:
    """The scatter of two axes. The principal components are those of the `recipe`'s variables."""
    variables = [axis for axis in axes if isinstance(axis, ColumnId)]
    if len(variables) == 2:
        recipe = None
    elif recipe is None or len(recipe.variables) < 2:
        raise GeomatchError(
            "Principal components need a clustering with two or more recorded variables. "
            "Give `x=` and `y=`, or `variables=`."
        )

    def compute() -> Scatter:
        progress.update(0, "Placing the points")
        components = _components(document, recipe) if recipe else {}
        columns = [
            (document.label(axis), document.numbers(axis)) if isinstance(axis, ColumnId) else components[axis]
            for axis in axes
        ]
        (x_title, x), (y_title, y) = columns
        return _placed(np.column_stack([x, y]), (x_title, y_title), progress)

    inputs = document.data([*variables, *(recipe.variables if recipe else ())])
    key = "scatter", axes, recipe, inputs, tuple(map(document.label, variables))
    return document.memos.results.get(key, compute, progress)


def _components(document: Document, recipe: Recipe) -> dict[int, tuple[str, np.ndarray]]:
    """The titles and the scores of the first two, by their number."""
    variables = space_of(document, recipe).variables
    rows = np.flatnonzero(complete_rows(variables))
    components = principal_components(standardised(variables, rows, recipe.standardize), "2", recipe.whiten)
    scores = spread(components.scores, rows, len(document))
    return {
        i + 1: (f"PC{i + 1} ({share:.1%} of the variance)", scores[:, i]) for i, share in enumerate(components.shares)
    }
