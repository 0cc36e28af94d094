"""The minimum spanning tree of all rows, which single linkage and HDBSCAN cut: Borůvka's algorithm on a k-d tree.

In each round, every group of rows takes its shortest link to another. Most such links are among the few nearest rows
that are listed for each row at the start, so few rows search again. Rows go by their position in the k-d tree.
"""

import math
from typing import NamedTuple

import numpy as np

from geomatch.clustering.kdtree import BATCH, KdTree, Marks, kd_tree, marks_of, replace_longest, search
from geomatch.core.errors import GeomatchError
from geomatch.core.jit import jit
from geomatch.core.progress import Progress, chunks, watched

MAX_ROWS = 5_000_000
_LISTED = 4
_PARTS = 16  # not the number of threads, so that the same links win a tie on any computer


class SpanningTree(NamedTuple):
    """The rows at the two `ends` of each link, and its length, shortest first."""

    ends: np.ndarray
    lengths: np.ndarray


class _Lists(NamedTuple):
    """Each row's listed partners, with the reach to each. No other row outside its group is nearer than its floor."""

    partners: np.ndarray
    reaches: np.ndarray
    floors: np.ndarray


def spanning_tree(x: np.ndarray, neighbours: int, progress: Progress) -> SpanningTree:
    """Under mutual reachability: the distance of two rows, or the core distance of either if that is longer.

    A row's core distance is the radius that holds `neighbours` rows, itself among them. With 1, links are Euclidean.
    """
    n = len(x)
    if n > MAX_ROWS:
        raise GeomatchError(f"HDBSCAN and single linkage take at most {MAX_ROWS:,} rows, and this has {n:,}.")
    tree = kd_tree(x)
    lists, cores = _nearest_rows(tree, neighbours, progress.part(0, 0.7))
    groups = np.arange(n)
    ends = []
    reaches = []
    while (count := groups.max() + 1) > 1:
        part = progress.part(0.7, 1).part(1 - math.log(count, n), 1 - math.log(count // 2 + 1, n))
        links, shortest = _shortest_links(tree, marks_of(tree, groups, cores), lists, part)
        joined, is_used = _joined(groups[links])
        groups = joined[groups]
        ends.append(links[is_used])
        reaches.append(shortest[is_used])
    lengths = np.sqrt(np.concatenate(reaches))
    rising = np.argsort(lengths, kind="stable")
    return SpanningTree(tree.order[np.concatenate(ends)[rising]], lengths[rising])


def _parts(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[part] for part in chunks(len(rows), BATCH * (4 + len(rows) // (BATCH * _PARTS)))]


def _nearest_rows(tree: KdTree, neighbours: int, progress: Progress) -> tuple[_Lists, np.ndarray]:
    """The first lists, and the squared core distances."""
    n = len(tree.order)
    listed = min(_LISTED, n - 1)
    lists = _Lists(np.zeros((n, listed), np.int64), np.zeros((n, listed)), np.zeros(n))
    cores = np.zeros(n)
    each_alone = marks_of(tree, np.arange(n), np.zeros(n))
    calls = [(tree, each_alone, rows, neighbours - 1, lists, cores) for rows in _parts(np.arange(n))]
    watched(_list_nearest, calls, progress)
    np.maximum(lists.reaches, np.maximum(cores[:, None], cores[lists.partners]), out=lists.reaches)
    return lists, cores


def _shortest_links(tree: KdTree, marks: Marks, lists: _Lists, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
    """The two rows of each group's shortest link, and its reach.

    The largest group would search longest, so it gets a link to itself, and waits for the others to reach it.
    """
    groups = marks.groups
    sizes = np.bincount(groups)
    largest = sizes.argmax()
    links = np.zeros((len(sizes), 2), np.int64)
    links[largest] = np.argmax(groups == largest)
    shortest = np.full(len(sizes), np.inf)
    shortest[largest] = 0
    _take_listed(np.arange(len(groups)), groups, lists, links, shortest)
    unsure = np.flatnonzero(lists.floors < shortest[groups])
    if len(unsure):
        watched(_list_outside, [(tree, marks, rows, lists, shortest.copy()) for rows in _parts(unsure)], progress)
        _take_listed(unsure, groups, lists, links, shortest)
    return links, shortest


@jit
def _list_nearest(
    tree: KdTree, marks: Marks, rows: np.ndarray, others: int, lists: _Lists, cores: np.ndarray, control: np.ndarray
) -> None:
    """Fill the lists of these rows with plain squared distances, and `cores` with that which holds `others` rows."""
    listed = lists.partners.shape[1]
    size = max(listed, others)
    for start in range(0, len(rows), BATCH):
        if control[1]:
            return
        batch = rows[start : start + BATCH]
        reaches = np.full((len(batch), size), np.inf)
        partners = np.zeros((len(batch), size), np.int64)
        search(tree, marks, batch, reaches, partners)
        for i in range(len(batch)):
            row = batch[i]
            lists.floors[row] = reaches[i, 0]
            for entry in range(listed):
                lists.partners[row, entry] = partners[i, size - 1 - entry]
                lists.reaches[row, entry] = reaches[i, size - 1 - entry]
            for _ in range(size - others):
                replace_longest(reaches, partners, i, 0.0, row)
            cores[row] = reaches[i, 0]
        control[0] = (start + len(batch)) / len(rows)


@jit
def _list_outside(
    tree: KdTree, marks: Marks, rows: np.ndarray, lists: _Lists, shortest: np.ndarray, control: np.ndarray
) -> None:
    """For each of the rows, list any link that beats the `shortest` of its group, and raise its floor."""
    for start in range(0, len(rows), BATCH):
        if control[1]:
            return
        batch = rows[start : start + BATCH]
        reaches = np.zeros((len(batch), 1))
        partners = np.full((len(batch), 1), -1)
        for i in range(len(batch)):
            if lists.floors[batch[i]] < shortest[marks.groups[batch[i]]]:
                reaches[i, 0] = shortest[marks.groups[batch[i]]]
        search(tree, marks, batch, reaches, partners)
        for i in range(len(batch)):
            row = batch[i]
            lists.floors[row] = max(lists.floors[row], reaches[i, 0])
            if partners[i, 0] >= 0:
                shortest[marks.groups[row]] = min(shortest[marks.groups[row]], reaches[i, 0])
                lists.partners[row, 0] = partners[i, 0]
                lists.reaches[row, 0] = reaches[i, 0]
        control[0] = (start + len(batch)) / len(rows)


@jit
def _take_listed(rows: np.ndarray, groups: np.ndarray, lists: _Lists, links: np.ndarray, shortest: np.ndarray) -> None:
    """Shorten each group's link with those that are listed for these rows."""
    for row in rows:
        group = groups[row]
        for entry in range(lists.partners.shape[1]):
            if lists.reaches[row, entry] < shortest[group] and groups[lists.partners[row, entry]] != group:
                shortest[group] = lists.reaches[row, entry]
                links[group, 0] = row
                links[group, 1] = lists.partners[row, entry]


@jit
def _joined(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each group's new number when these pairs join, and which pairs did. Only links of one length can form a ring."""
    parents = np.arange(len(pairs))
    is_used = np.zeros(len(pairs), np.bool_)
    roots = np.zeros(2, np.int64)
    for pair in range(len(pairs)):
        for end in range(2):
            group = pairs[pair, end]
            while parents[group] != group:
                parents[group] = parents[parents[group]]
                group = parents[group]
            roots[end] = group
        is_used[pair] = roots[0] != roots[1]
        parents[max(roots[0], roots[1])] = min(roots[0], roots[1])
    numbers = np.zeros(len(pairs), np.int64)
    count = 0
    for group in range(len(pairs)):
        if parents[group] == group:
            numbers[group] = count
            count += 1
        else:
            numbers[group] = numbers[parents[group]]
    return numbers, is_used
