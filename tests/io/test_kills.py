"""A save is killed at random moments. GEOMATCH_KILLS=200 makes it a long run."""

import multiprocessing
import os
import random
import shutil
import tempfile
import time

import pytest

from geomatch.io.read import read_layer
from geomatch.io.reading import Reading
from geomatch.storage.saving import write
from tests.support import done, grid_frame, snapshot, sql

KILLS = int(os.environ.get("GEOMATCH_KILLS", "6"))


def save(path, how, ready, scratch):
    tempfile.tempdir = scratch
    document = snapshot(path.with_name("source.gpkg") if how != "update" else path, layer="towns")
    document = done(document, "match", origin="CLa", target="CLc", clusters=1, name="CL_COM")
    ready.send(None)
    write(document, path, overwrite=True)


def state(path):
    """What a user would find, read as geomatch would after the crash."""
    if not path.exists():
        return None
    towns = read_layer(path, Reading("towns"))
    assert sql(path, "PRAGMA integrity_check") == [("ok",)]
    return towns.table, towns.geometry, towns.metadata, sql(path, "SELECT table_name FROM gpkg_contents ORDER BY 1")


@pytest.mark.parametrize("how", ["new", "replace", "update"])
def test_the_old_or_the_new_content_is_whole(tmp_path, how):
    context = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
    if os.name == "posix":
        context.set_forkserver_preload(["geomatch.api.verbs.match", __name__])
    frame, path, pristine = grid_frame(140), tmp_path / "a.gpkg", tmp_path / "pristine.gpkg"
    frame.to_file(tmp_path / "source.gpkg", layer="towns")
    frame.assign(pop=0).to_file(pristine, layer="towns")
    frame[:9].to_file(pristine, layer="roads")

    def attempt(wait):
        path.unlink(missing_ok=True)
        if how != "new":
            shutil.copy(pristine, path)
        ours, theirs = context.Pipe()
        process = context.Process(target=save, args=(path, how, theirs, str(tmp_path)))
        process.start()
        assert ours.poll(120)
        start = time.perf_counter()
        process.join(wait)
        process.kill()
        process.join()
        return time.perf_counter() - start, state(path)

    old, (duration, new) = None if how == "new" else state(pristine), attempt(120)
    assert new != old
    rng = random.Random(how)
    for _ in range(-(-KILLS // 3)):
        assert attempt(duration * rng.uniform(0.2, 1))[1] in (old, new)
