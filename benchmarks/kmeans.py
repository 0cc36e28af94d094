"""k-means, its sweep and robustness: python -m benchmarks.kmeans [FILE --variables A,B,...]"""

import argparse
from itertools import count

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import ThreadpoolController, threadpool_limits

import geomatch
from benchmarks.common import clocked, duration, frame, report, timed
from geomatch.clustering.registry import METHODS
from geomatch.clustering.run import run
from geomatch.core.progress import in_parallel, thread_count
from geomatch.stats.space import Space

K = 6
SWEEP = range(2, 10)
VARIABLES = ["x1", "x2", "x3", "x4", "x5"]


def peer(x, k, seed=0):
    z = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)
    return KMeans(k, n_init=10, random_state=seed).fit(z).inertia_


def quickest_threads(x):
    """scikit-learn is often quicker on one thread than on all."""

    def seconds(threads):
        with threadpool_limits(threads):
            return min(clocked(lambda: peer(x, K))[1] for _ in range(3))

    return min({1, thread_count()}, key=seconds)


def values(layer, variables):
    return layer[variables].dropna().to_numpy(float, copy=True)


def clustering(layer, variables):
    """Both sides go from an array to labels, by way of z-scores. The verb also records a step and builds a table."""
    x = values(layer, variables)
    space = Space(dict(zip(variables, x.T.copy(), strict=True)))
    document = geomatch.open(layer, notify=lambda note: None)
    method = METHODS["kmeans"]()
    threads = quickest_threads(x)
    seeds = count()  # so that nothing is remembered
    for title, ks in ((f"k-means, k = {K}", [K]), (f"k-means, k = {SWEEP[0]} to {SWEEP[-1]}", list(SWEEP))):
        our_fit = np.array([result.fit.within.sum() for result in run(method, space, ks)])
        ours = timed(lambda ks=ks: run(method, space, ks))
        verb = timed(lambda ks=ks: geomatch.cluster(document, "kmeans", variables, ks, seed=next(seeds)))
        with threadpool_limits(threads):
            their_fit = np.array([peer(x, k) for k in ks])
            theirs = timed(lambda ks=ks: [peer(x, k) for k in ks])
        excess = our_fit / their_fit - 1
        fit = f"our WSS {excess.mean():+.3%}" + (f", at worst {excess.max():+.3%}" if len(ks) > 1 else "")
        report(f"{title}, {len(x):,} rows ({fit}); scikit-learn, 10 starts", ours, theirs, 2)
        report("The same through `geomatch.cluster`", verb, theirs, 2)


def robustness(layer, variables):
    x = values(layer, variables)
    document = geomatch.open(layer, notify=lambda note: None).cluster("kmeans", variables, K, name="Timed")
    geomatch.robustness(document, "Timed", runs=2)
    seeds = count()
    ours = timed(lambda: geomatch.robustness(document, "Timed", seed=next(seeds)))

    def bootstrap(seed):
        return peer(x[np.random.default_rng(seed).integers(len(x), size=len(x))], K, seed)

    def alone(seed):
        with controller.limit(limits=1, user_api="openmp"):
            return bootstrap(seed)

    controller = ThreadpoolController()
    with threadpool_limits(quickest_threads(x)):
        in_turn = timed(lambda: [bootstrap(seed) for seed in range(50)])
    with threadpool_limits(1):
        at_once = timed(lambda: in_parallel(alone, range(50)))
    what = f"Robustness of k-means, 50 runs and their noise, {len(x):,} rows; 50 bootstrap fits by scikit-learn"
    report(what, ours, min(in_turn, at_once), 1)


def other_methods():
    """The target is at most 150 times one run. Methods that anneal are given a smaller layer."""
    for name, method in METHODS.items():
        if name != "kmeans":
            other_method(name, method, rows=100 if name in ("azp", "maxp") else 800)


def other_method(name, method, rows):
    document = geomatch.open(frame(rows), notify=lambda note: None)
    settings = {"k": K} if method.takes_k else {"floor": 10} if method.makes_regions else {}
    document.cluster(name, VARIABLES, name="Timed", **settings)
    # Each run has data of its own, so that nothing is remembered but the weights.
    for number in range(5):
        document.derive(f"y{number}", f"x1 + {number + 1} * x2 / 100")
    runs = [
        clocked(lambda number=number: geomatch.cluster(document, name, [f"y{number}", *VARIABLES[1:]], **settings))[1]
        for number in range(5)
    ]
    once = np.median(runs)
    reruns = clocked(lambda: geomatch.robustness(document, "Timed"))[1]
    verdict = "" if reruns <= 150 * once else " (short)"
    print(
        f"| Robustness of {method.title}, {rows} rows; one run | {duration(reruns)} | {duration(once)} "
        f"| {reruns / once:.0f} runs | at most 150{verdict} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?")
    parser.add_argument("--variables", type=lambda text: text.split(","), default=VARIABLES)
    arguments = parser.parse_args()
    if arguments.file:
        layer = geomatch.read(arguments.file)
        clustering(layer, arguments.variables)
        robustness(layer, arguments.variables)
        return
    for rows in (1000, 10_000, 100_000):
        clustering(frame(rows, points=True), VARIABLES)
    robustness(frame(1500), VARIABLES)
    other_methods()


if __name__ == "__main__":
    main()
