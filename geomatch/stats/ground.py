"""The map on which clusterings are redrawn, in an order that does not depend on the file's."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from geomatch.core.progress import SILENT, Progress
from geomatch.geometry.graph import Graph
from geomatch.geometry.measures import in_space
from geomatch.geometry.shapes import Shapes
from geomatch.stats.redraw import PLACES, Redrawn, Sample, are_connected, redraw, sample_of

DRAWS = 199
SEED = 123456789
_KEPT_BYTES = 150_000_000
_FEW_DISTRICTS = 64

Kept = TypeVar("Kept")


class ChanceSample:
    """Where the rows lie, which are neighbours, what they weigh and their `population`. It keeps its latest draws.

    `points` has a row of coordinates for each row, NaN where it has none. Without points it is a table, whose
    labels can only be shuffled. With `rows`, the points are not the layer's own, and each takes the values of that row.
    """

    def __init__(
        self,
        n: int,
        points: np.ndarray | None = None,
        links: Graph | None = None,
        weights: np.ndarray | None = None,
        draws: int = DRAWS,
        rows: np.ndarray | None = None,
        population: np.ndarray | None = None,
    ) -> None:
        self._rows = slice(None) if rows is None else rows
        self.draws = draws
        self.seed = SEED
        self.is_weighted = weights is not None
        self.is_map = points is not None
        self._weights = np.ones(n) if weights is None else weights / weights.max()
        self._population = np.zeros(n) if population is None else population
        points = np.zeros((n, 1)) if points is None else points
        located = np.flatnonzero(np.isfinite(points).all(axis=1))
        self._order = located[np.lexsort(points[located].T)]
        self._points = points[self._order]
        is_first = np.count_nonzero(np.diff(self._points, axis=0, prepend=np.nan), axis=1) > 0
        self._site = np.maximum.accumulate(np.where(is_first, np.arange(len(located)), 0))
        stacked = np.flatnonzero(~is_first | np.append(~is_first[1:], False))
        # Rows in one spot are sorted by their values, and then dealt out at random so that this makes no pattern.
        self._stacked = stacked[np.lexsort((np.random.default_rng(SEED).random(len(stacked)), self._site[stacked]))]
        self._links = self._site_links(n, links, np.flatnonzero(~is_first))
        self._samples: dict[bytes, Sample] = {}
        self._redrawn: dict[bytes, Redrawn] = {}

    def _site_links(self, n: int, links: Graph | None, repeats: np.ndarray) -> Graph:
        """Rows in one spot hang in a chain from the first, which has the links of them all."""
        if links is None:
            return Graph.from_pairs(len(self._order), np.zeros(0), np.zeros(0))
        site_of = np.full(n, -1)
        site_of[self._order] = self._site
        a, b = (site_of[end] for end in links.pairs())
        keep = (a >= 0) & (a < b)
        return Graph.from_pairs(len(self._order), np.append(a[keep], repeats - 1), np.append(b[keep], repeats))

    def laid_out(self, values: np.ndarray, used: np.ndarray) -> "Laid":
        """The values of the rows that are used, in the sample's order."""
        values = values[self._rows]
        used = used[self._rows]
        order = self._order.copy()
        stacked = self._stacked
        rows = order[stacked]
        keys = values[rows], self._population[rows], self._weights[rows], ~used[rows], self._site[stacked]
        order[stacked] = rows[np.lexsort(keys)]
        positions = np.flatnonzero(used[order])
        rows = order[positions]
        weights = self._weights[rows]
        population = self._population[rows]
        key = np.packbits(used[order]).tobytes() + (weights.tobytes() + population.tobytes() if len(stacked) else b"")
        is_uneven = len(rows) and np.ptp(population)
        return Laid(
            values[rows],
            weights / (weights.sum() or 1),
            population if is_uneven else np.zeros(len(rows)),
            positions,
            key,
        )

    def laid_pair(self, a: np.ndarray, b: np.ndarray, used: np.ndarray) -> list["Laid"]:
        """The codes of two clusterings, which are redrawn as districts if both are connected and balanced."""
        pair = [self.laid_out(codes, used) for codes in (a, b)]
        if not self.is_map or not all(map(_is_balanced, pair)):
            return pair
        most = max(int(np.count_nonzero(np.bincount(laid.values))) for laid in pair)
        count = 1 << (max(most, _FEW_DISTRICTS) - 1).bit_length()  # rounded up, so that pairs share their samples
        plans = [replace(laid, key=b"%d districts" % count + laid.key, districts=count) for laid in pair]
        sample = self.sample(plans[0])
        if all(are_connected(sample, plan.values[sample.chosen]) for plan in plans):
            return plans
        return pair

    def sample(self, laid: "Laid") -> Sample:
        """The places that stand for these rows."""

        def take() -> Sample:
            return sample_of(
                self._points, self._links, laid.positions, laid.weights, laid.population, laid.districts, self.seed
            )

        return _kept(self._samples, laid.key, take, 4)

    def redrawn(self, laid: "Laid", progress: Progress) -> Redrawn:
        """The draws of a clustering, whose codes are the values."""
        sample = self.sample(laid)
        codes = np.unique(laid.values[sample.chosen], return_inverse=True)[1]
        room = max(_KEPT_BYTES // (2 * (len(codes) + 8 * sample.probes.count) * self.draws), 2)
        key = laid.key + codes.tobytes()
        return _kept(self._redrawn, key, lambda: redraw(sample, codes, self.draws, self.seed, progress), room)


def map_sample(
    shapes: Shapes,
    graph: Graph,
    weights: np.ndarray | None = None,
    draws: int = DRAWS,
    progress: Progress = SILENT,
    population: np.ndarray | None = None,
) -> ChanceSample:
    """The sample of a layer. Its islands are linked by their nearest shapes, as the methods link them."""
    from geomatch.geometry.bridges import bridges

    points = in_space(shapes)
    if graph.component_count > 1:
        # Equally short bridges are common, so rows and islands are ranked by place and not by the file's order.
        rows = np.lexsort(points.T)
        first_rows = np.unique(graph.components[rows], return_index=True)[1]
        islands = np.argsort(np.argsort(first_rows))[graph.components]
        graph = Graph.from_pairs(len(graph), *np.hstack([graph.pairs(), bridges(shapes, islands, progress, rows).T]))
    return ChanceSample(len(shapes), points, graph, weights, draws, population=population)


def lattice_sample(
    pieces: Shapes,
    weights: np.ndarray,
    draws: int = DRAWS,
    progress: Progress = SILENT,
    population: np.ndarray | None = None,
) -> ChanceSample:
    """The sample of an overlay. Its pieces follow both layers' borders, so a lattice that follows neither stands in."""
    from geomatch.geometry.lattice import lattice

    cells = lattice(pieces, 4 * PLACES, progress)
    density = None if population is None else population[cells.rows] / cells.areas
    return ChanceSample(
        len(cells.rows), cells.points, None, weights[cells.rows] / cells.areas, draws, cells.rows, density
    )


@dataclass(frozen=True, eq=False)
class Laid:
    """Values in the sample's order. The `weights` add up to 1, and `key` is equal where the same rows are used.

    The `population` is 0 where it is unknown, or the same in every row. Where the values are `districts`, there are
    at most that many.
    """

    values: np.ndarray
    weights: np.ndarray
    population: np.ndarray
    positions: np.ndarray
    key: bytes
    districts: int = 0


def _is_balanced(clusters: Laid) -> bool:
    """Whether the clusters are much more even in people than in rows."""
    if not clusters.population.any():
        return False
    rows = np.bincount(clusters.values)
    people = np.bincount(clusters.values, clusters.population)
    in_people, in_rows = (np.var(sizes[rows > 0] / sizes.sum()) for sizes in (people, rows))
    return bool(2 * in_people < in_rows)


def _kept(kept: dict[bytes, Kept], key: bytes, make: Callable[[], Kept], room: int) -> Kept:
    value = kept.pop(key, None) or make()
    kept[key] = value
    for old in list(kept)[:-room]:
        kept.pop(old, None)
    return value
