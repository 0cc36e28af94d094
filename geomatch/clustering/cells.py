"""Summing up many points by the means of a few cells. Unlike a sample, that keeps every outlier and adds no noise."""

import numpy as np

from geomatch.core.jit import jit_vectorised


@jit_vectorised
def cells(x: np.ndarray, weights: np.ndarray, most: int, control: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the weight of each cell. Those with the largest sums of squares are cut in two, again and again."""
    n, d = x.shape
    order = np.arange(n)
    starts = np.zeros(most, np.int64)
    stops = np.full(most, n)
    means = np.zeros((most, d))
    masses = np.zeros(most)
    squares = np.zeros(most)
    axes = np.zeros(most, np.int64)
    masses[0], squares[0], axes[0] = _describe(x, weights, order, means[0])
    count = 1
    large = squares[0]
    while count < most and large > 0:
        largest = 0.0
        for cell in range(count):
            if squares[cell] >= large and count < most and not control[1]:
                middle = starts[cell] + _cut(x, order[starts[cell] : stops[cell]], axes[cell], means[cell, axes[cell]])
                squares[cell] = 0  # it stays so where rounding leaves one side empty
                if starts[cell] < middle < stops[cell]:
                    starts[count] = middle
                    stops[count] = stops[cell]
                    stops[cell] = middle
                    for half in (cell, count):
                        rows = order[starts[half] : stops[half]]
                        masses[half], squares[half], axes[half] = _describe(x, weights, rows, means[half])
                    count += 1
        for cell in range(count):
            largest = max(largest, squares[cell])
        large = 0 if control[1] else 0.8 * largest
    return means[:count], masses[:count]


@jit_vectorised
def _describe(x: np.ndarray, weights: np.ndarray, rows: np.ndarray, mean: np.ndarray) -> tuple[float, float, int]:
    """Add up the `mean` of some rows, and return their weight, their sum of squares and their widest variable."""
    squares = np.zeros(len(mean))
    for v in range(len(mean)):
        mean[v] = 0
    origin = rows[0]  # squares about a far point would lose their digits
    mass = 0.0
    for i in rows:
        mass += weights[i]
        for v in range(len(mean)):
            offset = x[i, v] - x[origin, v]
            mean[v] += weights[i] * offset
            squares[v] += weights[i] * offset * offset
    total = 0.0
    widest = 0
    for v in range(len(mean)):
        squares[v] -= mean[v] ** 2 / mass
        mean[v] = x[origin, v] + mean[v] / mass
        total += squares[v]
        if squares[v] > squares[widest]:
            widest = v
    return mass, total, widest


@jit_vectorised
def _cut(x: np.ndarray, rows: np.ndarray, axis: int, limit: float) -> int:
    """Put first the rows that lie below a limit, and count them."""
    below = 0
    for position in range(len(rows)):
        row = rows[position]
        rows[position] = rows[below]
        rows[below] = row
        below += x[row, axis] < limit
    return below
