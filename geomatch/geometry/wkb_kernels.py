"""Loops that unpack little-endian WKB into flat arrays, without the GIL and without an object for each shape."""

import math
from typing import Any

import numpy as np

from geomatch.core.jit import jit

POINT, LINE, POLYGON = 0, 1, 2


@jit
def word(data: np.ndarray, at: int) -> Any:
    """The little-endian 32-bit integer at a position in the bytes."""
    low, high = np.int64(data[at]) | np.int64(data[at + 1]) << 8, np.int64(data[at + 2]) | np.int64(data[at + 3]) << 8
    return low | high << 16


@jit
def unpack(
    data: np.ndarray,
    offsets: np.ndarray,
    counts: np.ndarray,
    write: bool,
    xy: np.ndarray,
    ring_start: np.ndarray,
    part_start: np.ndarray,
    part_kind: np.ndarray,
    row_start: np.ndarray,
) -> int:
    """Advance `counts` (vertices, rings, parts) over the rows, filling the arrays if `write`.

    Returns the first row that cannot be read, or -1. A collection's members simply follow its header, so nesting
    needs no recursion.
    """
    vertex = counts[0]
    ring = counts[1]
    part = counts[2]
    for row in range(len(offsets) - 1):
        at = offsets[row]
        end = offsets[row + 1]
        if write:
            row_start[row] = part
        while at < end:
            if at + 9 > end or data[at] != 1:
                return row
            code = word(data, at + 1)
            iso = code & 0xFFFFFFF
            shape = iso % 1000
            dims = 2 + (iso // 1000 + 1) // 2 + (code >> 31 & 1) + (code >> 30 & 1)
            at += 9 if code >> 29 & 1 else 5
            if 4 <= shape <= 7 or 15 <= shape <= 16:
                at += 4
                continue
            if not (1 <= shape <= 3 or shape == 17) or at + 4 > end:
                return row
            rings = 1
            if shape >= 3:
                rings = word(data, at)
                at += 4
            first_ring = ring
            for _ in range(rings):
                size = 1
                if shape > 1:
                    if at + 4 > end:
                        return row
                    size = word(data, at)
                    at += 4
                if at + 8 * dims * size > end:
                    return row
                values = data[at : at + 8 * dims * size].view(np.float64)
                at += 8 * dims * size
                first_vertex = vertex
                for i in range(size):
                    x, y = values[i * dims], values[i * dims + 1]
                    if abs(x) < 1e150 and abs(y) < 1e150:  # NaN stands for an empty point
                        if write:
                            xy[vertex, 0], xy[vertex, 1] = x, y
                        vertex += 1
                if vertex > first_vertex:
                    if write:
                        ring_start[ring] = first_vertex
                    ring += 1
            if ring > first_ring:
                if write:
                    part_start[part] = first_ring
                    part_kind[part] = min(shape - 1, POLYGON)
                part += 1
    counts[0], counts[1], counts[2] = vertex, ring, part
    return -1


@jit
def crossing(xy: np.ndarray, i: int, j: int, y: float) -> float:
    """Where the edge between two vertices crosses height y, or NaN."""
    if (xy[i, 1] > y) == (xy[j, 1] > y):
        return math.nan
    return float(xy[i, 0] + (y - xy[i, 1]) / (xy[j, 1] - xy[i, 1]) * (xy[j, 0] - xy[i, 0]))


@jit
def next_crossing(
    xy: np.ndarray, ring_start: np.ndarray, first: int, last: int, x: float, y: float
) -> tuple[int, float]:
    """How often these rings cross height y to the right of x, and where they first do."""
    count = 0
    nearest = math.inf
    for ring in range(first, last):
        j = ring_start[ring + 1] - 1
        for i in range(ring_start[ring], ring_start[ring + 1]):
            at = crossing(xy, i, j, y)
            if at > x:
                count = count + 1
                nearest = min(nearest, at)
            j = i
    return count, nearest


@jit
def covers(
    xy: np.ndarray,
    ring_start: np.ndarray,
    part_start: np.ndarray,
    part_kind: np.ndarray,
    first: int,
    last: int,
    x: float,
    y: float,
) -> bool:
    """Whether a polygon among these parts holds the point."""
    for part in range(first, last):
        if (
            part_kind[part] == POLYGON
            and next_crossing(xy, ring_start, part_start[part], part_start[part + 1], x, y)[0] % 2
        ):
            return True
    return False


@jit
def rows_cover(
    xy: np.ndarray,
    ring_start: np.ndarray,
    part_start: np.ndarray,
    part_kind: np.ndarray,
    row_start: np.ndarray,
    rows: np.ndarray,
    points: np.ndarray,
) -> np.ndarray:
    """Whether each of these rows holds its point."""
    covered = np.zeros(len(rows), np.bool_)
    for i, row in enumerate(rows):
        first, last = row_start[row], row_start[row + 1]
        covered[i] = covers(xy, ring_start, part_start, part_kind, first, last, points[i, 0], points[i, 1])
    return covered


@jit
def widest_middle(xy: np.ndarray, ring_start: np.ndarray, first: int, last: int, x: float, y: float) -> float:
    """The middle of the widest of the polygon's first few stretches at height y."""
    widest = 0.0
    left = -math.inf
    for _ in range(32):
        count, right = next_crossing(xy, ring_start, first, last, left, y)
        if count == 0:
            break
        if count % 2 and right - left > widest:
            widest = right - left
            x = (left + right) / 2
        left = right
    return x


@jit
def measure(
    xy: np.ndarray,
    ring_start: np.ndarray,
    part_start: np.ndarray,
    part_kind: np.ndarray,
    row_start: np.ndarray,
    bounds: np.ndarray,
    centres: np.ndarray,
    centroids: np.ndarray,
) -> None:
    """Each row's bounds, a polygon's centroid, and the centre: that, or a point on the shape where it lies outside."""
    for row in range(len(row_start) - 1):
        first, last = ring_start[part_start[row_start[row]]], ring_start[part_start[row_start[row + 1]]]
        if first == last:
            continue
        ox, oy = xy[first, 0], xy[first, 1]
        x0, y0, x1, y1 = ox, oy, ox, oy
        for i in range(first, last):
            x0, y0, x1, y1 = min(x0, xy[i, 0]), min(y0, xy[i, 1]), max(x1, xy[i, 0]), max(y1, xy[i, 1])
        bounds[row, 0], bounds[row, 1], bounds[row, 2], bounds[row, 3] = x0, y0, x1, y1

        area = sum_x = sum_y = largest_area = largest_y = 0.0
        largest = -1
        for part in range(row_start[row], row_start[row + 1]):
            if part_kind[part] != POLYGON:
                continue
            for ring in range(part_start[part], part_start[part + 1]):
                a = sx = sy = 0.0
                px, py = xy[ring_start[ring + 1] - 1, 0] - ox, xy[ring_start[ring + 1] - 1, 1] - oy
                for i in range(ring_start[ring], ring_start[ring + 1]):
                    qx, qy = xy[i, 0] - ox, xy[i, 1] - oy
                    cross = px * qy - qx * py
                    a = a + cross
                    sx = sx + (px + qx) * cross
                    sy = sy + (py + qy) * cross
                    px, py = qx, qy
                sign = math.copysign(1.0, a) * (1.0 if ring == part_start[part] else -1.0)
                area = area + sign * a
                sum_x = sum_x + sign * sx
                sum_y = sum_y + sign * sy
                if sign * a > largest_area:
                    largest = part
                    largest_area = sign * a
                    largest_y = oy + sy / (3 * a)
        if area <= 0:
            ring = part_start[row_start[row]]
            i, j = (ring_start[ring] + ring_start[ring + 1] - 1) // 2, (ring_start[ring] + ring_start[ring + 1]) // 2
            centres[row, 0], centres[row, 1] = (xy[i, 0] + xy[j, 0]) / 2, (xy[i, 1] + xy[j, 1]) / 2
            continue
        x, y = ox + sum_x / (3 * area), oy + sum_y / (3 * area)
        centroids[row, 0], centroids[row, 1] = x, y
        if not covers(xy, ring_start, part_start, part_kind, row_start[row], row_start[row + 1], x, y):
            y = largest_y
            x = widest_middle(xy, ring_start, part_start[largest], part_start[largest + 1], x, y)
        centres[row, 0], centres[row, 1] = x, y
