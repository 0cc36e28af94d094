"""No write harms an input, changes a value that was there, or leaves anything behind."""

import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath, PureWindowsPath

import geopandas as gpd
import pyarrow as pa
import pytest

from geomatch import GeomatchError
from geomatch.core.progress import Progress
from geomatch.io import copy_layer, database, delimited, files, geopackage
from geomatch.io.frames import from_frame
from geomatch.io.scratch import clear_abandoned, scratch_folder
from tests.support import grid_frame, sql

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions, links or signals")


def contents(folder):
    return {path: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", ["a.shp", "a.dbf", "a.PRJ", "a.qix", "t.csv", "x/../t.csv", "hard.txt", "other.gpkg"])
def test_no_input_or_part_of_one_or_geopackage_is_replaced(grid, tmp_path, name):
    grid.to_file(tmp_path / "a.shp")
    grid.to_file(tmp_path / "other.gpkg")
    (tmp_path / "t.csv").write_text("code,CL\n")
    os.link(tmp_path / "a.dbf", tmp_path / "hard.txt")
    before, inputs = contents(tmp_path), [tmp_path / "a.shp", tmp_path / "t.csv"]
    with pytest.raises(GeomatchError, match=r"input|GeoPackage"):
        files.publish(b"new", tmp_path / name, True, inputs)
    assert contents(tmp_path) == before
    assert files.publish(b"new", tmp_path / "a.gal", True, inputs).read_bytes() == b"new"


@posix_only
def test_files_get_the_permissions_of_a_plain_write(grid, tmp_path):
    group = 4321 if os.geteuid() == 0 else os.getgroups()[-1]
    os.chown(tmp_path, -1, group)
    tmp_path.chmod(0o2775)
    before = os.umask(0o002)
    try:
        geopackage.save(from_frame(grid), tmp_path / "a.gpkg")
        (tmp_path / "secret.csv").touch(0o600)
        files.publish(b"new", tmp_path / "secret.csv", True)
    finally:
        os.umask(before)
    found = {path.name: (path.stat().st_mode & 0o777, path.stat().st_gid) for path in tmp_path.iterdir()}
    assert found == {"a.gpkg": (0o664, group), "secret.csv": (0o600, group)}


@posix_only
def test_a_disk_that_fills_while_the_index_is_built_is_an_error(tmp_path):
    import resource

    layer = from_frame(grid_frame(40))
    geopackage.save(layer, tmp_path / "whole.gpkg")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, ((tmp_path / "whole.gpkg").stat().st_size - 20_000, limits[1]))
    try:
        with pytest.raises(GeomatchError, match="disk full"):
            geopackage.save(layer, tmp_path / "a.gpkg")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert os.listdir(tmp_path) == ["whole.gpkg"]


def test_ctrl_c_while_rows_are_written_is_not_taken_for_a_full_disk(grid, tmp_path):
    def press(fraction, text):
        if not text:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        geopackage.save(from_frame(grid), tmp_path / "a.gpkg", progress=Progress(press))
    assert os.listdir(tmp_path) == []


def test_ctrl_c_in_the_transaction_is_not_taken_for_a_damaged_file(grid, tmp_path):
    class Pressed:
        """SQLite asks this while it copies rows."""

        def is_set(self):
            if copying:
                copying.clear()
                raise KeyboardInterrupt
            return False

    def start_copying(db, name):
        copying.append(True)
        db.execute("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n")

    copying = []
    grid.to_file(tmp_path / "a.gpkg")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(copy_layer, "replace_layer", start_copying)
        geopackage.save(from_frame(grid), tmp_path / "a.gpkg", progress=Progress(stop=Pressed()))


def test_what_a_killed_run_left_is_cleared_and_nothing_else(grid, tmp_path, monkeypatch):
    temporary, folder = tmp_path / "tmp", tmp_path / "work"
    for made in (temporary / "geomatch-projects", folder):
        made.mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    holding = (
        "import sys, pathlib; from geomatch.io.scratch import scratch_folder\n"
        "with scratch_folder(), scratch_folder(pathlib.Path(sys.argv[1])): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": os.environ | {"TMPDIR": str(temporary)}}
    with subprocess.Popen([sys.executable, "-c", holding, folder], **pipes) as other:
        other.stdout.readline()
        geopackage.save(from_frame(grid), folder / "a.gpkg")
        assert [len(os.listdir(place)) for place in (temporary, folder)] == [2, 2]
        other.kill()
    geopackage.save(from_frame(grid), folder / "a.gpkg", overwrite=True)
    assert [os.listdir(place) for place in (temporary, folder)] == [["geomatch-projects"], ["a.gpkg"]]
    with scratch_folder() as ours:
        clear_abandoned(temporary)
        assert ours.is_dir()


@posix_only
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL"])
def test_a_worker_ends_with_its_parent(ending):
    work = "import sys, time; print(file=sys.stderr, flush=True); time.sleep(20)"
    parent = f"from geomatch.core import worker, progress; worker.in_process(exec, ({work!r}, {{}}), progress.SILENT)"
    with subprocess.Popen([sys.executable, "-c", parent], stderr=subprocess.PIPE) as process:
        process.stderr.readline()
        process.send_signal(getattr(signal, ending))
        start = time.monotonic()
        assert process.stderr.read() == b""  # the worker holds this pipe for as long as it lives
        assert time.monotonic() - start < 15


def test_a_network_drive_gets_an_address_that_sqlite_takes():
    assert database.uri(PureWindowsPath(r"\\server\share\a b.gpkg")) == "file:////server/share/a%20b.gpkg"
    assert database.uri(PureWindowsPath(r"C:\a.gpkg")) == "file:///C:/a.gpkg"
    assert database.uri(PurePosixPath("/a?.gpkg")) == "file:///a%3F.gpkg"


def test_times_in_a_zone_are_saved_without_a_database_of_zones(grid, tmp_path):
    unknown = pa.timestamp("us", "No/Where")
    table = pa.table({"at": pa.array([1_500_000, None], unknown), "fine": pa.array([1, None], unknown)})
    geopackage.save(replace(from_frame(grid[:2]), table=table), path := tmp_path / "a.gpkg")
    assert sql(path, "SELECT at, fine FROM layer") == [
        ("1970-01-01T00:00:01.500Z", "1970-01-01 00:00:00.000001Z"),
        (None, None),
    ]
    assert sql(path, "SELECT type FROM pragma_table_info('layer') WHERE name = 'at'") == [("DATETIME",)]
    assert b"00:00:01.500Z" in delimited.to_file_bytes(table)


def test_a_layer_is_added_where_sqlite_defends_its_index(grid, tmp_path, monkeypatch):
    class Defensive(sqlite3.Connection):
        def execute(self, query, *values):
            if query.startswith("INSERT") and '_node"' in query:
                raise sqlite3.OperationalError("table rtree_layer_geom_node may not be modified")
            return super().execute(query, *values)

    grid.to_file(path := tmp_path / "a.gpkg")
    monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Defensive))
    geopackage.save(from_frame(grid), path)
    assert gpd.read_file(path, layer="layer", bbox=(1.2, 3.2, 1.8, 3.8)).code.tolist() == [1020]
    assert len(gpd.read_file(path, layer="layer")) == 36
