"""Pairs of places, sorted by what makes them share a cluster in any clustering: distance, direction and population."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from geomatch.stats.chance_kernels import SECTORS, margin_sums, sorted_pairs, together_by_class

_DISTANCES = 30
_DISTANCES_IN_BAND = 3
_ENOUGH_FOR_DENSITY = 500
_DENSITIES = 4
_RIDGE = 1e-5
_DAMPING = 0.1
# Finer at the low end, where a rate's variance changes fastest.
_STRATUM_EDGES = (0.03, 0.1, 0.2, 0.4, 0.6, 0.8, 0.95)
STRATA = len(_STRATUM_EDGES) + 1


@dataclass(frozen=True, eq=False)
class PairClasses:
    """The pairs of the `chosen` places, whose `weights` add up to 1, sorted in several ways at once.

    Each of the broad `bands` of distance has `in_band` classes. The first `by_distance` of them split it by finer
    distance and by how dense the rows are, the next by direction, and any others by the two populations.

    `ends` lists the pairs in runs, between `starts`. A run's row of `classes` has its class in each way.
    """

    chosen: np.ndarray
    weights: np.ndarray
    ends: np.ndarray
    starts: np.ndarray
    classes: np.ndarray
    bands: int
    in_band: int
    by_distance: int

    @property
    def count(self) -> int:
        """How many classes there are in all."""
        return self.bands * self.in_band

    def products(self, values: np.ndarray) -> np.ndarray:
        """The weighted products of the two places' values, by class, as shares of the weight of all pairs."""
        sums = np.repeat(self._run_products(values), self.classes.shape[1])
        return np.bincount(self.classes.ravel(), sums, self.count)

    def together(self, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row of `codes`, the share of the pairs that lie in one cluster, by class.

        The second table multiplies each pair by its cluster's `scales_of`, and adds up to 1.
        """
        sizes = margin_sums(self.weights, codes.astype(np.int32), int(codes.max()) + 1)[0]
        scales = np.take_along_axis(scales_of(sizes), codes, axis=1)
        columns = np.ascontiguousarray(codes.T), np.ascontiguousarray(scales.T, np.float32)
        sums = together_by_class(self.ends, self.starts, self.classes, self.count, self.weights, *columns)
        plain, scaled = sums.astype(float).swapaxes(1, 2)
        return plain / self._pair_weight, ratio(scaled, self.total(scaled)[:, None])

    def total(self, by_class: np.ndarray) -> np.ndarray:
        """The sum over all pairs."""
        by_band = by_class.reshape(*by_class.shape[:-1], self.bands, self.in_band)
        return np.asarray(np.einsum("...bc->...", by_band[..., : self.by_distance]))

    def fit(self, by_class: np.ndarray) -> np.ndarray:
        """Each class's effect, in each band's least-squares regression of a figure of the pairs on their classes."""
        return np.linalg.solve(self._normal_equations, by_class.reshape(self.bands, -1, 1)).ravel()

    def beyond_distance(self, first: np.ndarray, fit: np.ndarray, second: np.ndarray) -> float:
        """How much of what the `fit` of one figure predicts with a second is owed to direction and population."""
        pairs = np.einsum("bcc->bc", self._normal_equations).ravel()
        return float(np.sum(second * fit) - self.total(first * second / pairs))

    @cached_property
    def _normal_equations(self) -> np.ndarray:
        cells = self.classes[:, :, None] * self.in_band + self.classes[:, None, :] % self.in_band
        shares = np.repeat(self._run_products(np.ones(len(self.weights))), cells[0].size)
        matrices = np.bincount(cells.ravel(), shares, self.count * self.in_band).reshape(self.bands, -1, self.in_band)
        # Each way of sorting holds all pairs, so without a ridge the effects would not be unique.
        diagonals = np.einsum("bcc->bc", matrices)
        diagonals += np.where(diagonals, _RIDGE * diagonals, 1)
        return matrices

    def _run_products(self, values: np.ndarray) -> np.ndarray:
        weighted = self.weights * values
        return (
            np.add.reduceat(weighted.take(self.ends[0]) * weighted.take(self.ends[1]), self.starts[:-1])
            / self._pair_weight
        )

    @cached_property
    def _pair_weight(self) -> float:
        return float(1 - self.weights @ self.weights) / 2


def pair_classes(
    places: np.ndarray, chosen: np.ndarray, weights: np.ndarray, reach: np.ndarray, strata: np.ndarray
) -> PairClasses:
    """Sort the pairs of the `chosen` places. `strata` has each one's class of population as seen from each other."""
    from scipy.spatial.distance import pdist

    probes = places[chosen]
    distances = int(np.clip(len(probes) // 6, 1, _DISTANCES))
    edges = np.quantile(pdist(probes[:400], "sqeuclidean"), (np.arange(1, distances) / distances) ** 2.5)
    densities = _DENSITIES if len(probes) >= _ENOUGH_FOR_DENSITY else 1
    reach_edges = np.quantile(reach, np.arange(1, densities) / densities) ** 2
    kinds = STRATA * (STRATA + 1) // 2 if strata.any() else 1
    strata = np.broadcast_to(strata, (len(probes),) * 2).copy()
    ends, sizes = sorted_pairs(probes, edges, reach, reach_edges, strata, kinds)
    runs = np.flatnonzero(sizes)
    distance, density, sector, kind = np.unravel_index(runs, (distances, densities, SECTORS, kinds))
    band, distance_in_band = np.divmod(distance, _DISTANCES_IN_BAND)
    by_distance = _DISTANCES_IN_BAND * densities
    ways = [distance_in_band * densities + density, by_distance + sector]
    in_band = by_distance + SECTORS
    if kinds > 1:
        ways.append(in_band + kind)
        in_band += kinds
    classes = np.column_stack(ways) + in_band * band[:, None]
    starts = np.append(0, np.cumsum(sizes[runs]))
    return PairClasses(chosen, weights, ends, starts, classes, int(band.max()) + 1, in_band, by_distance)


def scales_of(sizes: np.ndarray) -> np.ndarray:
    """What a pair in each cluster counts for in χ²: about one over the cluster's share. The pairs add up to 1.

    Two specks that coincide would count as much as two halves of the map, and tell next to nothing. So a part of the
    typical share is added to each.
    """
    from scipy.special import entr

    scales = 1 / (sizes + _DAMPING * np.exp(-entr(sizes).sum(axis=-1, keepdims=True)))
    return np.asarray(scales / (scales * sizes * sizes).sum(axis=-1, keepdims=True))


def predicted(by_class: np.ndarray, fit: np.ndarray) -> np.ndarray:
    """For each row of `by_class`, the sum over the pairs of its figure times what a fit predicts of another."""
    return np.asarray(np.einsum("dc,c", by_class, fit))  # not `@`, whose threads would spin


def strata_of(population: np.ndarray) -> np.ndarray:
    """Each row's class of population, from 0 for the smallest. Equal rows share one."""
    return _class_of(population, np.quantile(population, _STRATUM_EDGES))


def strata_between(points: np.ndarray, people: np.ndarray) -> np.ndarray:
    """For each pair, a class of how many people live as near to the first as the second does.

    A district of equal population reaches as far as it takes to gather its people, however far that is.
    """
    from scipy.spatial.distance import cdist

    nearest_first = np.argsort(cdist(points, points, "sqeuclidean"), axis=1)
    gathered = np.cumsum(ratio(people, people.sum())[nearest_first], axis=1)
    strata = np.empty(gathered.shape, np.uint8)
    np.put_along_axis(strata, nearest_first, _class_of(gathered, (np.arange(1, STRATA) / STRATA) ** 1.3), axis=1)
    return strata


def reach_of(probes: np.ndarray, places: np.ndarray) -> np.ndarray:
    """How far a twentieth of the rows lie from each probe. Clusters are small where rows are dense."""
    from scipy.spatial.distance import cdist

    others = cdist(probes, places[:1024], "sqeuclidean")
    twentieth = others.shape[1] // 20
    return np.asarray(np.sqrt(np.partition(others, twentieth, axis=1)[:, twentieth]))


def _class_of(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """How many of a few edges lie below each value."""
    classes = np.zeros(values.shape, np.uint8)
    for edge in edges:
        classes += values > edge
    return classes


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """0 where there is nothing to divide by."""
    return np.asarray(np.divide(above, below, out=np.zeros(np.broadcast(above, below).shape), where=below > 0))
