"""The region engines on plain arrays, against enumeration where a map is small enough."""

import itertools
from functools import cache

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import Delaunay
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

from geomatch import GeomatchError
from geomatch.clustering import annealing, azp, maxp, schc
from geomatch.clustering.problem import Problem
from geomatch.clustering.quotas import Quota, check_possible
from geomatch.clustering.trees import cut_tree
from geomatch.core.progress import SILENT
from geomatch.geometry.graph import Graph


def planar(n, seed):
    """Random points' triangulation, two variables with a trend, and a population."""
    rng = np.random.default_rng(seed)
    xy = rng.random((n, 2))
    corners = Delaunay(xy).simplices
    graph = Graph.from_pairs(n, corners.ravel(), np.roll(corners, 1, axis=1).ravel())
    return graph, np.sin(7 * xy) + rng.normal(0, 0.5, (n, 2)), rng.integers(10, 100, n).astype(float)


def links_of(graph):
    return coo_array((np.ones(graph.links), graph.pairs()), shape=(len(graph),) * 2)


def connected(graph, codes):
    return connected_components(links_of(graph.within(codes)))[0] == len(np.unique(codes))


def wss(x, codes):
    return sum(np.square(x[codes == code] - x[codes == code].mean(axis=0)).sum() for code in np.unique(codes))


def cut(graph, codes):
    a, b = graph.pairs()
    return np.count_nonzero(codes[a] != codes[b]) // 2


def partitions(graph, amounts, low, high):
    """Every partition into connected regions whose sums lie within the limits."""
    n, (a, b) = len(graph), graph.pairs()
    bits = np.arange(2**n)[:, None] >> np.arange(n) & 1
    neighbours = np.zeros(2**n, int)
    for i, j in zip(a.tolist(), b.tolist(), strict=True):
        neighbours |= bits[:, i] << j
    sets = np.arange(2**n)
    reached = sets & -sets
    for _ in range(n):
        reached = (reached | neighbours[reached]) & sets
    regions = sets[(reached == sets) & (bits @ amounts >= low) & (bits @ amounts <= high)]

    @cache
    def of(left):
        firsts = regions[(regions & ~left == 0) & (regions & left & -left > 0)].tolist()
        return [(first, *rest) for first in firsts for rest in of(left ^ first)] if left else [()]

    return [bits[list(parts)].argmax(axis=0) for parts in of(2**n - 1)]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("compactness", [0, 0.5, 1])
def test_balanced_regions_are_within_half_a_percent_of_the_best_on_a_small_map(seed, compactness):
    graph, x, people = planar(13, seed)
    k, slack = 3 + seed % 2, 0.02 + 0.02 * (seed % 5)
    low, high = people.sum() / k * (1 - slack), people.sum() / k * (1 + slack)

    def cost(codes):
        return (1 - compactness) * wss(x, codes) / wss(x, 0 * codes) + compactness * cut(graph, codes) / (
            graph.links / 2
        )

    every = [codes for codes in partitions(graph, people, low, high) if codes.max() + 1 == k]
    problem = Problem(x, [k], seed, graph, quotas=(Quota("people", people, low, high),), compactness=compactness)
    if not every:
        with pytest.raises(GeomatchError, match="found no regions"):
            azp.solve(problem)
        return
    found = azp.solve(problem)[0].codes
    assert any(len(set(zip(found, codes, strict=True))) == k == found.max() + 1 for codes in every)
    assert cost(found) <= 1.005 * min(map(cost, every))


@pytest.mark.parametrize("seed", range(8))
def test_maxp_under_a_ceiling_finds_the_most_regions_of_all(seed):
    graph, x, people = planar(13, seed)
    every = partitions(graph, people, 125, 175)
    problem = Problem(x, [], seed, graph, quotas=(Quota("people", people, 125, 175),))
    found = maxp.solve(problem)[0].codes
    assert found.max() == max(codes.max() for codes in every)
    assert wss(x, found) == pytest.approx(min(wss(x, codes) for codes in every if codes.max() == found.max()))


