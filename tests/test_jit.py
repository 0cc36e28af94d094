import gc
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import geomatch
from geomatch.clustering import annealing
from geomatch.clustering.registry import METHODS
from geomatch.core import jit
from geomatch.core.jit import Loop
from tests.support import ROOT


@pytest.fixture(autouse=True)
def trials(monkeypatch):
    monkeypatch.setattr(Loop, "trials", True)
    monkeypatch.setattr(Loop, "_is_cached", False)


def add_up(totals, times):
    for i in range(times):
        for j in range(len(totals)):
            totals[j] += i
    return totals[0]


def product(factors):
    return factors[0] * factors[1]


def test_small_work_is_not_compiled_and_large_work_is():
    loop = Loop(add_up)
    assert loop(np.zeros(3), 4) == 6 and not loop.is_loaded
    assert loop(np.zeros(1_000_000), 2) == 1 and loop.is_loaded


def test_long_work_on_small_arguments_starts_afresh_compiled(monkeypatch):
    monkeypatch.setattr(jit, "_TO_COMPILE", 0.01)
    monkeypatch.setattr(jit, "_TO_START", 0.01)
    loop, totals = Loop(add_up), np.ones(3)
    assert loop(totals, 10**7) == totals[2] == 1 + 10**7 * (10**7 - 1) // 2
    assert loop.is_loaded


def test_what_python_would_get_wrong_is_left_to_numba():
    assert Loop(product)(np.array([100_000, 100_000], np.int32)) == 10**10


def draws(seed, out):
    np.random.seed(seed)
    for i in range(len(out)):
        out[i] = np.random.randint(i + 1) + np.random.random()


def test_random_numbers_are_numbas_and_leave_the_users_alone():
    loop, plain, compiled, before = Loop(draws), np.zeros(300), np.zeros(300), np.random.get_state()
    loop(7, plain)
    assert not loop.is_loaded and np.array_equal(np.random.get_state()[1], before[1])
    loop.compiled(7, compiled)
    assert np.array_equal(plain, compiled)


def both_ways(work, monkeypatch):
    """The result compiled, the result with every loop interpreted, and the names of those loops."""
    monkeypatch.setattr(Loop, "trials", False)
    compiled = work()

    loops = [each for each in gc.get_objects() if type(each) is Loop]
    for loop in loops:
        monkeypatch.setattr(loop, "_on_trial", True)
        monkeypatch.setattr(loop, "_spent", 0.0)
    monkeypatch.setattr(Loop, "trials", True)
    monkeypatch.setattr(Loop, "_has_time", lambda loop, running: True)
    monkeypatch.setattr(Loop, "_is_exact", property(lambda loop: True))
    tried = set()
    trial = Loop._tried
    monkeypatch.setattr(Loop, "_tried", lambda loop, *given: tried.add(loop.__name__) or trial(loop, *given))
    interpreted = work()
    assert [loop.__name__ for loop in loops if not loop._on_trial] == [], "these left the interpreter"
    return compiled, interpreted, tried


# The settings of each case, and a loop that it must reach. k-means is always compiled; mixtures are scikit-learn's.
CASES = [
    ("kmeans", {"k": 4}, None),
    ("gmm", {"k": 2}, None),
    ("fcm", {"k": 2}, "_pull"),
    ("hdbscan", {}, "_condensed"),
    ("hierarchical", {"k": 4}, "_merge"),
    ("hierarchical", {"k": 4, "linkage": "single"}, "_list_nearest"),
    ("hierarchical", {"k": 4, "linkage": "average"}, "_by_matrix"),
    ("schc", {"k": 4}, "_merge"),
    ("skater", {"k": 4}, "_cut"),
    ("redcap", {"k": 4}, "_merge"),
    ("azp", {"k": 4}, "anneal"),
    ("azp", {"k": 3, "balance": "pop=10%", "compactness": 0.5}, "mend"),
    ("maxp", {"floor": "pop=1500"}, "anneal"),
]


