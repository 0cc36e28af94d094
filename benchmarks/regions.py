"""The region methods against pygeoda, and queen weights against libpysal.

python -m benchmarks.regions                               generated layers
python -m benchmarks.regions FILE.shp X,Y,Z POPULATION     AZP and max-p on a real layer, and equal partitions
python -m benchmarks.regions FILE                          its queen weights
"""

import statistics
import sys
import warnings
from functools import partial

import geopandas as gpd
import libpysal
import pygeoda
from sklearn.metrics import adjusted_rand_score

import geomatch
from benchmarks.common import clocked, duration, layer_file, report, timed
from geomatch.api.loading import load
from geomatch.core.progress import SILENT
from geomatch.steps.cluster import Cluster

VARIABLES = ["x1", "x2", "x3", "x4", "x5"]
FIT = "The ratio of between to total sum of squares"
PEERS = {
    "skater": lambda w, data: pygeoda.skater(12, w, data),
    "schc": lambda w, data: pygeoda.schc(12, w, data, "ward"),
    "redcap": lambda w, data: pygeoda.redcap(12, w, data, "fullorder-wardlinkage"),
}


def ours(document, method, variables, **parameters):
    step = Cluster.from_keywords(document, {"method": method, "variables": variables, **parameters})
    return step.clusterings(document, SILENT)[0]


def peer_inputs(path, document, variables):
    return pygeoda.queen_weights(pygeoda.open(str(path))), [
        document.numbers(document.find(name)).tolist() for name in variables
    ]


def with_result(work):
    """What `work` returns, and its time."""
    results = []
    seconds = timed(lambda: results.append(work()))
    return results[0], seconds


def generated(rows=10_000):
    path = layer_file(rows, ".shp")
    document = load(path).document
    inputs = peer_inputs(path, document, VARIABLES)
    for method, peer in PEERS.items():
        theirs, seconds = with_result(partial(peer, *inputs))
        own = partial(ours, document, method, VARIABLES, k=12)
        assert adjusted_rand_score(own().numbers, theirs["Clusters"]) == 1
        report(f"{method}, {rows:,} polygons, the same regions; pygeoda", timed(own), seconds, 50)
    weights(path)


def searches(path, variables, population):
    document = load(path).document
    weights, data = peer_inputs(path, document, variables)
    for method, peer in PEERS.items():
        assert (
            adjusted_rand_score(ours(document, method, variables, k=12).numbers, peer(weights, data)["Clusters"]) == 1
        )
    people = document.numbers(document.find(population))
    for method, parameters, peer in [
        ("azp", {"k": 12}, lambda: pygeoda.azp_sa(12, weights, data, 0.8, sa_maxit=5)),
        (
            "maxp",
            {"floor": f"{population}=5%"},
            lambda: pygeoda.maxp_sa(weights, data, people.tolist(), 0.05 * people.sum()),
        ),
    ]:
        theirs, seconds = with_result(peer)
        ours(document, method, variables, **parameters)
        runs = [
            clocked(lambda m=method, p=parameters, s=seed: ours(document, m, variables, seed=s, **p))
            for seed in range(10)
        ]
        regions, fit, took = map(
            statistics.median, zip(*((r.numbers.max(), r.fit.figures()["bss_tss"], s) for r, s in runs), strict=True)
        )
        quality = f"{regions:g} regions, BSS/TSS {fit:.3f}; pygeoda's {max(theirs['Clusters'])}, {theirs[FIT]:.3f}"
        report(f"{method} on {document.layer.name}: {quality}", took, seconds, 10)


def weights(path):
    layer = gpd.read_file(path)
    queen = partial(libpysal.weights.Queen.from_dataframe, layer, use_index=False, silence_warnings=True)
    with warnings.catch_warnings(action="ignore"):
        theirs, their_seconds = with_result(queen)
    links = len(geomatch.neighbours(layer))
    what = f"Queen weights of {len(layer):,} polygons: {links:,} links; libpysal's {theirs.nonzero:,}"
    seconds = timed(lambda: geomatch.neighbours(layer))
    if theirs.nonzero < 0.99 * links:  # it needs shared vertices, and has not done the same work
        print(f"| {what} | {duration(seconds)} |")
    else:
        report(what, seconds, their_seconds, 4)


if __name__ == "__main__":
    if len(sys.argv) > 2:
        searches(sys.argv[1], sys.argv[2].split(","), sys.argv[3])
    else:
        weights(sys.argv[1]) if len(sys.argv) > 1 else generated()
