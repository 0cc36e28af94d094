"""Silhouettes and fuzzy c-means: python -m benchmarks.fuzzy"""

import numpy as np
import skfuzzy
from sklearn.metrics import silhouette_samples

from benchmarks.common import report, timed
from geomatch.clustering import fcm
from geomatch.stats.silhouette import generalised_silhouettes, silhouettes


def main(rows=100_000):
    x = np.random.default_rng(0).normal(size=(rows, 5))
    centres = x[:8] + 0.1
    u = fcm.memberships(x, centres, 2.0)
    few, shares = x[: rows // 5], u[: rows // 5]
    labels = shares.argmax(axis=1)
    crisp = timed(lambda: silhouette_samples(few, labels))
    report(f"Silhouettes, {len(few):,} rows; scikit-learn", timed(lambda: silhouettes(few, labels)), crisp, 3)
    report("Exact gSil, c = 8; that crisp run", timed(lambda: generalised_silhouettes(few, shares)), crisp, 1)
    for m in (2.0, 1.7):
        ours = timed(lambda m=m: fcm.descend(x, centres, m, 20)) / 20
        theirs = timed(lambda m=m: skfuzzy.cmeans(x.T, 8, m, 0, 20, init=u.T)) / 20
        report(f"One FCM iteration, {rows:,} rows, m = {m:g}; scikit-fuzzy", ours, theirs, 5)


if __name__ == "__main__":
    main()
