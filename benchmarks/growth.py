"""How the time of `validate`, `report` and `sweep` grows with the rows: python -m benchmarks.growth [FILE]

Each row has the time on 300,000 rows, that on 30,000, and their ratio. The variables of a FILE are drawn for the rows.
"""

import sys
from functools import partial

import numpy as np
import pyogrio

import geomatch
from benchmarks.common import SCRATCH, duration, frame, timed
from geomatch.analysis.scoring import DEFAULT_SAMPLE

MOST = 12
X = ["x1", "x2", "x3", "x4", "x5"]


def layer(rows, path):
    """Generated polygons, with crisp clusterings and the memberships of a fuzzy one."""
    made = frame(rows, indicators=2)
    if path:
        numbers = pyogrio.read_dataframe(path, read_geometry=False).select_dtypes("number").dropna()
        made[X] = numbers.iloc[:, -len(X) :].sample(rows, replace=True, random_state=0).to_numpy(float)
    shares = np.exp(made[X[:4]].rank(pct=True) * 4)
    made[["u1", "u2", "u3", "u4"]] = shares.div(shares.sum(axis=1), axis=0).to_numpy()
    return made


def main(path=None):
    SCRATCH.mkdir(exist_ok=True)
    validate = partial(geomatch.validate, indicator="CL1", variables=X)
    works = {
        "`validate`": validate,
        "`validate`, with an estimate at both sizes": partial(validate, sample_rows=DEFAULT_SAMPLE),
        "`validate`, fuzzy": partial(geomatch.validate, memberships="u1,u2,u3,u4", variables=X),
        "`report`": partial(geomatch.report, output=SCRATCH / "growth.html", variables=X, overwrite=True),
        "`sweep` of k-means, k = 2 to 5": partial(geomatch.sweep, method="kmeans", variables=X, k="2..5"),
    }
    layers = [layer(rows, path) for rows in (30_000, 300_000)]
    first = layer(3000, path)
    for name, work in works.items():
        work(first, notify=len)
        small, large = (timed(lambda work=work, each=each: work(each.copy(), notify=len)) for each in layers)
        verdict = "" if large / small <= MOST else " (short)"
        print(
            f"| {name} | {duration(large)} | {duration(small)} | {large / small:.1f}× | {MOST}×{verdict} |", flush=True
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
