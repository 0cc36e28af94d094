"""A k-d tree that finds a row's nearest rows outside its own group, under mutual reachability.

The reach of two rows is their squared distance, or the squared core distance of either if that is larger.
"""

from typing import NamedTuple

import numpy as np

from geomatch.core.jit import jit

_LEAF = 128  # rows, whose distances from a row are taken together with vector instructions
BATCH = 64  # rows that search together, so that a leaf is fetched from memory once for all of them
_DEPTH = 64


class KdTree(NamedTuple):
    """A row goes by its position in `order`. Node 1 is the root, and node i holds the nodes 2i and 2i + 1.

    The second half of the nodes are leaves. `values` is by leaf, variable and slot, and infinite in an empty slot.
    By node, `starts` is the first position, and `low` and `high` are the corners of the box around its rows.
    """

    order: np.ndarray
    values: np.ndarray
    starts: np.ndarray
    low: np.ndarray
    high: np.ndarray


class Marks(NamedTuple):
    """Each row's group and squared core distance; and each node's only group, or -1, and its least core."""

    groups: np.ndarray
    cores: np.ndarray
    node_groups: np.ndarray
    node_cores: np.ndarray


def kd_tree(x: np.ndarray) -> KdTree:
    """The tree of these rows. Each node is halved along the variable that varies most in it."""
    x = np.array(x, float, order="C")
    leaves = -(-len(x) // _LEAF)
    order, starts = _split(x, leaves)
    x = x[order]
    slots = np.pad(x, ((0, -len(x) % _LEAF), (0, 0)), constant_values=np.inf)
    values = slots.reshape(leaves, _LEAF, -1).transpose(0, 2, 1).copy()
    return KdTree(order, values, starts, _by_node(np.minimum, x, starts), _by_node(np.maximum, x, starts))


def marks_of(tree: KdTree, groups: np.ndarray, cores: np.ndarray) -> Marks:
    """What a search needs to know of the rows' groups and cores."""
    lowest = _by_node(np.minimum, groups, tree.starts)
    node_groups = np.where(lowest == _by_node(np.maximum, groups, tree.starts), lowest, -1)
    return Marks(groups, cores, node_groups, _by_node(np.minimum, cores, tree.starts))


def _by_node(extreme: np.ufunc, values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The least or the greatest of the values of each node's rows."""
    stop = len(starts) // 2
    extremes = np.zeros((len(starts), *values.shape[1:]), values.dtype)
    extremes[stop:] = extreme.reduceat(values, np.arange(0, len(values), _LEAF))[starts[stop:] // _LEAF]
    while stop > 1:
        start = (stop + 1) // 2
        extremes[start:stop] = extreme(extremes[2 * start : 2 * stop : 2], extremes[2 * start + 1 : 2 * stop : 2])
        stop = start
    return extremes


@jit
def _split(x: np.ndarray, leaves: int) -> tuple[np.ndarray, np.ndarray]:
    """The order of the rows, and where each node starts in it. Every leaf but the last is full."""
    slots = np.zeros(2 * leaves, np.int64)
    for node in range(2 * leaves - 1, 0, -1):
        slots[node] = _LEAF if node >= leaves else slots[2 * node] + slots[2 * node + 1]
    order = np.arange(len(x))
    starts = np.zeros(2 * leaves, np.int64)
    keys = np.zeros(len(x))
    for node in range(1, leaves):
        start = starts[node]
        stop = min(start + slots[node], len(x))
        starts[2 * node] = start
        starts[2 * node + 1] = start + slots[2 * node]
        variable = _widest(x, order, start, stop)
        for i in range(start, stop):
            keys[i] = x[order[i], variable]
        _partition(keys, order, start, starts[2 * node + 1], stop)
    return order, starts


@jit
def _widest(x: np.ndarray, order: np.ndarray, start: int, stop: int) -> int:
    """The variable with the largest variance among some hundreds of these rows."""
    step = 1 + (stop - start) // 256
    count = (stop - start + step - 1) // step
    widest = 0
    largest = 0.0
    for variable in range(x.shape[1]):
        origin = x[order[start], variable]
        total = 0.0
        squares = 0.0
        for i in range(start, stop, step):
            offset = x[order[i], variable] - origin
            total += offset
            squares += offset * offset
        if squares - total * total / count > largest:
            largest = squares - total * total / count
            widest = variable
    return widest


@jit
def _partition(keys: np.ndarray, order: np.ndarray, start: int, middle: int, stop: int) -> None:
    """Hoare's selection: afterwards, no key before `middle` is larger than one from there on."""
    first = start
    last = stop - 1
    turn = 0
    while first < last:
        turn += 1
        pivot = keys[first + (turn * 2654435761) % (last - first + 1)]  # scattered, so that no pattern is slow
        i = first
        j = last
        while i <= j:
            while keys[i] < pivot:
                i += 1
            while keys[j] > pivot:
                j -= 1
            if i <= j:
                keys[i], keys[j] = keys[j], keys[i]
                order[i], order[j] = order[j], order[i]
                i += 1
                j -= 1
        if j < middle:
            first = i
        if middle < i:
            last = j


@jit
def search(tree: KdTree, marks: Marks, rows: np.ndarray, reaches: np.ndarray, partners: np.ndarray) -> None:
    """For each of some near `rows`, put the nearest rows of other groups into a heap, with the longest reach first.

    The caller fills each row's `reaches` with a limit, and only rows that are strictly nearer get in.
    """
    leaves, variables, _ = tree.values.shape
    points = np.empty((variables, len(rows)))
    for i in range(len(rows)):
        for variable in range(variables):
            points[variable, i] = tree.values[rows[i] // _LEAF, variable, rows[i] % _LEAF]
    gaps = np.zeros(len(rows))
    squares = np.empty(_LEAF)
    waiting = np.empty(_DEPTH, np.int64)
    waiting[0] = 1
    count = 1
    while count:
        count -= 1
        node = waiting[count]
        for i in range(len(rows)):
            gaps[i] = 0.0
        for variable in range(variables):
            low = tree.low[node, variable]
            high = tree.high[node, variable]
            for i in range(len(rows)):
                gap = points[variable, i] - min(max(points[variable, i], low), high)
                gaps[i] += gap * gap
        for i in range(len(rows)):
            if gaps[i] >= reaches[i, 0]:
                continue
            group = marks.groups[rows[i]]
            core = marks.cores[rows[i]]
            if marks.node_groups[node] == group or max(core, marks.node_cores[node]) >= reaches[i, 0]:
                continue
            if node < leaves:
                nearer = _nearer_child(tree, node, points, i)
                waiting[count] = nearer ^ 1
                waiting[count + 1] = nearer
                count += 2
                break
            start = tree.starts[node]
            if not _any_within(tree.values, start // _LEAF, points, i, reaches[i, 0], squares):
                continue
            for slot in range(_LEAF):
                if squares[slot] < reaches[i, 0] and marks.groups[start + slot] != group:
                    reach = max(squares[slot], core, marks.cores[start + slot])
                    if reach < reaches[i, 0]:
                        replace_longest(reaches, partners, i, reach, start + slot)


@jit
def _nearer_child(tree: KdTree, node: int, points: np.ndarray, i: int) -> int:
    """That half of a node whose box lies nearer to point i."""
    lead = 0.0
    for variable in range(len(points)):
        value = points[variable, i]
        to_left = value - min(max(value, tree.low[2 * node, variable]), tree.high[2 * node, variable])
        to_right = value - min(max(value, tree.low[2 * node + 1, variable]), tree.high[2 * node + 1, variable])
        lead += to_left * to_left - to_right * to_right
    return 2 * node + int(lead > 0)


@jit
def _any_within(values: np.ndarray, leaf: int, points: np.ndarray, i: int, limit: float, squares: np.ndarray) -> bool:
    """Fill `squares` with the squared distances from point i to the rows of a leaf. Is any below the limit?"""
    variables = len(points)
    for slot in range(_LEAF):
        squares[slot] = 0.0
    for variable in range(0, variables - 3, 4):  # four at a time, but added in the same order as the gaps to a box
        first = points[variable, i]
        second = points[variable + 1, i]
        third = points[variable + 2, i]
        fourth = points[variable + 3, i]
        for slot in range(_LEAF):
            a = values[leaf, variable, slot] - first
            b = values[leaf, variable + 1, slot] - second
            c = values[leaf, variable + 2, slot] - third
            d = values[leaf, variable + 3, slot] - fourth
            squares[slot] = squares[slot] + a * a + b * b + c * c + d * d
    for variable in range(variables - variables % 4, variables):
        value = points[variable, i]
        for slot in range(_LEAF):
            offset = values[leaf, variable, slot] - value
            squares[slot] += offset * offset
    within = 0
    for slot in range(_LEAF):
        within += squares[slot] < limit
    return within > 0


@jit
def replace_longest(reaches: np.ndarray, partners: np.ndarray, i: int, reach: float, partner: int) -> None:
    """Take the first entry out of heap i, and put this one in."""
    size = reaches.shape[1]
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size:
            child += reaches[i, child + 1] > reaches[i, child]
        if reaches[i, child] <= reach:
            break
        reaches[i, at] = reaches[i, child]
        partners[i, at] = partners[i, child]
        at = child
    reaches[i, at] = reach
    partners[i, at] = partner
