"""Many regions need few colours: it is enough that neighbours differ."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from itertools import pairwise

import numpy as np

from geomatch.core.errors import GeomatchError
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.geometry.graph import Graph
from geomatch.geometry.wkb_kernels import POINT, POLYGON
from geomatch.stats.labels import Labels

MOST_DISTINCT = 30
MOST_COLOURS = 12
_USUAL_COLOURS = 8
_CONNECTED = 0.75  # the share of rows in their region's largest part, since real districts have islands and exclaves
_NEARBY = 10


@dataclass(frozen=True, eq=False)
class Regions:
    """`touching` links neighbours. Fewer than `MOST_COLOURS` of a region's neighbours come before it in `order`.

    `nearby` has a row for each region, of those whose centres are closest.
    """

    touching: Graph
    order: list[int]
    nearby: np.ndarray

    def coloured(self, choices: Sequence[str], wanted: Mapping[int, str], given: Mapping[int, str]) -> list[str]:
        """Each region's `given` colour, else the one `wanted` unless a neighbour has it, else one of the `choices`.

        Only colours that are given can make it go beyond the first `MOST_COLOURS` choices.
        """
        tints = dict(given)
        uses = Counter[str]()
        neighbours = _neighbours(self.touching)
        for region in self.order:
            if region in tints:
                continue
            taken = {tints[other] for other in neighbours[region] if other in tints}
            if region in wanted and wanted[region] not in taken:
                tints[region] = wanted[region]
            else:
                awaited = {wanted.get(other) for other in neighbours[region] if other not in tints}
                close = {tints.get(other, wanted.get(other)) for other in self.nearby[region].tolist()}
                free = [tint for tint in choices[:_USUAL_COLOURS] if tint not in taken]
                free = free or [next(tint for tint in choices if tint not in taken)]
                tints[region] = min(free, key=lambda tint: (tint in awaited, tint in close, uses[tint]))
            uses[tints[region]] += 1
        return [tints[region] for region in range(len(neighbours))]


def regions_of(document: Document, column: ColumnId) -> Regions | None:
    """A column's clusters on all rows, if they are connected and too many to tell apart by colour.

    Neighbours are those on the map, whichever weights are chosen. Under a shared legend, colours go by label instead.
    """
    document = document.whole
    labels = document.labels(column)
    if labels.k <= MOST_DISTINCT or not document.has_geometry or document.column(column).legend:
        return None
    return document.memos.results.get(("regions", labels), lambda: _regions(document.having(weights=None), labels))


def _regions(document: Document, labels: Labels) -> Regions | None:
    try:
        shapes = document.shapes()
        if shapes.kind not in (POINT, POLYGON):
            return None
        graph = document.graph()
    except GeomatchError:  # shapes whose neighbours cannot be found still get colours
        return None
    if not _are_connected(graph, labels):
        return None
    first, second = (labels.codes[end] for end in graph.pairs())
    is_border = (first < second) & (second < labels.k)
    touching = Graph.from_pairs(labels.k, first[is_border], second[is_border])
    order = _smallest_last(touching)
    return None if order is None else Regions(touching, order, _nearby(shapes.centres, labels))


def _are_connected(graph: Graph, labels: Labels) -> bool:
    largest = graph.largest_parts(labels.codes, labels.k + 1)
    return bool(largest[:-1].sum() >= _CONNECTED * labels.counts[:-1].sum())


def _neighbours(graph: Graph) -> list[list[int]]:
    ends = graph.indptr.tolist()
    indices = graph.indices.tolist()
    return [indices[start:stop] for start, stop in pairwise(ends)]


def _smallest_last(graph: Graph) -> list[int] | None:
    """The order of Matula and Beck (1983), or None where it cannot promise that the colours suffice."""
    neighbours = _neighbours(graph)
    remaining = {region: len(others) for region, others in enumerate(neighbours)}
    queue = [(degree, region) for region, degree in remaining.items()]
    heapify(queue)
    removed = []
    while remaining:
        degree, region = heappop(queue)
        if region not in remaining:
            continue
        if degree >= MOST_COLOURS:
            return None
        del remaining[region]
        removed.append(region)
        for other in neighbours[region]:
            if other in remaining:
                remaining[other] -= 1
                heappush(queue, (remaining[other], other))
    return removed[::-1]


def _nearby(centres: np.ndarray, labels: Labels) -> np.ndarray:
    """Regions across a river or a gap between points look like neighbours too."""
    from scipy.spatial import KDTree

    codes = np.where(np.isfinite(centres).all(axis=1), labels.codes, labels.k)
    sums = np.column_stack([np.bincount(codes, axis, labels.k + 1)[:-1] for axis in centres.T])
    middles = sums / np.maximum(np.bincount(codes, minlength=labels.k + 1)[:-1, None], 1)
    return np.asarray(KDTree(middles).query(middles, _NEARBY + 1)[1], np.int32)
