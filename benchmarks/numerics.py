"""Ward, agreement, hard neighbours, Ctrl-C and first runs: python -m benchmarks.numerics [PART ...]

The parts are ward, agreement, neighbours, stopping and first.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from itertools import combinations
from unittest import mock

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely

import geomatch
from benchmarks.common import ROOT, SCRATCH, duration, frame, installed, polygons, process_once, report, timed
from geomatch.geometry.contiguity import queen
from geomatch.geometry.nearest import nearest_neighbours
from geomatch.geometry.shapes import shapes_from_wkb

LONG = """
import signal, sys, numpy, pandas, geomatch
signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts deaf to it
table = pandas.DataFrame(numpy.random.default_rng(0).normal(size=(100_000, 5)), columns=list("abcde"))
geomatch.cluster(table[:2000], sys.argv[1], list(table), 2)
print(flush=True)
while True:
    geomatch.cluster(table, sys.argv[1], list(table), int(sys.argv[2]))
"""


def variables(n, count=5):
    return pd.DataFrame(frame(n, points=True, indicators=0, variables=count).filter(like="x"))


def ward(rows=30_000):
    if not installed("fastcluster"):
        return
    import fastcluster
    from scipy.cluster.hierarchy import fcluster

    for count in (5, 15):
        table, found = variables(rows, count), {}
        geomatch.cluster(table[:3000], "hierarchical", list(table), 12)
        x = ((table - table.mean()) / table.std()).to_numpy()
        ours = timed(lambda t=table, f=found: f.update(ours=geomatch.cluster(t, "hierarchical", list(t), 12).CL))
        theirs = timed(lambda x=x, f=found: f.update(tree=fastcluster.linkage_vector(x, "ward")))
        assert len(set(zip(found["ours"], fcluster(found["tree"], 12, "maxclust"), strict=True))) == 12
        report(f"Ward, {rows:,} rows, {count} variables, the same clusters; fastcluster", ours, theirs, 2)


def by_numpy(a, b):
    """ARI and NID of labels that are small whole numbers, with none missing."""
    cells = np.bincount(a * (b.max() + 1) + b)
    counts = [count[count > 0] for count in (cells, np.bincount(a), np.bincount(b), np.array([len(a)]))]
    both, in_a, in_b, every = ((count * (count - 1.0)).sum() for count in counts)
    joint, of_a, of_b, _ = (-(count / len(a) * np.log(count / len(a))).sum() for count in counts)
    chance = in_a * in_b / every
    return (both - chance) / ((in_a + in_b) / 2 - chance), 1 - (of_a + of_b - joint) / max(of_a, of_b)


def by_scikit_learn(a, b):
    from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

    return adjusted_rand_score(a, b), 1 - normalized_mutual_info_score(a, b, average_method="max")


def agreement():
    table = frame(100_000, 4).filter(like="CL")

    def all_pairs(indices):
        return [indices(a, b) for a, b in combinations([table[name].to_numpy() for name in table], 2)]

    assert np.allclose(all_pairs(by_numpy), all_pairs(by_scikit_learn))
    geomatch.compare(table)
    seconds = timed(lambda: geomatch.compare(table))
    report("ARI and NID of 8 indicators; six lines of numpy", seconds, timed(lambda: all_pairs(by_numpy)), 1)
    report("ARI and NID of 8 indicators; scikit-learn", seconds, timed(lambda: all_pairs(by_scikit_learn)), 100)


def neighbours():
    def linked(geometries):
        shapes = shapes_from_wkb(pa.array(shapely.to_wkb(geometries)), 32632)
        return timed(lambda: queen(shapes)), queen(shapes).links

    def nearest(xy):
        shapes = shapes_from_wkb(pa.array(shapely.to_wkb(shapely.points(xy))), 32632)
        columns = [pa.array(rng.random(len(xy)))]
        return timed(lambda: nearest_neighbours(shapes, 6, columns=columns))

    def compare(what, hard, ordinary):
        print(f"| {what} | {duration(hard)} | {duration(ordinary)} | {hard / ordinary:.1f} times as long | at most 3 |")

    rng = np.random.default_rng(0)
    ordinary, links = linked(polygons(500_000, 8))
    for what, stacked in (("2,000 stacked parcels", (1, 2000)), ("50 buildings of 300 units", (50, 300))):
        seconds, count = linked(np.repeat(shapely.buffer(polygons(stacked[0]), -10, quad_segs=1), stacked[1]))
        compare(f"Queen, {what}; a tiling, for as many links", seconds, ordinary * count / links)
    small = polygons(10_000, 8)
    around = shapely.buffer(shapely.Point(425_000, 5_025_000), 50_000, quad_segs=250_000)
    compare(
        "Queen, a million vertices around 10,000; a tiling",
        linked([*small, around])[0],
        linked(polygons(10_000, 108))[0],
    )
    xy = rng.normal(0, 5e4, (200_000, 2))
    compare("knn:6, half of 200,000 in one place; none", nearest(np.where(xy[:, :1] > 0, 0, xy)), nearest(xy))
    compare("knn:6, 200,000 on a grid; scattered", nearest(np.indices((500, 400)).reshape(2, -1).T), nearest(xy))


def stopping():
    for method, k in (("kmeans", 5000), ("fcm", 50), ("hierarchical", 5)):
        command = [sys.executable, "-c", LONG, method, str(k)]
        with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
            child.stdout.readline()
            time.sleep(3)
            start = time.perf_counter()
            os.kill(child.pid, signal.SIGINT)
        print(f"| Ctrl-C in {method}, k = {k:,}, 100,000 rows | {duration(time.perf_counter() - start)} | within 1 s |")


def first():
    cluster = ["cluster", "--sample", "georgia", "--variables", "PctRural,PctBach,PctEld,PctFB,PctPov,PctBlack"]
    commands = {name: [*cluster, "--method", name, "-k", 5] for name in ("schc", "skater", "fcm", "azp")}
    commands["maxp"] = [*cluster, "--method", "maxp", "--floor", "TotPop90=5%"]
    commands["report"] = ["report", "--sample", "ceara", "-o", SCRATCH / "report.html", "--overwrite"]
    for name, arguments in commands.items():
        with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
            cold, warm = (process_once("-m", "geomatch", *arguments)[0] for _ in range(2))
        print(
            f"| First {name}; the second | {duration(cold)} | {duration(warm)} | {cold / warm:.1f} times | at most 3 |"
        )


if __name__ == "__main__":
    SCRATCH.mkdir(exist_ok=True)
    parts = {part.__name__: part for part in (ward, agreement, neighbours, stopping, first)}
    for name in sys.argv[1:] or parts:
        parts[name]()