def test_every_method_has_a_case():
    assert {method for method, _, _ in CASES} == set(METHODS)


@pytest.mark.parametrize(("method", "settings", "loop"), CASES)
def test_every_method_gives_the_same_interpreted_and_compiled(method, settings, loop, grid, monkeypatch):
    chain = annealing._chain

    def short_chain(rows, codes, seed, moves, *rest):
        return chain(rows, codes, seed, moves // 100, *rest)

    monkeypatch.setattr(annealing, "_chain", short_chain)
    monkeypatch.setattr(annealing, "_MANY_CHAINS", 4)
    compiled, interpreted, tried = both_ways(lambda: geomatch.cluster(grid, method, "u,v", **settings), monkeypatch)
    assert loop is None or loop in tried, tried
    # Vectorised sums round differently.
    assert_frame_equal(pd.DataFrame(interpreted), pd.DataFrame(compiled), check_exact=method != "fcm")


def test_measures_and_chance_are_the_same_interpreted_and_compiled(grid, monkeypatch):
    def work():
        return geomatch.validate(grid, "CLc").clusters, geomatch.compare(grid, chance=True, draws=19)

    compiled, interpreted, tried = both_ways(work, monkeypatch)
    assert {"_diameters", "_measure", "sorted_pairs", "together_by_class"} <= tried
    assert all(ours.equals(theirs) for ours, theirs in zip(interpreted, compiled, strict=True))


def test_small_work_stays_plain_with_its_callees_until_the_loop_is_loaded():
    loop = Loop(total_of_two)
    assert jit.plain_if_small(loop, True)(2.0) == 8
    assert "compiled" not in vars(loop) and "compiled" not in vars(doubled)
    assert jit.plain_if_small(loop, False)(2.0) == 8
    assert jit.plain_if_small(loop, True) is loop.compiled


@jit.jit
def doubled(x):
    return 2 * x


def total_of_two(x):
    return doubled(x) + doubled(x)


def test_the_first_small_map_never_compiles(tmp_path):
    script = """
import numpy as np
from geomatch.render.ink import LIGHT
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.hits import Region, row_at
from geomatch.render.maps.raster import Raster
from geomatch.render.maps.scene import Context, context_images
from tests.support import cells, shapes_of

shapes = shapes_of(cells(20))
camera = Camera.showing(shapes, None, 300, 300)
assert Raster(shapes, camera).rows[150, 150] == row_at(shapes, camera, 150.5, 150.5)
assert Region("lasso", np.array([[0.0, 0], [2000, 0], [0, 2000]])).rows(shapes).all()
context_images(Context(shapes), camera, LIGHT)
"""
    subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, check=True
    )
    assert list(tmp_path.rglob("*.nbc")) == []


def test_the_cache_follows_a_callee_in_another_file_and_may_be_unwritable(tmp_path):
    head = "from geomatch.core.jit import jit\n"
    (tmp_path / "caller.py").write_text(
        f"{head}from callee import inner\n@jit\ndef outer(x):\n    return inner(x)\n@jit\ndef other(x):\n    return x\n"
    )
    script = (
        "import sys; sys.path.insert(0, '')\n"
        "from caller import *\n"
        "print([(loop.compiled(1), len(loop.compiled.stats.cache_hits)) for loop in (outer, other)])"
    )

    def run(step, **variables):
        (tmp_path / "callee.py").write_text(f"{head}STEP = {step}\n@jit\ndef inner(x):\n    return x + STEP\n")
        variables = os.environ | {"PYTHONPATH": str(ROOT), "NUMBA_CACHE_DIR": ""} | variables
        command = [sys.executable, "-B", "-c", script]
        return subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True).stdout.strip()

    blocked = tmp_path / "__pycache__"
    blocked.write_text("a file where a folder should go")
    assert run(1, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == "[(2, 0), (1, 0)]"
    blocked.unlink()
    assert run(1) == "[(2, 0), (1, 0)]"
    assert run(5) == "[(6, 0), (1, 1)]"
