"""Redrawing a clustering at random on its map, and what nearness alone says about it."""

from dataclasses import dataclass

import numpy as np

from geomatch.core.progress import Progress, chunks, in_parallel
from geomatch.geometry.graph import Graph
from geomatch.stats.chance_kernels import (
    BLOCK,
    by_distance,
    cell_sums,
    margin_sums,
    nearest_place,
    regrow,
    together_by_distance,
)

PLACES = 8192
_PROBES = 1024
_NEAREST = 6
_CLASSES = 30
_ENOUGH_FOR_DENSITY = 500
_BATCH = 104  # whole vectors, and about half of the default draws


@dataclass(frozen=True, eq=False)
class Probes:
    """The places whose pairs are sorted by distance. `chosen` says which they are, and their `weights` add up to 1.

    `classes` holds each pair's class, by distance and by how dense the rows are there, and `pairs` each
    class's share of the pairs.
    """

    chosen: np.ndarray
    weights: np.ndarray
    classes: np.ndarray
    pairs: np.ndarray


@dataclass(frozen=True, eq=False)
class Sample:
    """The places that stand for a map. `chosen` says which of the rows they are, and their `weights` add up to 1."""

    chosen: np.ndarray
    points: np.ndarray
    weights: np.ndarray
    graph: Graph
    probes: Probes


@dataclass(frozen=True, eq=False)
class Redrawn:
    """A clustering of a sample, and then its draws: each array has a row for the one and a row for each of the others.

    `squares` and `entropy` are those of the clusters' shares. `together` is the share of pairs that lie in one
    cluster, by class of distance. `scaled` divides each pair by its cluster's share, and adds up to 1. `alone` is the
    part of that which pairs of a place with itself would take.
    """

    codes: np.ndarray
    squares: np.ndarray
    entropy: np.ndarray
    alone: np.ndarray
    together: np.ndarray
    scaled: np.ndarray


def sample_of(points: np.ndarray, links: Graph, rows: np.ndarray, weights: np.ndarray, seed: int) -> Sample:
    """At most `PLACES` of these rows, which have these weights. Every other row passes its links to the nearest."""
    from scipy.spatial import KDTree

    rng = np.random.default_rng(seed)
    # Clusters are made of rows, so rows are sampled about evenly, but one of great weight must not be missed.
    chosen, shares = _picked(weights, 4 + weights / weights.mean(), PLACES, rng)
    n = len(chosen)
    places = points[rows[chosen]]
    owner = nearest_place(links.indptr, links.indices, rows[chosen])
    a, b = (owner[end] for end in links.pairs())
    graph = Graph.from_pairs(n, a[a < b], b[a < b])
    if graph.links < 3 * n:  # shapes that hardly touch, such as buildings, have no patches to grow
        nearest = KDTree(places).query(places, min(_NEAREST + 1, n))[1]
        near = np.repeat(np.arange(n), nearest.shape[1]), nearest.ravel()
        graph = Graph.from_pairs(n, *np.hstack([graph.pairs(), near]))
    return Sample(chosen, places, shares, graph, _probes(places, shares, rng))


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


def _probes(places: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> Probes:
    from scipy.spatial.distance import cdist

    chosen, shares = _picked(weights, weights, _PROBES, rng)
    n = len(chosen)
    probes = places[chosen]
    distances = cdist(probes, probes, "sqeuclidean")
    count = int(np.clip(n // 6, 1, _CLASSES))
    some = distances[:400, :400]
    edges = np.quantile(some[np.tri(len(some), k=-1, dtype=bool)], (np.arange(1, count) / count) ** 2.5)
    classes = _class_of(distances, edges)
    if n >= _ENOUGH_FOR_DENSITY:
        # Clusters are small where rows are dense, so the same distance means less there.
        others = cdist(probes, places[:_PROBES], "sqeuclidean")
        twentieth = others.shape[1] // 20
        reach = np.sqrt(np.partition(others, twentieth, axis=1)[:, twentieth])
        classes = 4 * classes + _class_of(np.outer(reach, reach), np.quantile(reach, [0.25, 0.5, 0.75]) ** 2)
    pairs = by_distance(classes, int(classes.max()) + 1, shares)
    return Probes(chosen, shares, classes, pairs / pairs.sum())


def _class_of(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """How many of a few edges lie below each value."""
    classes = np.zeros(values.shape, np.uint8)
    for edge in edges:
        classes += values > edge
    return classes


def redraw(sample: Sample, codes: np.ndarray, draws: int, seed: int, progress: Progress) -> Redrawn:
    """Regrow the connected patches of a clustering of the sample `draws` times. Each patch keeps its code."""
    graph = sample.graph
    weights = sample.weights
    patches = graph.within(codes).components
    sizes = np.bincount(patches)
    code_of = np.zeros(len(sizes), np.int16)
    code_of[patches] = codes
    # The patch that is least full for its size goes next, so the turns are known beforehand.
    owners = np.repeat(np.arange(len(sizes)), sizes)
    fullness = (np.arange(len(codes)) - (np.cumsum(sizes) - sizes)[owners]) / sizes[owners]
    turns = owners[np.argsort(fullness, kind="stable")]
    seeds = np.random.SeedSequence(seed).generate_state(draws + 1).astype(np.int64)
    first_block, blocks = _in_blocks(graph)

    def batch(part: slice) -> tuple[np.ndarray, ...]:
        drawn = code_of[regrow(first_block, blocks, len(sizes), turns, seeds[part])]
        if part.start == 0:
            drawn[0] = codes
        by_place = np.asfortranarray(drawn)  # as `overlaps` reads them
        return by_place, *margins(drawn, weights), *_profiles(sample.probes, by_place)

    batches = in_parallel(batch, chunks(draws + 1, _BATCH), progress)
    return Redrawn(*(np.concatenate(arrays) for arrays in zip(*batches, strict=True)))


def _in_blocks(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """Each place's first block, and the blocks of neighbours, as `regrow` takes them."""
    degrees = np.diff(graph.indptr)
    counts = -(-degrees // BLOCK)
    first = np.append(0, np.cumsum(counts))
    padded = np.repeat(np.arange(len(graph), dtype=np.uint16), BLOCK * counts)
    padded[np.arange(len(graph.indices)) + np.repeat(BLOCK * first[:-1] - graph.indptr[:-1], degrees)] = graph.indices
    return first.astype(np.int32), padded.reshape(-1, BLOCK)


def _profiles(probes: Probes, drawn: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    codes = drawn[:, probes.chosen]
    sizes = np.array([np.bincount(row, probes.weights)[row] for row in codes])
    columns = np.ascontiguousarray(codes.T), np.ascontiguousarray(sizes.T)
    together, scaled = together_by_distance(probes.classes, len(probes.pairs), probes.weights, *columns)
    return together.T / (1 - probes.weights @ probes.weights), ratio(scaled, scaled.sum(axis=0)).T


def margins(drawn: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The `squares`, `entropy` and `alone` of `Redrawn`, for each row of `drawn`."""
    return margin_sums(weights, drawn.astype(np.int32, copy=False), int(drawn.max()) + 1)


def overlaps(codes: np.ndarray, drawn: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The sum of squares and the entropy of the cross-table of `codes` with each row of `drawn`."""
    starts = np.append(0, np.cumsum(np.bincount(codes)))
    order = np.argsort(codes, kind="stable")
    return cell_sums(order, starts, weights, np.ascontiguousarray(drawn.T), int(drawn.max()) + 1)


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """0 where there is nothing to divide by."""
    return np.asarray(np.divide(above, below, out=np.zeros(np.broadcast(above, below).shape), where=below > 0))
