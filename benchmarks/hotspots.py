"""Local Moran against pygeoda's lookup table, and from 100,000 rows to a million.

python -m benchmarks.hotspots              generated layers
python -m benchmarks.hotspots FILE X       the variable X of a real layer, against pygeoda
"""

import sys
import tempfile
from itertools import count
from pathlib import Path

import numpy as np
import pygeoda

from benchmarks.common import duration, layer_file, report, timed
from geomatch.api.loading import load
from geomatch.core.progress import thread_count
from geomatch.steps.apply import apply
from geomatch.steps.hotspots import Hotspots


def ours(document, variable, **settings):
    """The seconds of the whole step, given the weights, and its p. A new seed each time keeps it from remembering."""
    seeds = count()

    def work():
        return apply(document, Hotspots((document.find(variable),), seed=next(seeds), name="SPOTS", **settings))

    document.graph()
    after = work()
    return timed(work), after.numbers(after.find("SPOTS_p"))


def peer_weights(graph):
    """Our links, since pygeoda finds none between shapes whose vertices differ in the last digits."""
    lines = [f"0 {len(graph)} layer id"]
    for row, neighbours in enumerate(np.split(graph.indices + 1, graph.indptr[1:-1]), 1):
        lines += [f"{row} {len(neighbours)}", " ".join(map(str, neighbours))]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "links.gal")
        path.write_text("\n".join([*lines, ""]))
        return pygeoda.read_gal(str(path), [str(row + 1) for row in range(len(graph))])


def against_pygeoda(path, variable, draws=9999):
    document = load(path).document
    values = document.numbers(document.find(variable)).tolist()
    weights = peer_weights(document.graph())
    results = {}

    def theirs():
        results["pygeoda"] = pygeoda.local_moran(
            weights, values, permutations=draws, permutation_method="lookup", cpu_threads=thread_count()
        )

    seconds, p = ours(document, variable, draws=draws, significance="0.05")
    peer_seconds = timed(theirs)
    alike = np.mean((p <= 0.05) == (np.array(results["pygeoda"].lisa_pvalues()) <= 0.05))
    what = f"Local Moran, {len(document):,} polygons, {draws:,} draws, {alike:.1%} marked alike; pygeoda's lookup table"
    report(what, seconds, peer_seconds, 10)


def growth(rows=100_000):
    small, large = (ours(load(layer_file(n, vertices=4, indicators=0)).document, "x1")[0] for n in (rows, 10 * rows))
    verdict = "" if large <= 12 * small else " (short)"
    what = f"Local Moran, {10 * rows:,} polygons, the default draws; {rows:,} polygons"
    print(f"| {what} | {duration(large)} | {duration(small)} | {large / small:.1f}× the time | at most 12×{verdict} |")


if __name__ == "__main__":
    if sys.argv[1:]:
        against_pygeoda(*sys.argv[1:])
    else:
        against_pygeoda(layer_file(30_000), "x1")
        growth()
