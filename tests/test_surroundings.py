"""geomatch runs with a damaged cache, a full disk, and from a folder that only `sys.path` knows."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

LOOP = """
from geomatch.core.jit import jit
@jit
def double(x):
    return 2 * x
"""
RUN = """import sys; sys.path.append(".")  # a ._pth file keeps the current folder off the path
from loop import double; print(double.compiled(21), len(double.compiled.stats.cache_hits))"""


def python(code, folder, **variables):
    command = [sys.executable, "-B", "-c", code]
    ended = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout.strip()


@pytest.fixture
def run(tmp_path):
    (tmp_path / "loop.py").write_text(LOOP)
    return lambda first="": python(first + RUN, tmp_path, PYTHONPATH=str(ROOT), NUMBA_CACHE_DIR="")


def test_a_damaged_cache_is_compiled_again_and_mended(run, tmp_path):
    assert run() == "42 0"
    for pattern, damage in [
        ("*.nb?", lambda content: b""),
        ("*.nbc", lambda content: content[:200] + bytes(1000) + content[1200:]),
    ]:
        for path in (tmp_path / "__pycache__").glob(pattern):
            path.write_bytes(damage(path.read_bytes()))
        assert run() == "42 0"
    assert run() == "42 1"


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_loop_runs_uncached_on_a_full_disk(run):
    assert run("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); ") == "42 0"


def test_a_worker_finds_geomatch_where_its_parent_did(tmp_path):
    caches = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "geomatch", tmp_path / "lib/geomatch", ignore=caches, copy_function=shutil.copyfile)
    (tmp_path / "lib/geomatch/only_here.py").write_text("def answer(): return 42")
    code = (
        "import os, sys; sys.path.insert(0, 'lib')\n"
        "from geomatch import only_here; from geomatch.core import progress, worker\n"
        "os.chdir('lib/geomatch')\n"
        "print(worker.in_process(only_here.answer, (), progress.SILENT))"
    )
    assert python(code, tmp_path, PYTHONPATH="") == "42"
