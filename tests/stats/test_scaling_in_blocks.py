"""Scaling a wide layer hears Cancel on the way, and gives the z-scores of the whole."""

import numpy as np
import pytest
from scipy.stats import zscore

from geomatch.clustering.methods.kmeans import KMeans
from geomatch.clustering.run import run
from geomatch.core.errors import Cancelled
from geomatch.core.progress import Progress
from geomatch.stats import space
from geomatch.stats.fit import Scale

X = np.random.default_rng(0).normal(5, 3, (100, 4))
SPACE = space.Space(dict(zip("abcd", X.T, strict=True)))
ROWS = np.arange(99, 0, -1)


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(space, "_BLOCK_VALUES", 40)


def test_blocks_give_the_z_scores_of_all_the_rows():
    assert SPACE.points(ROWS).x == pytest.approx(zscore(X[ROWS], ddof=1))


def test_cancel_stops_it_after_the_block_at_hand(monkeypatch):
    progress = Progress()
    blocks = []

    def cancelling(scale, values):
        blocks.append(values)
        progress.stop.set()
        return values

    monkeypatch.setattr(Scale, "applied_to", cancelling)
    with pytest.raises(Cancelled):
        SPACE.points(ROWS, progress)
    assert len(blocks) == 1


def test_a_cancelled_run_scales_nothing(monkeypatch):
    progress = Progress()
    progress.stop.set()
    monkeypatch.delattr(Scale, "applied_to")
    with pytest.raises(Cancelled):
        run(KMeans(), SPACE, [3], progress=progress)
