import gc
import os
import subprocess
import sys

import numpy as np
import pytest

import geomatch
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


def test_every_method_gives_the_same_interpreted_and_compiled(grid, monkeypatch):
    def results():
        found = [geomatch.cluster(grid, method, "u,v", 4) for method in ("schc", "skater", "redcap", "hierarchical")]
        found += [geomatch.cluster(grid, "hierarchical", "u,v", 4, linkage=how) for how in ("single", "average")]
        return [*found, geomatch.validate(grid, "CLc").clusters, geomatch.compare(grid, chance=True, draws=19)]

    for loop in (each for each in gc.get_objects() if type(each) is Loop):
        monkeypatch.setattr(loop, "_on_trial", True)
        monkeypatch.setitem(vars(loop), "_is_cached", False)
    interpreted = results()
    monkeypatch.setattr(Loop, "trials", False)
    assert all(ours.equals(theirs) for ours, theirs in zip(interpreted, results(), strict=True))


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
