"""Redrawing a clustering at random on its map, and what nearness alone says about it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from geomatch.core.progress import Progress, chunks, in_parallel
from geomatch.geometry.graph import Graph
from geomatch.stats.chance_kernels import BLOCK, cell_sums, margin_sums, nearest_place, regrow
from geomatch.stats.district_plans import district_plans
from geomatch.stats.pair_classes import PairClasses, pair_classes, ratio, reach_of, scales_of, strata_between, strata_of

PLACES = 8192
_PROBES = 1024
_NEAREST = 6
_PLACES_A_DISTRICT = 16
_UNEVEN = 4
_FEWEST_PEOPLE = 0.01
_IN_LARGEST_PATCH = 0.8
_BATCH = 104  # whole vectors, and about half of the default draws

Drawing = Callable[[np.ndarray], np.ndarray]
"""From seeds to a row of codes for each."""


@dataclass(frozen=True, eq=False)
class Sample:
    """The places that stand for a map. `chosen` says which of the rows they are, and their `weights` add up to 1.

    `strata` are their classes of population, or else of density where that is very uneven. Where districts are drawn,
    `people` says how many each place stands for.
    """

    chosen: np.ndarray
    points: np.ndarray
    weights: np.ndarray
    graph: Graph
    probes: PairClasses
    strata: np.ndarray
    people: np.ndarray | None


@dataclass(frozen=True, eq=False)
class Redrawn:
    """A clustering of a sample, and then its draws: each array has a row for the one and a row for each of the others.

    `squares` and `entropy` are those of the clusters' shares. `together` is the share of pairs that lie in one
    cluster, by class of pair. `scaled` divides each pair by its cluster's share, and adds up to 1. `alone` is the
    part of that which pairs of a place with itself would take. The two fits are those of the real clustering.
    """

    codes: np.ndarray
    squares: np.ndarray
    entropy: np.ndarray
    alone: np.ndarray
    together: np.ndarray
    scaled: np.ndarray
    together_fit: np.ndarray
    scaled_fit: np.ndarray


def sample_of(
    points: np.ndarray,
    links: Graph,
    rows: np.ndarray,
    weights: np.ndarray,
    population: np.ndarray,
    districts: int,
    seed: int,
) -> Sample:
    """At most `PLACES` of these rows, which have these weights. Every other row passes its links to the nearest.

    A sample on which a number of `districts` are drawn is smaller, since those cost more.
    """
    from scipy.spatial import KDTree

    rng = np.random.default_rng(seed)
    # Clusters are made of rows, so rows are sampled about evenly, but one of great weight must not be missed.
    size = min(max(_PLACES_A_DISTRICT * districts, _PROBES), PLACES) if districts else PLACES
    chosen, shares = _picked(weights, 4 + weights / weights.mean(), size, rng)
    n = len(chosen)
    places = points[rows[chosen]]
    owner = nearest_place(links.indptr, links.indices, rows[chosen])
    a, b = (owner[end] for end in links.pairs())
    graph = Graph.from_pairs(n, a[a < b], b[a < b])
    if graph.links < 3 * n:  # shapes that hardly touch, such as buildings, have no patches to grow
        nearest = KDTree(places).query(places, min(_NEAREST + 1, n))[1]
        near = np.repeat(np.arange(n), nearest.shape[1]), nearest.ravel()
        graph = Graph.from_pairs(n, *np.hstack([graph.pairs(), near]))
    probed, probe_shares = _picked(shares, shares, _PROBES, rng)
    reach = reach_of(places[probed], places)
    dense, sparse = np.quantile(reach, [0.1, 0.9])
    strata = strata_of(population)[chosen]
    if not population.any() and sparse > _UNEVEN * dense:
        # Around a dense city, the few far places are extreme in any smooth pattern, as small places are in any rate.
        strata = strata_of(-reach)[KDTree(places[probed]).query(places)[1]]
    people = None
    probe_strata = strata[probed, None]
    if districts:
        people = np.bincount(owner[rows] + 1, population, n + 1)[1:]
        people = np.maximum(ratio(people, people.mean()), _FEWEST_PEOPLE)
        probe_strata = strata_between(places[probed], people[probed] * probe_shares / shares[probed])
    return Sample(
        chosen, places, shares, graph, pair_classes(places, probed, probe_shares, reach, probe_strata), strata, people
    )


def _picked(
    weights: np.ndarray, favour: np.ndarray, size: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Priority sampling (Duffield, Lund and Thorup 2007), with the shares that keep sums unbiased."""
    priority = favour / (1 - rng.random(len(favour)))
    chosen = np.argpartition(-priority, min(size, len(favour) - 1))[: size + 1]
    chosen = chosen[np.lexsort((chosen, -priority[chosen]))]
    threshold = priority[chosen[size]] if len(chosen) > size else 0.0
    chosen = chosen[:size][favour[chosen[:size]] > 0]
    shares = weights[chosen] * np.maximum(threshold / favour[chosen], 1)
    return chosen, shares / shares.sum()


