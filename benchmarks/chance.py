"""Chance levels and boundary silhouettes: python -m benchmarks.chance [LAYER]

LAYER defaults to 33,000 generated polygons. Chance levels start with nothing remembered, so they find the neighbours.
`--released CHECKOUT` instead holds their time against that of a checkout of 2fae853, which it may exceed by half.
"""

import argparse
import json
import warnings
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import geopandas as gpd
import numpy as np
from esda import boundary_silhouette
from libpysal.weights import Queen
from scipy.spatial import KDTree
from sklearn.metrics import adjusted_rand_score

from benchmarks.common import ROOT, frame, printed, report, timed
from geomatch.analysis.boundary_silhouette import boundary_scores
from geomatch.analysis.chance import chances
from geomatch.api.loading import load
from geomatch.document.document import Memos
from geomatch.document.recipe import Recipe

DRAWS = 199
NAMES = [f"CL{i + 1}" for i in range(8)]
ROWS = (200, 800, 3000, 33_000)
IN_A_CHECKOUT = f"""
import json, time
from benchmarks.chance import NAMES, afresh, chances, frame, load
least = {{}}
for rows in {ROWS}:
    for indicators, population in (2, False), (8, False), (8, True):
        document = load(frame(rows)).document
        if population and hasattr(document.state, "population"):
            document = document.having(population=document.find("pop"))
        times = []
        for _ in range(4):
            start = time.perf_counter(), time.process_time()
            chances(afresh(document), document.find_all(NAMES[:indicators]))
            times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
        what = f"{{indicators}} indicators on {{rows:,}} rows" + population * ", with a population"
        least[what] = list(map(min, zip(*times)))
print(json.dumps(least))
"""


def with_indicators(path):
    """A layer with eight patchy clusterings of its own."""
    layer, rng = gpd.read_file(path)[["geometry"]], np.random.default_rng(0)
    xy = layer.bounds.to_numpy()[:, :2]
    for name in NAMES:
        rough = xy + rng.normal(0, 0.02, xy.shape) * np.ptp(xy, axis=0)
        layer[name] = KDTree(xy[rng.choice(len(xy), 12, replace=False)]).query(rough)[1] + 1
    return layer


def afresh(document):
    return replace(document, memos=Memos(len(document)))


def chance_time(layer):
    document = load(layer).document
    return timed(lambda: chances(afresh(document), document.find_all(NAMES), draws=DRAWS))


def shuffled(layer):
    rng = np.random.default_rng(0)
    for a, b in combinations([layer[name].to_numpy() for name in NAMES], 2):
        for _ in range(DRAWS):
            adjusted_rand_score(a, rng.permutation(b))


def boundaries():
    layer, variables = frame(5000), [f"x{i + 1}" for i in range(5)]
    document = load(layer).document
    indicator, recipe = document.find("CL1"), Recipe(tuple(document.find_all(variables)))
    x = ((layer[variables] - layer[variables].mean()) / layer[variables].std()).to_numpy()
    weights, results = Queen.from_dataframe(layer, use_index=False), {}

    fresh = [afresh(document) for _ in range(26)]  # as many as `timed` may take
    for one in fresh:
        one.graph()

    def ours():
        results["ours"] = boundary_scores(fresh.pop(), indicator, recipe).rows["boundary_sil"]

    def theirs():
        with np.errstate(), warnings.catch_warnings(action="ignore"):
            results["esda"] = boundary_silhouette(x, layer["CL1"].to_numpy(), weights)

    report("Boundary silhouettes of 5,000 polygons, given the neighbours; esda", timed(ours), timed(theirs), 50)
    np.testing.assert_allclose(results["ours"], results["esda"], atol=1e-7)


def against_release(checkout):
    ours, theirs = (json.loads(printed("-c", IN_A_CHECKOUT, checkout=folder)) for folder in (ROOT, checkout))
    for what in ours:
        for clock, now, then in zip(("elapsed", "CPU"), ours[what], theirs[what], strict=True):
            report(f"Chance levels of {what}, {clock}; 2fae853", now, then, 0.67)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layer", nargs="?")
    parser.add_argument("--released", metavar="CHECKOUT", type=Path)
    arguments = parser.parse_args()
    if arguments.released:
        against_release(arguments.released)
        return
    layer = with_indicators(arguments.layer) if arguments.layer else frame(33_000)
    what = f"Chance levels of 8 indicators on {len(layer):,} rows; scikit-learn's ARI of {DRAWS} shuffles a pair"
    report(what, chance_time(layer), timed(lambda: shuffled(layer)), 10)
    boundaries()
    small, large = chance_time(frame(100_000, 4)), chance_time(frame(1_000_000, 4))
    print(f"Chance levels at a million rows: {large:.1f} s, {large / small:.1f}× the time at 100,000 (at most 12)")


if __name__ == "__main__":
    main()
