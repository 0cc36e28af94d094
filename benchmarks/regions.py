"""The region methods against pygeoda, and queen weights against pygeoda and libpysal.

python -m benchmarks.regions                               the methods on a generated layer
python -m benchmarks.regions FILE.shp X,Y,Z POPULATION     AZP and max-p on a real layer, and equal partitions
python -m benchmarks.regions queen [FILE]                  queen weights, by default of 100,000 polygons
"""

import statistics
import sys
import warnings
from functools import partial

import geopandas as gpd
from sklearn.metrics import adjusted_rand_score

import geomatch
from benchmarks.common import clocked, duration, installed, layer_file, report, timed, with_result
from geomatch.api.loading import load
from geomatch.core.progress import SILENT
from geomatch.geometry.contiguity import queen, tolerance
from geomatch.steps.cluster import Cluster

VARIABLES = ["x1", "x2", "x3", "x4", "x5"]
FIT = "The ratio of between to total sum of squares"
PEERS = {
    "skater": lambda pygeoda, w, data: pygeoda.skater(12, w, data),
    "schc": lambda pygeoda, w, data: pygeoda.schc(12, w, data, "ward"),
    "redcap": lambda pygeoda, w, data: pygeoda.redcap(12, w, data, "fullorder-wardlinkage"),
}


def ours(document, method, variables, **parameters):
    step = Cluster.from_keywords(document, {"method": method, "variables": variables, **parameters})
    return step.clusterings(document, SILENT)[0]


def peer_inputs(path, document, variables):
    import pygeoda

    return pygeoda.queen_weights(pygeoda.open(str(path))), [
        document.numbers(document.find(name)).tolist() for name in variables
    ]


def generated(rows=10_000):
    import pygeoda

    path = layer_file(rows, ".shp")
    document = load(path).document
    inputs = peer_inputs(path, document, VARIABLES)
    for method, peer in PEERS.items():
        theirs, seconds = with_result(partial(peer, pygeoda, *inputs))
        own = partial(ours, document, method, VARIABLES, k=12)
        assert adjusted_rand_score(own().numbers, theirs["Clusters"]) == 1
        report(f"{method}, {rows:,} polygons, the same regions; pygeoda", timed(own), seconds, 50)


def searches(path, variables, population):
    import pygeoda

    document = load(path).document
    weights, data = peer_inputs(path, document, variables)
    for method, peer in PEERS.items():
        assert (
            adjusted_rand_score(
                ours(document, method, variables, k=12).numbers, peer(pygeoda, weights, data)["Clusters"]
            )
            == 1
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


def queen_weights(path=None):
    """pygeoda and libpysal need shared vertices. Where they differ by rounding, pygeoda is given a tolerance."""
    layer = gpd.read_file(path or layer_file(100_000), use_arrow=True, columns=[])
    links = len(geomatch.neighbours(layer))
    what = f"Queen weights of {len(layer):,} polygons, {links:,} links"
    from_frame = timed(lambda: geomatch.neighbours(layer))
    if installed("pygeoda"):
        import pygeoda

        shapes = load(layer).document.shapes()
        opened = pygeoda.open(layer)
        is_exact = pygeoda.queen_weights(opened).mean_neighbors() * len(layer) > 0.99 * links
        build = partial(pygeoda.queen_weights, precision_threshold=0.0 if is_exact else tolerance(shapes))
        theirs, seconds = with_result(partial(build, opened))
        peer = f"pygeoda's {round(theirs.mean_neighbors() * len(layer)):,}"
        report(f"{what}, each from the layer that it has opened; {peer}", timed(partial(queen, shapes)), seconds, 2)
        report(f"{what}, from a GeoDataFrame; {peer}", from_frame, timed(lambda: build(pygeoda.open(layer))), 2)
    if installed("libpysal"):
        from libpysal.weights import Queen

        with warnings.catch_warnings(action="ignore"):
            theirs, seconds = with_result(partial(Queen.from_dataframe, layer, use_index=False, silence_warnings=True))
        what = f"{what}, from a GeoDataFrame; libpysal's {theirs.nonzero:,}"
        if theirs.nonzero < 0.99 * links:  # it has not done the same work
            print(f"| {what} | {duration(from_frame)} |")
        else:
            report(what, from_frame, seconds, 4)


if __name__ == "__main__":
    if sys.argv[1:2] == ["queen"]:
        queen_weights(*sys.argv[2:])
    elif installed("pygeoda"):
        searches(sys.argv[1], sys.argv[2].split(","), sys.argv[3]) if len(sys.argv) > 1 else generated()
