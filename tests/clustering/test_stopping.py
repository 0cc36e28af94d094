import threading
import time

import pytest

import geomatch
from geomatch.clustering.registry import METHODS
from geomatch.core.errors import Cancelled
from geomatch.core.progress import SILENT, Progress, in_parallel
from tests.support import grid_frame


def test_ctrl_c_stops_the_work_on_other_threads_and_no_later_work(monkeypatch):
    monkeypatch.setattr("geomatch.core.progress.thread_count", lambda: 2)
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


@pytest.fixture(scope="module")
def large():
    """So large that each method is still at work when the Cancel comes."""
    return geomatch.open(grid_frame(400))


@pytest.mark.parametrize("method", METHODS)
def test_every_method_can_be_cancelled_after_it_has_begun(large, method, monkeypatch):
    progress, solve, begun = Progress(), METHODS[method].solve, []

    def cancelled_midway(self, problem):
        problem.progress.check()
        begun.append(threading.Timer(0.01, progress.stop.set))
        begun[0].start()
        solve(self, problem)
        pytest.fail("it ran to its end")

    monkeypatch.setattr(METHODS[method], "solve", cancelled_midway)
    settings = {"maxp": {"floor": 50}, "hdbscan": {}}.get(method, {"k": 12})
    with pytest.raises(Cancelled):
        geomatch.cluster(large, method, "u,v,pop", progress=progress, **settings)
    assert begun
