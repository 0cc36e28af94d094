"""Balanced, bounded and compact regions against METIS, gerrychain and pygeoda; and ties.

python -m benchmarks.districts compact FILE POPULATION        12 regions within 1%, and 50 within 5%, by shape alone
python -m benchmarks.districts rows FILE X,Y,Z K              K regions within 5% by rows, against plain AZP
python -m benchmarks.districts floors FILE.shp X,Y,Z POPULATION
python -m benchmarks.districts ties                           SCHC and REDCAP where 90% of the rows are zero
"""

import random
import statistics
import sys
from contextlib import suppress
from functools import partial

import geopandas as gpd
import numpy as np

from benchmarks.common import clocked, duration, installed, polygons, report, timed, with_result
from benchmarks.regions import FIT, ours, peer_inputs
from geomatch.api.loading import load

SEEDS = range(5)


def cut_links(graph, labels):
    a, b = graph.pairs()
    return np.count_nonzero(labels[a] != labels[b]) // 2


def by_metis(graph, people, tries):
    """It keeps the best of its tries. Its tolerance bounds only the largest region, and is not a promise."""
    import pymetis

    adjacency = pymetis.CSRAdjacency(graph.indptr, graph.indices.astype(np.int64))
    weights = np.rint(people).astype(np.int64)

    def split(k, slack, seed):
        options = pymetis.Options(seed=seed + 1, contig=1, ufactor=10 * slack, ncuts=tries)
        parts = pymetis.part_graph(k, adjacency, vweights=weights, recursive=False, options=options)
        return np.asarray(parts.vertex_part)

    return split


def by_gerrychain(graph, people):
    """It does not try to cut few links. At a dead end, starting again is far quicker than its own 100,000 attempts."""
    import networkx
    from gerrychain import Graph
    from gerrychain.partition import recursive_tree_part
    from gerrychain.tree import bipartition_tree

    links = networkx.Graph(np.column_stack(graph.pairs()).tolist())
    networkx.set_node_attributes(links, dict(enumerate(people.tolist())), "people")
    theirs = Graph.from_networkx(links)

    def split(k, slack, seed):
        rng, halve = random.Random(seed), partial(bipartition_tree, max_attempts=200)
        while True:
            with suppress(RuntimeError):
                parts = recursive_tree_part(
                    theirs, range(k), people.sum() / k, "people", slack / 100, 0, halve, rng=rng
                )
                return np.array([parts[row] for row in range(len(people))])

    return split


def compact(path, population):
    document = load(path).document
    graph, people = document.graph(), document.numbers(document.find(population))

    def by_azp(k, slack, seed):
        return ours(document, "azp", (), k=k, balance=f"{population}={slack}%", compactness=1, seed=seed).numbers - 1

    def tried(split, k, slack):
        """Medians over the seeds: the words for the quality, and the seconds."""
        split(k, slack, 99)
        runs = [clocked(partial(split, k, slack, seed)) for seed in SEEDS]
        cuts = statistics.median(cut_links(graph, labels) for labels, _ in runs)
        errors = np.array([np.abs(np.bincount(labels, people, k) * k / people.sum() - 1).max() for labels, _ in runs])
        is_whole = np.array([graph.within(labels).component_count == k for labels, _ in runs])
        sound = np.count_nonzero((errors <= slack / 100 + 1e-9) & is_whole)
        quality = f"{cuts} cut links, off by {np.median(errors):.1%}, {sound} of {len(runs)} whole and in bounds"
        return quality, statistics.median(seconds for _, seconds in runs)

    peers = {}
    if installed("pymetis"):
        peers["METIS"] = by_metis(graph, people, 1)
        peers["METIS with 20 tries"] = by_metis(graph, people, 20)
    if installed("gerrychain"):
        peers["gerrychain"] = by_gerrychain(graph, people)
    for k, slack in [(12, 1), (50, 5)]:
        quality, seconds = tried(by_azp, k, slack)
        for name, peer in peers.items():
            their_quality, their_seconds = tried(peer, k, slack)
            report(f"{k} regions within {slack}%: {quality}; {name}: {their_quality}", seconds, their_seconds, 1)


def rows(path, variables, k):
    document = load(path).document
    document.graph()
    plain, plain_seconds = with_result(lambda: ours(document, "azp", variables, k=k))
    found, seconds = with_result(lambda: ours(document, "azp", variables, k=k, balance="5%"))
    sizes, fits = np.bincount(found.numbers)[1:], [one.fit.figures()["bss_tss"] for one in (found, plain)]
    what = f"{k} regions of {sizes.min()} to {sizes.max()} rows, BSS/TSS {fits[0]:.3f}; plain AZP's {fits[1]:.3f}"
    report(what, seconds, plain_seconds, 0.33)


def floors(path, variables, population):
    if not installed("pygeoda"):
        return
    import pygeoda

    document = load(path).document
    weights, data = peer_inputs(path, document, variables.split(","))
    people = document.numbers(document.find(population))
    for k, share in [(6, 0.7), (8, 0.8), (12, 0.9)]:
        least = share * people.sum() / k
        own = partial(ours, document, "azp", variables, k=k, floor=f"{population}={least}")
        found, seconds = with_result(own)
        what = f"{document.layer.name}, k = {k}, floor {share:.0%}: BSS/TSS {found.fit.figures()['bss_tss']:.3f}"
        for name, peer in [
            ("azp_greedy", partial(pygeoda.azp_greedy, k, weights, data)),
            ("azp_sa", partial(pygeoda.azp_sa, k, weights, data, 0.8)),
        ]:
            theirs, their_seconds = with_result(partial(peer, bound_variable=people.tolist(), min_bound=least))
            solved = len(theirs["Clusters"]) and np.bincount(theirs["Clusters"], people)[1:].min() >= least
            if solved:
                report(f"{what}; {name} {theirs[FIT]:.3f}", seconds, their_seconds, 10)
            else:
                print(f"| {what}; {name} breaks the floor | {duration(seconds)} |", flush=True)


def ties(n=250_000):
    rng = np.random.default_rng(0)
    plain = rng.random(n)
    columns = {"plain": plain, "tied": plain * (rng.random(n) > 0.9)}
    document = load(gpd.GeoDataFrame(columns, geometry=polygons(n, 4), crs=32632)).document
    document.graph()
    for method in ("schc", "redcap"):
        seconds = [timed(partial(ours, document, method, name, k=12)) for name in ("tied", "plain")]
        report(f"{method}, {n:,} polygons, 90% of them zero; without ties", *seconds, 0.33)


if __name__ == "__main__":
    {work.__name__: work for work in (compact, rows, floors, ties)}[sys.argv[1]](*sys.argv[2:])
