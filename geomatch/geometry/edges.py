"""Polygons as directed edges between numbered vertices. A shared border is walked once in each direction."""

import math

import numpy as np

from geomatch.core.jit import jit
from geomatch.geometry.date_line import Outlines
from geomatch.geometry.runs import signed_area

_BITS = 2**31 - 1  # products of two such numbers do not overflow
_MARGIN = 0.05  # of a cell. Rounding errors may put a vertex this far into the next one


def outline(polygons: Outlines, rows: np.ndarray, tolerance: float) -> tuple[np.ndarray, np.ndarray, float]:
    """The edges of these valid rows that no other cancels, with their polygon on the left.

    Returns their vertices, pairs of those, and the rows' area. Vertices in one cell of half the tolerance are one.
    """
    first_vertex = polygons.ring_start[polygons.part_start[polygons.row_start[np.stack([rows, rows + 1])]]]
    most = int((first_vertex[1] - first_vertex[0]).sum())
    slots = np.zeros(1 << min(most + most // 4, _BITS).bit_length(), np.int32)
    xy, ring_start, part_start, _, row_start = polygons
    source, edges, area = _edges(xy, ring_start, part_start, row_start, rows, 2 / tolerance, most, slots)
    edges = uncancelled(edges, len(source))
    return xy.take(source[_renumber(edges, len(source))], axis=0), edges, area


@jit
def _edges(
    xy: np.ndarray,
    ring_start: np.ndarray,
    part_start: np.ndarray,
    row_start: np.ndarray,
    rows: np.ndarray,
    scale: float,
    most: int,
    slots: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, float]:
    """Where in `xy` the first vertex of each cell is, all the edges, and the area.

    `slots` is an empty hash table. It will hold the place of each cell in `cells`, counted from 1.
    """
    source = np.empty(most, np.int32)
    cells = np.empty((most, 2), np.int64)
    number = np.empty(most, np.int32)
    edges = np.empty((most, 2), np.int32)
    size = count = 0
    area = 0.0
    for row in rows:
        for part in range(row_start[row], row_start[row + 1]):
            for ring in range(part_start[part], part_start[part + 1]):
                first, last = ring_start[ring], ring_start[ring + 1] - 1
                signed = signed_area(xy, first, last)
                is_shell = ring == part_start[part]
                area += abs(signed) if is_shell else -abs(signed)
                head = 1 if (signed > 0) == is_shell else 0
                before = -1
                for i in range(first, last + 1):
                    x = xy[i, 0] * scale + 0.5
                    y = xy[i, 1] * scale + 0.5
                    cell = (math.floor(x), math.floor(y))
                    slot = _hash(cell) * len(slots) >> 31
                    while slots[slot] and (cells[slots[slot] - 1, 0], cells[slots[slot] - 1, 1]) != cell:
                        slot = (slot + 1) & (len(slots) - 1)
                    if not slots[slot]:
                        cells[size, 0], cells[size, 1] = cell
                        source[size] = i
                        number[size] = size
                        if max(abs(x - cell[0] - 0.5), abs(y - cell[1] - 0.5)) > 0.5 - _MARGIN:
                            number[size] = number[_cell_beside(x, y, cells, slots, size)]
                        size += 1
                        slots[slot] = size
                    vertex = number[slots[slot] - 1]
                    if before >= 0:
                        edges[count, 1 - head] = before
                        edges[count, head] = vertex
                        count += 1
                    before = vertex
    return source[:size], edges[:count], area


@jit
def _hash(cell: tuple[int, int]) -> int:
    mixed = (cell[0] & _BITS) * 1_327_217_885 + (cell[1] & _BITS) * 1_621_084_463
    return ((mixed ^ mixed >> 31) & _BITS) * 1_327_217_885 & _BITS


@jit
def _cell_beside(x: float, y: float, cells: np.ndarray, slots: np.ndarray, otherwise: int) -> int:
    """The place of a known cell within the margin of a point, which is given in cells."""
    place = otherwise
    for cell_x in range(math.floor(x - _MARGIN), math.floor(x + _MARGIN) + 1):
        for cell_y in range(math.floor(y - _MARGIN), math.floor(y + _MARGIN) + 1):
            slot = _hash((cell_x, cell_y)) * len(slots) >> 31
            while slots[slot]:
                if cells[slots[slot] - 1, 0] == cell_x and cells[slots[slot] - 1, 1] == cell_y:
                    place = slots[slot] - 1
                slot = (slot + 1) & (len(slots) - 1)
    return place


def uncancelled(edges: np.ndarray, vertices: int) -> np.ndarray:
    """What is left when each edge has cancelled one that runs the other way."""
    return _uncancelled(np.ascontiguousarray(edges, np.int32), vertices)


@jit
def _uncancelled(edges: np.ndarray, vertices: int) -> np.ndarray:
    # The edges between a vertex and lower ones are a linked list, in which each counts for all that it repeats.
    latest = np.full(vertices, -1, np.int32)
    earlier = np.empty(len(edges), np.int32)
    times = np.zeros(len(edges), np.int32)
    for edge in range(len(edges)):
        start, end = edges[edge, 0], edges[edge, 1]
        if start == end:
            continue
        low, high = min(start, end), max(start, end)
        same = latest[high]
        while same >= 0 and min(edges[same, 0], edges[same, 1]) != low:
            same = earlier[same]
        if same >= 0:
            times[same] += 1 if edges[same, 0] == start else -1
        else:
            earlier[edge] = latest[high]
            latest[high] = edge
            times[edge] = 1
    left = np.empty_like(edges)
    count = 0
    for edge in range(len(edges)):
        head = 1 if times[edge] > 0 else 0
        for _ in range(abs(times[edge])):
            left[count, 1 - head] = edges[edge, 0]
            left[count, head] = edges[edge, 1]
            count += 1
    return left[:count]


@jit
def _renumber(edges: np.ndarray, vertices: int) -> np.ndarray:
    """Number only the vertices that the edges use, in place. Returns their old numbers."""
    new = np.full(vertices, -1, np.int32)
    old = np.empty(vertices, np.int32)
    count = 0
    for edge in range(len(edges)):
        for end in range(2):
            vertex = edges[edge, end]
            if new[vertex] < 0:
                new[vertex] = count
                old[count] = vertex
                count += 1
            edges[edge, end] = new[vertex]
    return old[:count]
