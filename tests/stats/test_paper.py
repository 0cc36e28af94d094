"""The two examples of Rawashdeh and Ralescu (2012), on the layouts of docs/choosing.md."""

import numpy as np
import pandas as pd
import pytest

import geomatch

FIRST = [((0, 0), (3, 0.5), 200), ((0, 5), 0.5, 200)]
SECOND = [((-6, -3.5), 1, 160), ((6, -3.5), 1, 160), ((-2.4, 7), 0.5, 80), ((2.4, 7), 0.5, 80), ((1, 1), 0.8, 80)]


def swept(blobs, seed, method, k):
    rng = np.random.default_rng(seed)
    points = np.vstack([rng.normal(mean, sd, (n, 2)) for mean, sd, n in blobs])
    return geomatch.sweep(pd.DataFrame(points, columns=["x", "y"]), method, "x,y", k, standardize="none")


@pytest.mark.parametrize("seed", range(3))
def test_only_fhv_keeps_the_long_cluster_whole(seed):
    found = swept(FIRST, seed, "kmeans", "2..3")
    assert (found.fhv.idxmin(), found.xb.idxmin()) == (2, 3)
    assert found[["pbm", "sil", "esil", "gsil"]].idxmax().tolist() == [3] * 4


@pytest.mark.parametrize("seed", range(3))
def test_gsil_finds_the_five_clusters(seed):
    found = swept(SECOND, seed, "fcm", "2..9").loc[2.0]
    assert found.esil[3] > found.esil[4] and found.xb[3] < found.xb[4]
    assert found.sil[4] > found.sil[3] and found.gsil[4] > found.gsil[3]
    assert found.gsil.idxmax() == 5
    assert found.pbm.idxmax() > 5


def test_a_best_value_at_the_end_of_the_range_is_no_optimum():
    def verdict(k):
        return next((b["k"], b["verdict"]) for b in swept(SECOND, 0, "fcm", k).attrs["best"] if b["index"] == "gsil")

    assert (verdict("3..5"), verdict("3..6")) == ((5, "end of range"), (5, "best"))