@pytest.mark.parametrize("seed", range(30))
def test_a_tree_is_cut_into_as_many_regions_as_it_allows(seed):
    rng, n = np.random.default_rng(seed), 11
    tree = np.column_stack([np.arange(1, n), np.maximum(np.arange(n - 1) - rng.integers(0, 3, n - 1), 0)])
    graph, amounts = Graph.from_pairs(n, *tree.T), rng.integers(0, 4, n).astype(float)
    most = max(codes.max() + 1 for codes in partitions(graph, amounts, 3, np.inf))
    x, quotas = rng.normal(size=(n, 1)), (Quota("amounts", amounts, 3),)
    ks = list(range(2, most + 1))
    for k, solution in zip(ks, cut_tree(Problem(x, ks, 0, graph, quotas=quotas), tree, SILENT), strict=True):
        assert connected(graph, solution.codes) and solution.codes.max() + 1 == k
        assert np.bincount(solution.codes, amounts).min() >= 3
        assert (cut_tree(Problem(x, [k], 0, graph, quotas=quotas), tree, SILENT)[0].codes == solution.codes).all()
    with pytest.raises(GeomatchError, match=f"only {most} regions"):
        cut_tree(Problem(x, [most + 1], 0, graph, quotas=quotas), tree, SILENT)


@pytest.mark.parametrize(("k", "slack", "compactness"), [(8, 0.002, 0), (8, 0.002, 1), (40, 0.03, 0.3), (3, 0.1, 0.7)])
def test_tight_bounds_on_two_sums_hold(k, slack, compactness):
    graph, x, people = planar(400, k)
    low, high = people.sum() / k * (1 - slack), people.sum() / k * (1 + slack)
    quotas = Quota("people", people, low, high), Quota("rows", np.ones(400), 0.8 * 400 / k)
    codes = azp.solve(Problem(x, [k], 1, graph, quotas=quotas, compactness=compactness))[0].codes
    sums = np.bincount(codes, people)
    assert len(sums) == k and connected(graph, codes)
    assert low <= sums.min() <= sums.max() <= high and np.bincount(codes).min() >= 0.8 * 400 / k


def test_shape_alone_makes_no_giant_and_specks():
    graph, x, _ = planar(600, 0)
    sizes = np.bincount(azp.solve(Problem(x, [6], 0, graph, compactness=1))[0].codes)
    assert 50 < sizes.min() <= sizes.max() < 200


@pytest.mark.parametrize(("bounded", "compactness"), [(False, 0), (True, 0), (True, 1)])
def test_a_large_layer_is_searched_in_groups_with_as_good_a_result(monkeypatch, bounded, compactness):
    graph, x, people = planar(1500, 0)
    quotas = (Quota("people", people, 0.19 * people.sum(), 0.21 * people.sum()),) if bounded else ()
    problem = Problem(x, [5], 0, graph, quotas=quotas, compactness=compactness)
    flat = azp.solve(problem)[0].codes
    for name in ("_LARGE", "_LARGE_IF_PLAIN", "_FEW_PIECES"):
        monkeypatch.setattr(annealing, name, 300)
    codes = azp.solve(problem)[0].codes
    assert codes.max() == 4 and connected(graph, codes) and not (codes == flat).all()
    assert cut(graph, codes) < 1.15 * cut(graph, flat) if compactness else wss(x, codes) < 1.15 * wss(x, flat)
    assert not bounded or np.abs(np.bincount(codes, people) / people.sum() - 0.2).max() <= 0.01


@pytest.mark.parametrize("seed", range(3))
def test_hubs_that_are_scanned_lazily_merge_as_ward_does(monkeypatch, seed):
    graph, x, _ = planar(4000, seed)
    x *= np.random.default_rng(seed).random((4000, 1)) > 0.8
    monkeypatch.setattr(schc, "_ALLOWANCE", 0)
    tree = schc.ward_tree(x, graph, SILENT)
    assert Graph.from_pairs(4000, *tree.T).component_count == 1 and len(tree) == 3999
    theirs = AgglomerativeClustering(20, connectivity=links_of(graph).toarray()).fit_predict(x)
    assert adjusted_rand_score(schc.regions(tree, 4000, 20), theirs) > 0.99


def test_only_what_no_partition_meets_is_called_impossible():
    refused = 0
    graph, amounts = Graph.from_pairs(7, [0, 1, 2, 4, 5], [1, 2, 3, 5, 6]), np.array([2.0, 1, 3, 0, 2, 2, 1])
    for low, high, k in itertools.product(np.arange(0, 7, 0.5), np.arange(1, 8, 0.5), [None, 2, 3, 4, 5]):
        try:
            check_possible([Quota("amounts", amounts, low, high)], graph.components, k)
        except GeomatchError:
            refused += 1
            assert not [codes for codes in partitions(graph, amounts, low, high) if k in (None, codes.max() + 1)]
    assert refused > 100
