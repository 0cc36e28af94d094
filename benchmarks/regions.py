"""The region methods against pygeoda, scikit-learn and libpysal.

python -m benchmarks.regions                               generated layers
python -m benchmarks.regions FILE.shp X,Y,Z POPULATION     AZP and max-p on a real layer, and equal partitions
python -m benchmarks.regions FILE                          its queen weights
"""

import statistics
import sys
import time
import warnings

import geopandas as gpd
import libpysal
import numpy as np
import pygeoda
from scipy.sparse import csr_array
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

import geomatch
from benchmarks.common import layer_file, process, report, timed
from geomatch.api.source import load
from geomatch.progress import SILENT
from geomatch.steps.cluster import Cluster

VARIABLES = ["x1", "x2", "x3", "x4", "x5"]
FIT = "The ratio of between to total sum of squares"
PEERS = {
    "skater": lambda w, data: pygeoda.skater(12, w, data),
    "schc": lambda w, data: pygeoda.schc(12, w, data, "ward"),
    "redcap": lambda w, data: pygeoda.redcap(12, w, data, "fullorder-wardlinkage"),
}


def clocked(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def ours(document, method, variables, **parameters):
    step = Cluster.from_keywords(document, {"method": method, "variables": variables, **parameters})
    return step.clusterings(document, SILENT)[0]


def peer_inputs(path, document, variables):
    return pygeoda.queen_weights(pygeoda.open(str(path))), [
        document.numbers(document.find(name)).tolist() for name in variables
    ]


def generated():
    path = layer_file(10_000, ".shp")
    document = load(path).document
    for method, peer in PEERS.items():
        inputs = peer_inputs(path, document, VARIABLES)
        theirs, seconds = clocked(lambda p=peer, i=inputs: p(*i))
        assert adjusted_rand_score(ours(document, method, VARIABLES, k=12).numbers, theirs["Clusters"]) == 1
        report(
            f"{method}, 10,000 polygons; pygeoda",
            timed(lambda m=method: ours(document, m, VARIABLES, k=12)),
            seconds,
            50,
        )
        whole = process(
            "-m", "geomatch", "cluster", path, "--method", method, "--variables", ",".join(VARIABLES), "-k", "12"
        )[0]
        report("The whole `geomatch cluster` process; that call", whole, seconds, 3)
    path = layer_file(100_000)
    document = load(path).document
    graph, x = document.graph(), np.column_stack([document.numbers(document.find(name)) for name in VARIABLES])
    ward = AgglomerativeClustering(
        12, connectivity=csr_array((np.ones(graph.links), graph.indices, graph.indptr)).astype(float)
    )
    ward.connectivity.indptr = ward.connectivity.indptr.astype(np.int32)
    ward.connectivity.indices = ward.connectivity.indices.astype(np.int32)
    seconds = timed(lambda: ward.fit((x - x.mean(0)) / x.std(0)), 1)
    for method in PEERS:
        memory = process(
            "-m",
            "geomatch",
            "cluster",
            path,
            "--method",
            method,
            "--variables",
            ",".join(VARIABLES),
            "-k",
            "12",
            repeat=1,
        )[1]
        title = f"{method}, 100,000 polygons ({memory:.0f} MB a process); scikit-learn's Ward"
        report(title, timed(lambda m=method: ours(document, m, VARIABLES, k=12)), seconds, 5 if method == "schc" else 1)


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
        theirs, seconds = clocked(peer)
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
    with warnings.catch_warnings(action="ignore"):
        theirs, seconds = clocked(
            lambda: libpysal.weights.Queen.from_dataframe(layer, use_index=False, silence_warnings=True)
        )
    links = len(geomatch.neighbours(layer))
    report(
        f"Queen weights: {links:,} links; libpysal's {theirs.nonzero:,}",
        timed(lambda: geomatch.neighbours(layer)),
        seconds,
        4,
    )


if __name__ == "__main__":
    if len(sys.argv) > 2:
        searches(sys.argv[1], sys.argv[2].split(","), sys.argv[3])
    else:
        weights(sys.argv[1]) if len(sys.argv) > 1 else generated()
