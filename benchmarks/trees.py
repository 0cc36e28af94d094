"""HDBSCAN and single linkage: python -m benchmarks.trees [FILE [X,Y,...]]

Of a FILE, it takes the named variables, or else the first seven that are not categories. Both sides use all cores.
"""

import sys

import numpy as np
import pandas as pd
import pyogrio
from fast_hdbscan import HDBSCAN
from genieclust import Genie
from sklearn.metrics import adjusted_rand_score

import geomatch
from benchmarks.common import clocked, duration, report, timed


def blobs(rows, variables):
    rng = np.random.default_rng(0)
    centres = rng.normal(0, 2, (20, variables))
    return pd.DataFrame(centres[rng.integers(0, 20, rows)] + rng.normal(size=(rows, variables))).add_prefix("x")


def variables_of(path, names=None):
    numbers = pyogrio.read_dataframe(path, read_geometry=False).select_dtypes("number")
    return (numbers[names.split(",")] if names else numbers.loc[:, numbers.nunique() > 20].iloc[:, :7]).dropna()


def compare(table):
    """Ours is the whole verb, with its scaling and its fit. The peers are given scaled rows."""
    x = np.ascontiguousarray((table - table.mean()) / table.std())
    size = f"{len(x):,} rows, {x.shape[1]} variables"

    def cluster(method, **settings):
        return geomatch.cluster(table, method, list(table), notify=len, **settings).CL.fillna(0)

    def race(name, peer, ours, theirs):
        agreement = adjusted_rand_score(ours(), theirs())
        report(f"{name}, {size}; {peer}, with ARI {agreement:.3f}", timed(ours), timed(theirs), 1)

    dense = HDBSCAN(min_cluster_size=5, min_samples=4)  # it does not count a row among its own neighbours
    race("HDBSCAN", "fast_hdbscan", lambda: cluster("hdbscan"), lambda: dense.fit_predict(x))
    race(
        "Single linkage",
        "genieclust",
        lambda: cluster("hierarchical", k=8, linkage="single"),
        lambda: Genie(n_clusters=8, gini_threshold=1).fit_predict(x),  # a new one, since it keeps its tree
    )


def main(path=None, names=None):
    table = variables_of(path, names) if path else blobs(33_000, 7)
    compare(table)
    compare(blobs(100_000, 2))
    compare(blobs(10_000, 30))

    million = blobs(1_000_000, 7)
    seconds = clocked(lambda: geomatch.cluster(million, "hdbscan", list(million), min_cluster_size=15, notify=len))[1]
    print(f"| HDBSCAN, 1,000,000 rows, 7 variables | {duration(seconds)} |", flush=True)

    def run():
        return geomatch.open(table).cluster("hdbscan", list(table))

    once = timed(run)
    document = run()
    reruns = clocked(lambda: geomatch.robustness(document, "CL"))[1]
    report("Robustness of HDBSCAN; 150 runs of it", reruns, 150 * once, 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
