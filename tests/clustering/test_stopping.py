import threading
import time

import numpy as np
import pytest

from geomatch.clustering import kmeans
from geomatch.clustering.problem import Problem
from geomatch.errors import Cancelled
from geomatch.progress import SILENT, Progress, in_parallel


def test_ctrl_c_stops_the_work_on_other_threads_and_no_later_work(monkeypatch):
    monkeypatch.setattr("geomatch.progress.thread_count", lambda: 2)
    started, stopped = threading.Event(), []

    def endless(_):
        started.set()
        with pytest.raises(Cancelled):
            for _ in range(2000):
                time.sleep(0.005)
                SILENT.check()
        stopped.append(True)

    def interrupt(fraction, _):
        if fraction:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        in_parallel(lambda i: in_parallel(endless, [0, 1]) if i else started.wait(), [0, 1], Progress(interrupt))
    assert stopped
    assert in_parallel(lambda _: SILENT.check(), [0, 1]) == [None, None]


def test_long_k_means_gives_the_same_in_processes_that_can_be_ended(monkeypatch):
    problem = Problem(np.random.default_rng(0).normal(size=(300, 2)), [7])
    monkeypatch.setattr(kmeans, "_STARTS", 1)
    monkeypatch.setattr(kmeans, "_FINALISTS", 1)
    here = kmeans.solve(problem)[0].codes
    monkeypatch.setattr(kmeans, "_LONG_START", 0)
    monkeypatch.setattr(kmeans, "_LONG_BURST", 0)
    monkeypatch.setattr(kmeans.KMeans, "fit", None)
    assert np.array_equal(kmeans.solve(problem)[0].codes, here)