def redraw(sample: Sample, codes: np.ndarray, draws: int, seed: int, progress: Progress) -> Redrawn:
    """Draw a clustering of the sample anew, `draws` times. Its codes are all those from 0 up to its last."""
    weights = sample.weights
    draw = _regrowing(sample, codes) if sample.people is None else _redistricting(sample.graph, sample.people, codes)
    seeds = np.random.SeedSequence(seed).generate_state(draws + 1).astype(np.int64)

    def batch(part: slice) -> tuple[np.ndarray, ...]:
        drawn = draw(seeds[part])
        if part.start == 0:
            drawn[0] = codes
        by_place = np.asfortranarray(drawn)  # as `overlaps` reads them
        return by_place, *margins(drawn, weights), *sample.probes.together(by_place[:, sample.probes.chosen])

    batches = in_parallel(batch, chunks(draws + 1, _BATCH), progress)
    drawn, squares, entropy, alone, together, scaled = (np.concatenate(arrays) for arrays in zip(*batches, strict=True))
    fits = sample.probes.fit(together[0]), sample.probes.fit(scaled[0])
    return Redrawn(drawn, squares, entropy, alone, together, scaled, *fits)


def _regrowing(sample: Sample, codes: np.ndarray) -> Drawing:
    """Each connected patch grows to its size from a random place, and keeps its code."""
    patches = sample.graph.within(codes).components
    sizes = np.bincount(patches)
    code_of = np.zeros(len(sizes), np.int16)
    code_of[patches] = codes
    by_stratum = np.argsort(sample.strata, kind="stable")
    first_peer = np.searchsorted(sample.strata[by_stratum], sample.strata[by_stratum])
    members = np.argsort(patches[by_stratum], kind="stable")
    starts = members, np.append(0, np.cumsum(sizes)), by_stratum, first_peer
    # The patch that is least full for its size goes next, so the turns are known beforehand.
    owners = np.repeat(np.arange(len(sizes)), sizes)
    fullness = (np.arange(len(codes)) - (np.cumsum(sizes) - sizes)[owners]) / sizes[owners]
    turns = owners[np.argsort(fullness, kind="stable")]
    first_block, blocks = _in_blocks(sample.graph)
    return lambda seeds: code_of[regrow(first_block, blocks, *starts, turns, seeds)]


def _redistricting(graph: Graph, people: np.ndarray, codes: np.ndarray) -> Drawing:
    """The map is cut into connected districts that have the real ones' populations."""
    a, b = graph.pairs()
    # Parts that no link reaches, as on an overlay's islands, hang in a chain.
    chain = np.unique(graph.components, return_index=True)[1]
    starts = np.append(a[a < b], chain[:-1]).astype(np.int64)
    ends = np.append(b[a < b], chain[1:]).astype(np.int64)
    return partial(district_plans, starts, ends, people, np.bincount(codes, people))


def are_connected(sample: Sample, codes: np.ndarray) -> bool:
    """Whether nearly all people live in the largest patch of their cluster, as those of districts do."""
    assert sample.people is not None
    largest = sample.graph.largest_parts(codes, codes.max() + 1, sample.people)
    return bool(largest.sum() > _IN_LARGEST_PATCH * sample.people.sum())


def _in_blocks(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """Each place's first block, and the blocks of neighbours, as `regrow` takes them."""
    degrees = np.diff(graph.indptr)
    counts = -(-degrees // BLOCK)
    first = np.append(0, np.cumsum(counts))
    padded = np.repeat(np.arange(len(graph), dtype=np.uint16), BLOCK * counts)
    padded[np.arange(len(graph.indices)) + np.repeat(BLOCK * first[:-1] - graph.indptr[:-1], degrees)] = graph.indices
    return first.astype(np.int32), padded.reshape(-1, BLOCK)


def margins(drawn: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The `squares`, `entropy` and `alone` of `Redrawn`, for each row of `drawn`."""
    from scipy.special import entr

    sizes, squares = margin_sums(weights, drawn.astype(np.int32, copy=False), int(drawn.max()) + 1)
    return np.array([terms.sum(axis=1) for terms in (np.square(sizes), entr(sizes), squares * scales_of(sizes))])


def overlaps(codes: np.ndarray, drawn: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The sum of squares and the entropy of the cross-table of `codes` with each row of `drawn`."""
    starts = np.append(0, np.cumsum(np.bincount(codes)))
    order = np.argsort(codes, kind="stable")
    return cell_sums(order, starts, weights, np.ascontiguousarray(drawn.T), int(drawn.max()) + 1)
